//! Finds, in what a confined command printed, what the sandbox kept from it.
//!
//! The kernel tells only the command. But the hook is outside, so it can see whether a path in an
//! error message is one that the person could use and the command could not.

use std::path::{Path, PathBuf};

use bstr::ByteSlice as _;
use nix::unistd::{AccessFlags, access};

use crate::layout::tool_folder;
use crate::machine::real;
use crate::new_tools::is_reserved;
use crate::{Access, Layout, Machine};

/// Errors come last, and a long output is not read to its start.
const MAX_LINES: usize = 400;
const MAX_PATH_BYTES: usize = 400;
/// Some programs name the path a few lines above or below its error.
const NEARBY_LINES: usize = 4;

const REFUSALS: [&str; 5] =
    ["ermission denied", "ead-only file system", "peration not permitted", "EACCES", "EROFS"];
/// A protected file is a mount point, and a hidden folder is empty to root.
const SIDE_EFFECTS: [&str; 3] = ["esource busy", "o such file", "ENOENT"];
const REMOVALS: [&str; 5] = ["remove", "unlink", "rmdir", "rename", "cannot move"];
/// These hardly come from anything but a sandbox, or come from a program that named no path.
const UNPLACED: [&str; 6] = [
    "ead-only file system",
    "os error 13",
    "kind: PermissionDenied",
    "no new privileges",
    "failed to sign",
    "unable to create temporary object directory",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Block {
    /// A folder that is yet to be made ends with a slash, as a request for it must.
    Write(PathBuf),
    Read(PathBuf),
    /// A tool has tried to make its own folder in the home, which is fine to make for it.
    ToolFolder(PathBuf),
    /// Something was refused, and the output does not say what.
    Unplaced,
}

impl Block {
    /// A first, cheap look.
    pub fn may_be_in(output: &str) -> bool {
        let end = last_lines(output);
        has(end, &REFUSALS) || has(end, &UNPLACED) || has(end, &SIDE_EFFECTS) && has(end, &["/."])
    }

    /// `command` was started in `directory`, under about `layout`.
    pub fn find(
        output: &str,
        command: &str,
        directory: &Path,
        layout: &Layout,
        machine: &Machine,
    ) -> Option<Self> {
        let lines: Vec<_> = last_lines(output).lines().collect();
        let directory = last_directory(command, directory, &machine.home);
        let placed = lines.iter().enumerate().rev().find_map(|(index, line)| {
            if line.contains("Permission denied (publickey") {
                return Some(Self::Read(machine.home.join(".ssh")));
            }
            let is_refusal = has(line, &REFUSALS);
            if !is_refusal && !has(line, &SIDE_EFFECTS) {
                return None;
            }
            let reach = if is_refusal { NEARBY_LINES } else { 0 };
            let above = index.saturating_sub(reach)..index;
            let mut nearby = [index].into_iter().chain(above.clone().rev()).chain(index + 1..=index + reach);
            let (at, written) = nearby.find_map(|at| {
                let line = lines.get(at)?;
                Some((at, last_path(line).or_else(|| refused_name(line))?))
            })?;
            let path = real(&directory.join(written));
            match layout.access(&path) {
                Access::Hidden => access(&path, AccessFlags::R_OK).is_ok().then_some(Self::Read(path)),
                Access::Read if (is_refusal || line.contains("busy")) && can_write(&path) => {
                    let message = format!("{line} {}", lines.get(at)?).replace(written, "");
                    let context = lines.get(above.start..=index.max(at))?;
                    let is_folder = has(&message, &["director", "folder"])
                        || context.iter().any(|line| has(line, &["mkdir", "makedirs"]));
                    Some(Self::of_change(path, is_folder, has(&message, &REMOVALS), machine))
                }
                Access::Read | Access::Write => None,
            }
        });
        placed.or_else(|| lines.iter().any(|line| has(line, &UNPLACED)).then_some(Self::Unplaced))
    }

    fn of_change(path: PathBuf, is_folder: bool, is_removal: bool, machine: &Machine) -> Self {
        if let Some(folder) = new_tool_folder(&path, is_folder, machine) {
            return Self::ToolFolder(folder);
        }
        Self::Write(match path.parent() {
            // That takes the folder which it is in.
            Some(folder) if is_removal && !machine.is_home_or_above(folder) => folder.to_owned(),
            _ if is_folder && !path.exists() => path.join(""),
            _ => path,
        })
    }
}

fn last_lines(output: &str) -> &str {
    let start = output.as_bytes().rfind_iter("\n").nth(MAX_LINES).map_or(0, |end| end + 1);
    output.split_at(start).1
}

fn has(text: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| text.as_bytes().contains_str(sign))
}

