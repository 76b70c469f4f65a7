//! What is in a file or a folder.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use kingsentry_messages::{Message, call};
use kingsentry_shell::{Hole, MAX_SOURCE_BYTES};

use super::{Files, Resolved, View};
use crate::bytes::text_of;
use crate::{Entry, places};

/// Longer files are not read, and their contents are unknown.
const MAX_FILE_BYTES: usize = 128 << 10;

pub(in crate::analysis) const MAX_SCRIPT_BYTES: usize = MAX_SOURCE_BYTES;

/// Enough of a file to tell a compiled program from a script.
const START_BYTES: usize = 512;

/// Enough for a licence or front matter, and a notice after it.
const HEADER_BYTES: usize = 2 << 10;

const MAX_WALKED_ENTRIES: usize = 500_000;

/// A walk must leave git most of its time.
const WALK_PATIENCE: Duration = Duration::from_millis(1_500);

/// What a file turns out to be when it is run.
pub(in crate::analysis) enum Script {
    Text(String),
    /// Compiled, or not there yet.
    Program,
    Unreadable(Message),
}

impl Files<'_> {
    /// A file's plain text, for the judge's own use. It must not be handed to the call.
    pub(crate) fn peek(&self, file: &Resolved) -> String {
        self.peek_up_to(file, MAX_FILE_BYTES)
    }

    /// As [`Self::peek`], for a file that may be as long as a script.
    pub(crate) fn peek_whole(&self, file: &Resolved) -> String {
        self.peek_up_to(file, MAX_SCRIPT_BYTES)
    }

    fn peek_up_to(&self, file: &Resolved, limit: usize) -> String {
        match self.disk.view(&file.real, &self.meter) {
            View::Written { content, .. } => content.to_string(),
            View::Real { path, .. } => {
                self.original_text(&path, limit).unwrap_or_else(|| Hole::Unknown.text())
            }
            _ => Hole::Unknown.text(),
        }
    }

    /// What the call has written to a file, if that is still there.
    pub(in crate::analysis) fn written_text(&self, path: &Path) -> Option<Rc<str>> {
        if let View::Written { content, .. } = self.disk.view(path, &self.meter) {
            Some(content)
        } else {
            None
        }
    }

    /// What a file held before the call, if that is text of at most `limit` bytes.
    pub(crate) fn original_text(&self, path: &Path, limit: usize) -> Option<String> {
        matches!(self.disk.real_entry(path)?, Entry::File { size } if size <= limit as u64).then_some(())?;
        let bytes = self.request.probe.read(path, limit)?;
        (!bytes.contains(&0) || str::from_utf8(&bytes).is_ok()).then(|| text_of(&bytes).into_owned())
    }

    /// `path` is as it was before the call.
    pub(in crate::analysis) fn script(&self, path: &Path) -> Script {
        let Some(Entry::File { size }) = self.disk.real_entry(path) else { return Script::Program };
        let read = |limit| self.request.probe.read(path, limit);
        let Some(start) = read(START_BYTES) else { return Script::Unreadable(call::script_not_readable()) };
        // A shell goes by the first line too: an installer may have an archive at its end.
        if start.iter().take_while(|&&byte| byte != b'\n').any(|&byte| byte == 0) {
            return Script::Program;
        }
        if size > MAX_SCRIPT_BYTES as u64 {
            return Script::Unreadable(call::script_too_long(MAX_SCRIPT_BYTES >> 20));
        }
        let bytes = if start.len() < START_BYTES { Some(start) } else { read(MAX_SCRIPT_BYTES) };
        bytes.map_or_else(
            || Script::Unreadable(call::script_not_readable()),
            |bytes| Script::Text(text_of(&bytes).replace('\0', "")),
        )
    }

    pub(in crate::analysis) fn is_compiled(&self, path: &Path) -> bool {
        self.request.probe.read(path, 8).is_some_and(|start| places::is_compiled(&start))
    }

    /// Whether the file starts by saying that a tool wrote it, and that nobody is to edit it.
    pub(in crate::analysis) fn is_generated(&self, path: &Path) -> bool {
        let start = self.meter.spend(8).ok().and_then(|()| self.request.probe.read(path, HEADER_BYTES));
        let start = text_of(&start.unwrap_or_default()).to_lowercase();
        let is_notice = |line: &str| {
            line.contains("@generated") || (line.contains("generated") && line.contains("do not edit"))
        };
        // Only a comment counts, since the generator has the same words in a string.
        start
            .lines()
            .any(|line| line.trim_start().starts_with(['/', '#', '*', '<', '{', '-']) && is_notice(line))
    }

    pub(crate) fn children(&self, directory: &Resolved) -> Vec<Resolved> {
        let names = self.disk.list(&directory.real, &self.meter);
        self.meter.charge(1 + names.len() / 2);
        if self.meter.is_spent() {
            return Vec::new();
        }
        names.iter().map(|name| directory.join(name)).collect()
    }

    /// Visits each file that was below `folder` before the call, the nearest first. Leaves out git's
    /// history and what tools have installed or cached. Returns whether it came to the end.
    pub(crate) fn walk(&self, folder: &Path, mut visit: impl FnMut(PathBuf)) -> bool {
        let mut pending = VecDeque::from([folder.to_owned()]);
        let mut entries = 0;
        while let Some(directory) = pending.pop_front() {
            if entries > MAX_WALKED_ENTRIES || self.request.probe.elapsed() > WALK_PATIENCE {
                return false;
            }
            let listing = self.request.probe.list(&directory);
            entries += listing.len();
            let is_cached = places::cached_among(listing.iter().map(|entry| &*entry.name));
            for entry in listing.into_iter().filter(|entry| directory == folder || !is_cached(&entry.name)) {
                if !entry.is_directory {
                    visit(directory.join(entry.name));
                } else if entry.name == ".git" {
                    visit(directory.join(".git/config"));
                } else if !places::is_installed(&entry.name) {
                    pending.push_back(directory.join(entry.name));
                }
            }
        }
        true
    }
}
