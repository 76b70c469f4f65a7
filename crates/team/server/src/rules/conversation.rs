//! A conversation's state: who has read what, and whose turn is to come.

use std::collections::BTreeSet;
use std::io;

use jiff::Timestamp;
use kingsentry_protocol::{
    AgentId, Author, Cause, CheckStatus, ComputerId, ConversationId, Isolation, Job, Message, Place, RunId,
    Translations,
};
use serde::{Deserialize, Serialize};

use super::backoff::{EngineChoice, Tries};
use super::{abridge, gate};
use crate::api::{Conversation, Preview, Progress, Review, Run, WorkState};

pub(crate) const MAX_TEAM: usize = 16;
/// Agents pause after this many messages without a person. A turn that says nothing counts as one.
pub(crate) const TALK_CAP: u32 = 20;
/// An agent that was not spoken to for a while gets this many of the messages that it missed.
const CONTEXT_MESSAGES: u64 = 50;
const TITLE_CHARACTERS: usize = 48;
const PREVIEW_CHARACTERS: usize = 120;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ConversationState {
    pub(crate) id: ConversationId,
    pub(crate) title: String,
    #[serde(default)]
    pub(crate) title_source: TitleSource,
    #[serde(rename = "seats")]
    pub(crate) participants: Vec<Participant>,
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
    /// What its agents' engine sessions go by, if not by its id. A new one starts them afresh.
    #[serde(default)]
    pub(crate) session: Option<ConversationId>,
    /// The people who have asked for something since it last had nothing to do.
    #[serde(default)]
    pub(crate) requested_by: BTreeSet<String>,
    /// The highest number of a task that was deleted.
    #[serde(default)]
    pub(crate) last_deleted_task: u32,
    #[serde(default)]
    pub(crate) revision: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) job: Option<Job>,
    #[serde(default)]
    pub(crate) progress: Progress,
    /// How often the job's check has failed since it last passed, or a person last spoke.
    #[serde(default)]
    pub(crate) failed_checks: u32,
    #[serde(default)]
    pub(crate) last_step: Step,
    #[serde(default)]
    pub(crate) review: Review,
    /// When a summary first told of the job.
    #[serde(default)]
    pub(crate) summarized_at: Option<Timestamp>,
}

/// What last happened to its work.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Step {
    #[default]
    TurnBegan,
    CheckBegan,
    Stopped,
    /// The job has said that the one it was to build on is gone.
    Orphaned,
}

/// Only a title that was chosen may name a branch, which outlives a message that is deleted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TitleSource {
    #[default]
    Message,
    Chosen,
}

/// An agent's place in a conversation.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Participant {
    pub(crate) agent: AgentId,
    /// Messages up to here have been in a turn that ended well.
    pub(crate) read: u64,
    /// The last message that was meant for it.
    pub(crate) addressed: u64,
    pub(crate) wake: Option<Wake>,
    /// The notice of its last turn, if that failed.
    pub(crate) failure: Option<String>,
    /// For the first line of `failure`.
    #[serde(default, skip_serializing_if = "Translations::is_empty")]
    pub(crate) zh: Translations,
    /// Whether its last turn was lost, so that losing the next is final.
    pub(crate) was_lost: bool,
    #[serde(default, skip_serializing_if = "Tries::is_empty")]
    pub(crate) tries: Tries,
    /// That of its last turn that ended well.
    #[serde(default)]
    pub(crate) last_engine: EngineChoice,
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

impl Participant {
    pub(crate) fn owes_answer(&self) -> bool {
        self.addressed > self.read
    }

    /// Several wake-ups make one turn.
    pub(crate) fn wake_up(&mut self, wake: Wake) {
        self.failure = None;
        self.wake = Some(self.wake.map_or(wake, |earlier| Wake {
            // Only a turn that is all scheduled may leave the conversation's own session, and a check
            // waits for the last turn.
            cause: match earlier.cause {
                Cause::Agenda | Cause::Check if wake.cause != Cause::Check => wake.cause,
                cause => cause,
            },
            since: earlier.since,
            by_agent: earlier.by_agent && wake.by_agent,
        }));
    }
}

impl ConversationState {
    pub(crate) fn new(
        id: ConversationId,
        title: String,
        agents: Vec<AgentId>,
        place: Place,
        now: Timestamp,
    ) -> Self {
        let mut conversation = Self {
            id,
            title_source: if title.is_empty() { TitleSource::Message } else { TitleSource::Chosen },
            title,
            participants: Vec::new(),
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
            session: None,
            requested_by: BTreeSet::new(),
            last_deleted_task: 0,
            revision: 0,
            job: None,
            progress: Progress::default(),
            failed_checks: 0,
            last_step: Step::default(),
            review: Review::default(),
            summarized_at: None,
        };
        conversation.set_team(agents);
        conversation
    }

