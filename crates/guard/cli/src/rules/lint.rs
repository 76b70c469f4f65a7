//! Checks policy files, and that each of their rules does what its examples say.

use std::io::Write;
use std::path::{self, Path};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use kingsentry_judge::{Action, Judgement, Layer, PROJECT_POLICY};
use kingsentry_messages::{Message, guard_cli as say};
use kingsentry_pipeline::{Guard, Home, LoadedPolicy};

use crate::current_directory;
use crate::output::{inert, spoken, tell};

pub(super) fn run(file: Option<&Path>, out: &mut dyn Write) -> Result<ExitCode> {
    let guard = Guard::new(Home::from_environment()?);
    let directory = current_directory()?;
    let loaded = match file {
        Some(file) => load_alone(file, guard.home(), &directory)?,
        None => guard.home().policy(&directory),
    };

    let mut faults: Vec<_> = loaded.problems.iter().map(Message::of).collect();
    let mut examples = 0;
    for rule in loaded.policy.user_rules() {
        let matches = rule.matches.iter().map(|command| (command, true));
        for (command, expected) in matches.chain(rule.spares.iter().map(|command| (command, false))) {
            let action = Action::Shell { command: command.clone(), directory: None };
            if applies(&rule.id, &guard.explain(vec![action], &directory, &loaded.policy)?) != expected {
                let fault = if expected { say::does_not_match() } else { say::does_not_spare() };
                faults.push(say::failed_example(&rule.id, &fault, command));
            }
            examples += 1;
        }
    }

    for fault in &faults {
        tell(out, say::error(spoken(fault)))?;
    }
    for file in &loaded.files {
        tell(out, say::read(inert(&file.display().to_string())))?;
    }
    if loaded.files.is_empty() && faults.is_empty() {
        tell(out, say::no_policy(guard.home().policy_file().display()))?;
    } else {
        let rules = loaded.policy.user_rules().count();
        tell(out, say::lint_totals(rules, &examples, faults.len()))?;
    }
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn load_alone(file: &Path, home: &Home, directory: &Path) -> Result<LoadedPolicy> {
    ensure!(file.exists(), say::no_file(file.display()));
    let absolute = path::absolute(file)?;
    let (layer, project) = match absolute.parent() {
        Some(project) if file.ends_with(PROJECT_POLICY) => (Layer::Project, project.to_owned()),
        _ => (Layer::Personal, home.project(directory)),
    };
    let mut loaded = LoadedPolicy::default();
    loaded.add(layer, file, home.user(), &project);
    Ok(loaded)
}

fn applies(rule: &str, judgement: &Judgement) -> bool {
    judgement.meets(rule) || judgement.rewrite.as_ref().is_some_and(|rewrite| rewrite.rule == rule)
}
