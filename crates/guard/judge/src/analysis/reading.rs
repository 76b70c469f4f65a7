//! Reading files. A secret is never handed on: a hole takes its place and marks where it goes.

use std::path::{Path, PathBuf};

use kingsentry_scan::{find_secrets, is_secret_name, redact};
use kingsentry_shell::{GlobOptions, Hole, Pattern, glob};

use super::disk::View;
use super::report::Current;
use super::site::Location;
use super::{Analysis, Follow, Target};
use crate::Entry;
use crate::memory::{Lesson, Mark};
use crate::places::{self, Secrecy, file_name};
use crate::rules::secret;
use crate::words::fits_one_of;

/// Longer files are not read, and their contents are unknown.
pub(super) const MAX_FILE_BYTES: usize = 128 << 10;

/// Once a call has read this much, further plain files are unknown too.
const MAX_BYTES_READ: usize = 512 << 10;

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
    /// The credential variables that have been expanded.
    pub(super) variables: Vec<String>,
}

impl Analysis<'_> {
    /// A file's text, with holes for what is secret or unknown.
    pub(crate) fn read(&mut self, path: &str) -> String {
        match (path, self.locate(path, Follow::Links)) {
            ("/dev/null", _) => String::new(),
            _ if path.starts_with("/dev/tcp/") || path.starts_with("/dev/udp/") => Hole::Download.text(),
            (_, Location::Here(target)) => {
                self.judgement.reads_secret_file |= self.secrecy(&target).is_some();
                self.read_target(&target)
            }
            (_, Location::Away(path)) if places::secrecy(&path, Path::new(super::AWAY_HOME)).is_some() => {
                self.reveal(Hole::Secret, &format!("{} on {}", path.display(), self.site.name()))
            }
            (_, Location::Uncertain(text)) => self.read_uncertain(&text),
            (_, Location::Away(_) | Location::Nowhere) => Hole::Unknown.text(),
        }
    }

    /// As [`Self::read`], but a folder yields the secrets that are in it.
    pub(crate) fn read_tree(&mut self, path: &str) -> String {
        match self.target(path, Follow::Links) {
            Some(target) if self.entry(&target) == Some(Entry::Directory) => self.read_tree_target(&target),
            _ => self.read(path),
        }
    }

    pub(super) fn read_tree_target(&mut self, folder: &Target) -> String {
        let secrets: String =
            self.secret_files_under(folder).iter().map(|file| self.read_target(file)).collect();
        let is_store = self.secrecy(folder) == Some(Secrecy::Store);
        Hole::derived_from(
            &(secrets + &if is_store { self.secret_from(folder, true) } else { String::new() }),
        )
    }

    pub(crate) fn read_target(&mut self, target: &Target) -> String {
        self.note_read(&target.real);
        let origin = match self.disk.view(&target.real, &self.meter) {
            View::Written { content, .. } => {
                return match self.secrecy(target) {
                    Some(secrecy) => self.mask(target, &content, secrecy),
                    None => content.to_string(),
                };
            }
            View::Real { path, .. } if path != target.real => Target::at(path),
            _ => target.clone(),
        };
        let memory = self.request.memory;
        let is_present = self.disk.real_entry(&origin.real).is_some();
        let secrecy = self.secrecy(&origin);
        let is_worth_reading = secrecy.is_some() || self.bytes_read < MAX_BYTES_READ;
        let text = if is_worth_reading { self.peek(&origin) } else { Hole::Unknown.text() };
        self.bytes_read += text.len();
        self.check_guard_secret(&origin);
        match secrecy {
            // Inside the project the probe sees everything; elsewhere it may lack the rights.
            Some(_) if !is_present && self.is_in_project(&origin.real) => text,
            Some(secrecy) => self.mask(&origin, &text, secrecy),
            None if memory.has(&origin.real, Mark::HoldsSecret) => self.secret_from(&origin, false),
            None if memory.has(&origin.real, Mark::Downloaded) || self.is_unpacked(&origin.real) => {
                Hole::Download.text()
            }
            None => text,
        }
    }

    /// A file's plain text, for the judge's own use. It must not be handed to the script.
    pub(crate) fn peek(&self, target: &Target) -> String {
        match self.disk.view(&target.real, &self.meter) {
            View::Written { content, .. } => content.to_string(),
            View::Real { path, .. } => match self.disk.real_entry(&path) {
                Some(Entry::File { size }) if size <= MAX_FILE_BYTES as u64 => {
                    let text = self.request.probe.read(&path, MAX_FILE_BYTES);
                    text.filter(|text| !text.contains('\u{FFFD}')).unwrap_or_else(|| Hole::Unknown.text())
                }
                _ => Hole::Unknown.text(),
            },
            _ => Hole::Unknown.text(),
        }
    }

    pub(super) fn note_read(&mut self, path: &Path) {
        let stage = self.meter.stage();
        if self.redirects.emptied.iter().any(|emptied| emptied == path) {
            self.redirects.reads.push((path.to_owned(), None));
        } else if stage.is_some() && self.redirects.reads.len() < 256 {
            self.redirects.reads.push((path.to_owned(), stage));
        }
    }

    /// A path with holes is secret if its known part says so, as in `~/.ssh/$name`.
    fn read_uncertain(&mut self, text: &str) -> String {
        let name = file_name(Path::new(text));
        let known_end = name.rsplit(Hole::is_hole).next().unwrap_or_default();
        let is_secret_like = self.secrecy(&Target::at(text.into())).is_some();
        if !known_end.contains('.') || is_secret_like {
            self.listings.miss();
        }
        if !is_secret_like {
            return Hole::Unknown.text();
        }
        let pattern = Pattern::escape(text).replace(Hole::is_hole, "*");
        let matches = glob(self, "/", &pattern, GlobOptions { hidden: true, recursive: false });
        if matches.is_empty() || matches.iter().any(|path| Hole::any_in(path)) {
            return self.reveal(Hole::Secret, text);
        }
        Hole::derived_from(&matches.iter().map(|path| self.read(path)).collect::<String>())
    }

    pub(crate) fn secrecy(&self, target: &Target) -> Option<Secrecy> {
        let policy = self.request.policy;
        if target.either(|path| policy.calls_secret(path)) {
            return Some(Secrecy::Store);
        }
        let secrecy = places::secrecy(&target.real, &self.home).or_else(|| {
            (target.written != target.real).then(|| places::secrecy(&target.written, &self.home)).flatten()
        });
        secrecy.filter(|_| !policy.releases(&target.real))
    }

    /// Keeps names, headings and harmless settings, so that a filter which shows only those is allowed.
    fn mask(&mut self, origin: &Target, text: &str, secrecy: Secrecy) -> String {
        let is_key = text.contains("PRIVATE KEY");
        if Hole::any_in(text) || is_key {
            return self.secret_from(origin, secrecy == Secrecy::Store || !self.is_in_project(&origin.real));
        }
        let mut masked = String::new();
        for line in text.lines() {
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

    fn secret_from(&mut self, origin: &Target, is_store: bool) -> String {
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
        self.report(&secret::READ, &target, &format!("shows {source} to the model"));
        self.current = outer;
        if let Some(path) = path {
            self.mark(&path, Mark::ReadRefused);
        }
    }

    pub(crate) fn secret_source(&self) -> String {
        let secrets = self.secrets.borrow();
        match secrets.variables.last() {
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
        let stores = places::stores_in_home(&self.home).take_while(|_| !self.is_in_project(&folder.real));
        let known = noted
            .map(|note| note.path.clone())
            .chain(stores)
            .chain(self.disk.drafted_under(&folder.real).cloned());
        let mut pending: Vec<_> = known
            .filter(|path| path.starts_with(&folder.real))
            .map(|path| (Target::at(path), 1, true))
            .collect();
        pending.push((folder.clone(), 0, false));
        let (mut found, mut folders_left) = (Vec::new(), SECRET_SEARCH_FOLDERS);
        let mut position = 0;
        while let Some((target, depth, is_known)) = pending.get(position).cloned() {
            position += 1;
            let name = file_name(&target.real);
            let may_be_secret = is_known
                || (fits_one_of(name, places::GUARD_SECRETS) && self.guarded_place(&target, false).is_some())
                || self.secrecy(&target).is_some();
            // Most names with a dot inside are files, which spares a look at each.
            if !may_be_secret
                && depth > 0
                && (name.trim_start_matches('.').contains('.')
                    || name == ".git"
                    || places::is_output(Path::new(name), true))
            {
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
