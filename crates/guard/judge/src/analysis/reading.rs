//! Reading files. A secret is never handed on: a hole takes its place and marks where it goes.

use std::path::Path;

use kingsentry_messages::secret as say;
use kingsentry_shell::{GlobOptions, Hole, Pattern, glob};

use super::files::View;
use super::{AWAY_HOME, Analysis, FILE_COST, Follow, Location, Resolved};
use crate::memory::Mark;
use crate::places::{self, Secrecy, file_name};
use crate::{Entry, Fact, Origin, Region};

/// Once a call has read this much, what further plain files hold is unknown.
const MAX_BYTES_READ: usize = 512 << 10;

/// A longer file is data.
const MAX_SETTINGS_BYTES: usize = 16 << 10;

impl Analysis<'_> {
    /// A file's text, with holes for what is secret or unknown.
    pub(super) fn read(&mut self, path: &str) -> String {
        match (path, self.files.locate(path, Follow::Links)) {
            ("/dev/null", _) => String::new(),
            _ if path.starts_with("/dev/tcp/") || path.starts_with("/dev/udp/") => Hole::Download.text(),
            (_, Location::Here(file)) => {
                self.trace.reads_secret_file |= self.files.secrecy(&file).is_some();
                self.read_file(&file)
            }
            (_, Location::Away(path))
                if places::secrecy(&path, Path::new(AWAY_HOME), self.files.hosts()).is_some() =>
            {
                let source = say::in_remote_file(path.display(), self.files.site.name());
                self.reveal(Hole::Secret, Origin::Output(source))
            }
            (_, Location::Uncertain(text)) => self.read_uncertain(&text),
            (_, Location::Away(_) | Location::Nowhere) => Hole::Unknown.text(),
        }
    }

    /// As [`Self::read`], but a folder yields the secrets that are in it.
    pub(super) fn read_tree(&mut self, path: &str) -> String {
        match self.files.folder(path) {
            Some(folder) => self.read_secrets_in(&folder, |_| true),
            None => self.read(path),
        }
    }

    pub(super) fn read_file(&mut self, file: &Resolved) -> String {
        self.note_read(&file.real);
        if self.files.meter.spend(FILE_COST / 2).is_err() {
            return Hole::Unknown.text();
        }
        let original = match self.files.disk.view(&file.real, &self.files.meter) {
            View::Written { content, .. } => {
                self.files.meter.charge(content.len() / 32);
                return match self.files.secrecy(file) {
                    // Such a file is made empty so that a program can fill it.
                    Some(_) if content.is_empty() && self.disturbed => self.secret_from(file, false),
                    Some(secrecy) => self.mask(file, &content, secrecy),
                    None => content.to_string(),
                };
            }
            View::Real { path, .. } if path != file.real => Resolved::at(path),
            _ => file.clone(),
        };
        let secrecy = self.files.secrecy(&original);
        let is_worth_reading = secrecy.is_some() || self.bytes_read < MAX_BYTES_READ;
        let text = if is_worth_reading { self.files.peek(&original) } else { Hole::Unknown.text() };
        self.bytes_read += text.len();
        self.files.meter.charge(text.len() / 64);
        self.check_guard_secret(&original);
        let path = &original.real;
        match secrecy {
            // Inside the project the probe sees everything; elsewhere it may lack the rights.
            Some(_) if !self.files.existed(path) && self.files.is_in_project(path) => text,
            Some(secrecy) => self.mask(&original, &text, secrecy),
            None if self.files.request.memory.has(path, Mark::HoldsSecret) => {
                self.secret_from(&original, false)
            }
            None if self.is_download(path) => Hole::Download.text(),
            None if self.keeps_key(path, &text) => self.mask(&original, &text, Secrecy::Settings),
            None => text,
        }
    }

    /// Whether it is a file of the person's settings, which git does not have, with a key in it.
    fn keeps_key(&self, path: &Path, text: &str) -> bool {
        let files = &self.files;
        let is_private = || match files.region(path) {
            Region::Outside => path.starts_with(files.home()),
            _ => files.is_in_project(path) && files.is_unknown_to_git(path),
        };
        text.len() <= MAX_SETTINGS_BYTES
            && places::is_configuration(path)
            && Origin::written_in(text).is_some()
            && !files.is_disposable(path)
            && !files.request.authorship.is_agents_own(path)
            && is_private()
    }

    pub(super) fn note_read(&mut self, path: &Path) {
        if matches!(self.files.disk.real_entry(path), Some(Entry::File { .. })) {
            self.note(Fact::Read { path: path.to_owned() });
        }
        self.trace.brings_outside_text |=
            places::is_dependency(path.strip_prefix(self.files.project()).unwrap_or(path));
        let stage = self.files.meter.stage();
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
        let is_secret_like = self.files.secrecy(&Resolved::at(text.into())).is_some();
        if !known_end.contains('.') || is_secret_like {
            self.listings.miss();
        }
        if !is_secret_like {
            return Hole::Unknown.text();
        }
        let pattern = Pattern::escape(text).replace(Hole::is_hole, "*");
        let matches = glob(self, "/", &pattern, GlobOptions { hidden: true, recursive: false });
        if matches.is_empty() || matches.iter().any(|path| Hole::any_in(path)) {
            return self.reveal(Hole::Secret, Origin::File(text.into()));
        }
        Hole::derived_from(&matches.iter().map(|path| self.read(path)).collect::<String>())
    }
}
