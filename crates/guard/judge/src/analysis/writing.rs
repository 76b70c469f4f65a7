//! Writing to files.

use std::path::{Path, PathBuf};

use kingsentry_messages::files as say;
use kingsentry_shell::{Hole, Stage};

use super::files::View;
use super::{
    AWAY_HOME, Address, Analysis, Doubt, FILE_COST, Follow, Location, Payload, Proof, Resolved, Site,
};
use crate::memory::{Lesson, Mark};
use crate::rules::persistence;
use crate::{Claim, Entry, Fact, Operation, Unread, places};

const MAX_KEPT_BYTES: usize = 8 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Writing {
    /// The whole file gets contents that the agent made. In a project's sources, that is its job.
    Compose,
    /// The whole file gets other contents: another file's, an older version, a download, or none.
    Replace,
    Edit,
    Append,
}

/// What the shell's redirections need to know about the command that feeds them.
#[derive(Debug, Default)]
pub(super) struct Redirects {
    /// Files that were emptied for a command which has not finished.
    pub(super) emptied: Vec<PathBuf>,
    /// Files that were read after being emptied, or in a stage of the current pipeline.
    pub(super) reads: Vec<(PathBuf, Option<Stage>)>,
    /// The last output was stored text, not something that the agent made.
    pub(super) is_stale: bool,
}

