//! A conversation's state: who has read what, and whose turn is to come.

use jiff::Timestamp;
use kingsentry_protocol::{
    AgentId, Author, Cause, ComputerId, ConversationId, Isolation, Message, Place, RunId,
};
use serde::{Deserialize, Serialize};

use super::abridge;
use crate::api::{Conversation, Preview};

/// Agents pause after this many messages without a person. A turn that says nothing counts as one.
pub(crate) const TALK_CAP: u32 = 20;
/// An agent that was not spoken to for a while gets this many of the messages that it missed.
const CONTEXT_MESSAGES: u64 = 50;
const TITLE_CHARACTERS: usize = 48;
const PREVIEW_CHARACTERS: usize = 120;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Room {
    pub(crate) id: ConversationId,
    pub(crate) title: String,
    pub(crate) seats: Vec<Seat>,
    pub(crate) computer: Option<ComputerId>,
    pub(crate) place: Place,
    pub(crate) archived: bool,
    pub(crate) updated_at: Timestamp,
    pub(crate) last_number: u64,
    preview: Option<Preview>,
    /// The latest run, and its agent while it runs.
    pub(crate) last_run: Option<RunId>,
    pub(crate) working: Option<AgentId>,
    /// The messages for which triage is choosing an agent.
    pub(crate) in_triage: Vec<u64>,
    /// Whether the person who spoke last is there to answer asks.
    pub(crate) hold_asks: bool,
    /// Agent messages since a person last spoke.
    pub(crate) streak: u32,
    paused: bool,
    /// The last message at the time of the last stop.
    pub(crate) stopped_at: u64,
    /// When a person last asked for something here.
    #[serde(default)]
    pub(crate) attended_at: Option<Timestamp>,
}

/// An agent's place in a conversation.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Seat {
    pub(crate) agent: AgentId,
    /// Messages up to here have been in a turn that ended well.
    pub(crate) read: u64,
    /// The last message that was meant for it.
    pub(crate) addressed: u64,
    pub(crate) wake: Option<Wake>,
    /// The notice of its last turn, if that failed.
    pub(crate) failure: Option<String>,
    /// Whether its last turn was lost, so that losing the next is final.
    pub(crate) was_lost: bool,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Wake {
    pub(crate) cause: Cause,
    pub(crate) since: Timestamp,
    /// Only such a wake-up is held back by the cap.
    pub(crate) by_agent: bool,
}

impl Wake {
    pub(crate) fn by_person(cause: Cause, since: Timestamp) -> Self {
        Self { cause, since, by_agent: false }
    }

    pub(crate) fn by_agent(cause: Cause, since: Timestamp) -> Self {
        Self { cause, since, by_agent: true }
    }
}

impl Seat {
    pub(crate) fn owes_answer(&self) -> bool {
        self.addressed > self.read
    }

    /// Several wake-ups make one turn.
    pub(crate) fn rouse(&mut self, wake: Wake) {
        self.failure = None;
        self.wake = Some(self.wake.map_or(wake, |earlier| Wake {
            // Only a turn that is all agenda may leave the conversation's own session.
            cause: if earlier.cause == Cause::Agenda { wake.cause } else { earlier.cause },
            since: earlier.since,
            by_agent: earlier.by_agent && wake.by_agent,
        }));
    }
}

impl Room {
    pub(crate) fn new(
        id: ConversationId,
        title: String,
        agents: Vec<AgentId>,
        place: Place,
        now: Timestamp,
    ) -> Self {
        let mut room = Self {
            id,
            title,
            seats: Vec::new(),
            computer: None,
            place,
            archived: false,
            updated_at: now,
            last_number: 0,
            preview: None,
            last_run: None,
            working: None,
            in_triage: Vec::new(),
            hold_asks: true,
            streak: 0,
            paused: false,
            stopped_at: 0,
            attended_at: None,
        };
        room.seat_team(agents);
        room
    }

    /// Those who stay keep what they have read and what they owe.
    pub(crate) fn seat_team(&mut self, agents: Vec<AgentId>) {
        let seat = |agent| {
            let kept = self.seat(&agent).cloned();
            kept.unwrap_or(Seat { agent, read: 0, addressed: 0, wake: None, failure: None, was_lost: false })
        };
        self.seats = agents.into_iter().map(seat).collect();
    }

    pub(crate) fn agents(&self) -> Vec<AgentId> {
        self.agents_where(|_| true)
    }

    pub(crate) fn seat(&self, agent: &AgentId) -> Option<&Seat> {
        self.seats.iter().find(|seat| seat.agent == *agent)
    }

