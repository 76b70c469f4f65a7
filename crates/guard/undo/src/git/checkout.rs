//! A scan's questions to git. Where git gives no answer, more is saved and never less.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::os::unix::ffi::OsStrExt as _;
use std::path::{Path, PathBuf};
use std::time::Instant;

use kingsentry_git::{Git, join_paths, records, split_once, split_paths};

use crate::content::ObjectId;

pub(crate) struct Checkout {
    top: PathBuf,
    deadline: Instant,
    git: OnceCell<Option<Git>>,
    /// Each path in the last commit. Only files have an id.
    committed: OnceCell<HashMap<Vec<u8>, Option<ObjectId>>>,
}

impl Checkout {
    pub(crate) fn new(top: &Path, deadline: Instant) -> Self {
        Self { top: top.to_owned(), deadline, git: OnceCell::new(), committed: OnceCell::new() }
    }

    /// Whether [`Self::committed`] can answer without running git.
    pub(crate) fn is_read(&self) -> bool {
        self.committed.get().is_some()
    }

    /// `None` if the last commit has nothing at `relative`, and `Some(None)` if what it has is no file.
    #[expect(clippy::option_option, reason = "it is a look-up in a map of options")]
    pub(crate) fn committed(&self, relative: &Path) -> Option<Option<ObjectId>> {
        let tree = self.committed.get_or_init(|| {
            let listing =
                self.git().and_then(|git| git.run(&["ls-tree", "-r", "-t", "-z", "HEAD"], &[]).ok());
            records(&listing.unwrap_or_default()).filter_map(parse_entry).collect()
        });
        tree.get(relative.as_os_str().as_bytes()).copied()
    }

    pub(crate) fn ignored<'a>(&self, paths: impl Iterator<Item = &'a Path>) -> HashSet<PathBuf> {
        // Without the prefix, git would take a name that starts with a colon for an option.
        let input = join_paths("./", &paths.map(Path::to_owned).collect::<Vec<_>>());
        let arguments = ["check-ignore", "--no-index", "--stdin", "-z"];
        let output = self.git().and_then(|git| git.attempt(&arguments, &input).ok());
        let paths = output.map(|output| split_paths(&output.stdout)).unwrap_or_default();
        paths.iter().flat_map(|path| path.strip_prefix(".")).map(Path::to_owned).collect()
    }

    fn git(&self) -> Option<&Git> {
        self.git.get_or_init(|| Git::open_until(&self.top, self.deadline).ok()).as_ref()
    }
}

/// `MODE TYPE ID`, a tab and the path.
fn parse_entry(record: &[u8]) -> Option<(Vec<u8>, Option<ObjectId>)> {
    let (fields, path) = split_once(record, b'\t')?;
    let id = fields.rsplit(|&byte| byte == b' ').next().filter(|_| fields.starts_with(b"100"));
    Some((path.to_vec(), id.and_then(ObjectId::parse)))
}
