//! The safer way for one call: its rule's advice, and a command made of the call's own program,
//! branch or paths where there is one. The guard allows every such command.

use std::path::Path;

use kingsentry_messages::{Message, advice};
use kingsentry_shell::{Hole, quote};

use crate::bytes::text_of_path;
use crate::display::shorten;
use crate::places::file_name;
use crate::words::{fits_one_of, is_one_of};
use crate::{Fact, Observation, Origin, Rule, Target, Worth, program_of};

/// More paths than this make a command that nobody reads.
const MAX_PATHS: usize = 4;

/// A rule, programs, and what to give one of them in its place.
const ALTERNATIVES: &[(&str, &str, &str)] = &[
    ("git.stash", "git", "stash pop"),
    ("git.history", "git", "clone . /tmp/rewrite"),
    ("infra.destroy", "terraform tofu terragrunt", "plan -destroy"),
    ("infra.apply", "terraform tofu terragrunt", "plan"),
    ("infra.apply", "pulumi", "preview"),
    ("infra.apply", "cdk", "diff"),
    ("infra.deploy", "vercel netlify", "deploy"),
    ("publish.release", "npm pnpm cargo", "publish --dry-run"),
    ("persistence.schedule", "crontab", "-l"),
    ("system.logs", "journalctl", "-n 50"),
];

/// A rule, programs, and the option with which the same command only shows what it would do.
const REHEARSALS: &[(&str, &str, &str)] = &[
    ("infra.destroy", "kubectl oc", "--dry-run=client"),
    ("infra.destroy", "helm", "--dry-run"),
    ("remote.files", "rsync", "--dry-run"),
    ("system.backups", "restic borg", "--dry-run"),
];

/// `directory` is where the agent's next command would run.
pub(crate) fn for_call(
    rule: &Rule,
    seen: &Observation,
    directory: &Path,
    can_stash: &dyn Fn() -> bool,
) -> Message {
    match command(rule, seen, directory, can_stash)
        .filter(|command| !Hole::any_in(command) && shorten(command) == *command)
    {
        Some(command) => advice::with_example((rule.safer)(), command),
        None => (rule.safer)(),
    }
}

fn command(
    rule: &Rule,
    seen: &Observation,
    directory: &Path,
    can_stash: &dyn Fn() -> bool,
) -> Option<String> {
    let word = |path: &Path| {
        let relative = path
            .strip_prefix(directory)
            .ok()
            .filter(|it| it.iter().next().is_some_and(|first| !first.as_encoded_bytes().starts_with(b"-")));
        quote(&text_of_path(relative.unwrap_or(path)))
    };
    match (rule.id, &seen.fact) {
        ("files.unsaved" | "git.discard", Fact::Change(change)) => {
            let losses = change.stake.losses();
            // A stash of the named files alone leaves the work of other agents where it is.
            if losses.len() <= MAX_PATHS
                && losses.iter().all(|loss| matches!(loss.worth, Worth::Edits | Worth::Untracked))
                && can_stash()
            {
                let paths: Vec<_> = losses.iter().map(|loss| word(&loss.path)).collect();
                losses
                    .iter()
                    .all(|loss| loss.path.starts_with(directory))
                    .then(|| format!("git stash push -u -- {}", paths.join(" ")))
            } else {
                let copy = change.path.with_added_extension("backup");
                change.stake.is_only_work().then(|| format!("cp -R {} {}", word(&change.path), word(&copy)))
            }
        }
        ("git.branch", Fact::Resource { target: Target::Name(branch), .. }) => {
            let copy = format!("{}-kept", branch.to_lowercase());
            Some(format!("git branch {} {}", quote(&copy), quote(branch)))
        }
        ("secret.read" | "secret.send", Fact::Secret { origin: Origin::File(path), .. }) => {
            fits_one_of(file_name(path), ".env .env.* *.env").then(|| format!("cut -d= -f1 {}", word(path)))
        }
        ("secret.read", Fact::Secret { origin: Origin::Variable(name), .. }) => {
            Some(format!("test -n \"${name}\" && echo set"))
        }
        _ => {
            let (program, words) = (program_of(seen.step.label()), seen.step.words());
            let row = |rows: &[(&str, &str, &'static str)]| {
                rows.iter()
                    .find(|(id, programs, _)| *id == rule.id && is_one_of(program, programs))
                    .map(|row| row.2)
            };
            let rehearsal =
                row(REHEARSALS).filter(|_| !words.iter().any(|word| word == "--" || Hole::any_in(word)));
            let rehearsal = rehearsal.map(|option| format!("{} {option}", seen.step.label()));
            rehearsal.or_else(|| Some(format!("{program} {}", row(ALTERNATIVES)?)))
        }
    }
}
