//! The OpenAPI document, from which the dashboard's types are generated.

use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};

use crate::routes::{alerts, approvals, counts, feed, guard, page, sessions, stream, undo};

#[derive(OpenApi)]
#[openapi(info(title = "ClawSentry gateway"), security(("token" = [])), paths(alerts::alerts, alerts::acknowledge, alerts::acknowledge_all, approvals::approvals, approvals::in_full, approvals::resolve, approvals::refuse_all, approvals::withdraw, approvals::always_allowed, approvals::revoke, counts::summary, counts::series, counts::metrics, feed::feed, feed::replay, guard::health, guard::status, guard::hooks, guard::explain, page::ticket, sessions::projects, sessions::sessions, sessions::risk, sessions::enforcement, sessions::release, stream::stream, undo::steps, undo::diff, undo::restore))]
struct Document;

pub fn openapi() -> utoipa::openapi::OpenApi {
    let mut document = Document::openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    document
}
