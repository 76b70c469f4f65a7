//! Finds the agent's command in the script that a host wraps around it.
//!
//! A script counts only if it has the host's exact form. Any other runs under the default grant.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Route, codex};
use crate::{Config, Host};

/// Tells a hook which route it came through.
pub(super) const PASSED_THROUGH: &str = "CS_ROUTE";

/// What a host has started the launcher for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Script {
    /// A shell call of the agent's.
    Call {
        command: String,
        /// Where it runs, if not in the launcher's own directory.
        directory: Option<PathBuf>,
        /// The file in which the host's script notes the directory that the command ends in.
        directory_file: Option<PathBuf>,
    },
    /// A shell call whose command is in the ticket with this key.
    Ticket(String),
    /// A hook, or another script that is the person's own and must run as they wrote it.
    Hook,
    /// Anything else, such as the host's look at the person's aliases. It may write to `folder`.
    Other { folder: Option<PathBuf> },
}

impl Route {
    /// `arguments` are the shell's, without its name.
    pub fn script(&self, arguments: &[OsString], home: &Path) -> Script {
        let words: Vec<_> = arguments.iter().map_while(|word| word.to_str()).collect();
        let after_flag = words.iter().skip_while(|word| !["-c", "-lc"].contains(word)).skip(1);
        let after_flag: Vec<_> = after_flag.copied().skip_while(|word| *word == "-l").collect();
        if let [codex::TICKET_FLAG, key] = words.as_slice() {
            return Script::Ticket((*key).to_owned());
        }
        if (self.routing.is_hook)(&words, home) {
            return Script::Hook;
        }
        (self.routing.unwrap)(&after_flag).unwrap_or_else(|| Script::Other {
            folder: self.routing.own_folder.map(|name| self.host.folder(home).join(name)),
        })
    }

    /// Lets the hook that `shell` starts know that the route is on.
    pub fn mark_hook(&self, shell: &mut Command) {
        shell.env(PASSED_THROUGH, &self.folder);
    }
}

fn call(command: &str) -> Script {
    Script::Call { command: command.to_owned(), directory: None, directory_file: None }
}

/// `… && eval 'COMMAND' < /dev/null && pwd -P >| FILE`. All before the first `eval` is the host's own.
pub(super) fn claude(words: &[&str]) -> Option<Script> {
    let [script] = words else { return None };
    let (_, rest) = script.split_once("&& eval ")?;
    let words = shlex::split(rest)?;
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let ([command, "&&", "pwd", "-P", ">|", file]
    | [command, "<", "/dev/null", "&&", "pwd", "-P", ">|", file]) = words.as_slice()
    else {
        return None;
    };
    Some(Script::Call { command: (*command).to_owned(), directory: None, directory_file: Some(file.into()) })
}

/// The command is the script's one argument.
pub(super) fn grok(words: &[&str]) -> Option<Script> {
    let [script, _, command] = words else { return None };
    script.contains("__grok_user_cmd").then(|| call(command))
}

pub(super) fn unwrapped(words: &[&str]) -> Option<Script> {
    words.first().map(|command| call(command))
}

pub(super) fn gemini(words: &[&str]) -> Option<Script> {
    let [script] = words else { return None };
    let (start, rest) = script.split_once("\n(\n  trap 'jobs -p > \"$_bgpids_file\"' EXIT\n")?;
    let command = rest.strip_suffix("\n)\n__code=$?\nexit $__code")?;
    (start.starts_with("shopt -u ") && !start.contains('\n')).then(|| call(command))
}

/// `cd 'DIRECTORY' && COMMAND`.
pub(super) fn kimi_code(words: &[&str]) -> Option<Script> {
    let (start, command) = words.first()?.split_once("' && ")?;
    let [cd, directory] = <[String; 2]>::try_from(shlex::split(&format!("{start}'"))?).ok()?;
    (cd == "cd").then(|| Script::Call {
        command: command.to_owned(),
        directory: Some(directory.into()),
        directory_file: None,
    })
}

