//! The gateway's state, its router and its life from start to signal.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::routing::get;
use axum::{Json, Router, middleware};
use kingsentry_pipeline::{Guard, Home};
use tokio::signal::unix::{SignalKind, signal};

use crate::ahp::{self, Ahp, Socket, SocketError};
use crate::{access, openapi};

pub const MAX_BODY_BYTES: usize = 10 << 20;

#[derive(Debug)]
pub struct Settings {
    pub home: Home,
    pub address: SocketAddr,
    pub token: String,
    /// The Unix socket, if not the one in the state folder.
    pub socket: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("cannot listen on {0}")]
    Listen(SocketAddr, #[source] io::Error),
    #[error(transparent)]
    Socket(#[from] SocketError),
}

/// What every handler shares. The runtime has one thread, so whatever blocks goes to `spawn_blocking`.
pub(crate) struct Gateway {
    pub(crate) guard: Guard,
    pub(crate) ahp: Ahp,
    pub(crate) address: SocketAddr,
    pub(crate) token: String,
}

pub(crate) type Shared = Arc<Gateway>;

/// A gateway that has its port, and answers once it is run.
pub struct Server {
    gateway: Shared,
    listener: TcpListener,
    socket: Option<Socket>,
}

impl Server {
    pub fn bind(settings: Settings) -> Result<Self, StartError> {
        let Settings { home, address, token, socket } = settings;
        let listener = TcpListener::bind(address).map_err(|error| StartError::Listen(address, error))?;
        let socket = Socket::open(socket, &home)?;
        let gateway = Gateway { ahp: Ahp::new(home.clone()), guard: Guard::new(home), address, token };
        Ok(Self { gateway: Arc::new(gateway), listener, socket })
    }

    /// Serves until the process is told to end.
    pub fn run(self) -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let ended = runtime.block_on(self.serve());
        // Work that is still blocked, such as a hold, must not keep the process alive.
        runtime.shutdown_background();
        ended
    }

    async fn serve(self) -> io::Result<()> {
        self.listener.set_nonblocking(true)?;
        let listener = tokio::net::TcpListener::from_std(self.listener)?;
        if let Some(socket) = &self.socket {
            socket.serve(self.gateway.ahp.clone())?;
        }
        let (mut terminate, mut interrupt) =
            (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        tokio::select! {
            ended = axum::serve(listener, router(&self.gateway)) => ended,
            _ = terminate.recv() => Ok(()),
            _ = interrupt.recv() => Ok(()),
        }
    }
}

fn router(gateway: &Shared) -> Router {
    let private = Router::new()
        .merge(ahp::routes(&gateway.ahp))
        .layer(middleware::from_fn_with_state(Arc::clone(gateway), access::require_token));
    Router::new()
        .route("/openapi.json", get(async || Json(openapi())))
        .merge(private)
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::clone(gateway), access::screen))
        .with_state(Arc::clone(gateway))
}
