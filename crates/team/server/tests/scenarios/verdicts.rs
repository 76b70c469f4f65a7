//! The search of the guard's verdicts.

use kingsentry_protocol::{Ask, Decision, Pair, Ruling, Settle, Translations, TurnEvent, Verdict};
use kingsentry_server::api::VerdictKind::{Allowed, Approved, Asked, Refused};
use kingsentry_server::api::{
    CreateConversation, GetOverview, GetRunEvents, OfferPairing, SearchVerdicts, VerdictEntry, VerdictKind,
};

use crate::cards::ask;
use crate::people::invite;
use crate::stage::{Client, Computer, SOLO, Stage, agent, conversation_of, execute};

on_both_databases!(
    verdicts_of_all_computers_are_found_by_their_words_and_filters,
    a_call_has_one_verdict_however_it_is_told,
    an_ask_shows_who_settled_it,
    pages_and_windows_miss_and_repeat_nothing,
);

fn ruling(call: &str, input: &str, verdict: Verdict) -> Ruling {
    let (call, tool, input) = (call.into(), "bash".into(), input.into());
    Ruling {
        call,
        tool,
        input,
        verdict,
        reason: None,
        zh: Translations::default(),
        rules: Vec::new(),
        code: None,
    }
}

fn judged(ruling: Ruling) -> TurnEvent {
    TurnEvent::Judged { ruling }
}

fn call(call: &str, input: &str) -> TurnEvent {
    TurnEvent::ToolCall { call: call.into(), tool: "Bash".into(), input: input.into() }
}

fn result(call: &str, verdict: Option<Verdict>) -> TurnEvent {
    let (call, output) = (call.into(), String::new());
    TurnEvent::ToolResult {
        call,
        output,
        is_error: false,
        verdict,
        reason: None,
        zh: Translations::default(),
        duration_ms: None,
    }
}

fn words(query: &str) -> SearchVerdicts {
    SearchVerdicts { query: Some(query.into()), ..SearchVerdicts::default() }
}

async fn inputs(client: &Client, search: SearchVerdicts) -> Vec<String> {
    client.call(search).await.verdicts.into_iter().map(|verdict| verdict.input).collect()
}

fn settlers(verdicts: &[VerdictEntry]) -> Vec<(VerdictKind, Option<&str>)> {
    verdicts.iter().map(|verdict| (verdict.kind, verdict.settled.as_ref().map(|it| it.by.as_str()))).collect()
}

async fn verdicts_of_all_computers_are_found_by_their_words_and_filters(stage: Stage) {
    const WIPE: &str = "rm -rf ~/文档/季度报告";
    const ODD: &str = "echo 100%_done\0\\";
    let mut first = stage.computer().await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "Tidy").await;
    let denial = Ruling {
        reason: Some("It would lose Unsaved work.".into()),
        rules: vec!["files.delete-outside".into()],
        ..ruling("a", WIPE, Verdict::Denied)
    };
    let turn = first.turn().await;
    first.report(&turn, 0, vec![judged(denial), judged(ruling("b\0", ODD, Verdict::Allowed))]).await;

    let code = stage.owner.call(OfferPairing {}).await.code;
    let paired = stage.owner.call(Pair { code, host_name: "other".into(), previous: None }).await;
    let mut second = Computer::start(stage.owner.with(&paired.device_token)).await;
    let there =
        CreateConversation { computer: Some(paired.computer.clone()), ..conversation_of(&["planner"]) };
    let between = stage.say(&stage.owner.call(there).await.id, "Look").await.at;
    let its_turn = second.turn().await;
    second.report(&its_turn, 0, vec![judged(ruling("a", "ls", Verdict::Allowed))]).await;

    let all = SearchVerdicts::default;
    for (search, expected) in [
        (all(), &["ls", ODD, WIPE][..]),
        (words(" "), &["ls", ODD, WIPE]),
        (words("-RF  rm"), &[WIPE]),
        (words("度报"), &[WIPE]),
        (words("ｕｎｓａｖｅｄ\u{3000}delete-outside"), &[WIPE]),
        (words("unsaved echo"), &[]),
        (words("%"), &[ODD]),
        (words("_done\0\\"), &[ODD]),
        (words("' OR 1=1 --"), &[]),
        (SearchVerdicts { kind: Some(Allowed), ..all() }, &["ls", ODD]),
        (SearchVerdicts { kind: Some(Allowed), ..words("rm") }, &[]),
        (SearchVerdicts { computer: Some(paired.computer), ..all() }, &["ls"]),
        (SearchVerdicts { agent: Some(agent("dev")), ..all() }, &[ODD, WIPE]),
        (SearchVerdicts { since: Some(between), ..all() }, &["ls"]),
        (SearchVerdicts { until: Some(between), ..all() }, &[ODD, WIPE]),
    ] {
        assert_eq!(inputs(&stage.owner, search.clone()).await, expected, "{search:?}");
    }
    let found = stage.owner.call(words("rm")).await.verdicts.remove(0);
    assert_eq!((found.conversation, found.run, found.after_message), (id, turn.run, 1));

    let stranger = stage.server.add_person(&"other".parse().unwrap(), "owner").await.unwrap();
    assert!(inputs(&stage.owner.with(&stranger), all()).await.is_empty());
    assert_eq!(stage.owner.refused(words(&"a".repeat(1001))).await.0, 413);
    assert_eq!(stage.owner.refused(SearchVerdicts { cursor: Some("7".into()), ..all() }).await.0, 400);
}

