//! Where the guard keeps its state.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use kingsentry_files::private;
use kingsentry_hosts::{Host, PersonsVariables};
use kingsentry_journal::{Approvals, Journal, Sessions};
use kingsentry_messages::computer;

/// How long an ask is held while someone is watching.
pub const DEFAULT_DEFER_TIMEOUT: Duration = Duration::from_mins(2);

/// The guard's state folder, and the settings that the environment gives it.
#[derive(Debug, Clone)]
pub struct Home {
    user: PathBuf,
    state: PathBuf,
    /// `CS_PRESET` as it was typed.
    pub(crate) preset: Option<String>,
    /// `CS_DEFER_TIMEOUT_S` as it was typed.
    pub(crate) defer_seconds: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("{}", computer::no_home())]
pub struct NoHome;

impl Home {
    /// Reads `HOME`, `CS_HOME`, `CS_PRESET` and `CS_DEFER_TIMEOUT_S`. Touches no file.
    pub fn from_environment() -> Result<Self, NoHome> {
        Self::from_variables(env::home_dir(), |name| env::var_os(name))
    }

    /// The same in a process that `host` has started, without what a project has set them to.
    pub fn under(host: Host) -> Result<Self, NoHome> {
        let variables = PersonsVariables::under(host);
        let user = if env::var_os("HOME").is_some_and(|home| !home.is_empty()) {
            variables.get("HOME").map(PathBuf::from)
        } else {
            env::home_dir()
        };
        Self::from_variables(user, |name| variables.get(name))
    }

    fn from_variables(
        user: Option<PathBuf>,
        variable: impl Fn(&str) -> Option<OsString>,
    ) -> Result<Self, NoHome> {
        let setting = |name| variable(name).filter(|value| !value.is_empty());
        let user = user.filter(|home| home.is_absolute()).ok_or(NoHome)?;
        // A hook runs in the agent's project, so a relative `CS_HOME` must not start from there.
        let state = setting("CS_HOME").map_or_else(|| ".clawsentry".into(), PathBuf::from);
        Ok(Self {
            state: user.join(state.strip_prefix("~").unwrap_or(&state)),
            preset: setting("CS_PRESET").map(|name| name.to_string_lossy().into_owned()),
            defer_seconds: setting("CS_DEFER_TIMEOUT_S").map(|text| text.to_string_lossy().into_owned()),
            user,
        })
    }

    pub fn new(user: PathBuf, state: PathBuf) -> Self {
        Self { user, state, preset: None, defer_seconds: None }
    }

    pub(crate) fn with_state(self, state: &Path) -> Self {
        Self { state: state.to_owned(), ..self }
    }

    /// The person's home folder.
    pub fn user(&self) -> &Path {
        &self.user
    }

    /// `~/.clawsentry` or `CS_HOME`. It may not exist yet.
    pub fn state(&self) -> &Path {
        &self.state
    }

    /// Makes sure that the state folder exists and that only its owner can enter it.
    pub fn create(&self) -> io::Result<()> {
        private::secure_folder(&self.state)
    }

    pub fn journal(&self) -> Journal {
        Journal::new(&self.state)
    }

    pub fn approvals(&self) -> Approvals {
        Approvals::new(&self.state)
    }

    /// How long this process's environment would have an ask held.
    pub fn defer_timeout(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(self.defer_seconds.as_ref()?.trim().parse().ok()?).ok()
    }

    pub fn sessions(&self) -> Sessions {
        Sessions::new(&self.state)
    }
}
