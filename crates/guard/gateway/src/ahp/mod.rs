//! AHP over HTTP and the Unix socket.

mod http;
mod socket;

use std::cell::Cell;
use std::fmt;
use std::io::{self, Write as _};
use std::sync::Arc;
use std::time::Instant;

use kingsentry_ahp::{Dialect, Frame, Responder};
use kingsentry_pipeline::Home;
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::task::{self, JoinError};

pub(crate) use http::routes;
pub(crate) use socket::Socket;
pub use socket::SocketError;

/// How many messages are judged at once, which bounds threads and memory. A held call is not counted.
const TURNS: usize = 8;

/// Answers AHP messages without blocking the runtime.
#[derive(Clone)]
pub(crate) struct Ahp {
    responder: Arc<Responder>,
    turns: Arc<Semaphore>,
}

impl Ahp {
    pub(crate) fn new(home: Home) -> Self {
        Self {
            responder: Arc::new(Responder::for_clients(home, warn)),
            turns: Arc::new(Semaphore::new(TURNS)),
        }
    }

    async fn respond(
        &self,
        frame: Frame,
        dialect: Dialect,
        on_hold: impl Fn() + Send + 'static,
    ) -> Result<Option<Value>, JoinError> {
        let (responder, arrived) = (Arc::clone(&self.responder), Instant::now());
        let turn = Cell::new(Arc::clone(&self.turns).acquire_owned().await.ok());
        let step_aside = move || {
            drop(turn.take());
            on_hold();
        };
        task::spawn_blocking(move || responder.respond(frame, dialect, arrived, &step_aside)).await
    }
}

fn warn(message: fmt::Arguments<'_>) {
    let _ = writeln!(io::stderr(), "clawsentry: {message}");
}
