//! The system's service managers.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Error, Identity};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Manager {
    Systemd,
    Launchd,
}

impl Manager {
    pub const NATIVE: Self = if cfg!(target_os = "macos") { Self::Launchd } else { Self::Systemd };

    pub(crate) fn file(self, identity: &Identity, user_home: &Path) -> PathBuf {
        match self {
            Self::Systemd => {
                let moved =
                    env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
                moved.unwrap_or_else(|| user_home.join(".config")).join("systemd/user").join(identity.unit())
            }
            Self::Launchd => user_home.join(format!("Library/LaunchAgents/{}.plist", identity.label())),
        }
    }

    pub(crate) fn order(self, words: &[&str]) -> Result<(), Error> {
        self.ask(words).map(drop)
    }

    /// What the manager prints.
    pub(crate) fn ask(self, words: &[&str]) -> Result<String, Error> {
        let (program, scope) =
            if self == Self::Systemd { ("systemctl", Some("--user")) } else { ("launchctl", None) };
        let output = Command::new(program).args(scope).args(words).stdin(Stdio::null()).output();
        let output = output.map_err(|error| Error::NoManager(program, error))?;
        let complaint = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        // `launchctl load` exits with 0 when it fails.
        if output.status.success() && !complaint.contains("Load failed") {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        Err(Error::Refused { order: format!("{program} {}", words.join(" ")), complaint })
    }
}
