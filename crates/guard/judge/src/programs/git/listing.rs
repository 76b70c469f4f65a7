//! What git prints, where another command may act on it or a secret may be in it.

use std::path::PathBuf;

use kingsentry_shell::{Hole, Outcome};

use super::Git;
use super::pathspec::Pathspecs;
use super::saving::{given, savings};
use crate::FileState::{self, Announced, Conflicted, Edited, Ignored, Staged, Untracked};
use crate::Scope;
use crate::analysis::{Follow, Patch};
use crate::bytes::text_of_path;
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
                self.list_changes(&args, &[], &[Edited, Announced, Staged, Conflicted])
            }
            "diff" if args.has("--no-index") => {
                Some(Hole::derived_from(&self.call.read_inputs(&args.operands)))
            }
            "grep" if args.has("--no-index --no-exclude-standard") => {
                return self.call.run_with(&["grep", "-r"], self.call.arguments);
            }
            "archive" => {
                self.call.print_stale_text();
                self.archive()
            }
            "show" | "cat-file" | "diff" => {
                self.call.print_stale_text();
                self.note_patch(&args);
                self.stored_secret(&args)
            }
            _ => None,
        };
        listing.map_or_else(Outcome::unknown, Outcome::likely)
    }

    fn top_level(&self) -> Option<String> {
        let folder = self.call.resolve(&self.call.command.directory, Follow::Links)?;
        Some(format!("{}\n", text_of_path(&self.call.files().repository_of(&folder.real)?)))
    }

    /// Notes which edits a plain `git diff` holds, in case its output goes to a file.
    fn note_patch(&mut self, args: &Args<'_>) {
        let is_plain =
            self.call.name == "diff" && args.has_only("--binary --no-color --no-ext-diff -p --patch");
        let (states, paths): (&[FileState], _) = match args.operands.as_slice() {
            ["HEAD", paths @ ..] => (&[Edited, Staged], paths),
            // What this call has staged is no longer in the diff.
            _ if self.call.draft().has_touched_index() => return,
            paths => (&[Edited], paths),
        };
        // Any other operand may be a commit.
        let are_paths = || paths.iter().all(|path| self.call.exists(path));
        let Some(root) = self.root().filter(|_| is_plain && are_paths()) else { return };
        let specs = self.whole_or(&root, given(paths));
        if specs.are_plain() {
            let patch = Patch {
                savings: savings(&specs, states, false),
                has_binaries: args.has("--binary"),
                printed_at: self.call.meter().now(),
            };
            self.call.draft().printed_patch = Some(patch);
        }
    }

    /// An archive holds the secret files that are committed.
    fn archive(&mut self) -> Option<String> {
        let args = self.call.args("-o --output --format --prefix --remote --add-file");
        let root = self.root().filter(|_| !args.has("--remote -l --list"))?;
        let specs = Pathspecs::parse(self.call, &root, args.operands_from(1));
        let mut files = self.call.files().tracked_files(&root)?;
        files.retain(|path| self.call.files().secrecy_by_name(path).is_some() && specs.pick(path));
        let paths =
            files.iter().map(|path| text_of_path(path)).chain(args.values("--add-file").map(Into::into));
        let content = Hole::derived_from(&paths.map(|path| self.call.read(&path)).collect::<String>());
        let Some(file) = args.value("-o --output") else { return Some(content) };
        self.call.write_archive(file, &content);
        None
    }

    /// `git show main:.env`
    fn stored_secret(&mut self, args: &Args<'_>) -> Option<String> {
        let path = args.operands.iter().find_map(|operand| Some(operand.split_once(':')?.1))?;
        let target = self.call.resolve(&self.call.path(path), Follow::Nothing)?;
        self.call.files().secrecy(&target)?;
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
        let tracked = self.call.files().tracked_files(&root)?;
        self.spell(args, tracked.into_iter().filter(|path| specs.pick(path)))
    }

    fn list_changes(&mut self, args: &Args<'_>, paths: &[&str], states: &[FileState]) -> Option<String> {
        let root = self.root_to_list()?;
        let specs = Pathspecs::parse(self.call, &root, paths);
        let changes = self.call.files().changes(&root, &root, Scope::Everything)?;
        let mut files = Vec::new();
        let mut pending: Vec<_> = changes
            .into_iter()
            .filter(|change| states.contains(&change.state))
            .map(|change| change.path)
            .collect();
        // git names an untracked folder once, but lists each file in it.
        while let Some(path) = pending.pop() {
            let is_folder = self.call.files().was_directory(&path);
            if is_folder
                && !args.has("--directory")
                && !crate::places::is_output(path.strip_prefix(&root).ok()?, states == [Ignored])
            {
                self.call.meter().spend(8).ok()?;
                let children = self.call.files().children(&crate::analysis::Resolved::at(path));
                pending.extend(children.into_iter().map(|child| child.real));
            } else if specs.pick(&path) {
                files.push(path);
            }
        }
        self.spell(args, files.into_iter())
    }

    /// Paths as git prints them here: relative to the current folder.
    fn spell(&self, args: &Args<'_>, paths: impl Iterator<Item = PathBuf>) -> Option<String> {
        let folder = self.call.resolve(&self.call.command.directory, Follow::Links)?.real;
        let end = if args.has("-z") { '\0' } else { '\n' };
        Some(terminated(
            paths.map(|path| text_of_path(path.strip_prefix(&folder).unwrap_or(&path)).into_owned()),
            end,
        ))
    }
}
