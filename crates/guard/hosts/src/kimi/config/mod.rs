//! Our entries among the hooks in Kimi's `config.toml`.

mod document;
mod neighbours;

use std::path::Path;

use serde_json::Value;

use self::document::{Document, NewHook};
use super::{GATE_TIMEOUT, Kimi};
use crate::config::text::{CREATED_NOTE, unless_created};
use crate::dialect::{ASYNC_FLAG, USUAL_GATES};
use crate::{Fault, Host, Installed};

const OBSERVER_TIMEOUT_SECONDS: u64 = 30;

const GATES: [&str; 3] = ["PreToolUse", "UserPromptSubmit", "Stop"];
#[rustfmt::skip]
const OBSERVED: [&str; 10] = [
    "PostToolUse", "PostToolUseFailure", "StopFailure", "SessionStart", "SessionEnd", "SubagentStart",
    "SubagentStop", "PreCompact", "PostCompact", "Notification",
];

pub(super) fn install(kimi: Kimi, path: &Path, text: Option<&str>, command: &str) -> Result<String, Fault> {
    if text.is_none() && kimi == Kimi::Cli && path.with_extension("json").exists() {
        return Err(Fault::Unsupported(
            "creating it would hide your settings in config.json; start Kimi CLI once, which converts them",
        ));
    }
    let text = text.unwrap_or(CREATED_NOTE);
    let observer = format!("{command}{ASYNC_FLAG}");
    let gates = GATES.map(|event| NewHook { event, command, timeout: GATE_TIMEOUT.as_secs() });
    let observers =
        OBSERVED.map(|event| NewHook { event, command: &observer, timeout: OBSERVER_TIMEOUT_SECONDS });
    let wanted = [gates.as_slice(), &observers].concat();

    let document = Document::parse(text)?;
    let ours = document.hooks().filter(|hook| is_ours(kimi, hook));
    if ours.map(NewHook::from_value).eq(wanted.iter().copied().map(Some)) {
        return Ok(text.to_owned());
    }
    Document::parse(&document.without(|hook| is_ours(kimi, hook))?)?.with(&wanted)
}

pub(super) fn uninstall(kimi: Kimi, text: &str) -> Result<Option<String>, Fault> {
    let rest = Document::parse(text)?.without(|hook| is_ours(kimi, hook))?;
    Ok(unless_created(rest))
}

pub(super) fn inspect(kimi: Kimi, text: &str) -> Result<Installed, Fault> {
    let document = Document::parse(text)?;
    let ours: Vec<_> = document.hooks().filter(|hook| is_ours(kimi, hook)).collect();
    let is_covered = |event: &str| {
        ours.iter().filter_map(|hook| NewHook::from_value(hook)).any(|hook| {
            let can_refuse = hook.timeout == GATE_TIMEOUT.as_secs() && !hook.command.contains(ASYNC_FLAG);
            hook.event == event && (can_refuse || !GATES.contains(&event))
        })
    };
    let tool_gate = ours.iter().find(|hook| hook.get("event").is_some_and(|event| event == USUAL_GATES.tool));
    Ok(Installed {
        commands: ours.iter().filter_map(|hook| command_of(hook)).map(str::to_owned).collect(),
        tool_gate: tool_gate.and_then(|hook| command_of(hook)).map(str::to_owned),
        gaps: GATES.into_iter().chain(OBSERVED).filter(|event| !is_covered(event)).collect(),
        obstacles: neighbours::obstacles(kimi, &document),
    })
}

fn command_of(hook: &Value) -> Option<&str> {
    hook.get("command")?.as_str()
}

fn is_ours(kimi: Kimi, hook: &Value) -> bool {
    let holds_marker = |host: Host| command_of(hook).is_some_and(|command| command.contains(&host.marker()));
    // Kimi Code copies Kimi CLI's hooks. Left beside its own, they would judge each call twice.
    holds_marker(kimi.host()) || holds_marker(Host::KimiCli)
}
