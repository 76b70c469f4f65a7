//! What tells one harm from another that has the same rule and target.
//!
//! "A download" or "the default database" says little, so an "always allow" entry also names the
//! effect and the command that the person was shown.

use std::path::Path;

use kingsentry_messages::{Message, approval, title};
use kingsentry_shell::{Hole, quote};

use crate::display::{Roots, shorten};
use crate::rules::{database, download, git};
use crate::{AlwaysAllow, Fact, Finding, Judgement, Observation, Step, Target, sentence};

/// More than this cannot be weighed in a dialog.
const MAX_COMMAND_BYTES: usize = 1000;

/// One observation, among the others of its call.
#[derive(Clone, Copy)]
pub(crate) struct Particulars<'a> {
    pub(crate) observations: &'a [Observation],
    pub(crate) index: usize,
    pub(crate) rule: &'a str,
    pub(crate) roots: &'a Roots,
}

impl<'a> Particulars<'a> {
    /// An entry without an effect or a command covers any.
    pub(crate) fn fit(self, entry: &AlwaysAllow) -> bool {
        (entry.effect.is_none() || entry.effect == self.effect())
            && (entry.command.is_none() || entry.command == self.command())
    }

    /// `None` where the target is a path, which says it all.
    fn effect(self) -> Option<Message> {
        match &self.observations.get(self.index)?.fact {
            Fact::Change(_) | Fact::Resource { target: Target::Path(_), .. } => None,
            fact => sentence::of(fact, None, self.roots),
        }
    }

    fn command(self) -> Option<String> {
        let Observation { step, fact, .. } = self.observations.get(self.index)?;
        if !matches!(fact, Fact::Resource { target: Target::Name(_), .. } | Fact::Match { .. }) {
            return None;
        }
        // The step that runs a download is only `sh`. Where the code comes from is in another.
        if self.rule == download::RUN.id {
            let runs = self.observations.iter().filter(|seen| matches!(seen.fact, Fact::Run { .. }));
            return Some(runs.map(|seen| spelled(&seen.step)).collect::<Vec<_>>().join(" › "));
        }
        let Some((run, folder)) = self.last_run() else { return Some(spelled(step)) };
        let project = &self.roots.project;
        let is_elsewhere =
            if depends_on_folder(self.rule) { folder != project } else { !folder.starts_with(project) };
        let parts = [
            is_elsewhere.then(|| format!("cd {} && ", quote(&self.roots.show(folder)))),
            // The step runs inside this program: on another machine, in a container or in a script.
            (run != &**step).then(|| format!("{} › ", spelled(run))),
            Some(spelled(step)),
        ];
        Some(parts.into_iter().flatten().collect())
    }

    /// The last program to start on this machine, and its folder.
    fn last_run(self) -> Option<(&'a Step, &'a Path)> {
        self.observations.get(..=self.index)?.iter().rev().find_map(|seen| match &seen.fact {
            Fact::Run { directory, .. } => Some((&*seen.step, directory.as_path())),
            _ => None,
        })
    }
}

/// `terraform destroy` and `npm publish` harm whatever their folder describes.
fn depends_on_folder(rule: &str) -> bool {
    let family = rule.split('.').next();
    rule != database::DESTROY.id
        && !matches!(family, Some("files" | "git" | "secret" | "download" | "sandbox"))
}

/// With its variables, since those may choose the cluster or the account that it harms.
fn spelled(step: &Step) -> String {
    match step.words() {
        [] => step.label().to_owned(),
        words => {
            let words = words.iter().map(|word| quote(word));
            step.exports().iter().cloned().chain(words).collect::<Vec<_>>().join(" ")
        }
    }
}

impl Judgement {
    /// The entry that would allow this finding in `project`, and nothing unlike it. `None` if what
    /// it would have to name is unknown, secret or too long.
    pub fn entry_for(&self, finding: &Finding, project: &Path) -> Option<AlwaysAllow> {
        let particulars = self.particulars(finding);
        let (effect, command) = (particulars.effect(), particulars.command());
        let mut shown = effect.clone();
        if let Some(effect) = &mut shown {
            effect.edit_texts(&mut |text| *text = shorten(text));
        }
        let can_be_stored = |command: &str| {
            command.len() <= MAX_COMMAND_BYTES
                && !Hole::any_in(command)
                && kingsentry_scan::redact(command) == command
                && (finding.rule != download::RUN.id || command.contains("://"))
        };
        (shown == effect && command.as_deref().is_none_or(can_be_stored) && !finding.target.contains('…'))
            .then(|| AlwaysAllow {
                rule: finding.rule.clone(),
                target: finding.target.clone(),
                project: project.to_owned(),
                effect,
                command,
            })
    }

    /// Where the command of a finding runs, if it is a command.
    pub fn folder_of<'a>(&'a self, finding: &'a Finding) -> Option<&'a Path> {
        self.particulars(finding).last_run().map(|(_, folder)| folder)
    }

    fn particulars<'a>(&'a self, finding: &'a Finding) -> Particulars<'a> {
        Particulars {
            observations: &self.observations,
            index: finding.index,
            rule: &finding.rule,
            roots: &self.roots,
        }
    }
}

impl Finding {
    /// Whether the same command would harm something else in another folder of the repository.
    pub fn depends_on_folder(&self) -> bool {
        depends_on_folder(&self.rule)
    }
}

impl AlwaysAllow {
    /// What it allows, in plain words.
    pub fn covers(&self) -> Message {
        let is_about_contents = self.rule.starts_with("files.") || self.rule == git::DISCARD.id;
        match (self.effect.clone(), &self.command) {
            (Some(effect), Some(command)) => approval::covers_command(command, effect),
            (Some(effect), None) => approval::covers_effect(effect),
            (None, Some(command)) => approval::covers_command_alone(command),
            (None, None) if is_about_contents => approval::covers_path(title::of(&self.rule), &self.target),
            (None, None) => approval::covers_target(title::of(&self.rule), &self.target),
        }
    }
}
