//! A command that a supervisor runs on an agent's work, such as the project's tests.

use std::io;
use std::path::{Path, PathBuf};

use kingsentry_hosts::{Host, Route};
use kingsentry_judge::Preset;
use kingsentry_messages::sandbox as say;
use kingsentry_sandbox::{Grant, Ticket, Tickets, can_confine};

use crate::Home;

/// How to start it. It can be started once.
#[derive(Debug)]
pub struct ConfinedCommand {
    pub launcher: PathBuf,
    pub arguments: [String; 2],
    /// The variables that may hold a model's key, which the caller leaves out.
    pub withheld: Vec<String>,
    /// False if the person has turned the sandbox off, or the kernel has none.
    pub is_confined: bool,
}

impl Home {
    /// `line` gets what an agent's unread code gets in `project`. `guarded` is hidden from it as
    /// well, such as the supervisor's own state, and `guard` is the guard's program.
    pub fn confine_command(
        &self,
        line: &str,
        project: &Path,
        guarded: Vec<PathBuf>,
        guard: &Path,
    ) -> io::Result<ConfinedCommand> {
        let policy = self.policy(project).policy;
        if policy.preset() == Preset::Strict && !can_confine(self.state()) {
            return Err(io::Error::other(say::required().to_string()));
        }
        let grant = self.default_grant(self.project(project), &policy);
        let grant = grant.map(|grant| Grant { guarded, ..grant });

        // Any host's launcher redeems a ticket that is named to it.
        let routes: Vec<_> = Host::ALL.into_iter().filter_map(|host| Route::of(host, self.state())).collect();
        let route = routes.iter().min_by_key(|route| !route.is_prepared()).ok_or(io::ErrorKind::NotFound)?;
        if !route.is_prepared() {
            route.prepare(guard)?;
        }
        let (key, is_confined) = (Tickets::key(&format!("supervisor {line}"), project), grant.is_some());
        let mut ticket = Ticket::new(line, grant);
        // Its output is stored, and may be given to a model.
        ticket.masks_in = Some(self.project(project));
        Tickets::new(self.state()).issue(&key, &ticket)?;
        Ok(ConfinedCommand {
            launcher: route.link("bash"),
            arguments: Route::ticket_arguments(key),
            withheld: routes.iter().flat_map(|route| route.key_variables(self.user())).collect(),
            is_confined,
        })
    }
}
