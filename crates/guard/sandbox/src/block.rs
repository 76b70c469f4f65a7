//! Finds, in what a confined command printed, what the sandbox kept from it.
//!
//! The kernel tells only the command. But the hook is outside, so it can see whether a path in an
//! error message is one that the person could use and the command could not.

use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access};

use crate::layout::tool_folder;
use crate::machine::real;
use crate::new_tools::is_reserved;
use crate::{Access, Layout, Machine};

/// Errors come last, and a long output is not read to its start.
const MAX_LINES: usize = 400;
const MAX_PATH_BYTES: usize = 400;
/// Some programs name the path a few lines above its error.
const LINES_ABOVE: usize = 4;

const REFUSALS: [&str; 5] =
    ["ermission denied", "ead-only file system", "peration not permitted", "EACCES", "EROFS"];
/// A protected file is a mount point, and a hidden folder is empty to root.
const SIDE_EFFECTS: [&str; 3] = ["esource busy", "o such file", "ENOENT"];
/// These hardly come from anything but a sandbox, or come from a program that named no path.
const UNPLACED: [&str; 5] =
    ["ead-only file system", "os error 13", "kind: PermissionDenied", "no new privileges", "failed to sign"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Block {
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
        REFUSALS.iter().chain(&UNPLACED).any(|sign| output.contains(sign))
            || SIDE_EFFECTS.iter().any(|sign| output.contains(sign)) && output.contains("/.")
    }

    /// `directory` is where the command ran, under about `layout`.
    pub fn find(output: &str, directory: &Path, layout: &Layout, machine: &Machine) -> Option<Self> {
        let lines: Vec<_> = output.lines().rev().take(MAX_LINES).collect();
        let has = |line: &str, signs: &[&str]| signs.iter().any(|sign| line.contains(sign));
        let makes_folder = || ["mkdir", "director", "folder"].iter().any(|word| output.contains(word));
        let placed = lines.iter().enumerate().find_map(|(index, line)| {
            if line.contains("Permission denied (publickey") {
                return Some(Self::Read(machine.home.join(".ssh")));
            }
            let is_refusal = has(line, &REFUSALS);
            if !is_refusal && !has(line, &SIDE_EFFECTS) {
                return None;
            }
            let nearby = lines.iter().skip(index).take(if is_refusal { 1 + LINES_ABOVE } else { 1 });
            let path = real(&directory.join(nearby.copied().find_map(last_path)?));
            match layout.access(&path) {
                Access::Hidden => access(&path, AccessFlags::R_OK).is_ok().then_some(Self::Read(path)),
                Access::Read if (is_refusal || line.contains("busy")) && can_write(&path) => Some(
                    new_tool_folder(&path, makes_folder(), machine)
                        .map_or(Self::Write(path), Self::ToolFolder),
                ),
                Access::Read | Access::Write => None,
            }
        });
        placed.or_else(|| lines.iter().any(|line| has(line, &UNPLACED)).then_some(Self::Unplaced))
    }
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
            ("bash: ./build.sh: Permission denied", None),
            ("cat: ~/.absent: No such file or directory", None),
        ];
        for (output, expected) in cases {
            let output = output.replace('~', home.to_str().unwrap());
            assert!(Block::may_be_in(&output));
            assert_eq!(Block::find(&output, &home.join("shop"), &layout, &machine), expected, "{output}");
        }
    }
}
