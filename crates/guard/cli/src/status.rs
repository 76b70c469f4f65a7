//! `status`: whether verdicts are enforced, and under which policy.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use jiff::Timestamp;
use kingsentry_gateway::Running;
use kingsentry_hosts::Host;
use kingsentry_messages::{Language, uninstall as say};
use kingsentry_pipeline::{Confinement, Home, PolicyProblem, now};
use serde::Serialize;

use crate::output::{self, inert, local_time, spoken};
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
    notifications: Vec<String>,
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
    cause: String,
}

impl Status {
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        let home = Home::from_environment()?;
        let directory = current_directory()?;
        let loaded = home.policy(&directory);
        let watched = home.approvals().watcher().is_some();
        let language = Language::of_locale(|name| std::env::var(name).ok());
        let report = Report {
            gateway: Running::find(&home).map(|running| Gateway {
                url: running.url(),
                pid: running.pid.get(),
                watched,
            }),
            approvals_waiting: home.approvals().waiting(Timestamp::now()).map_or(0, |waiting| waiting.len()),
            notifications: notify::status(&home).iter().map(|line| line.render(language)).collect(),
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
            Some(UnderCaution { session: state.id().to_owned(), until, cause: caution.cause.clone() })
        })
        .collect();
    sessions.sort_by_key(|session| session.until);
    sessions
}

impl Report {
    fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut line = |label: &str, text: &str| writeln!(out, "{label:9} {}", inert(text));
        let mode = match self.paused_until {
            Some(until) => &format!("paused until {}; `clawsentry resume` ends the pause", local_time(until)),
            None if self.observes_only => "only observed, as your policy says",
            None => "enforced",
        };
        line("Verdicts:", mode)?;
        let gateway = match &self.gateway {
            Some(Gateway { url, pid, watched }) => &format!(
                "running on {url}, process {pid}; {} is watching",
                if *watched { "someone" } else { "nobody" }
            ),
            None => "not running; the hooks guard without it",
        };
        line("Gateway:", gateway)?;
        if self.approvals_waiting > 0 {
            line("Waiting:", &format!("{}; `clawsentry approve` lists them", self.approvals_waiting))?;
        }
        self.notifications.iter().try_for_each(|text| line("Notify:", text))?;
        line("Preset:", self.preset)?;
        let files = self.policy_files.iter().map(String::as_str);
        line("Policy:", &["built-in rules"].into_iter().chain(files).collect::<Vec<_>>().join(", "))?;
        for problem in &self.policy_problems {
            line("Not used:", &problem.to_string())?;
        }
        for (framework, confinement) in &self.sandbox {
            line("Sandbox:", &format!("{framework}: {}", confinement.summary()))?;
        }
        for framework in &self.needs_set_up {
            line("Set-up:", &spoken(&say::set_up_again(*framework)))?;
        }
        line("Journal:", &self.journal)?;
        self.undo.lines().try_for_each(|text| line("Undo:", &text))?;
        for UnderCaution { session, until, cause } in &self.sessions_under_caution {
            line("Caution:", &format!("session {session} until {}: {cause}", local_time(*until)))?;
        }
        if !self.sessions_under_caution.is_empty() {
            line("", "`clawsentry release SESSION` ends a caution early")?;
        }
        Ok(())
    }
}
