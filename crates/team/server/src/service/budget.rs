//! Daily token budgets. They are read afresh each time, so a change reaches a turn that is running.

use kingsentry_messages::turn as say;
use kingsentry_protocol::{
    AgentId, Allowance, ComputerId, ConversationId, Failure, FailureCategory, Notice, TurnEvent, Usage,
};

use super::post::Draft;
use super::turn_end;
use crate::api::BudgetState;
use crate::error::Result;
use crate::rules::conversation::ConversationState;
use crate::rules::lease::{Lease, StopReason};
use crate::store::{Reader, Writer};

/// Enough of a turn's last events to tell what its engine is doing.
const RECENT_EVENTS: u64 = 16;

/// The agent's own budget, or else the computer's.
async fn limit(db: &mut Reader, agent: &AgentId, computer: &ComputerId) -> Result<Option<u64>> {
    match db.agent(agent).await?.agent.token_budget {
        Some(own) => Ok(Some(own)),
        None => Ok(db.computer(computer).await?.status.token_budget),
    }
}

/// The budget, if the agent has used it up.
pub(super) async fn exhausted(
    db: &mut Reader,
    agent: &AgentId,
    computer: &ComputerId,
) -> Result<Option<u64>> {
    let Some(budget) = limit(db, agent, computer).await? else { return Ok(None) };
    Ok((db.spent_today(agent).await? >= budget).then_some(budget))
}

/// Counts the tokens, and warns in the conversation as they pass 80% of the budget.
pub(super) async fn charge(
    db: &mut Writer,
    agent: &AgentId,
    computer: &ComputerId,
    conversation: &ConversationId,
    usage: Usage,
) -> Result<()> {
    let Some(budget) = limit(db, agent, computer).await? else { return db.add_usage(agent, usage).await };
    let before = db.spent_today(agent).await?;
    db.add_usage(agent, usage).await?;

    let spent = before.saturating_add(usage.spent());
    let is_ample = |spent| BudgetState::of(spent, budget) == BudgetState::Ample;
    if is_ample(before) && !is_ample(spent) {
        let mut conversation = db.conversation(conversation).await?;
        let notice = Notice::BudgetLow { agent: agent.clone(), spent, budget };
        Draft::of(notice)?.post(db, &mut conversation).await?;
        db.save_conversation(&conversation).await?;
    }
    Ok(())
}

/// Whether [`enforce`] has to follow this event.
pub(super) fn is_at_stake(event: &TurnEvent) -> bool {
    matches!(event, TurnEvent::Usage { .. } | TurnEvent::ToolCall { .. })
}

/// Stops the turn if its agent has no tokens left. Its events must have been stored.
pub(super) async fn enforce(db: &mut Writer, lease: &mut Lease) -> Result<()> {
    let Some(budget) = exhausted(db, &lease.run.agent, &lease.run.computer).await? else { return Ok(()) };
    let mut allowance = Allowance::new(Some(0), lease.is_structured);
    let first = lease.next_event.saturating_sub(RECENT_EVENTS);
    for entry in db.run_events(&lease.run.id, first, RECENT_EVENTS).await? {
        allowance.note(&entry.event);
    }
    if allowance.must_stop() && lease.stop.is_none() {
        lease.budget = Some(budget);
        turn_end::order_stop(db, lease, StopReason::Budget).await?;
        db.save_lease(lease).await?;
    }
    Ok(())
}

/// Whether the agent has to wait for tokens. It is told once, and keeps its place in the conversation's queue,
/// so the first poll after a raise or after midnight starts its turn.
pub(super) async fn holds_back(
    db: &mut Writer,
    conversation: &mut ConversationState,
    agent: &AgentId,
    computer: &ComputerId,
) -> Result<bool> {
    let Some(budget) = exhausted(db, agent, computer).await? else {
        // Its wait, if it had one, is over. The caller saves the conversation as the turn starts.
        if let Some(participant) = conversation.participant_mut(agent) {
            participant.failure = None;
        }
        return Ok(false);
    };
    if let Some(wake) = conversation
        .participant(agent)
        .filter(|participant| participant.failure.is_none())
        .and_then(|participant| participant.wake)
    {
        turn_end::give_up(db, conversation, agent, None, failure(budget)).await?;
        if let Some(participant) = conversation.participant_mut(agent) {
            participant.wake = Some(wake);
        }
        db.save_conversation(conversation).await?;
    }
    Ok(true)
}

pub(super) fn failure(budget: u64) -> Failure {
    Failure::new(FailureCategory::Budget, &say::budget_spent(budget)).advising([say::raise_budget()])
}
