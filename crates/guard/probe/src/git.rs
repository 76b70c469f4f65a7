//! Asks git, without letting it write or run anything that the repository names.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt as _;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, thread};

use kingsentry_git::{Git, records, split_once};
use kingsentry_judge::{Change, FileState, Kept, References, Scope, Tips};

use crate::index;

/// Past this many paths one look at the whole tree is quicker, and fits on a command line.
const MAX_PATHSPECS: usize = 200;

const TRACKED: &[&str] = &["--untracked-files=no"];
const EVERYTHING: &[&str] = &["--untracked-files=normal", "--ignored=matching"];

/// The size of an index of some 20,000 files.
const LARGE_INDEX_BYTES: u64 = 2 << 20;

pub(crate) struct Repository(Git);

impl Repository {
    /// `home` is where the person's own settings are, if not in ours.
    pub(crate) fn open(root: &Path, deadline: Instant, home: Option<&String>) -> Option<Self> {
        let git = Git::open_until(root, deadline).ok()?.with("GIT_LITERAL_PATHSPECS", "1");
        Some(Self(home.into_iter().fold(git, |git, home| git.with("HOME", home))))
    }

    pub(crate) fn changes(&self, paths: &[PathBuf], scope: Scope) -> Option<Vec<Change>> {
        let asked: &[PathBuf] = if paths.len() > MAX_PATHSPECS { &[] } else { paths };
        let mut changes = match scope {
            Scope::Tracked => self.status(asked, TRACKED)?,
            Scope::Everything if self.is_large() => self.everything_on_two_cores(asked)?,
            Scope::Everything => self.status(asked, EVERYTHING)?,
            Scope::Untracked => self.others(asked, FileState::Untracked)?,
            Scope::Others => thread::scope(|scope| {
                let ignored = scope.spawn(|| self.others(asked, FileState::Ignored));
                Some([self.others(asked, FileState::Untracked)?, ignored.join().ok()??].concat())
            })?,
        };
        if matches!(scope, Scope::Tracked | Scope::Everything) {
            changes.extend(self.hidden_edits(asked)?);
        }
        changes.retain(|change| change.concerns(paths));
        Some(changes)
    }

    pub(crate) fn tracked_files(&self, under: &Path) -> Option<Vec<PathBuf>> {
        let listing = self.listing(&["ls-files", "-z"], &[under])?;
        Some(records(&listing).map(path_from).collect())
    }

    pub(crate) fn commits_only_in(&self, tips: &Tips<'_>, kept: Kept<'_>) -> Option<usize> {
        let mut arguments = ["rev-list", "--count", "--max-count=1000"].map(str::to_owned).to_vec();
        arguments.push(match tips {
            Tips::Branch(name) => format!("refs/heads/{name}"),
            // An option in a revision's place could make git write a file.
            Tips::Revision(name) if name.starts_with('-') => return None,
            Tips::Revision(name) => (*name).to_owned(),
            Tips::AllBranches => "--branches".to_owned(),
        });
        arguments.push("--not".to_owned());
        if let Tips::Branch(name) = tips {
            arguments.push(format!("--exclude={name}"));
        }
        let (groups, also, except): (&[&str], _, _) = match kept {
            Kept::Others { also: Some(name), .. } if name.starts_with('-') => return None,
            Kept::Others { also, except } => (&["--branches", "--tags", "--remotes"], also, except),
            Kept::Remotes => (&["--remotes"], None, &[][..]),
            Kept::Local { except } => (&["--branches", "--tags"], None, except),
        };
        for group in groups {
            // An exclusion lasts for one group.
            let excluded = except.iter().filter(|_| *group != "--tags");
            arguments.extend(excluded.map(|name| format!("--exclude={name}")).chain([(*group).to_owned()]));
        }
        arguments.extend(also.into_iter().chain(["--"]).map(str::to_owned));
        self.0.text(&arguments).ok()?.parse().ok()
    }

    pub(crate) fn references(&self) -> Option<References> {
        let listing = self
            .0
            .text(&[
                "for-each-ref",
                "--format=%(HEAD)%(refname) %(symref)",
                "refs/heads",
                "refs/tags",
                "refs/stash",
                "refs/remotes/*/HEAD",
            ])
            .ok()?;
        let mut references = References::default();
        for line in listing.lines() {
            let (name, target) = line.get(1..)?.split_once(' ')?;
            if let Some(branch) = name.strip_prefix("refs/heads/") {
                references.branches.push(branch.to_owned());
                if line.starts_with('*') {
                    references.current = Some(branch.to_owned());
                }
            }
            references.tags.extend(name.strip_prefix("refs/tags/").map(str::to_owned));
            references.remote_defaults.extend(target.splitn(4, '/').nth(3).map(str::to_owned));
            references.has_stash |= name == "refs/stash";
        }
        Some(references)
    }

