//! Every acknowledged message gets one reply or a visible failure.

use std::time::Duration;

use kingsentry_messages::call::verbatim;
use kingsentry_protocol::chat::{End, Follow};
use kingsentry_protocol::{Failure, FailureCategory, Finish, Notice, Outcome, TurnEvent};
use kingsentry_server::Server;
use kingsentry_server::api::{AttemptStatus, Change, GetOverview, Retry, RunState};

use crate::stage::{SOLO, Stage, agent, execute, texts};

on_both_databases!(
    a_failure_is_noted_and_retried_by_click_or_message,
    a_message_is_not_passed_over_in_silence,
    a_turn_that_never_arrived_is_handed_over_again,
    a_crash_earns_one_more_turn,
    a_result_that_comes_after_its_lease_is_still_posted,
    a_database_from_a_newer_release_is_left_alone,
);

fn silence() -> Failure {
    Failure::new(FailureCategory::Silence, &verbatim("It said nothing."))
        .advising([verbatim("Run the doctor.")])
}

async fn a_failure_is_noted_and_retried_by_click_or_message(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "first").await;
    let turn = computer.turn().await;
    computer.report(&turn, 0, vec![TurnEvent::AttemptFailed { failure: silence() }]).await;
    computer.finish(&turn, Outcome::Failed { failure: silence() }).await;

    let ledger = stage.timeline(&id).await.runs.remove(0).attempts;
    let ledger: Vec<_> = ledger.iter().map(|attempt| (attempt.attempt, attempt.status)).collect();
    assert_eq!(ledger, [(1, AttemptStatus::FailedRetrying), (2, AttemptStatus::FailedFinal)]);
    assert!(stage.is_idle(&id).await);
    let notice = "The turn of dev failed. It said nothing.\n\n- Run the doctor.".to_owned();
    let followed = stage.owner.call(Follow { conversation: id.clone(), message: 1, cursor: 0 }).await;
    assert_eq!(followed.end, Some(End::Failed { notice }));

    stage.owner.call(Retry { conversation: id.clone(), agent: agent("dev") }).await;
    let clicked = computer.turn().await;
    assert_eq!(clicked.messages[0].text, "first");
    computer.finish(&clicked, Outcome::Failed { failure: silence() }).await;

    stage.say(&id, "second").await;
    let last = computer.turn().await;
    assert!(matches!(texts(&last.messages)[..], ["first", .., "second"]));
    computer.reply(&last, "Both done").await;
    stage.owner.call(Retry { conversation: id.clone(), agent: agent("dev") }).await;
    assert!(stage.is_idle(&id).await && stage.conversation(&id).await.failed.is_empty());
}

async fn a_message_is_not_passed_over_in_silence(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "Hello?").await;
    let turn = computer.turn().await;
    computer.reply(&turn, " \n").await;
    assert!(matches!(stage.notices(&id).await[..], [Notice::Failed { .. }]));

    stage.owner.call(Retry { conversation: id.clone(), agent: agent("dev") }).await;
    let turn = computer.turn().await;
    assert_eq!(turn.messages[0].text, "Hello?");
    let call = TurnEvent::ToolCall { call: "1".into(), tool: "Bash".into(), input: "make".into() };
    computer.report(&turn, 0, vec![call]).await;
    computer.reply(&turn, "").await;
    let run = stage.timeline(&id).await.runs.remove(1);
    assert_eq!(
        (run.state, run.warnings),
        (RunState::Completed, vec!["It ended its turn without a reply.".to_owned()])
    );
}

async fn a_turn_that_never_arrived_is_handed_over_again(stage: Stage) {
    let mut computer = stage.computer().await;
    stage.say(&stage.open(SOLO).await, "Hello").await;

    let dropped = computer.client.call(computer.next_poll()).await;
    assert_eq!(computer.poll().await, dropped);
}

async fn a_crash_earns_one_more_turn(stage: Stage) {
    let stage = stage.with_lease(Duration::from_secs(6)).await;
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "Crash").await;
    let first = computer.turn().await;
    computer.begin(&first).await;

    computer.running.clear();
    let second = computer.turn().await;
    assert_eq!(second.messages, first.messages);
    let late = Finish {
        run: first.run,
        outcome: Outcome::Completed { text: "Late".into(), data: None },
        memory: None,
    };
    assert_eq!(computer.client.refused(late).await.0, 409);
    computer.begin(&second).await;

    computer.running.clear();
    assert_eq!(computer.poll().await.turns, []);
    let notices = stage.notices(&id).await;
    assert!(
        matches!(&notices[..], [Notice::Failed { failure, .. }] if failure.category == FailureCategory::Lost)
    );
}

async fn a_result_that_comes_after_its_lease_is_still_posted(stage: Stage) {
    let stage = stage.with_lease(Duration::from_secs(1)).await;
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    let mut stream = stage.owner.stream(stage.owner.call(GetOverview {}).await.cursor).await;
    stage.say(&id, "Slow").await;
    let turn = computer.turn().await;

    let is_loss = |change: &Change| matches!(change, Change::Run { run } if run.state == RunState::Lost);
    while !stream.next().await.unwrap().changes.iter().any(is_loss) {}
    assert!(!stage.owner.call(GetOverview {}).await.computers[0].online);

    computer.reply(&turn, "Here").await;
    assert_eq!(texts(&stage.timeline(&id).await.messages), ["Slow", "Here"]);
    assert_eq!(stage.timeline(&id).await.runs[0].attempts, []);
    assert!(stage.is_idle(&id).await);
}

async fn a_database_from_a_newer_release_is_left_alone(stage: Stage) {
    execute(&stage.config.database, "INSERT INTO schema_versions VALUES (99)".into()).await;

    let error = Server::start(stage.config).await.err().unwrap();
    assert!(std::error::Error::source(&error).unwrap().to_string().contains("upgrade king-ai"));
}
