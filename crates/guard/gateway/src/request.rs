//! Reads what a caller sent. Anything malformed is a 400 that names the cause.

use std::convert::Infallible;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Query, Request};
use axum::http::header;
use axum::http::request::Parts;
use jiff::{SignedDuration, Timestamp};
use kingsentry_messages::Language;
use kingsentry_web::headers;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

use crate::error::ApiError;

const DEFAULT_PAGE: usize = 50;
const MAX_PAGE: usize = 1000;
const MAX_SEARCH_BYTES: usize = 1024;

pub(crate) struct Params<T>(pub(crate) T);

/// JSON, whatever the request calls it. No body is an empty object.
pub(crate) struct Body<T>(pub(crate) T);

/// The language of the guard's sentences in the answer: the first that `Accept-Language` names.
pub(crate) struct Speaks(pub(crate) Language);

impl<S: Send + Sync> FromRequestParts<S> for Speaks {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self(Language::of_tag(headers::text(&parts.headers, header::ACCEPT_LANGUAGE).unwrap_or_default())))
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Params<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let query = Query::from_request_parts(parts, state).await;
        query
            .map(|Query(query)| Self(query))
            .map_err(|rejection| ApiError::bad_request(rejection.body_text()))
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        let bytes = Bytes::from_request(request, state).await;
        let bytes = bytes.map_err(|rejection| ApiError::new(rejection.status(), rejection.body_text()))?;
        let json = if bytes.is_empty() { b"{}" } else { &*bytes };
        serde_json::from_slice(json)
            .map(Self)
            .map_err(|error| ApiError::bad_request(format!("in the body: {error}")))
    }
}

pub(crate) fn page_size(limit: Option<usize>) -> usize {
    limit.unwrap_or(DEFAULT_PAGE).clamp(1, MAX_PAGE)
}

pub(crate) fn search(words: Option<String>) -> Result<String, ApiError> {
    Some(words.unwrap_or_default())
        .filter(|words| words.len() <= MAX_SEARCH_BYTES)
        .ok_or_else(|| ApiError::bad_request(format!("a search is at most {MAX_SEARCH_BYTES} bytes long")))
}

pub(crate) fn window_start(seconds: Option<u32>) -> Option<Timestamp> {
    seconds.map(|seconds| Timestamp::now() - SignedDuration::from_secs(seconds.into()))
}

/// Names with commas between them, in any letter case.
pub(crate) fn names<T: DeserializeOwned>(list: Option<&str>) -> Result<Vec<T>, ApiError> {
    let names = list.unwrap_or_default().split(',').map(str::trim).filter(|name| !name.is_empty());
    let parse = |name: &str| T::deserialize(StrDeserializer::<Error>::new(&name.to_lowercase()));
    names.map(parse).collect::<Result<_, _>>().map_err(ApiError::bad_request)
}
