//! The gateway's state, its router and its life from start to signal.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::serve::ListenerExt as _;
use axum::{Router, middleware};
use jiff::Timestamp;
use kingsentry_messages::{guard_cli as say, refusal};
use kingsentry_pipeline::{Guard, Home};
use tokio::signal::unix::{SignalKind, signal};

use crate::ahp::{self, Ahp, Socket, SocketError};
use crate::error::ApiError;
use crate::instance::{self, InstanceLock, Running, RunningFile};
use crate::routes::page::LoginTicket;
use crate::store::{self, Store};
use crate::watchers::Watchers;
use crate::{access, notifications, notify_settings, routes};

pub const MAX_BODY_BYTES: usize = 10 << 20;

pub struct Settings {
    pub home: Home,
    pub address: SocketAddr,
    /// The token, if not the one that was made the first time.
    pub token: Option<String>,
    /// The Unix socket, if not the one in the state folder.
    pub socket: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("{}", say::gateway_exists(.0))]
    AlreadyRunning(String),
    #[error("{}", say::port_in_use(.0))]
    PortInUse(u16),
    #[error("{}", say::cannot_use(.0.display()))]
    State(PathBuf, #[source] io::Error),
    #[error(transparent)]
    Index(#[from] kingsentry_index::Error),
    #[error("{}", refusal::cannot_listen(.0))]
    Listen(SocketAddr, #[source] io::Error),
    #[error(transparent)]
    Socket(#[from] SocketError),
    #[error(transparent)]
    Notifications(#[from] kingsentry_notify::Error),
}

/// What every handler shares. The runtime has one thread, so whatever blocks goes to `spawn_blocking`.
pub(crate) struct Gateway {
    pub(crate) guard: Guard,
    pub(crate) ahp: Ahp,
    pub(crate) store: Store,
    pub(crate) watchers: Watchers,
    pub(crate) ticket: LoginTicket,
    pub(crate) started: Timestamp,
    pub(crate) bound: IpAddr,
    pub(crate) token: String,
}

pub(crate) type Shared = Arc<Gateway>;

/// A gateway that has its port, and answers once it is run.
pub struct Server {
    gateway: Shared,
    listener: TcpListener,
    socket: Option<Socket>,
    running: Running,
    claim: InstanceLock,
    announcement: RunningFile,
}

impl Server {
    pub fn bind(settings: Settings) -> Result<Self, StartError> {
        let Settings { home, address, token, socket } = settings;
        notify_settings(&home).destinations()?;
        let in_state = |error| StartError::State(home.state().to_owned(), error);
        let rival = || Running::find(&home).map(|rival| StartError::AlreadyRunning(rival.url()));
        let claim = match rival() {
            Some(rival) => return Err(rival),
            None => InstanceLock::take(&home).map_err(|error| rival().unwrap_or_else(|| in_state(error)))?,
        };
        let listener = TcpListener::bind(address).map_err(|error| match error.kind() {
            ErrorKind::AddrInUse => StartError::PortInUse(address.port()),
            _ => StartError::Listen(address, error),
        })?;
        let socket = Socket::open(socket, &home)?;
        let token = token.map_or_else(|| instance::lasting_token(&home, &claim), Ok).map_err(in_state)?;
        let running = listener
            .local_addr()
            .and_then(|address| Running::here(address, token.clone()))
            .map_err(in_state)?;
        let gateway = Arc::new(Gateway {
            guard: Guard::new(home.clone()),
            ahp: Ahp::new(home.clone()),
            store: Store::open(home.state().to_owned())?,
            watchers: Watchers::default(),
            ticket: LoginTicket::default(),
            started: Timestamp::now(),
            bound: address.ip(),
            token,
        });
        let announcement = running.announce(&home).map_err(in_state)?;
        Ok(Self { gateway, listener, socket, running, claim, announcement })
    }

    pub fn running(&self) -> &Running {
        &self.running
    }

    /// Serves until the process is told to end.
    pub fn run(self) -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let ended = runtime.block_on(serve(self.gateway, self.listener, self.socket));
        // Work that is still blocked, such as a hold, must not keep the process alive.
        runtime.shutdown_background();
        // Whoever waits for this gateway to go must then find everything free.
        drop((self.claim, self.announcement));
        ended
    }
}

async fn serve(gateway: Shared, listener: TcpListener, socket: Option<Socket>) -> io::Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    listener.set_nonblocking(true)?;
    // An event is small, and must not wait for the next one to fill a packet.
    let listener =
        tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
    if let Some(socket) = &socket {
        socket.serve(gateway.ahp.clone())?;
    }
    tokio::spawn(store::follow_journal(Arc::clone(&gateway)));
    let end_notifications = notifications::start(Arc::clone(&gateway))?;
    let ended = tokio::select! {
        ended = axum::serve(listener, router(&gateway)) => ended,
        _ = terminate.recv() => Ok(()),
        _ = interrupt.recv() => Ok(()),
    };
    end_notifications.await;
    ended
}

fn router(gateway: &Shared) -> Router {
    let private = routes::private()
        .merge(ahp::routes(&gateway.ahp))
        .route_layer(middleware::from_fn_with_state(Arc::clone(gateway), access::require_token));
    routes::open()
        .merge(private)
        .fallback(async || ApiError::not_found("there is no such route; /openapi.json lists them"))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::clone(gateway), access::screen))
        .with_state(Arc::clone(gateway))
}