async fn a_call_has_one_verdict_however_it_is_told(stage: Stage) {
    let mut computer = stage.computer().await;
    stage.say(&stage.open(SOLO).await, "Build").await;
    let turn = computer.turn().await;
    let allowed = Some(Verdict::Allowed);
    let begun = vec![
        judged(ruling("a", "told twice", Verdict::Allowed)),
        call("a", "told twice"),
        call("c", "unseen by the guard"),
        judged(ruling("d", "never finished", Verdict::Allowed)),
    ];
    let all = [begun.clone(), vec![result("a", allowed), result("c", None)]].concat();
    for events in [begun, all.clone(), all] {
        computer.report(&turn, 0, events).await;
    }

    let found = inputs(&stage.owner, SearchVerdicts::default()).await;
    assert_eq!(found, ["never finished", "told twice"]);
    assert_eq!(stage.owner.call(GetRunEvents { run: turn.run, after: None }).await.events.len(), 4);
}

async fn an_ask_shows_who_settled_it(stage: Stage) {
    let mut computer = stage.computer().await;
    stage.say(&stage.open(SOLO).await, "Clean up").await;
    let turn = computer.turn().await;
    let ask = Ask { tool: "bash".into(), rules: vec!["git.discard".into()], held_until: None, ..ask() };
    let ended = |verdict| judged(Ruling { code: Some(ask.code.clone()), ..ruling("a", &ask.input, verdict) });
    let found = async || stage.owner.call(words("git.discard")).await.verdicts;

    computer.report(&turn, 0, vec![TurnEvent::ApprovalAsked { ask: ask.clone() }]).await;
    assert_eq!(settlers(&found().await), [(Asked, None)]);
    computer.report(&turn, 1, vec![ended(Verdict::Refused)]).await;
    computer.reply(&turn, "I am waiting.").await;
    assert_eq!(settlers(&found().await), [(Refused, None)]);

    let card = stage.owner.call(GetOverview {}).await.open_cards.remove(0).id;
    invite(&stage, "colleague").await.call(Settle { card, decision: Decision::Approve, reason: None }).await;
    let retry = computer.turn().await;
    computer.report(&retry, 0, vec![ended(Verdict::Approved)]).await;
    assert_eq!(settlers(&found().await), [(Approved, Some("colleague")), (Refused, Some("colleague"))]);
}

async fn pages_and_windows_miss_and_repeat_nothing(stage: Stage) {
    let mut computer = stage.computer().await;
    stage.say(&stage.open(SOLO).await, "Count").await;
    let turn = computer.turn().await;
    let commands: Vec<_> = (0..12).map(|number| format!("echo {number}")).collect();
    let events = commands.iter().map(|command| judged(ruling(command, command, Verdict::Allowed)));
    computer.report(&turn, 0, events.collect()).await;
    // More than a window of later ones that do not match, a hundred to the millisecond.
    let later = "WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 60000)
        INSERT INTO verdicts SELECT 'default', (SELECT MAX(at) FROM verdicts) + n / 100, 'z' || n, NULL,
            'allowed', 'local', 'dev', 'ls', '{}' FROM numbers";
    execute(&stage.config.database, later.into()).await;

    let first = stage.owner.call(words("echo")).await;
    assert!(first.verdicts.is_empty() && first.searched_to.is_some());
    let (mut found, mut cursor) = (Vec::new(), first.next);
    while cursor.is_some() {
        let page = stage.owner.call(SearchVerdicts { cursor, limit: Some(4), ..words("echo") }).await;
        assert_eq!((page.verdicts.len(), page.searched_to), (4, None));
        found.extend(page.verdicts.into_iter().map(|verdict| verdict.input));
        cursor = page.next;
    }
    found.reverse();
    assert_eq!(found, commands);
}
