//! How the hook tells the launcher what one command may do.
//!
//! Tickets are files in the guard's state, which no confined command can read or write. Each is
//! for one command in one folder, and redeeming it removes it.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io, process};

use kingsentry_files::json::{self, Version};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::Grant;
use crate::machine::{entries, real};

/// A CLI may wait this long at its own permission prompt before it runs the command.
const LIFETIME: Duration = Duration::from_hours(12);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    version: Version,
    pub command: String,
    /// `None` lets the command run unconfined.
    pub grant: Option<Grant>,
    /// Text for the agent, which the launcher prints first.
    pub notice: Option<String>,
    /// Has the secrets in the command's output masked, those of this project among them.
    #[serde(default)]
    pub masks_in: Option<PathBuf>,
}

impl Ticket {
    pub fn new(command: &str, grant: Option<Grant>) -> Self {
        Self { version: Version, command: command.to_owned(), grant, notice: None, masks_in: None }
    }
}

#[derive(Debug, Clone)]
pub struct Tickets {
    folder: PathBuf,
}

impl Tickets {
    /// `state` is the guard's state folder.
    pub fn new(state: &Path) -> Self {
        Self { folder: state.join("sandbox/tickets") }
    }

    /// What the tickets for `command` in `directory` go by. Hosts trim commands, so blanks at the ends do not count.
    pub fn key(command: &str, directory: &Path) -> String {
        let directory = real(directory);
        let parts = [directory.as_os_str().as_encoded_bytes(), b"\0", command.trim().as_bytes()];
        let digest = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
        format!("{digest:.32x}")
    }

    /// Calls that are alike and run side by side get one ticket each.
    pub fn issue(&self, key: &str, ticket: &Ticket) -> io::Result<()> {
        let name = format!("{key}-{:020}-{}", since_epoch().as_nanos(), process::id());
        Ok(json::save_disposable(&self.folder.join(name), ticket)?)
    }

    /// The newest ticket under `key`. An older one is left from a call that the host did not run.
    pub fn redeem(&self, key: &str) -> Option<Ticket> {
        self.newest_first(key).find_map(|(file, ticket)| {
            match fs::remove_file(&file) {
                // Another launcher was faster.
                Err(error) if error.kind() == io::ErrorKind::NotFound => None,
                // In a host's own sandbox nothing can be removed, and a ticket can only restrict further.
                _ => Some(ticket),
            }
        })
    }

    /// The ticket that [`Self::redeem`] would give.
    pub fn peek(&self, key: &str) -> Option<Ticket> {
        self.newest_first(key).next().map(|(_, ticket)| ticket)
    }

    fn newest_first(&self, key: &str) -> impl Iterator<Item = (PathBuf, Ticket)> {
        let mut files: Vec<_> = self.files().filter(|(_, its_key, _)| its_key == key).collect();
        files.sort();
        let current = files.into_iter().rev().filter(|(_, _, issued)| !is_expired(*issued));
        current.filter_map(|(file, ..)| json::load_if_valid(&file).map(|ticket| (file, ticket)))
    }

    /// Removes what is left under `key` when its call is over.
    pub fn revoke(&self, key: &str) {
        self.remove(|its_key, _| its_key == key);
    }

    pub fn remove_expired(&self) {
        self.remove(|_, issued| is_expired(issued));
    }

    fn remove(&self, is_unwanted: impl Fn(&str, Duration) -> bool) {
        for (file, ..) in self.files().filter(|(_, key, issued)| is_unwanted(key, *issued)) {
            let _ = fs::remove_file(file);
        }
    }

    /// Each file with its key and the time at which it was issued.
    fn files(&self) -> impl Iterator<Item = (PathBuf, String, Duration)> + use<> {
        entries(&self.folder).filter_map(|(file, _)| {
            let mut parts = file.file_name()?.to_str()?.split('-');
            let (key, issued) = (parts.next()?.to_owned(), parts.next()?.parse().ok()?);
            Some((file, key, Duration::from_nanos(issued)))
        })
    }
}

fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn is_expired(issued: Duration) -> bool {
    since_epoch().saturating_sub(issued) > LIFETIME
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn a_ticket_is_for_one_run_of_one_command_in_one_folder() {
        let state = tempfile::tempdir().unwrap();
        let (tickets, ticket) = (Tickets::new(state.path()), Ticket::new("git push", None));
        let key = |command, directory: &str| Tickets::key(command, directory.as_ref());
        tickets.issue(&key("git push", "/a"), &ticket).unwrap();

        assert_eq!(tickets.redeem(&key("git push; ./tool", "/a")), None);
        assert_eq!(tickets.redeem(&key("git push", "/b")), None);
        assert_eq!(tickets.redeem(&key("git push\n", "/a")), Some(ticket));
        assert_eq!(tickets.redeem(&key("git push", "/a")), None);
    }

    #[test]
    fn parallel_launchers_get_one_ticket_each() {
        let state = tempfile::tempdir().unwrap();
        let tickets = Tickets::new(state.path());
        for _ in 0..5 {
            tickets.issue("key", &Ticket::new("make", None)).unwrap();
        }
        let redeemed = thread::scope(|scope| {
            let launchers: Vec<_> = (0..8).map(|_| scope.spawn(|| tickets.redeem("key"))).collect();
            launchers.into_iter().filter_map(|launcher| launcher.join().unwrap()).count()
        });
        assert_eq!(redeemed, 5);
    }

    #[test]
    fn an_old_ticket_is_worth_nothing_and_is_removed() {
        let state = tempfile::tempdir().unwrap();
        let tickets = Tickets::new(state.path());
        let old = tickets.folder.join("key-00000000000000000001-1");
        json::save_disposable(&old, &Ticket::new("make", None)).unwrap();

        assert_eq!(tickets.redeem("key"), None);
        tickets.remove_expired();
        assert!(!old.exists());
    }
}
