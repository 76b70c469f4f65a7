//! Agents' settings, memory, budgets and agenda.

use jiff::{SignedDuration, Timestamp};
use kingsentry_protocol::in_turn::History;
use kingsentry_protocol::{
    Cause, FailureCategory, Finish, Memory, Notice, Order, Outcome, RequestId, Session, StructuredReply,
    TurnEvent, Usage,
};
use kingsentry_server::api::{
    GetMemory, GetOverview, GetRunEvents, GetUsage, Retry, SaveAgendaItem, SaveMemory, Schedule, Search,
};
use serde_json::json;

use crate::stage::{SOLO, Stage, agent};

on_both_databases!(
    a_budget_warns_and_then_stops_work,
    a_disabled_agents_messages_wait,
    memory_keeps_both_the_persons_and_the_agents_edits,
    structured_data_stays_apart_from_the_text,
    an_agenda_item_runs_once_in_the_default_session,
);

async fn a_budget_warns_and_then_stops_work(stage: Stage) {
    let mut computer = stage.computer().await;
    stage.change_agent("dev", |dev| dev.token_budget = Some(100)).await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "Think hard").await;
    let turn = computer.turn().await;
    assert_eq!(turn.tokens_left, Some(100));

    let used = |output_tokens| {
        vec![TurnEvent::Usage { usage: Usage { input_tokens: 0, cached_tokens: 500, output_tokens } }]
    };
    for (number, tokens) in [(0, 79), (0, 79), (1, 1), (2, 20)] {
        computer.report(&turn, number, used(tokens)).await;
    }
    assert_eq!(computer.order().await, Order::Stop { run: turn.run.clone() });
    computer.finish(&turn, Outcome::Stopped).await;
    assert_eq!(stage.owner.call(GetUsage { days: 2 }).await.days[0].usage.spent(), 100);
    assert!(matches!(
        &stage.notices(&id).await[..],
        [Notice::BudgetLow { spent: 80, .. }, Notice::Failed { failure, .. }] if failure.category == FailureCategory::Budget
    ));

    stage.say(&id, "Go on").await;
    stage.say(&stage.open(&["reviewer"]).await, "Hello").await;
    let other = computer.turn().await;
    assert_eq!(
        (other.agent.id.as_str(), stage.conversation(&id).await.failed),
        ("reviewer", vec![agent("dev")])
    );
    computer.reply(&other, "Hello").await;

    stage.change_agent("dev", |dev| dev.token_budget = Some(150)).await;
    stage.owner.call(Retry { conversation: id, agent: agent("dev") }).await;
    assert_eq!(computer.turn().await.tokens_left, Some(50));
}

async fn a_disabled_agents_messages_wait(stage: Stage) {
    let mut computer = stage.computer().await;
    stage.change_agent("dev", |dev| dev.disabled = true).await;
    stage.say(&stage.open(SOLO).await, "Hello").await;

    let enable = stage.change_agent("dev", |dev| (dev.disabled, dev.model) = (false, Some(" big ".into())));
    assert_eq!(tokio::join!(computer.turn(), enable).0.agent.model.as_deref(), Some("big"));
}

async fn memory_keeps_both_the_persons_and_the_agents_edits(stage: Stage) {
    let mut computer = stage.computer().await;
    let saving = |revision, text: &str| SaveMemory {
        agent: agent("dev"),
        memory: Memory { revision, text: text.into() },
    };
    stage.owner.call(saving(0, "tabs\n")).await;
    stage.say(&stage.open(SOLO).await, "Remember").await;
    let turn = computer.turn().await;
    assert_eq!(turn.memory.text, "tabs\n");

    stage.owner.call(saving(1, "spaces\n")).await;
    computer
        .client
        .call(Finish { run: turn.run, outcome: Outcome::Stopped, memory: Some("tabs\nrust\n".into()) })
        .await;
    assert_eq!(stage.owner.call(GetMemory { agent: agent("dev") }).await.text, "spaces\nrust\n");
    assert_eq!(stage.owner.refused(saving(2, "stale")).await.0, 409);
}

async fn structured_data_stays_apart_from_the_text(stage: Stage) {
    let mut computer = stage.computer().await;
    let output_schema = json!({"properties": {"reply": {}, "cards": {}}});
    let contract =
        StructuredReply { output_schema, body_field: "reply".into(), data_field: Some("cards".into()) };
    stage.change_agent("dev", |dev| dev.structured_reply = Some(contract)).await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "Teach me").await;
    let turn = computer.turn().await;

    computer.report(&turn, 0, vec![TurnEvent::Text { delta: r#"{"reply":"#.into() }]).await;
    let data = Some(json!({"lemma": "hidden"}));
    computer.finish(&turn, Outcome::Completed { text: "Good morning".into(), data: data.clone() }).await;

    assert_eq!(stage.timeline(&id).await.messages[1].data, data);
    assert_eq!(stage.owner.call(GetRunEvents { run: turn.run, after: None }).await.events, []);
    assert_eq!(
        stage.owner.call(Search { query: "hidden".into(), conversation: None, limit: None }).await.hits,
        []
    );
    stage.say(&id, "More").await;
    let next = computer.turn().await;
    assert_eq!(
        computer.inside(&next).call(History { conversation: None, tail: 9, before: None }).await[1].data,
        None
    );
}

async fn an_agenda_item_runs_once_in_the_default_session(stage: Stage) {
    let mut computer = stage.computer().await;
    let conversation = stage.open(SOLO).await;
    let item = |seconds| SaveAgendaItem {
        id: RequestId::random().unwrap(),
        conversation: conversation.clone(),
        agent: agent("dev"),
        prompt: "Check the build".into(),
        schedule: Schedule::Once { at: Timestamp::now() + SignedDuration::from_secs(seconds) },
    };
    assert_eq!(stage.owner.refused(item(-1)).await.0, 400);
    stage.owner.call(item(2)).await;

    let turn = computer.turn().await;
    assert_eq!(
        (turn.cause, &turn.session, turn.messages[0].text.as_str()),
        (Cause::Agenda, &Session::Default, "Check the build")
    );
    assert_eq!(stage.owner.call(GetOverview {}).await.agenda[0].next_at, None);
}
