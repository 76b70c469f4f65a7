//! `POST /ahp/a3s` and `POST /ahp`.

use axum::body::Bytes;
use axum::extract::State;
use axum::extract::rejection::BytesRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse as _, Response};
use axum::routing::post;
use axum::{Json, Router};
use kingsentry_ahp::{Dialect, Frame, is_parse_error};

use super::Ahp;
use crate::error::ApiError;

pub(crate) fn routes<S>(ahp: &Ahp) -> Router<S> {
    Router::new()
        .route("/ahp/a3s", post(async |State(ahp), body| answer(ahp, Dialect::Agent, body).await))
        .route("/ahp", post(async |State(ahp), body| answer(ahp, Dialect::Gateway, body).await))
        .with_state(ahp.clone())
}

async fn answer(
    ahp: Ahp,
    dialect: Dialect,
    body: Result<Bytes, BytesRejection>,
) -> Result<Response, ApiError> {
    let body = body.map_err(|refusal| ApiError::new(refusal.status(), refusal.body_text()))?;
    let response = ahp.respond(Frame::Whole(body.into()), dialect, || ()).await;
    Ok(match response.map_err(|fault| ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, fault))? {
        None => StatusCode::NO_CONTENT.into_response(),
        Some(response) if dialect == Dialect::Agent && is_parse_error(&response) => {
            (StatusCode::BAD_REQUEST, Json(response)).into_response()
        }
        Some(response) => Json(response).into_response(),
    })
}
