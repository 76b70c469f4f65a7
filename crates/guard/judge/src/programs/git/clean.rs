//! Commands that delete what git does not track.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use kingsentry_shell::{Hole, Pattern};

use super::{Git, Repository};
use crate::FileState::{self, Ignored, Untracked};
use crate::analysis::{Follow, Resolved};
use crate::bytes::text_of_path;

impl Git<'_, '_, '_> {
    pub(super) fn clean(&mut self) {
        let args = self.call.args("-e --exclude");
        if args.has_abbreviated("-n --dry-run") {
            return;
        }
        if matches!(self.repository, Repository::Disposable) && self.is_new_over_old_files() {
            self.call.delete(&format!("./{}", Hole::Unknown.text()));
        }
        // `-e` adds to the ignore rules, `-x` drops the usual ones, and `-X` takes what is ignored.
        let rules: Vec<_> = args.values("-e --exclude").collect();
        let (takes_ignored, drops_rules) = (args.has("-X"), args.has("-x"));
        let lost = self.lost_ignore_rules();
        let is_taken = |path: &Path, state| {
            let is_ignored = || state == Ignored && !drops_rules && ignored_by(&lost, path) != Some(true);
            ignored_by(&rules, path).unwrap_or_else(is_ignored) == takes_ignored
        };
        let states: &[FileState] = match (takes_ignored, drops_rules) {
            (true, _) if rules.is_empty() => &[Ignored],
            (false, false) if rules.is_empty() && lost.is_empty() => &[Untracked],
            _ => &[Untracked, Ignored],
        };
        let kept_folders = if args.has("-d") || !args.operands.is_empty() {
            HashSet::new()
        } else {
            self.whole_folders(states)
        };
        self.discard_where(Some(&args.operands), states, |path, state| {
            is_taken(path, state) && !path.ancestors().any(|folder| kept_folders.contains(folder))
        });
    }

    /// The rules that this call has taken out of the repository's `.gitignore`, or made an exception of.
    pub(super) fn lost_ignore_rules(&mut self) -> Vec<String> {
        let Some(root) = self.root() else { return Vec::new() };
        let is_reverted = self.call.draft().reverted.contains(&root);
        let (files, list) = (self.call.files(), root.join(".gitignore"));
        let is_edited = || {
            let changes = files.changes(&root, &root, crate::Scope::Tracked);
            changes.into_iter().flatten().any(|change| change.path == list)
        };
        let after = if files.has_changed(&list) {
            files.peek(&Resolved::at(list.clone()))
        } else if is_reverted && is_edited() {
            files.committed_text(&root, &list).unwrap_or_default()
        } else {
            return Vec::new();
        };
        let before = files.original_text(&list, 1 << 20).unwrap_or_default();
        let (old, new): (HashSet<_>, HashSet<_>) = (before.lines().collect(), after.lines().collect());
        // Of a file that `sed` edited, only the script is known. A plain one names what it changes.
        let script = after.strip_prefix(Hole::Unknown.as_char()).map(|it| it.replace('\\', ""));
        let is_lost = |rule: &&str| match script.as_deref().filter(|script| !script.trim().is_empty()) {
            Some(script) => {
                let mut names =
                    script.split(|it: char| !it.is_alphanumeric()).filter(|name| name.len() > 1).peekable();
                let is_plain = script.contains('/') && !script.contains([',', '!', ';', '[']);
                !is_plain || names.peek().is_none() || names.any(|name| rule.contains(name))
            }
            None => !new.contains(rule),
        };
        let excepted =
            after.lines().filter(|line| !old.contains(line)).filter_map(|line| line.strip_prefix('!'));
        before
            .lines()
            .filter(|rule| !rule.is_empty())
            .filter(is_lost)
            .chain(excepted)
            .map(str::to_owned)
            .collect()
    }

    /// The folders that git lists whole, which `clean` leaves alone without `-d`.
    fn whole_folders(&self, states: &[FileState]) -> HashSet<PathBuf> {
        let (files, Some(root)) = (self.call.files(), self.root()) else { return HashSet::new() };
        let here = self.call.resolve(".", Follow::Links).map(|folder| folder.real).unwrap_or_default();
        let changes = files.changes(&root, &root, crate::Scope::Everything).into_iter().flatten();
        // With `-X` git does go into an untracked folder, for the ignored files in it.
        let kept = changes
            .filter(|change| change.state == Ignored || (change.state == Untracked && states != [Ignored]));
        let kept = kept.filter(|change| files.was_directory(&change.path) && !here.starts_with(&change.path));
        kept.filter_map(|change| Some(change.path.strip_prefix(&root).ok()?.to_owned())).collect()
    }

    /// After `git init` in a folder that has files already, all of them are untracked.
    fn is_new_over_old_files(&self) -> bool {
        let files = self.call.files();
        let folder = self.call.resolve(".", Follow::Links);
        folder
            .is_some_and(|folder| files.repository_of(&folder.real).is_some() && files.existed(&folder.real))
    }

    /// A folder that leaves the cone goes with its ignored files.
    pub(super) fn sparse_checkout(&mut self) {
        let args = self.call.args("");
        let (["set" | "init", kept @ ..], false) = (args.operands.as_slice(), args.has("--no-cone")) else {
            return;
        };
        let (Some(root), Some(here)) = (self.root(), self.call.resolve(".", Follow::Links)) else { return };
        let kept: Vec<_> = kept.iter().map(|folder| here.real.join(folder)).collect();
        let tracked = self.call.files().tracked_files(&root).unwrap_or_default();
        // The cone has the folders that are named, and the files right in each one above them.
        let leaves = |folder: &Path| {
            kept.iter().all(|kept| !folder.starts_with(kept) && !kept.starts_with(folder))
                && folder != root
                && tracked.iter().any(|file| file.starts_with(folder))
        };
        self.discard_where(None, &[Ignored], |path, _| {
            root.join(path).ancestors().skip(1).take_while(|folder| *folder != root).any(leaves)
        });
    }
}

/// What the last of the ignore `rules` that matches a file says, if one does. See gitignore(5).
pub(super) fn ignored_by(rules: &[impl AsRef<str>], file: &Path) -> Option<bool> {
    rules.iter().rev().map(AsRef::as_ref).find_map(|rule| {
        let (is_ignored, pattern) = rule.strip_prefix('!').map_or((true, rule), |pattern| (false, pattern));
        let is_for_folders = pattern.ends_with('/');
        let pattern = pattern.trim_end_matches('/').trim_end_matches("/**");
        let (is_anywhere, pattern) = match pattern.strip_prefix("**/") {
            Some(rest) => (true, rest),
            None => (!pattern.contains('/'), pattern.trim_start_matches('/')),
        };
        let names: Vec<_> = pattern.split('/').map(Pattern::new).collect();
        let matches = |path: &Path| {
            let count = path.iter().count();
            (count == names.len() || (is_anywhere && count > names.len()))
                && path.iter().rev().zip(names.iter().rev()).all(|(name, it)| it.matches(&text_of_path(name)))
        };
        file.ancestors().skip(usize::from(is_for_folders)).any(matches).then_some(is_ignored)
    })
}
