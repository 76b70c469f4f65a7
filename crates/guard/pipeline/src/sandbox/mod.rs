//! The sandbox's step: a ticket for each shell call that is about to run, and a word to the agent
//! when a command has failed on something that was withheld.

mod command;
mod launcher;
mod notice;
mod self_test;

use std::path::{Path, PathBuf};
use std::{fs, io};

use kingsentry_files::private;
use kingsentry_hosts::program::is_packaged;
use kingsentry_hosts::{Event, EventKind, Host, Reach, Reply, Route, footprints};
use kingsentry_journal::{UntoldFinding, Waiver};
use kingsentry_judge::{Action, Policy, Preset, Risk, SandboxPolicy};
use kingsentry_messages::{Message, sandbox as say};
use kingsentry_sandbox::{
    Call, Grant, Machine, Ticket, Tickets, can_confine, misplaced_program, remove_placeholders,
    remove_unused_folders, runs_foreign_code,
};

pub use self::command::ConfinedCommand;
pub use self::launcher::run_as_shell;
pub use self::self_test::{Confinement, SandboxState};
use crate::assessment::Assessment;
use crate::judged_event::JudgedEvent;
use crate::{Guard, Home, wording};

/// The sandbox's part of a [`JudgedEvent`].
#[derive(Debug)]
pub(crate) struct Sandboxing {
    policy: Policy,
    /// Nothing that the hook answers is enforced.
    is_observing: bool,
    /// `None` unless the event is a shell call that may run.
    pub(crate) is_confined: Option<bool>,
    /// It replaces a reply that lets things go on.
    reply: Option<Reply>,
}

impl Sandboxing {
    pub(crate) fn new(policy: Policy, is_observing: bool) -> Self {
        Self { policy, is_observing, is_confined: None, reply: None }
    }

    pub(crate) fn policy(&self) -> &Policy {
        &self.policy
    }
}

impl Guard {
    /// Comes after the person's answer, which decides the grant.
    pub(crate) fn confine(&self, judged: &mut JudgedEvent) {
        let Some(route) = Route::of(judged.event.host, self.home().state()) else { return };
        let tickets = Tickets::new(self.home().state());
        match judged.event.kind {
            EventKind::ToolCall => {
                if let Err(error) = self.issue_ticket(judged, &route, &tickets) {
                    judged.problems.push(format!("cannot leave the sandbox a ticket: {error}"));
                }
            }
            EventKind::ToolResult => self.explain_block(judged, &route, &tickets),
            EventKind::Stop => {
                tickets.remove_expired();
                remove_unused_folders(self.home().user(), self.home().state());
                // A supervisor shows the failed command, and its turn is not made longer for one.
                if self.assignment.is_none() {
                    self.pass_on_notice(judged);
                }
            }
            EventKind::Prompt | EventKind::Lifecycle => {}
        }
    }

    fn issue_ticket(&self, judged: &mut JudgedEvent, route: &Route, tickets: &Tickets) -> io::Result<()> {
        let event = std::sync::Arc::clone(&judged.event);
        let Some((written, directory)) = shell_call(&event, &event.actions, &judged.directory) else {
            return Ok(());
        };
        let (command, is_approved) = match judged.reply() {
            Reply::Allow => (written.to_owned(), judged.waived == Some(Waiver::Approved)),
            Reply::Rewrite { command, .. } if event.capabilities().rewrites => (command, false),
            // The host runs it only if the person says yes in its own dialog.
            Reply::Ask { .. } if event.asks() => (written.to_owned(), true),
            _ => return Ok(()),
        };
        judged.sandboxing.is_confined = Some(false);
        let policy = judged.sandboxing.policy.sandbox(self.home().user(), judged.judgement.project());
        let is_enforced = policy.enabled && !judged.sandboxing.is_observing && self.home().paused().is_none();
        if is_enforced && !can_confine(self.home().state()) {
            return self.do_without(judged);
        }
        let reach = route.reach(&event, self.home().user(), || runs_foreign_code(&judged.judgement));
        match &reach {
            Reach::Diverted(file) if is_enforced => {
                judged.refuse(say::diverted(file.display()));
                return Ok(());
            }
            Reach::No | Reach::Diverted(_) => return Ok(()),
            Reach::Yes | Reach::ByPrefix => {}
        }

        let grant = if is_enforced { self.grant(judged, &policy, is_approved) } else { None };
        let is_confined = grant.is_some();
        let mut ticket = Ticket::new(&command, grant);
        ticket.masks_in = self.project_to_mask(judged).filter(|_| !judged.sandboxing.is_observing);
        let misplaced = misplaced_program(&judged.judgement).filter(|_| is_confined);
        let misplaced = misplaced.map(|program| wording::signed(&say::needs_own_call(program).to_string()));
        ticket.notice =
            self.take_notice(&event).into_iter().chain(misplaced).reduce(|all, next| all + "\n" + &next);
        if reach == Reach::Yes {
            // Without its ticket the command still runs, under the default grant.
            judged.sandboxing.is_confined = Some(is_enforced);
            tickets.issue(&Tickets::key(&command, &directory), &ticket)?;
        } else if is_confined {
            let key = own_key(&event, &directory);
            let command = route.prefixed(&key, &command)?;
            if let Err(error) = tickets.issue(&key, &ticket) {
                judged.refuse(say::no_ticket(error.to_string()));
                return Err(error);
            }
            judged.sandboxing.reply = Some(Reply::Rewrite { command, reason: String::new() });
        }
        judged.sandboxing.is_confined = Some(is_confined);
        Ok(())
    }

