//! For Codex and pi, the hook puts `exec LAUNCHER --ticket KEY` on a line before each command.
//!
//! The launcher runs the command from the ticket. The command's own line is never reached, but
//! Codex still reads it, so its rules forbid it or ask about it as they would have.

use std::fs;
use std::io;
use std::path::Path;

use kingsentry_judge::ShellDialect;
use serde_json::Value;

use super::{Route, is_ours};
use crate::codex::is_remote;
use crate::config::{quoted, read_text};
use crate::dialect::USUAL_GATES;
use crate::dialect::decode::INPUT;
use crate::payload::{Object, text};
use crate::{Event, Host};

pub(super) const TICKET_FLAG: &str = "--ticket";

impl Route {
    pub fn is_by_prefix(&self) -> bool {
        self.routing.way == super::Way::Prefix
    }

    pub fn prefixed(&self, key: &str, command: &str) -> io::Result<String> {
        let link = self.link(if self.host.shell() == ShellDialect::Zsh { "zsh" } else { "bash" });
        Ok(format!("exec {} {TICKET_FLAG} {key}\n{command}", quoted(&link)?))
    }
}

/// In the events that follow a call, the host reports the command as the hook left it.
pub(crate) fn remove_prefix(payload: &mut Object) {
    if text(payload, "hook_event_name").is_some_and(|event| event != USUAL_GATES.tool)
        && let Some(Value::String(command)) =
            payload.get_mut(INPUT).and_then(|input| input.get_mut("command"))
    {
        *command = without_prefix(command).to_owned();
    }
}

fn without_prefix(command: &str) -> &str {
    let is_prefix = |line: &str| {
        let words = shlex::split(line).unwrap_or_default();
        matches!(words.as_slice(), [exec, link, flag, _] if exec == "exec" && is_ours(link.as_ref()) && flag == TICKET_FLAG)
    };
    command
        .split_once('\n')
        .filter(|(line, _)| line.starts_with("exec ") && is_prefix(line))
        .map_or(command, |(_, rest)| rest)
}

/// While Codex asks for permission, the extra line would keep it from knowing a command that it
/// need not ask about. It then has its own sandbox on, so ours is added only for unread code.
pub(super) fn takes_prefix(event: &Event, home: &Path, runs_unread_code: impl Fn() -> bool) -> bool {
    let command =
        event.payload.get(INPUT).and_then(|input| input.get("command")?.as_str()).unwrap_or_default();
    let asks = event.payload.get("permission_mode").is_some_and(|mode| mode != "bypassPermissions");
    !is_remote(event)
        && !is_only_a_patch(command)
        && (!asks || runs_unread_code() && !is_allowed_by_rule(command, home))
}

/// Codex runs no shell for `apply_patch <<'END' … END`, and calls the hook again with the patch.
fn is_only_a_patch(command: &str) -> bool {
    let mut lines = command.trim().lines();
    let Some(end) = lines.next().and_then(|first| first.strip_prefix("apply_patch <<")) else { return false };
    let end = end.trim().trim_matches(['\'', '"']);
    end.chars().all(char::is_alphanumeric) && lines.any(|line| line == end) && lines.next().is_none()
}

/// Whether the person has told Codex to run this one program outside any sandbox.
fn is_allowed_by_rule(command: &str, home: &Path) -> bool {
    let is_plain = !command.contains(|character| ";&|<>()$`\n".contains(character));
    let Some(words) = shlex::split(command).filter(|_| is_plain) else { return false };
    let files = fs::read_dir(Host::Codex.folder(home).join("rules")).into_iter().flatten().flatten();
    files.map(|file| read_text(&file.path())).any(|rules| {
        // The form in which Codex writes a rule when the person answers "don't ask again".
        let patterns = rules.lines().filter_map(|rule| {
            let pattern = rule.strip_prefix("prefix_rule(pattern=")?.strip_suffix(", decision=\"allow\")")?;
            serde_json::from_str::<Vec<Value>>(pattern).ok()
        });
        patterns.into_iter().any(|pattern| {
            pattern.len() <= words.len() && pattern.iter().zip(&words).all(|(wanted, word)| wanted == word)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_prefix_is_taken_off() {
        let route = Route::of(Host::Codex, "/my state".as_ref()).unwrap();
        assert_eq!(without_prefix(&route.prefixed("key", "ls\npwd").unwrap()), "ls\npwd");
        let other = "exec ./tool --ticket key\nls";
        assert_eq!(without_prefix(other), other);
    }

    #[test]
    fn a_command_after_a_patch_makes_it_a_shell_call() {
        let patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** End Patch\nEOF\n";
        assert!(is_only_a_patch(patch));
        assert!(!is_only_a_patch(&format!("{patch}./tool\nEOF")));
        assert!(!is_only_a_patch(&patch.replace("'EOF'", "'EOF'; ./tool")));
    }
}
