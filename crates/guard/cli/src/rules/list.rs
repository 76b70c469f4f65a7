//! The rules with the verdicts that they have here, under the policy in force.

use std::io::Write;

use anyhow::Result;
use kingsentry_judge::{Example, Policy, Risk, Rule, UserRule, all_rules};
use kingsentry_messages::{Language, guard_cli as say, title};
use kingsentry_pipeline::Home;
use serde::Serialize;

use crate::current_directory;
use crate::output::{self, inert, language, spoken, tell};

#[derive(Serialize)]
struct Entry<'a> {
    id: &'a str,
    built_in: bool,
    verdict: String,
    risk: Option<Risk>,
    danger: &'a str,
    safer: Option<String>,
    stop: Vec<Sample<'a>>,
    spare: Vec<Sample<'a>>,
}

#[derive(Serialize)]
struct Sample<'a> {
    kind: &'static str,
    text: &'a str,
    /// The command that was refused before, or the line of policy.
    #[serde(skip_serializing_if = "Option::is_none")]
    given: Option<&'a str>,
}

pub(super) fn print_table(out: &mut dyn Write) -> Result<()> {
    let policy = policy_in_force()?;
    let entries = entries(&policy);
    let width = entries.iter().map(|entry| entry.id.len()).max().unwrap_or_default();
    tell(out, say::rules_header(" ".repeat(width.saturating_sub("RULE".len()))))?;
    for Entry { id, built_in, verdict, risk, danger, .. } in entries {
        // A rule's full description is in English only.
        let title = (built_in && language() != Language::English).then(|| spoken(&title::of(id)));
        let risk = risk.map_or_else(|| "-".to_owned(), |risk| risk.to_string());
        writeln!(
            out,
            "{:width$}  {verdict:7}  {risk:8}  {}",
            inert(id),
            title.unwrap_or_else(|| inert(danger))
        )?;
    }
    Ok(())
}

pub(super) fn print_json(out: &mut dyn Write) -> Result<()> {
    Ok(writeln!(out, "{}", output::json(&entries(&policy_in_force()?))?)?)
}

fn policy_in_force() -> Result<Policy> {
    let loaded = Home::from_environment()?.policy(&current_directory()?);
    output::warn_of_unused(&loaded.problems);
    Ok(loaded.policy)
}

fn entries(policy: &Policy) -> Vec<Entry<'_>> {
    all_rules().map(|rule| Entry::built_in(rule, policy)).chain(policy.user_rules().map(Entry::own)).collect()
}

impl<'a> Entry<'a> {
    fn built_in(rule: &'static Rule, policy: &Policy) -> Self {
        Self {
            id: rule.id,
            built_in: true,
            verdict: policy.verdict_for(rule).to_string(),
            risk: Some(rule.risk),
            danger: rule.danger,
            safer: Some((rule.safer)().to_string()),
            stop: rule.stop.iter().map(Sample::of).collect(),
            spare: rule.spare.iter().map(Sample::of).collect(),
        }
    }

    fn own(rule: &'a UserRule) -> Self {
        let shell = |text: &'a String| Sample { kind: "shell", text, given: None };
        Self {
            id: &rule.id,
            built_in: false,
            verdict: if rule.rewrite.is_some() { "modify".to_owned() } else { rule.verdict.to_string() },
            risk: None,
            danger: &rule.reason,
            safer: rule.rewrite.clone(),
            stop: rule.matches.iter().map(shell).collect(),
            spare: rule.spares.iter().map(shell).collect(),
        }
    }
}

impl Sample<'_> {
    fn of(example: &Example) -> Self {
        let (kind, text, given) = match *example {
            Example::Shell(command) => ("shell", command, None),
            Example::Prompt(text) => ("prompt", text, None),
            Example::Fetch(url) => ("fetch", url, None),
            Example::Output(text) => ("output", text, None),
            Example::UnderCaution(command) => ("under_caution", command, None),
            Example::AfterReading(text, command) => ("after_reading", command, Some(text)),
            Example::AfterRefusal(first, second) => ("after_refusal", second, Some(first)),
            Example::WithPolicy(line, command) => ("with_policy", command, Some(line)),
            Example::Interactive(command) => ("interactive", command, None),
            Example::WithoutCheckpoint(command) => ("without_checkpoint", command, None),
            Example::BackgroundSubagent => ("background_subagent", "", None),
        };
        Self { kind, text, given }
    }
}
