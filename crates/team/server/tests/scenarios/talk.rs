//! Who wakes whom in a team.

use kingsentry_protocol::in_turn::{History, Roster, Say};
use kingsentry_protocol::{
    Answer, Answered, Author, Diff, Isolation, Merge, MessageId, Notice, Order, Question, RequestId,
    TriageVerdict,
};
use kingsentry_server::api::{GetDiff, MergeBranch};

use crate::stage::{Computer, SOLO, Stage, TEAM, agent, texts};

on_both_databases!(
    agents_wake_each_other_only_by_mention,
    two_agents_that_answer_each_other_for_ever_are_stopped,
    triage_settles_a_message_that_names_nobody,
    a_turn_stays_in_its_conversation,
    diffs_and_merges_are_the_computers_answers,
);

fn saying(text: &str) -> Say {
    Say { id: MessageId::random().unwrap(), conversation: None, to: None, text: text.into() }
}

pub(crate) async fn answer(computer: &mut Computer, answer: Answered) -> Question {
    let Order::Ask { request, question } = computer.order().await else { panic!("not a question") };
    computer.client.call(Answer { request, answer }).await;
    *question
}

async fn agents_wake_each_other_only_by_mention(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(TEAM).await;
    stage.say(&id, "请@dev看看").await;
    let turn = computer.turn().await;
    assert_eq!((turn.agent.id.as_str(), turn.place.isolation), ("dev", Isolation::Worktree));

    let say = Say { to: Some(agent("reviewer")), ..saying("Please check.") };
    computer.inside(&turn).call(say.clone()).await;
    computer.inside(&turn).call(say).await;
    computer.reply(&turn, "Please check.").await;

    let review = computer.turn().await;
    assert_eq!(
        (review.agent.id.as_str(), texts(&review.messages)),
        ("reviewer", vec!["请@dev看看", "Please check."])
    );
    computer.reply(&review, "The dev and `@planner` did well, says @reviewer.").await;
    assert!(stage.is_idle(&id).await);
}

async fn two_agents_that_answer_each_other_for_ever_are_stopped(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(TEAM).await;

    for round in 1..=2 {
        stage.say(&id, "@dev go on").await;
        while !stage.is_idle(&id).await {
            let turn = computer.turn().await;
            computer.reply(&turn, "@dev @reviewer no, you").await;
        }
        let messages = stage.timeline(&id).await.messages;
        let by_agents = messages.iter().filter(|message| matches!(message.author, Author::Agent { .. }));
        assert_eq!(by_agents.count(), 20 * round);
        assert_eq!(stage.notices(&id).await, vec![Notice::Paused { after: 20 }; round]);
        assert!(stage.conversation(&id).await.paused);
    }
}

async fn triage_settles_a_message_that_names_nobody(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(TEAM).await;
    let verdict =
        |wake| Answered::Triage(TriageVerdict { wake, reason: "why".into(), ..TriageVerdict::default() });

    for (triage, woken) in [
        (verdict(vec![agent("reviewer")]), "reviewer"),
        (verdict(vec![agent("nobody")]), "planner"),
        (Answered::Failed("no model".into()), "planner"),
    ] {
        stage.say(&id, "Is it safe?").await;
        assert!(matches!(answer(&mut computer, triage).await, Question::Triage(_)));
        let turn = computer.turn().await;
        assert_eq!(turn.agent.id.as_str(), woken);
        computer.reply(&turn, "Yes").await;
    }

    stage.say(&id, "Thanks").await;
    answer(&mut computer, verdict(Vec::new())).await;
    assert!(stage.is_idle(&id).await);
    assert_eq!(stage.notices(&id).await, [Notice::Unanswered { reason: "why".into() }]);
}

async fn a_turn_stays_in_its_conversation(stage: Stage) {
    let mut computer = stage.computer().await;
    let (id, other) = (stage.open(SOLO).await, stage.open(TEAM).await);
    stage.say(&id, "Hello").await;
    let turn = computer.turn().await;
    let inside = computer.inside(&turn);

    assert_eq!(inside.call(Roster {}).await.members.len(), 1);
    assert_eq!(texts(&inside.call(History { conversation: None, tail: 5, before: None }).await), ["Hello"]);
    assert_eq!(
        inside.refused(History { conversation: Some(other.clone()), tail: 5, before: None }).await.0,
        403
    );
    assert_eq!(inside.refused(Say { conversation: Some(other), ..saying("Hi") }).await.0, 403);
    assert_eq!(inside.refused(Say { to: Some(agent("planner")), ..saying("Hi") }).await.0, 400);

    computer.reply(&turn, "Bye").await;
    assert_eq!(inside.refused(saying("One more thing")).await.0, 401);
}

async fn diffs_and_merges_are_the_computers_answers(stage: Stage) {
    let id = stage.open(TEAM).await;
    assert_eq!(stage.owner.refused(GetDiff { conversation: id.clone() }).await.0, 503);
    let mut computer = stage.computer().await;

    let diff = Diff { branch: Some("king-ai/x".into()), ..Diff::default() };
    let asked = stage.owner.call(GetDiff { conversation: id.clone() });
    assert_eq!(tokio::join!(asked, answer(&mut computer, Answered::Diff(diff.clone()))).0, diff);

    let merge =
        MergeBranch { id: RequestId::random().unwrap(), conversation: id.clone(), language: String::new() };
    stage.say(&id, "@dev work").await;
    let turn = computer.turn().await;
    assert!(matches!(stage.owner.call(merge.clone()).await, Merge::Refused { .. }));
    computer.reply(&turn, "Done").await;

    let merged = Merge::Merged {
        target: "main".into(),
        commit: "abc".into(),
        size: None,
        clean_up: None,
        is_checked: false,
    };
    let asked = stage.owner.call(merge.clone());
    assert_eq!(tokio::join!(asked, answer(&mut computer, Answered::Merge(merged.clone()))).0, merged);
    assert_eq!(stage.owner.call(merge).await, merged);
    assert!(matches!(&stage.notices(&id).await[..], [Notice::Merged { by, .. }] if by == "owner"));
}
