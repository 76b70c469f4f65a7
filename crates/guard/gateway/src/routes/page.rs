//! The dashboard's files, and the way in for a browser that a command opens.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::{Path, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect};
use kingsentry_web::DASHBOARD;

use super::Answer;
use crate::access::is_same_secret;
use crate::api::{Failure, Ticket};
use crate::error::ApiError;
use crate::instance::{login_path, new_secret};
use crate::server::Shared;

const TICKET_LIFE: Duration = Duration::from_mins(1);

/// Every process can read a browser's command line, so that gets a ticket and never the token.
#[derive(Default)]
pub(crate) struct LoginTicket(Mutex<Option<(String, Instant)>>);

pub(super) async fn home() -> Redirect {
    Redirect::temporary("/ui")
}

pub(super) async fn asset(uri: Uri) -> Result<impl IntoResponse, ApiError> {
    let asset = uri.path().strip_prefix("/ui").and_then(|path| DASHBOARD.asset(path));
    let asset = asset.ok_or_else(|| ApiError::not_found("the dashboard has no such file"))?;
    Ok((
        [(header::CONTENT_TYPE, asset.content_type), (header::CACHE_CONTROL, asset.cache_control())],
        asset.body,
    ))
}

/// A path that leads to the login link, once and within a minute.
#[utoipa::path(
    post, path = "/approvals/ticket",
    responses((status = 200, body = Ticket), (status = "default", body = Failure))
)]
pub(crate) async fn ticket(State(gateway): State<Shared>) -> Answer<Ticket> {
    let secret = new_secret()?;
    let path = format!("/login/{secret}");
    *gateway.ticket.0.lock().unwrap_or_else(PoisonError::into_inner) = Some((secret, Instant::now()));
    Ok(Json(Ticket { path }))
}

pub(super) async fn redeem_ticket(
    State(gateway): State<Shared>,
    Path(offered): Path<String>,
) -> Result<Redirect, ApiError> {
    let mut ticket = gateway.ticket.0.lock().unwrap_or_else(PoisonError::into_inner);
    let used =
        ticket.take_if(|(secret, made)| is_same_secret(&offered, secret) && made.elapsed() < TICKET_LIFE);
    let cause = "this link is used up; `clawsentry start` prints one that lasts";
    used.map(|_| Redirect::to(&login_path(&gateway.token)))
        .ok_or_else(|| ApiError::new(StatusCode::UNAUTHORIZED, cause))
}
