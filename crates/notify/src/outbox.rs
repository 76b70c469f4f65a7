//! The pushes that a service has not yet accepted.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Kind;
use crate::clock::Wait;

/// What older ones told of is still in the log or the journal.
const MAX_REFUSED: usize = 500;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outbox {
    pub(crate) pushes: Vec<Push>,
    /// A service's limits bind every process, also one that starts later.
    pub(crate) pause: Option<Wait>,
    /// A Telegram group's id in the settings, and the id that it has had since it became a supergroup.
    pub(crate) moved_chat: Option<(String, String)>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Push {
    pub id: u64,
    pub queued_at: Timestamp,
    pub title: String,
    pub text: String,
    /// Absent for a market alert.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// The sections, if this is a market brief.
    pub sections: Option<Vec<String>>,
    /// While an engine writes a comment. If its process dies, the push goes without one.
    pub held: Option<Wait>,
    pub accepted_parts: usize,
    /// Of the next part. It is set before each send, so that a crash leaves it set.
    pub may_have_arrived: bool,
    pub refusal: Option<Refusal>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    pub(crate) cause: String,
    /// A digest of the destination. With another, the push is tried again.
    pub(crate) bot: String,
    /// Such as a blocked bot. It has ended when the service accepts another push.
    pub(crate) concerns_bot: bool,
}

/// A push that has not been accepted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pending {
    pub id: u64,
    pub queued_at: Timestamp,
    pub title: String,
    /// Why the service refused it, if it did. Otherwise it waits for its turn.
    pub refusal: Option<String>,
}

impl Outbox {
    pub fn queue(&mut self, push: Push) {
        self.pushes.push(push);
    }

    pub fn pending(self) -> Vec<Pending> {
        let pending = |Push { id, queued_at, title, refusal, .. }| Pending {
            id,
            queued_at,
            title,
            refusal: refusal.map(|refusal| refusal.cause),
        };
        self.pushes.into_iter().map(pending).collect()
    }

    /// Lets a held push go, with `comment` unless it is too late for that.
    pub fn release(&mut self, id: u64, comment: Option<&str>) {
        if let Some(push) = self.find(id)
            && push.held.take().is_some()
        {
            push.text.extend(comment.into_iter().flat_map(|comment| ["\n\n", comment]));
        }
    }

    /// Returns how many there were.
    pub fn retry_refused(&mut self) -> usize {
        self.pushes.iter_mut().filter_map(|push| push.refusal.take()).count()
    }

    /// Returns how many there were.
    pub fn forget_refused(&mut self) -> usize {
        self.pushes.extract_if(.., |push| push.refusal.is_some()).count()
    }

    /// The push to send now, or else how long it is until there is one.
    pub(crate) fn next(&mut self, bot: &str, now: Timestamp) -> Option<Result<&mut Push, Duration>> {
        let pause = self.pause.and_then(|pause| pause.left(now));
        let open = self.pushes.iter_mut().filter(|push| push.refusal.as_ref().is_none_or(|it| it.bot != bot));
        let waits = open.map(|push| (pause.max(push.held.and_then(|held| held.left(now))), push));
        let (wait, push) = waits.min_by_key(|(wait, _)| *wait)?;
        Some(wait.map_or(Ok(push), Err))
    }

    pub(crate) fn find(&mut self, id: u64) -> Option<&mut Push> {
        self.pushes.iter_mut().find(|push| push.id == id)
    }

    /// For a push that has arrived whole.
    pub(crate) fn remove(&mut self, id: u64) {
        self.pushes.retain(|push| push.id != id);
        for push in &mut self.pushes {
            push.refusal.take_if(|refusal| refusal.concerns_bot);
        }
    }

    pub(crate) fn drop_oldest_refused(&mut self) {
        let refused = self.pushes.iter().filter(|push| push.refusal.is_some()).count();
        let oldest = self.pushes.extract_if(.., |push| push.refusal.is_some());
        oldest.take(refused.saturating_sub(MAX_REFUSED)).for_each(drop);
    }
}