    pub(crate) fn settings(&self) -> Option<Vec<(String, String)>> {
        let listing = self.0.run(&["config", "--list", "-z", "--show-scope"], &[]).ok()?;
        let fields: Vec<_> = records(&listing).map(String::from_utf8_lossy).collect();
        // What the command's scope has is what keeps git from running programs for us.
        let stored = fields.as_chunks().0.iter().filter(|[scope, _]| scope != "command");
        let pairs = stored.map(|[_, entry]| entry.split_once('\n').unwrap_or((entry, "true")));
        Some(pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect())
    }

    pub(crate) fn nested_repositories(&self) -> Option<Vec<PathBuf>> {
        Some(
            self.unusual_entries(&[])?
                .into_iter()
                .filter(|entry| entry.is_gitlink)
                .map(|entry| entry.path)
                .collect(),
        )
    }

    pub(crate) fn files_only_in(&self, revision: &str) -> Option<Vec<PathBuf>> {
        let deleted = ["diff-index", "--cached", "--name-only", "-z", "--no-renames", "--diff-filter=D"];
        self.0.paths(&[&deleted[..], &["--end-of-options", revision, "--"]].concat()).ok()
    }

    pub(crate) fn staged_files(&self) -> Option<Vec<PathBuf>> {
        self.0.paths(&["diff-index", "--cached", "--name-only", "-z", "--no-renames", "HEAD", "--"]).ok()
    }

    pub(crate) fn resolved_conflicts(&self) -> Option<Vec<PathBuf>> {
        let listing = self.0.run(&["ls-files", "-z", "--resolve-undo"], &[]).ok()?;
        Some(records(&listing).filter_map(|record| Some(path_from(split_once(record, b'\t')?.1))).collect())
    }

    pub(crate) fn committed(&self, file: &Path) -> Option<Vec<u8>> {
        let object: OsString = ["HEAD:".as_ref(), file.as_os_str()].into_iter().collect();
        self.0.run(&["cat-file".as_ref(), "blob".as_ref(), object.as_os_str()], &[]).ok()
    }

    /// The edited files that `status` is told not to look at.
    fn hidden_edits(&self, paths: &[PathBuf]) -> Option<Vec<Change>> {
        let mut hidden = self.unusual_entries(paths)?;
        hidden.retain(|entry| entry.hidden.is_some() && self.0.root().join(&entry.path).is_file());
        let mut changes = Vec::new();
        for entries in hidden.chunks(MAX_PATHSPECS) {
            let paths: Vec<_> = entries.iter().map(|entry| &entry.path).collect();
            let objects = self.listing(&["hash-object"], &paths)?;
            let edited = entries
                .iter()
                .zip(objects.split(|&byte| byte == b'\n'))
                .filter(|(it, now)| it.object != *now);
            changes.extend(
                edited.filter_map(|(it, _)| Some(Change { path: it.path.clone(), state: it.hidden? })),
            );
        }
        Some(changes)
    }

    fn unusual_entries(&self, paths: &[PathBuf]) -> Option<Vec<IndexEntry>> {
        let index = self.index().filter(|index| index.is_file());
        if index.and_then(|index| fs::read(index).ok()).is_some_and(|index| index::is_plain(&index)) {
            return Some(Vec::new());
        }
        let listing = self.listing(&["ls-files", "-z", "-v", "--stage"], paths)?;
        let entries = records(&listing).filter_map(IndexEntry::parse);
        Some(entries.filter(|entry| entry.is_gitlink || entry.hidden.is_some()).collect())
    }

    fn status(&self, paths: &[PathBuf], options: &[&str]) -> Option<Vec<Change>> {
        // Looking into a submodule would run git under that submodule's config.
        let status = ["status", "--porcelain=v1", "-z", "--no-renames", "--ignore-submodules=dirty"];
        let listing = self.listing(&[&status, options].concat(), paths)?;
        Some(records(&listing).filter_map(parse_status).collect())
    }

