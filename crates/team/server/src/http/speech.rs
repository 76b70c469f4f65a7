//! `POST /gui/tts`.

use axum::Json;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse as _, Response};
use futures_util::TryStreamExt as _;
use kingsentry_messages::refusal as say;
use kingsentry_speech::{self as speech, Audio, MAX_CHARACTERS, Speech};

use super::call::read_json;
use super::caller::identify;
use crate::api::SpeechRefusal;
use crate::error::{Error, Result};
use crate::service::{App, Person};

/// Room for the longest text with every character escaped.
const MAX_REQUEST_BYTES: usize = 16 * MAX_CHARACTERS;

pub(super) async fn speak(State(app): State<App>, request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    identify::<Person>(&app, &head).await?;
    let speech: Speech = read_json(body, MAX_REQUEST_BYTES).await?;
    let spoken = app.unless_closing(app.voice.speak(&speech)).await;
    Ok(match spoken.ok_or_else(|| Error::Unavailable(say::shutting_down()))? {
        Ok(Audio { media_type, chunks }) => {
            let chunks = chunks.inspect_err(|error| tracing::warn!("speech broke off: {error}"));
            ([(header::CONTENT_TYPE, media_type)], Body::from_stream(chunks)).into_response()
        }
        Err(error) => refusal(&error),
    })
}

fn refusal(error: &speech::Error) -> Response {
    use speech::Error::{BadName, Busy, Empty, NoVoice, Program, Provider, Refused, Timeout, TooLong};

    const PROVIDER_FAILED: &str = "workers_ai_request_failed";
    let (status, code) = match error {
        Empty => (StatusCode::BAD_REQUEST, "text_required"),
        BadName(_) => (StatusCode::BAD_REQUEST, "invalid_name"),
        TooLong => (StatusCode::PAYLOAD_TOO_LARGE, "text_too_long"),
        Busy => (StatusCode::TOO_MANY_REQUESTS, "speech_busy"),
        NoVoice => (StatusCode::SERVICE_UNAVAILABLE, "workers_ai_not_configured"),
        Timeout(_) => (StatusCode::GATEWAY_TIMEOUT, "speech_timeout"),
        Program { .. } => (StatusCode::BAD_GATEWAY, "local_voice_failed"),
        Refused { status: status @ 400.., .. } => {
            (StatusCode::from_u16(*status).unwrap_or(StatusCode::BAD_GATEWAY), PROVIDER_FAILED)
        }
        Refused { .. } | Provider(_) => (StatusCode::BAD_GATEWAY, PROVIDER_FAILED),
    };
    (status, Json(SpeechRefusal { error: code, details: error.to_string() })).into_response()
}
