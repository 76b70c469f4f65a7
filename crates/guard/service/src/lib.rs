//! Has the system start a program at login: a systemd user unit, or a launchd agent.

mod definition;
mod manager;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub use definition::Launch;
use kingsentry_files::{private, replace};
use kingsentry_messages::{Message, service as say};
pub use manager::Manager;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", say::cannot_read(.0.display()))]
    Read(PathBuf, #[source] io::Error),
    #[error("{}", say::foreign(.0.display()))]
    Foreign(PathBuf),
    #[error("{}", say::unwritable(.0.to_string_lossy()))]
    Unwritable(OsString),
    #[error("{}", say::no_manager(.0))]
    NoManager(&'static str, #[source] io::Error),
    #[error("{}", say::refused(order, complaint))]
    Refused { order: String, complaint: String },
    #[error("{}", say::cannot_write(.0.display()))]
    Write(PathBuf, #[source] io::Error),
}

/// What a service is known by.
#[derive(Debug, Clone)]
pub struct Identity {
    /// `NAME.service` to systemd, and `dev.kingsentry.NAME` to launchd.
    pub name: String,
    pub description: &'static str,
    /// The command that installs it. A file that does not name it is someone else's.
    pub installer: &'static str,
}

impl Identity {
    fn unit(&self) -> String {
        format!("{}.service", self.name)
    }

    fn label(&self) -> String {
        format!("dev.kingsentry.{}", self.name)
    }

    fn mark(&self) -> String {
        // An XML comment cannot hold two hyphens in a row.
        format!("Written by `{}`, version 1", self.installer.replace("--", ""))
    }
}

/// One service of the person's, installed or not.
#[derive(Debug)]
pub struct Service {
    identity: Identity,
    manager: Manager,
    path: PathBuf,
    /// Where launchd puts the program's standard error, which it would otherwise drop.
    error_log: PathBuf,
    installed: Option<String>,
}

impl Service {
    pub fn find(identity: Identity, manager: Manager, user_home: &Path) -> Result<Self, Error> {
        let path = manager.file(&identity, user_home);
        let installed = path.exists().then(|| fs::read_to_string(&path)).transpose();
        let installed = installed.map_err(|error| Error::Read(path.clone(), error))?;
        if installed.as_ref().is_some_and(|text| !text.contains(&identity.mark())) {
            return Err(Error::Foreign(path));
        }
        let error_log = user_home.join(format!("Library/Logs/kingsentry/{}.log", identity.name));
        Ok(Self { identity, manager, path, error_log, installed })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_installed(&self) -> bool {
        self.installed.is_some()
    }

    pub fn is_active(&self) -> bool {
        match self.manager {
            Manager::Systemd => self.manager.order(&["is-active", &self.identity.unit()]).is_ok(),
            // A job that has ended stays on the list, with its status and without a process.
            Manager::Launchd => {
                self.job().is_ok_and(|job| job.contains("\"PID\"") || !job.contains("\"LastExitStatus\""))
            }
        }
    }

    /// "active", or "not active" with the place of its errors.
    pub fn state(&self) -> Message {
        match self.manager {
            _ if self.is_active() => say::active(),
            Manager::Systemd => say::inactive_with_journal(self.identity.unit()),
            Manager::Launchd if self.error_log.exists() => say::inactive_with_log(self.error_log.display()),
            Manager::Launchd => say::inactive(),
        }
    }

    /// What launchd knows of the service, if it is loaded.
    fn job(&self) -> Result<String, Error> {
        self.manager.ask(&["list", &self.identity.label()])
    }

    fn empty_error_log(&self) -> io::Result<()> {
        self.error_log.parent().map_or(Ok(()), private::create_folder)?;
        private::options().write(true).create(true).truncate(true).open(&self.error_log).map(drop)
    }

    /// Writes the service's file, if a manager answers. End any copy of the program that was started by
    /// hand, and then call [`Service::restart`].
    pub fn install(&mut self, launch: &Launch) -> Result<(), Error> {
        let (greeting, definition) = match self.manager {
            Manager::Systemd => ("daemon-reload", launch.unit(&self.identity)?),
            Manager::Launchd => ("list", launch.property_list(&self.identity, &self.error_log)?),
        };
        self.manager.order(&[greeting])?;
        self.write(Some(definition))
    }

    /// Starts it, now and at every login, in place of any copy that the manager runs.
    pub fn restart(&self) -> Result<(), Error> {
        match self.manager {
            Manager::Systemd => {
                self.manager.order(&["enable", &self.identity.unit()])?;
                self.manager.order(&["restart", &self.identity.unit()])
            }
            Manager::Launchd => {
                self.stop()?;
                self.empty_error_log().map_err(|error| Error::Write(self.error_log.clone(), error))?;
                self.manager.order(&["load", "-w", &self.path.to_string_lossy()])?;
                self.job().map(drop)
            }
        }
    }

    /// Stops it until the next login or [`Service::restart`].
    pub fn stop(&self) -> Result<(), Error> {
        match self.manager {
            Manager::Systemd => self.manager.order(&["stop", &self.identity.unit()]),
            Manager::Launchd if self.job().is_ok() => {
                self.manager.order(&["unload", &self.path.to_string_lossy()])
            }
            Manager::Launchd => Ok(()),
        }
    }

    /// Stops it, and removes its file.
    pub fn uninstall(&mut self) -> Result<(), Error> {
        match self.manager {
            Manager::Systemd => self.manager.order(&["disable", "--now", &self.identity.unit()])?,
            Manager::Launchd => self.stop()?,
        }
        self.write(None)
    }

    fn write(&mut self, after: Option<String>) -> Result<(), Error> {
        if after != self.installed {
            replace::user_file(&self.path, after.as_deref())
                .map_err(|error| Error::Write(self.path.clone(), error))?;
        }
        self.installed = after;
        match self.manager {
            Manager::Systemd => self.manager.order(&["daemon-reload"]),
            Manager::Launchd => Ok(()),
        }
    }
}
