//! Which process has a role in the home, and how to end it.
//!
//! A process records its id and then locks the record. The lock goes with the process, so an id
//! that the system has since given to another is never believed.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process;
use std::time::Duration;

use kingsentry_files::lock;
use nix::errno::Errno;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use crate::{Home, stored};

/// Above what a daemon allows its turns, its results and its engines at the end.
const TIME_TO_END: Duration = Duration::from_secs(40);
const TIME_TO_DIE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(20);

#[derive(Serialize, Deserialize)]
struct Stored {
    pid: u32,
}

#[derive(Debug)]
pub struct Holder {
    pid: u32,
    record: File,
}

impl Holder {
    /// Names this process for as long as the returned file is open.
    pub(crate) fn record(home: &Home, role: &str) -> io::Result<File> {
        let path = record_of(home, role);
        stored::jot(&path, &Stored { pid: process::id() }).map_err(io::Error::other)?;
        let record = File::open(path)?;
        record.lock()?;
        Ok(record)
    }

    pub fn find(home: &Home, role: &str) -> io::Result<Option<Self>> {
        let path = record_of(home, role);
        let record = match File::open(&path) {
            Ok(record) if lock::is_held(&record) => record,
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => return Ok(None),
        };
        Ok(stored::load(&path).map_err(io::Error::other)?.map(|Stored { pid }| Self { pid, record }))
    }

    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// Asks the process to end, and kills it if it does not.
    pub async fn end(&self) -> io::Result<()> {
        // To `kill`, zero and below mean whole groups.
        let pid = i32::try_from(self.pid).ok().filter(|pid| *pid > 0).ok_or(Errno::EINVAL)?;
        for (signal, patience) in [(Signal::SIGTERM, TIME_TO_END), (Signal::SIGKILL, TIME_TO_DIE)] {
            if lock::is_held(&self.record) {
                kill(Pid::from_raw(pid), signal)?;
            }
            if timeout(patience, self.released()).await.is_ok() {
                return Ok(());
            }
        }
        Err(io::Error::other("it is still there after SIGKILL"))
    }

    async fn released(&self) {
        while lock::is_held(&self.record) {
            sleep(POLL).await;
        }
    }
}

fn record_of(home: &Home, role: &str) -> PathBuf {
    home.join(&format!("{role}.pid.json"))
}
