//! Following code: shell text, script files, and programs in other languages.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use kingsentry_messages::{Message, call as say};
use kingsentry_shell::{Command, Error, Hole, MAX_NESTING, MAX_SOURCE_BYTES, Outcome, Reserve};

use super::files::{Script, View};
use super::{Analysis, Follow, Resolved};
use crate::memory::Mark;
use crate::rules::{download, guard, system};
use crate::{Fact, Unread, target};

#[derive(Default)]
pub(super) struct Scripts {
    /// The script files that are being followed, outermost first.
    frames: Vec<Frame>,
    /// How many shells are running, one inside the other.
    pub(super) shells: usize,
    pub(super) takes_unseen_input: bool,
    pub(super) has_trusted_download: bool,
    /// Folders into which a download was unpacked.
    unpacked: Vec<PathBuf>,
}

struct Frame {
    /// Under the name that the call runs it by.
    path: Option<PathBuf>,
    /// Where it was before the call. `None` if the call itself wrote it.
    original: Option<PathBuf>,
    /// Without text it takes no work, so it is not to blame if the allowance is spent.
    has_text: bool,
    reserve: Reserve,
}

impl Analysis<'_> {
    pub(super) fn follow_shell(&mut self, source: &str, start: &Command) -> Outcome {
        self.files.meter.charge(source.len() / 32);
        self.scripts.shells += 1;
        let (outcome, fault) = kingsentry_shell::follow(self, &as_typed(source), start);
        self.scripts.shells -= 1;
        if let Some(fault) = fault {
            self.note_fault(&fault);
        }
        outcome
    }

    pub(super) fn note_fault(&mut self, fault: &Error) {
        let cause = match fault {
            Error::ForkBomb => return self.report(&system::FORK_BOMB, target::PROCESSES, say::fork_bomb()),
            Error::Syntax { line, expected } => say::shell_syntax(*line, *expected),
            Error::TooLong => say::shell_too_long(MAX_SOURCE_BYTES >> 20),
            Error::TooDeep => say::shell_too_deep(MAX_NESTING),
            Error::TooMuchWork => say::shell_too_much_work(),
        };
        self.note_unread(cause);
    }

    pub(super) fn note_unread(&mut self, cause: Message) {
        let script = self.scripts.frames.last().and_then(|frame| frame.path.clone());
        self.note(Fact::Unread(Unread::Text { script, cause }));
    }

    pub(super) fn await_commands(&mut self) {
        if self.scripts.takes_unseen_input {
            self.report(&guard::UNSEEN_INPUT, target::INTERACTIVE_PROMPT, say::opens_prompt());
        }
    }

    pub(super) fn run_unknown_code(&mut self, code: &str) {
        self.listings.miss();
        self.note(Fact::Unread(Unread::Computed));
        if Hole::Download.is_in(code) {
            self.report(&download::RUN, target::DOWNLOAD, say::runs_download());
        }
    }

    pub(super) fn open_script(&mut self, path: &str) -> String {
        let file = self.files.resolve(path, Follow::Links);
        let original =
            file.as_ref().and_then(|file| match self.files.disk.view(&file.real, &self.files.meter) {
                View::Real { path, .. } => Some(path),
                _ => None,
            });
        let (name, reserve) = (file.as_ref().map(|file| file.real.clone()), self.files.meter.reserve());
        self.scripts.frames.push(Frame { path: name, original: original.clone(), has_text: true, reserve });
        // Loading settings shows nothing, and a variable with a secret's name counts as one anyway.
        if file.as_ref().is_some_and(|file| self.files.secrecy(file).is_some()) {
            return self.read(path).replace(Hole::Secret.as_char(), &Hole::Credential.text());
        }
        let text = match original.map(Resolved::at).filter(|original| !self.is_marked_as_foreign(original)) {
            Some(original) => self.read_script(&original),
            None => self.read(path),
        };
        if text == Hole::Unknown.text() {
            if let Some(frame) = self.scripts.frames.last_mut() {
                frame.has_text = false;
            }
            let name = file.map_or_else(|| path.to_owned(), |file| self.files.show(&file.real));
            self.note(Fact::Unread(Unread::Program(name)));
        }
        self.files.meter.charge(text.len() / 64);
        as_typed(&text).into_owned()
    }

    fn read_script(&mut self, original: &Resolved) -> String {
        self.note_read(&original.real);
        self.check_guard_secret(original);
        match self.files.script(&original.real) {
            Script::Text(text) => return text,
            Script::Program => {}
            Script::Unreadable(cause) => self.note_unread(cause),
        }
        Hole::Unknown.text()
    }

    fn is_marked_as_foreign(&self, file: &Resolved) -> bool {
        self.is_download(&file.real) || self.files.request.memory.has(&file.real, Mark::HoldsSecret)
    }

    pub(super) fn close_script(&mut self) {
        if self.files.meter.is_spent() && self.scripts.frames.last().is_some_and(|frame| frame.has_text) {
            self.note_fault(&Error::TooMuchWork);
        }
        if let Some(frame) = self.scripts.frames.pop() {
            self.files.meter.restore(&frame.reserve);
        }
    }

    pub(super) fn is_in_script(&self) -> bool {
        !self.scripts.frames.is_empty()
    }

    /// Whether the current script is committed and unchanged, installed, or made by a tool, as a makefile that git ignores is.
    pub(super) fn is_in_established_script(&self) -> bool {
        let Some(path) = self.scripts.frames.last().and_then(|frame| frame.original.as_deref()) else {
            return false;
        };
        if self.files.request.authorship.is_agents_own(path) {
            false
        } else if self.files.is_in_project(path) {
            self.files.is_disposable(path) || self.files.is_clean(path) || self.files.is_ignored(path)
        } else {
            !self.files.is_scratch(path)
        }
    }

    pub(super) fn unpack_download(&mut self, folder: &str) {
        let Some(folder) = self.files.resolve(folder, Follow::Links) else { return };
        if !self.files.existed(&folder.real) {
            self.trace.mark(&folder.real, Mark::Downloaded);
        }
        self.scripts.unpacked.push(folder.real);
    }

    pub(super) fn is_download(&self, path: &Path) -> bool {
        self.files.request.memory.has(path, Mark::Downloaded)
            || (self.scripts.unpacked.iter().any(|folder| path.starts_with(folder))
                && !self.files.existed(path))
    }
}

/// Text as it was meant, though an editor saved it with a byte-order mark or CRLF throughout.
fn as_typed(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{feff}');
    let is_crlf = text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
    if is_crlf { text.replace("\r\n", "\n").into() } else { text.into() }
}
