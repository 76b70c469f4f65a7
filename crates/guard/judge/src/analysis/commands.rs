//! One command: the person's rules about it, and then what its program does.

use std::ops::Range;

use kingsentry_shell::{Command, Hole, Outcome, absolute};

use super::{Address, Analysis, Call, Follow, Payload};
use crate::places::{file_name, is_guard_secret_name};
use crate::{Fact, Step, programs};

/// A stretch of the call's command, and the rule of the person's that rewrites it.
pub(crate) struct Edit {
    /// `None` if the command is not written out in the call, as when a script runs it.
    pub(crate) span: Option<Range<usize>>,
    pub(crate) rule: String,
}

impl Analysis<'_> {
    pub(super) fn run_command(&mut self, command: &Command) -> Outcome {
        if let Err(fault) = self.files.meter.spend(cost(command)).and_then(|()| self.files.meter.descend()) {
            self.note_fault(&fault);
            return Outcome::unknown();
        }
        self.check_for_outside_text(&command.words);
        let policy = self.files.request.policy;
        let rules: Vec<_> = policy.user_rules().filter(|rule| rule.matches(&command.words)).collect();
        let is_excused = self.trace.step.is_excused || rules.iter().any(|rule| rule.allows());
        let outcome = self.as_step(Step::command(command, is_excused).into(), |analysis| {
            for rule in rules {
                if rule.rewrite.is_some() {
                    let span = if analysis.scripts.shells == 1 { command.span.clone() } else { None };
                    analysis.rewrites.push(Edit { span, rule: rule.id.clone() });
                }
                analysis.note(Fact::Match { rule: rule.id.clone() });
            }
            programs::run(&mut Call::new(analysis, command))
        });
        self.has_production_variable.set(false);
        self.files.meter.ascend();
        outcome
    }

    /// A program has run that may have changed files, and used any file or host that it was given.
    pub(super) fn disturb(&mut self, command: &Command) {
        self.disturbed = true;
        self.trace.step.keep_exports(command);
        let arguments = || command.words.iter().skip(1).map(String::as_str);
        let hosts = self.files.hosts();
        for word in arguments().filter(|word| is_guard_secret_name(file_name(word.as_ref()), hosts)) {
            if let Some(file) = self.files.resolve(&absolute(&command.directory, word), Follow::Links) {
                self.check_guard_secret(&file);
            }
        }
        self.check_protected_hosts(arguments().chain(command.environment.exports().map(|(_, value)| value)));
        // Whatever program is given a URL will ask for it, with any secret that is in it.
        let is_url = |word: &str| word.starts_with("https://") || word.starts_with("http://");
        for url in arguments().filter(|word| is_url(word) && Hole::any_secret_in(word)) {
            self.send(&Address::parse(url), &Payload::default());
        }
    }
}

/// The steps that a program's model may take. For each word it may look through all the options,
/// and copy another word or the directory.
fn cost(command: &Command) -> usize {
    let lengths = || command.words.iter().map(String::len);
    let options = command.words.iter().filter(|word| word.starts_with('-')).count();
    let longest = lengths().max().unwrap_or(0) + command.directory.len();
    lengths().sum::<usize>() / 8 + command.words.len() * (1 + options / 16 + longest / 256)
}
