//! The pushes that Telegram has not yet accepted.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Pending;
use crate::clock::Wait;

/// The alerts of older ones are still in the log.
const MAX_REFUSED: usize = 500;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Outbox {
    pushes: Vec<Push>,
    /// Telegram's limits bind every process, also one that starts later.
    pub(super) pause: Option<Wait>,
    /// A group's id in the config, and the id that it has had since it became a supergroup.
    pub(super) moved_chat: Option<(String, String)>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Push {
    pub(crate) id: u64,
    pub(crate) queued_at: Timestamp,
    pub(crate) title: String,
    pub(crate) text: String,
    /// The sections, if this is a brief.
    pub(crate) sections: Option<Vec<String>>,
    /// While an engine writes a comment. If its process dies, the push goes without one.
    pub(crate) held: Option<Wait>,
    pub(crate) accepted_parts: usize,
    /// Of the next part. It is set before each send, so that a crash leaves it set.
    pub(crate) may_have_arrived: bool,
    pub(crate) refusal: Option<Refusal>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Refusal {
    pub(super) cause: String,
    /// A digest of the token and the chat. With others, the push is tried again.
    pub(super) bot: String,
    /// Such as a blocked bot. It has ended when Telegram accepts another push.
    pub(super) concerns_bot: bool,
}

impl Outbox {
    pub(crate) fn queue(&mut self, push: Push) {
        self.pushes.push(push);
    }

    pub(crate) fn pending(self) -> Vec<Pending> {
        let pending = |Push { id, queued_at, title, refusal, .. }| Pending {
            id,
            queued_at,
            title,
            refusal: refusal.map(|refusal| refusal.cause),
        };
        self.pushes.into_iter().map(pending).collect()
    }

    /// Lets a held push go, with `comment` unless it is too late for that.
    pub(crate) fn release(&mut self, id: u64, comment: Option<&str>) {
        if let Some(push) = self.find(id)
            && push.held.take().is_some()
        {
            push.text.extend(comment.into_iter().flat_map(|comment| ["\n\n", comment]));
        }
    }

    /// Returns how many there were.
    pub(crate) fn retry_refused(&mut self) -> usize {
        self.pushes.iter_mut().filter_map(|push| push.refusal.take()).count()
    }

    /// Returns how many there were.
    pub(crate) fn forget_refused(&mut self) -> usize {
        self.pushes.extract_if(.., |push| push.refusal.is_some()).count()
    }

    /// The push to send now, or else how long it is until there is one.
    pub(super) fn next(&mut self, bot: &str, now: Timestamp) -> Option<Result<&mut Push, Duration>> {
        let pause = self.pause.and_then(|pause| pause.left(now));
        let open = self.pushes.iter_mut().filter(|push| push.refusal.as_ref().is_none_or(|it| it.bot != bot));
        let waits = open.map(|push| (pause.max(push.held.and_then(|held| held.left(now))), push));
        let (wait, push) = waits.min_by_key(|(wait, _)| *wait)?;
        Some(wait.map_or(Ok(push), Err))
    }

    pub(super) fn find(&mut self, id: u64) -> Option<&mut Push> {
        self.pushes.iter_mut().find(|push| push.id == id)
    }

    /// For a push that has arrived whole.
    pub(super) fn remove(&mut self, id: u64) {
        self.pushes.retain(|push| push.id != id);
        for push in &mut self.pushes {
            push.refusal.take_if(|refusal| refusal.concerns_bot);
        }
    }

    pub(super) fn drop_oldest_refused(&mut self) {
        let refused = self.pushes.iter().filter(|push| push.refusal.is_some()).count();
        let oldest = self.pushes.extract_if(.., |push| push.refusal.is_some());
        oldest.take(refused.saturating_sub(MAX_REFUSED)).for_each(drop);
    }
}
