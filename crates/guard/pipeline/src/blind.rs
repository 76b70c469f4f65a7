//! A probe that shows the judge where files are and not what is in them.

use std::path::{Path, PathBuf};

use kingsentry_judge::{Change, Entry, Kept, Probe, References, Scope, Tips};
use kingsentry_probe::SystemProbe;

/// The judge lets an agent read a secret file that is absent or looks harmless. Through this probe
/// it has to assume the worst, and so tells which files are secret by their place alone.
pub(crate) struct BlindProbe<'a> {
    system: SystemProbe,
    /// Files that are about to be written.
    coming: &'a [String],
}

impl<'a> BlindProbe<'a> {
    pub(crate) fn new(coming: &'a [String]) -> Self {
        Self { system: SystemProbe::start(), coming }
    }
}

impl Probe for BlindProbe<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        self.system.variable(name)
    }

    fn variable_names(&self) -> Vec<String> {
        self.system.variable_names()
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        // By name, since the judge resolves links and `..` before it asks.
        let is_coming = || self.coming.iter().any(|file| Path::new(file).file_name() == path.file_name());
        self.system.entry(path).or_else(|| is_coming().then_some(Entry::File { size: 1 }))
    }

    fn list(&self, directory: &Path) -> Vec<String> {
        self.system.list(directory)
    }

    fn read(&self, _path: &Path, _limit: usize) -> Option<String> {
        None
    }

    fn changes(&self, _repository: &Path, _paths: &[PathBuf], _scope: Scope) -> Option<Vec<Change>> {
        None
    }

    fn tracked_files(&self, _repository: &Path, _under: &Path) -> Option<Vec<PathBuf>> {
        None
    }

    fn commits_only_in(&self, _repository: &Path, _tips: &Tips<'_>, _kept: Kept) -> Option<usize> {
        None
    }

    fn references(&self, _repository: &Path) -> Option<References> {
        None
    }
}
