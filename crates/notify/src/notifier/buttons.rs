//! Telegram's buttons, whose presses are fetched by long polling, so that no port is opened.
//!
//! A bot has one queue of presses, and one reader at a time. Other programs of ours may use the same
//! bot, so a notifier reads only while it has a request open, and leaves their presses in the queue.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use kingsentry_messages::{Message, notify as say};
use tokio::time::{Instant, sleep, timeout};

use super::{Notifier, Program, ROUND, TIMEOUT};
use crate::clock::Wait;
use crate::notification::one_line;
use crate::services::telegram::Press;
use crate::{Answer, Destination, Sender, State};

const POLL: Duration = Duration::from_secs(10);
/// How long other replicas leave the reading to the one that has begun it.
const CLAIM: Duration = POLL.saturating_add(TIMEOUT);
/// How long reading goes on after the last request, so that a second press still gets a reply.
const LINGER: Duration = Duration::from_secs(20);
/// How long a press is left for the program whose button it was.
const LEFT_FOR_OTHERS: Duration = Duration::from_mins(1);
/// Telegram ends a poll with this when another begins.
const OTHER_READER: &str = "other getUpdates";

/// What a button sends back.
struct Choice {
    origin: u32,
    push: u64,
    is_approval: bool,
}

impl Choice {
    fn to_data(&self) -> String {
        format!("{}:{}:{}", self.origin, self.push, self.is_approval)
    }

    fn parse(data: &str) -> Option<Self> {
        let mut parts = data.splitn(3, ':');
        let (origin, push) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        Some(Self { origin, push, is_approval: parts.next()?.parse().ok()? })
    }
}

/// The label and the data of each button of a push. Only a waiting request has any.
pub(super) fn of<T>(push: u64, destination: &Destination, state: &State<T>) -> Vec<(String, String)> {
    let user = destination.bot().and_then(|bot| bot.user);
    let Some(request) = user.and(state.requests.get(&push)) else { return Vec::new() };
    let button = |(label, is_approval): (Message, bool)| {
        (label.render(destination.language), Choice { origin: state.origin, push, is_approval }.to_data())
    };
    let approve = request.can_approve.then(|| (say::approve(), true));
    approve.into_iter().chain([(say::refuse(), false)]).map(button).collect()
}

/// This process's place in the bot's queue.
#[derive(Default)]
struct Reader {
    /// The first update that Telegram is to keep.
    offset: i64,
    /// Those from there on that have been seen: `None` if done with, or else since when it is left.
    seen: HashMap<i64, Option<Instant>>,
    lingers_until: Option<Instant>,
}

impl<P: Program> Notifier<P> {
    /// Returns at once for a destination that has no buttons, and otherwise never.
    pub(super) async fn listen(&self, sender: &Sender) {
        let Some(user) = sender.destination.bot().and_then(|bot| bot.user) else { return };
        let (mut reader, mut bell) = (Reader::default(), self.bell.subscribe());
        loop {
            match self.or_warn(self.poll(sender, user, &mut reader).await) {
                Some(Some(pause)) => sleep(pause).await,
                _ => drop(timeout(ROUND, bell.changed()).await),
            }
        }
    }

