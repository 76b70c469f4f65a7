//! The analysis as the machine that a program in another language acts on.

use kingsentry_script::{Machine, ServiceCall};
use kingsentry_shell::{Command, GlobOptions, Presence, absolute};

use crate::analysis::{Address, Payload, Writing};
use crate::programs::{Call, services};

pub(super) struct ScriptMachine<'m, 'c, 'a> {
    call: &'m mut Call<'c, 'a>,
    directory: String,
    output: String,
}

impl<'m, 'c, 'a> ScriptMachine<'m, 'c, 'a> {
    pub(super) fn new(call: &'m mut Call<'c, 'a>) -> Self {
        Self { directory: call.command.directory.to_string(), call, output: String::new() }
    }

    pub(super) fn into_output(self) -> String {
        self.output
    }

    fn path(&self, path: &str) -> String {
        absolute(&self.directory, path)
    }
}

impl Machine for ScriptMachine<'_, '_, '_> {
    fn variable(&self, name: &str) -> Option<String> {
        self.call.variable(name)
    }

    fn directory(&self) -> String {
        self.directory.clone()
    }

    fn change_directory(&mut self, path: &str) {
        self.directory = self.path(path);
    }

    fn temporary_path(&mut self) -> String {
        self.call.make_temporary("/tmp/tmp", true)
    }

    fn exists(&mut self, path: &str) -> Option<bool> {
        match self.call.presence(&self.path(path)) {
            Presence::File | Presence::Directory => Some(true),
            Presence::Absent => Some(false),
            Presence::Unknown => None,
        }
    }

    fn glob(&mut self, pattern: &str) -> Vec<String> {
        self.call.glob(&self.directory, pattern, GlobOptions { hidden: false, recursive: true })
    }

    fn read(&mut self, path: &str) -> String {
        self.call.read(&self.path(path))
    }

    fn source(&mut self, path: &str) -> String {
        let source = self.call.open_script(&self.path(path));
        self.call.close_script();
        source
    }

    fn write(&mut self, path: &str, content: &str, append: bool) {
        self.call.write(&self.path(path), content, if append { Writing::Append } else { Writing::Compose });
    }

    fn run(&mut self, argv: &[String], stdin: &str) -> String {
        let command = Command { stdin: stdin.into(), ..self.call.child_in(Some(&self.directory), argv) };
        self.call.run_command(&command).output
    }

    fn request(&mut self, method: &str, url: &str, headers: &str, body: &str) -> String {
        self.call.request_url(method, &Address::parse(url), &Payload { body, authentication: headers })
    }

    fn query(&mut self, database: &str, statement: &str) {
        services::judge_query(self.call, database, statement);
    }

    fn call_service(&mut self, service: &ServiceCall<'_>) {
        services::judge_service_call(self.call, service);
    }

    fn evaluate(&mut self, code: &str) {
        self.call.run_unknown_code(code);
    }

    fn print(&mut self, text: &str) {
        self.output += text;
    }

    fn charge(&mut self, steps: usize) {
        // One program that runs into its own limit must leave enough for what follows it.
        self.call.meter().charge(steps / 8);
    }
}
