//! Empties the outbox, one message at a time and one process at a time.

use std::cell::Cell;
use std::fs::File;
use std::time::Duration;

use kingsentry_files::lock;
use serde_json::json;
use sha2::{Digest as _, Sha256};
use tokio::sync::Notify;
use tracing::{info, warn};

use super::outbox::Refusal;
use super::telegram::{Answer, Telegram};
use super::{Outbox, Push, parts};
use crate::clock::{Backoff, Wait};
use crate::config::{Bot, Config};
use crate::{Pending, Source, StoreError, Watch};

const RESENT: &str = "[Resent: this may have arrived before]\n";
/// Telegram asks for at most a message a second in a chat, and twenty a minute in a group.
const CHAT_PACE: Duration = Duration::from_secs(1);
const GROUP_PACE: Duration = Duration::from_secs(3);
const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_mins(2);
/// How soon the daemon sees what another process has left in the outbox.
const ROUND: Duration = Duration::from_secs(5);
/// How long a single run waits without a message being accepted, and for how many failures.
const PATIENCE: Duration = Duration::from_mins(1);
const ATTEMPTS: u32 = 3;

pub(crate) struct Sender {
    telegram: Telegram,
    chat: String,
    digest: String,
    outage: Backoff,
    is_dismissed: Cell<bool>,
    bell: Notify,
}

/// The pushes that a single run has had to leave in the outbox.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Delivery {
    pub waiting: usize,
    /// During this run.
    pub refused: usize,
}

impl Delivery {
    pub fn is_complete(self) -> bool {
        self == Self::default()
    }
}

enum Step {
    Idle,
    Wait(Duration),
    /// Telegram has accepted a message, or refused it for good.
    Settled,
    Failed,
}

impl Sender {
    pub(crate) fn new(config: &Config, bot: &Bot) -> reqwest::Result<Self> {
        Ok(Self {
            telegram: Telegram::new(&config.endpoints.telegram, bot, config.telegram.timeout_ms.millis())?,
            chat: bot.chat.clone(),
            digest: format!("{:.16x}", Sha256::digest(format!("{} {}", bot.token, bot.chat))),
            outage: Backoff::new(FIRST_RETRY, LONGEST_RETRY),
            is_dismissed: Cell::new(false),
            bell: Notify::new(),
        })
    }

    pub(crate) fn call(&self) {
        self.bell.notify_one();
    }

    /// A send that is under way is finished first, so that a restart doubles nothing.
    pub(crate) fn dismiss(&self) {
        self.is_dismissed.set(true);
        self.call();
    }

    fn chat<'a>(&'a self, outbox: &'a Outbox) -> &'a str {
        outbox.moved_chat.as_ref().filter(|(from, _)| *from == self.chat).map_or(&self.chat, |(_, to)| to)
    }
}

fn pace(chat: &str) -> Duration {
    if chat.starts_with('-') { GROUP_PACE } else { CHAT_PACE }
}

impl Watch {
    /// Sends what waits, sitting out a short limit or outage. `None` if this run does not push.
    pub async fn deliver(&self) -> Result<Option<Delivery>, StoreError> {
        let Some(sender) = &self.sender else { return Ok(None) };
        let refused = |push: &&Pending| push.refusal.is_some();
        let before = self.store.ledger()?.outbox.pending();
        let (mut waited, mut failures) = (Duration::ZERO, 0);
        while failures < ATTEMPTS {
            match self.send_next(sender).await? {
                Step::Wait(wait) if waited + wait <= PATIENCE => {
                    self.clock.sleep(wait).await;
                    waited += wait;
                }
                Step::Idle | Step::Wait(_) => break,
                Step::Settled => (waited, failures) = (Duration::ZERO, 0),
                Step::Failed => failures += 1,
            }
        }
        let after = self.store.ledger()?.outbox.pending();
        Ok(Some(Delivery {
            waiting: after.len() - after.iter().filter(refused).count(),
            refused: after.iter().filter(refused).filter(|push| !before.contains(push)).count(),
        }))
    }

    pub(crate) async fn keep_delivering(&self) {
        let Some(sender) = &self.sender else { return };
        while !sender.is_dismissed.get() {
            let wait = match self.send_next(sender).await.inspect_err(|error| warn!("{error}")) {
                Ok(Step::Settled | Step::Failed) => continue,
                Ok(Step::Wait(wait)) => wait.min(ROUND),
                Ok(Step::Idle) | Err(_) => ROUND,
            };
            tokio::select! {
                () = self.clock.sleep(wait) => {}
                () = sender.bell.notified() => {}
            }
        }
    }

