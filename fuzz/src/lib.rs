//! What the fuzz targets do with their input. Nothing is run, and no real file is looked at.

use std::path::{Path, PathBuf};

use kingsentry_hosts::{Host, Places};
use kingsentry_judge::{
    Action, Change, Entry, FileState, Kept, Listed, Memory, NoAuthorship, Policy, Probe, References, Request,
    Scope, ShellDialect, Tips,
};

const HOME: &str = "/nonexistent/dev";
const PROJECT: &str = "/nonexistent/dev/shop";

const FILES: [(&str, &str); 6] = [
    (".git/HEAD", "ref: refs/heads/main\n"),
    (".env", "PORT=3000\nAPI_KEY=value\n"),
    ("Makefile", "clean:\n\trm -rf $(OUT)\n"),
    ("package.json", r#"{"scripts": {"test": "npm test"}}"#),
    ("run.sh", "#!/bin/sh\n\"$@\"\n"),
    ("src/app.js", "work\n"),
];

/// Makes a fuzz target of `$check`. Outside the fuzzer, the program replays its standard input.
#[macro_export]
macro_rules! target {
    ($check:path) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|input: &[u8]| $check(input));

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            let mut input = Vec::new();
            std::io::Read::read_to_end(&mut std::io::stdin(), &mut input).map(|_| $check(&input))
        }
    };
}

/// The shell reader, and through it every program's grammar and the other languages.
pub fn shell(input: &[u8]) {
    judge(&[Action::Shell { command: String::from_utf8_lossy(input).into_owned(), directory: None }]);
}

/// Each host's payload reader, the judge on what it read, and the journal's redaction.
pub fn payload(input: &[u8]) {
    for host in Host::ALL {
        judge(&host.decode(input, Places { home: Path::new(HOME), state: Path::new("/dev/null") }).actions);
    }
    drop(kingsentry_scan::redact(&String::from_utf8_lossy(input)));
}

fn judge(actions: &[Action]) {
    judge_in(ShellDialect::Bash, actions);
    judge_in(ShellDialect::Zsh, actions);
}

fn judge_in(shell: ShellDialect, actions: &[Action]) {
    let judgement = kingsentry_judge::judge(Request {
        actions,
        directory: Path::new(PROJECT),
        home: Path::new(HOME),
        project: None,
        own_folders: &[],
        persons_checkout: None,
        guard_paths: &[],
        hosts: kingsentry_hosts::footprints(),
        shell,
        policy: &Policy::default(),
        memory: &Memory::default(),
        now: 0,
        probe: &SmallProject,
        authorship: &NoAuthorship,
    });
    drop(judgement.reason());
}

struct SmallProject;

fn files() -> impl Iterator<Item = (PathBuf, &'static str)> {
    FILES.into_iter().map(|(path, text)| (Path::new(PROJECT).join(path), text))
}

impl Probe for SmallProject {
    fn variable(&self, _name: &str) -> Option<String> {
        None
    }

    fn variable_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        let (file, text) = files().find(|(file, _)| file.starts_with(path))?;
        Some(if file == path { Entry::File { size: text.len() as u64 } } else { Entry::Directory })
    }

    fn list(&self, directory: &Path) -> Vec<Listed> {
        let child = |file: PathBuf| {
            let mut names = file.strip_prefix(directory).ok()?.iter();
            Some(Listed { name: names.next()?.to_owned(), is_directory: names.next().is_some() })
        };
        let mut names: Vec<_> = files().filter_map(|(file, _)| child(file)).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    fn read(&self, path: &Path, _limit: usize) -> Option<Vec<u8>> {
        files().find(|(file, _)| file == path).map(|(_, text)| text.into())
    }

    fn changes(&self, _repository: &Path, _paths: &[PathBuf], _scope: Scope) -> Option<Vec<Change>> {
        Some(vec![Change { path: "src/app.js".into(), state: FileState::Edited }])
    }

    fn tracked_files(&self, _repository: &Path, _under: &Path) -> Option<Vec<PathBuf>> {
        Some(vec!["src/app.js".into()])
    }

    fn commits_only_in(&self, _repository: &Path, _tips: &Tips<'_>, _kept: Kept<'_>) -> Option<usize> {
        Some(1)
    }

    fn references(&self, _repository: &Path) -> Option<References> {
        None
    }
}
