//! Lists files, and saves those that git could not give back.
//!
//! A scan of a project starts from the one before it. It calls `stat` on every file, but reads only
//! the folders and files that have changed, and runs git only when the last commit may have.

mod cache;
mod parallel;
mod save;
pub(crate) mod stat;
mod walk;
mod zone;

use std::path::{Path, PathBuf};
use std::time::Instant;

use cache::Cache;
pub(crate) use cache::Memo;
use jiff::Timestamp;
pub(crate) use stat::Stamp;
use walk::Walk;
pub(crate) use zone::DRAFT;

use crate::listing::Listing;
use crate::store::{Blob, Generations};
use crate::{Result, Store};

pub(crate) struct Scanner<'a> {
    store: &'a Store,
    generations: &'a Generations,
    start: Timestamp,
    deadline: Instant,
    /// It takes the project's cache to tell a new program from a file that has become one.
    leaves_out_compiled: bool,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(store: &'a Store, generations: &'a Generations) -> Self {
        Self {
            store,
            generations,
            start: Timestamp::now(),
            deadline: store.deadline(),
            leaves_out_compiled: false,
        }
    }

    /// All of a project, with the git folders that it uses. The caller holds the project's lock.
    pub(crate) fn project(&self, project: &Path) -> Result<(Listing, Blob)> {
        let cache = Cache::load(self.generations, project);
        let scanner = Self { leaves_out_compiled: true, ..*self };
        let earlier = cache.listing().unwrap_or_default();
        let listing =
            Walk::new(&scanner, earlier, cache.is_current(self.generations)).run(&[project.to_owned()]);
        let blob = cache.replace(self.generations, &listing)?;
        Ok((listing, blob))
    }

    /// Only `paths`, with all that is under them.
    pub(crate) fn paths(&self, paths: &[PathBuf]) -> Result<(Listing, Blob)> {
        let listing = Walk::new(self, Listing::default(), false).run(paths);
        let blob = self.generations.put_value(&listing)?;
        Ok((listing, blob))
    }

    fn is_late(&self) -> bool {
        Instant::now() >= self.deadline
    }
}
