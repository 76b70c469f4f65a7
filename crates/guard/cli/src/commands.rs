//! The command line.

use std::fs;
use std::io::{self, BufWriter, Write as _};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::{CommandFactory as _, Parser};
use clap_complete::Shell;
use jiff::SignedDuration;
use kingsentry_hosts::Host;
use kingsentry_hosts::program::GUARD;
use kingsentry_messages::guard_cli as say;

use crate::approve::{self, Approve, Refuse};
use crate::audit::Audit;
use crate::doctor::Doctor;
use crate::explain::Explain;
use crate::gateway::{Serve, Service, Watch, background};
use crate::replay::Replay;
use crate::rules::Rules;
use crate::run::Run;
use crate::setup::{Init, Integrations, Start, Uninstall};
use crate::status::Status;
use crate::undo::Undo;
use crate::{control, duration, notify};

/// Stops coding agents from losing your work or leaking your secrets
#[derive(Debug, Parser)]
#[command(name = GUARD, bin_name = GUARD, version)]
pub(crate) enum Command {
    /// Find the installed coding CLIs, guard them, and start the gateway
    Start(Start),
    /// Run the gateway and its dashboard in the foreground
    #[command(alias = "stack")]
    Gateway(Serve),
    /// Stop the gateway; the hooks go on guarding
    Stop,
    /// Show what agents do as it happens, and with -i answer their asks
    Watch(Watch),
    /// Bring back what an agent's call deleted or overwrote
    Undo(Undo),
    /// Let a held or refused call through, or list those that wait
    Approve(Approve),
    /// Refuse a call that waits for you
    Refuse(Refuse),
    /// Take back an approval that no call has used yet
    Withdraw {
        /// The code, as `approve` lists it
        code: String,
    },
    /// List what is always allowed, or take one entry back
    Revoke {
        /// The entry's number in the list
        number: Option<usize>,
    },
    /// Be told of approvals, denials and finished work while you are away
    #[command(subcommand)]
    Notify(kingsentry_notify::Command),
    /// Have the system start the gateway at login
    Service(Service),
    /// Put the guard into one coding CLI, or take it out
    Init(Init),
    /// Take the guard out of every coding CLI, and stop its gateway
    Uninstall(Uninstall),
    /// Start a coding CLI with the guard attached and its commands confined
    Run(Run),
    /// Report on each coding CLI's hooks
    Integrations(Integrations),
    /// Prove that each coding CLI's hook stops harm, or say how to fix it
    Doctor(Doctor),
    /// Show the gateway, the pause, the policy and the sessions under caution
    Status(Status),
    /// Show what the guard would make of a command, without running it
    Explain(Explain),
    /// Show what the guard would have stopped in your past sessions, and which secrets reached a model
    Replay(Replay),
    /// List what agents did and what was stopped, newest first
    Audit(Audit),
    /// Record verdicts without enforcing them, for a set time
    Pause {
        /// Such as 90s, 10m or 1h30m; at most 24h
        #[arg(value_parser = duration::parse)]
        duration: SignedDuration,
    },
    /// End a pause early
    Resume,
    /// End a session's caution after you have looked at its finding
    Release {
        /// The session's id, as `status` or `audit` shows it
        session: String,
    },
    /// List the rules, or check your own
    #[command(subcommand)]
    Rules(Rules),
    /// Answer one hook event from standard input; coding CLIs call this
    // Only for the help and the manual: `kingsentry_hook` takes this command before it gets here.
    Harness {
        /// The coding CLI that calls the hook, or a3s-code to speak AHP
        #[arg(long, default_value_t = Host::A3S_CODE)]
        framework: Host,
        /// Record the event and refuse nothing
        #[arg(long = "async")]
        is_async: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: Shell },
    /// Write the man pages to a folder
    Manual { folder: PathBuf },
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let out = &mut BufWriter::new(io::stdout());
        let code = match self {
            Self::Start(start) => start.run()?,
            Self::Gateway(serve) => serve.run(out)?,
            Self::Stop => background::stop(out)?,
            Self::Watch(watch) => watch.run(out)?,
            Self::Undo(undo) => undo.run(out)?,
            Self::Approve(approve) => approve.run(out)?,
            Self::Refuse(refuse) => refuse.run(out)?,
            Self::Withdraw { code } => approve::withdraw(&code, out)?,
            Self::Revoke { number } => approve::revoke(number, out)?,
            Self::Notify(command) => notify::run(command, out)?,
            Self::Service(service) => service.run(out)?,
            Self::Init(init) => init.run()?,
            Self::Uninstall(uninstall) => uninstall.run()?,
            Self::Run(run) => run.run()?,
            Self::Integrations(integrations) => integrations.run()?,
            Self::Doctor(doctor) => doctor.run(out)?,
            Self::Status(status) => status.run(out)?,
            Self::Explain(explain) => explain.run(out)?,
            Self::Replay(replay) => replay.run(out)?,
            Self::Audit(audit) => audit.run(out)?,
            Self::Pause { duration } => control::pause(duration, out)?,
            Self::Resume => control::resume(out)?,
            Self::Release { session } => control::release(&session, out)?,
            Self::Rules(rules) => rules.run(out)?,
            Self::Harness { .. } => ExitCode::SUCCESS,
            Self::Completions { shell } => {
                // The generator panics if a write fails, and a buffer never does.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), GUARD, &mut script);
                out.write_all(&script)?;
                ExitCode::SUCCESS
            }
            Self::Manual { folder } => {
                fs::create_dir_all(&folder)
                    .and_then(|()| clap_mangen::generate_to(Self::command(), &folder))
                    .with_context(|| say::cannot_write_to(folder.display()))?;
                ExitCode::SUCCESS
            }
        };
        out.flush()?;
        Ok(code)
    }
}
