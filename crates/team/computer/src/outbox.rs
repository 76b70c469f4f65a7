//! Takes a turn's events and its result to the server, in order and whatever the connection does.

use std::collections::VecDeque;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, mem};

use kingsentry_protocol::{Finish, MAX_BODY_BYTES, Outcome, Recap, Report, RunId, TurnEvent};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tracing::warn;

use crate::{CallError, Client, Home, blocking, stored};

const FOLDER: &str = "outbox";
const MAX_DELTA_BYTES: usize = 64 << 10;

/// What the server does not have yet. From the end of the turn, it is also on disk.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Unsent {
    /// The number of the first of `events`.
    first: u64,
    events: VecDeque<TurnEvent>,
    finish: Option<Finish>,
    /// How many of `events` the server may have already, so that they must not change.
    #[serde(skip)]
    in_flight: usize,
    /// The server wants no more events.
    #[serde(skip)]
    is_closed: bool,
    /// The turn's tokens so far.
    #[serde(skip)]
    spent: u64,
    /// What this turn and earlier ones on its messages have done.
    #[serde(skip)]
    recap: Recap,
    /// The file is still being written.
    #[serde(skip)]
    is_saving: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Outbox {
    pub(crate) run: RunId,
    file: PathBuf,
    unsent: Arc<watch::Sender<Unsent>>,
}

impl Outbox {
    pub(crate) fn new(home: &Home, run: RunId) -> Self {
        Self { file: home.join(FOLDER).join(format!("{run}.json")), run, unsent: Arc::default() }
    }

    /// The results that an earlier daemon could not deliver.
    pub(crate) fn left_over(home: &Home) -> Vec<Self> {
        let load = |file: PathBuf| {
            let unsent: Unsent = stored::load(&file).inspect_err(|error| warn!("{error}")).ok()??;
            Some(Self {
                run: unsent.finish.as_ref()?.run.clone(),
                file,
                unsent: Arc::new(watch::Sender::new(unsent)),
            })
        };
        stored::files_in(&home.join(FOLDER)).into_iter().filter_map(load).collect()
    }

    pub(crate) fn push(&self, event: TurnEvent) {
        self.unsent.send_modify(|unsent| unsent.push(event));
    }

    pub(crate) fn warn(&self, warning: impl Display) {
        self.push(TurnEvent::warning(&warning));
    }

    pub(crate) fn spent(&self) -> u64 {
        self.unsent.borrow().spent
    }

    /// Goes on from what earlier turns did.
    pub(crate) fn continue_recap(&self, recap: Recap) {
        self.unsent.send_modify(|unsent| unsent.recap = recap);
    }

    pub(crate) fn recap(&self) -> Recap {
        self.unsent.borrow().recap.clone()
    }

    /// Waits until the server has every event so far.
    pub(crate) async fn flushed(&self) {
        let _ = self.unsent.subscribe().wait_for(|unsent| unsent.events.is_empty()).await;
    }

    /// Waits until the server says that the turn is over.
    pub(crate) async fn closed(&self) {
        let _ = self.unsent.subscribe().wait_for(|unsent| unsent.is_closed).await;
    }

    /// Returns once the result is on disk. It is on its way to the server meanwhile.
    pub(crate) async fn finish(&self, finish: Finish) {
        self.unsent.send_modify(|unsent| (unsent.finish, unsent.is_saving) = (Some(finish), true));
        let (file, unsent) = (self.file.clone(), self.unsent.borrow().clone());
        if let Err(error) = blocking(move || stored::save(&file, &unsent)).await {
            warn!("the result is kept in memory only: {error}");
        }
        self.unsent.send_modify(|unsent| unsent.is_saving = false);
    }

    /// Runs until the server has accepted or refused the result.
    pub(crate) async fn deliver(&self, client: &Client) {
        let mut changes = self.unsent.subscribe();
        loop {
            let _ = changes.wait_for(|unsent| !unsent.events.is_empty() || unsent.finish.is_some()).await;
            let mut report = Report { run: self.run.clone(), first: 0, events: Vec::new() };
            self.unsent.send_modify(|unsent| (report.first, report.events) = (unsent.first, unsent.batch()));
            if report.events.is_empty() {
                break;
            }
            match client.deliver(&report).await {
                Ok(reported) => self.unsent.send_modify(|unsent| unsent.settle(reported.next)),
                Err(error) if error.ends_turn() => self.unsent.send_modify(Unsent::close),
                // The turn is worth more than the account of it.
                Err(error) => {
                    warn!("{} events of a turn were refused: {error}", report.events.len());
                    self.unsent.send_modify(Unsent::drop_batch);
                }
            }
        }
        let Some(finish) = self.unsent.borrow().finish.clone() else { return };
        let outcome = client.deliver(&finish).await;
        let _ = changes.wait_for(|unsent| !unsent.is_saving).await;
        match outcome {
            Err(error) if finish.outcome != Outcome::Stopped || finish.memory.is_some() => self.keep(&error),
            _ => drop(fs::remove_file(&self.file)),
        }
    }

    /// A result that the server will never take is still someone's work.
    fn keep(&self, error: &CallError) {
        let mut kept = self.file.clone();
        if !error.is_about_caller() {
            kept.set_extension("refused");
            let _ = fs::rename(&self.file, &kept);
        }
        warn!("the server did not take a result, which is kept in {}: {error}", kept.display());
    }
}

impl Unsent {
    fn push(&mut self, event: TurnEvent) {
        if let TurnEvent::Usage { usage } = &event {
            self.spent = self.spent.saturating_add(usage.spent());
        }
        self.recap.note(&event);
        let is_last_open = self.events.len() > self.in_flight;
        match (self.events.back_mut().filter(|_| is_last_open), event) {
            _ if self.is_closed => {}
            (Some(TurnEvent::Text { delta }), TurnEvent::Text { delta: more })
            | (Some(TurnEvent::Thinking { delta }), TurnEvent::Thinking { delta: more })
                if delta.len() < MAX_DELTA_BYTES =>
            {
                delta.push_str(&more);
            }
            (_, event) => self.events.push_back(event),
        }
    }

    fn batch(&mut self) -> Vec<TurnEvent> {
        let mut bytes = 0;
        let fits = |event: &&TurnEvent| {
            let has_room = bytes < MAX_BODY_BYTES / 8;
            bytes += serde_json::to_vec(event).map_or(0, |json| json.len());
            has_room
        };
        let batch: Vec<_> = self.events.iter().take_while(fits).cloned().collect();
        self.in_flight = batch.len();
        batch
    }

    /// `next` is the number that the server wants. If it has lost events that we no longer have, ours
    /// take their numbers.
    fn settle(&mut self, next: u64) {
        let taken = usize::try_from(next.saturating_sub(self.first)).unwrap_or(usize::MAX);
        self.events.drain(..taken.min(self.events.len()));
        (self.first, self.in_flight) = (next, 0);
    }

    fn drop_batch(&mut self) {
        self.events.drain(..mem::take(&mut self.in_flight));
    }

    fn close(&mut self) {
        self.events.clear();
        (self.is_closed, self.in_flight) = (true, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_joined_unless_the_server_may_have_it() {
        let text = |delta: &str| TurnEvent::Text { delta: delta.to_owned() };
        let mut unsent = Unsent::default();
        unsent.push(text("a"));
        unsent.push(text("b"));
        assert_eq!(unsent.batch(), [text("ab")]);

        unsent.push(text("c"));
        unsent.settle(1);
        assert_eq!((unsent.batch(), unsent.first), (vec![text("c")], 1));
    }
}
