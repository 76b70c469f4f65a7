//! What the gateway tells a person who is away. It reads the journal, so no hook waits for any of this.

use std::collections::BTreeMap;
use std::io::{self, Write as _};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use kingsentry_files::json;
use kingsentry_journal::{ApprovalStep, Decision, EventType, Record, Stage};
use kingsentry_judge::known::GUARD_NOTIFY_URL;
use kingsentry_messages::{Message, notify as say};
use kingsentry_notify::{Health, Kind, News, Notification, Notifier, Program, Settings, State};
use kingsentry_pipeline::{AnswerError, Choice, Home};
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use tokio::{runtime, task, time};

use crate::server::Shared;
use crate::watchers::Watching;

/// What happened longer ago, while no gateway ran, is no longer news.
const NEWS_LIFE: SignedDuration = SignedDuration::from_hours(24);
const NOTIFICATIONS_AT_ONCE: usize = 200;
/// How long a send that is under way may hold up the gateway's end.
const LAST_SEND: Duration = Duration::from_secs(3);

pub fn notify_settings(home: &Home) -> Settings {
    Settings::from_environment("ClawSentry", GUARD_NOTIFY_URL, home.state())
}

/// As the gateway last stored it. Empty while notifications are off.
pub fn notify_health(home: &Home) -> Result<Vec<Health>, json::Error> {
    Ok(load(home)?.health())
}

fn file(home: &Home) -> PathBuf {
    home.state().join("notifications.json")
}

fn load(home: &Home) -> Result<State<Position>, json::Error> {
    Ok(json::load(&file(home))?.unwrap_or_default())
}

