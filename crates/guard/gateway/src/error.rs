//! Failures as the caller sees them: a status and `{"error": cause}`.

use std::fmt::Display;
use std::io;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use kingsentry_messages::Language;
use kingsentry_pipeline::AnswerError;

use crate::api::Failure;

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub(crate) struct ApiError {
    status: StatusCode,
    cause: String,
}

impl ApiError {
    pub(crate) fn new(status: StatusCode, cause: impl Display) -> Self {
        Self { status, cause: cause.to_string() }
    }

    pub(crate) fn bad_request(cause: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause)
    }

    pub(crate) fn not_found(cause: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, cause)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.status, Json(Failure { error: self.cause })).into_response()
    }
}

impl From<kingsentry_index::Error> for ApiError {
    fn from(error: kingsentry_index::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

impl From<io::Error> for ApiError {
    fn from(error: io::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

impl From<kingsentry_undo::Error> for ApiError {
    fn from(error: kingsentry_undo::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

impl ApiError {
    pub(crate) fn of_answer(error: &AnswerError, language: Language) -> Self {
        let status = match error {
            AnswerError::Unknown(_) | AnswerError::NotApproved(_) => StatusCode::NOT_FOUND,
            AnswerError::OnlyOnce | AnswerError::Policy(_) => StatusCode::CONFLICT,
            AnswerError::Store(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, error.message().render(language))
    }
}
