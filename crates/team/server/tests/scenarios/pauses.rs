//! Work goes on by itself after a rate limit, a spent quota or an outage.

use std::time::Duration;

use jiff::Timestamp;
use kingsentry_protocol::{
    CallResult, ComputerStatus, Engine, Failure, FailureCategory, Hello, Notice, Outcome, TurnEvent, Usage,
};
use kingsentry_server::api::{Blocker, GetBlockers, GetOverview, Retry, Stop, WorkState};

use crate::jobs::queue;
use crate::stage::{Computer, Stage, agent, execute, failed, failure, texts};

on_both_databases!(
    work_resumes_when_the_provider_says_and_one_turn_goes_first,
    a_pause_outlasts_a_restart_but_not_a_click_or_a_stop,
    a_fall_back_engine_takes_over_unless_it_fails_too,
    tries_that_only_use_tokens_come_to_an_end,
);

const AN_HOUR: u64 = 3_600_000;
const USED: TurnEvent =
    TurnEvent::Usage { usage: Usage { input_tokens: 5, cached_tokens: 0, output_tokens: 2 } };

async fn pausing_for(stage: &Stage, backoff_ms: u64) -> Computer {
    let computer = stage.computer().await;
    let status = stage.owner.call(GetOverview {}).await.computers.remove(0).status;
    computer.client.call(Hello { status: ComputerStatus { backoff_ms, ..status } }).await;
    computer
}

async fn work_resumes_when_the_provider_says_and_one_turn_goes_first(stage: Stage) {
    let mut computer = pausing_for(&stage, AN_HOUR).await;
    let [first] = queue(&stage, ["First"], None).await;
    let turn = computer.turn().await;
    let call = TurnEvent::ToolCall { call: "1".into(), tool: "Bash".into(), input: "make".into() };
    computer.report(&turn, 0, vec![USED, call]).await;
    let reset = Timestamp::now() + Duration::from_hours(3);
    let failure = Failure { retry_at: Some(reset), ..failure(FailureCategory::Quota) };
    computer.finish(&turn, Outcome::Failed { failure }).await;
    let paused = stage.conversation(&first).await;
    assert_eq!((paused.state, paused.progress.resumes_at), (WorkState::Paused, Some(reset)));
    let [second] = queue(&stage, ["Second"], None).await;

    let soon = Timestamp::now() + Duration::from_secs(1);
    for table in ["agents", "conversations"] {
        let sql = format!("UPDATE {table} SET body = replace(body, '{reset}', '{soon}')");
        execute(&stage.config.database, sql).await;
    }
    let turn = computer.next_turn().await;
    assert!(stage.timeline(&first).await.runs[1].started_at >= soon);
    assert_eq!(texts(&turn.messages), ["First"]);
    let done = &turn.recap.as_ref().unwrap().calls[0];
    assert_eq!((done.input.as_str(), done.result), ("make", CallResult::Unknown));
    assert!(matches!(stage.owner.call(GetBlockers {}).await.turns[0].blocker, Blocker::AgentBusy { .. }));

    computer.report(&turn, 0, vec![USED, TurnEvent::Cost { micro_usd: 40 }]).await;
    assert_eq!(computer.turn().await.conversation, second);
    computer.reply(&turn, "Done").await;
    let done = stage.conversation(&first).await;
    let sums = (done.progress.usage.spent(), done.progress.cost_micro_usd);
    assert_eq!((done.state, sums), (WorkState::Done, (14, Some(40))));
    assert_eq!(stage.notices(&first).await, []);
}

async fn a_pause_outlasts_a_restart_but_not_a_click_or_a_stop(stage: Stage) {
    let mut computer = pausing_for(&stage, AN_HOUR).await;
    let [clicked, stopped] = queue(&stage, ["One", "Two"], None).await;
    for turn in computer.poll().await.turns {
        computer.finish(&turn, failed(FailureCategory::Outage)).await;
    }
    let stage = stage.restart(|_| {}).await;
    let mut computer = pausing_for(&stage, AN_HOUR).await;
    let until = stage.conversation(&clicked).await.progress.resumes_at.unwrap();
    let waiting = stage.owner.call(GetBlockers {}).await.turns.into_iter().map(|turn| turn.blocker);
    assert_eq!(waiting.collect::<Vec<_>>(), vec![Blocker::BackingOff { agent: agent("dev"), until }; 2]);

    stage.owner.call(Retry { conversation: clicked.clone(), agent: agent("dev") }).await;
    assert_eq!(computer.turn().await.conversation, clicked);
    stage.owner.call(Stop { conversation: stopped.clone() }).await;
    let stopped = stage.conversation(&stopped).await;
    assert_eq!((stopped.state, stopped.progress.resumes_at), (WorkState::Stopped, None));
}

async fn a_fall_back_engine_takes_over_unless_it_fails_too(stage: Stage) {
    let mut computer = pausing_for(&stage, AN_HOUR).await;
    let engines = (Some(Engine::Claude), Some("opus".to_owned()), Some(Engine::Codex));
    stage.change_agent("dev", |dev| (dev.engine, dev.model, dev.fallback_engine) = engines).await;
    let [job] = queue(&stage, ["Work"], None).await;
    let turn = computer.turn().await;
    computer.finish(&turn, failed(FailureCategory::RateLimit)).await;

    let turn = computer.turn().await;
    assert_eq!((turn.agent.engine, turn.agent.model.as_deref()), (Some(Engine::Codex), None));
    computer.finish(&turn, failed(FailureCategory::Auth)).await;
    assert_eq!(stage.conversation(&job).await.state, WorkState::Paused);
}

async fn tries_that_only_use_tokens_come_to_an_end(stage: Stage) {
    let mut computer = pausing_for(&stage, 1).await;
    let [job] = queue(&stage, ["Work"], None).await;
    for _ in 0..3 {
        let turn = computer.next_turn().await;
        computer.report(&turn, 0, vec![USED]).await;
        computer.finish(&turn, failed(FailureCategory::Outage)).await;
    }
    assert_eq!(stage.conversation(&job).await.state, WorkState::Failed);
    assert!(matches!(stage.notices(&job).await[..], [Notice::Failed { .. }]));
}
