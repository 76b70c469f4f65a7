//! What git prints, where another command may act on it or a secret may be in it.

use std::path::{Path, PathBuf};

use kingsentry_shell::{Hole, Outcome};

use super::Git;
use super::pathspec::Pathspecs;
use crate::FileState::{self, Conflicted, Edited, Ignored, Staged, Untracked};
use crate::Scope;
use crate::analysis::{Follow, GIT_COST};
use crate::programs::Args;
use crate::words::terminated;

impl Git<'_, '_, '_> {
    pub(super) fn print(&mut self) -> Outcome {
        let args = self.call.args("-e -x --exclude");
        let listing = match self.call.name {
            "rev-parse" if args.has("--show-toplevel") => self.top_level(),
            "rev-parse" if args.has("--abbrev-ref") && args.operands == ["HEAD"] => {
                self.current_branch().map(|name| name + "\n")
            }
            "ls-files" => self.list_files(&args),
            "diff" if args.has("--name-only") && args.operands.iter().all(|word| *word == "HEAD") => {
                self.list_changes(&args, &[], &[Edited, Staged, Conflicted])
            }
            "diff" if args.has("--no-index") => {
                Some(Hole::derived_from(&self.call.read_inputs(&args.operands)))
            }
            "grep" if args.has("--no-index --no-exclude-standard") => {
                return self.call.run_with(&["grep", "-r"], self.call.arguments);
            }
            "show" | "cat-file" | "diff" | "archive" => {
                self.call.analysis.prints_stale_text();
                self.stored_secret(&args)
            }
            _ => None,
        };
        listing.map_or_else(Outcome::unknown, Outcome::likely)
    }

    fn top_level(&self) -> Option<String> {
        let folder = self.call.analysis.target(&self.call.command.directory, Follow::Links)?;
        Some(format!("{}\n", self.call.analysis.repository_of(&folder.real)?.display()))
    }

    /// `git show main:.env`
    fn stored_secret(&mut self, args: &Args<'_>) -> Option<String> {
        let path = args.operands.iter().find_map(|operand| Some(operand.split_once(':')?.1))?;
        let target = self.call.analysis.target(&self.call.path(path), Follow::Nothing)?;
        self.call.analysis.secrecy(&target)?;
        Some(Hole::derived_from(&self.call.read(path)))
    }

    fn list_files(&mut self, args: &Args<'_>) -> Option<String> {
        let states: &[FileState] = match (args.has("-o --others"), args.has("-m --modified")) {
            _ if args.has("-i --ignored") => &[Ignored],
            (true, true) => &[Untracked, Edited],
            (true, false) if args.has("--exclude-standard") => &[Untracked],
            (true, false) => &[Untracked, Ignored],
            (false, true) => &[Edited],
            (false, false) if args.has("-d --deleted") => return Some(String::new()),
            (false, false) => return self.list_tracked(args),
        };
        self.list_changes(args, &args.operands, states)
    }

    fn list_tracked(&mut self, args: &Args<'_>) -> Option<String> {
        let root = self.root_to_list()?;
        let specs = Pathspecs::parse(self.call, &root, &args.operands);
        let tracked = self.call.analysis.request.probe.tracked_files(&root, Path::new(""))?;
        self.call.analysis.meter.charge(GIT_COST + tracked.len() / 8);
        self.spell(args, tracked.iter().map(|path| root.join(path)).filter(|path| specs.pick(path)))
    }

    fn list_changes(&mut self, args: &Args<'_>, paths: &[&str], states: &[FileState]) -> Option<String> {
        let root = self.root_to_list()?;
        let specs = Pathspecs::parse(self.call, &root, paths);
        let changes = self.call.analysis.changes(&root, &root, Scope::Everything)?;
        let mut files = Vec::new();
        let mut pending: Vec<_> = changes
            .into_iter()
            .filter(|change| states.contains(&change.state))
            .map(|change| change.path)
            .collect();
        // git names an untracked folder once, but lists each file in it.
        while let Some(path) = pending.pop() {
            let is_folder = self.call.analysis.disk.real_entry(&path) == Some(crate::Entry::Directory);
            if is_folder
                && !args.has("--directory")
                && !crate::places::is_output(path.strip_prefix(&root).ok()?, true)
            {
                self.call.analysis.meter.spend(8).ok()?;
                pending
                    .extend(self.call.analysis.request.probe.list(&path).iter().map(|name| path.join(name)));
            } else if specs.pick(&path) {
                files.push(path);
            }
        }
        self.spell(args, files.into_iter())
    }

    /// Paths as git prints them here: relative to the current folder.
    fn spell(&self, args: &Args<'_>, paths: impl Iterator<Item = PathBuf>) -> Option<String> {
        let folder = self.call.analysis.target(&self.call.command.directory, Follow::Links)?.real;
        let end = if args.has("-z") { '\0' } else { '\n' };
        Some(terminated(
            paths.map(|path| path.strip_prefix(&folder).unwrap_or(&path).display().to_string()),
            end,
        ))
    }
}
