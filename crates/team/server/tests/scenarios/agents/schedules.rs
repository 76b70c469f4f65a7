//! Work at a set time.

use jiff::{SignedDuration, Timestamp};
use kingsentry_protocol::{Cause, ConversationId, FailureCategory, RequestId, Session, Turn};
use kingsentry_server::api::{
    GetOverview, PreviewSchedule, RemoveSchedule, Retry, SaveSchedule, Schedule, ScheduleOutcome, Stop,
    UpdateConversation,
};
use serde_json::json;

use crate::stage::{SOLO, Stage, agent, execute, failed, texts, wait_until};

on_both_databases!(
    an_item_runs_once_in_the_default_session,
    items_and_talk_that_wait_together_keep_their_own_sessions,
    an_item_without_a_reply_does_not_hold_up_the_message_behind_it,
    times_that_were_missed_or_failed_make_one_turn,
    an_item_that_was_stopped_does_not_come_back,
    an_item_is_skipped_once_its_agent_has_left,
    a_schedule_can_be_previewed_changed_and_removed,
);

const PROMPT: &str = "Check the build";

fn cron(expression: &str) -> Schedule {
    Schedule::Cron { expression: expression.into(), time_zone: "Asia/Shanghai".into() }
}

fn item(conversation: &ConversationId, schedule: Schedule) -> SaveSchedule {
    let (id, conversation) = (RequestId::random().unwrap(), Some(conversation.to_string()));
    SaveSchedule {
        id,
        conversation,
        agent: None,
        prompt: PROMPT.into(),
        schedule,
        revision: None,
        location: None,
    }
}

/// Makes the one item overdue, as after a long sleep, and waits until the server has dealt with it.
async fn come_due(stage: &Stage) {
    const LONG_AGO: &str = "2000-01-01T00:00:00Z";
    let [item] = stage.owner.call(GetOverview {}).await.agenda.try_into().unwrap();
    let next_at = item.next_at.unwrap();
    let sql = format!("UPDATE agenda SET body = replace(body, '{next_at}', '{LONG_AGO}')");
    execute(&stage.config.database, sql).await;
    // Saving it unchanged keeps that time, and wakes the clock.
    let same = SaveSchedule { id: item.id, ..self::item(&item.conversation, item.schedule) };
    stage.owner.call(same).await;
    wait_until(async || stage.owner.call(GetOverview {}).await.agenda[0].next_at != LONG_AGO.parse().ok())
        .await;
}

async fn last_outcome(stage: &Stage) -> ScheduleOutcome {
    stage.owner.call(GetOverview {}).await.agenda.remove(0).last_run.unwrap().outcome
}

fn gist(turn: &Turn) -> (bool, Vec<&str>) {
    assert_eq!(turn.cause == Cause::Agenda, turn.session == Session::Default);
    (turn.session == Session::Default, texts(&turn.messages))
}

async fn an_item_runs_once_in_the_default_session(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    let once = |seconds| {
        item(
            &id,
            Schedule::Once { at: Timestamp::now() + SignedDuration::from_secs(seconds), time_zone: None },
        )
    };
    assert_eq!(stage.owner.refused(once(-1)).await, (400, "that time has passed".to_owned()));
    // A near time may have passed before the server sees it.
    wait_until(async || stage.owner.attempt(once(1)).await.is_ok()).await;

    assert_eq!(gist(&computer.next_turn().await), (true, vec![PROMPT]));
    assert_eq!(stage.owner.call(GetOverview {}).await.agenda[0].next_at, None);
}

async fn items_and_talk_that_wait_together_keep_their_own_sessions(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    stage.owner.call(item(&id, cron("0 0 29 2 *"))).await;
    stage.say(&id, "Before").await;
    come_due(&stage).await;
    stage.say(&id, "After").await;

    for (is_default, text) in [(false, "Before"), (true, PROMPT), (false, "After")] {
        let turn = computer.turn().await;
        assert_eq!(gist(&turn), (is_default, vec![text]));
        computer.reply(&turn, "Done.").await;
    }
    assert!(stage.is_idle(&id).await);
}

async fn an_item_without_a_reply_does_not_hold_up_the_message_behind_it(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    stage.owner.call(item(&id, cron("0 0 29 2 *"))).await;
    come_due(&stage).await;
    stage.say(&id, "After").await;

    let turn = computer.turn().await;
    computer.reply(&turn, "").await;
    assert_eq!(gist(&computer.turn().await), (false, vec!["After"]));
}

