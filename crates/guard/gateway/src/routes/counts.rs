//! Counts: in all, over time and for Prometheus.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use jiff::Timestamp;
use kingsentry_index::{Filter, Index, Shape};
use kingsentry_journal::{Decision, EventType};
use kingsentry_web::prometheus::{Exposition, Kind};

use super::{Answer, sessions, wire_name};
use crate::api::{Bucket, Failure, RuleCount, Series, SeriesQuery, Summary, Window};
use crate::error::ApiError;
use crate::request::{Params, window_start};
use crate::server::Shared;
use crate::store::query;

const TOP_RULES: usize = 10;
const DAY_SECONDS: u32 = 24 * 60 * 60;
const DEFAULT_BUCKETS: u32 = 24;
const MAX_BUCKETS: u32 = 120;

/// Every record but the guard's own.
pub(super) fn by_agents(since: Option<Timestamp>) -> Filter {
    use EventType::{PostAction, PostResponse, PreAction, PrePrompt, Session};
    Filter {
        since,
        event_types: vec![PreAction, PostAction, PrePrompt, PostResponse, Session],
        ..Filter::default()
    }
}

/// How many records there are of each kind.
#[utoipa::path(
    get, path = "/report/summary", params(Window),
    responses((status = 200, body = Summary), (status = "default", body = Failure))
)]
pub(crate) async fn summary(State(gateway): State<Shared>, Params(asked): Params<Window>) -> Answer<Summary> {
    let filter = by_agents(window_start(asked.window_seconds));
    let counts = query(&gateway, move |index, _| count(index, &filter)).await?;
    let objections = |shape: &Shape| shape.rules.clone();
    let mut top_rules: Vec<_> =
        tally(&counts, objections).into_iter().map(|(rule, count)| RuleCount { rule, count }).collect();
    top_rules.sort_by_key(|rule| Reverse(rule.count));
    top_rules.truncate(TOP_RULES);
    Ok(Json(Summary {
        total_records: counts.iter().map(|(_, count)| count).sum(),
        by_source_framework: tally(&counts, |shape| [shape.host.clone()]),
        by_event_type: tally(&counts, |shape| [wire_name(shape.event_type)]),
        by_decision: tally(&counts, |shape| [shape.decision.to_string()]),
        by_risk_level: tally(&counts, |shape| [shape.risk.to_string()]),
        top_rules,
        generated_at: Timestamp::now(),
        window_seconds: asked.window_seconds,
    }))
}

/// Decisions over time.
#[utoipa::path(
    get, path = "/report/series", params(SeriesQuery),
    responses((status = 200, body = Series), (status = "default", body = Failure))
)]
pub(crate) async fn series(
    State(gateway): State<Shared>,
    Params(asked): Params<SeriesQuery>,
) -> Answer<Series> {
    let count = asked.buckets.unwrap_or(DEFAULT_BUCKETS).clamp(1, MAX_BUCKETS);
    let bucket_seconds = asked.window_seconds.unwrap_or(DAY_SECONDS).div_ceil(count).max(1);
    // Edges at whole multiples keep the bars from shifting with each request.
    let width = i64::from(bucket_seconds);
    let present = Timestamp::now().as_second() / width;
    let edge = |bucket: i64| Timestamp::from_second(bucket * width).unwrap_or(Timestamp::MAX);
    let periods: Vec<_> =
        (present + 1 - i64::from(count)..=present).map(|bucket| edge(bucket)..edge(bucket + 1)).collect();

    let filter =
        Filter { event_types: vec![EventType::PreAction, EventType::PrePrompt], ..Filter::default() };
    query(&gateway, move |index, _| {
        let mut buckets: Vec<_> =
            periods.iter().map(|period| Bucket { start: period.start, ..Bucket::default() }).collect();
        index.count_by_period(&filter, &periods, |place, shape, count| {
            let Some(bucket) = buckets.get_mut(place) else { return };
            *match shape.outcome().unwrap_or(shape.decision) {
                Decision::Allow => &mut bucket.allow,
                Decision::Modify => &mut bucket.modify,
                Decision::Defer => &mut bucket.defer,
                Decision::Block => &mut bucket.block,
            } += count;
        })?;
        Ok(Json(Series { bucket_seconds, buckets }))
    })
    .await
}

/// Prometheus's text format.
#[utoipa::path(
    get, path = "/metrics",
    responses((status = 200, body = String), (status = "default", body = Failure))
)]
pub(crate) async fn metrics(State(gateway): State<Shared>) -> Result<impl IntoResponse, ApiError> {
    let text = query(&gateway, |index, gateway| {
        let mut decisions = BTreeMap::<_, u64>::new();
        for (shape, count) in count(index, &by_agents(Some(gateway.started)))? {
            *decisions
                .entry([shape.decision.to_string(), shape.risk.to_string(), shape.host])
                .or_default() += count;
        }
        let mut out = Exposition::default();
        let name = "clawsentry_decisions_total";
        out.family(name, Kind::Counter, "Events recorded since the gateway started.");
        for ([verdict, risk, host], count) in &decisions {
            out.sample(
                name,
                &[("verdict", verdict), ("risk_level", risk), ("source_framework", host)],
                count,
            );
        }
        let active = index.sessions_since(sessions::active_since())?;
        out.gauge("clawsentry_active_sessions", "Sessions with an event in the last 30 minutes.", active);
        let waiting = gateway.guard.home().approvals().waiting(Timestamp::now())?.len() as u64;
        out.gauge("clawsentry_defers_pending", "Requests that wait for the person.", waiting);
        out.gauge(
            "clawsentry_alerts_unacknowledged",
            "Alerts that nobody has acknowledged.",
            index.open_alerts()?,
        );
        Ok(String::from(out))
    });
    Ok(([(header::CONTENT_TYPE, Exposition::MEDIA_TYPE)], text.await?))
}

fn count(index: &Index, filter: &Filter) -> Result<Vec<(Shape, u64)>, ApiError> {
    Ok(index.count(filter)?.into_iter().map(|(shape, count)| (shape.counted(), count)).collect())
}

fn tally<Names: IntoIterator<Item = String>>(
    counts: &[(Shape, u64)],
    names: impl Fn(&Shape) -> Names,
) -> BTreeMap<String, u64> {
    let mut tally = BTreeMap::new();
    for (shape, count) in counts {
        for name in names(shape) {
            *tally.entry(name).or_default() += count;
        }
    }
    tally
}