    /// Returns the pause before the next poll, or `None` if there is nothing to poll for.
    async fn poll(
        &self,
        sender: &Sender,
        user: u64,
        reader: &mut Reader,
    ) -> Result<Option<Duration>, P::Error> {
        let mut state = self.program.load().await?;
        let has_keyboards =
            state.channel(&sender.digest).is_some_and(|channel| !channel.keyboards.is_empty());
        if has_keyboards || !state.requests.is_empty() {
            reader.lingers_until = Some(Instant::now() + LINGER);
        } else if reader.lingers_until.is_none_or(|until| until < Instant::now()) {
            // After a quiet week Telegram numbers its updates anew, so an old offset could skip some.
            *reader = Reader::default();
            return Ok(None);
        }
        if self.claim(sender, &mut state).is_none() {
            return Ok(None);
        }
        let Some(spent) = self.program.change(|state| self.claim(sender, state)).await? else {
            return Ok(None);
        };
        for (chat, message) in spent {
            sender.remove_buttons(&chat, message).await;
        }
        let updates = match sender.updates(reader.offset, POLL).await {
            Ok(updates) => updates,
            Err(failure) => return Ok(Some(self.pause_after(sender, &failure))),
        };
        let (mut is_leaving_one, has_any) = (false, !updates.is_empty());
        for update in updates {
            let left_since = reader.seen.get(&update.id).copied().unwrap_or_else(|| Some(Instant::now()));
            let is_left = match update.press.zip(left_since) {
                Some((press, since)) => !self.take(sender, user, &press, since).await,
                None => false,
            };
            reader.seen.insert(update.id, left_since.filter(|_| is_left));
            is_leaving_one |= is_left;
            if !is_leaving_one {
                reader.offset = update.id.saturating_add(1);
            }
        }
        reader.seen.retain(|id, _| *id >= reader.offset);
        // While a press is left in the queue, every poll returns at once.
        Ok(Some(if has_any && !is_leaving_one { ROUND / 4 } else { ROUND }))
    }

    /// `None` while another replica reads. Otherwise the messages whose buttons have no more use.
    fn claim(&self, sender: &Sender, state: &mut State<P::Position>) -> Option<Vec<(String, i64)>> {
        let (now, open): (_, Vec<_>) = (Timestamp::now(), state.requests.keys().copied().collect());
        let channel = state.channel(&sender.digest)?;
        if channel.listener.is_some_and(|(holder, claim)| holder != self.id && claim.left(now).is_some()) {
            return None;
        }
        channel.listener = Some((self.id, Wait { since: now, span: CLAIM }));
        Some(channel.keyboards.extract_if(.., |push, _| !open.contains(push)).map(|(_, it)| it).collect())
    }

    fn pause_after(&self, sender: &Sender, failure: &Answer) -> Duration {
        if matches!(failure, Answer::Refused { cause, .. } if cause.contains(OTHER_READER)) {
            return ROUND;
        }
        if let Some(problem) = sender.problem(failure) {
            self.warn(say::cannot_listen(problem));
        }
        match failure {
            Answer::Limited(wait) => ROUND.max(*wait),
            Answer::Refused { .. } => POLL,
            _ => ROUND,
        }
    }

    /// Acts on a press and replies to it. False if it is left for another program.
    async fn take(&self, sender: &Sender, user: u64, press: &Press, seen_at: Instant) -> bool {
        let reply = match self.or_warn(self.decide(user, press).await) {
            Some(Some(reply)) => reply,
            Some(None) if seen_at.elapsed() < LEFT_FOR_OTHERS => return false,
            Some(None) => say::nobody_listens(),
            None => say::press_failed(),
        };
        sender.acknowledge(press, &reply).await;
        true
    }

    /// `None` for another program's button.
    async fn decide(&self, user: u64, press: &Press) -> Result<Option<Message>, P::Error> {
        let Some(choice) = Choice::parse(&press.data) else { return Ok(Some(say::not_waiting())) };
        let state = self.program.load().await?;
        if choice.origin != state.origin {
            return Ok(None);
        } else if press.from.id != user {
            return Ok(Some(say::not_yours()));
        }
        let request = state.requests.get(&choice.push).filter(|it| it.can_approve || !choice.is_approval);
        let Some(request) = request else { return Ok(Some(say::not_waiting())) };
        let by = format!("{} (Telegram)", one_line(&press.from.first_name));
        Ok(Some(match self.program.answer(&request.id, choice.is_approval, by.trim()).await? {
            true if choice.is_approval => say::approved(),
            true => say::refused(),
            false => say::not_waiting(),
        }))
    }
}
