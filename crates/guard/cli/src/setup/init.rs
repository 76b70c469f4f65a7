//! `clawsentry init`: adds the hook to one CLI's config, or removes it.

use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context as _;
use kingsentry_hosts::{Change, Config, ConfigError, Host, Launcher, Problem, Route};
use kingsentry_messages::{setup as say, uninstall};
use kingsentry_pipeline::Home;

use super::changes::{changed_files, print_diffs};
use super::removal::Removal;
use super::sandbox;
use crate::output::{spoken, tell, warn};

const FOLDER_ALIASES: [&str; 5] = ["kimi-home", "claude-home", "codex-home", "gemini-home", "grok-home"];

#[derive(Debug, clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "these are independent flags")]
pub(crate) struct Init {
    /// The coding CLI
    #[arg(value_parser = super::frameworks(), ignore_case = true)]
    framework: Host,
    /// Add the guard's hooks to the CLI's config, or bring them up to date
    #[arg(long, conflicts_with = "uninstall")]
    setup: bool,
    /// Remove the guard's hooks, and nothing else
    #[arg(long)]
    uninstall: bool,
    /// Also make the CLI's plain name start it in the sandbox, where that takes a shell alias
    #[arg(long, requires = "setup")]
    alias: bool,
    /// Print the change as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// The CLI's settings folder, if not the one that it would use here
    #[arg(long, value_name = "FOLDER", visible_aliases = FOLDER_ALIASES)]
    config_dir: Option<PathBuf>,
    // Scripts for the Python ClawSentry pass this. Set-up always replaces its own hooks.
    #[arg(long, hide = true)]
    force: bool,
}

impl Init {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let home = Home::from_environment()?;
        let host = self.framework;
        if host == Host::A3S_CODE {
            crate::ahp::advise(&mut io::stdout())?;
            return Ok(ExitCode::SUCCESS);
        }
        let folder = match &self.config_dir {
            // The shell leaves the tilde in `--config-dir=~/x`.
            Some(typed) => {
                typed.strip_prefix("~").map_or_else(|_| typed.clone(), |rest| home.user().join(rest))
            }
            None => host.folder(home.user()),
        };
        let folder = path::absolute(folder)?;
        let out = &mut io::stdout().lock();

        // Before set-up, which makes the folders by which a shim is told apart.
        let successor =
            super::successor_on_path(host, &home).filter(|_| self.setup || self.uninstall || self.dry_run);
        let is_usual_folder =
            self.config_dir.is_none() && folder == home.user().join(host.profile().footprint.folder);

        self.act(out, host, &folder, &home)?;
        match successor {
            Some(successor) if is_usual_folder => {
                writeln!(out, "\n{}", spoken(&uninstall::includes_kimi_code()))?;
                self.act(out, successor, &path::absolute(successor.folder(home.user()))?, &home)?;
            }
            Some(successor) if self.setup && super::installed(successor, &home).is_none() => {
                warn(spoken(&uninstall::leaves_kimi_code()));
            }
            _ => {}
        }
        Ok(ExitCode::SUCCESS)
    }

    fn act(&self, out: &mut impl Write, host: Host, folder: &Path, home: &Home) -> anyhow::Result<()> {
        if self.uninstall {
            uninstall(out, host, folder, home, self.dry_run)
        } else if self.dry_run {
            preview_set_up(out, host, folder, home)
        } else if self.setup {
            set_up(out, host, folder, home, self.alias)
        } else {
            Ok(advise(out, host, folder)?)
        }
    }
}

fn advise(out: &mut impl Write, host: Host, folder: &Path) -> io::Result<()> {
    let (title, path) = (host.profile().title, host.config_path(folder));
    tell(out, say::works_through(title, path.display()))?;
    tell(out, say::choices(&host))
}

pub(crate) fn launcher(home: &Home) -> anyhow::Result<Launcher> {
    // A CLI that an editor starts lacks the shell's variables, and would keep a second journal.
    let is_moved = home.state() != home.user().join(".clawsentry");
    Launcher::for_this_program(home.state(), is_moved).context(say::cannot_name_program())
}

/// The hooks, and the sandbox's route.
fn changes(host: Host, folder: &Path, home: &Home, launcher: &Launcher) -> Result<Vec<Change>, ConfigError> {
    let mut changes = Config::read(host, folder)?.install(launcher)?;
    Route::of(host, home.state()).map(|route| route.install(folder, &mut changes)).transpose()?;
    Ok(changes)
}

pub(super) fn set_up(
    out: &mut impl Write,
    host: Host,
    folder: &Path,
    home: &Home,
    adds_alias: bool,
) -> anyhow::Result<()> {
    let launcher = launcher(home)?;
    let changes = changes(host, folder, home, &launcher).with_context(say::left_alone)?;
    if let Some(spare) = launcher.spare() {
        let copied = home.create().and_then(|()| launcher.prepare());
        copied.with_context(|| say::cannot_copy(spare.display()))?;
    }
    let route = Route::of(host, home.state());
    route.iter().try_for_each(|route| sandbox::prepare(route, &launcher, home))?;
    Change::apply_all(&changes).with_context(say::left_alone)?;

    let title = host.profile().title;
    match changed_files(&changes) {
        Some(files) => tell(out, say::added(&files, title))?,
        None => tell(out, say::up_to_date(host.config_path(folder).display()))?,
    }
    if let Some(spare) = launcher.spare() {
        tell(out, say::copy_kept(spare.display()))?;
    }
    warn_of_obstacles(host, folder)?;
    for Problem { cause, fix } in host.hindrances(folder, home.user(), None) {
        warn(say::hindrance(&cause, &fix));
    }
    route.iter().try_for_each(|route| sandbox::conclude(out, route, folder, home, adds_alias))
}

fn preview_set_up(out: &mut impl Write, host: Host, folder: &Path, home: &Home) -> anyhow::Result<()> {
    let launcher = launcher(home)?;
    print_diffs(out, &changes(host, folder, home, &launcher)?)?;
    if let Some(spare) = launcher.spare() {
        tell(out, say::would_copy(spare.display()))?;
    }
    warn_of_obstacles(host, folder)
}

fn warn_of_obstacles(host: Host, folder: &Path) -> anyhow::Result<()> {
    for obstacle in Config::read(host, folder)?.installed()?.obstacles {
        warn(say::obstacle(&obstacle));
    }
    Ok(())
}

fn uninstall(
    out: &mut impl Write,
    host: Host,
    folder: &Path,
    home: &Home,
    dry_run: bool,
) -> anyhow::Result<()> {
    let removal = Removal::of(host, folder, home)?;
    if dry_run {
        return Ok(print_diffs(out, &removal.changes)?);
    }
    if removal.changes().next().is_none() {
        tell(out, say::no_hooks(host.config_path(folder).display()))?;
    }
    removal.apply(out, home)
}
