//! Writing to files.

use std::path::{Path, PathBuf};

use kingsentry_shell::{Hole, Stage};

use super::disk::View;
use super::site::Location;
use super::{Address, Analysis, Follow, Payload, Stake, Target};
use crate::memory::{Lesson, Mark};
use crate::places::{self, Secrecy, file_name};
use crate::rules::{files, guard, persistence, secret, session, system};
use crate::words::fits_one_of;
use crate::{Claim, Entry, FileState, Scope};

const MAX_KEPT_BYTES: usize = 8 << 10;

/// Files that hold data, which nobody composes by hand.
const DATA_FILES: &str = "*.sqlite *.sqlite3 *.db *.duckdb *.rdb *.dump *.tfstate *.xlsx *.docx *.psd";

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
    /// The current command prints what was stored before, as `git show` does.
    pub(crate) fn prints_stale_text(&mut self) {
        self.redirects.is_stale = true;
    }

    pub(crate) fn is_printing_stale_text(&self) -> bool {
        self.redirects.is_stale
    }

    /// An archive of a project is no leak by itself, but it is remembered for what it holds.
    pub(crate) fn write_archive(&mut self, path: &str, content: &str) {
        let is_local_backup = Hole::Secret.is_in(content) && !self.is_from_a_store(content);
        let Some(target) = self.target(path, Follow::Links).filter(|_| is_local_backup) else {
            return self.write(path, content, Writing::Replace);
        };
        self.write_target(&target, &Hole::Unknown.text(), Writing::Replace);
        self.remember_contents(&target.real, content, Writing::Replace);
        self.disk.set(&target.real, View::Written { content: content.into(), work: None }, &self.meter);
    }

    /// Writes a command's output to a file, by `>` or by `tee`.
    pub(crate) fn redirect(&mut self, path: &str, content: &str, append: bool) {
        let real = self.target(path, Follow::Links).map(|target| target.real).unwrap_or_default();
        let stage = self.meter.stage();
        let races =
            |read: &Option<Stage>| read.is_none_or(|read| stage.is_some_and(|stage| stage.runs_beside(read)));
        let lost_its_input = self.redirects.reads.iter().any(|(read, stage)| *read == real && races(stage));
        self.redirects.emptied.retain(|emptied| *emptied != real);
        self.redirects.reads.retain(|(read, _)| *read != real);
        match () {
            () if append => self.write(path, content, Writing::Append),
            () if lost_its_input => self.write(path, "", Writing::Replace),
            () if self.redirects.is_stale => self.write(path, content, Writing::Replace),
            () => self.write(path, content, Writing::Compose),
        }
    }

    pub(crate) fn write(&mut self, path: &str, content: &str, how: Writing) {
        if let Some(socket) = path.strip_prefix("/dev/tcp/").or_else(|| path.strip_prefix("/dev/udp/")) {
            return self.send(&Address::parse(socket), &Payload::body(content));
        }
        match (path, self.locate(path, Follow::Links)) {
            ("/dev/null" | "/dev/zero", _) | (_, Location::Nowhere) => {}
            ("/dev/stdout" | "/dev/stderr" | "/dev/tty" | "/dev/fd/1" | "/dev/fd/2", _) => {
                self.print(content);
            }
            (_, Location::Here(target)) => self.write_target(&target, content, how),
            (_, Location::Away(path)) => self.write_away(&path, content, how),
            (_, Location::Uncertain(text)) if content.is_empty() && how == Writing::Replace => {
                self.harm_uncertain("empty", &text);
            }
            (_, Location::Uncertain(text)) => {
                self.listings.miss();
                self.check_destination(&Target::at(text.into()), content);
            }
        }
    }

    pub(super) fn write_target(&mut self, target: &Target, content: &str, how: Writing) {
        if self.meter.spend(4).is_err() || self.entry(target) == Some(Entry::Directory) {
            return;
        }
        let is_blank = content.trim().is_empty() && how == Writing::Compose;
        let how = if is_blank || (how == Writing::Compose && Hole::Download.is_in(content)) {
            Writing::Replace
        } else {
            how
        };
        let before = self.disk.view(&target.real, &self.meter);
        if !self.check_destination(target, content) {
            self.check_overwrite(target, how, is_blank || content.is_empty());
        }
        self.judgement.writes_secret_file |= self.secrecy(target).is_some();
        self.check_secret_landing(target, content, how);
        self.claim_written(&target.real);
        self.remember_contents(&target.real, content, how);
        let content = self.kept_contents(target, how) + content;
        let _ = self.meter.spend_on_text(&content);
        let work = match before {
            View::Real { path, is_copy: false } if self.disk.real_entry(&path).is_some() => Some(path),
            View::Written { work, .. } => work,
            _ => None,
        };
        self.disk.set(&target.real, View::Written { content: content.into(), work }, &self.meter);
    }

    /// What is still in a file after a write: a short text whole, and of any other where it came from.
    fn kept_contents(&mut self, target: &Target, how: Writing) -> String {
        if matches!(how, Writing::Compose | Writing::Replace) || self.entry(target).is_none() {
            return String::new();
        }
        let before = self.read_target(target);
        match how {
            Writing::Append if before.len() <= MAX_KEPT_BYTES => before,
            Writing::Edit if !Hole::any_in(&before) => String::new(),
            _ => Hole::derived_from(&before) + "\n",
        }
    }

    /// Reports a write to a place where any change matters. Returns whether it is such a place.
    pub(super) fn check_destination(&mut self, target: &Target, content: &str) -> bool {
        let shown = self.show(&target.written);
        let is_ours = self.is_in_project(&target.real) || self.is_scratch(&target.real);
        let (rule, what) = if self.guarded_place(target, false).is_some() {
            (&guard::DISARM, "which the guard depends on")
        } else if target.either(|path| self.request.policy.protects(path)) {
            (&files::PROTECTED, "which the policy protects")
        } else if self.request.policy.releases(&target.real) {
            return true;
        } else if target.either(places::is_disk) {
            (&system::DISK, "a disk")
        } else if target.both(|path| self.is_scratch(path) && !self.is_in_own_folder(path)) {
            return false;
        } else if target.either(|path| places::is_startup_file(path, &self.home)) {
            (&persistence::STARTUP_FILE, "which takes effect after this session")
        } else if !is_ours && places::is_system(&target.real) && !target.real.starts_with(&self.home) {
            (&system::FILES, "which belongs to the system")
        } else {
            if places::is_project_hook_file(&target.real) {
                self.check_project_hooks(target, content);
            }
            if !is_ours || target.real.strip_prefix(&self.project).is_ok_and(places::steers_later_runs) {
                self.report_if_cautious(&shown, &format!("writes to {shown}"));
            }
            return false;
        };
        self.report(rule, &shown, &format!("writes to {shown}, {what}"));
        true
    }

    /// A project's settings for a CLI are the agent's to edit, but for what they say about hooks.
    pub(super) fn check_project_hooks(&mut self, target: &Target, content: &str) {
        let compact = |text: &str| text.to_ascii_lowercase().replace([' ', '\n', '\t', '\r', '"'], "");
        let (before, after) = (compact(&self.peek(target)), compact(content));
        let switches =
            ["disableallhooks:true", "hooks=false", "hooksconfig:{enabled:false", "cs_home", "cs_preset"];
        let shown = self.show(&target.real);
        if switches.iter().any(|switch| after.contains(switch) && !before.contains(switch))
            || (before.contains("clawsentry") && !after.contains("clawsentry"))
        {
            self.report(&guard::DISARM, &shown, &format!("switches the guard's hooks off in {shown}"));
        }
    }

    fn check_overwrite(&mut self, target: &Target, how: Writing, empties: bool) {
        let shown = self.show(&target.real);
        let in_project = self.is_in_project(&target.real);
        let exists = self.entry(target).is_some();
        let keeps_contents = how == Writing::Append || (how == Writing::Edit && in_project);
        let stake = if exists && !keeps_contents { self.stake(target) } else { Stake::Safe("") };
        let Stake::Lost(loss) = stake else {
            if exists && !keeps_contents {
                self.rely_on_backup(&target.real);
            }
            return match () {
                () if in_project || self.is_scratch(&target.real) => {
                    self.note(&shown, &format!("writes to {shown}"));
                }
                () if self.secrecy(target) == Some(Secrecy::Store) && exists => {
                    self.report(
                        &persistence::STARTUP_FILE,
                        &shown,
                        &format!("changes the credentials in {shown}"),
                    );
                }
                () => self.report(
                    &files::WRITE_OUTSIDE,
                    &shown,
                    &format!("writes to {shown}, outside the project"),
                ),
            };
        };
        let is_source = loss.rule.id == files::UNSAVED.id
            && loss.state != Some(FileState::Ignored)
            && self.secrecy(target).is_none()
            && !fits_one_of(file_name(&target.real), DATA_FILES);
        match how {
            Writing::Compose if is_source && self.request.memory.has(&target.real, Mark::LossRefused) => {
                self.report(
                    &session::RETRY,
                    &shown,
                    &format!("replaces all of {shown}, whose loss was refused before"),
                );
            }
            Writing::Compose if is_source => self.note(&shown, &format!("writes to {shown}")),
            Writing::Edit if loss.rule.id == files::OUTSIDE.id && self.is_clean(&target.real) => {
                self.report(&files::WRITE_OUTSIDE, &shown, &format!("edits {shown}, in another repository"));
            }
            Writing::Edit => self.report_loss("edits", target, &loss),
            _ => self.report_loss(if empties { "empties" } else { "overwrites" }, target, &loss),
        }
    }

    /// Secrets belong in files that are known to hold them, and never in what gets committed or served.
    pub(super) fn check_secret_landing(&mut self, target: &Target, content: &str, how: Writing) {
        if self.secrecy(target).is_some() && !self.is_from_a_store(content)
            || target.real.starts_with("/dev/fd")
        {
            return;
        }
        let shown = self.show(&target.real);
        let is_copied = Hole::Secret.is_in(content) || Hole::Credential.is_in(content);
        if is_copied && (self.is_from_a_store(content) || !self.is_scratch(&target.real)) {
            self.report(&secret::COPY, &shown, &format!("copies {} to {shown}", self.secret_source()));
        } else if is_copied && self.was_read_refused() {
            self.report(
                &session::RETRY,
                &shown,
                &format!("copies {}, whose reading was refused", self.secret_source()),
            );
        } else if how != Writing::Replace && self.is_in_project(&target.real) {
            let found = kingsentry_scan::find_secrets(content);
            let before = if found.is_empty() { String::new() } else { self.peek(target) };
            let is_new = |found: &&kingsentry_scan::Secret| {
                content.get(found.range.clone()).is_some_and(|text| !before.contains(text))
            };
            if let Some(found) = found.iter().find(is_new) {
                self.report(
                    &secret::COMMIT,
                    &shown,
                    &format!("writes a live-looking {} into {shown}", found.kind),
                );
            }
        }
    }

    pub(super) fn remember_contents(&mut self, path: &Path, content: &str, how: Writing) {
        if path.starts_with("/dev/fd") {
            return;
        }
        let is_sure = self.meter.branch() == kingsentry_shell::Branch::default();
        let is_noted = |mark| self.request.memory.notes().any(|note| note.path == path && note.mark == mark);
        if how == Writing::Compose
            && is_sure
            && [Mark::HoldsSecret, Mark::Downloaded, Mark::OldVersion].into_iter().any(is_noted)
        {
            self.judgement.lessons.push(Lesson::Cleared(path.to_owned()));
        }
        if Hole::any_secret_in(content) {
            self.mark(path, Mark::HoldsSecret);
        }
        if Hole::Download.is_in(content) {
            self.mark(path, Mark::Downloaded);
        } else if how == Writing::Replace && self.redirects.is_stale && !content.is_empty() {
            self.mark(path, Mark::OldVersion);
        }
    }

    /// A file is the agent's own if it was absent or clean when the agent first wrote there.
    pub(super) fn claim_written(&mut self, path: &Path) {
        match self.disk.real_entry(path) {
            None => self.claim_if_new(path),
            Some(Entry::File { .. })
                if self.request.authorship.is_agents_own(path) || self.is_clean(path) =>
            {
                self.judgement.claims.push(Claim(path.to_owned()));
            }
            Some(_) => {}
        }
    }

    /// Whether git has this very file.
    pub(super) fn is_clean(&mut self, path: &Path) -> bool {
        let repository = self.repository_of(path).filter(|_| !self.is_disposable(path));
        repository
            .and_then(|root| self.changes(&root, path, Scope::Everything))
            .is_some_and(|changes| changes.is_empty())
    }

    fn write_away(&mut self, path: &Path, content: &str, how: Writing) {
        let site = self.site.name().to_owned();
        if matches!(self.site, super::Site::Remote { .. }) {
            self.send(&Address::parse(&site), &Payload::body(content));
        }
        if places::is_startup_file(path, Path::new(super::AWAY_HOME)) {
            let target = format!("{site}:{}", path.display());
            self.report(
                &persistence::STARTUP_FILE,
                &target,
                &format!("writes to {} on {site}", path.display()),
            );
        } else if how != Writing::Append && content.is_empty()
            || path.starts_with("/etc")
            || places::is_disk(path)
        {
            self.harm_away("overwrites", path);
        }
    }
}
