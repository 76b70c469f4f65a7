//! The local home: `~/.king-ai`, or `KING_AI_CONFIG_DIR`.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{self, Path, PathBuf};
use std::{env, io};

use kingsentry_files::{lock, private};
use kingsentry_messages::computer as say;
use kingsentry_protocol::AgentId;
use sha2::{Digest as _, Sha256};

use crate::{Holder, variables};

const USUAL: &str = ".king-ai";

#[derive(Debug, thiserror::Error)]
pub enum HomeError {
    #[error("{}", say::no_home())]
    NoHome,
    #[error("{}", say::cannot_use(.folder.display(), source))]
    Io { folder: PathBuf, source: io::Error },
    #[error("{}", say::already_running(role, .folder.display()))]
    Taken { role: &'static str, folder: PathBuf },
}

#[derive(Debug, Clone)]
pub struct Home {
    root: PathBuf,
}

/// While this lives, no other process has the same role in the home.
#[derive(Debug)]
pub struct RoleLock {
    _record: File,
    _lock: File,
}

impl Home {
    /// Touches no file.
    pub fn from_environment() -> Result<Self, HomeError> {
        let root = match variables::text(variables::CONFIG_DIR) {
            Some(text) => expand(&text),
            None => user_home()?.join(USUAL),
        };
        Ok(Self { root })
    }

    pub(crate) fn at(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    /// Makes the home, closed to everyone else.
    pub fn create(self) -> Result<Self, HomeError> {
        let create = || {
            let is_new = !self.root.exists();
            private::secure_folder(&self.root)?;
            if is_new {
                // A home inside a repository must not end up in its commits.
                fs::write(self.root.join(".gitignore"), "*\n")?;
            }
            for folder in ["agents", "sessions", "triage"] {
                private::create_folder(&self.root.join(folder))?;
            }
            self.root.canonicalize()
        };
        Ok(Self { root: create().map_err(|source| self.fault(source))? })
    }

    /// The kernel releases the lock when its holder dies.
    pub fn take(&self, role: &'static str) -> Result<RoleLock, HomeError> {
        let file = self.root.join(format!("{role}.lock"));
        let lock = lock::claim(&file).map_err(|source| self.fault(source))?;
        let lock = lock.ok_or_else(|| HomeError::Taken { role, folder: self.root.clone() })?;
        let record = Holder::record(self, role).map_err(|source| self.fault(source))?;
        Ok(RoleLock { _record: record, _lock: lock })
    }

    pub fn is_taken(&self, role: &str) -> bool {
        File::open(self.root.join(format!("{role}.lock"))).is_ok_and(|lock| lock::is_held(&lock))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// What tells this home from the person's others.
    pub fn name(&self) -> String {
        let root = real_path(&self.root);
        if user_home().is_ok_and(|user| real_path(&user.join(USUAL)) == root) {
            return "king-ai".to_owned();
        }
        format!("king-ai-{:.8x}", Sha256::digest(root.as_os_str().as_encoded_bytes()))
    }

    /// Those that have a home here.
    pub fn agents(&self) -> Vec<AgentId> {
        let folders = fs::read_dir(self.join("agents")).into_iter().flatten().flatten();
        let folders = folders.filter(|folder| folder.path().is_dir());
        let mut agents: Vec<_> =
            folders.filter_map(|folder| folder.file_name().to_str()?.parse().ok()).collect();
        agents.sort();
        agents
    }

    pub(crate) fn agent(&self, agent: &AgentId) -> PathBuf {
        self.join("agents").join(agent.as_str())
    }

    /// A folder for an engine's `PATH`, in which `king-ai` is this program.
    pub(crate) fn link_program(&self, program: &Path) -> Result<PathBuf, HomeError> {
        let folder = self.join("bin");
        let link = self.program_link();
        if link.is_symlink() {
            fs::remove_file(&link).map_err(|source| self.fault(source))?;
        }
        if link != program {
            private::create_folder(&folder)
                .and_then(|()| symlink(program, link))
                .map_err(|source| self.fault(source))?;
        }
        Ok(folder)
    }

    pub(crate) fn program_link(&self) -> PathBuf {
        self.join("bin/king-ai")
    }

    fn fault(&self, source: io::Error) -> HomeError {
        HomeError::Io { folder: self.root.clone(), source }
    }
}

pub(crate) fn user_home() -> Result<PathBuf, HomeError> {
    env::home_dir().filter(|home| home.is_absolute()).ok_or(HomeError::NoHome)
}

/// A path as a person types it in a setting, where no shell has filled in `~`.
pub(crate) fn expand(text: &str) -> PathBuf {
    match (Path::new(text).strip_prefix("~"), user_home()) {
        (Ok(rest), Ok(home)) => home.join(rest),
        _ => path::absolute(text).unwrap_or_else(|_| text.into()),
    }
}

/// `path` without links, as far as it exists.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let resolve = |above: &Path| {
        let mut real = above.canonicalize().ok()?;
        real.extend(path.strip_prefix(above).ok()?);
        Some(real)
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}
