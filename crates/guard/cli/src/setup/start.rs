//! `clawsentry start`: finds the coding CLIs on this machine, guards them and starts the gateway.

use std::io::{self, IsTerminal as _, Stdout, Write};
use std::path;
use std::process::ExitCode;

use kingsentry_hosts::{Host, Readiness, Status};
use kingsentry_messages::{setup as say, uninstall};
use kingsentry_pipeline::Home;

use super::init::set_up;
use super::integrations::Report;
use super::sandbox::agrees;
use crate::gateway::{Listen, Watch, background};
use crate::output::{tell, tell_line, warn};

#[derive(Debug, clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "these are independent flags")]
pub(crate) struct Start {
    /// Only these CLIs, whether or not they are on PATH
    #[arg(long, alias = "frameworks", value_delimiter = ',', value_parser = super::frameworks(), ignore_case = true)]
    framework: Vec<Host>,
    /// Guard them without asking
    #[arg(long)]
    setup: bool,
    /// Also make each CLI's plain name start it in the sandbox, where that takes a shell alias
    #[arg(long)]
    alias: bool,
    /// Return once the gateway runs, without the live view
    #[arg(long)]
    no_watch: bool,
    /// Only guard the CLIs, and start no gateway
    #[arg(long, conflicts_with_all = ["open_browser", "interactive"])]
    no_gateway: bool,
    /// Open the dashboard
    #[arg(long)]
    open_browser: bool,
    /// Answer approvals in the live view
    #[arg(short, long, conflicts_with = "no_watch")]
    interactive: bool,
    #[command(flatten)]
    listen: Listen,
}

impl Start {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let home = Home::from_environment()?;
        let out = &mut io::stdout();
        let code = self.guard_hosts(&home, out)?;
        crate::replay::offer(out, &home)?;
        if self.no_gateway {
            return Ok(code);
        }
        let running = background::start(&home, &self.listen)?;
        tell(out, say::started(running.login_link()))?;
        if self.open_browser
            && let Err(error) = background::open_browser(&running)
        {
            warn(format_args!("{error:#}"));
        }
        // The live view would scroll a failure out of sight.
        if self.no_watch || code != ExitCode::SUCCESS {
            Ok(code)
        } else {
            Watch::new(self.interactive).run(out)
        }
    }

    fn guard_hosts(&self, home: &Home, out: &mut Stdout) -> anyhow::Result<ExitCode> {
        let mut hosts =
            if self.framework.is_empty() { super::hosts_on_path(home) } else { self.framework.clone() };
        let successor = hosts.iter().find_map(|host| super::successor_on_path(*host, home));
        if let Some(successor) = successor.filter(|successor| !hosts.contains(successor)) {
            tell_line(out, uninstall::includes_kimi_code())?;
            hosts.push(successor);
        }
        if hosts.is_empty() {
            suggest_installing(out)?;
        } else if hosts.contains(&Host::A3S_CODE) {
            crate::ahp::advise(out)?;
            hosts.retain(|host| *host != Host::A3S_CODE);
        }
        if hosts.is_empty() {
            return Ok(ExitCode::SUCCESS);
        }

        let mut has_failed = false;
        for &host in &hosts {
            // One CLI's broken config is no reason to leave the others unguarded.
            if (self.setup || agrees_to_guard(out, host, home)?)
                && let Err(error) =
                    set_up(out, host, &path::absolute(host.folder(home.user()))?, home, self.alias)
            {
                warn(format_args!("{error:#}"));
                has_failed = true;
            }
        }
        let report = Report::gather(home, &hosts);
        report.print(out)?;
        has_failed |= self.setup && report.hosts.iter().any(|host| host.status != Status::Ready);
        Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

fn suggest_installing(out: &mut impl Write) -> io::Result<()> {
    tell(out, say::no_cli())?;
    for profile in Host::ALL.map(Host::profile) {
        writeln!(out, "  {:<11} {}", profile.title, profile.install_command)?;
    }
    tell(out, say::try_explain())
}

/// Asks only on a terminal, and only about a CLI that is not guarded yet.
fn agrees_to_guard(out: &mut impl Write, host: Host, home: &Home) -> io::Result<bool> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Ok(false);
    }
    let Readiness { status: Status::NeedsAttention, checks, .. } = Readiness::check(host, home.user(), None)
    else {
        return Ok(false);
    };
    agrees(out, &say::ask_to_guard(host.profile().title, &checks.config_path))
}
