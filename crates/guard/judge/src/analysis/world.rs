//! The analysis as the shell's world.

use kingsentry_scan::is_secret_name;
use kingsentry_shell::{Command, Error, Hole, Meter, Outcome, Presence, World};

use super::report::Current;
use super::{Analysis, Follow, Site};
use crate::Entry;

/// The home on another machine. Its real name does not matter, only what lies in it.
pub(crate) const AWAY_HOME: &str = "/root";

impl World for Analysis<'_> {
    fn meter(&mut self) -> &mut Meter {
        &mut self.meter
    }

    fn variable(&self, name: &str) -> Option<String> {
        if is_secret_name(name) {
            self.secrets.borrow_mut().variable = Some(name.to_owned());
            return Some(Hole::Credential.text());
        }
        match (&self.site, name) {
            (Site::Here, "HOME") => Some(self.request.home.to_string_lossy().into_owned()),
            (_, "HOME") => Some(AWAY_HOME.to_owned()),
            (Site::Here, _) => self.request.probe.variable(name).map(|value| without_secrets(&value)),
            _ => None,
        }
    }

    fn parent_process(&self) -> String {
        // Only the outermost shell is a child of the coding CLI.
        if self.shells == 1 { crate::programs::agent_process() } else { Hole::Unknown.text() }
    }

    fn presence(&mut self, path: &str) -> Presence {
        let Some(target) = self.target(path, Follow::Links) else { return Presence::Unknown };
        match self.entry(&target) {
            Some(Entry::Directory) => Presence::Directory,
            Some(Entry::File { .. }) => Presence::File,
            None if !self.disturbed => Presence::Absent,
            _ => Presence::Unknown,
        }
    }

    fn list(&mut self, directory: &str) -> Vec<String> {
        let target = self.target(directory, Follow::Links);
        target.map(|target| self.disk.list(&target.real, &self.meter)).unwrap_or_default()
    }

    fn read(&mut self, path: &str) -> String {
        self.as_redirection('<', path, |analysis| Analysis::read(analysis, path))
    }

    fn truncate(&mut self, path: &str) {
        self.redirects.is_stale = false;
        self.meter.charge(self.redirects.emptied.len() / 8);
        self.redirects.emptied.extend(self.target(path, Follow::Links).map(|target| target.real));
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
            self.report_fault(&fault);
        }
        self.close_script();
    }

    fn skipped(&mut self, gap: kingsentry_shell::Gap) {
        if gap.hides_commands() {
            self.unreadable(&gap.message().to_string());
        }
    }

    fn run(&mut self, command: &Command) -> Outcome {
        self.run_command(command)
    }
}

impl Analysis<'_> {
    fn as_redirection<T>(&mut self, sign: char, path: &str, step: impl FnOnce(&mut Self) -> T) -> T {
        if path == "/dev/null" || self.meter.is_spent() {
            return step(self);
        }
        let shown = Hole::display(&self.show(&kingsentry_shell::normalize(path.as_ref())));
        let label = format!("{sign} {}", shown.chars().take(160).collect::<String>());
        let redirection = Current::labelled(label, self.current.is_excused);
        let outer = std::mem::replace(&mut self.current, redirection);
        let done = step(self);
        self.current = outer;
        done
    }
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
