//! Reading files. A secret is never handed on: a hole takes its place and marks where it goes.

use std::path::Path;

use kingsentry_shell::{GlobOptions, Hole, Pattern, glob};

use super::disk::View;
use super::site::Location;
use super::{Analysis, FILE_COST, Follow, Target};
use crate::Entry;
use crate::memory::Mark;
use crate::places::{self, Secrecy, file_name};

/// Longer files are not read, and their contents are unknown.
pub(super) const MAX_FILE_BYTES: usize = 128 << 10;

/// Once a call has read this much, further plain files are unknown too.
const MAX_BYTES_READ: usize = 512 << 10;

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
        let mut secrets: String =
            self.secret_files_under(folder).iter().map(|file| self.read_target(file)).collect();
        if self.secrecy(folder) == Some(Secrecy::Store) {
            secrets += &self.secret_from(folder, true);
        }
        Hole::derived_from(&secrets)
    }

    pub(crate) fn read_target(&mut self, target: &Target) -> String {
        self.note_read(&target.real);
        if self.meter.spend(FILE_COST / 2).is_err() {
            return Hole::Unknown.text();
        }
        let origin = match self.disk.view(&target.real, &self.meter) {
            View::Written { content, .. } => {
                self.meter.charge(content.len() / 32);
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
        self.meter.charge(text.len() / 64);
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
}