    /// For one whose id a deleted conversation may have had, so that it does not resume that one's sessions.
    pub(crate) fn with_new_session(self) -> io::Result<Self> {
        Ok(Self { session: Some(ConversationId::random()?), ..self })
    }

    /// Those who stay keep what they have read and what they owe.
    pub(crate) fn set_team(&mut self, agents: Vec<AgentId>) {
        let participant = |agent| {
            let kept = self.participant(&agent).cloned();
            kept.unwrap_or(Participant {
                agent,
                read: 0,
                addressed: 0,
                wake: None,
                failure: None,
                zh: Translations::default(),
                was_lost: false,
                tries: Tries::default(),
                last_engine: EngineChoice::Own,
            })
        };
        self.participants = agents.into_iter().map(participant).collect();
    }

    pub(crate) fn agents(&self) -> Vec<AgentId> {
        self.agents_where(|_| true)
    }

    pub(crate) fn participant(&self, agent: &AgentId) -> Option<&Participant> {
        self.participants.iter().find(|participant| participant.agent == *agent)
    }

    pub(crate) fn participant_mut(&mut self, agent: &AgentId) -> Option<&mut Participant> {
        self.participants.iter_mut().find(|participant| participant.agent == *agent)
    }

    pub(crate) fn record(&mut self, message: &Message) {
        self.last_number = message.number;
        self.updated_at = message.at;
        self.archived = false;
        self.preview = Some(Preview {
            author: message.author.name().to_owned(),
            text: abridge(words_of(message), PREVIEW_CHARACTERS),
        });
        if self.title.is_empty() && matches!(message.author, Author::Person { .. }) {
            self.title = title_from(words_of(message));
        }
    }

    /// Drops the title if it came from this message. The next one gives another.
    pub(crate) fn forget_title_from(&mut self, message: &Message) {
        let words = words_of(message);
        // A job's title is its first line.
        let first_line = words.trim().lines().next().unwrap_or_default();
        if [words, first_line].into_iter().any(|words| self.title == abridge(words, TITLE_CHARACTERS)) {
            self.title.clear();
            self.title_source = TitleSource::Message;
        }
    }

    pub(crate) fn forget_preview_of(&mut self, message: &Message) {
        if message.number == self.last_number {
            self.preview = None;
        }
    }

    /// The agent now owes an answer to message `number`.
    pub(crate) fn address(&mut self, agent: &AgentId, number: u64, wake: Wake) {
        let Some(participant) = self.participant_mut(agent) else { return };
        if !participant.owes_answer() {
            participant.read = participant.read.max(number.saturating_sub(CONTEXT_MESSAGES + 1));
        }
        participant.addressed = participant.addressed.max(number);
        if participant.owes_answer() {
            participant.wake_up(wake);
            (self.review.outcome, self.review.obstacle) = (None, None);
        }
    }

    /// Call it before anyone is woken.
    pub(crate) fn note_request(&mut self, person: &str) {
        if !self.has_work() {
            self.requested_by.clear();
        }
        self.requested_by.insert(person.to_owned());
    }

    /// Also work that has failed or is held back, which the next message would take up again.
    pub(crate) fn has_work(&self) -> bool {
        !self.is_idle() || self.participants.iter().any(Participant::owes_answer)
    }

    /// A person is here: the cap starts again, and whatever failed or was held back gets a turn.
    pub(crate) fn resume(&mut self, person: &str, now: Timestamp) {
        self.note_request(person);
        self.hold_asks = true;
        self.attended_at = Some(now);
        self.streak = 0;
        self.failed_checks = 0;
        self.paused = false;
        for participant in self.participants.iter_mut().filter(|participant| participant.owes_answer()) {
            participant.wake_up(Wake::by_person(Cause::Message, now));
        }
    }

    /// Holds back agents' wake-ups past the cap. True if that begins a pause.
    pub(crate) fn enforce_cap(&mut self) -> bool {
        let was_paused = self.paused;
        if self.streak >= TALK_CAP {
            for participant in &mut self.participants {
                self.paused |= participant.wake.take_if(|wake| wake.by_agent).is_some();
            }
        }
        self.paused && !was_paused
    }

