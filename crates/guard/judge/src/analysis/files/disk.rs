//! The files as the call leaves them: the real ones, under a draft of the call's own changes.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use kingsentry_shell::{Branch, Meter};

use crate::{Entry, Probe};

const MAX_LINKS: usize = 16;

pub(crate) struct Disk<'a> {
    probe: &'a dyn Probe,
    entries: RefCell<HashMap<PathBuf, Option<Entry>>>,
    /// For each path that exists, its last name as stored, where that is spelled otherwise.
    spellings: RefCell<HashMap<PathBuf, Option<OsString>>>,
    draft: BTreeMap<PathBuf, Vec<Drafted>>,
    changes_made: usize,
}

struct Drafted {
    order: usize,
    branch: Branch,
    view: View,
}

/// What is at a path, and where it came from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum View {
    Absent,
    NewDirectory,
    NewLink(PathBuf),
    /// `work` is the real file that this one carries on, if it was written over one.
    Written {
        content: Rc<str>,
        work: Option<PathBuf>,
    },
    /// What the real `path` holds. Losing a mere copy of it costs nothing.
    Real {
        path: PathBuf,
        is_copy: bool,
    },
}

/// Whether a link in the last place of a path is followed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Follow {
    Links,
    Nothing,
}

/// A path by both of its names. `~/.bashrc` is a start-up file also when it is a link to elsewhere.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Resolved {
    pub(crate) written: PathBuf,
    pub(crate) real: PathBuf,
}

impl Resolved {
    pub(crate) fn at(real: PathBuf) -> Self {
        Self { written: real.clone(), real }
    }

    pub(crate) fn join(&self, name: impl AsRef<Path>) -> Self {
        Self { written: self.written.join(&name), real: self.real.join(name) }
    }

    pub(crate) fn name(&self) -> &OsStr {
        self.real.file_name().unwrap_or_default()
    }

    /// The real path, as a word of a command.
    pub(crate) fn text(&self) -> String {
        crate::bytes::text_of_path(&self.real).into_owned()
    }

    pub(crate) fn both(&self, test: impl Fn(&Path) -> bool) -> bool {
        !self.either(|path| !test(path))
    }

    pub(crate) fn either(&self, test: impl Fn(&Path) -> bool) -> bool {
        test(&self.real) || (self.written != self.real && test(&self.written))
    }
}

impl<'a> Disk<'a> {
    pub(super) fn new(probe: &'a dyn Probe) -> Self {
        Self {
            probe,
            entries: RefCell::default(),
            spellings: RefCell::default(),
            draft: BTreeMap::new(),
            changes_made: 0,
        }
    }

    /// What is really there, whatever the call has done.
    pub(crate) fn real_entry(&self, path: &Path) -> Option<Entry> {
        if let Some(known) = self.entries.borrow().get(path) {
            return known.clone();
        }
        let entry = self.probe.entry(path);
        self.entries.borrow_mut().insert(path.to_owned(), entry.clone());
        entry
    }

    pub(crate) fn view(&self, path: &Path, meter: &Meter) -> View {
        // A removal that may not have happened must not make a later one look harmless.
        let holds = |drafted: &&Drafted| drafted.view != View::Absent || meter.is_within(drafted.branch);
        let latest = path
            .ancestors()
            .filter_map(|folder| Some((folder, self.draft.get(folder)?.iter().rev().find(holds)?)))
            .max_by_key(|(_, drafted)| drafted.order);
        match latest {
            None => View::Real { path: path.to_owned(), is_copy: false },
            Some((folder, drafted)) => match (&drafted.view, path.strip_prefix(folder)) {
                (view, _) if folder == path => view.clone(),
                (View::Real { path, is_copy }, Ok(rest)) => {
                    View::Real { path: path.join(rest), is_copy: *is_copy }
                }
                _ => View::Absent,
            },
        }
    }

