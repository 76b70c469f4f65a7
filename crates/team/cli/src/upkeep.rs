//! `king-ai agent computer --doctor`, `--status`, `--logs` and `--stop`.

use std::io;

use anyhow::{Context as _, Result, bail, ensure};
use kingsentry_computer::doctor::{self, Examination};
use kingsentry_computer::{Daemon, Holder, Home, Log, Pulse, Settings};
use kingsentry_protocol::Engine;

use crate::{lifetime, output, serve};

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

pub(crate) fn status(home: &Home) -> Result<()> {
    let daemon = Holder::find(home, Daemon::ROLE)?.with_context(|| {
        format!(
            "no daemon is running in {}; start `king-ai up` or `king-ai agent computer`",
            home.root().display()
        )
    })?;
    output::line(format_args!("Daemon:    running as process {}", daemon.pid()))?;
    let Some(pulse) = Pulse::read(home)?.filter(|pulse| pulse.pid == daemon.pid()) else {
        return Ok(output::line("It is starting, or waiting for its server; see --logs.")?);
    };
    output::line(format_args!(
        "Version:   {}\nStarted:   {:.0}\nHeartbeat: {:.0}\nServer:    {}\nWorkspace: {}",
        pulse.version,
        pulse.started_at,
        pulse.last_heartbeat_at,
        pulse.server_url,
        pulse.capabilities.workspaces.join(", ")
    ))?;
    for status in &pulse.engines {
        let state = status.advice.as_ref().map(|advice| &advice.summary).or(status.version.as_ref());
        output::line(format_args!(
            "Engine:    {}: {}",
            status.engine,
            state.map_or("ready", String::as_str)
        ))?;
    }
    let working: Vec<_> = pulse.agents.iter().map(|agent| agent.id.as_str()).collect();
    let working = if working.is_empty() { "nobody".to_owned() } else { working.join(", ") };
    Ok(output::line(format_args!("At work:   {working}"))?)
}

pub(crate) fn logs(home: &Home) -> Result<()> {
    let log = Log::of(home);
    let tail = log.tail().with_context(|| format!("cannot read {}", log.path().display()))?;
    if tail.is_empty() {
        output::aside(format_args!("No daemon has written to {} yet.", log.path().display()));
    }
    Ok(output::print(&tail)?)
}

pub(crate) async fn stop(home: &Home) -> Result<()> {
    let Some(daemon) = Holder::find(home, Daemon::ROLE)? else {
        Daemon::end_leftovers(home).await;
        return Ok(output::line(format_args!("No daemon is running in {}.", home.root().display()))?);
    };
    // The server of `up` outlives its daemon by a moment, in which another `up` could not start.
    let server = Holder::find(home, serve::ROLE)?.filter(|server| server.pid() == daemon.pid());
    let holder = server.unwrap_or(daemon);
    holder.end().await.with_context(|| format!("cannot stop process {}", holder.pid()))?;
    Daemon::end_leftovers(home).await;
    Ok(output::line(format_args!("Stopped process {}.", holder.pid()))?)
}