/// Starts notifying, on a thread of its own, since that waits for the disk. Awaiting the result ends it.
pub(crate) fn start(gateway: Shared) -> io::Result<impl Future<Output = ()>> {
    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    let (end, ended) = oneshot::channel::<()>();
    let (grown, since) = (gateway.store.latest.subscribe(), gateway.started);
    let settings = notify_settings(gateway.guard.home());
    let thread = task::spawn_blocking(move || {
        let notifier = Notifier::new(Journal { gateway, watching: Mutex::default() }, settings);
        runtime.block_on(notifier.run(grown, since, async { drop(ended.await) }));
    });
    Ok(async move {
        drop(end);
        let _ = time::timeout(LAST_SEND, thread).await;
    })
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Position {
    since: Timestamp,
    /// In each day's file.
    offsets: BTreeMap<Date, u64>,
    /// The sessions whose turn has called a tool, and when it first did.
    working: BTreeMap<String, Timestamp>,
}

struct Journal {
    gateway: Shared,
    watching: Mutex<Option<Watching>>,
}

impl Journal {
    fn home(&self) -> &Home {
        self.gateway.guard.home()
    }

    fn tell(&self, record: &Record, position: &mut Position) -> io::Result<Option<Notification>> {
        if let Some(ApprovalStep { code, stage: Stage::Held | Stage::Offered }) = &record.approval {
            // Whoever has sent a prompt is at the keyboard.
            let request = self.home().approvals().find(code, Timestamp::now())?;
            let request =
                request.filter(|it| it.record.event_type == EventType::PreAction && !it.record.relayed);
            return Ok(request.map(|request| {
                Notification::of_request(&request)
                    .place(place(&request.record))
                    .line(say::answer_by_code(code))
            }));
        }
        let has_worked = position.note_turn(record);
        let plain = |kind, title| Some(Notification::new(kind, title).at(record.time));
        let notification = match (record.event_type, record.event.as_str()) {
            _ if record.relayed => None,
            (_, "StopFailure") => plain(Kind::Failure, say::turn_failed()),
            (EventType::Guard, "CheckpointFailed") => {
                return Ok(plain(Kind::Failure, say::checkpoint_failed()));
            }
            (EventType::PostResponse, _) if has_worked => plain(Kind::Finished, say::work_finished()),
            // Without a code, the coding CLI has put the question itself.
            (EventType::PreAction, _) if record.decision == Decision::Defer => {
                let is_open = record.approval.is_none() && record.waived.is_none();
                is_open.then(|| Notification::of_ask(record).line(say::answer_in_cli()))
            }
            _ => Notification::of_harm(record),
        };
        Ok(notification.map(|notification| notification.place(place(record))))
    }
}

impl Position {
    /// Returns whether `record` ends a turn that did more than talk.
    fn note_turn(&mut self, record: &Record) -> bool {
        match record.event_type {
            EventType::PreAction if !self.working.contains_key(&record.session) => {
                self.working.insert(record.session.clone(), record.time);
            }
            EventType::PrePrompt => drop(self.working.remove(&record.session)),
            // A refused stop sends the agent back to work.
            EventType::PostResponse if record.decision == Decision::Allow || record.waived.is_some() => {
                return self.working.remove(&record.session).is_some();
            }
            _ => {}
        }
        false
    }
}

fn place(record: &Record) -> Message {
    say::place(&record.host, &record.directory)
}

impl Program for Journal {
    type Position = Position;
    type Error = io::Error;

    async fn load(&self) -> io::Result<State<Position>> {
        load(self.home()).map_err(io::Error::other)
    }

    /// A state folder has one gateway, so this needs no lock.
    async fn change<T: Send>(&self, change: impl FnOnce(&mut State<Position>) -> T + Send) -> io::Result<T> {
        let mut state = load(self.home()).map_err(io::Error::other)?;
        let outcome = change(&mut state);
        json::save(&file(self.home()), &state).map_err(io::Error::other)?;
        Ok(outcome)
    }

    async fn start(&self, since: Timestamp) -> io::Result<Position> {
        Ok(Position { since, ..Position::default() })
    }

    async fn read(&self, position: &mut Position) -> io::Result<News> {
        let (mut news, oldest) = (News::default(), Timestamp::now() - NEWS_LIFE);
        let since = position.since.max(oldest);
        let mut days = self.home().journal().days()?;
        days.retain(|day| !day.ends_before(since));
        position.offsets.retain(|date, _| days.iter().any(|day| day.date() == *date));
        position.working.retain(|_, began| *began > oldest);
        for day in days.iter().rev() {
            // A file that is shorter than what was read of it has been deleted and begun again.
            let length = day.path().metadata()?.len();
            let offset = position.offsets.get(&day.date()).copied().filter(|offset| *offset <= length);
            let mut tail = day.tail(offset.unwrap_or(0))?;
            while news.notifications.len() < NOTIFICATIONS_AT_ONCE
                && let Some(record) = tail.next().transpose()?
            {
                if record.time >= since {
                    news.concerns_requests |= record.approval.is_some();
                    news.notifications.extend(self.tell(&record, position)?);
                }
            }
            position.offsets.insert(day.date(), tail.offset());
        }
        news.has_more = news.notifications.len() >= NOTIFICATIONS_AT_ONCE;
        Ok(news)
    }

    async fn waiting(&self) -> io::Result<Vec<String>> {
        Ok(self
            .home()
            .approvals()
            .waiting(Timestamp::now())?
            .into_iter()
            .map(|request| request.code)
            .collect())
    }

    async fn answer(&self, code: &str, is_approved: bool, by: &str) -> io::Result<bool> {
        let choice = if is_approved { Choice::Once } else { Choice::Refuse { reason: None } };
        match self.home().answer_as(code, choice, Some(by)) {
            Ok(_) => Ok(true),
            Err(AnswerError::Unknown(_)) => Ok(false),
            Err(error) => Err(io::Error::other(error)),
        }
    }

    /// Asks are then held, so that a press lets the agent go on.
    fn set_attended(&self, is_attended: bool) {
        let mut watching = self.watching.lock().unwrap_or_else(PoisonError::into_inner);
        if is_attended != watching.is_some() {
            *watching = is_attended.then(|| self.gateway.watchers.join(self.home()).ok()).flatten();
        }
    }

    fn warn(&self, warning: &str) {
        let _ = writeln!(io::stderr(), "clawsentry: {warning}");
    }
}
