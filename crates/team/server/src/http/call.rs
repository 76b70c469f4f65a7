//! Turns a function of the service into the route of its [`Call`].

use axum::body::{self, Body};
use axum::extract::{Request, State};
use axum::routing::post;
use axum::{Json, Router};
use kingsentry_messages::refusal as say;
use kingsentry_protocol::{Call, MAX_BODY_BYTES};
use serde::de::DeserializeOwned;

use super::caller::{Caller, identify};
use crate::error::{Error, Result};
use crate::service::App;

pub(super) trait Calls {
    fn call<Who, C, Reply>(self, serve: fn(App, Who, C) -> Reply) -> Self
    where
        Who: Caller,
        C: Call + Send + 'static,
        Reply: Future<Output = Result<C::Reply>> + Send + 'static;
}

impl Calls for Router<App> {
    fn call<Who, C, Reply>(self, serve: fn(App, Who, C) -> Reply) -> Self
    where
        Who: Caller,
        C: Call + Send + 'static,
        Reply: Future<Output = Result<C::Reply>> + Send + 'static,
    {
        let handler = move |State(app): State<App>, request: Request| async move {
            let (head, body) = request.into_parts();
            // Before the body, so that a stranger cannot make the server read one.
            let caller = identify::<Who>(&app, &head).await?;
            let call = read_json(body, MAX_BODY_BYTES).await?;
            serve(app, caller, call).await.map(Json)
        };
        self.route(C::PATH, post(handler))
    }
}

pub(super) async fn read_json<T: DeserializeOwned>(body: Body, most: usize) -> Result<T> {
    let too_large = |_| Error::TooLarge(say::request_too_large(most >> 10));
    let bytes = body::to_bytes(body, most).await.map_err(too_large)?;
    serde_json::from_slice(&bytes).map_err(|error| Error::Invalid(say::invalid_request(&error)))
}
