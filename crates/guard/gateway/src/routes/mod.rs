//! The handlers, and which of them need the token.
//!
//! The guard denies an agent's requests that would change anything under `/ahp/resolve`,
//! `/approvals` and `/report/…/acknowledge` or `enforcement`. Keep what only the person may do there.

pub(crate) mod alerts;
pub(crate) mod approvals;
pub(crate) mod counts;
mod events;
pub(crate) mod feed;
pub(crate) mod guard;
pub(crate) mod page;
pub(crate) mod sessions;
pub(crate) mod stream;
pub(crate) mod undo;

use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Serialize;

use crate::error::ApiError;
use crate::openapi;
use crate::server::Shared;

type Answer<T> = Result<Json<T>, ApiError>;

/// These tell nothing of what agents did.
pub(crate) fn open() -> Router<Shared> {
    Router::new()
        .route("/", get(page::home))
        .route("/ui", get(page::asset))
        .route("/ui/", get(page::asset))
        .route("/ui/{*path}", get(page::asset))
        .route("/login/{ticket}", get(page::redeem_ticket))
        .route("/health", get(guard::health))
        .route("/openapi.json", get(async || Json(openapi())))
}

pub(crate) fn private() -> Router<Shared> {
    Router::new()
        .route("/approvals", get(approvals::approvals))
        .route("/approvals/{id}", get(approvals::in_full))
        .route("/approvals/{id}/withdraw", post(approvals::withdraw))
        .route("/approvals/all/refuse", post(approvals::refuse_all))
        .route("/approvals/always", get(approvals::always_allowed))
        .route("/approvals/always/revoke", post(approvals::revoke))
        .route("/approvals/restore", post(undo::restore))
        .route("/approvals/ticket", post(page::ticket))
        .route("/ahp/resolve", post(approvals::resolve))
        .route("/explain", post(guard::explain))
        .route("/metrics", get(counts::metrics))
        .route("/report/status", get(guard::status))
        .route("/report/hooks", get(guard::hooks))
        .route("/report/feed", get(feed::feed))
        .route("/report/stream", get(stream::stream))
        .route("/report/summary", get(counts::summary))
        .route("/report/series", get(counts::series))
        .route("/report/alerts", get(alerts::alerts))
        .route("/report/alerts/all/acknowledge", post(alerts::acknowledge_all))
        .route("/report/alerts/{id}/acknowledge", post(alerts::acknowledge))
        .route("/report/projects", get(sessions::projects))
        .route("/report/sessions", get(sessions::sessions))
        .route("/report/session/{id}", get(feed::replay))
        .route("/report/session/{id}/page", get(feed::replay))
        .route("/report/session/{id}/steps", get(undo::steps))
        .route("/report/steps/{id}/changes/{number}", get(undo::diff))
        .route("/report/session/{id}/risk", get(sessions::risk))
        .route("/report/session/{id}/enforcement", get(sessions::enforcement).post(sessions::release))
}

/// A variant's name on the wire.
fn wire_name(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}
