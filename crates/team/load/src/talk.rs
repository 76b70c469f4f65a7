//! One conversation, and the person who writes to it.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use kingsentry_protocol::{AttachmentId, Message};
use kingsentry_server::api::SendMessage;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until, timeout};

use crate::client::{Client, PATIENCE};
use crate::script::{Line, Script};

/// How each person writes.
#[derive(Debug, Clone, Copy)]
pub struct Manner {
    /// How many messages they send.
    pub messages: u64,
    /// They wait for the reply after this many. With 1, every message gets a turn of its own.
    pub burst: u64,
    /// One message in this many has an attachment.
    pub attach_every: Option<u64>,
    /// From each message's due time to the next one's. Without it, they write as fast as they can.
    pub pace: Option<Duration>,
}

pub(crate) struct Talk {
    pub(crate) script: Script,
    pub(crate) person: Client,
    state: Mutex<State>,
    replies: Notify,
}

#[derive(Debug, Default)]
pub(crate) struct State {
    /// The person's messages that were acknowledged, that reached the computer, and whose reply the page has.
    pub(crate) sent: u64,
    pub(crate) delivered: u64,
    pub(crate) answered: u64,
    /// The messages of any author that the page has.
    pub(crate) shown: u64,
    pub(crate) turns: u64,
    /// Since when each message that is on its way has been due, by the count of the person's message.
    questions_due: HashMap<u64, Instant>,
    answers_due: HashMap<u64, Instant>,
    pub(crate) delays: Vec<Duration>,
}

impl Talk {
    pub(crate) fn new(script: Script, person: Client) -> Self {
        Self { script, person, state: Mutex::default(), replies: Notify::new() }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns once the page has the last reply.
    pub(crate) async fn write(&self, manner: Manner, start: Instant) -> Result<()> {
        let mut due = start;
        for written in 1..=manner.messages {
            match manner.pace {
                Some(_) => sleep_until(due).await,
                None => due = Instant::now(),
            }
            let count = self.state().sent + 1;
            self.state().questions_due.insert(count, due);
            self.send(count, manner.attach_every.is_some_and(|every| count.is_multiple_of(every))).await?;
            self.state().sent = count;
            let waits = written % manner.burst == 0 || written == manner.messages;
            while waits && self.state().answered < count {
                let silence = || format!("{:?} got no reply to message {count}", self.script);
                timeout(PATIENCE, self.replies.notified()).await.with_context(silence)?;
            }
            due += manner.pace.unwrap_or_default();
        }
        Ok(())
    }

    async fn send(&self, count: u64, has_attachment: bool) -> Result<()> {
        let conversation = self.script.conversation.clone();
        let id = format!("{conversation}-{count}");
        let attachments = Vec::from_iter(has_attachment.then(|| id.parse::<AttachmentId>()).transpose()?);
        for attachment in &attachments {
            self.person.upload(attachment, &self.script.attachment(count)).await?;
        }
        let message =
            SendMessage { id: id.parse()?, conversation, text: self.script.question(count), attachments };
        self.script.read(&self.person.call(&message).await?).map(drop)
    }

    /// The computer has this in a turn. Returns its count.
    pub(crate) fn note_delivered(&self, message: &Message) -> Result<u64> {
        let (line, mut state) = (self.script.read(message)?, self.state());
        let next = state.delivered + 1;
        let is_next = matches!(line, Line::Question(count) if count == next);
        let due = state.questions_due.remove(&next).filter(|_| is_next);
        let due = due.with_context(|| format!("{:?}: a turn has {line:?}, not {next}", self.script))?;
        state.delays.push(due.elapsed());
        state.delivered = next;
        Ok(next)
    }

    /// The computer is about to send its answer to the messages up to `count`.
    pub(crate) fn note_finishing(&self, count: u64) {
        let mut state = self.state();
        state.turns += 1;
        state.answers_due.insert(count, Instant::now());
    }

    /// The page has this from its stream.
    pub(crate) fn note_shown(&self, message: &Message) -> Result<()> {
        let (line, mut state) = (self.script.read(message)?, self.state());
        state.shown += 1;
        ensure!(message.number == state.shown, "{:?}: the stream has {message:?} out of order", self.script);
        if let Line::Answer(questions) = line {
            let due = state.answers_due.remove(questions.end());
            let due = due.with_context(|| format!("{:?}: {questions:?} were answered twice", self.script))?;
            state.delays.push(due.elapsed());
            state.answered = *questions.end();
            self.replies.notify_one();
        }
        Ok(())
    }
}
