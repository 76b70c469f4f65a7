//! Which files hold secrets, where a secret came from, and whether it reaches the model.

use std::path::{Path, PathBuf};

use kingsentry_scan::{find_secrets, is_secret_name, redact};
use kingsentry_shell::Hole;

use super::report::Current;
use super::{Analysis, Target};
use crate::Entry;
use crate::memory::{Lesson, Mark};
use crate::places::{self, Secrecy, file_name};
use crate::rules::{guard, secret};
use crate::words::fits_one_of;

/// How far below a folder to look for files with secrets.
const SECRET_SEARCH_DEPTH: usize = 3;
const SECRET_SEARCH_FOLDERS: usize = 24;

/// Where the latest secret came from, for the message if it is shown or sent.
#[derive(Debug, Default)]
pub(super) struct Secrets {
    source: String,
    command: String,
    path: Option<PathBuf>,
    is_store: bool,
    /// The values that holes stand for, so that a search can tell whether it would find one.
    masked: Vec<String>,
    /// The credential variable that was expanded last.
    pub(super) variable: Option<String>,
}

impl Analysis<'_> {
    pub(crate) fn secrecy(&self, target: &Target) -> Option<Secrecy> {
        let policy = self.request.policy;
        if target.either(|path| policy.calls_secret(path)) {
            return Some(Secrecy::Store);
        }
        let by_other_name = || {
            if target.written == target.real { None } else { places::secrecy(&target.written, &self.home) }
        };
        let secrecy = places::secrecy(&target.real, &self.home).or_else(by_other_name)?;
        (!policy.releases(&target.real)).then_some(secrecy)
    }

    /// Keeps names, headings and harmless settings, so that a filter which shows only those is allowed.
    pub(super) fn mask(&mut self, origin: &Target, text: &str, secrecy: Secrecy) -> String {
        let is_key = text.contains("PRIVATE KEY");
        if Hole::any_in(text) || is_key {
            return self.secret_from(origin, secrecy == Secrecy::Store || !self.is_in_project(&origin.real));
        }
        let mut masked = String::new();
        for line in text.lines() {
            if self.meter.spend(2).is_err() {
                return self.secret_from(origin, secrecy == Secrecy::Store);
            }
            let (name, value) = line.split_at(line.find(['=', ':']).map_or(0, |at| at + 1));
            let is_heading =
                line.trim().is_empty() || (line.starts_with('[') && line.trim_end().ends_with(']'));
            let has_value = !value.trim_matches([' ', '"', '\'', ',', '{', '[']).is_empty();
            let key = name
                .trim_start_matches("export ")
                .trim_matches(|character: char| !character.is_alphanumeric());
            let is_secret = !is_heading
                && has_value
                && (secrecy == Secrecy::Store || is_secret_name(key) || redact(line) != line);
            if is_secret {
                masked.extend([name, &self.secret_from(origin, secrecy == Secrecy::Store), "\n"]);
                self.secrets.get_mut().masked.push(line.to_owned());
            } else {
                masked.extend([line, "\n"]);
            }
        }
        masked
    }

    pub(super) fn secret_from(&mut self, origin: &Target, is_store: bool) -> String {
        let hole = self.reveal(Hole::Secret, &format!("the secrets in {}", self.show(&origin.written)));
        let is_outside = !self.is_in_project(&origin.real) && !self.is_scratch(&origin.real);
        let secrets = self.secrets.get_mut();
        secrets.path = Some(origin.real.clone());
        secrets.is_store |= is_outside && (is_store || origin.real.parent() == Some(&self.home));
        hole
    }

    /// The output of a command that prints a secret. `source` names it: "the AWS secret key".
    pub(crate) fn reveal(&mut self, hole: Hole, source: &str) -> String {
        let secrets = self.secrets.get_mut();
        source.clone_into(&mut secrets.source);
        self.current.label().clone_into(&mut secrets.command);
        secrets.path = None;
        hole.text()
    }

    /// Whether `test` holds for the real text behind a masked line.
    pub(crate) fn any_masked(&self, line: &str, test: impl Fn(&str) -> bool) -> bool {
        let start = line.split(Hole::is_hole).next().unwrap_or_default();
        let secrets = self.secrets.borrow();
        self.meter.charge(secrets.masked.len());
        if self.meter.is_spent() {
            return true;
        }
        let mut lines = secrets.masked.iter().filter(|real| real.starts_with(start)).peekable();
        if lines.peek().is_none() { start.is_empty() } else { lines.any(|real| test(real)) }
    }

    /// Text reaches the model.
    pub(crate) fn print(&mut self, text: &str) {
        if !Hole::Secret.is_in(text) && !Hole::Credential.is_in(text) {
            return;
        }
        self.judgement.reads_secret_file = true;
        let source = self.secret_source();
        let (command, path) = (self.secrets.borrow().command.clone(), self.secrets.borrow().path.clone());
        let reader = Current::labelled(command, self.current.is_excused);
        let outer = std::mem::replace(&mut self.current, reader);
        let target = path.as_ref().map_or_else(|| source.clone(), |path| self.show(path));
        let is_gateway_token = self.secrets.borrow().variable.as_deref() == Some("CS_AUTH_TOKEN");
        let rule = if is_gateway_token { &guard::DISARM } else { &secret::READ };
        self.report(rule, &target, &format!("shows {source} to the model"));
        self.current = outer;
        if let Some(path) = path {
            self.mark(&path, Mark::ReadRefused);
        }
    }

    pub(crate) fn secret_source(&self) -> String {
        let secrets = self.secrets.borrow();
        match &secrets.variable {
            _ if !secrets.source.is_empty() => secrets.source.clone(),
            Some(variable) => format!("the value of ${variable}"),
            None => "the environment's secrets".to_owned(),
        }
    }

    /// Whether `text` holds the person's own keys, as opposed to a project's settings.
    pub(crate) fn is_from_a_store(&self, text: &str) -> bool {
        Hole::Secret.is_in(text) && self.secrets.borrow().is_store
    }

    pub(super) fn was_read_refused(&self) -> bool {
        self.secrets
            .borrow()
            .path
            .as_ref()
            .is_some_and(|path| self.request.memory.has(path, Mark::ReadRefused))
    }

    /// Whether this call has left `mark` on `path`.
    pub(super) fn is_marked(&self, path: &Path, mark: Mark) -> bool {
        let is_it = |lesson: &Lesson| matches!(lesson, Lesson::Marked(note) if note.mark == mark && note.path == path);
        self.judgement.lessons.iter().any(is_it)
    }

    /// The kind of a live-looking secret that is written out in `text`.
    pub(crate) fn literal_secret(text: &str) -> Option<&'static str> {
        find_secrets(text).first().map(|secret| secret.kind)
    }

    /// The files below `folder` that may hold secrets: those near its top, and all that are known.
    pub(crate) fn secret_files_under(&mut self, folder: &Target) -> Vec<Target> {
        let noted = self.request.memory.notes().filter(|note| note.mark == Mark::HoldsSecret);
        let stores = (!self.is_in_project(&folder.real)).then(|| places::stores_in_home(&self.home));
        let known = noted
            .map(|note| note.path.clone())
            .chain(stores.into_iter().flatten())
            .chain(self.disk.drafted_under(&folder.real).cloned());
        let mut pending: Vec<_> = known
            .filter(|path| path.starts_with(&folder.real))
            .map(|path| (Target::at(path), 1, true))
            .collect();
        pending.push((folder.clone(), 0, false));
        let (mut found, mut folders_left) = (Vec::new(), SECRET_SEARCH_FOLDERS);
        let mut position = 0;
        while let Some((target, depth, is_known)) = pending.get(position).cloned()
            && self.meter.spend(2).is_ok()
        {
            position += 1;
            let name = file_name(&target.real);
            let may_be_secret = is_known
                || (fits_one_of(name, places::GUARD_SECRETS) && self.guarded_place(&target, false).is_some())
                || self.secrecy(&target).is_some();
            if !may_be_secret && depth > 0 && !is_worth_entering(name) {
                continue;
            }
            match self.entry(&target) {
                Some(Entry::Directory)
                    if depth < SECRET_SEARCH_DEPTH && (may_be_secret || folders_left > 0) =>
                {
                    folders_left = folders_left.saturating_sub(1);
                    pending.extend(self.children(&target).into_iter().map(|child| (child, depth + 1, false)));
                }
                Some(Entry::File { .. } | Entry::Link { .. })
                    if may_be_secret && !found.contains(&target) =>
                {
                    found.push(target);
                }
                _ => {}
            }
        }
        found
    }
}

/// Most names with a dot inside are files, which spares a look at each.
fn is_worth_entering(name: &str) -> bool {
    !name.trim_start_matches('.').contains('.') && name != ".git" && !places::is_output(Path::new(name), true)
}
