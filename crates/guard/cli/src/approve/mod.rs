//! `approve`, `refuse`, `withdraw` and `revoke`. They work on files, and so need no gateway.

mod card;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context as _, Result, anyhow};
pub(crate) use card::{describe, outcome, risk};
use clap::Args;
use jiff::Timestamp;
use kingsentry_gateway::api::{Approval, Resolution};
use kingsentry_judge::AlwaysAllow;
use kingsentry_messages::{Language, approval as say, guard_cli};
use kingsentry_pipeline::{AnswerError, Choice, Home};

use crate::output::{self, language, local_time, shorten, spoken, tell_line};

const COMMAND_CHARACTERS: usize = 100;

#[derive(Debug, Args)]
pub(crate) struct Approve {
    /// The code from the refusal; without one, what waits is listed
    code: Option<String>,
    /// Also allow the same in this project and its worktrees from now on
    #[arg(long, requires = "code")]
    always: bool,
    /// Only show the request, with every file that it would lose
    #[arg(long, requires = "code", conflicts_with = "always")]
    show: bool,
    /// List what waits as JSON
    #[arg(long, conflicts_with = "code")]
    json: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Refuse {
    /// The code, as `approve` lists it
    #[arg(required_unless_present = "all")]
    code: Option<String>,
    /// Refuse everything that waits
    #[arg(long, conflicts_with = "code")]
    all: bool,
    /// What to tell the agent, if its call is held
    #[arg(long)]
    reason: Option<String>,
}

impl Approve {
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        let home = Home::from_environment()?;
        match self.code {
            Some(code) if self.show => show(&home, code, out)?,
            Some(code) => answer(&home, &code, if self.always { Choice::Always } else { Choice::Once }, out)?,
            None => list(&home, self.json, out)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Refuse {
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        let home = Home::from_environment()?;
        if let Some(code) = self.code {
            answer(&home, &code, Choice::Refuse { reason: self.reason }, out)?;
        } else {
            let count = home.refuse_all(None, self.reason.as_deref()).map_err(|error| failure(&error))?;
            tell_line(out, say::refused_all(count))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub(crate) fn withdraw(code: &str, out: &mut dyn Write) -> Result<ExitCode> {
    let request = Home::from_environment()?.withdraw(code).map_err(|error| failure(&error))?;
    tell_line(out, say::withdrawn(request.code))?;
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn revoke(number: Option<usize>, out: &mut dyn Write) -> Result<ExitCode> {
    let home = Home::from_environment()?;
    output::warn_of_unused(&home.policy(home.user()).problems);
    let entries = home.allow_entries();
    let named = |entry: &AlwaysAllow| say::entry(&entry.rule, &entry.target, entry.project.display());
    if let Some(number) = number {
        let entry = number.checked_sub(1).and_then(|place| entries.get(place));
        let entry = entry.with_context(|| spoken(&say::no_such_entry(number)))?;
        home.revoke(entry).map_err(|error| anyhow!(spoken(&error.message())))?;
        tell_line(out, say::revoked(named(entry)))?;
    } else if entries.is_empty() {
        tell_line(out, say::no_entries())?;
    } else {
        for (entry, number) in entries.iter().zip(1..) {
            writeln!(out, "{number:3}  {}\n     {}", spoken(&named(entry)), spoken(&entry.covers()))?;
        }
        tell_line(out, say::how_to_revoke())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn answer(home: &Home, code: &str, choice: Choice, out: &mut dyn Write) -> Result<()> {
    let resolution = match choice {
        Choice::Once => Resolution::AllowOnce,
        Choice::Always => Resolution::AllowAlways,
        Choice::Refuse { .. } => Resolution::Deny,
    };
    let request = home.answer(code, choice).map_err(|error| {
        match home.approvals().in_full(code, Timestamp::now()) {
            Ok(Some(approved)) if matches!(error, AnswerError::Unknown(_)) => {
                anyhow!(spoken(&say::approved_already(approved.code)))
            }
            _ => failure(&error),
        }
    })?;
    let approval = Approval::of(request, language());
    let retry_until = approval.held_until.is_none().then_some(approval.expires_at);
    Ok(writeln!(
        out,
        "{}{}",
        card::answered(&approval, resolution),
        outcome(&approval, resolution, retry_until)
    )?)
}

fn show(home: &Home, code: String, out: &mut dyn Write) -> Result<()> {
    let request = home.approvals().in_full(&code, Timestamp::now())?;
    let request = request.ok_or_else(|| failure(&AnswerError::Unknown(code)))?;
    Ok(write!(out, "{}", describe(&Approval::of(request, language())))?)
}

fn list(home: &Home, as_json: bool, out: &mut dyn Write) -> Result<()> {
    let (approvals, now) = (home.approvals(), Timestamp::now());
    let waiting = approvals.waiting(now).context(guard_cli::cannot_read_approvals())?;
    // Scripts read the JSON, so the locale does not change it.
    let language = if as_json { Language::English } else { language() };
    let waiting: Vec<_> = waiting.into_iter().map(|request| Approval::of(request, language)).collect();
    if as_json {
        return Ok(writeln!(out, "{}", output::json(&waiting)?)?);
    }
    let unused = approvals.unused(now)?;
    if !unused.is_empty() {
        tell_line(out, say::unused())?;
        for request in unused {
            let call = shorten(
                request.record.command.or(request.record.tool).unwrap_or_default(),
                COMMAND_CHARACTERS,
            );
            tell_line(out, say::unused_entry(request.code, local_time(request.expires), call))?;
        }
        writeln!(out)?;
    }
    // The most pressing ends up next to the prompt.
    waiting.iter().rev().try_for_each(|approval| writeln!(out, "{}", describe(approval)))?;
    Ok(tell_line(out, if waiting.is_empty() { say::nothing_waits() } else { say::how_to_answer() })?)
}

fn failure(error: &AnswerError) -> anyhow::Error {
    anyhow!(spoken(&error.message()))
}
