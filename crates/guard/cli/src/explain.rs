//! `explain`: what the guard would make of a command, without running or recording it.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use kingsentry_journal::Decision;
use kingsentry_judge::{Action, Effect, Judgement, Rewrite, Risk, Verdict};
use kingsentry_pipeline::{Guard, Home, PolicyProblem};
use kingsentry_scan::redact;
use serde::Serialize;

use crate::output::{self, inert, warn};

#[derive(Debug, Args)]
pub(crate) struct Explain {
    /// The shell command, quoted as one argument, or - to read it from standard input
    command: String,
    /// Judge the text as a prompt
    #[arg(long)]
    prompt: bool,
    /// The directory that the agent works in
    #[arg(long, default_value = ".")]
    dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Explanation {
    verdict: Verdict,
    decision: Decision,
    risk_level: Risk,
    /// The gravest rule that objects.
    rule: Option<String>,
    safer: Option<String>,
    reason: Option<String>,
    rewrite: Option<Rewrite>,
    effects: Vec<Effect>,
    problems: Vec<PolicyProblem>,
}

impl Explain {
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        let directory =
            self.dir.canonicalize().with_context(|| format!("cannot use {}", self.dir.display()))?;
        ensure!(directory.is_dir(), "{} is not a directory", self.dir.display());
        let text = match self.command.as_str() {
            "-" => io::read_to_string(io::stdin()).context("cannot read standard input")?,
            _ => self.command,
        };
        let action = if self.prompt {
            Action::Prompt { text }
        } else {
            Action::Shell { command: text, directory: None }
        };

        let guard = Guard::new(Home::from_environment()?);
        let loaded = guard.home().policy(&directory);
        let explanation =
            Explanation::of(guard.explain(vec![action], &directory, &loaded.policy)?, loaded.problems);
        if self.json {
            writeln!(out, "{}", output::json(&explanation)?)?;
        } else {
            explanation.print(out)?;
        }
        if loaded.policy.observes_only() || guard.home().paused().is_some() {
            warn("verdicts are not being enforced; see `clawsentry status`");
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Explanation {
    fn of(mut judgement: Judgement, problems: Vec<PolicyProblem>) -> Self {
        let effects = judgement.effects.iter_mut();
        effects
            .flat_map(|effect| [&mut effect.command, &mut effect.summary, &mut effect.target])
            .chain(judgement.rewrite.as_mut().map(|rewrite| &mut rewrite.command))
            .for_each(|text| *text = redact(text).into_owned());
        let gravest =
            judgement.findings().first().map(|(_, ruling)| (ruling.rule.clone(), ruling.safer.clone()));
        let (rule, safer) = gravest.unzip();
        Self {
            verdict: judgement.verdict(),
            decision: Decision::of(&judgement),
            risk_level: judgement.risk(),
            rule,
            safer,
            reason: judgement.reason(),
            rewrite: judgement.rewrite,
            effects: judgement.effects,
            problems,
        }
    }

    fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        match (&self.rule, &self.rewrite) {
            (Some(rule), _) => {
                writeln!(out, "Verdict:   {} ({} risk)", self.verdict, self.risk_level)?;
                writeln!(out, "Rule:      {}", inert(rule))?;
            }
            (None, Some(_)) => writeln!(out, "Verdict:   {}", self.decision)?,
            (None, None) => writeln!(out, "Verdict:   {}", self.verdict)?,
        }
        if let Some(safer) = self.safer.as_ref().filter(|safer| !safer.is_empty()) {
            writeln!(out, "Safer way: {}", inert(safer))?;
        }
        if let Some(Rewrite { rule, reason, command }) = &self.rewrite {
            writeln!(out, "Rewritten: {}", inert(format!("`{command}` [{rule}] {reason}").trim_end()))?;
        }
        writeln!(
            out,
            "Effects:{}",
            if self.effects.is_empty() { "   none that the guard tracks" } else { "" }
        )?;
        for Effect { command, summary, ruling, .. } in &self.effects {
            let subject = if command.is_empty() { String::new() } else { format!("`{command}` ") };
            let rule = ruling.as_ref().map(|ruling| format!(" [{}]", ruling.rule)).unwrap_or_default();
            let verdict = ruling.as_ref().map(|ruling| ruling.verdict).unwrap_or_default();
            writeln!(out, "  {verdict:5}  {}", inert(&format!("{subject}{summary}{rule}")))?;
        }
        self.problems
            .iter()
            .try_for_each(|problem| writeln!(out, "Not used:  {}", inert(&problem.to_string())))
    }
}
