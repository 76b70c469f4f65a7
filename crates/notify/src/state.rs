//! All that a notifier stores. It changes in one write, so no event is lost or queued twice.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use kingsentry_files::json::Version;
use kingsentry_messages::{Language, Message, notify as say};
use serde::{Deserialize, Serialize};

use crate::clock::{Wait, distance};
use crate::{Destination, Kind, Notification, Outbox, Push};

/// Of one kind within [`WINDOW`]. An agent in a loop must not bury an approval under its denials.
const MAX_IN_WINDOW: usize = 30;
const WINDOW: Duration = Duration::from_mins(10);
/// For each destination. Past either limit, the oldest are given up.
const MAX_PUSHES: usize = 500;
const PUSH_LIFE: Duration = Duration::from_hours(7 * 24);

/// `P` is a place in the program's log of events.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct State<P> {
    format: Version,
    /// The program's name, as a title begins with it.
    program: String,
    /// Random. It tells our buttons from those of another program that uses the same bot.
    pub(crate) origin: u32,
    /// How far the log has been read. Absent while notifications are off.
    pub(crate) position: Option<P>,
    /// Goes up whenever the position or the requests change, so that a replica notices that it is behind.
    pub(crate) revision: u64,
    last_id: u64,
    pub(crate) channels: Vec<Channel>,
    /// The waiting requests that have been told of, by the id of their push.
    pub(crate) requests: BTreeMap<u64, Request>,
    windows: BTreeMap<Kind, Window>,
}

/// What is kept for one destination. Its address is not.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Channel {
    pub(crate) digest: String,
    service: String,
    is_chinese: bool,
    kinds: Vec<Kind>,
    pub(crate) outbox: Outbox,
    pub(crate) problem: Option<Message>,
    /// The chat and id of each message that has buttons, by the id of its push.
    pub(crate) keyboards: BTreeMap<u64, (String, i64)>,
    /// The process that reads the presses, and until when.
    pub(crate) listener: Option<(u32, Wait)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) id: String,
    pub(crate) can_approve: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Window {
    since: Timestamp,
    count: usize,
}

/// How one destination is doing.
#[derive(Debug)]
pub struct Health {
    pub service: String,
    pub waiting: usize,
    pub problem: Option<Message>,
}

impl Health {
    pub fn summary(&self) -> Message {
        match (self.waiting, &self.problem) {
            (0, _) => say::working(&self.service),
            (waiting, None) => say::backlog(&self.service, waiting),
            (waiting, Some(problem)) => say::troubled(&self.service, waiting, problem.clone()),
        }
    }
}

impl<P> Default for State<P> {
    fn default() -> Self {
        Self {
            format: Version,
            program: String::new(),
            origin: 0,
            position: None,
            revision: 0,
            last_id: 0,
            channels: Vec::new(),
            requests: BTreeMap::new(),
            windows: BTreeMap::new(),
        }
    }
}

impl<P> State<P> {
    pub fn is_on(&self) -> bool {
        self.position.is_some()
    }

    pub fn health(&self) -> Vec<Health> {
        let health = |channel: &Channel| Health {
            service: channel.service.clone(),
            waiting: channel.outbox.pushes.len(),
            problem: channel.problem.clone(),
        };
        self.channels.iter().filter(|_| self.is_on()).map(health).collect()
    }

    /// Puts it in the outbox of each destination that wants its kind.
    pub fn queue(&mut self, notification: &Notification, now: Timestamp) {
        let is_told = |id: &String| self.requests.values().any(|request| request.id == *id);
        if notification.request.as_ref().is_some_and(is_told) {
            return;
        }
        self.close_windows(now);
        let id = self.next_id(now);
        if let Some(request) = &notification.request {
            self.requests.insert(id, Request { id: request.clone(), can_approve: !notification.is_abridged });
            self.revision += 1;
        }
        let window = self.windows.entry(notification.kind).or_insert(Window { since: now, count: 0 });
        window.count += 1;
        if window.count <= MAX_IN_WINDOW {
            self.push(id, notification, now);
        }
    }

    fn push(&mut self, id: u64, notification: &Notification, now: Timestamp) {
        for channel in self.channels.iter_mut().filter(|channel| channel.kinds.contains(&notification.kind)) {
            let language = if channel.is_chinese { Language::Chinese } else { Language::English };
            channel.outbox.queue(Push { id, ..notification.to_push(&self.program, language, now) });
            let excess = channel.outbox.pushes.len().saturating_sub(MAX_PUSHES);
            channel.outbox.pushes.drain(..excess);
        }
    }

    /// Near the time in milliseconds, so that an old button fits nothing even if the state was deleted.
    fn next_id(&mut self, now: Timestamp) -> u64 {
        self.last_id = now.as_millisecond().unsigned_abs().max(self.last_id + 1);
        self.last_id
    }

