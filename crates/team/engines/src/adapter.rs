//! What differs between engines. An adapter starts nothing and waits for nothing: it fills in a
//! command, and turns the lines that the engine prints into a [`Transcript`].

use std::io;
use std::path::Path;
use std::process::Command;

use kingsentry_hosts::{Attachment, Host};
use kingsentry_protocol::{Engine, Usage};
use serde_json::Value;

use crate::failure::Fault;
use crate::transcript::Transcript;
use crate::{Launch, Prompt, claude, codex, copilot, grok, kimi, opencode};

/// Linux takes 128 KiB in one argument.
pub(crate) const MAX_ARGUMENT_BYTES: usize = 100_000;

pub(crate) fn of(engine: Engine) -> &'static dyn Adapter {
    match engine {
        Engine::Claude => &claude::Claude,
        Engine::Codex => &codex::Codex,
        Engine::Grok => &grok::Grok,
        Engine::Kimi => &kimi::Kimi,
        Engine::Copilot => &copilot::Copilot,
        Engine::OpenCode => &opencode::OpenCode,
    }
}

pub(crate) trait Adapter: Sync {
    fn host(&self) -> Host;

    fn needs_installed_guard(&self) -> bool {
        false
    }

    /// If not, a resumed session runs its commands where it began, wherever the engine is started.
    fn can_change_directory(&self) -> bool {
        true
    }

    /// What a person types to log in.
    fn login_command(&self) -> &'static str;

    fn login_probe(&self) -> LoginProbe;

    /// A variable that is to name a throw-away folder during that probe.
    fn probe_state_variable(&self) -> Option<&'static str> {
        None
    }

    /// Completes `command`, which already has the environment, the directory and the guard.
    fn launch(&self, start: &Start<'_>, command: &mut Command) -> Result<Box<dyn Dialogue>, Fault>;
}

/// Our side of the talk with one process.
pub(crate) trait Dialogue: Send {
    /// Whether the process reads on after a turn. If not, its input is closed once it has been asked.
    fn is_persistent(&self) -> bool;

    /// Whether the running process, if it is persistent, can take this turn too.
    fn can_take(&self, _prompt: &Prompt) -> bool {
        true
    }

    /// Begins a turn.
    fn ask(&mut self, request: Request<'_>, transcript: &mut Transcript) -> io::Result<()>;

    fn hear(&mut self, line: &Value, transcript: &mut Transcript);

    /// For an engine that loses the turn when it is signalled: the line that asks it to stop first.
    fn interruption(&self) -> Option<Value> {
        None
    }

    /// Called often during a turn, for an engine that does not print all that matters.
    fn poll(&mut self, _transcript: &mut Transcript) {}
}

pub(crate) struct Start<'a> {
    pub(crate) launch: &'a Launch,
    /// Private, and removed when the process has ended.
    pub(crate) folder: &'a Path,
    pub(crate) attachment: Option<&'a Attachment>,
    pub(crate) resume: Option<&'a str>,
    /// What the session has used so far, if all its turns were ours to see.
    pub(crate) used: Option<Usage>,
    /// The first turn of this process.
    pub(crate) request: Request<'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) prompt: &'a Prompt,
    /// Instructions that the session does not have yet, because it is new or they have changed.
    pub(crate) untold: Option<&'a str>,
}

/// A run that shows whether the engine has a login, without calling a model.
pub(crate) struct LoginProbe {
    pub(crate) arguments: &'static [&'static str],
    /// For a server. It is then left to run until a line settles the question.
    pub(crate) input: Vec<Value>,
    /// What one line of output says about being logged in.
    pub(crate) verdict: fn(&str) -> Option<bool>,
}
