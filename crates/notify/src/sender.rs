//! Sends an outbox's pushes, one message at a time.
//!
//! Its owner stores the outbox after [`Sender::begin`], calls [`Sender::send`], and stores it again
//! after [`Sender::conclude`]. A crash in between leaves the push in the outbox, marked for a resend.

use std::time::Duration;

use jiff::Timestamp;
use kingsentry_messages::{Message, notify as say};
use reqwest::Client;

use crate::clock::{Backoff, Wait};
use crate::notification::one_line;
use crate::outbox::Refusal;
use crate::{Answer, Destination, Outbox, Push, http, parts};

/// Slack and Telegram ask for at most a message a second, and Telegram for twenty a minute in a group.
const PACE: Duration = Duration::from_secs(1);
const GROUP_PACE: Duration = Duration::from_secs(3);
const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_mins(2);

pub struct Sender {
    pub(crate) destination: Destination,
    pub(crate) client: Client,
    pub(crate) timeout: Duration,
    pub(crate) digest: String,
    outage: Backoff,
}

/// One message on its way.
pub struct Sending {
    /// As it was before this attempt.
    pub push: Push,
    /// How many messages the push takes.
    pub parts: usize,
    pub(crate) text: String,
    pub(crate) chat: String,
    /// The label and the data of each.
    pub(crate) buttons: Vec<(String, String)>,
}

#[derive(Debug, Clone, Copy)]
pub enum Step {
    Idle,
    Wait(Duration),
    /// The service has accepted a message, or refused it for good.
    Settled,
    Failed,
}

#[derive(Debug)]
pub struct Outcome {
    pub step: Step,
    pub problem: Option<Message>,
    /// Whether the whole push has.
    pub has_arrived: bool,
}

impl Sender {
    pub fn new(destination: Destination, timeout: Duration) -> reqwest::Result<Self> {
        Ok(Self {
            client: http::client(&destination.url, timeout).build()?,
            digest: destination.digest(),
            outage: Backoff::new(FIRST_RETRY, LONGEST_RETRY),
            destination,
            timeout,
        })
    }

    /// The next message, or else why there is none now.
    pub fn begin(&self, outbox: &mut Outbox, now: Timestamp) -> Result<Sending, Step> {
        let chat = self.chat(outbox).to_owned();
        let next = outbox.next(&self.digest, now).ok_or(Step::Idle)?;
        let stored = self.outage.left(now).map_or(next, Err).map_err(Step::Wait)?;
        let push = stored.clone();
        (stored.may_have_arrived, stored.held, stored.refusal) = (true, None, None);
        // So every send begins with a write, and a full disk cannot repeat a message without end.
        outbox.pause = Some(Wait { since: now, span: pace(&chat) });

        let parts = parts::split(&push.text, self.destination.service.units());
        let part = parts.get(push.accepted_parts).copied().unwrap_or(&push.title);
        let text = if push.may_have_arrived {
            format!("{}\n{part}", say::resent().render(self.destination.language))
        } else {
            part.to_owned()
        };
        Ok(Sending { parts: parts.len(), text, chat, buttons: Vec::new(), push })
    }

    pub fn conclude(
        &self,
        outbox: &mut Outbox,
        sending: &Sending,
        answer: Answer,
        now: Timestamp,
    ) -> Outcome {
        let Sending { push, parts, chat, .. } = sending;
        let mut after = Push { held: None, refusal: None, ..push.clone() };
        let mut pause = pace(chat);
        let problem = self.problem(&answer);
        let step = match answer {
            Answer::Accepted(_) => {
                self.outage.succeed(now);
                (after.accepted_parts, after.may_have_arrived) = (push.accepted_parts + 1, false);
                Step::Settled
            }
            Answer::Limited(wait) => {
                pause = pause.max(wait);
                Step::Wait(pause)
            }
            Answer::ChatMoved(to) => {
                if to == *chat {
                    self.outage.fail(now, Duration::ZERO);
                }
                outbox.moved_chat = Some((self.destination.chat().to_owned(), to));
                Step::Failed
            }
            Answer::Refused { cause, concerns_bot } => {
                after.refusal =
                    Some(Refusal { cause: self.quote(&cause), bot: self.digest.clone(), concerns_bot });
                Step::Settled
            }
            Answer::Failed { may_have_arrived, .. } => {
                self.outage.fail(now, Duration::ZERO);
                after.may_have_arrived |= may_have_arrived;
                Step::Failed
            }
        };
        let has_arrived = after.accepted_parts >= *parts;
        outbox.pause = Some(Wait { since: now, span: pause });
        if has_arrived {
            outbox.remove(push.id);
        } else if let Some(stored) = outbox.find(push.id) {
            *stored = after;
            outbox.drop_oldest_refused();
        }
        Outcome { step, problem, has_arrived }
    }

    /// What went wrong, fit for a log.
    pub(crate) fn problem(&self, answer: &Answer) -> Option<Message> {
        let mut problem = match answer {
            Answer::Accepted(_) => return None,
            Answer::Limited(wait) => say::asks_for_pause(wait.as_secs()),
            Answer::ChatMoved(to) => say::group_moved(to),
            Answer::Refused { cause, .. } => say::push_refused(cause),
            Answer::Failed { cause, .. } => cause.clone(),
        };
        problem.edit_texts(&mut |text| *text = self.quote(text));
        Some(problem)
    }

    fn quote(&self, words: &str) -> String {
        one_line(&self.destination.without_key(words))
    }

    fn chat<'a>(&'a self, outbox: &'a Outbox) -> &'a str {
        let chat = self.destination.chat();
        outbox.moved_chat.as_ref().filter(|(from, _)| from == chat).map_or(chat, |(_, to)| to)
    }
}

fn pace(chat: &str) -> Duration {
    if chat.starts_with('-') { GROUP_PACE } else { PACE }
}
