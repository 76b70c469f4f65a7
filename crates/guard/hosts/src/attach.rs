//! Puts the guard on one run of a host, without editing the person's files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use kingsentry_files::replace;
use serde_json::Value;

use crate::config::quoted;
use crate::dialect::{self, SKILL_GATE, USUAL_GATES};
use crate::{Host, Launcher};

/// The variable that tells hooks that the run has the guard attached.
pub(crate) const MARK: &str = "CS_ATTACHED";
/// Its value for the attached hook itself.
pub(crate) const MARK_OF_HOOK: &str = "hook";
const MARK_OF_RUN: &str = "run";

#[derive(Debug, Clone, Copy)]
pub struct Run<'a> {
    pub launcher: &'a Launcher,
    /// The person's home.
    pub home: &'a Path,
    /// The guard's state folder.
    pub state: &'a Path,
    /// A folder for [`Attachment::files`], outside the project and out of the agent's reach.
    pub scratch: &'a Path,
    /// The model may only answer: no tool call runs, whatever the guard would say.
    pub refuses_tools: bool,
    /// More groups of handlers for each event, which the person has trusted.
    pub project_hooks: &'a BTreeMap<String, Vec<Value>>,
}

/// What to add to every launch of a session, and to every resume: hosts do not remember it.
///
/// If the guard cannot be run, the host refuses each prompt and tool call.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Attachment {
    /// They go first, before any subcommand.
    pub arguments: Vec<String>,
    pub environment: Vec<(&'static str, String)>,
    /// Paths and texts. Grok's one file is its agent definition, to which a role may be appended, and
    /// OpenCode's is its plug-in, which may be given further exports.
    pub files: Vec<(PathBuf, String)>,
    /// Each hook makes this file. If it is missing once the model has been called, the host has
    /// dropped the hooks.
    pub beacon: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum AttachError {
    #[error("the guard cannot be attached to one run of {0}; use `clawsentry init`")]
    Unsupported(&'static str),
    #[error("the guard would not run. {0}")]
    Forbidden(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Host {
    /// Both Kimis, Gemini CLI and Qwen Code take hooks only from their settings.
    pub fn attach(self, run: Run<'_>) -> Result<Attachment, AttachError> {
        let mut attachment = self.adapter().attach(run)?;
        attachment.environment.push((MARK, MARK_OF_RUN.to_owned()));
        Ok(attachment)
    }
}

impl Attachment {
    /// Writes the files and adds the rest to `command`. Call it before adding other arguments.
    pub fn apply(&self, command: &mut Command) -> io::Result<()> {
        for (path, text) in &self.files {
            replace::unsynced(path, text.as_bytes())?;
        }
        command.args(&self.arguments).envs(self.environment.iter().cloned());
        Ok(())
    }

    /// Changes the entries for prompts and tool calls. To fail closed at the end of a turn would
    /// keep the agent going.
    pub(crate) fn set_on_gates(handlers: &mut [(&'static str, Value)], key: &str, value: &str) {
        let gates = handlers
            .iter_mut()
            .filter(|(event, _)| [USUAL_GATES.tool, USUAL_GATES.prompt, SKILL_GATE].contains(event));
        for handler in gates.filter_map(|(_, handler)| handler.as_object_mut()) {
            handler.insert(key.to_owned(), value.into());
        }
    }
}

impl Run<'_> {
    /// A project's settings can give hooks any variable, so each hook sets those that choose the policy.
    pub(crate) fn variables(&self) -> [(&'static str, PathBuf); 4] {
        let preset = env::var_os("CS_PRESET").unwrap_or_default().into();
        [
            (MARK, MARK_OF_HOOK.into()),
            ("HOME", self.home.into()),
            ("CS_HOME", self.state.into()),
            ("CS_PRESET", preset),
        ]
    }

    pub(crate) fn command(&self, host: Host) -> io::Result<String> {
        let setting = |(name, value): (_, PathBuf)| Ok(format!(" {name}={}", quoted(&value)?));
        let settings = self.variables().into_iter().map(setting).collect::<io::Result<String>>()?;
        let hook = self.launcher.command(host);
        Ok(format!("true 2>/dev/null >{}; export{settings}; {hook}", quoted(&self.beacon()?)?))
    }

    /// The `hooks` of the run's settings: the guard's, and then the project's.
    pub(crate) fn hooks(&self, handlers: &[(&'static str, Value)]) -> Value {
        let mut hooks = dialect::groups(handlers);
        if let Some(events) = hooks.as_object_mut() {
            for (event, groups) in self.project_hooks {
                if let Value::Array(all) = events.entry(event).or_insert(Value::Array(Vec::new())) {
                    all.extend(groups.iter().cloned());
                }
            }
        }
        hooks
    }

    pub(crate) fn beacon(&self) -> io::Result<PathBuf> {
        std::path::absolute(self.scratch.join("guard-is-live"))
    }

    /// For the hosts that have no flag to take every tool away.
    pub(crate) fn restrict(&self, handlers: &mut [(&'static str, Value)]) {
        let gates = handlers.iter_mut().filter(|(event, _)| self.refuses_tools && *event == USUAL_GATES.tool);
        for handler in gates.filter_map(|(_, handler)| handler.as_object_mut()) {
            handler.insert("command".into(), "echo 'This run has no tools.' >&2; exit 2".into());
        }
    }
}
