//! Engine sessions: one for each agent, engine and conversation, kept warm for a while and resumed after that.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, fs, io, mem};

use futures_util::future::join_all;
use kingsentry_engines::{Environment, Guard, Launch, Limits, Mode, Session, Workspace};
use kingsentry_protocol::{AgentId, Engine, MessageId, Session as Scope, Usage};
use serde::{Deserialize, Serialize};
use tracing::warn;

use crate::guard::HookFolder;
use crate::processes::Recorded;
use crate::{Home, Settings, stored, variables};

const SCRATCH: &str = "sessions/engines";
/// An idle engine holds a few hundred megabytes.
const MAX_WARM: usize = 4;
const WARM_FOR: Duration = Duration::from_mins(10);
/// Each request repeats all of a session, so that for scheduled work starts afresh after this many turns.
const MAX_DEFAULT_TURNS: u32 = 10;

/// The part of a launch that differs between agents and turns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SessionConfig {
    pub(crate) engine: Engine,
    pub(crate) mode: Mode,
    pub(crate) home: PathBuf,
    pub(crate) workspace: Option<Workspace>,
    pub(crate) role: String,
    pub(crate) model: Option<String>,
    pub(crate) reasoning_effort: Option<String>,
}

/// An engine's session, with all that belongs to it.
pub(crate) struct AgentSession {
    pub(crate) engine: Session,
    pub(crate) hook_folder: HookFolder,
    pub(crate) saved: SavedSession,
    /// The memory as the session last saw it.
    pub(crate) seen_memory: Option<String>,
    config: SessionConfig,
    _processes: Recorded,
}

/// The file that holds a session's id, if the session is to be resumed.
pub(crate) struct SavedSession {
    file: Option<PathBuf>,
    stored: Option<Stored>,
}

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Stored {
    id: String,
    /// The session's tokens so far, kept only for one-shot turns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    used: Option<Usage>,
    /// The last message in the prompt of a turn that the provider cut short. The session has kept that prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unanswered: Option<MessageId>,
    /// How many it has completed, counted only for the default session.
    #[serde(default)]
    turns: u32,
}

pub(crate) struct Sessions {
    home: Home,
    guard_state: PathBuf,
    environment: Environment,
    limits: Limits,
    is_one_shot: bool,
    /// The oldest first.
    warm: Mutex<Vec<(Instant, AgentSession)>>,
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

    pub(crate) async fn resume(
        &self,
        agent: &AgentId,
        scope: &Scope,
        config: SessionConfig,
    ) -> io::Result<AgentSession> {
        let scope = match scope {
            Scope::Conversation(id) => format!("conversation-{id}"),
            Scope::Default => "default".to_owned(),
        };
        let file = Some(self.home.join("sessions").join(format!("{agent}.{}.{scope}.json", config.engine)));
        let warm = self.warm().extract_if(.., |(_, session)| session.saved.file == file).next();
        match warm {
            Some((_, session)) if session.config == config && !session.saved.is_full() => return Ok(session),
            Some((_, outdated)) => outdated.close().await,
            None => {}
        }
        let mut saved = SavedSession::read(file);
        if saved.is_full() {
            saved.write(None, None);
        }
        self.open(config, saved)
    }

    /// A session that nobody will resume.
    pub(crate) fn one_off(&self, config: SessionConfig) -> io::Result<AgentSession> {
        self.open(config, SavedSession::read(None))
    }

    /// Takes a session back after its turn.
    pub(crate) async fn keep(&self, session: AgentSession) {
        if !session.engine.is_warm() {
            return session.close().await;
        }
        let oldest = {
            let mut warm = self.warm();
            warm.push((Instant::now(), session));
            (warm.len() > MAX_WARM).then(|| warm.remove(0))
        };
        if let Some((_, oldest)) = oldest {
            // That takes seconds, in which this turn's result is not yet safe.
            tokio::spawn(oldest.close());
        }
    }

