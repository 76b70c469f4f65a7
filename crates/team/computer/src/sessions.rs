//! Engine sessions: one for each agent, engine and conversation, kept warm for a while and resumed after that.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, fs, io, mem};

use futures_util::future::join_all;
use kingsentry_engines::{Environment, Guard, Launch, Limits, Mode, Session};
use kingsentry_protocol::{AgentId, Engine, Session as Scope, Usage};
use serde::{Deserialize, Serialize};
use tracing::warn;

use crate::guard::Seat;
use crate::processes::Recorded;
use crate::{Home, Settings, stored, variables};

const SCRATCH: &str = "sessions/engines";
/// An idle engine holds a few hundred megabytes.
const MAX_WARM: usize = 4;
const WARM_FOR: Duration = Duration::from_mins(10);

/// The part of a launch that differs between agents and turns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Post {
    pub(crate) engine: Engine,
    pub(crate) mode: Mode,
    pub(crate) home: PathBuf,
    pub(crate) workspace: Option<PathBuf>,
    pub(crate) role: String,
    pub(crate) model: Option<String>,
    pub(crate) reasoning_effort: Option<String>,
}

/// A session with all that belongs to it.
pub(crate) struct Desk {
    pub(crate) session: Session,
    pub(crate) seat: Seat,
    pub(crate) bookmark: Bookmark,
    /// The memory as the session last saw it.
    pub(crate) seen_memory: Option<String>,
    post: Post,
    _processes: Recorded,
}

/// The file that holds a session's id, if the session is to be resumed.
pub(crate) struct Bookmark {
    file: Option<PathBuf>,
    stored: Option<Stored>,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
struct Stored {
    id: String,
    /// The session's tokens so far, kept only for one-shot turns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    used: Option<Usage>,
}

pub(crate) struct Sessions {
    home: Home,
    guard_state: PathBuf,
    environment: Environment,
    limits: Limits,
    is_one_shot: bool,
    /// The oldest first.
    warm: Mutex<Vec<(Instant, Desk)>>,
}

impl Sessions {
    pub(crate) fn new(home: &Home, settings: &Settings, guard_state: &Path) -> io::Result<Self> {
        let program = env::current_exe()?.canonicalize()?;
        let mut search_path = home.link_program(&program).map_err(io::Error::other)?.into_os_string();
        search_path
            .extend(settings.environment.get("PATH").into_iter().flat_map(|rest| [":".as_ref(), rest]));
        let environment =
            settings.environment.clone().with("PATH", search_path).with(variables::CONFIG_DIR, home.root());
        let (home, guard_state) = (home.clone(), guard_state.to_owned());
        Ok(Self {
            home,
            guard_state,
            environment,
            limits: settings.limits,
            is_one_shot: settings.is_one_shot,
            warm: Mutex::default(),
        })
    }

    /// Removes what the engines of a killed daemon left on disk.
    pub(crate) fn sweep(home: &Home) {
        kingsentry_engines::sweep(&home.join(SCRATCH));
    }

    pub(crate) async fn resume(&self, agent: &AgentId, scope: &Scope, post: Post) -> io::Result<Desk> {
        let scope = match scope {
            Scope::Conversation(id) => format!("conversation-{id}"),
            Scope::Default => "default".to_owned(),
        };
        let file = Some(self.home.join("sessions").join(format!("{agent}.{}.{scope}.json", post.engine)));
        let warm = self.warm().extract_if(.., |(_, desk)| desk.bookmark.file == file).next();
        match warm {
            Some((_, desk)) if desk.post == post => return Ok(desk),
            Some((_, outdated)) => outdated.close().await,
            None => {}
        }
        self.open(post, Bookmark::read(file))
    }

    /// A session that nobody will resume.
    pub(crate) fn one_off(&self, post: Post) -> io::Result<Desk> {
        self.open(post, Bookmark::read(None))
    }

    /// Takes a desk back after its turn.
    pub(crate) async fn keep(&self, desk: Desk) {
        if !desk.session.is_warm() {
            return desk.close().await;
        }
        let oldest = {
            let mut warm = self.warm();
            warm.push((Instant::now(), desk));
            (warm.len() > MAX_WARM).then(|| warm.remove(0))
        };
        if let Some((_, oldest)) = oldest {
            // That takes seconds, in which this turn's result is not yet safe.
            tokio::spawn(oldest.close());
        }
    }

    pub(crate) async fn close_idle(&self) {
        let idle: Vec<_> = self.warm().extract_if(.., |(since, _)| since.elapsed() > WARM_FOR).collect();
        join_all(idle.into_iter().map(|(_, desk)| desk.close())).await;
    }

    pub(crate) async fn close_all(&self) {
        let all = mem::take(&mut *self.warm());
        join_all(all.into_iter().map(|(_, desk)| desk.close())).await;
    }

    fn open(&self, post: Post, bookmark: Bookmark) -> io::Result<Desk> {
        let seat = Seat::new(&self.home)?;
        let launcher = seat.launcher()?;
        let Post { engine, mode, home, workspace, role, model, reasoning_effort } = post.clone();
        let launch = Launch {
            engine,
            mode: if self.is_one_shot && mode == Mode::Conversation { Mode::OneShot } else { mode },
            home,
            workspace,
            scratch: self.home.join(SCRATCH),
            role,
            model,
            reasoning_effort,
            guard: Guard { launcher, state: self.guard_state.clone() },
            environment: self.environment.clone().with(variables::SEAT, seat.key()),
            limits: self.limits,
        };
        let stored = bookmark.stored.as_ref();
        let session = Session::new(launch, stored.map(|stored| stored.id.clone()))
            .having_used(stored.and_then(|stored| stored.used));
        let processes = Recorded::new(&self.home, session.tree())?;
        Ok(Desk { session, seat, bookmark, seen_memory: None, post, _processes: processes })
    }

    fn warm(&self) -> MutexGuard<'_, Vec<(Instant, Desk)>> {
        self.warm.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Desk {
    pub(crate) async fn close(self) {
        self.session.close().await;
    }

    /// What belongs in the bookmark beside the id.
    pub(crate) fn used(&self) -> Option<Usage> {
        self.session.used().filter(|_| self.session.launch().mode == Mode::OneShot)
    }
}

impl Bookmark {
    fn read(file: Option<PathBuf>) -> Self {
        let load = |file| stored::load(file).inspect_err(|error| warn!("{error}")).ok()?;
        Self { stored: file.as_deref().and_then(load), file }
    }

    pub(crate) fn write(&mut self, id: Option<&str>, used: Option<Usage>) {
        let stored = id.map(|id| Stored { id: id.to_owned(), used });
        match (self.file.as_ref().filter(|_| stored != self.stored), &stored) {
            (Some(file), Some(stored)) => {
                if let Err(error) = stored::save(file, stored) {
                    warn!("a session will not survive a restart: {error}");
                }
            }
            (Some(file), None) => drop(fs::remove_file(file)),
            (None, _) => {}
        }
        self.stored = stored;
    }
}
