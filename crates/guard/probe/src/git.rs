//! Asks git, without letting it write or run anything that the repository names.

use std::ffi::OsStr;
use std::io::Read as _;
use std::os::unix::ffi::OsStrExt as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Instant;
use std::{env, fs, thread};

use kingsentry_judge::{Change, FileState, Kept, References, Scope, Tips};

/// Past this many paths one look at the whole tree is quicker, and fits on a command line.
const MAX_PATHSPECS: usize = 200;

const TRACKED: &[&str] = &["--untracked-files=no"];
const EVERYTHING: &[&str] = &["--untracked-files=normal", "--ignored=matching"];

/// The size of an index of some 20,000 files.
const LARGE_INDEX_BYTES: u64 = 2 << 20;

pub(crate) struct Git<'a> {
    pub(crate) repository: &'a Path,
    pub(crate) deadline: Option<Instant>,
}

impl Git<'_> {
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
        changes.retain(|Change { path, .. }| {
            paths.is_empty() || paths.iter().any(|asked| path.starts_with(asked) || asked.starts_with(path))
        });
        Some(changes)
    }

    pub(crate) fn tracked_files(&self, under: &Path) -> Option<Vec<PathBuf>> {
        let listing = self.output(self.command().args(["ls-files", "-z", "--"]).arg(pathspec(under)))?;
        Some(records(&listing).map(path_from).collect())
    }

    pub(crate) fn commits_only_in(&self, tips: &Tips<'_>, kept: Kept<'_>) -> Option<usize> {
        let mut command = self.command();
        command.args(["rev-list", "--count", "--max-count=1000"]);
        match tips {
            Tips::Branch(name) => command.arg(format!("refs/heads/{name}")),
            // An option in a revision's place could make git write a file.
            Tips::Revision(name) if name.starts_with('-') => return None,
            Tips::Revision(name) => command.arg(name),
            Tips::AllBranches => command.arg("--branches"),
        };
        command.arg("--not");
        if let Tips::Branch(name) = tips {
            command.arg(format!("--exclude={name}"));
        }
        match kept {
            Kept::Others { also: Some(name) } if name.starts_with('-') => return None,
            Kept::Others { also } => command.args(["--branches", "--tags", "--remotes"]).args(also),
            Kept::Remotes => command.arg("--remotes"),
            Kept::Local => command.args(["--branches", "--tags"]),
        };
        String::from_utf8_lossy(&self.output(command.arg("--"))?).trim().parse().ok()
    }

    pub(crate) fn references(&self) -> Option<References> {
        let listing = self.output(self.command().args([
            "for-each-ref",
            "--format=%(HEAD)%(refname) %(symref)",
            "refs/heads",
            "refs/tags",
            "refs/stash",
            "refs/remotes/*/HEAD",
        ]))?;
        let mut references = References::default();
        for line in String::from_utf8_lossy(&listing).lines() {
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

    fn status(&self, paths: &[PathBuf], options: &[&str]) -> Option<Vec<Change>> {
        let mut command = self.command();
        // Comparing a touched file with the index would run its `clean` filter.
        let filters = self.repository_filters()?;
        let settings = filters.iter().flat_map(|filter| {
            [("clean", ""), ("process", ""), ("required", "false")]
                .map(|(key, value)| (format!("{filter}.{key}"), value))
        });
        let mut count = 0;
        for (key, value) in settings {
            command
                .env(format!("GIT_CONFIG_KEY_{count}"), key)
                .env(format!("GIT_CONFIG_VALUE_{count}"), value);
            count += 1;
        }
        command.env("GIT_CONFIG_COUNT", count.to_string());
        // Looking into a submodule would run git under that submodule's config.
        command.args(["status", "--porcelain=v1", "-z", "--no-renames", "--ignore-submodules=dirty"]);
        let listing =
            self.output(command.args(options).arg("--").args(paths.iter().map(|path| pathspec(path))))?;
        Some(records(&listing).filter_map(parse_status).collect())
    }

    fn is_large(&self) -> bool {
        fs::metadata(self.repository.join(".git/index")).is_ok_and(|index| index.len() > LARGE_INDEX_BYTES)
    }

    /// `status` first visits the tracked files and then looks for others. Here both happen at once.
    fn everything_on_two_cores(&self, paths: &[PathBuf]) -> Option<Vec<Change>> {
        thread::scope(|scope| {
            let tracked = scope.spawn(|| self.status(paths, TRACKED));
            let mut command = self.command();
            command.args(["ls-files", "-z", "--others", "--directory", "--"]);
            let listing = self.output(command.args(paths.iter().map(|path| pathspec(path))))?;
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
        let mut command = self.command();
        command.args(["ls-files", "-z", "--others", "--exclude-standard", "--directory"]);
        command.arg(if state == FileState::Ignored { "--ignored" } else { "--no-empty-directory" });
        let listing = self.output(command.arg("--").args(paths.iter().map(|path| pathspec(path))))?;
        Some(records(&listing).map(|path| Change { path: path_from(path), state }).collect())
    }

    /// The filter sections, such as `filter.lfs`, that the repository's own config defines.
    fn repository_filters(&self) -> Option<Vec<String>> {
        let mentions_any = |config: Vec<u8>| {
            let config = String::from_utf8_lossy(&config).to_ascii_lowercase();
            ["filter", "include", "worktreeconfig"].iter().any(|word| config.contains(word))
        };
        if !fs::read(self.repository.join(".git/config")).map_or(true, mentions_any) {
            return Some(Vec::new());
        }
        let listing = self.output(self.command().args(["config", "--list", "--name-only", "-z"]))?;
        records(&listing)
            .filter(|key| key.starts_with(b"filter."))
            .map(|key| Some(str::from_utf8(key).ok()?.rsplit_once('.')?.0.to_owned()))
            .collect()
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        // GIT_DIR and its kin would point git at another repository.
        for (name, _) in env::vars_os().filter(|(name, _)| name.as_bytes().starts_with(b"GIT_")) {
            command.env_remove(name);
        }
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "").arg("-C").arg(self.repository);
        command.args(["--no-optional-locks", "--literal-pathspecs"]);
        command.args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"]);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        command
    }

    fn output(&self, command: &mut Command) -> Option<Vec<u8>> {
        let patience = self.deadline?.checked_duration_since(Instant::now())?;
        let mut child = command.spawn().ok()?;
        let mut stdout = child.stdout.take()?;
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut output = Vec::new();
            sender.send(stdout.read_to_end(&mut output).map(|_| output))
        });
        let output = receiver.recv_timeout(patience);
        if output.is_err() {
            child.kill().ok()?;
        }
        child.wait().ok()?.success().then_some(output.ok()?.ok()?)
    }
}

fn pathspec(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

fn records(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split(|&byte| byte == 0).filter(|record| !record.is_empty())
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
        let git =
            Git { repository: world.project(), deadline: Some(Instant::now() + Duration::from_mins(1)) };
        for path in ["", "src", "docs", "drafts", "notes/todo.md", "data"] {
            let paths = [PathBuf::from(path)];
            assert_eq!(git.everything_on_two_cores(&paths), git.status(&paths, EVERYTHING), "{path}");
        }
    }
}
