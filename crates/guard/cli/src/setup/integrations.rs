//! `clawsentry integrations status`: which CLIs are guarded, and what stands in the way.

use std::env;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use kingsentry_hosts::{Host, Readiness, Status};
use kingsentry_messages::{hooks, status as say};
use kingsentry_pipeline::{Home, LoadedPolicy, Pause};
use serde_json::{Map, Value, json};

use crate::output::{self, local_time, spoken, tell};

#[derive(Debug, clap::Args)]
pub(crate) struct Integrations {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Show which coding CLIs are guarded, and how to guard the others
    Status {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
}

impl Integrations {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let Command::Status { json } = self.command;
        let report =
            Report::about(&Home::from_environment()?, &Host::ALL, env::current_dir().ok().as_deref());
        let out = &mut io::stdout().lock();
        if json {
            writeln!(out, "{}", output::json(&report.to_json())?)?;
        } else {
            report.print(out)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub(super) struct Report {
    pub(super) hosts: Vec<Readiness>,
    pause: Option<Pause>,
    policy: LoadedPolicy,
}

impl Report {
    /// On the machine as a whole, whatever would switch hooks off in the current directory.
    pub(super) fn gather(home: &Home, hosts: &[Host]) -> Self {
        Self::about(home, hosts, None)
    }

    fn about(home: &Home, hosts: &[Host], project: Option<&Path>) -> Self {
        let directory = env::current_dir().unwrap_or_else(|_| home.user().to_owned());
        Self {
            hosts: Readiness::of_each(hosts, home.user(), project),
            pause: home.paused(),
            policy: home.policy(&directory),
        }
    }

    pub(super) fn print(&self, out: &mut impl Write) -> io::Result<()> {
        for Readiness { host, status, summary, checks, problems, next_step, .. } in &self.hosts {
            tell(out, say::readiness(host, summary, &checks.config_path))?;
            for problem in problems {
                tell(out, say::warning(spoken(&problem.cause)))?;
            }
            if *status != Status::Ready && (checks.cli_on_path || checks.config_present) {
                tell(out, say::next(spoken(next_step)))?;
            }
        }
        if let Some(Pause { until, .. }) = self.pause {
            let until = local_time(until);
            tell(out, say::guard_paused(&until))?;
        }
        if self.policy.policy.observes_only() {
            tell(out, hooks::only_observes())?;
        }
        for problem in &self.policy.problems {
            tell(out, spoken(&hooks::broken_policy(problem)))?;
        }
        Ok(())
    }

    fn to_json(&self) -> Value {
        let mut report = Map::new();
        for Readiness { host, checks, .. } in &self.hosts {
            let key = |suffix| format!("{}_{suffix}", host.framework().replace('-', "_"));
            report.extend([
                (key("hooks"), json!(checks.managed_entries_present)),
                (key("config_path"), json!(checks.config_path)),
                (key("config_present"), json!(checks.config_present)),
            ]);
            let files = checks.managed_entries_present.then_some(&checks.config_path);
            // The names that the Python ClawSentry gives these.
            let original = match host {
                Host::ClaudeCode => vec![("claude_code_hook_files", json!(files.as_slice()))],
                Host::GeminiCli => vec![
                    ("gemini_cli_settings_path", json!(checks.config_path)),
                    ("gemini_cli_settings_present", json!(checks.config_present)),
                ],
                _ => Vec::new(),
            };
            report.extend(original.into_iter().map(|(key, value)| (key.to_owned(), value)));
        }
        let enabled = self.hosts.iter().filter(|readiness| readiness.checks.managed_entries_present);
        let readiness = self.hosts.iter().map(|readiness| (readiness.host.framework(), json!(readiness)));
        let shared = [
            ("enabled_frameworks", enabled.map(|readiness| readiness.host.framework()).collect()),
            ("framework_readiness", readiness.collect()),
            ("paused_until", json!(self.pause.map(|pause| pause.until))),
            ("observes_only", json!(self.policy.policy.observes_only())),
            ("policy_problems", json!(self.policy.problems)),
        ];
        report.extend(shared.map(|(key, value)| (key.to_owned(), value)));
        report.into()
    }
}
