//! The page's stream. It is read from the log, so a slow or absent page misses nothing.

use std::time::Duration;

use axum::extract::{Query, State};
use axum::http::request::Parts;
use axum::response::sse::{Event, Sse};
use futures_util::{Stream, StreamExt as _, stream};
use kingsentry_messages::call::verbatim;
use tokio::time::{Instant, sleep_until};

use super::caller::identify;
use super::site::text;
use crate::api::{Change, Changes, StreamQuery};
use crate::error::{Error, Result};
use crate::service::{App, Person, people};
use crate::store::{LOG_PAGE, Subscription, Topic};

/// Keeps proxies from closing a quiet stream.
const KEEP_ALIVE: Duration = Duration::from_secs(20);
/// Changes that follow each other within one frame of a screen share a read.
const FRAME: Duration = Duration::from_millis(16);

pub(super) async fn changes(
    State(app): State<App>,
    head: Parts,
) -> Result<Sse<impl Stream<Item = Result<Event, axum::Error>>>> {
    let person: Person = identify(&app, &head).await?;
    let query = Query::<StreamQuery>::try_from_uri(&head.uri)
        .map_err(|error| Error::Invalid(verbatim(error.body_text())))?;
    let cursor = text(&head.headers, "last-event-id").and_then(|id| id.parse().ok()).unwrap_or(query.cursor);
    let follower = Follower {
        changed: app.store.subscribe(Topic::changes(&person.tenant)),
        app,
        person,
        cursor,
        is_behind: true,
        read_at: Instant::now(),
    };

    let batches = stream::unfold(follower, async |mut follower| Some((follower.next().await?, follower)));
    // An empty batch first, so that the page learns at once that the stream is open.
    let events = stream::iter([Vec::new()]).chain(batches).flat_map(|batch| {
        let comment = batch.is_empty().then(|| Ok(Event::default().comment("")));
        let event = |entry: Changes| Event::default().id(entry.cursor.to_string()).json_data(entry);
        stream::iter(batch.into_iter().map(event).chain(comment))
    });
    Ok(Sse::new(events))
}

struct Follower {
    app: App,
    person: Person,
    cursor: u64,
    changed: Subscription,
    /// Whether there may be more to read without a signal.
    is_behind: bool,
    read_at: Instant,
}

impl Follower {
    /// Empty after a quiet while. `None` ends the stream, and the page connects again.
    async fn next(&mut self) -> Option<Vec<Changes>> {
        let deadline = Instant::now() + KEEP_ALIVE;
        loop {
            let is_quiet = !self.is_behind && !self.app.signalled(&mut self.changed, deadline).await;
            if !self.is_behind {
                sleep_until(self.read_at + FRAME).await;
            }
            if self.app.is_closing() {
                return None;
            }
            self.changed.mark_unchanged();
            self.read_at = Instant::now();
            let batch =
                self.read().await.inspect_err(|error| tracing::warn!("a stream ended: {error}")).ok()?;
            self.cursor = batch.last().map_or(self.cursor, |last| last.cursor);
            self.is_behind = batch.len() == LOG_PAGE;
            if is_quiet || !batch.is_empty() {
                return Some(batch);
            }
        }
    }

    async fn read(&self) -> Result<Vec<Changes>> {
        let batch = self.app.store.read(&self.person.tenant).await?.changes_after(self.cursor).await?;
        // A revocation is an entry without changes, and a reset may have skipped one.
        let may_be_revoked = |entry: &Changes| matches!(entry.changes.as_slice(), [] | [Change::Reset]);
        if batch.is_empty() || batch.iter().any(may_be_revoked) {
            people::check_login(&self.app, &self.person).await?;
        }
        Ok(batch)
    }
}
