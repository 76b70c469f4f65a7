//! The OpenAPI document. A page keeps the `?token=` of its login link and sends it as a bearer token.
#![expect(dead_code, reason = "the declarations move onto their handlers")]

use utoipa::OpenApi;

use crate::api;

#[derive(OpenApi)]
#[openapi(
    info(title = "ClawSentry gateway"),
    paths(
        health,
        status,
        hooks,
        explain,
        approvals,
        resolve,
        always_allowed,
        revoke,
        feed,
        summary,
        series,
        alerts,
        acknowledge,
        acknowledge_all,
        sessions,
        replay,
        risk,
        enforcement,
        release,
        stream
    )
)]
struct Document;

pub fn openapi() -> utoipa::openapi::OpenApi {
    Document::openapi()
}

#[utoipa::path(get, path = "/health", responses((status = 200, body = api::Health), (status = "default", body = api::Failure)))]
fn health() {}

#[utoipa::path(get, path = "/report/status", responses((status = 200, body = api::GuardStatus), (status = "default", body = api::Failure)))]
fn status() {}

#[utoipa::path(get, path = "/report/hooks", responses((status = 200, body = api::Hooks), (status = "default", body = api::Failure)))]
fn hooks() {}

#[utoipa::path(post, path = "/explain", request_body = api::Trial, responses((status = 200, body = api::Explanation), (status = "default", body = api::Failure)))]
fn explain() {}

#[utoipa::path(get, path = "/approvals", responses((status = 200, body = api::Approvals), (status = "default", body = api::Failure)))]
fn approvals() {}

#[utoipa::path(post, path = "/ahp/resolve", request_body = api::Resolve, responses((status = 200, body = api::Resolved), (status = "default", body = api::Failure)))]
fn resolve() {}

#[utoipa::path(get, path = "/approvals/always", responses((status = 200, body = api::AlwaysAllowed), (status = "default", body = api::Failure)))]
fn always_allowed() {}

#[utoipa::path(post, path = "/approvals/always/revoke", request_body = api::AlwaysAllow, responses((status = 200, body = api::AlwaysAllowed), (status = "default", body = api::Failure)))]
fn revoke() {}

#[utoipa::path(get, path = "/report/feed", params(api::FeedQuery), responses((status = 200, body = api::Feed), (status = "default", body = api::Failure)))]
fn feed() {}

#[utoipa::path(get, path = "/report/summary", params(api::Window), responses((status = 200, body = api::Summary), (status = "default", body = api::Failure)))]
fn summary() {}

#[utoipa::path(get, path = "/report/series", params(api::SeriesQuery), responses((status = 200, body = api::Series), (status = "default", body = api::Failure)))]
fn series() {}

#[utoipa::path(get, path = "/report/alerts", params(api::AlertQuery), responses((status = 200, body = api::Alerts), (status = "default", body = api::Failure)))]
fn alerts() {}

#[utoipa::path(post, path = "/report/alerts/{id}/acknowledge", params(("id" = String, Path)), request_body = api::Acknowledge, responses((status = 200, body = api::Acknowledged), (status = "default", body = api::Failure)))]
fn acknowledge() {}

#[utoipa::path(post, path = "/report/alerts/all/acknowledge", request_body = api::Acknowledge, responses((status = 200, body = api::Acknowledged), (status = "default", body = api::Failure)))]
fn acknowledge_all() {}

#[utoipa::path(get, path = "/report/sessions", params(api::SessionQuery), responses((status = 200, body = api::Sessions), (status = "default", body = api::Failure)))]
fn sessions() {}

#[utoipa::path(get, path = "/report/session/{id}", params(("id" = String, Path), api::ReplayQuery), responses((status = 200, body = api::Replay), (status = "default", body = api::Failure)))]
fn replay() {}

#[utoipa::path(get, path = "/report/session/{id}/risk", params(("id" = String, Path), api::ReplayQuery), responses((status = 200, body = api::SessionRisk), (status = "default", body = api::Failure)))]
fn risk() {}

#[utoipa::path(get, path = "/report/session/{id}/enforcement", params(("id" = String, Path)), responses((status = 200, body = api::Enforcement), (status = "default", body = api::Failure)))]
fn enforcement() {}

#[utoipa::path(post, path = "/report/session/{id}/enforcement", params(("id" = String, Path)), request_body = api::EnforcementChange, responses((status = 200, body = api::Enforcement), (status = "default", body = api::Failure)))]
fn release() {}

#[utoipa::path(get, path = "/report/stream", params(api::StreamQuery), responses((status = 200, body = api::StreamEvent), (status = "default", body = api::Failure)))]
fn stream() {}
