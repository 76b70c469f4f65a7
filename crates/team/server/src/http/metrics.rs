//! `GET /health` and `GET /metrics`.

use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::{Request, State};
use axum::http::header;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use kingsentry_messages::refusal as say;
use kingsentry_protocol::VERSION;
use kingsentry_web::prometheus::{Exposition, Kind};

use super::caller::{identify, offered_token};
use crate::api::Health;
use crate::error::{Error, Result};
use crate::service::{App, Person};
use crate::store::Census;

pub(super) const HEALTH: &str = "/health";
pub(super) const PATH: &str = "/metrics";

/// A balancer should hear that the database is away before its own patience ends.
const PING_PATIENCE: Duration = Duration::from_secs(3);

pub(super) async fn measure(State(app): State<App>, request: Request, next: Next) -> Response {
    let meter = app.meters.of_path(request.uri().path());
    let start = Instant::now();
    let response = next.run(request).await;
    if let Some(meter) = meter {
        meter.add(response.status(), start.elapsed());
    }
    response
}

pub(super) async fn health(State(app): State<App>) -> Result<Json<Health>> {
    match app.unless_closing(database_answers(&app)).await {
        Some(true) => Ok(Json(Health { version: env!("CARGO_PKG_VERSION").to_owned(), protocol: VERSION })),
        Some(false) => Err(Error::Unavailable(say::database_silent())),
        None => Err(Error::Unavailable(say::shutting_down())),
    }
}

/// The operator gets the whole server's, and a person only the numbers of their own tenant.
pub(super) async fn metrics(State(app): State<App>, head: Parts) -> Result<impl IntoResponse> {
    let mut out = Exposition::default();
    if offered_token(&head).is_some_and(|token| app.meters.opens_to(&token)) {
        write_server(&app, &mut out).await?;
    } else {
        let person: Person = identify(&app, &head).await.map_err(|error| match error {
            Error::Unauthorized(_) => Error::Unauthorized(say::needs_metrics_token()),
            error => error,
        })?;
        write_census(&app.store.read(&person.tenant).await?.census().await?, &mut out);
    }
    Ok(([(header::CONTENT_TYPE, Exposition::MEDIA_TYPE)], String::from(out)))
}

/// It matters most while the database is away, so it does not fail then.
async fn write_server(app: &App, out: &mut Exposition) -> Result<()> {
    let name = "king_ai_build_info";
    out.family(name, Kind::Gauge, "The release and the protocol of this process.");
    out.sample(name, &[("version", env!("CARGO_PKG_VERSION")), ("protocol", &VERSION.to_string())], 1);
    app.meters.write(out);

    let is_up = database_answers(app).await;
    out.gauge("king_ai_database_up", "Whether the database answers this process.", is_up.into());
    if is_up {
        let tenants = app.store.tenants().await?;
        let mut total = Census::default();
        for tenant in &tenants {
            total += app.store.read(tenant).await?.census().await?;
        }
        out.gauge("king_ai_tenants", "Tenants in the database.", tenants.len() as u64);
        write_census(&total, out);
    }
    Ok(())
}

fn write_census(census: &Census, out: &mut Exposition) {
    let Census { people, computers_online, turns_running, conversations_waiting, cards_open } = *census;
    out.gauge("king_ai_people", "People who can log in.", people);
    out.gauge("king_ai_computers_online", "Computers whose lease has not run out.", computers_online);
    out.gauge("king_ai_turns_running", "Turns that are running.", turns_running);
    out.gauge("king_ai_conversations_waiting", "Conversations that wait for a turn.", conversations_waiting);
    out.gauge("king_ai_cards_open", "Approval cards that wait for a person.", cards_open);
}

async fn database_answers(app: &App) -> bool {
    matches!(tokio::time::timeout(PING_PATIENCE, app.store.ping()).await, Ok(Ok(())))
}
