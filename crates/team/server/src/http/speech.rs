//! `POST /gui/tts`.

use axum::extract::{Request, State};
use axum::response::Response;

use crate::error::{Error, Result};
use crate::service::App;

pub(super) async fn speak(State(app): State<App>, _request: Request) -> Result<Response> {
    Err(Error::Unavailable(format!("{:?} is not built yet", app.voice)))
}