    pub(crate) fn entry(&self, path: &Path, meter: &Meter) -> Option<Entry> {
        match self.view(path, meter) {
            View::Absent => None,
            View::NewDirectory => Some(Entry::Directory),
            View::NewLink(target) => Some(Entry::Link { target }),
            View::Written { content, .. } => Some(Entry::File { size: content.len() as u64 }),
            View::Real { path, .. } => self.real_entry(&path),
        }
    }

    pub(crate) fn list(&self, directory: &Path, meter: &Meter) -> Vec<OsString> {
        let mut names = match self.view(directory, meter) {
            View::Real { path, .. } => self.probe.list(&path).into_iter().map(|entry| entry.name).collect(),
            _ => Vec::new(),
        };
        let drafted = self.drafted_under(directory).filter(|path| path.parent() == Some(directory));
        for name in drafted.filter_map(|path| path.file_name()).map(OsStr::to_owned) {
            match (names.binary_search(&name), self.entry(&directory.join(&name), meter)) {
                (Err(at), Some(_)) => names.insert(at, name),
                (Ok(at), None) => _ = names.remove(at),
                _ => {}
            }
        }
        names
    }

    /// The paths below `directory` that the call has changed.
    pub(crate) fn drafted_under(&self, directory: &Path) -> impl Iterator<Item = &PathBuf> {
        let from = self.draft.range(directory.to_owned()..).map(|(path, _)| path);
        from.take_while(move |path| path.starts_with(directory)).filter(move |path| *path != directory)
    }

    pub(crate) fn set(&mut self, path: &Path, view: View, meter: &Meter) {
        self.changes_made += 1;
        let history = self.draft.entry(path.to_owned()).or_default();
        // Only a removal can fail to hold, so only it needs what came before.
        history.retain(|earlier| view == View::Absent && earlier.view != View::Absent);
        history.push(Drafted { order: self.changes_made, branch: meter.branch(), view });
    }

    pub(crate) fn changes_made(&self) -> usize {
        self.changes_made
    }

    /// Follows links and `..` as the kernel would.
    pub(crate) fn resolve(&self, path: &Path, follow: Follow, meter: &Meter) -> PathBuf {
        let mut resolved = PathBuf::from("/");
        let mut pending = path.to_owned();
        for _ in 0..MAX_LINKS {
            let Some(rest) = self.walk_to_link(&mut resolved, &pending, follow, meter) else { break };
            pending = rest;
        }
        resolved
    }

    /// git and the guard's lists know a file by one spelling, though the file system may take others.
    fn stored_name(&self, path: &Path) -> Option<OsString> {
        if let Some(known) = self.spellings.borrow().get(path) {
            return known.clone();
        }
        let name = self.real_entry(path).and_then(|_| self.probe.stored_name(path));
        self.spellings.borrow_mut().insert(path.to_owned(), name.clone());
        name
    }

    /// Extends `resolved` by `path`. At a link it stops, and returns what is left to resolve.
    fn walk_to_link(
        &self,
        resolved: &mut PathBuf,
        path: &Path,
        follow: Follow,
        meter: &Meter,
    ) -> Option<PathBuf> {
        let mut components = path.components();
        while let Some(component) = components.next() {
            match component {
                Component::ParentDir => _ = resolved.pop(),
                Component::CurDir => {}
                other => {
                    resolved.push(other);
                    let rest = components.as_path();
                    // These lead to the hook's own descriptors, not the command's.
                    let is_own = ["/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/proc"]
                        .iter()
                        .any(|place| resolved.starts_with(place));
                    if !is_own && let Some(name) = self.stored_name(resolved) {
                        resolved.set_file_name(name);
                    }
                    if !is_own
                        && (follow == Follow::Links || !rest.as_os_str().is_empty())
                        && let Some(Entry::Link { target }) = self.entry(resolved, meter)
                    {
                        resolved.pop();
                        return Some(target.join(rest));
                    }
                }
            }
        }
        None
    }
}
