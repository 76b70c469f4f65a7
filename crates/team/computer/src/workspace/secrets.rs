//! Keeps secrets out of the daemon's commits, and out of the diffs that the server stores.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read as _;
use std::path::{Path, PathBuf};

use kingsentry_git::{Git, GitError};
use kingsentry_judge::{Action, Policy};
use kingsentry_pipeline::{Guard, Home as GuardHome};
use kingsentry_scan::{find_secrets, mask_secrets};

use super::Workspace;
use super::status::{self, MAX_NEW_FILE_BYTES};
use crate::project::Project;

const MASK: &str = "[redacted]";
/// As in git, a file with a zero byte this near its start is not text.
const SNIFFED_BYTES: u64 = 8000;
/// Few files are secret, so the guard is asked about many at once.
const BATCH: usize = 64;

/// The files that the guard takes for secret by their name or by the person's policy, such as `.env`.
pub(super) struct SecretFiles {
    guard: Guard,
    policy: Policy,
    /// The person's checkout, to which the policy's paths refer.
    root: PathBuf,
    /// What was copied from there is secret whatever its name.
    copies: BTreeSet<PathBuf>,
}

impl Workspace {
    pub(super) fn secret_files(&self, guard: &GuardHome) -> SecretFiles {
        let root = Project::top(self.origin()).to_owned();
        let copies = self.worktree().map(|worktree| worktree.copies.clone()).unwrap_or_default();
        SecretFiles { guard: Guard::new(guard.clone()), policy: guard.policy(&root).policy, root, copies }
    }
}

impl SecretFiles {
    /// The files need not exist.
    pub(super) fn among(&self, paths: &[PathBuf]) -> BTreeSet<PathBuf> {
        let suspects = paths.chunks(BATCH).filter(|batch| self.has_any(batch)).flatten();
        let named = suspects.filter(|path| self.has_any(std::slice::from_ref(path)));
        named.chain(paths.iter().filter(|path| self.copies.contains(*path))).cloned().collect()
    }

    fn has_any(&self, paths: &[PathBuf]) -> bool {
        let read = |path| Action::Read { path: self.root.join(path).to_string_lossy().into_owned() };
        let judgement = self.guard.explain(paths.iter().map(read).collect(), &self.root, &self.policy);
        judgement.map_or(true, |judgement| judgement.reads_secret_file)
    }
}

/// Those of a checkout's `paths` that would bring git a secret which `parents` do not have.
pub(super) fn added(
    git: &Git,
    secret_files: &SecretFiles,
    parents: &[&str],
    paths: &[PathBuf],
) -> Result<Vec<PathBuf>, GitError> {
    let (named, mut found) = (secret_files.among(paths), Vec::new());
    for path in paths.iter().filter(|path| git.root().join(path).symlink_metadata().is_ok()) {
        let text = text_of(&git.root().join(path)).unwrap_or_default();
        let secrets = find_secrets(&text);
        let is_secret_file = named.contains(path) || !find_secrets(&path.to_string_lossy()).is_empty();
        if secrets.is_empty() && !is_secret_file {
            continue;
        }
        let versions = parents.iter().map(|parent| status::text_in(git, parent, path.as_os_str()));
        let versions: Vec<_> = versions.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let is_new = |secret: &str| {
            !versions.iter().any(|version| version.contains(secret)) && !is_committed(git, parents, secret)
        };
        if (is_secret_file && versions.is_empty())
            || secrets.into_iter().filter_map(|secret| text.get(secret.range)).any(is_new)
        {
            found.push(path.clone());
        }
    }
    Ok(found)
}

/// Whether any file has `secret`, as when a test's made-up key has only moved.
fn is_committed(git: &Git, commits: &[&str], secret: &str) -> bool {
    // Git searches by line, and the first line of a key is the same in all keys.
    let line = secret.lines().max_by_key(|line| line.len()).unwrap_or(secret);
    let search =
        ["grep", "--quiet", "--fixed-strings", "--no-textconv", "--no-recurse-submodules", "-f", "-"];
    git.run(&[&search, commits, &["--"]].concat(), line.as_bytes()).is_ok()
}

/// `None` for anything but a text file.
pub(super) fn text_of(path: &Path) -> Option<String> {
    path.symlink_metadata().ok().filter(std::fs::Metadata::is_file)?;
    let (file, mut bytes) = (File::open(path).ok()?, Vec::new());
    (&file).take(SNIFFED_BYTES).read_to_end(&mut bytes).ok()?;
    if bytes.contains(&0) {
        return None;
    }
    file.take(MAX_NEW_FILE_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Hides each secret in unified hunks, and keeps their lines. Placeholders stay, so that code can still
/// be reviewed.
pub(super) fn mask_patch(patch: &str) -> String {
    // The sign before each line would hide a key of several lines.
    let lines = patch.split('\n').map(|line| line.split_at_checked(1).unwrap_or(("", line)));
    let (signs, lines): (Vec<_>, Vec<_>) = lines.unzip();
    let text = lines.join("\n");
    let (mut masked, mut kept_from) = (String::with_capacity(text.len()), 0);
    for secret in find_secrets(&text) {
        let lines = text.get(secret.range.clone()).unwrap_or_default().split('\n').count();
        masked.extend(text.get(kept_from..secret.range.start));
        masked.push_str(&vec![MASK; lines].join("\n"));
        kept_from = secret.range.end;
    }
    masked.extend(text.get(kept_from..));
    let lines = signs.into_iter().zip(masked.split('\n'));
    lines.map(|(sign, line)| [sign, line].concat()).collect::<Vec<_>>().join("\n")
}

/// A file's name as it may leave this computer.
pub(super) fn mask_name(path: impl AsRef<Path>) -> String {
    mask_secrets(&path.as_ref().to_string_lossy()).into_owned()
}
