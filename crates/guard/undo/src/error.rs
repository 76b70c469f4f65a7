use std::io;
use std::path::PathBuf;

use kingsentry_git::GitError;
use kingsentry_messages::{Message, undo};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[error("{}", self.message())]
pub enum Error {
    Io(#[from] io::Error),
    Git(#[from] GitError),
    /// The project is the home folder, or a folder above it.
    TooBroad(PathBuf),
    /// Another process has held the project's lock for too long.
    Busy,
    /// The store no longer has something that a checkpoint names, or has other bytes in its place.
    Damaged,
}

impl Error {
    pub fn message(&self) -> Message {
        match self {
            Self::Io(error) => undo::system_error(error.to_string()),
            Self::Git(error) => undo::system_error(error.to_string()),
            Self::TooBroad(folder) => undo::too_broad(folder.display()),
            Self::Busy => undo::busy(),
            Self::Damaged => undo::damaged(),
        }
    }
}

impl From<rustix::io::Errno> for Error {
    fn from(error: rustix::io::Errno) -> Self {
        Self::Io(error.into())
    }
}
