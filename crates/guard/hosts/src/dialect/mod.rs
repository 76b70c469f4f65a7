//! What all hosts but the two Kimis have in common: each speaks a dialect of Claude Code's hook protocol.
//! Those that run hook commands keep them in JSON, in groups under each event's name.

pub(crate) mod decode;
pub(crate) mod output;
pub(crate) mod patch;
pub(crate) mod reply;
pub(crate) mod settings;
pub(crate) mod speaker;
pub(crate) mod tools;

use std::time::Duration;

use serde_json::{Value, json};

use self::tools::Tool;
use crate::config::jsonc::Leniency;
use crate::{Capabilities, Host};

pub(crate) const ASYNC_FLAG: &str = " --async";
const GATE_TIMEOUT: Duration = Duration::from_mins(10);
const OBSERVER_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) const CAPABILITIES: Capabilities =
    Capabilities { rewrites: true, asks: false, resends_refused_prompts: false, hook_timeout: GATE_TIMEOUT };

/// The names of the events that a host waits for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Gates {
    pub(crate) tool: &'static str,
    pub(crate) prompt: &'static str,
    pub(crate) stop: &'static str,
    /// Comes before a command that a skill runs as it loads, which no tool call announces.
    pub(crate) skill: Option<&'static str>,
}

impl Gates {
    fn all(self) -> impl Iterator<Item = &'static str> {
        [self.tool, self.prompt, self.stop].into_iter().chain(self.skill)
    }
}

pub(crate) const SKILL_GATE: &str = "PreSkillShellCommand";

pub(crate) const USUAL_GATES: Gates =
    Gates { tool: "PreToolUse", prompt: "UserPromptSubmit", stop: "Stop", skill: None };

pub(crate) struct Dialect {
    pub(crate) host: Host,
    pub(crate) gates: Gates,
    /// The events that follow a tool call.
    pub(crate) results: &'static [&'static str],
    /// The other events that are recorded.
    pub(crate) lifecycle: &'static [&'static str],
    /// What a built-in tool does. `None` for any other tool.
    pub(crate) tool: fn(&str) -> Option<Tool>,
    /// A hook's entry in the settings.
    pub(crate) handler: fn(Hook<'_>) -> Value,
    pub(crate) leniency: Leniency,
    /// One wrongly typed entry makes it ignore the whole file.
    pub(crate) is_all_or_nothing: bool,
}

/// One hook that set-up adds.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hook<'a> {
    pub(crate) event: &'static str,
    pub(crate) command: &'a str,
    pub(crate) timeout: Duration,
}

impl Hook<'_> {
    /// The entry for a host that counts its timeout in seconds.
    pub(crate) fn handler(self) -> Value {
        json!({ "type": "command", "command": self.command, "timeout": self.timeout.as_secs() })
    }

    /// The command, but with `code` in place of the shell's 127 if the program is missing.
    pub(crate) fn or_exit_with(self, code: u8) -> String {
        format!("shopt -s execfail 2>/dev/null; {}; exit {code}", self.command)
    }
}

impl Dialect {
    /// What our own plug-ins speak. They are in no settings file.
    pub(crate) const fn of_plugin(host: Host, tool: fn(&str) -> Option<Tool>) -> Self {
        Self {
            host,
            gates: USUAL_GATES,
            results: &["PostToolUse", "PostToolUseFailure"],
            lifecycle: &[],
            tool,
            handler: |hook| hook.handler(),
            leniency: Leniency { comments: false, byte_order_mark: false },
            is_all_or_nothing: false,
        }
    }

    pub(crate) fn is_gate(&self, event: &str) -> bool {
        self.gates.all().any(|gate| gate == event)
    }

    /// Every event that we hook, with the entry that runs `command` for it.
    pub(crate) fn handlers(&self, command: &str) -> Vec<(&'static str, Value)> {
        let observer = format!("{command}{ASYNC_FLAG}");
        let gates = self.gates.all().map(|event| Hook { event, command, timeout: GATE_TIMEOUT });
        let observers = self.results.iter().chain(self.lifecycle);
        let observers = observers.map(|event| Hook { event, command: &observer, timeout: OBSERVER_TIMEOUT });
        gates.chain(observers).map(|hook| (hook.event, (self.handler)(hook))).collect()
    }
}

/// The group that holds one of our entries. It has no matcher, so it catches every tool.
pub(crate) fn group(handler: &Value) -> Value {
    json!({ "hooks": [handler] })
}

/// The value of `hooks` in a settings file that has only these entries.
pub(crate) fn groups(handlers: &[(&'static str, Value)]) -> Value {
    handlers.iter().map(|(event, handler)| (*event, json!([group(handler)]))).collect()
}
