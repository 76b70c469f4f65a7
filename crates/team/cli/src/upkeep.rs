//! `king-ai agent computer --doctor`, `--status`, `--watch`, `--logs` and `--stop`.

use std::fmt::Write as _;
use std::io::{self, IsTerminal as _, Write as _};
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use kingsentry_computer::doctor::{self, Examination};
use kingsentry_computer::{Daemon, Holder, Home, Log, Pulse, Settings};
use kingsentry_protocol::Engine;
use kingsentry_service::Service;

use crate::{lifetime, output, serve};

const WATCH_INTERVAL: Duration = Duration::from_secs(2);
const FOLLOW_INTERVAL: Duration = Duration::from_millis(250);
const CLEAR_SCREEN: &str = "\u{1b}[H\u{1b}[2J";

pub(crate) async fn doctor(home: Home, engine: Option<Engine>, allows_http: bool) -> Result<()> {
    let (settings, home) = (Settings::from_environment(engine)?, home.create()?);
    let end = lifetime::asked_to_end()?;
    output::aside("Trying each engine with one small turn. This can take a minute or two.");
    let engines = tokio::select! {
        engines = doctor::engines(&home, &settings) => engines,
        () = end => bail!("the checks were interrupted"),
    };
    engines.iter().try_for_each(show)?;
    show(&doctor::server(&home, allows_http).await)?;
    let ready: Vec<_> =
        engines.iter().filter(|engine| engine.problem.is_none()).map(|engine| engine.subject).collect();
    ensure!(!ready.is_empty(), "no engine passed; one is enough");
    Ok(output::line(format_args!("Ready: {}", ready.join(", ")))?)
}

fn show(examination: &Examination) -> io::Result<()> {
    output::line(examination.subject)?;
    for (check, finding) in &examination.passed {
        output::line(format_args!("  ok    {check:8} {finding}"))?;
    }
    let Some(problem) = &examination.problem else { return Ok(()) };
    output::line(format_args!("  FAIL  {:8} {}", problem.check, problem.cause.replace('\n', " ")))?;
    problem.fixes.iter().try_for_each(|fix| output::line(format_args!("        fix:     {fix}")))
}

pub(crate) fn status(home: &Home, service: Option<&Service>) -> Result<()> {
    output::print(&service_line(service))?;
    Ok(output::print(&daemon_lines(home)?)?)
}

/// On a terminal each status replaces the last. Elsewhere it is added, when it has changed.
pub(crate) async fn watch(home: &Home, service: Option<&Service>) -> Result<()> {
    let mut shown = String::new();
    repeat(WATCH_INTERVAL, || {
        let status = service_line(service) + &daemon_lines(home).unwrap_or_else(|error| format!("{error}\n"));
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

fn service_line(service: Option<&Service>) -> String {
    let Some(service) = service else { return String::new() };
    let state = service.state();
    format!("Service:   {state}, in {}\n", service.path().display())
}

fn daemon_lines(home: &Home) -> Result<String> {
    let daemon = Holder::find(home, Daemon::ROLE)?.with_context(|| {
        format!(
            "no daemon is running in {}; start `king-ai up` or `king-ai agent computer`",
            home.root().display()
        )
    })?;
    let mut text = format!("Daemon:    running as process {}\n", daemon.pid());
    let Some(pulse) = Pulse::read(home)?.filter(|pulse| pulse.pid == daemon.pid()) else {
        return Ok(text + "It is starting, or waiting for its server; see --logs.\n");
    };
    let folders: Vec<_> =
        pulse.capabilities.workspaces.iter().map(|folder| folder.to_string_lossy()).collect();
    writeln!(
        text,
        "Version:   {}\nStarted:   {:.0}\nHeartbeat: {:.0}\nServer:    {}\nWorkspace: {}",
        pulse.version,
        pulse.started_at,
        pulse.last_heartbeat_at,
        pulse.server_url,
        folders.join(", ")
    )?;
    for status in &pulse.engines {
        let state = status.advice.as_ref().map(|advice| &advice.summary).or(status.version.as_ref());
        writeln!(text, "Engine:    {}: {}", status.engine, state.map_or("ready", String::as_str))?;
    }
    if let Some(tokens) = pulse.token_budget {
        writeln!(text, "Budget:    {tokens} tokens a day for each agent without its own")?;
    }
    let working: Vec<_> = pulse.agents.iter().map(|agent| agent.id.as_str()).collect();
    writeln!(
        text,
        "At work:   {}",
        if working.is_empty() { "nobody".to_owned() } else { working.join(", ") }
    )?;
    for warning in &pulse.warnings {
        writeln!(text, "Warning:   {warning}")?;
    }
    Ok(text)
}

pub(crate) async fn logs(home: &Home, follows: bool) -> Result<()> {
    let log = Log::of(home);
    let (tail, mut follower) =
        log.follow().with_context(|| format!("cannot read {}", log.path().display()))?;
    if tail.is_empty() {
        output::aside(format_args!("No daemon has written to {} yet.", log.path().display()));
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
        Some(pid) => output::line(format_args!("Stopped process {pid}.")),
        None => output::line(format_args!("No daemon is running in {}.", home.root().display())),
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
        daemon.end().await.with_context(|| format!("cannot stop process {}", daemon.pid()))?;
    }
    Daemon::end_leftovers(home).await;
    Ok(holder.map(|holder| holder.pid()))
}
