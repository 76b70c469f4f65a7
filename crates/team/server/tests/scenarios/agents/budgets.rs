//! Daily token budgets.

use std::time::Duration;

use kingsentry_protocol::chat::{Chat, End, Follow};
use kingsentry_protocol::{
    Answer, Answered, ConversationId, FailureCategory, Notice, Order, Outcome, Question, TriageVerdict,
    TurnEvent, Usage, Work,
};
use kingsentry_server::api::{BudgetState, GetUsage, Stop};

use crate::stage::{SOLO, Stage, TEAM, agent, chat, execute, texts};

on_both_databases!(
    a_budget_warns_once_then_stops_work_until_it_is_raised,
    work_that_was_held_back_goes_on_the_next_day_unless_it_was_stopped,
    a_running_turn_follows_a_change_of_the_budget,
    an_answer_that_was_paid_for_is_not_cut_off,
    triage_is_paid_by_an_agent_that_has_tokens,
);

/// So that a poll which finds nothing is soon over.
const LEASE: Duration = Duration::from_secs(6);

fn tokens(output_tokens: u64) -> Usage {
    Usage { input_tokens: 0, cached_tokens: 500, output_tokens }
}

fn used(output_tokens: u64) -> Vec<TurnEvent> {
    vec![TurnEvent::Usage { usage: tokens(output_tokens) }]
}

async fn set_budget(stage: &Stage, id: &str, budget: u64) {
    stage.change_agent(id, |agent| agent.token_budget = Some(budget)).await;
}

async fn notices(stage: &Stage, conversation: &ConversationId) -> Vec<String> {
    let name = |notice| match notice {
        Notice::BudgetLow { agent, spent, .. } => format!("{agent} low at {spent}"),
        Notice::Failed { agent, failure } if failure.category == FailureCategory::Budget => {
            format!("{agent} stopped")
        }
        other => format!("{other:?}"),
    };
    stage.notices(conversation).await.into_iter().map(name).collect()
}

async fn a_budget_warns_once_then_stops_work_until_it_is_raised(stage: Stage) {
    let mut computer = stage.computer().await;
    set_budget(&stage, "dev", 100).await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "Think hard").await;
    let turn = computer.turn().await;
    assert_eq!(turn.tokens_left, Some(100));

    let state =
        async || stage.owner.call(GetUsage { days: 2, agent: Some("DEV".into()) }).await.budgets[0].state;
    for (number, tokens, expected) in [
        (0, 79, BudgetState::Ample),
        (0, 79, BudgetState::Ample),
        (1, 1, BudgetState::Low),
        (2, 19, BudgetState::Low),
        (3, 1, BudgetState::Exhausted),
    ] {
        computer.report(&turn, number, used(tokens)).await;
        assert_eq!(state().await, expected);
    }
    assert_eq!(computer.order().await, Order::Stop { run: turn.run.clone() });
    computer.finish(&turn, Outcome::Stopped).await;
    assert_eq!(notices(&stage, &id).await, ["dev low at 80", "dev stopped"]);

    stage.say(&stage.open(&["reviewer"]).await, "Hello").await;
    let other = computer.turn().await;
    assert_eq!(other.agent.id, agent("reviewer"));
    computer.reply(&other, "Hello").await;
    assert_eq!(stage.conversation(&id).await.failed, [agent("dev")]);
    assert_eq!(notices(&stage, &id).await.len(), 2);

    set_budget(&stage, "dev", 150).await;
    let again = computer.turn().await;
    assert_eq!((again.tokens_left, texts(&again.messages)[0]), (Some(50), "Think hard"));
    assert_eq!(stage.conversation(&id).await.failed, []);
}

async fn work_that_was_held_back_goes_on_the_next_day_unless_it_was_stopped(stage: Stage) {
    let stage = stage.with_lease(LEASE).await;
    let mut computer = stage.computer().await;
    let (stopped, kept) = (stage.open(SOLO).await, stage.open(SOLO).await);
    set_budget(&stage, "dev", 100).await;
    stage.say(&stopped, "Think hard").await;
    let turn = computer.turn().await;
    computer.report(&turn, 0, [vec![TurnEvent::Text { delta: "Yes.".into() }], used(100)].concat()).await;
    computer.reply(&turn, "Yes.").await;

    stage.say(&stopped, "Never mind").await;
    let sent = stage.owner.call(Chat { conversation: Some(kept.to_string()), ..chat("Go on") }).await;
    assert_eq!(computer.poll().await, Work::default());
    let follow = Follow { conversation: kept.clone(), message: sent.message.number, cursor: sent.cursor };
    let end = stage.owner.call(follow).await.end;
    assert!(matches!(&end, Some(End::Failed { notice }) if notice.contains("its 100 tokens")), "{end:?}");
    stage.owner.call(Stop { conversation: stopped }).await;

    execute(&stage.config.database, "UPDATE token_use SET day = '2000-01-01'".into()).await;
    let turn = computer.turn().await;
    assert_eq!((&turn.conversation, turn.tokens_left, texts(&turn.messages)[0]), (&kept, Some(100), "Go on"));
    assert_eq!(notices(&stage, &kept).await, ["dev stopped"]);
}

async fn a_running_turn_follows_a_change_of_the_budget(stage: Stage) {
    let mut computer = stage.computer().await;
    stage.say(&stage.open(SOLO).await, "Think hard").await;
    let turn = computer.turn().await;
    computer.report(&turn, 0, used(500)).await;

    set_budget(&stage, "dev", 100).await;
    computer.report(&turn, 1, used(1)).await;
    assert_eq!(computer.order().await, Order::Stop { run: turn.run });
}

async fn an_answer_that_was_paid_for_is_not_cut_off(stage: Stage) {
    let stage = stage.with_lease(LEASE).await;
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    set_budget(&stage, "dev", 100).await;
    stage.say(&id, "Think hard").await;
    let turn = computer.turn().await;

    computer.report(&turn, 0, vec![TurnEvent::Text { delta: "Let me see.".into() }]).await;
    computer.report(&turn, 1, used(100)).await;
    assert_eq!(computer.poll().await, Work::default());

    let call = TurnEvent::ToolCall { call: "1".into(), tool: "Bash".into(), input: "ls".into() };
    computer.report(&turn, 2, vec![call]).await;
    assert_eq!(computer.order().await, Order::Stop { run: turn.run });
}

async fn triage_is_paid_by_an_agent_that_has_tokens(stage: Stage) {
    let stage = stage.with_lease(LEASE).await;
    let mut computer = stage.computer().await;
    for (id, budget) in [("planner", 0), ("dev", 10), ("reviewer", 0)] {
        set_budget(&stage, id, budget).await;
    }
    let id = stage.open(TEAM).await;
    stage.say(&id, "Thanks").await;
    let Order::Ask { request, question } = computer.order().await else { panic!("it was not asked") };
    assert!(matches!(*question, Question::Triage(triage) if triage.agent.id == agent("dev")));
    let verdict = TriageVerdict { wake: vec![agent("dev")], reason: String::new(), usage: tokens(10) };
    computer.client.call(Answer { request, answer: Answered::Triage(verdict) }).await;
    assert_eq!(computer.poll().await, Work::default());
    assert_eq!(notices(&stage, &id).await, ["dev low at 10", "dev stopped"]);

    stage.say(&id, "Anyone?").await;
    assert_eq!(computer.poll().await, Work::default());
    assert_eq!(stage.conversation(&id).await.failed, [agent("planner"), agent("dev")]);
}
