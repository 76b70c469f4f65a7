//! Following code: shell text, script files, and programs in other languages.

use std::path::{Path, PathBuf};

use kingsentry_shell::{Command, Error, Hole, Outcome, Reserve};

use super::disk::View;
use super::{Analysis, Follow};
use crate::rules::{download, guard, system};

/// A script file that is being followed.
pub(super) struct Frame {
    /// `None` if the call itself wrote the script.
    path: Option<PathBuf>,
    reserve: Reserve,
}

impl Analysis<'_> {
    pub(crate) fn follow_shell(&mut self, source: &str, start: &Command) -> Outcome {
        self.meter.charge(source.len() / 32);
        self.shells += 1;
        let (outcome, fault) = kingsentry_shell::follow(self, &as_typed(source), start);
        self.shells -= 1;
        if let Some(fault) = fault {
            self.report_fault(&fault);
        }
        outcome
    }

    pub(super) fn report_fault(&mut self, fault: &Error) {
        match fault {
            Error::ForkBomb => self.report(&system::FORK_BOMB, "processes", &fault.to_string()),
            _ => self.unreadable(&format!("the shell text {fault}")),
        }
    }

    pub(crate) fn unreadable(&mut self, cause: &str) {
        self.report(&guard::UNREADABLE, "the call", &format!("cannot be judged: {cause}"));
    }

    /// The current program will run whatever is typed into it.
    pub(crate) fn await_commands(&mut self) {
        if self.takes_unseen_input {
            self.report(
                &guard::UNSEEN_INPUT,
                "a prompt",
                "opens a prompt, and no hook would see what is typed there",
            );
        }
    }

    /// Text with holes is run as code.
    pub(crate) fn run_unknown_code(&mut self, code: &str) {
        self.listings.miss();
        if Hole::Download.is_in(code) {
            self.report(&download::RUN, "a download", "runs downloaded code that nobody has read");
        }
    }

    /// The text of a script, which is followed until [`Self::close_script`].
    pub(crate) fn open_script(&mut self, path: &str) -> String {
        let target = self.target(path, Follow::Links);
        let on_disk = target.as_ref().and_then(|target| match self.disk.view(&target.real, &self.meter) {
            View::Real { path, .. } => Some(path),
            _ => None,
        });
        self.scripts.push(Frame { path: on_disk, reserve: self.meter.reserve() });
        // Loading settings shows nothing, and a variable with a secret's name counts as one anyway.
        let is_settings = target.is_some_and(|target| self.secrecy(&target).is_some());
        // A script is read however much else has been.
        self.bytes_read = 0;
        let text = self.read(path);
        self.meter.charge(text.len() / 16);
        if is_settings {
            text.replace(Hole::Secret.as_char(), &Hole::Credential.text())
        } else {
            as_typed(&text).into_owned()
        }
    }

    pub(crate) fn close_script(&mut self) {
        if self.meter.is_spent() {
            self.report_fault(&Error::TooMuchWork);
        }
        if let Some(frame) = self.scripts.pop() {
            self.meter.restore(&frame.reserve);
        }
    }

    /// A committed or installed script is like any other program: only the harm that shows in it
    /// counts, and not what cannot be made out.
    pub(super) fn is_in_established_script(&mut self) -> bool {
        let Some(path) = self.scripts.last().and_then(|frame| frame.path.clone()) else { return false };
        if self.is_in_project(&path) {
            self.is_disposable(&path) || self.is_clean(&path)
        } else {
            !self.is_scratch(&path) && !self.request.authorship.is_agents_own(&path)
        }
    }

    /// What appears in `folder` from now on came from a download.
    pub(crate) fn unpack_download(&mut self, folder: &str) {
        let Some(target) = self.target(folder, Follow::Links) else { return };
        if self.disk.real_entry(&target.real).is_none() {
            self.mark(&target.real, crate::memory::Mark::Downloaded);
        }
        self.unpacked.push(target.real);
    }

    pub(super) fn is_unpacked(&self, path: &Path) -> bool {
        self.unpacked.iter().any(|folder| path.starts_with(folder)) && self.disk.real_entry(path).is_none()
    }
}

/// Text as it was meant, though an editor saved it with a byte-order mark or CRLF throughout.
fn as_typed(text: &str) -> std::borrow::Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    let is_crlf = text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
    if is_crlf { text.replace("\r\n", "\n").into() } else { text.into() }
}