    /// Nobody owes an answer any more, and what they owed one to does not come with a later turn.
    pub(crate) fn stop_all(&mut self) {
        if self.has_work() {
            self.last_step = Step::Stopped;
        }
        self.progress.resumes_at = None;
        self.stopped_at = self.last_number;
        self.in_triage.clear();
        self.paused = false;
        for participant in &mut self.participants {
            participant.read = participant.read.max(participant.addressed);
            (participant.wake, participant.failure, participant.tries) = (None, None, Tries::default());
        }
    }

    pub(crate) fn begin_run(&mut self, run: &Run) {
        (self.working, self.last_run) = (Some(run.agent.clone()), Some(run.id.clone()));
        self.last_step = if run.cause == Cause::Check { Step::CheckBegan } else { Step::TurnBegan };
        self.progress.started_at.get_or_insert(run.started_at);
        (self.progress.resumes_at, self.progress.check) = (None, None);
    }

    /// Those who wait for a turn, the longest first.
    pub(crate) fn queue(&self) -> Vec<(AgentId, Wake)> {
        let mut queue: Vec<_> = self
            .participants
            .iter()
            .filter_map(|participant| Some((participant.agent.clone(), participant.wake?)))
            .collect();
        queue.sort_by_key(|(_, wake)| wake.since);
        queue
    }

    /// The place in the queue of work that follows from a run. A job keeps its own, and so is finished
    /// before later ones begin.
    pub(crate) fn waits_since(&self, run_began: Timestamp) -> Timestamp {
        self.progress.queued_at.unwrap_or(run_began)
    }

    /// Set if a turn could start.
    pub(crate) fn waiting_since(&self) -> Option<Timestamp> {
        self.participants
            .iter()
            .filter_map(|participant| Some(participant.wake?.since))
            .min()
            .filter(|_| self.working.is_none())
    }

    /// An agent that waits for tokens does not count: it has been told so, and may wait for hours.
    pub(crate) fn is_idle(&self) -> bool {
        let is_due = |participant: &Participant| participant.wake.is_some() && participant.failure.is_none();
        self.working.is_none() && self.in_triage.is_empty() && !self.participants.iter().any(is_due)
    }

    /// The folder that this agent's turns write to, if other conversations may write there too.
    /// `@ID` stands for an agent's own.
    pub(crate) fn shared_folder(&self, agent: &AgentId) -> Option<String> {
        let folder = || self.place.workspace.clone().unwrap_or_else(|| format!("@{agent}"));
        (self.place.isolation == Isolation::InPlace).then(folder)
    }

    /// The notice of a turn that has failed for good.
    pub(crate) fn failure(&self) -> Option<&String> {
        self.participants.iter().find_map(|participant| participant.failure.as_ref())
    }

    pub(crate) fn state(&self) -> WorkState {
        if self.working.is_some() {
            if self.last_step == Step::CheckBegan { WorkState::Checking } else { WorkState::Running }
        } else if self.is_idle() && self.failure().is_some() {
            WorkState::Failed
        } else if self.has_work() {
            if self.progress.resumes_at.is_some() { WorkState::Paused } else { WorkState::Queued }
        } else if self.last_step == Step::Stopped {
            WorkState::Stopped
        } else if self.progress.check.as_ref().is_some_and(|check| check.status != CheckStatus::Passed) {
            WorkState::CheckFailed
        } else {
            WorkState::Done
        }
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
            waiting: self.agents_where(|participant| {
                participant.wake.is_some() && self.working.as_ref() != Some(&participant.agent)
            }),
            failed: self.agents_where(|participant| participant.failure.is_some()),
            triaging: !self.in_triage.is_empty(),
            paused: self.paused,
            revision: self.revision,
            job: self.job.clone(),
            state: self.state(),
            progress: self.progress.clone(),
            review: self.review.clone(),
        }
    }

    fn agents_where(&self, holds: impl Fn(&Participant) -> bool) -> Vec<AgentId> {
        self.participants
            .iter()
            .filter(|participant| holds(participant))
            .map(|participant| participant.agent.clone())
            .collect()
    }
}

/// A title reaches models through `recall`, which the guard does not see.
pub(crate) fn title_from(text: &str) -> String {
    if gate::is_suspect(text) { String::new() } else { abridge(text, TITLE_CHARACTERS) }
}

fn words_of(message: &Message) -> &str {
    match message.attachments.first() {
        Some(attachment) if message.text.trim().is_empty() => &attachment.name,
        _ => &message.text,
    }
}
