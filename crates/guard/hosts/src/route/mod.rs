//! How each host's shell commands come to start in the sandbox's launcher.
//!
//! The launcher is the guard's own program, behind a link that has a shell's name:
//! `STATE/sandbox/HOST/bash`. A route makes the host start that link. None of them changes the words
//! that the host's own permission rules see.

mod codex;
pub(crate) mod routings;
mod scripts;
mod settings;

use std::ffi::OsString;
use std::fmt::Write as _;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io, process};

use kingsentry_files::{private, replace};

pub(crate) use self::codex::remove_prefix;
use self::routings::{COPILOT_SHELL, Routing, Way};
pub use self::scripts::Script;
use self::settings::CLAUDE_SHELL;
pub(crate) use self::settings::without_route;
use crate::config::{quoted, read_toml};
use crate::{Event, Host, trial};

const FOLDER: &str = "sandbox";
const SHELLS: [&str; 2] = ["bash", "zsh"];
/// bash reads the file in `BASH_ENV`, and zsh the file of this name in `ZDOTDIR`, before each command.
const STARTUP_FILE: &str = ".zshenv";
const GROK_SHELL: &str = "GROK_SHELL";
/// Holds the person's own `BASH_ENV` while ours is in its place.
const SAVED_BASH_ENV: &str = "CS_BASH_ENV";

/// Holds the directory in which the host was started.
const PROJECT: &str = "CS_PROJECT";

/// One host's way into the sandbox.
#[derive(Debug, Clone)]
pub struct Route {
    host: Host,
    routing: &'static Routing,
    folder: PathBuf,
}

/// Whether one shell call will pass through the launcher.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reach {
    No,
    Yes,
    /// It will if the hook answers with [`Route::prefixed`].
    ByPrefix,
    /// This file of the project names another shell.
    Diverted(PathBuf),
}

impl Route {
    /// `state` is the guard's state folder. `None` for a host that starts no shell that we can reach.
    pub fn of(host: Host, state: &Path) -> Option<Self> {
        let routing = host.adapter().routing()?;
        Some(Self { host, routing, folder: state.join(FOLDER).join(host.framework()) })
    }

    /// The route whose link was started under the name `program`, and the name of the shell.
    pub fn started_as(program: &Path) -> Option<(Self, &'static str)> {
        let shell = SHELLS.into_iter().find(|shell| program.ends_with(shell))?;
        let link = if program.is_absolute() { program.to_owned() } else { on_search_path(shell).next()? };
        Some((Self::in_folder(link.parent()?)?, shell))
    }

    fn in_folder(folder: &Path) -> Option<Self> {
        let state = folder.parent().filter(|parent| parent.ends_with(FOLDER))?.parent()?;
        Self::of(folder.file_name()?.to_str()?.parse().ok()?, state)
    }

    pub fn host(&self) -> Host {
        self.host
    }

    pub fn state(&self) -> &Path {
        self.folder.ancestors().nth(2).unwrap_or(&self.folder)
    }

    /// Whether only [`Self::apply`] turns it on, since no setting can.
    pub fn needs_run(&self) -> bool {
        matches!(self.routing.way, Way::StartupVariable | Way::SearchPath | Way::RunVariable(_))
    }

    /// Whether [`Self::prepare`] has been called, and its program is still there.
    pub fn is_prepared(&self) -> bool {
        self.link("bash").exists()
    }

    /// Makes the links to `program`, and the start-up file.
    pub fn prepare(&self, program: &Path) -> io::Result<()> {
        private::create_folder(&self.folder)?;
        // A host that has this folder on its `PATH` starts only bash.
        for shell in
            SHELLS.into_iter().filter(|shell| *shell == "bash" || self.routing.way != Way::SearchPath)
        {
            let link = self.link(shell);
            if !fs::read_link(&link).is_ok_and(|target| target == program) {
                // In one step, since a running host may start it at any moment.
                let draft =
                    link.with_extension(format!("{}-{:?}", process::id(), std::thread::current().id()));
                symlink(program, &draft).and_then(|()| fs::rename(&draft, &link))?;
            }
        }
        if matches!(self.routing.way, Way::StartupSetting | Way::StartupVariable) {
            let mut text = "# Hands each command of a coding agent to ClawSentry's sandbox.\n".to_owned();
            for (shell, script) in SHELLS.into_iter().zip(["BASH_EXECUTION_STRING", "ZSH_EXECUTION_STRING"]) {
                let link = quoted(&self.link(shell))?;
                let _ = writeln!(
                    text,
                    "if [ -n \"${{{script}+set}}\" ] && [ -x {link} ]; then exec {link} -c \"${script}\" \"$0\" \"$@\"; fi"
                );
            }
            replace::unsynced(&self.startup_file(), text.as_bytes())?;
        }
        Ok(())
    }

