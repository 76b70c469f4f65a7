//! Failures as the caller sees them: a status and `{"error": cause}`.

use std::fmt::Display;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::api::Failure;

#[derive(Debug)]
pub(crate) struct ApiError {
    status: StatusCode,
    cause: String,
}

impl ApiError {
    pub(crate) fn new(status: StatusCode, cause: impl Display) -> Self {
        Self { status, cause: cause.to_string() }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.status, Json(Failure { error: self.cause })).into_response()
    }
}
