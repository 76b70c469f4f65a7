//! `king-ai agent computer --doctor`, `--status`, `--watch`, `--logs` and `--stop`.

use std::io::{self, IsTerminal as _, Write as _};
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use kingsentry_computer::doctor::{self, Examination};
use kingsentry_computer::{Daemon, Holder, Home, Log, Pulse, Settings};
use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Message, team_cli as say};
use kingsentry_protocol::{Engine, Failure};
use kingsentry_service::Service;

use crate::{lifetime, output, serve};

const WATCH_INTERVAL: Duration = Duration::from_secs(2);
const FOLLOW_INTERVAL: Duration = Duration::from_millis(250);
const CLEAR_SCREEN: &str = "\u{1b}[H\u{1b}[2J";

pub(crate) async fn doctor(home: Home, engine: Option<Engine>, allows_http: bool) -> Result<()> {
    let (settings, home) = (Settings::from_environment(engine)?, home.create()?);
    let end = lifetime::asked_to_end()?;
    output::aside(say::trying_engines());
    let engines = tokio::select! {
        engines = doctor::engines(&home, &settings) => engines,
        () = end => bail!(say::checks_interrupted()),
    };
    engines.iter().try_for_each(show)?;
    show(&doctor::server(&home, allows_http).await)?;
    let ready: Vec<_> =
        engines.iter().filter(|engine| engine.problem.is_none()).map(|engine| engine.subject).collect();
    ensure!(!ready.is_empty(), say::no_engine_passed());
    Ok(output::line(say::ready_engines(ready.join(", ")))?)
}

fn show(examination: &Examination) -> io::Result<()> {
    output::line(examination.subject)?;
    for (check, finding) in &examination.passed {
        output::line(say::passed(check, finding))?;
    }
    let Some(problem) = &examination.problem else { return Ok(()) };
    output::line(say::check_failed(
        problem.check,
        problem.cause.render(output::language()).replace('\n', " "),
    ))?;
    problem.fixes.iter().try_for_each(|fix| output::line(say::fix(fix)))
}

pub(crate) fn status(home: &Home, service: Option<&Service>) -> Result<()> {
    service.map(service_line).map(output::line).transpose()?;
    Ok(daemon_lines(home)?.iter().try_for_each(output::line)?)
}

/// On a terminal each status replaces the last. Elsewhere it is added, when it has changed.
pub(crate) async fn watch(home: &Home, service: Option<&Service>) -> Result<()> {
    let mut shown = String::new();
    repeat(WATCH_INTERVAL, || {
        let daemon = daemon_lines(home).unwrap_or_else(|error| vec![Message::of(&error)]);
        let lines = service.map(service_line).into_iter().chain(daemon);
        let status: String = lines.map(|line| output::in_language(line) + "\n").collect();
        if status != shown {
            let divider = if io::stdout().is_terminal() { CLEAR_SCREEN } else { "\n" };
            io::stdout().write_all(divider.as_bytes())?;
            output::print(&status)?;
            shown = status;
        }
        Ok(())
    })
    .await
}

fn service_line(service: &Service) -> Message {
    say::service_state(service.state(), service.path().display())
}

fn daemon_lines(home: &Home) -> Result<Vec<Message>> {
    let daemon = Holder::find(home, Daemon::ROLE)?.with_context(|| say::no_daemon(home.root().display()))?;
    let mut lines = vec![say::daemon(daemon.pid())];
    let Some(pulse) = Pulse::read(home)?.filter(|pulse| pulse.pid == daemon.pid()) else {
        lines.push(say::starting());
        return Ok(lines);
    };
    let folders: Vec<_> =
        pulse.capabilities.workspaces.iter().map(|folder| folder.to_string_lossy()).collect();
    lines.push(say::vitals(
        &pulse.version,
        format!("{:.0}", pulse.started_at),
        format!("{:.0}", pulse.last_heartbeat_at),
        &pulse.server_url,
        folders.join(", "),
    ));
    for status in &pulse.engines {
        let version = || status.version.as_ref().map_or_else(say::ready, verbatim);
        let state = status.advice.as_ref().map_or_else(version, Failure::summary);
        lines.push(say::engine(&status.engine, state));
    }
    if let Some(tokens) = pulse.token_budget {
        lines.push(say::budget(tokens));
    }
    let working: Vec<_> = pulse.agents.iter().map(|agent| agent.id.as_str()).collect();
    lines.push(say::at_work(if working.is_empty() { say::nobody() } else { verbatim(working.join(", ")) }));
    for warning in &pulse.warnings {
        lines.push(say::warning(pulse.zh.message(warning)));
    }
    Ok(lines)
}

pub(crate) async fn logs(home: &Home, follows: bool) -> Result<()> {
    let log = Log::of(home);
    let (tail, mut follower) = log.follow().with_context(|| say::cannot_read(log.path().display()))?;
    if tail.is_empty() {
        output::aside(say::empty_log(log.path().display()));
    }
    output::print(&tail)?;
    if follows { repeat(FOLLOW_INTERVAL, || output::print(&follower.more()?)).await } else { Ok(()) }
}

/// Until it fails or the process is ended.
async fn repeat(interval: Duration, mut work: impl FnMut() -> io::Result<()>) -> Result<()> {
    loop {
        work()?;
        tokio::time::sleep(interval).await;
    }
}

pub(crate) async fn stop(home: &Home) -> Result<()> {
    Ok(match end_daemon(home).await? {
        Some(pid) => output::line(say::stopped_process(pid)),
        None => output::line(say::nothing_to_stop(home.root().display())),
    }?)
}

/// Returns the process that it ended, if one was running.
pub(crate) async fn end_daemon(home: &Home) -> Result<Option<u32>> {
    let mut holder = Holder::find(home, Daemon::ROLE)?;
    if let Some(daemon) = &mut holder {
        // The server of `up` outlives its daemon by a moment, in which another `up` could not start.
        if let Some(server) = Holder::find(home, serve::ROLE)?.filter(|server| server.pid() == daemon.pid()) {
            *daemon = server;
        }
        daemon.end().await.with_context(|| say::cannot_stop(daemon.pid()))?;
    }
    Daemon::end_leftovers(home).await;
    Ok(holder.map(|holder| holder.pid()))
}
