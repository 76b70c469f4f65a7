//! What each call does. A function takes the server, who is calling and the request.

mod admission;
pub(crate) mod agents;
pub(crate) mod attachments;
pub(crate) mod blockers;
mod budget;
pub(crate) mod cards;
pub(crate) mod chat;
mod checks;
pub(crate) mod clock;
pub(crate) mod computers;
pub(crate) mod conversations;
pub(crate) mod dispatch;
pub(crate) mod host;
pub(crate) mod in_turn;
pub(crate) mod jobs;
pub(crate) mod logins;
pub(crate) mod messages;
pub(crate) mod notifications;
pub(crate) mod pairing;
mod pauses;
pub(crate) mod people;
mod placement;
mod post;
pub(crate) mod progress;
pub(crate) mod questions;
pub(crate) mod review;
pub(crate) mod roster;
pub(crate) mod schedules;
pub(crate) mod search;
pub(crate) mod signals;
pub(crate) mod summary;
pub(crate) mod tasks;
pub(crate) mod turn_end;
pub(crate) mod undo;
pub(crate) mod verdicts;
pub(crate) mod withholding;

use std::sync::Arc;
use std::time::Duration;

use kingsentry_host::Policy;
use kingsentry_protocol::{ComputerId, RunId, Teammate, TenantId, Token};
use kingsentry_speech::Voice;
use tokio::sync::watch;
use tokio::time::Instant;

use crate::error::Result;
use crate::http::Site;
use crate::meters::Meters;
use crate::rules::conversation::ConversationState;
use crate::store::{Reader, Store, Subscription};

pub(crate) type App = Arc<Shared>;

pub(crate) struct Shared {
    pub(crate) store: Store,
    pub(crate) site: Site,
    pub(crate) lease: Duration,
    pub(crate) voice: Voice,
    pub(crate) policy: Policy,
    pub(crate) meters: Meters,
    pub(crate) closed: watch::Receiver<bool>,
}

impl Shared {
    /// `None` if the server begins to shut down first.
    pub(crate) async fn unless_closing<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = self.closing() => None,
            outcome = work => Some(outcome),
        }
    }

    pub(crate) async fn closing(&self) {
        let _ = self.closed.clone().wait_for(|closed| *closed).await;
    }

    /// Whether a signal came before the deadline and before any shutdown.
    pub(crate) async fn signalled(&self, subscription: &mut Subscription, deadline: Instant) -> bool {
        let signal = tokio::time::timeout_at(deadline, subscription.changed());
        matches!(self.unless_closing(signal).await, Some(Ok(Ok(()))))
    }

    pub(crate) fn is_closing(&self) -> bool {
        self.closed.has_changed().is_err() || *self.closed.borrow()
    }
}

/// Someone who is logged in.
pub(crate) struct Person {
    pub(crate) tenant: TenantId,
    pub(crate) name: String,
    pub(crate) token: Token,
}

/// A paired computer.
pub(crate) struct ComputerCaller {
    pub(crate) tenant: TenantId,
    pub(crate) id: ComputerId,
    pub(crate) token: Token,
}

/// An agent inside a turn.
pub(crate) struct AgentCaller {
    pub(crate) tenant: TenantId,
    pub(crate) run: RunId,
}

async fn team_of(db: &mut Reader, conversation: &ConversationState) -> Result<Vec<Teammate>> {
    let mut team = Vec::new();
    for participant in &conversation.participants {
        let agent = db.agent(&participant.agent).await?.agent;
        team.push(Teammate { id: agent.id, name: agent.name, role: agent.role });
    }
    Ok(team)
}
