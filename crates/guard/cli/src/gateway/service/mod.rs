//! `service`: has the system start the gateway at login.

mod definition;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use anyhow::{Context as _, Result, ensure};
use clap::{Args, Subcommand, ValueEnum};
use definition::{LABEL, Launch, MARK, UNIT};
use kingsentry_gateway::Running;
use kingsentry_hosts::Change;
use kingsentry_pipeline::Home;

use super::{Listen, background};

#[derive(Debug, Args)]
pub(crate) struct Service {
    #[command(subcommand)]
    action: Action,
    /// The service manager, if not this system's own
    #[arg(long, global = true, hide = true, value_enum, default_value_t = Manager::NATIVE)]
    manager: Manager,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Start the gateway now and at every login
    Install(Listen),
    /// Stop that, and remove its file
    Uninstall,
    /// Show whether it is installed and running
    Status,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Manager {
    Systemd,
    Launchd,
}

impl Service {
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        let (home, manager) = (Home::from_environment()?, self.manager);
        let path = manager.file(home.user());
        let installed = path.exists().then(|| fs::read_to_string(&path)).transpose();
        let installed = installed.with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(
            installed.as_ref().is_none_or(|text| text.contains(MARK)),
            "{} was not written by this program, and is left alone",
            path.display()
        );
        match (self.action, installed) {
            (Action::Install(listen), before) => {
                let launch = Launch::new(&home, &listen)?;
                let after =
                    Some(if manager == Manager::Systemd { launch.unit() } else { launch.property_list() });
                manager.install(&Change { path: path.clone(), before, after }, &home)?;
                writeln!(out, "Installed {}. `clawsentry start` prints the login link.", path.display())?;
            }
            (Action::Uninstall, before @ Some(_)) => {
                manager.uninstall(&Change { path: path.clone(), before, after: None })?;
                writeln!(out, "Removed {}. The hooks go on guarding.", path.display())?;
            }
            (Action::Status, Some(_)) => {
                let state = if manager.is_active() { "active" } else { "not active" };
                writeln!(out, "The service is installed in {}, and is {state}.", path.display())?;
                match Running::find(&home) {
                    Some(running) => writeln!(out, "The gateway is running on {}.", running.url())?,
                    None => writeln!(out, "No gateway is running.")?,
                }
            }
            (Action::Uninstall | Action::Status, None) => writeln!(out, "The service is not installed.")?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Manager {
    const NATIVE: Self = if cfg!(target_os = "macos") { Self::Launchd } else { Self::Systemd };

    fn file(self, home: &Path) -> PathBuf {
        match self {
            Self::Systemd => {
                let moved =
                    env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
                moved.unwrap_or_else(|| home.join(".config")).join("systemd/user").join(UNIT)
            }
            Self::Launchd => home.join(format!("Library/LaunchAgents/{LABEL}.plist")),
        }
    }

    fn install(self, change: &Change, home: &Home) -> Result<()> {
        // With no manager to answer, nothing is written and a running gateway is left alone.
        self.order(if self == Self::Systemd { &["daemon-reload"] } else { &["list"] })?;
        change.apply()?;
        background::end(home)?;
        match self {
            Self::Systemd => [&["daemon-reload"][..], &["enable", UNIT], &["restart", UNIT]]
                .into_iter()
                .try_for_each(|order| self.order(order)),
            Self::Launchd => {
                // It fails if the job is not loaded.
                let _ = self.order(&["unload", &change.path.to_string_lossy()]);
                self.order(&["load", "-w", &change.path.to_string_lossy()])
            }
        }
    }

    fn uninstall(self, change: &Change) -> Result<()> {
        match self {
            Self::Systemd => self.order(&["disable", "--now", UNIT])?,
            Self::Launchd => self.order(&["unload", &change.path.to_string_lossy()])?,
        }
        change.apply()?;
        if self == Self::Systemd { self.order(&["daemon-reload"]) } else { Ok(()) }
    }

    fn is_active(self) -> bool {
        self.order(&if self == Self::Systemd { ["is-active", UNIT] } else { ["list", LABEL] }).is_ok()
    }

    fn order(self, words: &[&str]) -> Result<()> {
        let (program, scope) =
            if self == Self::Systemd { ("systemctl", Some("--user")) } else { ("launchctl", None) };
        let output = Command::new(program).args(scope).args(words).stdin(Stdio::null()).output();
        let output =
            output.with_context(|| format!("cannot run {program}; `clawsentry start` needs no service"))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "`{program} {}` failed: {}", words.join(" "), complaint.trim());
        Ok(())
    }
}
