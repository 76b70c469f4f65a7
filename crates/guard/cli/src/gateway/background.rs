//! Starts and stops the gateway in the background.

use std::io::Write;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context as _, Result, bail, ensure};
use kingsentry_files::private;
use kingsentry_gateway::Running;
use kingsentry_gateway::api::Ticket;
use kingsentry_hosts::program;
use kingsentry_messages::guard_cli as say;
use kingsentry_pipeline::Home;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::Listen;
use super::client::Client;
use super::serve::chosen_token;
use crate::output::tell;

const START_PATIENCE: Duration = Duration::from_secs(20);
const STOP_PATIENCE: Duration = Duration::from_secs(5);
const BROWSER_OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

/// The gateway that is running, or else a new one.
pub(crate) fn start(home: &Home, listen: &Listen) -> Result<Running> {
    if let Some(running) = Running::find(home) {
        let url = running.url();
        ensure!(!listen.differs_from(&running), say::already_running(&url));
        ensure!(chosen_token().is_none_or(|token| token == running.token), say::other_token(&url));
        return Ok(running);
    }
    let log_path = home.state().join("gateway.log");
    let log = home
        .create()
        .and_then(|()| private::options().write(true).create(true).truncate(true).open(&log_path));
    let log = log.with_context(|| say::cannot_write(log_path.display()))?;
    let mut gateway = Command::new(program::guard()?)
        .args(listen.gateway_arguments()?)
        .arg("--detach")
        .current_dir(home.user())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(log)
        .spawn()
        .context(say::cannot_start_gateway())?;
    wait_until(START_PATIENCE, || Running::find(home).is_some() || !matches!(gateway.try_wait(), Ok(None)));
    Running::find(home).with_context(|| {
        let _ = gateway.kill();
        let log = fs::read_to_string(&log_path).unwrap_or_default();
        let cause = log.lines().last().unwrap_or("it did not answer").trim_start_matches("clawsentry: ");
        say::gateway_did_not_start(cause)
    })
}

pub(crate) fn stop(out: &mut dyn Write) -> Result<ExitCode> {
    if end(&Home::from_environment()?)? {
        tell(out, say::gateway_stopped())?;
    } else {
        tell(out, say::no_gateway())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns whether there was one to end.
pub(crate) fn end(home: &Home) -> Result<bool> {
    let Some(Running { pid, .. }) = Running::find(home) else { return Ok(false) };
    let process = Pid::from_raw(pid.get().try_into()?);
    let is_gone = || Running::find(home).is_none_or(|running| running.pid != pid);
    for signal in [Signal::SIGTERM, Signal::SIGKILL] {
        kill(process, signal).with_context(|| say::cannot_stop_gateway(&pid))?;
        if wait_until(STOP_PATIENCE, is_gone) {
            return Ok(true);
        }
    }
    bail!(say::gateway_stays(&pid))
}

pub(crate) fn open_browser(running: &Running) -> Result<()> {
    let Ticket { path } = Client::of(running).post("/approvals/ticket", &serde_json::json!({}))?;
    let mut opener = Command::new(BROWSER_OPENER);
    opener.arg(running.url() + &path).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    opener.spawn().with_context(|| say::no_browser(BROWSER_OPENER)).map(drop)
}

fn wait_until(patience: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + patience;
    while !condition() {
        if Instant::now() > deadline {
            return false;
        }
        thread::sleep(Duration::from_millis(10));
    }
    true
}
