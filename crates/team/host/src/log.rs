//! A file of JSON lines that only grows.

use std::fs::{File, Permissions};
use std::io::{self, BufRead as _, BufReader, ErrorKind};
use std::os::unix::fs::PermissionsExt as _;
use std::path::PathBuf;

use kingsentry_files::json::{self, Versioned};
use kingsentry_files::lock;
use kingsentry_files::log::{self, NewestFirst};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::fault::{Fault, Result};

pub(crate) struct Log(pub(crate) PathBuf);

/// Keeps out other writers while it lives. Readers need no lock.
pub(crate) struct Pen<'a> {
    log: &'a Log,
    file: File,
    _lock: File,
}

impl Log {
    pub(crate) fn pen(&self) -> Result<Pen<'_>> {
        let open = || {
            let lock = lock::acquire(&self.0)?;
            lock.set_permissions(Permissions::from_mode(0o600))?;
            Ok(Pen { log: self, file: log::open(&self.0)?, _lock: lock })
        };
        open().map_err(|source| self.fault(source))
    }

    /// Hands over each line that is a `T`, the oldest first. A newer format's is an error, as the
    /// lines before it may no longer be the truth.
    pub(crate) fn replay<T: DeserializeOwned>(&self, mut take: impl FnMut(T)) -> Result<()> {
        let mut read = || {
            for line in BufReader::new(File::open(&self.0)?).split(b'\n') {
                match json::parse::<Versioned<T>>(&line?) {
                    Ok(record) => take(record.value),
                    Err(error) if json::is_from_newer_release(&error) => return Err(error.into()),
                    Err(_) => {}
                }
            }
            Ok(())
        };
        self.unless_absent(read())
    }

    /// The last lines that are a `T`, the oldest first. It reads no further back than it must.
    pub(crate) fn last<T: DeserializeOwned>(&self, most: usize) -> Result<Vec<T>> {
        let read = NewestFirst::<T>::open(&self.0).and_then(|lines| lines.take(most).collect());
        let mut records: Vec<T> = self.unless_absent(read)?;
        records.reverse();
        Ok(records)
    }

    fn unless_absent<T: Default>(&self, read: io::Result<T>) -> Result<T> {
        match read {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
            read => read.map_err(|source| self.fault(source)),
        }
    }

    fn fault(&self, source: io::Error) -> Fault {
        Fault::Log { path: self.0.clone(), source }
    }
}

impl Pen<'_> {
    pub(crate) fn append<T: Serialize>(&self, record: &T) -> Result<()> {
        let write = || {
            log::append_exclusively(&self.file, &log::line(&Versioned::new(record))?)?;
            self.file.sync_data()
        };
        write().map_err(|source| self.log.fault(source))
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, thread};

    use serde::Deserialize;
    use tempfile::TempDir;

    use super::*;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Numbered {
        number: u32,
    }

    fn numbers(log: &Log) -> Vec<u32> {
        let mut numbers = Vec::new();
        log.replay(|Numbered { number }| numbers.push(number)).unwrap();
        numbers
    }

    #[test]
    fn a_line_that_is_torn_anywhere_costs_no_other() {
        let folder = TempDir::new().unwrap();
        let log = Log(folder.path().join("log"));
        let whole = "{\"number\":2,\"text\":\"好\"}".as_bytes();
        for cut in 0..=whole.len() {
            fs::write(&log.0, [b"{\"number\":1}\r\n", &whole[..cut]].concat()).unwrap();
            log.pen().unwrap().append(&Numbered { number: 3 }).unwrap();

            let expected = if cut == whole.len() { vec![1, 2, 3] } else { vec![1, 3] };
            assert_eq!(numbers(&log), expected);
            assert!(log.last::<Numbered>(9).unwrap().iter().map(|line| line.number).eq(expected));
        }
    }

    #[test]
    fn writers_do_not_mix() {
        let folder = TempDir::new().unwrap();
        let log = &Log(folder.path().join("log"));
        thread::scope(|threads| {
            for number in 0..16 {
                threads.spawn(move || log.pen().unwrap().append(&Numbered { number }).unwrap());
            }
        });

        let mut found = numbers(log);
        found.sort_unstable();
        assert!(found.into_iter().eq(0..16));
    }

    #[test]
    fn a_newer_format_is_not_guessed_at() {
        let folder = TempDir::new().unwrap();
        let log = Log(folder.path().join("log"));
        fs::write(&log.0, "{\"format\":2,\"number\":1}\n").unwrap();

        assert!(log.replay(|_: Numbered| {}).unwrap_err().to_string().contains("upgrade"));
    }
}
