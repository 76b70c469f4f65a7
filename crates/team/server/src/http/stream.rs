//! The page's stream. It is read from the log, so a slow or absent page misses nothing.

use std::time::Duration;

use axum::extract::{Query, State};
use axum::http::request::Parts;
use axum::response::sse::{Event, Sse};
use futures_util::{Stream, StreamExt as _, stream};
use kingsentry_protocol::TenantId;
use tokio::time::Instant;

use super::caller::identify;
use super::site::text;
use crate::api::{Changes, StreamQuery};
use crate::error::{Error, Result};
use crate::service::{App, Person};
use crate::store::{Subscription, Topic};

/// Keeps proxies from closing a quiet stream.
const KEEP_ALIVE: Duration = Duration::from_secs(20);

pub(super) async fn changes(
    State(app): State<App>,
    head: Parts,
) -> Result<Sse<impl Stream<Item = Result<Event, axum::Error>>>> {
    let Person { tenant, .. } = identify(&app, &head).await?;
    let query =
        Query::<StreamQuery>::try_from_uri(&head.uri).map_err(|error| Error::Invalid(error.body_text()))?;
    let cursor = text(&head.headers, "last-event-id").and_then(|id| id.parse().ok()).unwrap_or(query.cursor);
    let follower = Follower { changed: app.store.subscribe(Topic::changes(&tenant)), app, tenant, cursor };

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
    tenant: TenantId,
    cursor: u64,
    changed: Subscription,
}

impl Follower {
    /// Empty after a quiet while. `None` ends the stream, and the page connects again.
    async fn next(&mut self) -> Option<Vec<Changes>> {
        let deadline = Instant::now() + KEEP_ALIVE;
        while !self.app.is_closing() {
            let batch =
                self.read().await.inspect_err(|error| tracing::warn!("a stream ended: {error}")).ok()?;
            self.cursor = batch.last().map_or(self.cursor, |last| last.cursor);
            if !batch.is_empty() || !self.app.signalled(&mut self.changed, deadline).await {
                return Some(batch);
            }
        }
        None
    }

    async fn read(&self) -> Result<Vec<Changes>> {
        self.app.store.read(&self.tenant).await?.changes_after(self.cursor).await
    }
}
