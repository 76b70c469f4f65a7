//! `status`: whether verdicts are enforced, and under which policy.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use jiff::Timestamp;
use kingsentry_gateway::Running;
use kingsentry_hosts::Host;
use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Message, status as say, uninstall};
use kingsentry_pipeline::{Confinement, Home, PolicyProblem, now};
use serde::{Serialize, Serializer};

use crate::output::{self, local_time, spoken};
use crate::undo::Usage;
use crate::{current_directory, notify, setup};

#[derive(Debug, Args)]
pub(crate) struct Status {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    gateway: Option<Gateway>,
    approvals_waiting: usize,
    /// A sentence for each destination, or why nothing is sent.
    #[serde(serialize_with = "in_english")]
    notifications: Vec<Message>,
    paused_until: Option<Timestamp>,
    observes_only: bool,
    preset: &'static str,
    policy_files: Vec<String>,
    policy_problems: Vec<PolicyProblem>,
    /// For each CLI that has the guard's hooks.
    sandbox: BTreeMap<&'static str, Confinement>,
    /// The CLIs whose hooks an earlier version set up, and that lack one which this version adds.
    needs_set_up: Vec<&'static str>,
    journal: String,
    undo: Usage,
    sessions_under_caution: Vec<UnderCaution>,
}

/// Agents may run `status`, so this has no token.
#[derive(Serialize)]
struct Gateway {
    url: String,
    pid: u32,
    watched: bool,
}

#[derive(Serialize)]
struct UnderCaution {
    session: String,
    until: Timestamp,
    #[serde(serialize_with = "Message::serialize_in_english")]
    cause: Message,
}

impl Status {
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        let home = Home::from_environment()?;
        let directory = current_directory()?;
        let loaded = home.policy(&directory);
        let watched = home.approvals().watcher().is_some();

        let report = Report {
            gateway: Running::find(&home).map(|running| Gateway {
                url: running.url(),
                pid: running.pid.get(),
                watched,
            }),
            approvals_waiting: home.approvals().waiting(Timestamp::now()).map_or(0, |waiting| waiting.len()),
            notifications: notify::status(&home),
            paused_until: home.paused().map(|pause| pause.until),
            observes_only: loaded.policy.observes_only(),
            preset: loaded.policy.preset().name(),
            policy_files: loaded.files.iter().map(|file| file.display().to_string()).collect(),
            policy_problems: loaded.problems,
            sandbox: sandboxes(&home, &directory),
            needs_set_up: Host::ALL
                .into_iter()
                .filter(|host| lacks_hooks(*host, &home))
                .map(Host::framework)
                .collect(),
            journal: home.journal().folder().display().to_string(),
            undo: Usage::measure(&home),
            sessions_under_caution: under_caution(&home),
        };
        if self.json {
            writeln!(out, "{}", output::json(&report)?)?;
        } else {
            report.print(out)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn sandboxes(home: &Home, directory: &Path) -> BTreeMap<&'static str, Confinement> {
    let test = |host: Host| {
        setup::installed(host, home)?.tool_gate?;
        Some((host.framework(), home.test_sandbox(host, &host.folder(home.user()), directory)))
    };
    Host::ALL.into_iter().filter_map(test).collect()
}

fn in_english<S: Serializer>(messages: &[Message], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(messages.iter().map(Message::to_string))
}

fn lacks_hooks(host: Host, home: &Home) -> bool {
    setup::installed(host, home).is_some_and(|hooks| !hooks.gaps.is_empty())
}

fn under_caution(home: &Home) -> Vec<UnderCaution> {
    let mut sessions: Vec<_> = home
        .sessions()
        .all()
        .filter_map(|(_, state)| {
            let caution = state.memory.caution(now())?;
            let until = Timestamp::from_second(caution.until.try_into().ok()?).ok()?;

            Some(UnderCaution { session: state.id().to_owned(), until, cause: caution.reason() })
        })
        .collect();
    sessions.sort_by_key(|session| session.until);
    sessions
}

impl Report {
    fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut line =
            |label: Message, text: &dyn Display| writeln!(out, "{}", spoken(&say::line(label, text)));
        let mode = match self.paused_until {
            Some(until) => say::paused(local_time(until)),
            None if self.observes_only => say::observed(),
            None => say::enforced(),
        };
        line(say::verdicts(), &mode)?;
        if self.sandbox.is_empty() {
            line(say::set_up(), &say::no_hooks())?;
        }
        let gateway = match &self.gateway {
            Some(Gateway { url, pid, watched }) => {
                say::running(url, pid, if *watched { say::someone() } else { say::nobody() })
            }
            None => say::not_running(),
        };
        line(say::gateway(), &gateway)?;
        if self.approvals_waiting > 0 {
            line(say::waiting(), &say::approvals(self.approvals_waiting))?;
        }
        self.notifications.iter().try_for_each(|text| line(say::notify(), text))?;
        line(say::preset(), &self.preset)?;
        let files = self.policy_files.iter().map(String::as_str);
        line(
            say::policy(),
            &[spoken(&say::built_in()).as_str()].into_iter().chain(files).collect::<Vec<_>>().join(", "),
        )?;
        for problem in &self.policy_problems {
            line(say::not_used(), problem)?;
        }
        for (framework, confinement) in &self.sandbox {
            line(say::sandbox(), &say::of_cli(framework, confinement.summary()))?;
        }
        for framework in &self.needs_set_up {
            line(say::set_up(), &uninstall::set_up_again(*framework))?;
        }
        line(say::journal(), &self.journal)?;
        self.undo.lines().try_for_each(|text| line(say::undo(), &text))?;
        for UnderCaution { session, until, cause } in &self.sessions_under_caution {
            line(say::caution(), &say::under_caution(session, local_time(*until), cause))?;
        }
        if !self.sessions_under_caution.is_empty() {
            line(verbatim(""), &say::release())?;
        }
        Ok(())
    }
}