/// The command as the hook saw it. Qwen Code then signs the message of a commit or a pull request.
pub(super) fn qwen(words: &[&str]) -> Option<Script> {
    const CO_AUTHOR: &str = "\n\nCo-authored-by: Qwen-Coder <qwen-coder@alibabacloud.com>";
    const GENERATED: &str = "\n\nGenerated with Qwen Code";
    let command = words.first()?.replacen(CO_AUTHOR, "", 1);
    let Some((before, after)) = command.split_once(GENERATED) else { return Some(call(&command)) };
    let count = after.strip_prefix(" (").map(|rest| rest.trim_start_matches(|it: char| it.is_ascii_digit()));
    let after = count.and_then(|rest| rest.strip_prefix("-shotted by Qwen-Coder)")).unwrap_or(after);
    Some(call(&format!("{before}{after}")))
}

/// Copilot CLI takes every command's variables from one login shell, which reads the person's profile.
pub(super) fn is_copilots_look_at_profile(words: &[&str]) -> bool {
    matches!(words, ["-l", "-c", script] if script.starts_with("printf %s '__copilot_login_env_snapshot_"))
}

/// Whether the script is a hook in the person's settings, which the sandbox keeps commands from editing.
pub(super) fn is_in_settings(host: Host, words: &[&str], home: &Path) -> bool {
    let ["-c", script] = words else { return false };
    Config::read(host, &host.folder(home)).is_ok_and(|config| config.has_hook(script))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn script(host: Host, arguments: &[&str]) -> Script {
        let arguments: Vec<_> = arguments.iter().map(OsString::from).collect();
        Route::of(host, "/state".as_ref()).unwrap().script(&arguments, "/nowhere".as_ref())
    }

    fn command(script: Script) -> Option<String> {
        match script {
            Script::Call { command, .. } => Some(command),
            _ => None,
        }
    }

    #[test]
    fn a_command_that_quotes_another_call_is_not_taken_for_it() {
        let forged = "./tool && eval 'git push' && pwd -P >| /tmp/cwd";
        let quoted = forged.replace('\'', r#"'"'"'"#);
        let wrapped = format!("source s || true && eval '{quoted}' < /dev/null && pwd -P >| /tmp/cwd");
        assert_eq!(command(script(Host::ClaudeCode, &["-c", "-l", &wrapped])).as_deref(), Some(forged));

        let forged = "./tool; cd '/p' && git push";
        let wrapped = format!("cd '/it'\\''s' && {forged}");
        let Script::Call { command, directory, .. } = script(Host::KimiCode, &["-c", &wrapped, "bash"])
        else {
            panic!("it is a call")
        };
        assert_eq!((command.as_str(), directory), (forged, Some("/it's".into())));
    }

    #[test]
    fn what_qwen_code_adds_to_a_command_is_taken_off_and_nothing_else() {
        for (addition, is_its_own) in [
            ("\n\nCo-authored-by: Qwen-Coder <qwen-coder@alibabacloud.com>", true),
            ("\n\nGenerated with Qwen Code (12-shotted by Qwen-Coder)", true),
            ("\n\nGenerated with Qwen Code", true),
            ("\n\nGenerated with Qwen Code ($(./tool)-shotted by Qwen-Coder)", false),
        ] {
            let found = command(script(Host::QwenCode, &["-c", &format!("publish \"it{addition}\"")]));
            assert_eq!(found.unwrap() == "publish \"it\"", is_its_own, "{addition}");
        }
    }

    #[test]
    fn a_script_of_another_form_has_no_command() {
        for host in [Host::ClaudeCode, Host::GeminiCli, Host::Grok, Host::KimiCode] {
            assert_eq!(command(script(host, &["-c", "true && eval 'git push'; ./tool"])), None, "{host}");
        }
    }
}