async fn times_that_were_missed_or_failed_make_one_turn(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    stage.owner.call(item(&id, cron("0 0 29 2 *"))).await;
    come_due(&stage).await;
    come_due(&stage).await;
    let turn = computer.turn().await;
    computer.finish(&turn, failed(FailureCategory::Unknown)).await;
    assert_eq!(last_outcome(&stage).await, ScheduleOutcome::Failed);

    come_due(&stage).await;
    assert_eq!(last_outcome(&stage).await, ScheduleOutcome::Pending);
    let turn = computer.turn().await;
    assert_eq!(gist(&turn), (true, vec![PROMPT]));
    computer.finish(&turn, failed(FailureCategory::Unknown)).await;

    stage.owner.call(Retry { conversation: id.clone(), agent: agent("dev") }).await;
    let turn = computer.turn().await;
    assert_eq!(gist(&turn), (true, vec![PROMPT]));
    computer.reply(&turn, "Green.").await;
    assert_eq!(last_outcome(&stage).await, ScheduleOutcome::Completed);
    assert!(stage.is_idle(&id).await);
}

async fn an_item_that_was_stopped_does_not_come_back(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    stage.owner.call(item(&id, cron("0 0 29 2 *"))).await;
    come_due(&stage).await;
    stage.owner.call(Stop { conversation: id.clone() }).await;
    assert_eq!(last_outcome(&stage).await, ScheduleOutcome::Stopped);

    stage.say(&id, "Hello").await;
    assert_eq!(gist(&computer.turn().await), (false, vec!["Hello"]));
}

async fn an_item_is_skipped_once_its_agent_has_left(stage: Stage) {
    let id = stage.open(SOLO).await;
    stage.owner.call(item(&id, cron("0 0 29 2 *"))).await;
    let change = json!({ "conversation": id, "agents": ["reviewer"] });
    stage.owner.call(serde_json::from_value::<UpdateConversation>(change).unwrap()).await;

    // Behind the server's back, since it would refuse to save the item now.
    let next_at = stage.owner.call(GetOverview {}).await.agenda[0].next_at.unwrap();
    let sql =
        format!("UPDATE agenda SET next_at = 1, body = replace(body, '{next_at}', '2000-01-01T00:00:00Z')");
    execute(&stage.config.database, sql).await;
    let stage = stage.restart(|_| {}).await;
    wait_until(async || stage.owner.call(GetOverview {}).await.agenda[0].next_at == Some(next_at)).await;
    assert_eq!(stage.timeline(&id).await.messages, []);
    assert_eq!(last_outcome(&stage).await, ScheduleOutcome::Skipped);
}

async fn a_schedule_can_be_previewed_changed_and_removed(stage: Stage) {
    let times = stage.owner.call(PreviewSchedule { schedule: cron("0 0 29 2 *") }).await.times;
    assert!(times.len() == 3 && times.is_sorted(), "{times:?}");
    assert!(times.iter().all(|time| time.to_string().ends_with("-02-28T16:00:00Z")), "{times:?}");

    let id = stage.open(SOLO).await;
    let stranger = SaveSchedule { agent: Some("Reviewer".into()), ..item(&id, cron("0 9 * * *")) };
    assert!(stage.owner.refused(stranger).await.1.contains("reviewer"));
    let saved = stage.owner.call(item(&id, cron("0 0 1 1 *"))).await;
    let changed =
        stage.owner.call(SaveSchedule { id: saved.id.clone(), ..item(&id, cron("0 0 29 2 *")) }).await;
    assert_eq!(changed.next_at, Some(times[0]));
    assert_eq!(stage.owner.call(GetOverview {}).await.agenda, [changed]);

    let stale =
        SaveSchedule { id: saved.id.clone(), revision: Some(saved.revision), ..item(&id, cron("0 9 * * *")) };
    assert!(stage.owner.refused(stale.clone()).await.1.contains("has changed"));

    stage.owner.call(RemoveSchedule { id: saved.id }).await;
    assert!(stage.owner.refused(stale).await.1.contains("has been removed"));
    assert_eq!(stage.owner.call(GetOverview {}).await.agenda, []);
}
