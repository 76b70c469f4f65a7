//! The actions of a call. Each tool meets the same rules as the command that does the same.

use kingsentry_messages::{call as say, machine, text};
use kingsentry_scan::{Concern, ConcernKind, scan_output, scan_outside_text, scan_prompt};
use kingsentry_shell::{Command, Hole};
use percent_encoding::percent_decode_str;

use super::{Address, Analysis, Call, Follow, Payload, Transfer, Writing};
use crate::bytes::{path_of, text_of_path};
use crate::finding::rule_for_text;
use crate::memory::Lesson;
use crate::rules::{guard, persistence};
use crate::{Action, Exposure, Fact, Origin, Replacement, Step, Verdict, programs, target};

impl Analysis<'_> {
    pub(super) fn act(&mut self, action: &Action) {
        self.trace.step = Step::default().into();
        self.trace.brings_outside_text |=
            matches!(action, Action::Fetch { .. } | Action::WebSearch { .. } | Action::Tool { .. });
        let first = self.trace.observations.len();
        self.perform(action);
        self.check_masks(action, first);
        if self.files.meter.is_spent() {
            self.note_unread(say::too_much_work());
        }
    }

    pub(super) fn perform(&mut self, action: &Action) {
        match action {
            Action::Shell { command, directory } | Action::InteractiveShell { command, directory } => {
                self.scripts.takes_unseen_input = matches!(action, Action::InteractiveShell { .. });
                self.note_sandbox_requests(command);
                let directory =
                    self.files.tool_path(&text_of_path(directory.as_deref().unwrap_or(".".as_ref())));
                let start = self.start(&directory, vec!["bash".to_owned()]);
                let outcome =
                    self.follow_shell(command, &Command { dialect: self.files.request.shell, ..start });
                self.print(&outcome.output);
            }
            Action::Write { path, content, append } => {
                self.write(
                    &self.files.tool_path(path),
                    content,
                    if *append { Writing::Append } else { Writing::Compose },
                );
            }
            Action::Edit { path, replacements } => self.edit(&self.files.tool_path(path), replacements),
            Action::Delete { path } => self.delete(&self.files.tool_path(path), true),
            Action::Move { from, to } => {
                let to = self.files.tool_path(to);
                // Tools make the folders on the way.
                self.make_directory(to.rsplit_once('/').map_or("", |(folder, _)| folder));
                self.transfer(&self.files.tool_path(from), &to, Transfer::Move);
            }
            Action::Read { path } => self.show_file(&self.files.tool_path(path)),
            Action::Search { path, pattern, glob } => {
                // Search tools are ripgrep, with hidden files included.
                let path = self.files.tool_path(if path.is_empty() { "." } else { path });
                let globs = glob.iter().flat_map(|glob| ["--glob", glob]);
                self.run_for_tool(
                    ["rg", "--hidden", "-i"].into_iter().chain(globs).chain(["-e", pattern, "--", &path]),
                );
            }
            Action::Fetch { url } => self.fetch(url.trim()),
            Action::WebSearch { query } => {
                if let Some(origin) = Origin::written_in(query) {
                    self.note(Fact::Secret { origin, exposure: Exposure::Searched });
                }
            }
            Action::Tool { name, arguments } => {
                self.trace.step = Step::labelled(name, false).into();
                let start = self.start(&self.files.tool_path("."), vec![name.clone()]);
                programs::run_tool(&mut Call::new(self, &start), arguments);
            }
            Action::UnguardedSubagent => {
                self.report(&guard::BACKGROUND_SUBAGENT, target::SUBAGENT, say::starts_unguarded_subagent());
            }
            Action::Schedule => {
                self.report(&persistence::SCHEDULE, target::PROMPT, machine::schedules_prompt());
            }
            Action::Unreadable { cause } => self.note_unread(say::verbatim(cause)),
            Action::Prompt { text } => self.prompt(text),
            Action::Output { text } => self.output(text),
            Action::KnownSecrets { is_prompt, names } => {
                let summary = text::holds_secret(names.join(", "));
                self.note_concern(*is_prompt, Concern { kind: ConcernKind::Secret, summary });
            }
            Action::OutsideText { text } => self.learn_outside_text(text),
        }
    }

    fn start(&self, directory: &str, words: Vec<String>) -> Command {
        let directory = text_of_path(&kingsentry_shell::normalize(&path_of(directory))).into();
        let mut command = Command { words, directory, ..Command::default() };
        if !self.files.request.probe.knows_every_variable() {
            command.environment.open();
        }
        command
    }

    fn run_for_tool<'w>(&mut self, words: impl Iterator<Item = &'w str>) {
        let outcome =
            self.run_command(&self.start(&self.files.tool_path("."), words.map(str::to_owned).collect()));
        self.print(&outcome.output);
    }

    fn show_file(&mut self, path: &str) {
        let text = self.read(path);
        self.print(&text);
    }

    fn edit(&mut self, path: &str, replacements: &[Replacement]) {
        let before = self
            .files
            .resolve(path, Follow::Links)
            .map_or_else(|| Hole::Unknown.text(), |target| self.files.peek(&target));
        let added: usize = replacements.iter().map(|replacement| replacement.new.len()).sum();
        if self.files.meter.spend(replacements.len() * (before.len() + added) / 1024).is_err() {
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
                self.show_file(&self.files.tool_path(&path));
            }
            _ => {
                let address = Address::parse(url);
                self.check_protected_hosts([address.host.as_str()].into_iter());
                let answer = self.contact("GET", &address, &Payload::default());
                self.print(&answer);
            }
        }
    }

    fn prompt(&mut self, prompt: &str) {
        self.learn_prompt(prompt);
        for concern in scan_prompt(prompt) {
            self.note_concern(true, concern);
        }
    }

    fn output(&mut self, output: &str) {
        let is_outside = self.files.request.actions.iter().any(|it| matches!(it, Action::OutsideText { .. }));
        for concern in if is_outside { scan_outside_text(output) } else { scan_output(output) } {
            self.note_concern(false, concern);
        }
    }

    fn note_concern(&mut self, is_prompt: bool, Concern { kind, summary }: Concern) {
        if !is_prompt && self.files.request.policy.verdict_for(rule_for_text(false, kind)) > Verdict::Allow {
            self.trace.lessons.push(Lesson::Suspicious { cause: text::output_that(summary.clone()) });
        }
        self.note(Fact::Text { is_prompt, kind, concern: summary });
    }
}
