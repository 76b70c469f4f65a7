//! `clawsentry start`: finds the coding CLIs on this machine and guards them.

use std::io::{self, IsTerminal as _, Write};
use std::path;
use std::process::ExitCode;

use kingsentry_hosts::{Host, Readiness, Status};
use kingsentry_pipeline::Home;

use super::init::set_up;
use super::integrations::Report;
use crate::output::warn;

#[derive(Debug, clap::Args)]
pub struct Start {
    /// Only this CLI, whether or not it is on PATH
    #[arg(long, value_parser = super::framework_parser(), ignore_case = true)]
    framework: Option<Host>,
    /// Guard them without asking
    #[arg(long)]
    setup: bool,
    /// Return once set-up is done, as this command always does
    #[arg(long)]
    no_watch: bool,
}

impl Start {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let home = Home::from_environment()?;
        let out = &mut io::stdout().lock();
        let hosts = self.framework.map_or_else(|| super::hosts_on_path(&home), |host| vec![host]);
        if hosts.is_empty() {
            suggest_installing(out)?;
            return Ok(ExitCode::SUCCESS);
        }

        let mut has_failed = false;
        for &host in &hosts {
            // One CLI's broken config is no reason to leave the others unguarded.
            if (self.setup || agrees_to_guard(out, host, &home)?)
                && let Err(error) = set_up(out, host, &path::absolute(host.folder(home.user()))?, &home)
            {
                warn(format_args!("{error:#}"));
                has_failed = true;
            }
        }
        let report = Report::gather(&home, &hosts);
        report.print(out)?;
        has_failed |= self.setup && report.hosts.iter().any(|host| host.status != Status::Ready);
        Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

fn suggest_installing(out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "No supported coding CLI is on PATH. Install one, then run this again:\n")?;
    for profile in Host::ALL.map(Host::profile) {
        writeln!(out, "  {:<10} {}", profile.title, profile.install_command)?;
    }
    writeln!(out, "\nTo see the guard judge a command meanwhile: clawsentry explain 'git reset --hard'")
}

/// Asks only on a terminal, and only about a CLI that is not guarded yet.
fn agrees_to_guard(out: &mut impl Write, host: Host, home: &Home) -> io::Result<bool> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Ok(false);
    }
    let Readiness { status: Status::NeedsAttention, checks, .. } = Readiness::check(host, home.user(), None) else {
        return Ok(false);
    };
    write!(out, "Guard {}? This adds hooks to {}. [Y/n] ", host.profile().title, checks.config_path)?;
    out.flush()?;
    let answer = io::stdin().lines().next().transpose()?;
    Ok(answer.is_some_and(|answer| ["", "y", "yes"].contains(&answer.trim().to_lowercase().as_str())))
}
