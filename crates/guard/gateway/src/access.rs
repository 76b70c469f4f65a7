//! Who may talk to the gateway: this machine's own pages and programs, with the token.

use std::net::IpAddr;
use std::time::Duration;

use axum::extract::{Query, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse as _, Response};
use futures_util::StreamExt as _;
use kingsentry_web::CONTENT_SECURITY_POLICY;
use kingsentry_web::headers::{bearer_token, has_own_host, has_own_origin, protect, text};
use serde::Deserialize;
use subtle::ConstantTimeEq as _;

use crate::MAX_BODY_BYTES;
use crate::error::ApiError;
use crate::server::Shared;

/// A client that is still sending would see a broken connection in place of the refusal.
const DRAIN_PATIENCE: Duration = Duration::from_secs(2);

/// Stands before every route.
pub(crate) async fn screen(State(gateway): State<Shared>, request: Request, next: Next) -> Response {
    let mut response = match check_headers(request.headers(), gateway.bound) {
        Ok(()) => next.run(request).await,
        Err(refusal) => {
            drain(request).await;
            refusal.into_response()
        }
    };
    protect(response.headers_mut(), CONTENT_SECURITY_POLICY);
    response
}

/// There is no cookie, since a browser would also send it to every other server on this machine.
pub(crate) async fn require_token(State(gateway): State<Shared>, request: Request, next: Next) -> Response {
    if offered_token(&request).is_some_and(|token| is_same_secret(&token, &gateway.token)) {
        return next.run(request).await;
    }
    drain(request).await;
    let cause = "the token is missing or wrong; `clawsentry start` prints a login link that holds it";
    ([(header::WWW_AUTHENTICATE, "Bearer")], ApiError::new(StatusCode::UNAUTHORIZED, cause)).into_response()
}

pub(crate) fn is_same_secret(offered: &str, secret: &str) -> bool {
    offered.as_bytes().ct_eq(secret.as_bytes()).into()
}

async fn drain(request: Request) {
    // One that waits for leave to send is simply not given it.
    if !request.headers().contains_key(header::EXPECT) {
        let mut body = request.into_body().into_data_stream();
        let _ = tokio::time::timeout(DRAIN_PATIENCE, async { while let Some(Ok(_)) = body.next().await {} })
            .await;
    }
}

fn offered_token(request: &Request) -> Option<String> {
    #[derive(Deserialize)]
    struct Link {
        token: String,
    }
    let in_link = || Query::<Link>::try_from_uri(request.uri()).ok().map(|link| link.0.token);
    bearer_token(request.headers()).map(str::to_owned).or_else(in_link)
}

fn check_headers(headers: &HeaderMap, bound: IpAddr) -> Result<(), ApiError> {
    let forbidden = |cause| Err(ApiError::new(StatusCode::FORBIDDEN, cause));
    if !has_own_host(headers, bound, None) {
        return forbidden("the Host header does not name this machine");
    }
    if !has_own_origin(headers, None) {
        return forbidden("requests from other origins are refused");
    }
    let length = text(headers, header::CONTENT_LENGTH).and_then(|length| length.parse::<usize>().ok());
    if length.is_some_and(|length| length > MAX_BODY_BYTES) {
        let cause = format!("the body is larger than {} MiB", MAX_BODY_BYTES >> 20);
        return Err(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, cause));
    }
    Ok(())
}