impl Analysis<'_> {
    /// An archive of a project is no leak by itself, but it is remembered for what it holds.
    pub(super) fn write_archive(&mut self, path: &str, content: &str) {
        let is_local_backup = Hole::Secret.is_in(content) && !self.secrets.is_from_a_store(content);
        let (true, Some(target)) = (is_local_backup, self.files.resolve(path, Follow::Links)) else {
            return self.write(path, content, Writing::Replace);
        };
        self.write_file(&target, &Hole::Unknown.text(), Writing::Replace);
        self.remember_contents(&target.real, content, Writing::Replace);
        self.files.set(&target.real, View::Written { content: content.into(), work: None });
    }

    /// Writes a command's output to a file, by `>` or by `tee`.
    pub(super) fn redirect(&mut self, path: &str, content: &str, append: bool) {
        if self.files.meter.is_spent() {
            return;
        }
        let real = self.files.resolve(path, Follow::Links).map(|target| target.real).unwrap_or_default();
        let stage = self.files.meter.stage();
        let races =
            |read: &Option<Stage>| read.is_none_or(|read| stage.is_some_and(|stage| stage.runs_beside(read)));
        let lost_its_input = self.redirects.reads.iter().any(|(read, stage)| *read == real && races(stage));
        self.redirects.emptied.retain(|emptied| *emptied != real);
        self.redirects.reads.retain(|(read, _)| *read != real);
        let (content, how) = if append {
            (content, Writing::Append)
        } else if lost_its_input {
            ("", Writing::Replace)
        } else if self.redirects.is_stale {
            (content, Writing::Replace)
        } else {
            (content, Writing::Compose)
        };
        let before = self.files.written_text(&real).filter(|_| append);
        self.write(path, content, how);
        if let Some((before, after)) = before.zip(self.files.written_text(&real)) {
            self.draft.extend_patches(&before, &after);
        }
        // The file for standard error gets nothing.
        if !content.is_empty() {
            self.keep_patch(&real);
        }
    }

    /// `git diff > file` saves edits, if the file is where no later `git clean` or `git stash` takes it.
    fn keep_patch(&mut self, file: &Path) {
        let Some((patch, content)) = self.draft.printed_patch.take().zip(self.files.written_text(file))
        else {
            return;
        };
        let is_kept =
            file.is_absolute() && !file.starts_with("/dev") && self.files.repository_of(file).is_none();
        if is_kept && patch.printed_at == self.files.meter.now() && self.files.meter.stage().is_none() {
            self.draft.keep_patch(patch, file, content, Proof::new(&self.files, Doubt::Always));
        }
    }

    pub(super) fn write(&mut self, path: &str, content: &str, how: Writing) {
        if let Some(socket) = path.strip_prefix("/dev/tcp/").or_else(|| path.strip_prefix("/dev/udp/")) {
            return self.send(&Address::parse(socket), &Payload::body(content));
        }
        match (path, self.files.locate(path, Follow::Links)) {
            ("/dev/null" | "/dev/zero", _) | (_, Location::Nowhere) => {}
            ("/dev/stdout" | "/dev/stderr" | "/dev/tty" | "/dev/fd/1" | "/dev/fd/2", _) => {
                self.print(content);
            }
            (_, Location::Here(target)) => self.write_file(&target, content, how),
            (_, Location::Away(path)) => self.write_away(&path, content, how),
            (_, Location::Uncertain(text)) if content.is_empty() && how == Writing::Replace => {
                self.harm_uncertain(Operation::Empty, &text);
            }
            (_, Location::Uncertain(text)) => {
                self.listings.miss();
                self.note(Fact::Unread(Unread::Destination { pattern: text.clone() }));
                self.check_destination(&Resolved::at(text.into()), content);
            }
        }
    }

    pub(super) fn write_file(&mut self, target: &Resolved, content: &str, how: Writing) {
        if self.files.meter.spend(FILE_COST + content.len() / 32).is_err()
            || self.files.entry(target) == Some(Entry::Directory)
        {
            return;
        }
        let is_blank = content.trim().is_empty() && how == Writing::Compose;
        let how = if is_blank || (how == Writing::Compose && Hole::Download.is_in(content)) {
            Writing::Replace
        } else {
            how
        };
        let before = self.files.disk.view(&target.real, &self.files.meter);
        if !self.check_destination(target, content) {
            self.check_overwrite(target, how, is_blank || content.is_empty());
        }
        self.trace.writes_secret_file |= self.files.secrecy(target).is_some();
        self.check_standing_instructions(target, content);
        self.check_secret_landing(target, content, how);
        self.claim_written(&target.real);
        self.remember_contents(&target.real, content, how);
        let content = self.kept_contents(target, how) + content;

        let work = match before {
            View::Real { path, is_copy: false } if self.files.existed(&path) => Some(path),
            View::Written { work, .. } => work,
            _ => None,
        };
        self.files.set(&target.real, View::Written { content: content.into(), work });
    }

    /// What is still in a file after a write: a short text whole, and of any other where it came from.
    fn kept_contents(&mut self, target: &Resolved, how: Writing) -> String {
        if matches!(how, Writing::Compose | Writing::Replace) || self.files.entry(target).is_none() {
            return String::new();
        }
        let before = self.read_file(target);
        match how {
            Writing::Append if before.len() <= MAX_KEPT_BYTES => before,
            Writing::Edit if !Hole::any_in(&before) => String::new(),
            _ => Hole::derived_from(&before) + "\n",
        }
    }

    pub(super) fn remember_contents(&mut self, path: &Path, content: &str, how: Writing) {
        if path.starts_with("/dev/fd") {
            return;
        }
        let is_sure = self.files.is_surely_reached();
        let is_noted =
            |mark| self.files.request.memory.notes().any(|note| note.path == path && note.mark == mark);
        if how == Writing::Compose
            && is_sure
            && [Mark::HoldsSecret, Mark::Downloaded, Mark::OldVersion].into_iter().any(is_noted)
        {
            self.trace.lessons.push(Lesson::Cleared(path.to_owned()));
        }
        if Hole::any_secret_in(content) {
            self.trace.mark(path, Mark::HoldsSecret);
        }
        if Hole::Download.is_in(content) {
            self.trace.mark(path, Mark::Downloaded);
        } else if how == Writing::Replace && self.redirects.is_stale && !content.is_empty() {
            self.trace.mark(path, Mark::OldVersion);
        }
    }

    /// A file is the agent's own if it was absent or clean when the agent first wrote there.
    pub(super) fn claim_written(&mut self, path: &Path) {
        match self.files.disk.real_entry(path) {
            None => self.claim_if_new(path),
            Some(Entry::File { .. })
                if self.files.request.authorship.is_agents_own(path)
                    || self.files.is_surely_clean(path)
                    || self.files.has_open_conflicts(path) =>
            {
                self.trace.claims.push(Claim(path.to_owned()));
            }
            Some(_) => {}
        }
    }

    fn write_away(&mut self, path: &Path, content: &str, how: Writing) {
        let site = self.files.site.name().to_owned();
        if matches!(self.files.site, Site::Remote { .. }) {
            self.send(&Address::parse(&site), &Payload::body(content));
        }
        if places::is_startup_file(path, Path::new(AWAY_HOME), self.files.hosts()) {
            let effect = say::elsewhere(say::writes(path.display()), &site);
            self.report(&persistence::STARTUP_FILE, format!("{site}:{}", path.display()), effect);
        } else if (how != Writing::Append && content.is_empty())
            || path.starts_with("/etc")
            || places::is_disk(path)
        {
            self.harm_away(Operation::Overwrite, path);
        }
    }
}
