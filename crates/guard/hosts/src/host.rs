//! What each host's module must provide, and what the guard asks of a host.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;
use std::{env, fmt};

use kingsentry_judge::{Footprint, ShellDialect};

use crate::Host;
use crate::dialect::{Dialect, reply, settings};
use crate::discover::Program;
use crate::payload::{self, Object};
use crate::plugin::{self, Plugin};
use crate::readiness::Setting;
use crate::replacing::Replacing;
use crate::route::routings::Routing;
use crate::{
    AttachError, Attachment, Change, ConfigError, Event, Fault, Installed, Launcher, Problem, Reply, Run,
};

/// What a host does with a hook's answer. Every host can refuse.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Capabilities {
    /// It runs a command that the hook gives in place of the model's.
    pub rewrites: bool,
    /// It puts the hook's question to the person, if one is there: see [`Event::asks`].
    pub asks: bool,
    /// A refused prompt stays in its history, and goes to the model with the next one.
    pub resends_refused_prompts: bool,
    /// How long it waits for a gate, as we install it. After that it runs the tool.
    pub hook_timeout: Duration,
}

/// The folders that decoding may need.
#[derive(Debug, Clone, Copy)]
pub struct Places<'a> {
    /// The person's home.
    pub home: &'a Path,
    /// The guard's state folder.
    pub state: &'a Path,
}

impl Places<'_> {
    /// Where no file can be read or written.
    pub fn nowhere() -> Self {
        Self { home: Path::new("/dev/null"), state: Path::new("/dev/null") }
    }
}

/// The plain facts about a host.
#[derive(Debug)]
pub struct Profile {
    /// Its name after `--framework`.
    pub framework: &'static str,
    /// Its name in a sentence.
    pub title: &'static str,
    /// The command that installs a version which the guard is tested with.
    pub install_command: &'static str,
    pub capabilities: Capabilities,
    /// Its programs and files, which the judge guards.
    pub footprint: Footprint,
    /// Where in its folder the guard's hooks go.
    pub(crate) config_file: &'static str,
}

/// All that differs between hosts.
pub(crate) trait Adapter {
    fn profile(&self) -> &'static Profile;

    fn decode(&self, payload: Object, places: Places<'_>) -> Event;

    /// The event for a payload that could not be parsed, from what can be made out of its `start`.
    fn salvage(&self, start: &str, cause: String) -> Event;

    fn reply(&self, event: &Event, reply: &Reply) -> Option<String> {
        reply::usual(event, reply)
    }

    /// For a host that does less with some events, or in its older versions.
    fn capabilities(&self, _event: &Event) -> Capabilities {
        self.profile().capabilities
    }

    /// How its result hook can replace a tool's result.
    fn replacing(&self) -> Option<Replacing> {
        None
    }

    /// Whether somebody has decided how to judge the built-in tool that its hooks call `name`.
    fn knows_tool(&self, name: &str) -> bool {
        self.dialect().is_ok_and(|dialect| (dialect.tool)(name).is_some())
    }

    /// The variables that files in a project's `folder` give its hooks.
    fn project_variables(&self, _folder: &Path) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Whether `program` shows that it is this host's, and not a namesake's.
    fn recognises(&self, _program: &Program) -> bool {
        false
    }

    /// If so, a program of its name counts only if it is recognised, or the host has been used here.
    fn shares_name_with_other_software(&self) -> bool {
        false
    }

    /// The shell in which it runs commands, going by the environment that it gives its hooks.
    fn shell(&self) -> ShellDialect {
        ShellDialect::Bash
    }

    /// How its shell gets into the sandbox, if it can.
    fn routing(&self) -> Option<&'static Routing> {
        None
    }

