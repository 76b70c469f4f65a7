//! Shorthands that handlers share, made of what [`Call`] offers.

use std::rc::Rc;

use kingsentry_messages::Message;
use kingsentry_shell::{Command, Dialect, Environment, Hole, Outcome, absolute, normalize};

use super::{Args, Call, services};
use crate::analysis::{AWAY_HOME, Address, Follow, Payload, Resolved, Site};
use crate::words::prefixed;

impl<'c> Call<'c, '_> {
    /// `valued` names the options that take a value.
    pub(crate) fn args(&self, valued: &str) -> Args<'c> {
        Args::parse(self.arguments, valued)
    }

    pub(crate) fn stdin(&self) -> &'c str {
        &self.command.stdin
    }

    /// `None` unless `path` is a known one on this machine.
    pub(crate) fn resolve(&self, path: &str, follow: Follow) -> Option<Resolved> {
        self.files().resolve(&self.path(path), follow)
    }

    pub(crate) fn folder(&self, path: &str) -> Option<Resolved> {
        self.files().folder(&self.path(path))
    }

    pub(crate) fn is_directory(&self, path: &str) -> bool {
        self.folder(path).is_some()
    }

    pub(crate) fn exists(&self, path: &str) -> bool {
        self.resolve(path, Follow::Nothing).is_some_and(|file| self.files().entry(&file).is_some())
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
        self.read_without(path, &[])
    }

    /// An HTTP request, and what it asks the service to do. Returns the answer.
    pub(crate) fn request_url(&mut self, method: &str, address: &Address, payload: &Payload<'_>) -> String {
        let answer = self.contact(method, address, payload);
        services::judge_request(self, method, address, payload.body);
        answer
    }

    /// Output that is a JSON document with a secret in `field`, such as `.Config.Env`. The field's
    /// name follows the hole, so that `jq` can tell whether it picks another.
    pub(crate) fn reveal_field(&mut self, field: &str, source: Message) -> Outcome {
        Outcome::printing(self.reveal(Hole::Secret, source).output + field)
    }

    /// Output that has a line for each variable of an environment which cannot be seen.
    pub(crate) fn reveal_variables(&mut self, source: Message) -> Outcome {
        self.reveal(Hole::Secret, source);
        Outcome::printing(super::text::unseen_variables())
    }

    /// Another command in this one's circumstances, to be changed and then run.
    pub(crate) fn child(&self, words: &[impl AsRef<str>]) -> Command {
        Command {
            words: words.iter().map(|word| word.as_ref().to_owned()).collect(),
            directory: Rc::clone(&self.command.directory),
            stdin: Rc::clone(&self.command.stdin),
            environment: self.command.environment.clone(),
            span: None,
            dialect: Dialect::default(),
        }
    }

    /// As [`Self::child`], in another directory.
    pub(crate) fn child_in(&self, directory: Option<&str>, words: &[impl AsRef<str>]) -> Command {
        let Some(directory) = directory else { return self.child(words) };
        let directory = normalize(self.path(directory).as_ref()).to_string_lossy().into();
        Command { directory, ..self.child(words) }
    }

    pub(crate) fn run(&mut self, words: &[impl AsRef<str>]) -> Outcome {
        self.run_command(&self.child(words))
    }

    /// Runs the command that `start` begins and `arguments` finish.
    pub(crate) fn run_with(&mut self, start: &[&str], arguments: &[impl AsRef<str>]) -> Outcome {
        self.run(&prefixed(start, arguments))
    }

    /// Runs text as `sh -c` would.
    pub(crate) fn run_shell(&mut self, text: &str) -> Outcome {
        self.follow_shell(text, &self.child(&["sh"]))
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
        environment.export("HOME", AWAY_HOME);
        for (name, value) in variables.iter().filter_map(|setting| setting.split_once('=')) {
            environment.export(name, value);
        }
        let directory = absolute(AWAY_HOME, directory.unwrap_or(".")).into();
        self.run_on(site, &Command { directory, environment, ..self.child(words) })
    }

    /// What a program that is not modelled further prints: unknown text, which shows any secret
    /// file or download that was piped into it.
    pub(crate) fn unknown_output(&self) -> Outcome {
        // A token on standard input is a login, as with `--password-stdin`.
        Outcome::printing(Hole::derived_from(&self.stdin().replace(Hole::Credential.as_char(), "")))
    }
}
