//! Gathers all that a call would lose, for a person to weigh.

mod excerpt;
mod files;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use files::FileKind;
use kingsentry_judge::{Fact, Finding, Judgement, Operation, Policy, Reversible, Risk, Step, Verdict, Worth};
use kingsentry_messages::{Message, title};
use kingsentry_preview::{CallPreview, LossGroup, LostItem};

use crate::stakes::{MAX_FOLDER_ENTRIES, files_under, operation_of};
use crate::{Guard, ProjectSecrets};

const MAX_STEPS: usize = 5;

/// What the checkpoint before a call holds.
#[derive(Debug, Clone)]
pub(crate) enum Saved {
    /// No checkpoint was tried, as for a prompt or a command that is only explained.
    Unknown,
    Nothing,
    AllBut(HashSet<PathBuf>),
}

/// In the order in which groups of equal gravity are shown.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Heading {
    Rule(String),
    Files(FileKind),
}

/// A group that is still being filled.
#[derive(Default)]
struct Gathered {
    gravity: (Verdict, Risk),
    rule: String,
    /// Of some item it is not known whether undo could take it back.
    is_undo_unknown: bool,
    /// Each with its file, if it is one.
    items: Vec<(LostItem, Option<PathBuf>)>,
}

struct Gathering<'a> {
    judgement: &'a Judgement,
    saved: &'a Saved,
    groups: BTreeMap<Heading, Gathered>,
    files: HashSet<PathBuf>,
    harms: HashSet<Message>,
    entries_left: usize,
}

impl Guard {
    /// What a command that was [explained](Self::explain) would lose.
    pub fn preview(&self, judgement: &Judgement, policy: &Policy) -> CallPreview {
        let secrets = ProjectSecrets::read(self.home(), judgement.project());
        self.preview_with(judgement, None, &Saved::Unknown, policy, &secrets)
    }

    pub(crate) fn preview_with(
        &self,
        judgement: &Judgement,
        command: Option<&str>,
        saved: &Saved,
        policy: &Policy,
        secrets: &ProjectSecrets,
    ) -> CallPreview {
        let (groups, files, harms) = Default::default();
        let mut gathering =
            Gathering { judgement, saved, groups, files, harms, entries_left: MAX_FOLDER_ENTRIES };
        let findings = judgement.findings_with_repeats();
        for finding in &findings {
            gathering.add(finding);
        }
        let mut groups: Vec<_> = gathering.groups.into_iter().collect();
        groups.sort_by_key(|(_, group)| Reverse(group.gravity));

        let mut steps: Vec<&Step> = Vec::new();
        for seen in findings.iter().filter_map(|finding| judgement.observation_of(finding)) {
            let is_new = !steps.iter().any(|step| step.label() == seen.step.label());
            if steps.len() < MAX_STEPS && !judgement.hides_arguments && is_new {
                steps.push(&*seen.step);
            }
        }
        let labels = steps.iter().map(|step| secrets.masked(step.label()));
        CallPreview {
            groups: groups
                .into_iter()
                .map(|(heading, group)| self.finish(&heading, group, judgement, policy, secrets))
                .collect(),
            steps: labels.filter(|label| !label.is_empty()).collect(),
            excerpt: command
                .filter(|_| !judgement.hides_arguments)
                .and_then(|it| excerpt::of(&secrets.masked(it), &steps)),
            ..CallPreview::default()
        }
    }