    fn index(&self) -> Option<PathBuf> {
        Some(self.0.own_folder()?.join("index"))
    }

    fn is_large(&self) -> bool {
        self.index()
            .and_then(|index| index.metadata().ok())
            .is_some_and(|index| index.len() > LARGE_INDEX_BYTES)
    }

    /// `status` first visits the tracked files and then looks for others. Here both happen at once.
    fn everything_on_two_cores(&self, paths: &[PathBuf]) -> Option<Vec<Change>> {
        thread::scope(|scope| {
            let tracked = scope.spawn(|| self.status(paths, TRACKED));
            let listing = self.listing(&["ls-files", "-z", "--others", "--directory"], paths)?;
            let others: Vec<_> = records(&listing).map(path_from).collect();
            // Only `status` tells the untracked from the ignored.
            let mut changes = match others.len() {
                0 => Vec::new(),
                1..=MAX_PATHSPECS => self.status(&others, EVERYTHING)?,
                _ => return self.status(paths, EVERYTHING),
            };
            changes.retain(|change| matches!(change.state, FileState::Untracked | FileState::Ignored));
            Some([tracked.join().ok()??, changes].concat())
        })
    }

    /// Untracked or ignored files. Unlike `status`, this does not visit every tracked file.
    fn others(&self, paths: &[PathBuf], state: FileState) -> Option<Vec<Change>> {
        let kind = if state == FileState::Ignored { "--ignored" } else { "--no-empty-directory" };
        let listing =
            self.listing(&["ls-files", "-z", "--others", "--exclude-standard", "--directory", kind], paths)?;
        Some(records(&listing).map(|path| Change { path: path_from(path), state }).collect())
    }

    /// The output of a command that is limited to `paths`.
    fn listing(&self, arguments: &[&str], paths: &[impl AsRef<Path>]) -> Option<Vec<u8>> {
        let paths = paths.iter().map(|path| pathspec(path.as_ref()).as_os_str());
        let arguments: Vec<_> = arguments.iter().chain(&["--"]).map(OsStr::new).chain(paths).collect();
        self.0.run(&arguments, &[]).ok()
    }
}

struct IndexEntry {
    path: PathBuf,
    object: Vec<u8>,
    is_gitlink: bool,
    /// The state that it has if it is edited, where `status` would not show that.
    hidden: Option<FileState>,
}

impl IndexEntry {
    /// `h 100644 OBJECT 0`, a tab and the path.
    fn parse(record: &[u8]) -> Option<Self> {
        let (fields, path) = split_once(record, b'\t')?;
        let mut fields = fields.split(|&byte| byte == b' ');
        let hidden = match fields.next()? {
            b"S" | b"s" => Some(FileState::SkipWorktree),
            b"h" => Some(FileState::AssumedUnchanged),
            _ => None,
        };
        let is_gitlink = fields.next()? == b"160000";
        Some(Self { path: path_from(path), object: fields.next()?.to_vec(), is_gitlink, hidden })
    }
}

fn pathspec(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

fn path_from(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes.strip_suffix(b"/").unwrap_or(bytes)).into()
}

/// A deleted file is left out: it has no contents to lose.
fn parse_status(record: &[u8]) -> Option<Change> {
    let [index, worktree, b' ', path @ ..] = record else { return None };
    let state = match (index, worktree) {
        (b'?', _) => FileState::Untracked,
        (b'!', _) => FileState::Ignored,
        (b'U', _) | (_, b'U') | (b'A', b'A') => FileState::Conflicted,
        (b'D' | b' ', b'D') | (b'D', b' ') => return None,
        (b' ', b'A') => FileState::Announced,
        (_, b' ' | b'D') => FileState::Staged,
        _ => FileState::Edited,
    };
    Some(Change { path: path_from(path), state })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use kingsentry_testkit::World;

    use super::*;

    #[test]
    fn the_way_for_large_repositories_finds_what_status_finds() {
        let world = World::new();
        world.write("drafts/one.log", "ignored, in a folder that is not");
        world.write("drafts/two.md", "untracked");
        let git = Repository::open(world.project(), Instant::now() + Duration::from_mins(1), None).unwrap();
        for path in ["", "src", "docs", "drafts", "notes/todo.md", "data"] {
            let paths = [PathBuf::from(path)];
            assert_eq!(git.everything_on_two_cores(&paths), git.status(&paths, EVERYTHING), "{path}");
        }
    }
}
