//! Shows how two versions of a file differ.

use std::os::unix::ffi::OsStrExt as _;
use std::path::Path;
use std::time::Duration;

use rustix::fs::CWD;
use similar::TextDiff;

use crate::checkpoint::Snapshot;
use crate::contents::Contents;
use crate::git::Repository;
use crate::listing::Node;
use crate::scan::stat;
use crate::store::MEGABYTE;
use crate::{Action, Change, Item, Plan, Result, Step, Store};

const MAX_BYTES: u64 = MEGABYTE;
/// After this the diff is still right, but may be longer than it need be.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Diff {
    /// Unified hunks without file headers. Empty if the contents are the same.
    Text(String),
    Binary,
    /// One side is too large to show, or was not saved.
    Omitted,
}

impl Store {
    /// What `step` did to one file.
    pub fn diff(&self, step: &Step, change: &Change) -> Result<Diff> {
        let generations = self.generations()?;
        let mut repositories: Vec<Repository> = Vec::new();
        if change.before.is_committed() || change.after.is_committed() {
            for manifest in [&step.begin.before].into_iter().chain(step.end.as_ref().map(|end| &end.after)) {
                repositories.extend(Snapshot::load(&generations, manifest)?.repositories().cloned());
            }
        }
        let mut contents = Contents::new(self, &generations, &repositories);
        let sides = [&change.before, &change.after];
        between(sides, || {
            contents.prefetch(&sides.map(|node| (change.path.as_path(), node)))?;
            Ok([contents.get(&change.before)?, contents.get(&change.after)?])
        })
    }

    /// What carrying out `plan` would do to each of its files.
    pub fn preview<'a>(&self, plan: &'a Plan) -> Result<Vec<(&'a Path, Diff)>> {
        let generations = self.generations()?;
        let mut contents = Contents::new(self, &generations, &plan.repositories);
        let file = |action: &'a Action| match &action.item {
            Item::File { path, now, target } if !now.is_folder() && !target.is_folder() => {
                Some((path, now, target))
            }
            _ => None,
        };
        let files: Vec<_> = plan.actions().filter_map(file).collect();
        let mut diffs = Vec::new();
        for batch in files.chunks(64) {
            let small = batch.iter().filter(|(.., target)| target.size() <= Some(MAX_BYTES));
            contents
                .prefetch(&small.map(|(path, _, target)| (path.as_path(), *target)).collect::<Vec<_>>())?;
            for (path, now, target) in batch {
                let present = || now.content().map_or(Ok(Vec::new()), |_| stat::read(CWD, path, MAX_BYTES));
                diffs.push((
                    path.as_path(),
                    between([now, target], || Ok([present()?, contents.get(target)?]))?,
                ));
            }
        }
        Ok(diffs)
    }
}

fn between(sides: [&Node; 2], read: impl FnOnce() -> Result<[Vec<u8>; 2]>) -> Result<Diff> {
    if sides.iter().any(|node| node.skip().is_some() || node.size() > Some(MAX_BYTES)) {
        return Ok(Diff::Omitted);
    }
    let mut bytes = read()?;
    for (bytes, node) in bytes.iter_mut().zip(sides) {
        if let Node::Link { target } = node {
            *bytes = [b"-> ", target.as_os_str().as_bytes(), b"\n"].concat();
        }
    }
    if bytes.iter().any(|bytes| bytes.contains(&0)) {
        return Ok(Diff::Binary);
    }
    let [old, new] = bytes.each_ref().map(|bytes| String::from_utf8_lossy(bytes));
    Ok(Diff::Text(
        TextDiff::configure().timeout(PATIENCE).diff_lines(&*old, &*new).unified_diff().to_string(),
    ))
}