    fn finish(
        &self,
        heading: &Heading,
        mut group: Gathered,
        judgement: &Judgement,
        policy: &Policy,
        secrets: &ProjectSecrets,
    ) -> LossGroup {
        let title = match heading {
            Heading::Rule(rule) => title::of(rule),
            Heading::Files(kind) => {
                files::put_unlike_first(&mut group.items);
                for (item, file) in group.items.iter_mut().take(kind.quoted_files()) {
                    let file =
                        file.as_deref().filter(|file| !self.is_secret(file, judgement.project(), policy));
                    item.lines = file.and_then(|file| files::lost_lines(file, *kind, secrets));
                }
                kind.title()
            }
        };
        let items: Vec<_> = group.items.into_iter().map(|(item, _)| secrets.masked_item(item)).collect();
        LossGroup {
            title: (&title).into(),
            rule: group.rule,
            count: items.len(),
            bytes: items.iter().filter_map(|item| item.bytes).reduce(u64::saturating_add),
            beyond_undo: (!group.is_undo_unknown)
                .then(|| items.iter().filter(|it| it.is_beyond_undo).count()),
            items,
        }
    }
}

impl Gathering<'_> {
    fn add(&mut self, finding: &Finding) {
        let judgement = self.judgement;
        let Some(fact) = judgement.observation_of(finding).map(|seen| &seen.fact) else { return };
        let removes = |operation: &Operation| {
            !matches!(operation, Operation::Write | Operation::Edit | Operation::SetMode)
        };
        let operation = operation_of(fact).filter(removes);
        let takes_words =
            operation.is_none() || fact.losses().is_empty() || matches!(fact, Fact::UncertainChange { .. });
        if takes_words && let Some(effect) = judgement.effect_of(finding).and_then(|effect| effect.message) {
            self.add_harm(finding, effect, None);
        }
        let Some(operation) = operation else { return };
        for loss in fact.losses() {
            if let Some(kind) = FileKind::of_worth(loss.worth) {
                self.add_file(finding, &loss.path, kind);
                continue;
            }
            self.add_harm(finding, judgement.sentence_of(operation, loss), Some(&loss.path));
            if loss.worth == Worth::Outside && loss.path.is_dir() {
                for (file, _) in files_under(&loss.path, &mut self.entries_left) {
                    self.add_file(finding, &file, FileKind::Outside);
                }
            }
        }
    }

    fn add_file(&mut self, finding: &Finding, file: &Path, kind: FileKind) {
        if self.files.insert(file.to_owned()) {
            let item = LostItem {
                path: Some(self.judgement.show(file)),
                bytes: Some(file.symlink_metadata().map_or(0, |entry| entry.len())),
                ..LostItem::default()
            };
            let heading = Heading::Files(FileKind::of_name(file, self.judgement).unwrap_or(kind));
            self.push(heading, finding, item, Some(file));
        }
    }

    fn add_harm(&mut self, finding: &Finding, effect: Message, path: Option<&Path>) {
        let item = LostItem { effect: Some((&effect).into()), ..LostItem::default() };
        if self.harms.insert(effect) {
            self.push(Heading::Rule(finding.rule.clone()), finding, item, path);
        }
    }

    fn push(&mut self, heading: Heading, finding: &Finding, mut item: LostItem, path: Option<&Path>) {
        let is_folder = item.path.is_none();
        let reversible = match (self.saved, path) {
            (Saved::Unknown, _) => Reversible::Partly,
            (Saved::Nothing, _) => Reversible::No,
            (Saved::AllBut(unsaved), Some(path)) if path.ancestors().any(|it| unsaved.contains(it)) => {
                Reversible::No
            }
            (Saved::AllBut(unsaved), Some(path))
                if is_folder && unsaved.iter().any(|it| it.starts_with(path)) =>
            {
                Reversible::Partly
            }
            (Saved::AllBut(_), _) => self.judgement.reversible_if_saved(finding),
        };
        item.is_beyond_undo = reversible == Reversible::No;
        // The findings come gravest first.
        let group = self.groups.entry(heading).or_insert_with(|| Gathered {
            gravity: (finding.verdict, finding.risk),
            rule: finding.rule.clone(),
            ..Gathered::default()
        });
        group.is_undo_unknown |= reversible == Reversible::Partly;
        group.items.push((item, path.map(Path::to_owned)));
    }
}
