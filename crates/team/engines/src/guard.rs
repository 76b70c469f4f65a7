//! Puts the guard on a run, or keeps the run from starting.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use kingsentry_hosts::{Attachment, Launcher, Readiness, Relay, Route, Run, Status};
use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Message, hooks, turn as say};
use kingsentry_protocol::{Engine, Failure, FailureCategory};

use crate::failure::Fault;
use crate::{Environment, Launch, Mode, adapter, advise};

/// The guard that judges an engine's prompts and tool calls. Its hooks inherit the engine's
/// [`Environment`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Guard {
    /// Already prepared, if it needs a spare copy.
    pub launcher: Launcher,
    /// The guard's state folder, `CS_HOME`.
    pub state: PathBuf,
}

/// Adds the guard to `command`, which has no arguments yet. Returns the file that its hooks make and,
/// unless they are reached through an installed guard, what was attached.
pub(crate) fn attach(
    launch: &Launch,
    folder: &Path,
    command: &mut Command,
) -> Result<(PathBuf, Option<Attachment>), Fault> {
    let adapter = adapter::of(launch.engine);
    let Guard { launcher, state } = &launch.guard;
    command.env("CS_HOME", state);
    let (home, refuses_tools) = (&launch.environment.home(), launch.mode == Mode::WithoutTools);
    let project_hooks = &launch.trusted().hooks;
    let run = Run { launcher, home, state, scratch: folder, refuses_tools, project_hooks };
    if let Some(route) = Route::of(adapter.host(), state) {
        if !route.is_prepared() {
            route.prepare(launcher.lasting_program())?;
        }
        route.apply(command, |name| launch.environment.get(name).map(OsStr::to_owned));
    }
    if adapter.needs_installed_guard() {
        return Ok((Relay::attach(adapter.host(), run, command)?, None));
    }
    let attachment =
        adapter.host().attach(run).map_err(|error| Fault::new(FailureCategory::Guard, &error))?;
    attachment.apply(command)?;
    Ok((attachment.beacon.clone(), Some(attachment)))
}

/// For an engine with no way to attach a hook to one run: is the guard in its settings, and does it run?
pub(crate) async fn check_installed(engine: Engine, environment: &Environment) -> Result<(), Failure> {
    let adapter = adapter::of(engine);
    if !adapter.needs_installed_guard() {
        return Ok(());
    }
    let (host, home) = (adapter.host(), environment.home());
    let failure = |detail: Message| advise(engine, FailureCategory::Guard, &detail, environment);
    let readiness = tokio::task::spawn_blocking(move || Readiness::check(host, &home, None));
    let Readiness { status, problems, next_step, .. } =
        readiness.await.map_err(|error| failure(Message::of(&error)))?;
    if status == Status::Ready {
        return Ok(());
    }
    let causes = problems.into_iter().map(|problem| problem.cause).reduce(hooks::then);
    let advised = failure(causes.unwrap_or_else(|| verbatim("")));
    let summary = say::needs_installed_guard(host.profile().title);
    let failure = Failure { engine: Some(engine), ..Failure::new(FailureCategory::Guard, &summary) };
    Err(advised.detail().iter().fold(failure.advising([next_step]), Failure::with_detail))
}
