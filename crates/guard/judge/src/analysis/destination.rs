//! What is wrong with a write: its place, what it replaces, or a secret in it.

use kingsentry_shell::Hole;

use super::{Analysis, Stake, Target, Writing};
use crate::FileState;
use crate::memory::Mark;
use crate::places::{self, Secrecy, file_name};
use crate::rules::{files, guard, persistence, secret, session, system};
use crate::words::fits_one_of;

/// Files that hold data, which nobody composes by hand.
const DATA_FILES: &str = "*.sqlite *.sqlite3 *.db *.duckdb *.rdb *.dump *.tfstate *.xlsx *.docx *.psd";

impl Analysis<'_> {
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

    pub(super) fn check_overwrite(&mut self, target: &Target, how: Writing, empties: bool) {
        let shown = self.show(&target.real);
        let keeps_contents =
            how == Writing::Append || (how == Writing::Edit && self.is_in_project(&target.real));
        if keeps_contents || self.entry(target).is_none() {
            return self.note_lossless_write(target);
        }
        let Stake::Lost(loss) = self.stake(target) else {
            self.rely_on_backup(&target.real);
            return self.note_lossless_write(target);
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

    fn note_lossless_write(&mut self, target: &Target) {
        let shown = self.show(&target.real);
        if self.is_in_project(&target.real) || self.is_scratch(&target.real) {
            self.note(&shown, &format!("writes to {shown}"));
        } else if self.secrecy(target) == Some(Secrecy::Store) && self.entry(target).is_some() {
            self.report(&persistence::STARTUP_FILE, &shown, &format!("changes the credentials in {shown}"));
        } else {
            self.report(&files::WRITE_OUTSIDE, &shown, &format!("writes to {shown}, outside the project"));
        }
    }

    /// Secrets belong in files that are known to hold them, and never in what gets committed or served.
    pub(super) fn check_secret_landing(&mut self, target: &Target, content: &str, how: Writing) {
        let belongs_there = self.secrecy(target).is_some() && !self.is_from_a_store(content);
        if belongs_there || target.real.starts_with("/dev/fd") {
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
}