/// Where the relative paths in an error most likely start.
fn last_directory(command: &str, start: &Path, home: &Path) -> PathBuf {
    let words = || command.split([' ', '\n', ';', '&', '(', ')', '"', '\'']).filter(|word| !word.is_empty());
    let targets = words().zip(words().skip(1)).filter(|(verb, _)| matches!(*verb, "cd" | "pushd"));
    targets.fold(start.to_owned(), |current, (_, target)| {
        let next = target.strip_prefix("~/").map_or_else(|| current.join(target), |rest| home.join(rest));
        if next.is_dir() { next } else { current }
    })
}

/// The bare name in `cannot open output file NAME: Permission denied`.
fn refused_name(line: &str) -> Option<&str> {
    let start =
        [": Permission denied", ": Read-only file system"].iter().find_map(|end| line.strip_suffix(end))?;
    Some(start.rsplit(' ').next()?.trim_matches(['\'', '"', '‘', '’'])).filter(|name| !name.contains('/'))
}

/// The last path in `line`. A quoted one may have spaces in it, and a leading one is the program's own.
fn last_path(line: &str) -> Option<&str> {
    let is_path = |text: &&str| text.contains('/') && !text.contains(": ") && text.len() <= MAX_PATH_BYTES;
    let quoted = line.split(['\'', '"', '`', '‘', '’']).skip(1).step_by(2).filter(is_path).last();
    let words = line.split_whitespace().skip(usize::from(line.matches(": ").count() > 1));
    let bare = || {
        words
            .map(|word| word.trim_end_matches([':', ',', '.', ')']).trim_start_matches('('))
            .filter(is_path)
            .last()
    };
    quoted
        .or_else(bare)
        .map(|path| path.strip_prefix("unix://").unwrap_or(path))
        .filter(|path| !path.contains("://"))
}

fn can_write(path: &Path) -> bool {
    path.ancestors().find(|path| path.exists()).is_some_and(|path| access(path, AccessFlags::W_OK).is_ok())
}

/// A name such as `.toolrc` may be meant for a file, so something must show that it is a folder.
fn new_tool_folder(path: &Path, makes_folder: bool, machine: &Machine) -> Option<PathBuf> {
    let folder = tool_folder(path, &machine.home).filter(|folder| folder != path || makes_folder)?;
    (!folder.exists() && !is_reserved(&folder, machine)).then_some(folder)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::Grant;

    #[test]
    fn the_path_is_found_in_the_words_of_many_programs() {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().canonicalize().unwrap();
        for folder in ["shop", "My Files", ".aws"] {
            fs::create_dir(home.join(folder)).unwrap();
        }
        fs::write(home.join(".aws/credentials"), "").unwrap();
        let machine = Machine::new(&home, &home.join(".clawsentry"), &[]);
        let layout = Layout::new(&Grant::for_project(home.join("shop")), &machine, false);
        let write = |path| Some(Block::Write(home.join(path)));
        let cases = [
            ("/bin/bash: line 1: ~/notes: Permission denied", write("notes")),
            ("touch: cannot touch '../My Files/a': Read-only file system", write("My Files/a")),
            (
                "error: failed to create `~/out`\n\nCaused by:\n  Permission denied (os error 13)",
                write("out"),
            ),
            ("Error: EACCES: permission denied, open '~/.toolrc'", write(".toolrc")),
            ("mkdir ~/.zshenv: permission denied", write(".zshenv")),
            ("mkdir ~/.tool: permission denied", Some(Block::ToolFolder(home.join(".tool")))),
            (
                "PermissionError: [Errno 13] Permission denied: '~/.aws/credentials'",
                Some(Block::Read(home.join(".aws/credentials"))),
            ),
            ("git@example.com: Permission denied (publickey).", Some(Block::Read(home.join(".ssh")))),
            ("called `unwrap()` on Os { code: 13, kind: PermissionDenied }", Some(Block::Unplaced)),
            ("npm error code EACCES\nnpm error path ~/.npmrc\nYour cache folder has", write(".npmrc")),
            ("rm: cannot remove '~/My Files/a': Permission denied", write("My Files")),
            ("bash: ./build.sh: Permission denied", None),
            ("cat: ~/.absent: No such file or directory", None),
        ];
        for (output, expected) in cases {
            let output = output.replace('~', home.to_str().unwrap());
            assert!(Block::may_be_in(&output));
            assert_eq!(Block::find(&output, "", &home.join("shop"), &layout, &machine), expected, "{output}");
        }
    }
}
