//! Ends an engine's processes if the daemon is killed.
//!
//! Each tree has a small process that waits for the daemon to die. If that is killed too, the next daemon
//! finds the tree's record.

use std::path::PathBuf;
use std::process::Stdio;
use std::{fs, io};

use futures_util::future::join_all;
use kingsentry_engines::ProcessTree;
use kingsentry_protocol::RequestId;
use serde::{Deserialize, Serialize};

use tokio::process::{Child, Command};

use crate::{Home, blocking, stored};

const FOLDER: &str = "processes";
/// The shell's input closes when the daemon lets go of the tree or dies. In the second case the record is
/// still there.
const WATCH: &str = r#"read -r _; [ -e "$1" ] && exec "$0" end-processes "$2""#;

#[derive(Serialize, Deserialize)]
struct Stored {
    tree: ProcessTree,
}

/// Make it before the tree's first process, and drop it after the last has ended.
#[derive(Debug)]
pub(crate) struct Recorded {
    file: PathBuf,
    _watcher: Child,
}

impl Recorded {
    pub(crate) fn new(home: &Home, tree: ProcessTree) -> io::Result<Self> {
        let file = home.join(FOLDER).join(format!("{}.json", RequestId::random()?));
        stored::jot(&file, &Stored { tree }).map_err(io::Error::other)?;
        let mut watcher = Command::new("/bin/sh");
        watcher.args(["-c", WATCH]).arg(home.program_link()).arg(&file).arg(tree.to_string());
        // In a group of its own, so that a signal to the daemon's group spares it.
        watcher.env_clear().current_dir("/").process_group(0);
        let watcher = watcher.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Self { file, _watcher: watcher })
    }
}

impl Drop for Recorded {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.file);
    }
}

pub(crate) fn are_recorded(home: &Home) -> bool {
    !stored::files_in(&home.join(FOLDER)).is_empty()
}

pub(crate) async fn end_recorded(home: &Home) {
    let end = |file: PathBuf| {
        blocking(move || {
            if let Ok(Some(Stored { tree })) = stored::load(&file) {
                tree.end();
            }
            let _ = fs::remove_file(file);
        })
    };
    join_all(stored::files_in(&home.join(FOLDER)).into_iter().map(end)).await;
}
