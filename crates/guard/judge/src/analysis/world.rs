//! The analysis as the shell's world.

use kingsentry_scan::is_secret_name;
use kingsentry_shell::{Command, Error, Gap, Hole, Meter, Outcome, Presence, World};

use super::{Analysis, Follow, Site};
use crate::bytes::{path_of, text_of_path};
use crate::rules::guard;
use crate::words::is_one_of;
use crate::{Entry, Fact, Step, Unread};

/// The home on another machine. Its real name does not matter, only what lies in it.
pub(crate) const AWAY_HOME: &str = "/root";

impl World for Analysis<'_> {
    fn meter(&mut self) -> &mut Meter {
        &mut self.files.meter
    }

    fn variable(&self, name: &str) -> Option<String> {
        if name.contains("PROD") && names_production(name) {
            self.has_production_variable.set(true);
        }
        if is_secret_name(name) || guard::is_own_secret(name) {
            self.secrets.variable.replace(Some(name.to_owned()));
            return Some(Hole::Credential.text());
        }
        match (&self.files.site, name) {
            (Site::Here, "HOME") => Some(text_of_path(self.files.request.home).into_owned()),
            (_, "HOME") => Some(AWAY_HOME.to_owned()),
            (Site::Here, _) => self.files.request.probe.variable(name).map(|value| without_secrets(&value)),
            _ => None,
        }
    }

    fn parent_process(&self) -> String {
        // Only the outermost shell is a child of the coding CLI.
        if self.scripts.shells == 1 { crate::programs::agent_process() } else { Hole::Unknown.text() }
    }

    fn presence(&mut self, path: &str) -> Presence {
        let Some(target) = self.files.resolve(path, Follow::Links) else { return Presence::Unknown };
        match self.files.entry(&target) {
            Some(Entry::Directory) => Presence::Directory,
            Some(Entry::File { .. }) => Presence::File,
            None if !self.disturbed => Presence::Absent,
            _ => Presence::Unknown,
        }
    }

    fn list(&mut self, directory: &str) -> Vec<String> {
        let target = self.files.resolve(directory, Follow::Links);
        let names = target.map(|target| self.files.disk.list(&target.real, &self.files.meter));
        names.iter().flatten().map(|name| text_of_path(name).into_owned()).collect()
    }

    fn read(&mut self, path: &str) -> String {
        self.as_redirection('<', path, |analysis| Analysis::read(analysis, path))
    }

    fn truncate(&mut self, path: &str) {
        self.redirects.is_stale = false;
        self.files.meter.charge(self.redirects.emptied.len() / 8);
        self.redirects.emptied.extend(self.files.resolve(path, Follow::Links).map(|target| target.real));
    }

    fn write(&mut self, path: &str, content: &str, append: bool) {
        self.as_redirection('>', path, |analysis| analysis.redirect(path, content, append));
    }

    fn print(&mut self, text: &str) {
        Analysis::print(self, text);
    }

    fn enter_script(&mut self, path: &str) -> String {
        self.open_script(path)
    }

    fn leave_script(&mut self, fault: Option<Error>) {
        if let Some(fault) = fault {
            self.note_fault(&fault);
        }
        self.close_script();
    }

    fn skipped(&mut self, gap: Gap) {
        if gap.hides_commands() {
            self.note_unread(gap.message());
        } else {
            self.note(Fact::Unread(Unread::Value { cause: gap.message() }));
        }
    }

    fn run(&mut self, command: &Command) -> Outcome {
        self.run_command(command)
    }
}

impl Analysis<'_> {
    fn as_redirection<T>(&mut self, sign: char, path: &str, step: impl FnOnce(&mut Self) -> T) -> T {
        if path == "/dev/null" || self.files.meter.is_spent() {
            return step(self);
        }
        let label = format!("{sign} {}", self.files.show(&kingsentry_shell::normalize(&path_of(path))));
        self.as_step(Step::labelled(&label, self.trace.step.is_excused).into(), step)
    }
}

fn names_production(variable: &str) -> bool {
    let has = |list| variable.split('_').any(|word| is_one_of(word, list));
    has("PROD PRODUCTION") && has("URL URI DSN HOST DB DATABASE BUCKET CLUSTER") && !has("NON PRE")
}

/// A variable with a harmless name, such as `DATABASE_URL`, can still hold a password.
fn without_secrets(value: &str) -> String {
    let mut masked = value.to_owned();
    for secret in kingsentry_scan::find_secrets(value).iter().rev() {
        if masked.get(secret.range.clone()).is_some() {
            masked.replace_range(secret.range.clone(), &Hole::Credential.text());
        }
    }
    masked
}
