//! `clawsentry doctor`: proves that each coding CLI's hook stops harm, or says how to fix it.

mod last_calls;
mod samples;

use std::io::{self, Write};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, thread};

use anyhow::Result;
use jiff::Timestamp;
use kingsentry_hosts::{Host, Problem, Readiness};
use kingsentry_messages::call::verbatim;
use kingsentry_messages::{hooks as say, setup, status};
use kingsentry_pipeline::{Confinement, Home, SandboxState};
use serde::Serialize;

use self::last_calls::LastCalls;
use self::samples::Samples;
use crate::current_directory;
use crate::output::{self, inert, local_time, spoken, tell};
use crate::setup::sandbox::alias_file;

const REPORT_VERSION: u32 = 1;

#[derive(Debug, clap::Args)]
pub(crate) struct Doctor {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    // Scripts for the Python ClawSentry may still pass this. There is never any colour.
    #[arg(long, hide = true)]
    no_color: bool,
}

#[derive(Serialize)]
struct Report {
    version: u32,
    healthy: bool,
    /// The CLIs that are on `PATH` or have the guard's hooks.
    hosts: Vec<HostReport>,
    /// Those that concern every CLI.
    problems: Vec<Problem>,
    /// Set if the search for each host's last call gave up before the journal's start.
    searched_back_to: Option<Timestamp>,
}

#[derive(Serialize)]
struct HostReport {
    #[serde(skip)]
    host: Host,
    framework: &'static str,
    config_path: String,
    /// `None` if no hook gave an answer.
    samples: Option<Samples>,
    sandbox: Confinement,
    /// The file whose alias starts the CLI in the sandbox, where it takes one.
    #[serde(skip)]
    alias_file: Option<PathBuf>,
    last_called: Option<Timestamp>,
    problems: Vec<Problem>,
}

impl Doctor {
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        let report = Report::gather(&Home::from_environment()?, &current_directory()?);
        if self.json {
            writeln!(out, "{}", output::json(&report)?)?;
        } else {
            report.print(out)?;
        }
        Ok(if report.healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

impl Report {
    fn gather(home: &Home, directory: &Path) -> Self {
        let mut present = Readiness::of_each(&Host::ALL, home.user(), Some(directory));
        present.retain(|Readiness { checks, problems, .. }| {
            checks.cli_on_path || checks.managed_entries_present || !problems.is_empty()
        });
        let calls = LastCalls::find(&home.journal(), present.iter().map(|readiness| readiness.host));
        let hosts: Vec<_> = thread::scope(|scope| {
            let start = |readiness| scope.spawn(|| HostReport::gather(readiness, home, directory, &calls));
            let reports: Vec<_> = present.into_iter().map(start).collect();
            reports
                .into_iter()
                .map(|report| report.join().unwrap_or_else(|panic| resume_unwind(panic)))
                .collect()
        });

        let mut problems = shared_problems(home, directory);
        if hosts.is_empty() {
            problems.push(Problem { cause: say::no_cli(), fix: say::see_start() });
        }
        Self {
            version: REPORT_VERSION,
            healthy: problems.is_empty() && hosts.iter().all(|host| host.problems.is_empty()),
            hosts,
            problems,
            searched_back_to: calls.searched_back_to,
        }
    }

    fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        for HostReport { host, config_path, samples, sandbox, alias_file, last_called, problems, .. } in
            &self.hosts
        {
            let state = if problems.is_empty() { status::guarded() } else { status::needs_attention() };
            tell(out, status::checked(host.profile().title, &state, inert(config_path)))?;
            if let Some(samples) = samples {
                tell(out, status::tried(samples))?;
            }
            tell(out, status::sandbox_state(spoken(&sandbox.summary())))?;
            if let Some(file) = alias_file {
                tell(out, status::sandbox_state(spoken(&setup::has_alias(file.display(), host.program()))))?;
            }
            let last_call = match (last_called, self.searched_back_to) {
                (Some(time), _) => verbatim(local_time(*time)),
                (None, Some(time)) => status::none_since(local_time(time)),
                (None, None) => status::never(),
            };
            tell(out, status::last_call(&last_call))?;
            print_problems(out, problems)?;
        }
        if !self.problems.is_empty() {
            tell(out, status::guard_needs_attention())?;
            print_problems(out, &self.problems)?;
        }
        tell(out, if self.healthy { status::healthy() } else { status::unhealthy() })
    }
}

impl HostReport {
    fn gather(readiness: Readiness, home: &Home, directory: &Path, calls: &LastCalls) -> Self {
        let Readiness { host, checks, mut problems, tool_gate, .. } = readiness;
        if !checks.managed_entries_present {
            let cause = say::no_hooks(host.profile().title);
            problems.push(Problem::needs_set_up(host, cause));
        }
        let trial =
            tool_gate.filter(|_| checks.hook_program_runs).map(|gate| Samples::run(host, &gate, home));
        match &trial {
            Some(Ok(samples)) => problems.extend(samples.problem(host, home)),
            Some(Err(failure)) => problems.push(Problem::needs_set_up(host, failure.message())),
            None => {}
        }
        let sandbox = home.test_sandbox(host, &host.folder(home.user()), directory);
        if sandbox.state == SandboxState::Failed {
            problems.push(Problem::needs_set_up(host, say::sandbox_fails()));
        }
        Self {
            host,
            alias_file: alias_file(host, home).filter(|_| sandbox.state == SandboxState::OnWithRun),
            sandbox,
            framework: host.framework(),
            config_path: checks.config_path,
            samples: trial.and_then(Result::ok),
            last_called: calls.of(host),
            problems,
        }
    }
}

fn shared_problems(home: &Home, directory: &Path) -> Vec<Problem> {
    let loaded = home.policy(directory);
    let broken = loaded
        .problems
        .iter()
        .map(|problem| Problem { cause: say::broken_policy(problem), fix: say::correct(&problem.source) });
    let paused = home
        .paused()
        .map(|pause| Problem { cause: say::paused(local_time(pause.until)), fix: say::resume() });
    let observing = loaded.policy.observes_only().then(|| Problem {
        cause: say::only_observes(),
        fix: say::remove_key("observe = true", home.policy_file().display()),
    });
    broken.chain(paused).chain(observing).chain(unwritable_journal(home)).collect()
}

/// Tries the nearest folder that exists, with a file that has no name.
fn unwritable_journal(home: &Home) -> Option<Problem> {
    let journal = home.journal().folder();
    let folder = journal.ancestors().find(|folder| fs::symlink_metadata(folder).is_ok())?;
    let error = tempfile::tempfile_in(folder).err()?;
    Some(Problem {
        cause: say::cannot_record(journal.display(), error.to_string()),
        fix: say::make_writable(folder.display()),
    })
}

fn print_problems(out: &mut dyn Write, problems: &[Problem]) -> io::Result<()> {
    problems
        .iter()
        .try_for_each(|Problem { cause, fix }| tell(out, status::problem(spoken(cause), spoken(fix))))
}
