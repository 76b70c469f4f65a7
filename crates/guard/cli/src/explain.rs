//! `explain`: what the guard would make of a command, without running or recording it.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use kingsentry_journal::Decision;
use kingsentry_judge::{Action, Effect, Judgement, Rewrite, Risk, Verdict};
use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Message, explain as say};
use kingsentry_pipeline::{Guard, Home, PolicyProblem};
use kingsentry_scan::redact;
use serde::Serialize;

use crate::approve;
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
    #[serde(skip)]
    advice: Option<Message>,
    reason: Option<String>,
    rewrite: Option<Rewrite>,
    effects: Vec<Effect>,
    problems: Vec<PolicyProblem>,
}

impl Explain {
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        let directory = self.dir.canonicalize().with_context(|| say::cannot_use(self.dir.display()))?;
        ensure!(directory.is_dir(), say::not_a_directory(self.dir.display()));
        let text = match self.command.as_str() {
            "-" => io::read_to_string(io::stdin()).context(say::unreadable_input())?,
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
            warn(say::not_enforced());
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Explanation {
    fn of(mut judgement: Judgement, problems: Vec<PolicyProblem>) -> Self {
        if let Some(Rewrite { command, .. }) = &mut judgement.rewrite {
            *command = redact(command).into_owned();
        }
        let gravest =
            judgement.findings().first().map(|finding| (finding.rule.clone(), finding.advice.clone()));
        let (rule, advice) = gravest.unzip();
        Self {
            verdict: judgement.verdict(),
            decision: Decision::of(&judgement),
            risk_level: judgement.risk(),
            rule,
            safer: advice.as_ref().map(Message::to_string),
            advice,
            reason: judgement.reason(),
            effects: judgement.effects(usize::MAX),
            rewrite: judgement.rewrite,
            problems,
        }
    }

    fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        let language = output::language();
        let mut line = |text: Message| writeln!(out, "{}", inert(text.render(language).trim_end()));
        match (&self.rule, &self.rewrite) {
            (Some(rule), _) => {
                line(say::verdict_with_risk(self.verdict.to_string(), approve::risk(self.risk_level)))?;
                line(say::rule(rule))?;
            }
            (None, Some(_)) => line(say::verdict(self.decision.to_string()))?,
            (None, None) => line(say::verdict(self.verdict.to_string()))?,
        }
        if let Some(advice) = self.advice.clone().filter(|_| self.safer.as_deref() != Some("")) {
            line(say::safer_way(advice))?;
        }
        if let Some(Rewrite { rule, reason, command }) = &self.rewrite {
            line(say::rewritten(command, rule, reason))?;
        }
        line(if self.effects.is_empty() { say::no_effects() } else { say::effects() })?;
        for effect in &self.effects {
            let subject =
                if effect.command.is_empty() { String::new() } else { format!("`{}` ", effect.command) };
            let rule = effect.ruling.as_ref().map(|ruling| format!(" [{}]", ruling.rule)).unwrap_or_default();
            line(verbatim(format!(
                "  {:5}  {subject}{}{rule}",
                effect.verdict(),
                effect.summary_in(language)
            )))?;
            // A single loss is in the sentence.
            for loss in effect.losses.iter().filter(|_| effect.losses.len() > 1) {
                line(say::loss(&loss.path, loss.reason()))?;
            }
        }
        self.problems.iter().try_for_each(|problem| line(say::not_used(problem)))
    }
}