    /// Undoes [`Self::prepare`]. The last route takes the tickets with it, and then this returns true.
    pub fn remove(&self) -> io::Result<bool> {
        if self.folder.exists() {
            fs::remove_dir_all(&self.folder)?;
        }
        let mut others = Host::ALL.into_iter().filter_map(|host| Self::of(host, self.state()));
        match self.folder.parent().filter(|all| all.exists() && !others.any(|other| other.folder.exists())) {
            Some(all) => fs::remove_dir_all(all).map(|()| true),
            None => Ok(false),
        }
    }

    /// Turns the route on for one run of the host. `variable` reads the environment that the host will get.
    pub fn apply(&self, command: &mut Command, variable: impl Fn(&str) -> Option<OsString>) {
        let directory = command.get_current_dir().map(Path::to_owned).or_else(|| env::current_dir().ok());
        command.envs(directory.map(|directory| (PROJECT, directory)));
        if let Some(sign) = self.routing.sign {
            command.env_remove(sign);
        }
        match self.routing.way {
            Way::ShellVariable => drop(command.env(CLAUDE_SHELL, self.preferred_link(variable("SHELL")))),
            Way::StartupSetting => drop(command.env(GROK_SHELL, self.preferred_link(variable("SHELL")))),
            Way::StartupVariable => {
                let own = variable("BASH_ENV").filter(|file| !is_ours(file.as_ref()));
                command.envs(own.map(|file| (SAVED_BASH_ENV, file)));
                // A first shell whose input is a socket takes itself for a remote login, and skips `BASH_ENV`.
                command.env("BASH_ENV", self.startup_file()).env("SHLVL", "1");
            }
            Way::SearchPath => {
                let mut search_path = self.folder.clone().into_os_string();
                search_path.extend(variable("PATH").iter().flat_map(|rest| [":".as_ref(), rest.as_os_str()]));
                command.env("PATH", search_path);
            }
            Way::RunVariable(name) => drop(command.env(name, self.link("bash"))),
            Way::Plugin | Way::Prefix => {}
        }
    }

    /// Where the session runs, if [`Self::apply`] has said so. An agent can choose the launcher's own directory.
    pub fn project() -> Option<PathBuf> {
        env::var_os(PROJECT).map(PathBuf::from)
    }

    /// The real shell in place of the link, with none of the route left in its environment.
    pub fn real_shell(name: &str) -> Command {
        let own =
            env::var_os("SHELL").map(PathBuf::from).filter(|shell| shell.ends_with(name) && shell.is_file());
        let mut candidates = own.into_iter().chain(on_search_path(name)).filter(|shell| !is_ours(shell));
        let program = candidates.next().unwrap_or_else(|| Path::new("/bin").join(name));
        let mut shell = Command::new(&program);
        let is_set_to_ours =
            |variable: &str| env::var_os(variable).is_some_and(|path| is_ours(path.as_ref()));
        for variable in [CLAUDE_SHELL, COPILOT_SHELL, GROK_SHELL, "BASH_ENV", "ZDOTDIR"]
            .into_iter()
            .filter(|it| is_set_to_ours(it))
        {
            shell.env_remove(variable);
        }
        shell
            .envs(env::var_os(SAVED_BASH_ENV).map(|file| ("BASH_ENV", file)))
            .env_remove(SAVED_BASH_ENV)
            .env_remove(PROJECT);
        shell.envs(is_set_to_ours("SHELL").then_some(("SHELL", &program)));
        let folders: Vec<_> = env::var_os("PATH").iter().flat_map(env::split_paths).collect();
        if folders.iter().any(|folder| is_ours(folder)) {
            let rest = env::join_paths(folders.iter().filter(|folder| !is_ours(folder)));
            shell.envs(rest.map(|rest| ("PATH", rest)));
        }
        shell
    }