    pub(crate) fn seat_mut(&mut self, agent: &AgentId) -> Option<&mut Seat> {
        self.seats.iter_mut().find(|seat| seat.agent == *agent)
    }

    pub(crate) fn record(&mut self, message: &Message) {
        let words = match message.attachments.first() {
            Some(attachment) if message.text.trim().is_empty() => &attachment.name,
            _ => &message.text,
        };
        self.last_number = message.number;
        self.updated_at = message.at;
        self.archived = false;
        self.preview = Some(Preview {
            author: message.author.name().to_owned(),
            text: abridge(words, PREVIEW_CHARACTERS),
        });
        if self.title.is_empty() && matches!(message.author, Author::Person { .. }) {
            self.title = abridge(words, TITLE_CHARACTERS);
        }
    }

    /// The agent now owes an answer to message `number`.
    pub(crate) fn address(&mut self, agent: &AgentId, number: u64, wake: Wake) {
        let Some(seat) = self.seat_mut(agent) else { return };
        if !seat.owes_answer() {
            seat.read = seat.read.max(number.saturating_sub(CONTEXT_MESSAGES + 1));
        }
        seat.addressed = seat.addressed.max(number);
        if seat.owes_answer() {
            seat.rouse(wake);
        }
    }

    /// A person is here: the cap starts again, and whatever failed or was held back gets a turn.
    pub(crate) fn resume(&mut self, now: Timestamp) {
        self.attended_at = Some(now);
        self.streak = 0;
        self.paused = false;
        for seat in self.seats.iter_mut().filter(|seat| seat.owes_answer()) {
            seat.rouse(Wake::by_person(Cause::Message, now));
        }
    }

    /// Holds back agents' wake-ups past the cap. True if that begins a pause.
    pub(crate) fn enforce_cap(&mut self) -> bool {
        let was_paused = self.paused;
        if self.streak >= TALK_CAP {
            for seat in &mut self.seats {
                self.paused |= seat.wake.take_if(|wake| wake.by_agent).is_some();
            }
        }
        self.paused && !was_paused
    }

    /// Nobody owes an answer any more. What they have not read still comes with their next turn.
    pub(crate) fn call_off(&mut self) {
        self.stopped_at = self.last_number;
        self.in_triage.clear();
        self.paused = false;
        for seat in &mut self.seats {
            (seat.addressed, seat.wake, seat.failure) = (seat.read, None, None);
        }
    }

    /// Those who wait for a turn, the longest first.
    pub(crate) fn queue(&self) -> Vec<(AgentId, Wake)> {
        let mut queue: Vec<_> =
            self.seats.iter().filter_map(|seat| Some((seat.agent.clone(), seat.wake?))).collect();
        queue.sort_by_key(|(_, wake)| wake.since);
        queue
    }

    /// Set if a turn could start.
    pub(crate) fn waiting_since(&self) -> Option<Timestamp> {
        self.seats.iter().filter_map(|seat| Some(seat.wake?.since)).min().filter(|_| self.working.is_none())
    }

    /// An agent that waits for tokens does not count: it has been told so, and may wait for hours.
    pub(crate) fn is_idle(&self) -> bool {
        let is_due = |seat: &Seat| seat.wake.is_some() && seat.failure.is_none();
        self.working.is_none() && self.in_triage.is_empty() && !self.seats.iter().any(is_due)
    }

    /// The folder that its turns write to, if other conversations may write there too.
    pub(crate) fn shared_folder(&self) -> Option<&String> {
        self.place.workspace.as_ref().filter(|_| self.place.isolation == Isolation::InPlace)
    }

    pub(crate) fn view(&self) -> Conversation {
        Conversation {
            id: self.id.clone(),
            title: self.title.clone(),
            agents: self.agents(),
            computer: self.computer.clone(),
            place: self.place.clone(),
            archived: self.archived,
            updated_at: self.updated_at,
            last_number: self.last_number,
            preview: self.preview.clone(),
            working: self.working.clone(),
            waiting: self
                .agents_where(|seat| seat.wake.is_some() && self.working.as_ref() != Some(&seat.agent)),
            failed: self.agents_where(|seat| seat.failure.is_some()),
            triaging: !self.in_triage.is_empty(),
            paused: self.paused,
        }
    }

    fn agents_where(&self, holds: impl Fn(&Seat) -> bool) -> Vec<AgentId> {
        self.seats.iter().filter(|seat| holds(seat)).map(|seat| seat.agent.clone()).collect()
    }
}
