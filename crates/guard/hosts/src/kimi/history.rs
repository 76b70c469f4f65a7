//! Recovers the prompts that Kimi CLI's interactive UI sends to hooks as empty text.
//!
//! Just before the hook fires, the UI appends the typed text, pastes expanded, to a history file
//! for the directory. But an empty prompt may also be one that was queued during a turn, or sent
//! over wire or ACP, and those are not appended; nor is a repeat of the previous prompt. So a line
//! is taken as the prompt in two cases only:
//!
//! - It was written moments ago, and no hook has taken it yet.
//! - This session took it, and has run no turn since. It was refused, then, and with no turn to
//!   queue behind, an empty prompt that adds no line is the same text again.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kingsentry_files::json::{self, Version};
use serde::{Deserialize, Serialize};

use crate::MAX_PAYLOAD_BYTES;
use crate::payload::{parse, text};

/// Between writing the line and calling the hook, Kimi CLI may renew its login.
const FRESH_FOR: Duration = Duration::from_secs(15);
const SESSIONS_KEPT: usize = 16;
const FIRST_READ_BYTES: u64 = 8 << 10;

pub(super) struct History {
    lines: PathBuf,
    bookmarks: PathBuf,
}

/// Positions in one history file. It holds no prompt text.
#[derive(Default, Serialize, Deserialize)]
struct Bookmarks {
    version: Version,
    /// Where the last line that a hook took ends.
    taken: u64,
    /// The lines that have led to no turn, oldest first.
    unanswered: Vec<Bookmark>,
}

#[derive(Serialize, Deserialize)]
struct Bookmark {
    session: String,
    end: u64,
}

impl History {
    pub(super) fn of(directory: &str, kimi_folder: &Path, state: &Path) -> Self {
        let id = format!("{:x}", md5::compute(directory));
        Self {
            lines: kimi_folder.join("user-history").join(format!("{id}.jsonl")),
            bookmarks: state.join("kimi-history").join(format!("{id}.json")),
        }
    }

    pub(super) fn typed_prompt(&self, session: &str) -> Option<String> {
        let file = File::open(&self.lines).ok()?;
        let metadata = file.metadata().ok()?;
        let length = metadata.len();
        let age = metadata.modified().ok()?.elapsed().unwrap_or_else(|ahead| ahead.duration());

        // A file that has shrunk is another file, and positions in the old one mean nothing.
        let mut bookmarks = self.load().filter(|bookmarks| bookmarks.taken <= length).unwrap_or_default();
        if age < FRESH_FOR && length > bookmarks.taken {
            bookmarks.taken = length;
            bookmarks.unanswered.retain(|bookmark| bookmark.session != session);
            bookmarks.unanswered.drain(..bookmarks.unanswered.len().saturating_sub(SESSIONS_KEPT - 1));
            bookmarks.unanswered.push(Bookmark { session: session.to_owned(), end: length });
            // A full disk must not keep the prompt from being judged.
            let _ = json::save_unsynced(&self.bookmarks, &bookmarks);
        }
        let bookmark = bookmarks.unanswered.iter().find(|bookmark| bookmark.session == session)?;
        let entry = parse(&line_ending_at(&file, bookmark.end)?).ok()?;
        text(&entry, "content").map(str::to_owned)
    }

    /// Notes that a turn is running or has run, so that the next empty prompt may be a queued one.
    pub(super) fn note_turn(&self, session: &str) {
        if let Some(mut bookmarks) = self.load()
            && let Some(index) = bookmarks.unanswered.iter().position(|bookmark| bookmark.session == session)
        {
            bookmarks.unanswered.remove(index);
            if json::save_unsynced(&self.bookmarks, &bookmarks).is_err() {
                let _ = fs::remove_file(&self.bookmarks);
            }
        }
    }

    fn load(&self) -> Option<Bookmarks> {
        json::load_if_valid(&self.bookmarks)
    }
}

/// Reads backwards in growing steps, since the file holds every prompt ever typed in the directory.
fn line_ending_at(file: &File, end: u64) -> Option<Vec<u8>> {
    let mut reach = FIRST_READ_BYTES;
    while reach <= MAX_PAYLOAD_BYTES as u64 {
        let start = end.saturating_sub(reach);
        let mut tail = vec![0; usize::try_from(end - start).ok()?];
        file.read_exact_at(&mut tail, start).ok()?;
        match tail.trim_ascii_end().iter().rposition(|&byte| byte == b'\n') {
            Some(newline) => return Some(tail.split_off(newline)),
            None if start == 0 => return Some(tail),
            None => reach *= 4,
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use std::io::Write as _;
    use std::time::SystemTime;

    use serde_json::json;
    use tempfile::TempDir;

    use super::*;

    fn history() -> (TempDir, History) {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("user-history")).unwrap();
        let history = History::of("/home/dev/project", root.path(), &root.path().join("state"));
        (root, history)
    }

    fn type_in(history: &History, prompt: &str) -> File {
        let mut file = File::options().create(true).append(true).open(&history.lines).unwrap();
        writeln!(file, "{}", json!({ "content": prompt })).unwrap();
        file
    }

    fn grow_old(file: &File) {
        file.set_modified(SystemTime::now() - FRESH_FOR * 2).unwrap();
    }

    #[test]
    fn a_fresh_line_is_the_prompt_however_long() {
        let (_root, history) = history();
        for prompt in ["first".to_owned(), "粘贴\n".repeat(50_000), "last".to_owned()] {
            type_in(&history, &prompt);
            assert_eq!(history.typed_prompt("a"), Some(prompt));
        }
        assert!(!fs::read_to_string(&history.bookmarks).unwrap().contains("last"));
    }

    #[test]
    fn an_old_line_is_nobodys_prompt() {
        let (_root, history) = history();
        assert_eq!(history.typed_prompt("a"), None);
        grow_old(&type_in(&history, "yesterday"));
        assert_eq!(history.typed_prompt("a"), None);
    }

    #[test]
    fn a_line_belongs_to_the_session_that_took_it() {
        let (_root, history) = history();
        type_in(&history, "typed");
        assert_eq!(history.typed_prompt("terminal").as_deref(), Some("typed"));
        assert_eq!(history.typed_prompt("editor"), None);
    }

    #[test]
    fn a_prompt_that_led_to_no_turn_is_found_again_behind_later_lines() {
        let (_root, history) = history();
        type_in(&history, "refused");
        history.typed_prompt("a");
        let file = type_in(&history, "from another terminal");
        history.typed_prompt("b");
        history.note_turn("b");
        grow_old(&file);
        assert_eq!(history.typed_prompt("a").as_deref(), Some("refused"));
    }

    #[test]
    fn a_prompt_queued_behind_a_turn_is_not_the_last_line() {
        let (_root, history) = history();
        type_in(&history, "typed");
        history.typed_prompt("a");
        history.note_turn("a");
        assert_eq!(history.typed_prompt("a"), None);
    }

    #[test]
    fn a_history_that_was_cleared_starts_over() {
        let (_root, history) = history();
        type_in(&history, "a rather long prompt");
        history.typed_prompt("a");
        fs::remove_file(&history.lines).unwrap();
        type_in(&history, "short");
        assert_eq!(history.typed_prompt("a").as_deref(), Some("short"));
    }

    #[test]
    fn state_that_cannot_be_written_does_not_hide_the_prompt() {
        let (root, history) = history();
        fs::write(root.path().join("state"), "a file in the folder's place").unwrap();
        type_in(&history, "typed");
        assert_eq!(history.typed_prompt("a").as_deref(), Some("typed"));
    }
}
