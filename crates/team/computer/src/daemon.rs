//! The daemon's life: it says hello, takes turns and orders from the server, and ends cleanly.

use std::sync::Arc;
use std::time::Duration;
use std::{io, process};

use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Message, computer as say};
use kingsentry_pipeline::NoHome;
use kingsentry_protocol::{Engine, Hello, Poll};
use tokio::time::{MissedTickBehavior, interval};
use tracing::{info, warn};

use crate::client::Backoff;
use crate::guard::{self, HookFolder};
use crate::measure::Measurements;
use crate::offer::Offer;
use crate::outbox::Outbox;
use crate::places::Places;
use crate::sessions::Sessions;
use crate::vitals::Vitals;
use crate::workload::Workload;
use crate::{CallError, Client, Home, Pairing, RoleLock, Settings, VERSION, processes};

const HEARTBEAT: Duration = Duration::from_secs(5);
const HOUSEKEEPING: Duration = Duration::from_secs(20);
const TIME_TO_SIGN_OFF: Duration = Duration::from_secs(3);

#[derive(Debug, thiserror::Error)]
pub enum DaemonError {
    #[error(transparent)]
    NoHome(#[from] NoHome),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{}", say::revoked(.0))]
    Revoked(CallError),
    #[error(transparent)]
    Server(CallError),
}

/// What every turn and order shares.
pub(crate) struct Computer {
    pub(crate) home: Home,
    pub(crate) settings: Settings,
    pub(crate) client: Client,
    pub(crate) guard: kingsentry_pipeline::Home,
    pub(crate) offer: Offer,
    pub(crate) places: Places,
    pub(crate) sessions: Sessions,
    pub(crate) measurements: Measurements,
}

pub struct Daemon {
    computer: Arc<Computer>,
    vitals: Vitals,
    /// A poll that takes this long is dead.
    lease: Duration,
    _role_lock: RoleLock,
}

impl Daemon {
    /// What to [take](Home::take) the home as.
    pub const ROLE: &str = "daemon";

    /// Returns once the server knows this computer, for which it waits as long as it takes.
    pub async fn start(
        home: Home,
        role_lock: RoleLock,
        settings: Settings,
        pairing: Pairing,
        client: Client,
    ) -> Result<Self, DaemonError> {
        info!("daemon {VERSION} started as process {}, for {}", process::id(), client.server());
        HookFolder::clear_all(&home);
        let (offer, ()) = tokio::join!(Offer::survey(&settings), processes::end_recorded(&home));
        Sessions::sweep(&home);
        settings.warnings.iter().for_each(|warning| warn!("{warning}"));
        crate::agent_home::furnish_all(&home, &settings, &offer).await;
        let guard = kingsentry_pipeline::Home::from_environment()?;
        guard.create()?;
        let (places, sessions) =
            (Places::new(&home, &guard, &settings), Sessions::new(&home, &settings, guard.state())?);

        let hello = Hello { status: offer.watch().borrow().clone() };
        let welcome = match client.call(&hello).await {
            Err(error) if !error.is_final() => {
                warn!("{error}; waiting for the server");
                client.deliver(&hello).await
            }
            outcome => outcome,
        };
        let welcome = welcome.inspect_err(|error| warn!("the server turned this computer away: {error}"))?;
        Ok(Self {
            lease: Duration::from_millis(welcome.lease_ms),
            vitals: Vitals::new(&home, &pairing),
            computer: Arc::new(Computer {
                home,
                settings,
                client,
                guard,
                offer,
                places,
                sessions,
                measurements: Measurements::default(),
            }),
            _role_lock: role_lock,
        })
    }

    /// Ends the engines that a killed daemon left, unless another daemon has taken over.
    pub async fn end_leftovers(home: &Home) {
        if processes::are_recorded(home)
            && let Ok(_role_lock) = home.take(Self::ROLE)
        {
            processes::end_recorded(home).await;
        }
    }

