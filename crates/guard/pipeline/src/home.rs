//! Where the guard keeps its state.

use std::fs::{self, DirBuilder, Permissions};
use std::os::unix::fs::{DirBuilderExt as _, PermissionsExt as _};
use std::path::{self, Path, PathBuf};
use std::{env, io};

/// The guard's state folder, and the settings that the environment gives it.
#[derive(Debug, Clone)]
pub struct Home {
    user: PathBuf,
    state: PathBuf,
    /// `CS_PRESET` as it was typed.
    pub(crate) preset: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot find your home folder; set HOME")]
pub struct NoHome;

impl Home {
    /// Reads `HOME`, `CS_HOME` and `CS_PRESET`. Touches no file.
    pub fn from_environment() -> Result<Self, NoHome> {
        let setting = |name| env::var_os(name).filter(|value| !value.is_empty());
        let user = env::home_dir().filter(|home| home.is_absolute()).ok_or(NoHome)?;
        // A hook runs in the agent's project, so a relative `CS_HOME` must not start from there.
        let state = setting("CS_HOME").map(PathBuf::from).map(|folder| {
            let folder = user.join(folder.strip_prefix("~").unwrap_or(&folder));
            path::absolute(&folder).unwrap_or(folder)
        });
        Ok(Self {
            state: state.unwrap_or_else(|| user.join(".clawsentry")),
            preset: setting("CS_PRESET").map(|name| name.to_string_lossy().into_owned()),
            user,
        })
    }

    pub fn new(user: PathBuf, state: PathBuf) -> Self {
        Self { user, state, preset: None }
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
        DirBuilder::new().recursive(true).mode(0o700).create(&self.state)?;
        fs::set_permissions(&self.state, Permissions::from_mode(0o700))
    }
}
