//! `approve`, `refuse` and `revoke`. They work on files, and so need no gateway.

use std::fmt::Write as _;
use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::Args;
use jiff::Timestamp;
use kingsentry_gateway::api::{Approval, Resolution};
use kingsentry_journal::{APPROVAL_LIFE, AllowEntry, EventType};
use kingsentry_judge::Verdict;
use kingsentry_pipeline::{Choice, Home};

use crate::output::{self, inert, local_time};

#[derive(Debug, Args)]
pub(crate) struct Approve {
    /// The code from the refusal; without one, what waits is listed
    code: Option<String>,
    /// Also allow the same rules on the same targets in this project from now on
    #[arg(long, requires = "code")]
    always: bool,
    /// List what waits as JSON
    #[arg(long, conflicts_with = "code")]
    json: bool,
}

impl Approve {
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        match (self.code, self.always) {
            (Some(code), true) => answer(&code, Choice::Always, out),
            (Some(code), false) => answer(&code, Choice::Once, out),
            (None, _) => list(self.json, out),
        }
    }
}

pub(crate) fn answer(code: &str, choice: Choice, out: &mut dyn Write) -> Result<ExitCode> {
    let resolution = match choice {
        Choice::Once => Resolution::AllowOnce,
        Choice::Always => Resolution::AllowAlways,
        Choice::Refuse { .. } => Resolution::Deny,
    };
    let approval = Approval::from(Home::from_environment()?.answer(code, choice)?);
    writeln!(out, "{}{}", describe(&approval), outcome(resolution, approval.held_until.is_some()))?;
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn revoke(number: Option<usize>, out: &mut dyn Write) -> Result<ExitCode> {
    let home = Home::from_environment()?;
    let entries = home.allow_entries();
    let shown = |AllowEntry { rule, target, project }: &AllowEntry| {
        inert(&format!("{rule} on {target} in {project}"))
    };
    if let Some(number) = number {
        let entry = number.checked_sub(1).and_then(|place| entries.get(place));
        let entry =
            entry.with_context(|| format!("there is no entry {number}; `clawsentry revoke` lists them"))?;
        home.revoke(entry)?;
        writeln!(out, "No longer always allowed: {}", shown(entry))?;
    } else if entries.is_empty() {
        writeln!(out, "Nothing is always allowed.")?;
    } else {
        entries
            .iter()
            .zip(1..)
            .try_for_each(|(entry, number)| writeln!(out, "{number:3}  {}", shown(entry)))?;
        writeln!(out, "`clawsentry revoke NUMBER` takes one back.")?;
    }
    Ok(ExitCode::SUCCESS)
}

/// All that the person needs to decide, as inert lines.
pub(crate) fn describe(approval: &Approval) -> String {
    let mut text = String::new();
    let mut line = |label: &str, value: &str| {
        let _ = writeln!(text, "{label:10} {}", inert(value));
    };
    let state = match approval.held_until {
        Some(until) => format!("held until {}", local_time(until)),
        None => format!("refused at {}", local_time(approval.requested_at)),
    };
    line(
        "Code:",
        &format!(
            "{} ({}, {} risk, {state})",
            approval.approval_id, approval.source_framework, approval.risk_level
        ),
    );
    let command = approval.command.as_deref().unwrap_or_default();
    match (approval.event_type, approval.tool_name.as_deref(), &approval.tool_input) {
        (EventType::PrePrompt, ..) => line("Prompt:", command),
        (_, Some(tool), Some(input)) if tool != "bash" => line("Call:", &format!("{tool} {input}")),
        _ => line("Command:", command),
    }
    line("Directory:", &approval.directory);
    let objections: Vec<_> =
        approval.effects.iter().filter(|effect| effect.verdict > Verdict::Allow).collect();
    if objections.is_empty() || approval.event_type == EventType::PrePrompt {
        line("Why:", approval.reason.as_deref().unwrap_or_default());
    } else {
        for effect in objections {
            line("Effect:", &format!("{} [{}]", effect.summary, effect.rule.as_deref().unwrap_or_default()));
        }
    }
    text
}

pub(crate) fn outcome(resolution: Resolution, was_held: bool) -> String {
    let next = if was_held {
        "The call goes ahead.".to_owned()
    } else {
        format!("Exactly the same will go through once, within {} minutes.", APPROVAL_LIFE.as_mins())
    };
    match resolution {
        Resolution::AllowOnce => format!("Approved. {next}"),
        Resolution::AllowAlways => {
            "Always allowed in this project. `clawsentry revoke` takes that back.".to_owned()
        }
        Resolution::Deny => "Refused.".to_owned(),
    }
}

fn list(as_json: bool, out: &mut dyn Write) -> Result<ExitCode> {
    let waiting = Home::from_environment()?.approvals().waiting(Timestamp::now());
    let waiting: Vec<_> =
        waiting.context("cannot read the approvals")?.into_iter().map(Approval::from).collect();
    if as_json {
        writeln!(out, "{}", output::json(&waiting)?)?;
    } else if waiting.is_empty() {
        writeln!(out, "Nothing waits for you.")?;
    } else {
        // The most pressing ends up next to the prompt.
        waiting.iter().rev().try_for_each(|approval| writeln!(out, "{}", describe(approval)))?;
        writeln!(out, "Answer with `clawsentry approve CODE` or `clawsentry refuse CODE`.")?;
    }
    Ok(ExitCode::SUCCESS)
}
