//! One run of a program, and what the code that models the program may do with it.

use std::rc::Rc;

use kingsentry_shell::{Command, Environment, Hole, Outcome, absolute, normalize};

use super::Args;
use crate::Rule;
use crate::analysis::{Address, Analysis, Payload, Site, Writing};
use crate::words::prefixed;

pub(crate) struct Call<'c, 'a> {
    pub(crate) analysis: &'c mut Analysis<'a>,
    pub(crate) command: &'c Command,
    /// The program's name, without its folder or version.
    pub(crate) name: &'c str,
    pub(crate) arguments: &'c [String],
}

impl<'c> Call<'c, '_> {
    /// `valued` names the options that take a value.
    pub(crate) fn args(&self, valued: &str) -> Args<'c> {
        Args::parse(self.arguments, valued)
    }

    pub(crate) fn stdin(&self) -> &'c str {
        &self.command.stdin
    }

    fn copy_stdin(&self) -> String {
        self.analysis
            .meter
            .spend_on_text(self.stdin())
            .map_or_else(|_| Hole::Unknown.text(), |()| self.stdin().to_owned())
    }

    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        self.command.environment.get(name, self.analysis)
    }

    pub(crate) fn path(&self, path: &str) -> String {
        absolute(&self.command.directory, path)
    }

    /// `summary` is a verb phrase that says what would be lost: "drops the table orders".
    pub(crate) fn report(&mut self, rule: &'static Rule, target: &str, summary: &str) {
        self.analysis.report(rule, target, summary);
    }

    /// Output that is a secret. It is only reported if it reaches the model, a file or the network.
    pub(crate) fn reveal(&mut self, hole: Hole, source: &str) -> Outcome {
        Outcome::printing(self.analysis.reveal(hole, source))
    }

    /// A file's text, with holes for what is secret or unknown. `-` is standard input.
    pub(crate) fn read(&mut self, path: &str) -> String {
        match path {
            "-" | "/dev/stdin" | "/dev/fd/0" => self.copy_stdin(),
            _ => self.analysis.read(&self.path(path)),
        }
    }

    /// The files one after another, or standard input if there are none.
    pub(crate) fn read_inputs(&mut self, paths: &[&str]) -> String {
        if paths.is_empty() {
            self.stdin().to_owned()
        } else {
            paths.iter().map(|path| self.read(path)).collect()
        }
    }

    /// As [`Self::read`], for a file or folder that is about to leave the machine.
    pub(crate) fn read_for_sending(&mut self, path: &str) -> String {
        match path {
            "-" | "/dev/stdin" => self.copy_stdin(),
            _ => self.analysis.read_for_sending(&self.path(path)),
        }
    }

    pub(crate) fn write(&mut self, path: &str, content: &str, how: Writing) {
        self.analysis.write(&self.path(path), content, how);
    }

    /// Deletes a file, or a folder with all that is in it.
    pub(crate) fn delete(&mut self, path: &str) {
        self.analysis.delete(&self.path(path), true);
    }

    /// `destination` is a URL or a host.
    pub(crate) fn send(&mut self, destination: &str, body: &str) {
        self.analysis.send(&Address::parse(destination), &Payload::body(body));
    }

    /// Another command in this one's circumstances, to be changed and then run.
    pub(crate) fn child(&self, words: &[impl AsRef<str>]) -> Command {
        Command {
            words: words.iter().map(|word| word.as_ref().to_owned()).collect(),
            directory: Rc::clone(&self.command.directory),
            stdin: Rc::clone(&self.command.stdin),
            environment: self.command.environment.clone(),
            span: None,
            dialect: kingsentry_shell::Dialect::default(),
        }
    }

    /// As [`Self::child`], in another directory.
    pub(crate) fn child_in(&self, directory: Option<&str>, words: &[impl AsRef<str>]) -> Command {
        let Some(directory) = directory else { return self.child(words) };
        let directory = normalize(self.path(directory).as_ref()).to_string_lossy().into();
        Command { directory, ..self.child(words) }
    }

    pub(crate) fn run(&mut self, words: &[impl AsRef<str>]) -> Outcome {
        self.analysis.run_command(&self.child(words))
    }

    /// Runs the command that `start` begins and `arguments` finish.
    pub(crate) fn run_with(&mut self, start: &[&str], arguments: &[impl AsRef<str>]) -> Outcome {
        self.run(&prefixed(start, arguments))
    }

    /// Runs text as `sh -c` would.
    pub(crate) fn run_shell(&mut self, text: &str) -> Outcome {
        self.analysis.follow_shell(text, &self.child(&["sh"]))
    }

    /// Runs a command on another machine or in a container, with this one's standard input.
    /// `variables` are `NAME=value` words, and `directory` is a path there.
    pub(crate) fn run_at(
        &mut self,
        site: Site,
        directory: Option<&str>,
        variables: &[&str],
        words: &[impl AsRef<str>],
    ) -> Outcome {
        let mut environment = Environment::unknown();
        environment.export("HOME", crate::analysis::AWAY_HOME);
        for (name, value) in variables.iter().filter_map(|setting| setting.split_once('=')) {
            environment.export(name, value);
        }
        let directory = absolute(crate::analysis::AWAY_HOME, directory.unwrap_or(".")).into();
        let command = Command { directory, environment, ..self.child(words) };
        let outer = std::mem::replace(&mut self.analysis.site, site);
        let outcome = self.analysis.run_command(&command);
        self.analysis.site = outer;
        outcome
    }

    /// What a program that is not modelled further prints: unknown text, which shows any secret
    /// file or download that was piped into it.
    pub(crate) fn unknown_output(&self) -> Outcome {
        // A token on standard input is a login, as with `--password-stdin`.
        Outcome::printing(Hole::derived_from(&self.stdin().replace(Hole::Credential.as_char(), "")))
    }
}
