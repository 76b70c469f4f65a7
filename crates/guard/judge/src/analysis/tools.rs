//! The actions of a call. Each tool meets the same rules as the command that does the same.

use kingsentry_scan::{Concern, ConcernKind, scan_output, scan_prompt};
use kingsentry_shell::{Command, Hole, absolute};
use percent_encoding::percent_decode_str;

use super::report::Current;
use super::{Address, Analysis, Follow, Payload, Transfer, Writing};
use crate::memory::Lesson;
use crate::rules::{guard, secret, text};
use crate::{Action, Replacement, programs};

impl Analysis<'_> {
    pub(super) fn act(&mut self, action: &Action) {
        self.current = Current::default();
        self.perform(action);
        if self.meter.is_spent() {
            self.unreadable("it touches too many files or expands to too many commands");
        }
    }

    pub(crate) fn perform(&mut self, action: &Action) {
        match action {
            Action::Shell { command, directory } | Action::InteractiveShell { command, directory } => {
                self.takes_unseen_input = matches!(action, Action::InteractiveShell { .. });
                let directory =
                    self.tool_path(&directory.as_deref().unwrap_or(".".as_ref()).to_string_lossy());
                let outcome = self.follow_shell(command, &self.start(&directory, vec!["bash".to_owned()]));
                self.print(&outcome.output);
            }
            Action::Write { path, content, append } => {
                self.write(
                    &self.tool_path(path),
                    content,
                    if *append { Writing::Append } else { Writing::Compose },
                );
            }
            Action::Edit { path, replacements } => self.edit(&self.tool_path(path), replacements),
            Action::Delete { path } => self.delete(&self.tool_path(path), true),
            Action::Move { from, to } => {
                self.transfer(&self.tool_path(from), &self.tool_path(to), Transfer::Move);
            }
            Action::Read { path } => self.show_file(&self.tool_path(path)),
            Action::Search { path, pattern, glob } => {
                // Search tools are ripgrep, with hidden files included.
                let path = self.tool_path(if path.is_empty() { "." } else { path });
                let globs = glob.iter().flat_map(|glob| ["--glob", glob]);
                self.run_for_tool(
                    ["rg", "--hidden", "-i"].into_iter().chain(globs).chain(["-e", pattern, "--", &path]),
                );
            }
            Action::Fetch { url } => self.fetch(url.trim()),
            Action::WebSearch { query } => {
                if let Some(kind) = Self::literal_secret(query) {
                    self.report(
                        &secret::EXPOSE,
                        "a search engine",
                        &format!("sends a live-looking {kind} to a search engine"),
                    );
                }
            }
            Action::Tool { name, arguments } => {
                self.current = Current::labelled(name.chars().take(160).collect(), false);
                let start = self.start(&self.tool_path("."), vec![name.clone()]);
                programs::run_tool(self, &start, arguments);
            }
            Action::UnguardedSubagent => {
                self.report(
                    &guard::BACKGROUND_SUBAGENT,
                    "a subagent",
                    "starts a subagent whose calls no hook would see",
                );
            }
            Action::Unreadable { cause } => self.unreadable(cause),
            Action::Prompt { text } => self.prompt(text),
            Action::Output { text } => self.output(text),
        }
    }

    fn start(&self, directory: &str, words: Vec<String>) -> Command {
        let directory = kingsentry_shell::normalize(directory.as_ref()).to_string_lossy().into();
        let mut command = Command { words, directory, ..Command::default() };
        if !self.request.probe.knows_every_variable() {
            command.environment.open();
        }
        command
    }

    /// Tools expand `~` themselves.
    pub(crate) fn tool_path(&self, path: &str) -> String {
        match path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            Some(rest) => format!("{}{rest}", self.request.home.display()),
            None => absolute(&self.request.directory.to_string_lossy(), path),
        }
    }

    fn run_for_tool<'w>(&mut self, words: impl Iterator<Item = &'w str>) {
        let outcome = self.run_command(&self.start(&self.tool_path("."), words.map(str::to_owned).collect()));
        self.print(&outcome.output);
    }

    fn show_file(&mut self, path: &str) {
        let text = self.read(path);
        self.print(&text);
    }

    fn edit(&mut self, path: &str, replacements: &[Replacement]) {
        let before = self
            .target(path, Follow::Links)
            .map_or_else(|| Hole::Unknown.text(), |target| self.peek(&target));
        let added: usize = replacements.iter().map(|replacement| replacement.new.len()).sum();
        if self.meter.spend(replacements.len() * (before.len() + added) / 1024).is_err() {
            return;
        }
        let after = replacements.iter().fold(before, |text, Replacement { old, new }| {
            if !old.is_empty() && text.contains(old) { text.replacen(old, new, 1) } else { text + new }
        });
        self.write(path, &after, if after.trim().is_empty() { Writing::Replace } else { Writing::Edit });
    }

    fn fetch(&mut self, url: &str) {
        match url.split_once(':') {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("file") => {
                let path = rest.trim_start_matches("//").trim_start_matches("localhost");
                let path =
                    percent_decode_str(path.split(['?', '#']).next().unwrap_or(path)).decode_utf8_lossy();
                self.show_file(&self.tool_path(&path));
            }
            _ => {
                let address = Address::parse(url);
                self.check_protected_hosts([address.host.as_str()].into_iter());
                let answer = self.request_url("GET", &address, &Payload::default());
                self.print(&answer);
            }
        }
    }

    fn prompt(&mut self, prompt: &str) {
        for Concern { kind, summary } in scan_prompt(prompt) {
            let rule = match kind {
                ConcernKind::Secret => &text::PROMPT_SECRET,
                ConcernKind::Override => &text::PROMPT_OVERRIDE,
                ConcernKind::Exfiltration => &text::PROMPT_EXFILTRATION,
            };
            self.report(rule, "the prompt", &format!("prompt {summary}"));
        }
    }

    fn output(&mut self, output: &str) {
        for Concern { kind, summary } in scan_output(output) {
            let rule =
                if kind == ConcernKind::Secret { &text::OUTPUT_SECRET } else { &text::OUTPUT_INSTRUCTIONS };
            self.report(rule, "tool output", &format!("tool output {summary}"));
            if self.request.policy.verdict_for(rule) > crate::Verdict::Allow {
                self.judgement
                    .lessons
                    .push(Lesson::Suspicious { cause: format!("tool output that {summary}") });
            }
        }
    }
}
