//! Agents' settings and memory.

mod budgets;
mod roster;
mod schedules;

use kingsentry_protocol::in_turn::History;
use kingsentry_protocol::{Finish, Memory, Outcome, TurnEvent};
use kingsentry_server::api::{GetMemory, GetRunEvents, SaveAgent, SaveMemory, Search};
use serde_json::json;

use crate::stage::{SOLO, Stage, agent};

on_both_databases!(
    a_disabled_agents_messages_wait,
    memory_keeps_both_the_persons_and_the_agents_edits,
    structured_data_stays_apart_from_the_text,
    a_contract_that_no_reply_could_meet_is_refused,
);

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
    let contract = json!({ "output_schema": output_schema, "body_field": "reply", "data_field": "cards" });
    stage.change_agent("dev", |dev| dev.structured_reply = serde_json::from_value(contract).unwrap()).await;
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

async fn a_contract_that_no_reply_could_meet_is_refused(stage: Stage) {
    for (schema, cause) in [
        (json!({ "type": "objekt", "properties": { "reply": {} } }), "is not valid"),
        (json!({ "properties": { "reply": { "$ref": "file:///schema.json" } } }), "is not valid"),
        (json!({ "properties": { "answer": {} } }), "no property `reply`"),
        (json!({ "properties": { "reply": { "type": "array" } } }), "not `array`"),
    ] {
        let contract = json!({ "output_schema": schema, "body_field": "reply" });
        let agent = json!({ "id": "poet", "name": "Poet", "role": "builder", "structured_reply": contract });
        let (status, refusal) =
            stage.owner.refused(SaveAgent { agent: serde_json::from_value(agent).unwrap() }).await;
        assert!(status == 400 && refusal.contains(cause), "{schema}: {refusal}");
    }
}
