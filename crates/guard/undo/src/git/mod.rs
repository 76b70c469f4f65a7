//! Repositories: where their parts are, what they have committed, and their refs, index and stash.

mod checkout;
mod saved;
mod state;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt as _;
use std::path::{Path, PathBuf};

pub(crate) use checkout::Checkout;
use jiff::Timestamp;
use kingsentry_git::folders;
use rustix::fs::CWD;
pub(crate) use saved::Saved;
use serde::{Deserialize, Serialize};
pub use state::Part;
pub(crate) use state::{Live, State, Value, head_commit, is_state_file};

use crate::encoding;
use crate::scan::Stamp;
use crate::scan::stat::Stat;

/// See gitrepository-layout(5). No path has a link in it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Repository {
    /// The top of the checkout.
    #[serde(with = "encoding::path")]
    pub(crate) top: PathBuf,
    /// Has this checkout's `HEAD` and index.
    #[serde(with = "encoding::path")]
    pub(crate) own: PathBuf,
    /// Has the objects and refs that all worktrees share.
    #[serde(with = "encoding::path")]
    pub(crate) common: PathBuf,
    /// Other repositories' object folders that this one borrows from.
    #[serde(with = "encoding::paths")]
    alternates: Vec<PathBuf>,
    is_sha256: bool,
}

impl Repository {
    /// The repository whose checkout begins at `top`.
    pub(crate) fn at(top: &Path) -> Option<Self> {
        let own = folders::own(top)?;
        let own = if own.is_symlink() { own.canonicalize().ok()? } else { own };
        let common = folders::common(&own)?;
        let objects = common.join("objects");
        (own.starts_with(&common) && own.join("HEAD").is_file() && objects.is_dir()).then(|| Self {
            top: top.to_owned(),
            alternates: lines(&objects.join("info/alternates"))
                .iter()
                .map(|line| objects.join(line))
                .collect(),
            is_sha256: lines(&common.join("config"))
                .iter()
                .any(|line| line.0.ends_with(b"objectformat = sha256")),
            own,
            common,
        })
    }

    /// Changes whenever the last commit or the ignore rules may have. `None` if they did just now.
    pub(crate) fn stamp(&self, now: Timestamp) -> Option<Stamp> {
        let head = self.own.join("HEAD");
        let branch = lines(&head).pop().and_then(|line| Some(self.common.join(line.strip_prefix("ref: ")?)));
        let shared =
            ["packed-refs", "reftable/tables.list", "info/exclude"].map(|name| self.common.join(name));
        let files = [head, self.own.join("reftable/tables.list")].into_iter().chain(branch).chain(shared);
        let stamps =
            files.map(|file| Stat::at(CWD, file, now).map_or(Some(None), |stat| stat.stamp.map(Some)));
        stamps.collect::<Option<Vec<_>>>().map(Stamp::of)
    }
}

/// A line of one of git's small files.
struct Line(Vec<u8>);

impl Line {
    fn strip_prefix(&self, prefix: &str) -> Option<&OsStr> {
        self.0.strip_prefix(prefix.as_bytes()).map(OsStr::from_bytes)
    }
}

impl AsRef<Path> for Line {
    fn as_ref(&self) -> &Path {
        OsStr::from_bytes(&self.0).as_ref()
    }
}

fn lines(file: &Path) -> Vec<Line> {
    let bytes = folders::read(file).unwrap_or_default();
    let lines = bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
    lines.filter(|line| !line.is_empty()).map(|line| Line(line.to_vec())).collect()
}