    async fn send_next(&self, sender: &Sender) -> Result<Step, StoreError> {
        let now = self.clock.now();
        if self.store.ledger()?.outbox.next(&sender.digest, now).is_none() {
            return Ok(Step::Idle);
        } else if let Some(wait) = sender.outage.left(now) {
            return Ok(Step::Wait(wait));
        }
        let Some(_turn) = self.take_turn()? else { return Ok(Step::Wait(CHAT_PACE)) };
        let begun = self.store.change(|ledger| {
            let chat = sender.chat(&ledger.outbox).to_owned();
            let push = ledger.outbox.next(&sender.digest, now).ok_or(Step::Idle)?.map_err(Step::Wait)?;
            let before = push.clone();
            (push.may_have_arrived, push.held, push.refusal) = (true, None, None);
            // So every send begins with a write, and a full disk cannot repeat a message without end.
            ledger.outbox.pause = Some(Wait { since: now, span: pace(&chat) });
            Ok((chat, before))
        })?;
        let (chat, push) = match begun {
            Ok(begun) => begun,
            Err(step) => return Ok(step),
        };
        let parts = parts::split(&push.text);
        let part = parts.get(push.accepted_parts).copied().unwrap_or(&push.title);
        let mark = if push.may_have_arrived { RESENT } else { "" };
        let answer = sender.telegram.send(&chat, &format!("{mark}{part}")).await;
        self.conclude(sender, &chat, &push, parts.len(), answer)
    }

    /// `push` is as it was before the send.
    fn conclude(
        &self,
        sender: &Sender,
        chat: &str,
        push: &Push,
        parts: usize,
        answer: Answer,
    ) -> Result<Step, StoreError> {
        let now = self.clock.now();
        let mut after = Push { held: None, refusal: None, ..push.clone() };
        let mut pause = pace(chat);
        let mut moved_chat = None;
        let (step, problem) = match answer {
            Answer::Accepted => {
                sender.outage.succeed(now);
                (after.accepted_parts, after.may_have_arrived) = (push.accepted_parts + 1, false);
                (Step::Settled, None)
            }
            Answer::Limited(wait) => {
                pause = pause.max(wait);
                (Step::Wait(pause), Some(format!("it has asked for a pause of {} s", wait.as_secs())))
            }
            Answer::ChatMoved(to) => {
                warn!("the Telegram group has a new id; set telegram.push_chat_id to {to}");
                moved_chat = Some((sender.chat.clone(), to));
                (Step::Failed, Some("the group has moved".to_owned()))
            }
            Answer::Refused { cause, concerns_bot } => {
                let cause = self.config.without_secrets(&cause);
                let problem = format!("it refused a push: {cause}");
                after.refusal = Some(Refusal { cause, bot: sender.digest.clone(), concerns_bot });
                (Step::Settled, Some(problem))
            }
            Answer::Failed { cause, may_have_arrived } => {
                sender.outage.fail(now, Duration::ZERO);
                after.may_have_arrived |= may_have_arrived;
                (Step::Failed, Some(cause))
            }
        };
        let has_arrived = after.accepted_parts >= parts;
        self.store.change(|ledger| {
            let outbox = &mut ledger.outbox;
            outbox.pause = Some(Wait { since: now, span: pause });
            outbox.moved_chat = moved_chat.or(outbox.moved_chat.take());
            if has_arrived {
                outbox.remove(push.id);
            } else if let Some(stored) = outbox.find(push.id) {
                *stored = after;
                outbox.drop_oldest_refused();
            }
            self.note_health(ledger, Source::TELEGRAM, problem.as_deref());
        })?;
        if has_arrived {
            info!("pushed: {}", push.title);
        }
        if let Some(sections) = &push.sections {
            let note = json!({ "at": now, "ok": has_arrived, "sections": sections, "chunks": parts });
            self.store.jot(|pad| drop(pad.notes.insert("last_brief_push".to_owned(), note)))?;
        }
        Ok(step)
    }

    /// `None` while another process is sending.
    fn take_turn(&self) -> Result<Option<File>, StoreError> {
        let path = self.store.files.state("sender.lock");
        lock::try_acquire(&path).map_err(StoreError::at(&path))
    }
}