    pub(crate) async fn close_idle(&self) {
        let idle: Vec<_> = self.warm().extract_if(.., |(since, _)| since.elapsed() > WARM_FOR).collect();
        join_all(idle.into_iter().map(|(_, session)| session.close())).await;
    }

    /// An engine cannot go on in a folder that is removed, even if one is made again in its place.
    pub(crate) fn close_in(&self, folder: &Path) {
        let is_there = |session: &AgentSession| {
            session.config.workspace.as_ref().is_some_and(|own| own.folder == folder)
        };
        let there: Vec<_> = self.warm().extract_if(.., |(_, session)| is_there(session)).collect();
        for (_, session) in there {
            // That takes seconds, for which a merge need not wait.
            tokio::spawn(session.close());
        }
    }

    pub(crate) async fn close_all(&self) {
        let all = mem::take(&mut *self.warm());
        join_all(all.into_iter().map(|(_, session)| session.close())).await;
    }

    fn open(&self, config: SessionConfig, saved: SavedSession) -> io::Result<AgentSession> {
        let hook_folder = HookFolder::new(&self.home)?;
        let launcher = hook_folder.launcher()?;
        let SessionConfig { engine, mode, home, workspace, role, model, reasoning_effort } = config.clone();
        let mut environment = self
            .environment
            .clone()
            .with(variables::SEAT, hook_folder.key())
            .with(variables::AGENT_HOME, &home);
        if let Some(file) = workspace.as_ref().and_then(|workspace| workspace.git_excludes.as_ref()) {
            environment = environment.with_git_setting("core.excludesFile", &file.to_string_lossy());
        }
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
            environment,
            limits: self.limits,
        };
        let stored = saved.stored.as_ref();
        let engine = Session::new(launch, stored.map(|stored| stored.id.clone()))
            .having_used(stored.and_then(|stored| stored.used));
        let processes = Recorded::new(&self.home, engine.tree())?;
        Ok(AgentSession { engine, hook_folder, saved, seen_memory: None, config, _processes: processes })
    }

    fn warm(&self) -> MutexGuard<'_, Vec<(Instant, AgentSession)>> {
        self.warm.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl AgentSession {
    pub(crate) async fn close(self) {
        self.engine.close().await;
    }

    /// What belongs in the saved session beside the id.
    pub(crate) fn used(&self) -> Option<Usage> {
        self.engine.used().filter(|_| self.engine.launch().mode == Mode::OneShot)
    }
}

impl SavedSession {
    fn read(file: Option<PathBuf>) -> Self {
        let load = |file| stored::load(file).inspect_err(|error| warn!("{error}")).ok()?;
        Self { stored: file.as_deref().and_then(load), file }
    }

    pub(crate) fn write(&mut self, id: Option<&str>, used: Option<Usage>) {
        let same = self.stored.clone().filter(|stored| Some(stored.id.as_str()) == id).unwrap_or_default();
        self.replace(id.map(|id| Stored { id: id.to_owned(), used, ..same }));
    }

    pub(crate) fn unanswered(&self) -> Option<&MessageId> {
        self.stored.as_ref()?.unanswered.as_ref()
    }

    pub(crate) fn note_unanswered(&mut self, last: Option<MessageId>) {
        self.replace(self.stored.clone().map(|stored| Stored { unanswered: last, ..stored }));
    }

    pub(crate) fn note_answered(&mut self, scope: &Scope) {
        let counted = |stored: Stored| {
            let turns = stored.turns + u32::from(*scope == Scope::Default);
            Stored { unanswered: None, turns, ..stored }
        };
        self.replace(self.stored.clone().map(counted));
    }

    fn is_full(&self) -> bool {
        self.stored.as_ref().is_some_and(|stored| stored.turns >= MAX_DEFAULT_TURNS)
    }

    fn replace(&mut self, stored: Option<Stored>) {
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
