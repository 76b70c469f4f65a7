//! An error as an HTTP answer.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use kingsentry_messages::refusal as say;
use kingsentry_protocol::Refusal;

use crate::error::Error;

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = match &self {
            Self::Invalid(_) => StatusCode::BAD_REQUEST,
            Self::Unauthorized(_) => StatusCode::UNAUTHORIZED,
            Self::Forbidden(_) | Self::Denied(_) => StatusCode::FORBIDDEN,
            Self::NotFound(_) => StatusCode::NOT_FOUND,
            Self::Conflict(_) => StatusCode::CONFLICT,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::WrongType(_) => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::TooOften(_) => StatusCode::TOO_MANY_REQUESTS,
            Self::Version(_) => StatusCode::UPGRADE_REQUIRED,
            Self::Unavailable(_) => StatusCode::SERVICE_UNAVAILABLE,
            _ if self.is_outage() => {
                tracing::warn!("a request failed: {self}");
                let error = say::database_busy();
                let soon = [(header::RETRY_AFTER, "1")];
                return (StatusCode::SERVICE_UNAVAILABLE, soon, Json(Refusal::of(&error))).into_response();
            }
            Self::Database(_)
            | Self::Sqlite(_)
            | Self::Congested
            | Self::Record(_)
            | Self::Io(_)
            | Self::Listen(..)
            | Self::Open(..) => {
                tracing::error!("a request failed: {self}");
                let error = say::server_failed();
                return (StatusCode::INTERNAL_SERVER_ERROR, Json(Refusal::of(&error))).into_response();
            }
        };
        let challenge =
            (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (status, challenge, Json(Refusal::of(&self))).into_response()
    }
}
