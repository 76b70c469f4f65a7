//! Live events. Each reader pulls from the index at its own pace, so none is buffered for or waited on.

use std::fmt::Write as _;
use std::io;
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use futures_util::{StreamExt as _, future, stream as streams};
use kingsentry_index::Indexed;
use kingsentry_judge::Risk;
use kingsentry_messages::Language;
use tokio::time;

use super::events;
use crate::api::{Failure, StreamEvent, StreamQuery};
use crate::error::ApiError;
use crate::request::{Params, Speaks, names};
use crate::server::Shared;
use crate::store::query;
use crate::watchers::Watching;

const REPLAYED_RECORDS: i64 = 50;
const RECORDS_AT_ONCE: i64 = 64;
const KEEP_ALIVE: Duration = Duration::from_secs(15);

struct Reader {
    gateway: Shared,
    /// The id of the last event that it has had, or has no use for.
    position: i64,
    session: Option<String>,
    min_risk: Option<Risk>,
    types: Vec<String>,
    language: Language,
    _watching: Option<Watching>,
}

/// Server-sent events, each with an `id` from which the stream can be resumed.
#[utoipa::path(
    get, path = "/report/stream", params(StreamQuery),
    responses(
        (status = 200, body = StreamEvent, content_type = "text/event-stream"),
        (status = "default", body = Failure),
    )
)]
pub(crate) async fn stream(
    State(gateway): State<Shared>,
    headers: HeaderMap,
    Speaks(language): Speaks,
    Params(asked): Params<StreamQuery>,
) -> Result<impl IntoResponse, ApiError> {
    let types: Vec<String> = names(asked.types.as_deref())?;
    if !types.is_empty() && !types.iter().any(|name| StreamEvent::NAMES.contains(&name.as_str())) {
        return Err(ApiError::bad_request(format!("the types are {}", StreamEvent::NAMES.join(", "))));
    }
    let resumed = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.trim().parse().ok());
    let (last, watching) = query(&gateway, move |index, gateway| {
        let watching = (asked.watching == Some(true)).then(|| gateway.watchers.join(gateway.guard.home()));
        Ok((index.last_number()?, watching.transpose()?))
    })
    .await?;
    // An id beyond the end is from before the index was rebuilt.
    let resumed = resumed.or(asked.last_event_id).filter(|id| (0..=events::last_id_of(last)).contains(id));
    let reader = Reader {
        gateway,
        position: resumed.unwrap_or_else(|| events::last_id_of((last - REPLAYED_RECORDS).max(0))),
        session: asked.session_id,
        min_risk: asked.min_risk,
        types,
        language,
        _watching: watching,
    };
    let chunks = streams::unfold(reader, async |mut reader| Some((reader.next_chunk().await.ok()?, reader)));
    let body = streams::once(future::ready(": connected\n\n".to_owned())).chain(chunks).map(io::Result::Ok);
    Ok(([(header::CONTENT_TYPE, "text/event-stream")], Body::from_stream(body)))
}

impl Reader {
    async fn next_chunk(&mut self) -> Result<String, ApiError> {
        let mut latest = self.gateway.store.latest.subscribe();
        let quiet_until = time::Instant::now() + KEEP_ALIVE;
        let mut chunk = String::new();
        while chunk.is_empty() {
            let first = events::record_after(self.position);
            let news = async { latest.wait_for(|latest| *latest >= first).await.map(|latest| *latest) };
            let Ok(Ok(latest)) = time::timeout_at(quiet_until, news).await else {
                return Ok(": keepalive\n\n".to_owned());
            };
            let last = latest.min(first + RECORDS_AT_ONCE - 1);
            for record in query(&self.gateway, move |index, _| Ok(index.read(first..=last)?)).await? {
                self.write(record, &mut chunk)?;
            }
            self.position = events::last_id_of(last);
        }
        Ok(chunk)
    }

    fn write(&self, indexed: Indexed, chunk: &mut String) -> io::Result<()> {
        if self.session.as_ref().is_some_and(|session| *session != indexed.record.session) {
            return Ok(());
        }
        let is_risky_enough = Some(indexed.record.risk_level) >= self.min_risk;
        for (id, event) in events::of(indexed, self.language).filter(|(id, _)| *id > self.position) {
            let name = event.name();
            let is_wanted = self.types.is_empty() || self.types.iter().any(|wanted| wanted == name);
            let needs_person =
                matches!(event, StreamEvent::DeferPending { .. } | StreamEvent::DeferResolved { .. });
            if is_wanted && (is_risky_enough || needs_person) {
                let _ =
                    write!(chunk, "id: {id}\nevent: {name}\ndata: {}\n\n", serde_json::to_string(&event)?);
            }
        }
        Ok(())
    }
}
