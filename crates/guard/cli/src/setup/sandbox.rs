//! The sandbox's part of set-up: the launcher's links, and an alias for a CLI that no setting can confine.

use std::io::{self, IsTerminal as _, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context as _, Result};
use kingsentry_hosts::{Change, Host, Launcher, Route, program};
use kingsentry_messages::{Message, setup as say};
use kingsentry_pipeline::{Home, SandboxState};

use crate::output::{ask, tell};

/// Ends each line that set-up adds to a shell's start-up file.
const ALIAS_MARK: &str = " # added by clawsentry";
const STARTUP_FILES: [(&str, &str); 3] =
    [("bash", ".bashrc"), ("zsh", ".zshrc"), ("fish", ".config/fish/config.fish")];

pub(crate) fn prepare(route: &Route, launcher: &Launcher, home: &Home) -> Result<()> {
    let prepared = home.create().and_then(|()| route.prepare(launcher.lasting_program()));
    prepared.with_context(|| say::no_sandbox(home.state().display()))?;
    // There the sandbox is used only once this test has passed.
    if cfg!(target_os = "macos") {
        home.test_sandbox(route.host(), &route.host().folder(home.user()), home.user());
    }
    Ok(())
}

/// Says how the sandbox stands after set-up. Adds the alias if that `is_wanted`, or if the person says so.
pub(super) fn conclude(
    out: &mut impl Write,
    route: &Route,
    folder: &Path,
    home: &Home,
    is_wanted: bool,
) -> Result<()> {
    let confinement = home.test_sandbox(route.host(), folder, home.user());
    tell(out, say::sandbox(confinement.summary()))?;
    if confinement.state != SandboxState::OnWithRun {
        return Ok(());
    }
    let (host, name) = (route.host(), route.host().program());
    let change = with_alias(host, home)?;
    let file = change.path.display();
    if change.is_empty() {
        tell(out, say::has_alias(&file, name))?;
    } else if is_wanted || agrees(out, &say::ask_alias(name, &file))? {
        change.apply()?;
        tell(out, say::added_alias(&file, name))?;
    } else {
        tell(out, say::how_to_alias(name, &host))?;
    }
    Ok(())
}

/// Asks only on a terminal.
pub(super) fn agrees(out: &mut impl Write, question: &Message) -> io::Result<bool> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Ok(false);
    }
    Ok(ask(out, question, true)? == Some(true))
}

/// Whether `host` has the guard in its usual settings, which are not those in `folder`.
pub(super) fn is_needed_beside(host: Host, folder: &Path, home: &Home) -> bool {
    let usual = host.folder(home.user());
    fs::canonicalize(&usual).ok() != fs::canonicalize(folder).ok() && super::installed(host, home).is_some()
}

/// The changes that remove `host`'s alias, unless another guarded CLI goes by the same name.
pub(super) fn without_alias(host: Host, home: &Home) -> Vec<Change> {
    let is_set_up = |other| Route::of(other, home.state()).is_some_and(|route| route.is_prepared());
    if Host::ALL
        .into_iter()
        .any(|other| other != host && other.program() == host.program() && is_set_up(other))
    {
        return Vec::new();
    }
    let changes = STARTUP_FILES.into_iter().filter_map(|(_, file)| {
        let path = home.user().join(file);
        let before = fs::read_to_string(&path).ok()?;
        let after = Some(remove_alias(&before, host)).filter(|rest| !rest.is_empty() || before.is_empty());
        Some(Change { path, before: Some(before), after })
    });
    changes.filter(|change| !change.is_empty()).collect()
}

/// The start-up file in which set-up has put an alias for `host`.
pub(crate) fn alias_file(host: Host, home: &Home) -> Option<PathBuf> {
    let mut files = STARTUP_FILES.into_iter().map(|(_, file)| home.user().join(file));
    files
        .find(|path| fs::read_to_string(path).is_ok_and(|text| text.lines().any(|line| is_alias(line, host))))
}

fn with_alias(host: Host, home: &Home) -> Result<Change> {
    let shell = env::var_os("SHELL").map(PathBuf::from).unwrap_or_default();
    let file =
        STARTUP_FILES.into_iter().find(|(name, _)| shell.ends_with(name)).map_or(".bashrc", |(_, file)| file);
    let path = home.user().join(file);
    let before = path.exists().then(|| fs::read_to_string(&path)).transpose();
    let before = before.with_context(|| say::cannot_read(path.display()))?;

    let guard = program::lasting(home.state())?;
    let search_path = env::var_os("PATH").unwrap_or_default();
    let is_on_path = env::split_paths(&search_path)
        .any(|folder| fs::canonicalize(folder.join(program::GUARD)).is_ok_and(|it| it == guard));
    let guard = if is_on_path { program::GUARD.into() } else { guard.to_string_lossy() };
    let command = shlex::try_join([&guard, "run", "--", host.program()])?;
    let line = format!("{}{}{ALIAS_MARK}", alias_start(host), shlex::try_quote(&command)?);

    let after =
        match before.as_deref().map(|text| (text.lines().any(|old| old == line), remove_alias(text, host))) {
            Some((true, _)) => before.clone(),
            // A file that lacks its last line break goes on lacking it, so that removal restores it.
            Some((_, rest)) if !rest.is_empty() && !rest.ends_with('\n') => Some(format!("{rest}\n{line}")),
            rest => Some(format!("{}{line}\n", rest.map(|(_, rest)| rest).unwrap_or_default())),
        };
    Ok(Change { path, before, after })
}

fn remove_alias(text: &str, host: Host) -> String {
    text.split('\n').filter(|line| !is_alias(line, host)).collect::<Vec<_>>().join("\n")
}

fn is_alias(line: &str, host: Host) -> bool {
    line.starts_with(&alias_start(host)) && line.trim_end().ends_with(ALIAS_MARK)
}

fn alias_start(host: Host) -> String {
    format!("alias {}=", host.program())
}
