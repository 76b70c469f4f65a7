//! What every stored file relies on.
#![cfg(test)]

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt as _, symlink};
use std::path::Path;

use kingsentry_files::json::{self, Versioned};
use kingsentry_files::log::{self, NewestFirst, Rotating, Tail};
use kingsentry_files::{lock, replace, terminal};
use serde::{Deserialize, Serialize};
use tempfile::tempdir;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Numbered {
    number: u32,
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

fn line(number: u32) -> Vec<u8> {
    log::line(&Numbered { number }).unwrap()
}

fn numbers(lines: impl Iterator<Item = io::Result<Numbered>>) -> Vec<u32> {
    lines.map(|line| line.unwrap().number).collect()
}

#[test]
fn a_saved_file_is_private_and_leaves_no_draft() {
    for save in [json::save, json::save_unsynced, json::save_disposable] {
        let root = tempdir().unwrap();
        let (folder, file) = (root.path().join("new"), root.path().join("new/file.json"));
        for number in [1, 2] {
            save(&file, &Numbered { number }).unwrap();
        }
        assert_eq!(json::load(&file).unwrap(), Some(Numbered { number: 2 }));
        assert_eq!((mode(&folder), mode(&file), fs::read_dir(&folder).unwrap().count()), (0o700, 0o600, 1));
    }
}

#[test]
fn a_file_that_cannot_be_read_says_why_and_quotes_no_value() {
    let root = tempdir().unwrap();
    let file = root.path().join("file.json");
    let load = |text: &str| {
        fs::write(&file, text).unwrap();
        let loaded = json::load::<Versioned<Numbered>>(&file);
        loaded.map(|loaded| loaded.unwrap().value.number).map_err(|error| error.to_string())
    };
    assert_eq!(load("\u{feff}{\r\n\"number\": 1\r\n}\r\n"), Ok(1));
    assert_eq!(load(r#"{"format": 1.0, "number": 2}"#), Ok(2));
    assert!(load(r#"{"number": "reshaped", "format": 2}"#).unwrap_err().contains("newer release"));
    let damaged = load(r#"{"number": "hunter2"}"#).unwrap_err();
    assert!(damaged.contains("is damaged") && !damaged.contains("hunter2"), "{damaged}");
}

#[test]
fn the_person_s_file_keeps_its_mode_and_its_link() {
    let root = tempdir().unwrap();
    let (file, link) = (root.path().join("file"), root.path().join("link"));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, Permissions::from_mode(0o640)).unwrap();
    symlink("file", &link).unwrap();

    replace::keeping_access(&file, |_| Err(io::Error::other("the disk is full"))).unwrap_err();
    assert_eq!(fs::read(&file).unwrap(), b"old");
    replace::user_file(&link, Some("new")).unwrap();
    assert_eq!((fs::read(&file).unwrap(), mode(&file), link.is_symlink()), (b"new".into(), 0o640, true));
}

#[test]
fn a_lock_has_one_holder_until_it_is_dropped() {
    let root = tempdir().unwrap();
    let path = root.path().join("new/lock");
    let held = lock::acquire(&path).unwrap();
    assert!(lock::is_held(&lock::open(&path).unwrap()));
    assert!(lock::try_acquire(&path).unwrap().is_none());
    drop(held);
    assert!(!lock::is_held(&lock::open(&path).unwrap()));
    assert!(lock::claim(&path).unwrap().is_some());
}

#[test]
fn a_line_that_is_torn_anywhere_costs_no_other() {
    let root = tempdir().unwrap();
    let path = root.path().join("log");
    let torn = "{\"number\":2,\"text\":\"好\"}".as_bytes();
    for append in [log::append, log::append_exclusively] {
        for cut in 0..torn.len() {
            fs::write(&path, [&line(1), &torn[..cut]].concat()).unwrap();
            let mut tail = Tail::open(&path, 0).unwrap();
            assert_eq!(numbers(&mut tail), [1]);

            append(&log::open(&path).unwrap(), &line(3)).unwrap();
            assert_eq!(numbers(&mut tail), [3]);
            assert_eq!(numbers(NewestFirst::open(&path).unwrap()), [3, 1]);
        }
    }
}

#[test]
fn a_rotating_log_forgets_only_its_oldest_file() {
    let root = tempdir().unwrap();
    let max_file_bytes = 2 * line(0).len() as u64;
    let log = Rotating { path: root.path().join("log"), max_file_bytes, older_files: 2 };
    for number in 1..=7 {
        log.append(&line(number)).unwrap();
    }
    assert_eq!(numbers(log.newest_first()), [7, 6, 5, 4, 3]);
}

#[test]
fn text_cannot_steer_the_terminal() {
    let text = "a\r\n\tb\u{1b}[2J\r\u{202e}好";
    assert_eq!(terminal::escape_line(text), r"a\r\n\tb\u{1b}[2J\r\u{202e}好");
    assert_eq!(terminal::escape_text(text), "a\n\tb\\u001b[2J\\u000d\\u202e好");
    let json = terminal::escape_text(&serde_json::to_string(text).unwrap());
    assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
}