    /// For the hook, which has the host's environment.
    pub fn reach(&self, event: &Event, home: &Path, runs_unread_code: impl Fn() -> bool) -> Reach {
        let is_ours_in =
            |variable| env::var_os(variable).is_some_and(|path| Path::new(&path).starts_with(&self.folder));
        let is_on = match self.routing.way {
            _ if !self.is_prepared() => false,
            Way::ShellVariable if !is_ours_in(CLAUDE_SHELL) => {
                return settings::diversion(event, home).map_or(Reach::No, Reach::Diverted);
            }
            Way::ShellVariable => true,
            Way::StartupSetting => is_ours_in(GROK_SHELL) || self.is_in_settings(&self.host.folder(home)),
            Way::StartupVariable => is_ours_in("BASH_ENV"),
            // The hook has passed through the launcher itself, which took the route out of its environment.
            Way::SearchPath | Way::RunVariable(_) => is_ours_in(scripts::PASSED_THROUGH),
            Way::Plugin => is_ours_in("SHELL"),
            Way::Prefix if self.host != Host::Codex || codex::takes_prefix(event, home, runs_unread_code) => {
                return Reach::ByPrefix;
            }
            Way::Prefix => false,
        };
        if is_on { Reach::Yes } else { Reach::No }
    }

    /// The variables that hold the key to this host's model.
    pub fn key_variables(&self, home: &Path) -> Vec<String> {
        let mut names: Vec<_> =
            self.routing.key_variables.split_ascii_whitespace().map(str::to_owned).collect();
        if let Some(table) = self.routing.provider_table {
            let settings = read_toml(&self.host.folder(home).join("config.toml"));
            let providers = settings.get(table).and_then(|all| all.as_object()).into_iter().flatten();
            names.extend(
                providers.filter_map(|(_, provider)| Some(provider.get("env_key")?.as_str()?.to_owned())),
            );
        }
        names
    }

    /// What in the host's folder may hold a model's key, beside its settings and logins.
    pub fn key_files(&self, home: &Path) -> Vec<PathBuf> {
        self.routing.key_files.iter().map(|file| self.host.folder(home).join(file)).collect()
    }

    /// Whether the model sees a [`Reply::Notice`](crate::Reply::Notice).
    pub fn shows_notices(&self) -> bool {
        self.routing.shows_notices
    }

    /// The launcher's arguments for running the ticket under `key`.
    pub fn ticket_arguments(key: String) -> [String; 2] {
        [codex::TICKET_FLAG.to_owned(), key]
    }

    /// What the launcher prints, errors included, when it runs the ticket under `key` with one more variable.
    pub fn try_ticket(&self, key: &str, variable: (&str, &Path)) -> io::Result<String> {
        let mut shell = trial::shell(r#""$0" "$@" 2>&1; exit 0"#);
        shell.arg(self.link("bash")).args([codex::TICKET_FLAG, key]).envs([variable]);
        trial::output(&mut shell, "").map_err(io::Error::other)
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// The launcher, under the name of a shell.
    pub fn link(&self, shell: &str) -> PathBuf {
        self.folder.join(shell)
    }

    /// A host picks its syntax by the link's name, so that is the name of the person's own shell.
    fn preferred_link(&self, own_shell: Option<OsString>) -> PathBuf {
        self.link(if own_shell.is_some_and(|shell| Path::new(&shell).ends_with("zsh")) {
            "zsh"
        } else {
            "bash"
        })
    }

    fn startup_file(&self) -> PathBuf {
        self.folder.join(STARTUP_FILE)
    }
}

impl Host {
    /// The name that people start it by.
    pub fn program(self) -> &'static str {
        self.profile().footprint.programs.first().copied().unwrap_or_default()
    }
}

/// Whether `path` is a route's folder, or something in one.
fn is_ours(path: &Path) -> bool {
    path.ancestors().take(2).any(|folder| Route::in_folder(folder).is_some())
}

fn on_search_path(name: &str) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::var_os("PATH").iter().flat_map(env::split_paths).collect();
    folders
        .into_iter()
        .map(move |folder| folder.join(name))
        .filter(|file| file.is_absolute() && file.is_file())
}