    /// `None` lets the call run unconfined.
    fn grant(&self, judged: &JudgedEvent, policy: &SandboxPolicy, is_approved: bool) -> Option<Grant> {
        // The person has approved a call that could not be judged.
        if judged.judgement.project().as_os_str().is_empty() {
            return None;
        }
        let home = fs::canonicalize(self.home().user()).unwrap_or_else(|_| self.home().user().to_owned());
        let call = Call {
            judgement: &judged.judgement,
            policy,
            home: &home,
            is_approved,
            shares_repository: self.assignment.is_some(),
        };
        let mut grant = Grant::for_call(call)?;
        // Hooks run these unconfined, and npx, uv and pipx keep them in folders that commands may write to.
        grant.read_only.extend(self.own_paths().iter().filter(|path| is_packaged(path)).cloned());
        Some(self.with_assignment(grant))
    }

    fn with_assignment(&self, mut grant: Grant) -> Grant {
        if let Some(assignment) = &self.assignment {
            grant.write.extend(assignment.own_folders.iter().cloned());
            let is_in_own_folder =
                |path: &PathBuf| assignment.own_folders.iter().any(|own| path.starts_with(own));
            let (settings, state): (Vec<_>, _) =
                assignment.guarded.iter().cloned().partition(is_in_own_folder);
            grant.read_only.extend(settings);
            grant.guarded = state;
        }
        grant
    }

    /// On a kernel that cannot confine. The person hears of it once, at the end of a turn.
    fn do_without(&self, judged: &mut JudgedEvent) -> io::Result<()> {
        if judged.sandboxing.policy.preset() == Preset::Strict {
            judged.refuse(say::required());
        } else if let Some(session) =
            judged.session.as_ref().filter(|_| self.home().state().join("sandbox").exists())
            && private::create_new(&self.home().state().join("sandbox/told-unavailable")).is_ok()
        {
            let text = say::unavailable().to_string();
            session.update(|state| {
                state.add_untold(UntoldFinding { rule: "sandbox.off".to_owned(), risk: Risk::Low, text });
            })?;
        }
        Ok(())
    }
}

impl JudgedEvent {
    fn refuse(&mut self, cause: Message) {
        self.assessment = Assessment::denial(cause);
        (self.waived, self.approval, self.sandboxing.is_confined) = (None, None, None);
    }
}

/// The command among `actions` and the directory that it starts in, if the tool is a shell.
fn shell_call<'a>(event: &Event, actions: &'a [Action], session: &Path) -> Option<(&'a str, PathBuf)> {
    actions.iter().filter(|_| event.tool.as_deref() == Some("bash")).find_map(|action| match action {
        Action::Shell { command, directory } | Action::InteractiveShell { command, directory } => {
            Some((command.as_str(), session.join(directory.as_deref().unwrap_or(Path::new("")))))
        }
        _ => None,
    })
}

/// For a ticket that the command line names. It is that call's alone, so it can go when the call ends.
fn own_key(event: &Event, directory: &Path) -> String {
    let command = crate::call::argument(event, "command");
    Tickets::key(&format!("{} {:?} {command:?}", event.session, event.call_id), directory)
}

impl Home {
    /// Undoes [`Route::prepare`]. With the last route goes all else that the sandbox has made.
    pub fn remove_route(&self, route: &Route) -> io::Result<()> {
        remove_unused_folders(self.user(), self.state());
        if route.remove()? {
            remove_placeholders(self.user());
        }
        Ok(())
    }

    /// What a command gets that no hook has seen. `None` if the sandbox is off.
    fn default_grant(&self, project: PathBuf, policy: &Policy) -> Option<Grant> {
        let sandbox = policy.sandbox(self.user(), &project);
        let is_on = sandbox.enabled
            && !policy.observes_only()
            && self.paused().is_none()
            && can_confine(self.state());
        is_on.then(|| Grant::by_policy(project, &sandbox))
    }

    /// This machine as the sandbox must know it.
    fn machine(&self) -> Machine {
        let mut machine = Machine::new(self.user(), self.state(), footprints());
        let routes = Host::ALL.into_iter().filter_map(|host| Route::of(host, self.state()));
        machine.key_files = routes.flat_map(|route| route.key_files(self.user())).collect();
        machine
    }
}
