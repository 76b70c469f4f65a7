//! The guard's program in the role of a host's shell.

use std::ffi::OsString;
use std::io::{self, Write as _};
use std::os::unix::process::CommandExt as _;
use std::process::{Command, ExitCode};
use std::{env, fmt};

use kingsentry_hosts::{Route, Script};
use kingsentry_messages::sandbox as say;
use kingsentry_sandbox::{Grant, Ticket, Tickets, launch};

use crate::masking::stream;
use crate::{Home, wording};

/// What a shell exits with when it cannot start a command.
const CANNOT_START: u8 = 126;

/// If this program was started through a route's link, it becomes the shell, or runs it and masks its
/// output. It returns `None` if it was started as itself.
pub fn run_as_shell(arguments: &[OsString]) -> Option<ExitCode> {
    let (program, arguments) = arguments.split_first()?;
    let (route, shell) = Route::started_as(program.as_ref())?;
    let home = Home::under(route.host()).map_err(io::Error::other);
    let outcome = home.and_then(|home| run(&route, shell, arguments, &home.with_state(route.state())));
    Some(outcome.unwrap_or_else(|error| {
        tell(wording::signed(&say::not_started(error.to_string()).to_string()));
        CANNOT_START.into()
    }))
}

fn run(route: &Route, name: &str, arguments: &[OsString], home: &Home) -> io::Result<ExitCode> {
    if let [flag, project] = arguments
        && flag == stream::REST_FLAG
    {
        return stream::run_rest(home, project.as_ref());
    }
    let tickets = Tickets::new(home.state());
    let here = env::current_dir().unwrap_or_default();
    let script = route.script(arguments, home.user());
    let key = match &script {
        Script::Call { command, directory, .. } => {
            Some(Tickets::key(command, directory.as_ref().unwrap_or(&here)))
        }
        Script::Ticket(key) => Some(key.clone()),
        Script::Hook | Script::Other { .. } => None,
    };
    if stream::is_unmasked()
        && let Some(project) = key.as_ref().and_then(|key| tickets.peek(key)?.masks_in)
    {
        return stream::run(&route.link(name), arguments, home, &project);
    }
    let ticket = key.and_then(|key| tickets.redeem(&key));
    Err(io::Error::other(become_shell(route, name, arguments, script, ticket, home)))
}

/// Returns only with an error. A command never runs with more than its grant because a step failed.
fn become_shell(
    route: &Route,
    name: &str,
    arguments: &[OsString],
    script: Script,
    ticket: Option<Ticket>,
    home: &Home,
) -> String {
    let mut shell = Route::real_shell(name);
    shell.env_remove(stream::MASKED_BY);
    match (&script, &ticket) {
        (Script::Ticket(_), None) => return say::ticket_gone().to_string(),
        (Script::Ticket(_), Some(ticket)) => shell.args(["-c", &ticket.command]),
        _ => shell.args(arguments),
    };
    if let Some(notice) = ticket.as_ref().and_then(|ticket| ticket.notice.as_ref()) {
        tell(notice);
    }
    let grant = match (&script, ticket) {
        (Script::Hook, _) => {
            route.mark_hook(&mut shell);
            None
        }
        (_, Some(Ticket { grant, .. })) => grant,
        (_, None) => {
            let directory = Route::project().or_else(|| env::current_dir().ok()).unwrap_or_default();
            home.default_grant(home.project(&directory), &home.policy(&directory).policy)
        }
    };
    match grant {
        Some(grant) => confine(shell, grant, script, route, home),
        None => shell.exec().to_string(),
    }
}

fn confine(mut shell: Command, mut grant: Grant, script: Script, route: &Route, home: &Home) -> String {
    match script {
        Script::Call { directory_file, .. } => grant.new_files.extend(directory_file),
        Script::Other { folder } => grant.write.extend(folder),
        Script::Ticket(_) | Script::Hook => {}
    }
    for name in route.key_variables(home.user()) {
        shell.env_remove(name);
    }
    let Err(error) = launch(&grant, &home.machine(), shell);
    error.to_string()
}

fn tell(text: impl fmt::Display) {
    let _ = writeln!(io::stderr(), "{text}");
}
