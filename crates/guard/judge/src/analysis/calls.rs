//! One command: the person's rules about it, and then what its program does.

use std::ops::Range;

use kingsentry_shell::{Command, Hole, Outcome, absolute};

use super::report::Current;
use super::{Address, Analysis, Follow, Payload};
use crate::places::{GUARD_SECRETS, file_name};
use crate::words::fits_one_of;
use crate::{Risk, Ruling, UserRule, Verdict, programs};

/// A stretch of the call's command, and what one of the person's rules puts in its place.
pub(crate) struct Edit {
    /// `None` if the command is not written out in the call, as when a script runs it.
    pub(crate) span: Option<Range<usize>>,
    pub(crate) rule: String,
}

impl Analysis<'_> {
    pub(crate) fn run_command(&mut self, command: &Command) -> Outcome {
        if let Err(fault) = self.meter.spend(cost(command)).and_then(|()| self.meter.descend()) {
            self.report_fault(&fault);
            return Outcome::unknown();
        }
        let policy = self.request.policy;
        let rules: Vec<_> = policy.user_rules().filter(|rule| rule.matches(&command.words)).collect();
        let is_excused = self.current.is_excused || rules.iter().any(|rule| rule.allows());
        let outer = std::mem::replace(&mut self.current, Current::new(command.words.clone(), is_excused));
        for rule in rules {
            self.apply_user_rule(rule, command);
        }
        let outcome = programs::run(self, command);
        self.current = outer;
        self.meter.ascend();
        outcome
    }

    /// A program has run that may have changed files, and used any file or host that it was given.
    pub(crate) fn disturb(&mut self, command: &Command) {
        self.disturbed = true;
        for word in
            command.words.iter().skip(1).filter(|word| fits_one_of(file_name(word.as_ref()), GUARD_SECRETS))
        {
            if let Some(target) = self.target(&absolute(&command.directory, word), Follow::Links) {
                self.check_guard_secret(&target);
            }
        }
        let settings = command.environment.exports().map(|(_, value)| value);
        self.check_protected_hosts(command.words.iter().skip(1).map(String::as_str).chain(settings));
    }

    /// Whatever program is given a URL will ask for it, with any secret that is in it.
    pub(crate) fn check_urls(&mut self, arguments: &[String]) {
        let is_url = |word: &str| word.starts_with("https://") || word.starts_with("http://");
        for url in arguments.iter().filter(|word| is_url(word) && Hole::any_secret_in(word)) {
            self.send(&Address::parse(url), &Payload::default());
        }
    }

    fn apply_user_rule(&mut self, rule: &UserRule, command: &Command) {
        let safer = match &rule.rewrite {
            Some(replacement) => {
                let span = if self.shells == 1 { command.span.clone() } else { None };
                self.rewrites.push(Edit { span, rule: rule.id.clone() });
                format!("Use `{replacement}` instead. {}", rule.reason)
            }
            None => rule.reason.clone(),
        };
        let risk = match rule.verdict {
            Verdict::Allow => Risk::Low,
            Verdict::Ask => Risk::Medium,
            Verdict::Deny => Risk::High,
        };
        let is_lifted = self.request.policy.lifts_own_rule(&rule.id, &rule.program, &self.project);
        let verdict = if is_lifted { Verdict::Allow } else { rule.verdict };
        self.rule(
            &rule.program,
            "matches a rule of the policy",
            Ruling { rule: rule.id.clone(), verdict, risk, safer },
        );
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