    /// The members of a payload in which it shows the person a call's arguments once more.
    fn echoes(&self) -> &'static [&'static str] {
        &[]
    }

    /// For a host that loads a plug-in, and runs no hook commands.
    fn plugin(&self) -> Option<&'static Plugin> {
        None
    }

    /// How it keeps its hook commands. A host with a format of its own has the next three methods instead.
    fn dialect(&self) -> Result<&'static Dialect, Fault> {
        Err(Fault::Unsupported("this client has no config file; its own code names the guard"))
    }

    /// The config file's text with hooks that start `launcher`. `text` is `None` if there is no file yet.
    fn install(&self, _path: &Path, text: Option<&str>, launcher: &Launcher) -> Result<String, Fault> {
        if let Some(plugin) = self.plugin() {
            return plugin.install(text, launcher);
        }
        let dialect = self.dialect()?;
        settings::install(dialect, text, &launcher.command(dialect.host))
    }

    /// The text without our entries, or `None` if the file was made only for them.
    fn uninstall(&self, text: &str) -> Result<Option<String>, Fault> {
        match self.plugin() {
            Some(_) => Ok(plugin::uninstall(text)),
            None => settings::uninstall(self.dialect()?.host, text),
        }
    }

    fn inspect(&self, text: &str) -> Result<Installed, Fault> {
        match self.plugin() {
            Some(plugin) => plugin.inspect(text),
            None => settings::inspect(self.dialect()?, text),
        }
    }

    /// The change to another file that has to go with a change to the config file.
    fn companion(&self, _hooks: &Change) -> Result<Option<Change>, ConfigError> {
        Ok(None)
    }

    /// What keeps it from running hooks that are in order themselves.
    fn problems(&self, _setting: Setting<'_>) -> Vec<Problem> {
        Vec::new()
    }

    /// The payload with which it announces a shell command.
    fn shell_call(&self, command: &str, directory: &Path) -> Object {
        payload::shell_call("PreToolUse", "Bash", command, directory)
    }

    fn attach(&self, _run: Run<'_>) -> Result<Attachment, AttachError> {
        Err(AttachError::Unsupported(self.profile().title))
    }
}

impl Host {
    pub const A3S_CODE: Self = Self::Ahp(crate::AhpClient::Any);

    pub fn profile(self) -> &'static Profile {
        self.adapter().profile()
    }

    pub fn framework(self) -> &'static str {
        self.profile().framework
    }

    pub fn capabilities(self) -> Capabilities {
        self.profile().capabilities
    }

    /// Where the host keeps its settings, given this process's environment.
    pub fn folder(self, home: &Path) -> PathBuf {
        let footprint = &self.profile().footprint;
        let moved = env::var_os(footprint.folder_variable).filter(|path| !path.is_empty());
        moved.map_or_else(|| home.join(footprint.folder), |path| footprint.moved_folder(path.as_ref()))
    }

    /// The shell in which the host runs commands, given this process's environment.
    pub fn shell(self) -> ShellDialect {
        self.adapter().shell()
    }

    /// The members of a recorded payload that repeat a call's arguments.
    pub fn echoes(self) -> &'static [&'static str] {
        self.adapter().echoes()
    }

    /// Makes an event of any bytes. Call it once per payload, since it may note what it has seen.
    ///
    /// A tool call that cannot be read holds [`kingsentry_judge::Action::Unreadable`]; any other
    /// event that cannot be read holds no action. The event names the host that really sent it,
    /// which may not be `self`: hosts copy each other's hook settings.
    pub fn decode(self, bytes: &[u8], places: Places<'_>) -> Event {
        match payload::parse(bytes) {
            Ok(payload) => self.adapter().decode(payload, places),
            Err(error) => self.adapter().salvage(&payload::start(bytes), error.to_string()),
        }
    }

    /// What to print on standard output, if anything. The hook then exits with 0.
    pub fn reply(self, event: &Event, reply: &Reply) -> Option<String> {
        match reply {
            Reply::Replace { result, notice } => {
                Some(self.adapter().replacing()?.reply(event, result, notice))
            }
            _ => self.adapter().reply(event, reply),
        }
    }

    /// Whether the tool that its hooks call `name` is one of its own that the guard has classified.
    pub fn knows_tool(self, name: &str) -> bool {
        self.adapter().knows_tool(name)
    }
}

impl fmt::Display for Host {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.framework())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown framework {:?}; choose one of {}", .0, Host::ALL.map(Host::framework).join(", "))]
pub struct UnknownHost(String);

impl FromStr for Host {
    type Err = UnknownHost;

    fn from_str(name: &str) -> Result<Self, UnknownHost> {
        Self::ALL
            .into_iter()
            .chain([Self::A3S_CODE])
            .find(|host| host.framework().eq_ignore_ascii_case(name))
            .ok_or_else(|| UnknownHost(name.to_owned()))
    }
}

/// The shell that the first of `variables` names, of those that name bash or zsh.
pub(crate) fn shell_named_by(variables: &[&str]) -> Option<ShellDialect> {
    let mut shells = variables.iter().filter_map(|name| env::var(name).ok());
    shells.find(|path| path.contains("bash") || path.contains("zsh")).map(|path| ShellDialect::of(&path))
}