    fn close_windows(&mut self, now: Timestamp) {
        let over: Vec<_> = self.windows.extract_if(.., |_, it| distance(it.since, now) >= WINDOW).collect();
        for (kind, window) in over.into_iter().filter(|(_, window)| window.count > MAX_IN_WINDOW) {
            let id = self.next_id(now);
            self.push(id, &Notification::new(kind, say::left_out(window.count - MAX_IN_WINDOW)), now);
        }
    }

    /// Does what the passing of time asks for.
    pub(crate) fn expire(&mut self, now: Timestamp) {
        for channel in &mut self.channels {
            channel.outbox.pushes.retain(|push| distance(push.queued_at, now) < PUSH_LIFE);
        }
        self.close_windows(now);
    }

    /// Forgets the requests that are not `waiting`. What has not been sent of them is no longer true.
    pub(crate) fn keep_requests(&mut self, waiting: &[String]) {
        for (id, _) in self.requests.extract_if(.., |_, request| !waiting.contains(&request.id)) {
            for channel in &mut self.channels {
                channel.outbox.pushes.retain(|push| push.id != id);
            }
        }
    }

    /// An address that takes the place of another of its service, as after a new token, gets its outbox.
    pub(crate) fn set_up(&mut self, program: &str, origin: u32, destinations: &[Destination]) {
        if self.program.is_empty() {
            (self.program, self.origin) = (program.to_owned(), origin);
        }
        let digests: Vec<_> = destinations.iter().map(Destination::digest).collect();
        let mut earlier = std::mem::take(&mut self.channels);
        for (destination, digest) in destinations.iter().zip(&digests) {
            let service = destination.name();
            let same = earlier.iter().position(|it| it.digest == *digest);
            let replaced =
                || earlier.iter().position(|it| it.service == service && !digests.contains(&it.digest));
            let kept = match same.or_else(replaced).map(|index| earlier.remove(index)) {
                Some(channel) if same.is_some() => channel,
                Some(Channel { outbox, .. }) => Channel { outbox, ..Channel::default() },
                None => Channel::default(),
            };
            self.channels.push(Channel {
                digest: digest.clone(),
                service: service.to_owned(),
                is_chinese: destination.language == Language::Chinese,
                kinds: destination.kinds.clone(),
                ..kept
            });
        }
    }

    pub(crate) fn channel(&mut self, digest: &str) -> Option<&mut Channel> {
        self.channels.iter_mut().find(|channel| channel.digest == digest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sending_to(addresses: &[&str], state: &mut State<()>) {
        let parse = |address: &&str| Destination::parse(address, Language::English).unwrap();
        state.set_up("Test", 1, &addresses.iter().map(parse).collect::<Vec<_>>());
    }

    fn titles(state: &State<()>, channel: usize) -> Vec<&str> {
        state.channels[channel].outbox.pushes.iter().map(|push| push.title.as_str()).collect()
    }

    fn ask(id: &str) -> Notification {
        let mut ask = Notification::new(Kind::Approval, say::approval_needed());
        ask.request = Some(id.to_owned());
        ask
    }

    #[test]
    fn a_flood_of_one_kind_is_counted_and_holds_up_no_other() {
        let (mut state, now) = (State::default(), Timestamp::now());
        sending_to(&["http://a/"], &mut state);
        for _ in 0..1000 {
            state.queue(&Notification::new(Kind::Denial, say::call_denied()), now);
        }
        state.queue(&ask("A"), now);
        state.expire(now + WINDOW);
        let [approval, count] = titles(&state, 0).split_off(MAX_IN_WINDOW).try_into().unwrap();
        assert!(approval.ends_with("Approval needed") && count.starts_with("[Test] 970 more"));
    }

    #[test]
    fn a_request_is_told_of_once_and_not_after_its_answer() {
        let (mut state, now) = (State::default(), Timestamp::now());
        sending_to(&["http://a/#lang=zh", "http://b/#events=loss"], &mut state);
        for id in ["A", "B", "A"] {
            state.queue(&ask(id), now);
        }
        state.keep_requests(&["A".to_owned()]);
        assert_eq!((titles(&state, 0), titles(&state, 1)), (vec!["[Test] 需要你的批准"], vec![]));
    }

    #[test]
    fn a_corrected_address_gets_the_outbox_and_one_that_stays_does_not() {
        let mut state = State::default();
        sending_to(&["http://mistyped/", "http://stays/#events=loss"], &mut state);
        state.queue(&ask("A"), Timestamp::now());
        sending_to(&["http://stays/", "http://corrected/"], &mut state);
        assert_eq!((titles(&state, 0).len(), titles(&state, 1).len()), (0, 1));
    }
}
