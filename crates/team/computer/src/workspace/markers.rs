//! Finds conflict markers that nobody has resolved.

use std::path::PathBuf;

use kingsentry_git::{Git, GitError};
use kingsentry_protocol::Obstacle;

use super::{WorkspaceError, names, status};

const USUAL_SIZE: usize = 7;
/// Lists the files in which a line that may be a marker was added or removed.
const SUSPECTS: [&str; 7] =
    ["diff-tree", "-r", "-z", "--name-only", "--find-renames", "--no-textconv", "-G^(<{7,}|>{7,}) "];

/// Fails if `tree` has more markers in some file than any of `parents` has.
pub(super) fn check(git: &Git, parents: &[&str], tree: &str) -> Result<(), WorkspaceError> {
    let Some(first) = parents.first() else { return Ok(()) };
    let mut files = Vec::new();
    for (path, size) in sizes(git, &git.paths(&[&SUSPECTS[..], &[first, tree]].concat())?)? {
        let count_in = |tree: &str| {
            status::text_in(git, tree, path.as_os_str()).map(|text| count(&text.unwrap_or_default(), size))
        };
        let before = parents.iter().map(|parent| count_in(parent)).collect::<Result<Vec<_>, _>>()?;
        if Some(count_in(tree)?) > before.into_iter().max() {
            files.push(path);
        }
    }
    if files.is_empty() { Ok(()) } else { Err(Obstacle::Markers { files: names(&files) }.into()) }
}

/// How long each file's markers are. A file that has such lines as its content sets another length.
pub(super) fn sizes(git: &Git, paths: &[PathBuf]) -> Result<Vec<(PathBuf, usize)>, GitError> {
    let sizes = status::attribute(git, "conflict-marker-size", paths)?.into_iter();
    Ok(sizes.map(|(path, size)| (path, size.parse().unwrap_or(USUAL_SIZE))).collect())
}

/// The line between the two sides does not count, because it also underlines headings.
pub(super) fn count(text: &str, size: usize) -> usize {
    let is_marker = |word: &str| {
        word.len() == size && [b'<', b'>'].iter().any(|sign| word.bytes().all(|byte| byte == *sign))
    };
    text.lines().filter(|line| line.split_once(' ').is_some_and(|(word, _)| is_marker(word))).count()
}
