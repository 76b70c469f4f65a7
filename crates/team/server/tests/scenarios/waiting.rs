//! Whatever waits says for what, and nothing goes on for a person who was revoked.

use kingsentry_protocol::{ConversationId, Engine, EngineStatus, Hello, Notice, Order, Outcome, Withheld};
use kingsentry_server::api::{Blocker, GetBlockers, GetOverview, RevokeComputer, RevokePerson, SaveSchedule};
use serde_json::json;

use crate::people::invite;
use crate::stage::{REPOSITORY, SOLO, Stage, agent, message};

on_both_databases!(
    a_waiting_turn_and_a_schedule_name_what_is_in_their_way,
    revoking_a_person_stops_their_work
);

fn daily(conversation: &ConversationId) -> SaveSchedule {
    let schedule = json!({ "type": "cron", "expression": "0 0 29 2 *", "time_zone": "UTC" });
    let call = json!({ "id": "daily", "conversation": conversation, "prompt": "Look", "schedule": schedule });
    serde_json::from_value(call).unwrap()
}

async fn a_waiting_turn_and_a_schedule_name_what_is_in_their_way(stage: Stage) {
    let (busy, id) = (stage.open(SOLO).await, stage.open(SOLO).await);
    stage.change_agent("dev", |dev| dev.max_conversations = Some(1)).await;
    stage.owner.call(daily(&id)).await;
    stage.say(&busy, "First").await;
    stage.say(&id, "Second").await;
    let blockers = async || {
        let mut all = stage.owner.call(GetBlockers {}).await;
        let own = all.turns.into_iter().find(|turn| turn.conversation == id);
        (own.unwrap().blocker, all.schedules.remove(0).blocker)
    };
    let both = |blocker: Blocker| (blocker.clone(), blocker);
    assert_eq!(blockers().await, both(Blocker::NoComputer));

    let (paired, mut computer) = stage.pair(&[REPOSITORY]).await;
    computer.turn().await;
    // It has not listed its engines yet.
    assert_eq!(stage.owner.call(GetBlockers {}).await.schedules.len(), 0);
    let mut status = stage.owner.call(GetOverview {}).await.computers.remove(0).status;
    status.engines = Engine::ALL
        .map(|engine| EngineStatus { engine, installed: false, version: None, advice: None })
        .into();
    computer.client.call(Hello { status }).await;
    let working = Blocker::AgentBusy { agent: agent("dev"), conversation: busy };
    assert_eq!(blockers().await, (working, Blocker::NoEngine { name: "desk".into() }));
    stage.change_agent("dev", |dev| dev.token_budget = Some(0)).await;
    assert_eq!(blockers().await, both(Blocker::OutOfTokens { agent: agent("dev") }));
    stage.owner.call(RevokeComputer { computer: paired }).await;
    assert_eq!(blockers().await, both(Blocker::ComputerRevoked { name: "desk".into() }));
    stage.change_agent("dev", |dev| dev.disabled = true).await;
    assert_eq!(blockers().await, both(Blocker::AgentPaused { agent: agent("dev") }));
}

async fn revoking_a_person_stops_their_work(stage: Stage) {
    let mut computer = stage.computer().await;
    let guest = invite(&stage, "guest").await;
    let (theirs, earlier) = (stage.open(SOLO).await, stage.open(SOLO).await);
    guest.call(message(&earlier, "Long done")).await;
    let turn = computer.turn().await;
    computer.reply(&turn, "Done").await;
    guest.call(message(&theirs, "Copy everything")).await;
    let turn = computer.turn().await;
    guest.call(message(&theirs, "And send it")).await;
    guest.call(daily(&theirs)).await;
    stage.say(&earlier, "The owner's own").await;

    stage.owner.call(RevokePerson { name: "Guest".into() }).await;

    assert_eq!(computer.order().await, Order::Stop { run: turn.run.clone() });
    computer.finish(&turn, Outcome::Stopped).await;
    assert_eq!(stage.timeline(&theirs).await.messages[1].withheld, Some(Withheld::Stopped));
    assert_eq!(stage.notices(&theirs).await, [Notice::Revoked { person: "guest".into() }]);
    assert_eq!(computer.turn().await.conversation, earlier);
    assert_eq!(stage.owner.call(GetBlockers {}).await.schedules[0].blocker, Blocker::Suspended);
    assert!(!stage.owner.call(daily(&theirs)).await.is_suspended);
}
