//! Counts and times of requests. Every label comes from a list in this file, so no caller adds one.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::http::StatusCode;
use kingsentry_protocol::{Call as _, Poll, Token, chat};
use kingsentry_web::prometheus::{Exposition, Kind};

use crate::store::TokenHash;

/// The start of a path, and its label. The first that fits counts. Those held open on purpose stand apart.
const ROUTES: [(&str, &str); 8] = [
    (Poll::PATH, "poll"),
    (chat::Follow::PATH, "follow"),
    ("/api/stream", "stream"),
    ("/api/attachments", "attachment"),
    ("/api/computer/", "computer"),
    ("/api/turn/", "turn"),
    ("/api/", "page"),
    ("", "other"),
];
const STATUSES: [&str; 3] = ["2xx", "4xx", "5xx"];
/// In seconds.
const BUCKETS: [f64; 8] = [0.005, 0.025, 0.1, 0.25, 1.0, 5.0, 30.0, f64::INFINITY];

/// What this process has served, for every tenant together.
pub(crate) struct Meters {
    /// The operator's token, which alone reads them.
    token: Option<TokenHash>,
    routes: [RouteMeter; ROUTES.len()],
}

#[derive(Default)]
pub(crate) struct RouteMeter {
    by_status: [AtomicU64; STATUSES.len()],
    by_bucket: [AtomicU64; BUCKETS.len()],
    microseconds: AtomicU64,
}

impl Meters {
    pub(crate) fn new(token: Option<&Token>) -> Self {
        Self { token: token.map(TokenHash::of), routes: Default::default() }
    }

    pub(crate) fn opens_to(&self, token: &Token) -> bool {
        self.token == Some(TokenHash::of(token))
    }

    pub(crate) fn of_path(&self, path: &str) -> Option<&RouteMeter> {
        self.routes.get(ROUTES.iter().position(|(start, _)| path.starts_with(start))?)
    }

    pub(crate) fn write(&self, out: &mut Exposition) {
        let routes = || ROUTES.iter().map(|(_, route)| *route).zip(&self.routes);
        let name = "king_ai_http_requests_total";
        out.family(name, Kind::Counter, "Requests that this process has answered.");
        for (route, meter) in routes() {
            for (status, count) in STATUSES.iter().zip(&meter.by_status) {
                out.sample(name, &[("route", route), ("status", status)], count.load(Relaxed));
            }
        }
        let name = "king_ai_http_request_duration_seconds";
        out.family(name, Kind::Histogram, "The time until this process began its answer.");
        for (route, meter) in routes() {
            let counts = meter.by_bucket.iter().map(|count| count.load(Relaxed));
            let sum = Duration::from_micros(meter.microseconds.load(Relaxed)).as_secs_f64();
            out.histogram(name, &[("route", route)], BUCKETS.into_iter().zip(counts), sum);
        }
    }
}

impl RouteMeter {
    pub(crate) fn add(&self, status: StatusCode, time: Duration) {
        let class = usize::from(status.is_client_error()) + 2 * usize::from(status.is_server_error());
        let bucket = BUCKETS.partition_point(|most| *most < time.as_secs_f64());
        for count in [self.by_status.get(class), self.by_bucket.get(bucket)].into_iter().flatten() {
            count.fetch_add(1, Relaxed);
        }
        self.microseconds.fetch_add(time.as_micros().try_into().unwrap_or(0), Relaxed);
    }
}
