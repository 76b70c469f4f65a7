//! Empties the ledger's outbox, one message at a time and one process at a time.

use std::cell::Cell;
use std::time::Duration;

use kingsentry_files::lock;
use kingsentry_notify::{Destination, Outcome, Sender, Sending, Step};
use serde_json::json;
use tokio::sync::Notify;
use tracing::{info, warn};

use crate::config::{Bot, Config};
use crate::{Pending, Source, StoreError, Watch};

/// How soon the daemon sees what another process has left in the outbox.
const ROUND: Duration = Duration::from_secs(5);
/// How soon a process tries again while another is sending.
const TURN: Duration = Duration::from_secs(1);
/// How long a single run waits without a message being accepted, and for how many failures.
const PATIENCE: Duration = Duration::from_mins(1);
const ATTEMPTS: u32 = 3;

pub(crate) struct Pusher {
    sender: Sender,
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

impl Pusher {
    pub(crate) fn new(config: &Config, bot: &Bot) -> reqwest::Result<Self> {
        let chat = Destination::telegram(&config.endpoints.telegram.to_string(), &bot.token, &bot.chat);
        let sender = Sender::new(chat, config.telegram.timeout_ms.millis())?;
        Ok(Self { sender, is_dismissed: Cell::new(false), bell: Notify::new() })
    }

    pub(crate) fn call(&self) {
        self.bell.notify_one();
    }

    /// A send that is under way is finished first, so that a restart doubles nothing.
    pub(crate) fn dismiss(&self) {
        self.is_dismissed.set(true);
        self.call();
    }
}

impl Watch {
    /// Sends what waits, sitting out a short limit or outage. `None` if this run does not push.
    pub async fn deliver(&self) -> Result<Option<Delivery>, StoreError> {
        let Some(pusher) = &self.pusher else { return Ok(None) };
        let refused = |push: &&Pending| push.refusal.is_some();
        let before = self.store.ledger()?.outbox.pending();
        let (mut waited, mut failures) = (Duration::ZERO, 0);
        while failures < ATTEMPTS {
            match self.send_next(&pusher.sender).await? {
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
        let Some(pusher) = &self.pusher else { return };
        while !pusher.is_dismissed.get() {
            let wait = match self.send_next(&pusher.sender).await.inspect_err(|error| warn!("{error}")) {
                Ok(Step::Settled | Step::Failed) => continue,
                Ok(Step::Wait(wait)) => wait.min(ROUND),
                Ok(Step::Idle) | Err(_) => ROUND,
            };
            tokio::select! {
                () = self.clock.sleep(wait) => {}
                () = pusher.bell.notified() => {}
            }
        }
    }

    async fn send_next(&self, sender: &Sender) -> Result<Step, StoreError> {
        let now = self.clock.now();
        // On a copy, so that nothing is locked or written while there is nothing to send.
        if let Err(step) = sender.begin(&mut self.store.ledger()?.outbox, now) {
            return Ok(step);
        }
        let path = self.store.files.state("sender.lock");
        let Some(_turn) = lock::try_acquire(&path).map_err(StoreError::at(&path))? else {
            return Ok(Step::Wait(TURN));
        };
        let sending = match self.store.change(|ledger| sender.begin(&mut ledger.outbox, now))? {
            Ok(sending) => sending,
            Err(step) => return Ok(step),
        };
        let answer = sender.send(&sending).await;
        let outcome = self.store.change(|ledger| {
            let outcome = sender.conclude(&mut ledger.outbox, &sending, answer, self.clock.now());
            let problem = outcome.problem.as_ref().map(ToString::to_string);
            self.note_health(ledger, Source::TELEGRAM, problem.as_deref());
            outcome
        })?;
        self.note_push(&sending, &outcome)?;
        Ok(outcome.step)
    }

    fn note_push(&self, Sending { push, parts, .. }: &Sending, outcome: &Outcome) -> Result<(), StoreError> {
        if outcome.has_arrived {
            info!("pushed: {}", push.title);
        }
        let Some(sections) = &push.sections else { return Ok(()) };
        let (now, has_arrived) = (self.clock.now(), outcome.has_arrived);
        let note = json!({ "at": now, "ok": has_arrived, "sections": sections, "chunks": parts });
        self.store.jot(|pad| drop(pad.notes.insert("last_brief_push".to_owned(), note)))
    }
}
