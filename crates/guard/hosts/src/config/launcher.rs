//! The shell text that starts the guard from a hook.
//!
//! It names the program by its full path, so it needs no `PATH`. The program takes the shell's place,
//! which saves a process and lets a host that kills only the shell end the hook. If the program is
//! gone the shell exits with 127.
//!
//! Gemini CLI fills in `$NAME` and `${NAME:-default}` itself, without regard to quotes, so the text
//! has neither form for any name that may be set.

use std::path::{self, Component, Path, PathBuf};
use std::{env, fs, io};

use crate::{Host, program};

pub(super) const PROGRAM: &str = program::GUARD;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Launcher {
    /// All that goes before the program's name.
    prefix: String,
    program: PathBuf,
    spare: Option<Spare>,
    /// The state folder that a hook uses unless `CS_HOME` names another.
    state: Option<PathBuf>,
    /// If there are any, the prefix is a whole command, which lacks only the host's name.
    arguments: Option<Vec<String>>,
}

/// A copy of the program, for when the original cannot be relied on.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Spare {
    original: PathBuf,
    copy: PathBuf,
}

impl Launcher {
    /// Starts the guard that is running now, and its successors.
    ///
    /// With `keep_state`, the hook uses `state` even where the host's environment has no `CS_HOME`.
    pub fn for_this_program(state: &Path, keep_state: bool) -> io::Result<Self> {
        let real = program::guard()?;
        // npm may turn its link into a script for Node, which no hook should wait for.
        let program = if program::is_packaged(&real) { real.clone() } else { stable_path(&real) };
        Self::new(&program, &real, state, keep_state)
    }

    /// `program` is the path to go by, and `real` is the file behind it.
    pub fn new(program: &Path, real: &Path, state: &Path, keep_state: bool) -> io::Result<Self> {
        let copy = program::copy_in(state);
        let spare_folder = copy.parent().unwrap_or(state);
        let spare = || Some(Spare { original: real.to_owned(), copy: copy.clone() });
        let setting =
            if keep_state { format!("CS_HOME=${{CS_HOME:={}}} ", quoted(state)?) } else { String::new() };
        let state = keep_state.then(|| state.to_owned());

        // The marker needs the program under its own name, and outside the quotes.
        Ok(match program.parent().filter(|_| program.ends_with(PROGRAM)) {
            Some(folder) if is_build_output(real) || program::is_packaged(real) => {
                let (installed, copied) = (quoted(folder)?, quoted(spare_folder)?);
                let choice = format!("cs_bin={installed}; [ -x \"$cs_bin\"/{PROGRAM} ] || cs_bin={copied}");
                Self {
                    prefix: format!("{choice}; {setting}exec \"$cs_bin\"/"),
                    program: program.to_owned(),
                    spare: spare(),
                    state,
                    arguments: None,
                }
            }
            Some(folder) => Self {
                prefix: format!("{setting}exec {}/", quoted(folder)?),
                program: program.to_owned(),
                spare: None,
                state,
                arguments: None,
            },
            None => Self {
                prefix: format!("{setting}exec {}/", quoted(spare_folder)?),
                program: program.to_owned(),
                spare: spare(),
                state,
                arguments: None,
            },
        })
    }

    /// Starts the guard with more `arguments`. Set-up would not know such a hook for its own, so it is
    /// only for [`Host::attach`].
    pub fn with_arguments(program: &Path, arguments: &[&Path]) -> io::Result<Self> {
        let words: io::Result<Vec<_>> = [program].iter().chain(arguments).map(|word| quoted(word)).collect();
        Ok(Self {
            prefix: format!("exec {}", words?.join(" ")),
            program: program.to_owned(),
            spare: None,
            state: None,
            arguments: Some(arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect()),
        })
    }

    pub fn command(&self, host: Host) -> String {
        if self.arguments.is_some() {
            return format!("{} --framework {host}", self.prefix);
        }
        format!("{}{}", self.prefix, host.marker())
    }

    /// For a host that starts the guard without a shell: the first of these that exists is the program.
    pub(crate) fn programs(&self) -> impl Iterator<Item = &Path> {
        let is_used = self.spare.is_none() || self.program.ends_with(PROGRAM);
        is_used.then_some(self.program.as_path()).into_iter().chain(self.spare())
    }

    /// What such a host gives that program.
    pub(crate) fn arguments(&self, host: Host) -> Vec<String> {
        let own = self.arguments.clone().unwrap_or_else(|| vec!["harness".to_owned()]);
        [own, vec!["--framework".to_owned(), host.to_string()]].concat()
    }

    pub(crate) fn state(&self) -> Option<&Path> {
        self.state.as_deref()
    }

    /// The command that asks whichever program `hook_command` would start for its version.
    pub(crate) fn version_query(hook_command: &str) -> Option<String> {
        let (prefix, _) = hook_command.rsplit_once("harness --framework ")?;
        Some(format!("{} --version", prefix.trim_end_matches([' ', '-'])))
    }

    /// The state folder that `hook_command` uses where the environment names none.
    pub(crate) fn kept_state(hook_command: &str) -> Option<String> {
        let state =
            |word: &String| Some(word.strip_prefix("CS_HOME=${CS_HOME:=")?.strip_suffix('}')?.to_owned());
        shlex::split(hook_command)?.iter().find_map(state)
    }

    /// Where [`Self::prepare`] puts a copy of the program, if one is needed.
    pub fn spare(&self) -> Option<&Path> {
        self.spare.as_ref().map(|spare| spare.copy.as_path())
    }

    /// The path of the program that is surest to stay.
    pub fn lasting_program(&self) -> &Path {
        self.spare().unwrap_or(&self.program)
    }

    /// Makes or renews the copy.
    pub fn prepare(&self) -> io::Result<()> {
        self.spare.as_ref().map_or(Ok(()), |Spare { original, copy }| program::make_copy(original, copy))
    }
}

/// Package managers keep each version in a folder of its own and move a link on upgrade, so a link
/// that leads to the program outlives the program's own path.
fn stable_path(real: &Path) -> PathBuf {
    let as_typed = env::args_os().next().and_then(|typed| path::absolute(typed).ok());
    let search_path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&search_path).map(|folder| folder.join(PROGRAM));
    on_path
        .chain(as_typed)
        .filter(|link| link.is_absolute() && link.components().all(|part| part != Component::ParentDir))
        .filter(|link| link != real && link.ends_with(PROGRAM))
        .find(|link| fs::canonicalize(link).is_ok_and(|target| target == real))
        .unwrap_or_else(|| real.to_owned())
}

/// Cargo builds into `target/[TRIPLE/]PROFILE/`, and tags `target` if it made that folder itself.
fn is_build_output(program: &Path) -> bool {
    let mut folders = program.ancestors().skip(1).take(3);
    program.parent().is_some_and(|profile| profile.ends_with("debug") || profile.ends_with("release"))
        || folders.any(|folder| folder.join("CACHEDIR.TAG").exists())
}

pub(crate) fn quoted(path: &Path) -> io::Result<String> {
    let not_text = || io::Error::other(format!("{} is not valid UTF-8", path.display()));
    Ok(format!("'{}'", path.to_str().ok_or_else(not_text)?.replace('\'', r"'\''").replace('$', "$''")))
}