    /// A few lines for the person who started it.
    pub fn summary(&self) -> Message {
        let status = self.computer.offer.watch().borrow().clone();
        let folders: Vec<_> = status.workspaces.iter().map(|workspace| workspace.path.as_str()).collect();
        let engine = match status.engines.iter().find(|engine| Some(engine.engine) == status.default_engine) {
            None => say::no_engine(Engine::ALL.map(Engine::name).join(", ")),
            Some(found) => match (&found.advice, &found.version) {
                (Some(advice), _) => advice.actions().take(1).fold(advice.summary(), say::sentences),
                (None, version) => {
                    verbatim(format!("{} {}", found.engine, version.as_deref().unwrap_or_default()))
                }
            },
        };
        say::summary(folders.join(", "), &engine)
    }

    /// Works until `end`, or until the server turns this computer away.
    pub async fn run(mut self, end: impl Future<Output = ()>) -> Result<(), DaemonError> {
        let (computer, workload) = (&self.computer, Workload::new(&self.computer));
        for outbox in Outbox::left_over(&computer.home) {
            workload.resend(outbox);
        }
        let beat = every(HEARTBEAT, async || {
            self.vitals.beat(&computer.offer.watch().borrow(), &workload.working());
        });
        let tidy = every(HOUSEKEEPING, async || {
            tokio::join!(computer.sessions.close_idle(), computer.offer.look_again());
        });
        let outcome = tokio::select! {
            refusal = computer.listen(&workload, self.lease) => Err(refusal.into()),
            _ = async { tokio::join!(beat, tidy, computer.announce_changes(), guard::pass_on_answers(computer)) } => Ok(()),
            () = end => Ok(()),
        };
        let was_working = !workload.working().is_empty();
        workload.shut_down().await;
        computer.sessions.close_all().await;
        if was_working && outcome.is_ok() {
            // Without this last poll, the server takes the turns that were cut short for a crash.
            let last = Poll { running: workload.runs(), after: 0, capacity: 0 };
            if let Err(error) = computer.client.call_within(&last, TIME_TO_SIGN_OFF).await {
                warn!("the server did not hear that this daemon stops: {error}");
            }
        }
        match &outcome {
            Ok(()) => info!("the daemon stopped"),
            Err(error) => warn!("the daemon stopped: {error}"),
        }
        outcome
    }
}

impl Computer {
    async fn listen(&self, workload: &Workload, lease: Duration) -> CallError {
        let (mut after, mut backoff) = (0, Backoff::default());
        loop {
            match self
                .client
                .call_within(&Poll { running: workload.runs(), after, capacity: Poll::USUAL_CAPACITY }, lease)
                .await
            {
                Ok(work) => {
                    if !std::mem::take(&mut backoff).waited.is_zero() {
                        info!("the server is back");
                    }
                    work.turns.into_iter().for_each(|turn| workload.begin(turn));
                    for numbered in work.orders {
                        after = numbered.number;
                        workload.obey(numbered.order);
                    }
                }
                Err(error) if error.is_about_caller() => return error,
                Err(error) => {
                    if backoff.waited.is_zero() {
                        warn!("{error}; turns go on, and their results are kept");
                    }
                    backoff.wait().await;
                }
            }
        }
    }

    async fn announce_changes(&self) {
        let mut status = self.offer.watch();
        while status.changed().await.is_ok() {
            let hello = Hello { status: status.borrow_and_update().clone() };
            if let Err(error) = self.client.deliver(&hello).await {
                warn!("{error}");
            }
        }
    }
}

impl From<CallError> for DaemonError {
    fn from(error: CallError) -> Self {
        if error.is_unauthorized() { Self::Revoked(error) } else { Self::Server(error) }
    }
}

async fn every(period: Duration, mut work: impl AsyncFnMut()) {
    let mut ticks = interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        work().await;
    }
}
