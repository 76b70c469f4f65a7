//! What stood at each path at one moment.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use kingsentry_messages::{Message, undo};
use serde::{Deserialize, Serialize};

use crate::content::{Content, ObjectId};
use crate::encoding;
use crate::git::Repository;
use crate::scan::Memo;

/// What stands at one path.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Node {
    #[default]
    Absent,
    Folder {
        mode: u32,
    },
    File {
        mode: u32,
        content: Content,
        /// Set if the last commit has the same bytes, which are then not in the store.
        blob: Option<ObjectId>,
    },
    Link {
        #[serde(with = "encoding::path")]
        target: PathBuf,
    },
    /// A file of git's object database. It never changes, so the store keeps a hard link to it.
    Object,
    /// Something that a tool can make again. It is not looked into.
    Output,
    /// Output too, which is known by its first bytes and so has to be read again when it changes.
    Compiled,
    /// A file that could not be saved.
    Skipped {
        size: u64,
        reason: Skip,
    },
}

/// Why something was not saved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Skip {
    TooLarge,
    /// The checkpoint has as many bytes or files as it may.
    OverLimit,
    DiskFull,
    OutOfTime,
    Unreadable,
    /// A pipe, a socket or a device, which has no contents.
    Special,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Listing {
    /// Where the scan began, in order. Their names are whole paths.
    pub(crate) roots: Vec<Entry>,
    /// In the order of their paths' bytes.
    pub(crate) folders: Vec<Folder>,
    pub(crate) repositories: Vec<Repository>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Folder {
    #[serde(with = "encoding::path")]
    pub(crate) path: PathBuf,
    /// In the order of their names.
    pub(crate) entries: Vec<Entry>,
    /// Why nothing is known of what it holds.
    pub(crate) skipped: Option<Skip>,
    #[serde(skip)]
    pub(crate) memo: Memo,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Entry {
    #[serde(with = "encoding::path")]
    pub(crate) name: OsString,
    pub(crate) node: Node,
    #[serde(skip)]
    pub(crate) memo: Memo,
}

impl Node {
    /// Whether nothing tells the two apart, wherever their bytes are kept.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File { mode, content, .. }, Self::File { mode: other_mode, content: other, .. }) => {
                (mode, content) == (other_mode, other)
            }
            (Self::Skipped { size, .. }, other) | (other, Self::Skipped { size, .. }) => {
                other.size() == Some(*size)
            }
            _ => self == other,
        }
    }

    /// `None` for what is not a file.
    pub fn size(&self) -> Option<u64> {
        match self {
            Self::File { content, .. } => Some(content.size),
            Self::Skipped { size, .. } => Some(*size),
            _ => None,
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    pub(crate) fn is_output(&self) -> bool {
        matches!(self, Self::Output | Self::Compiled)
    }

    pub(crate) fn content(&self) -> Option<Content> {
        if let Self::File { content, .. } = self { Some(*content) } else { None }
    }

    pub(crate) fn is_committed(&self) -> bool {
        matches!(self, Self::File { blob: Some(_), .. })
    }

    /// Why this could not be brought back.
    pub fn skip(&self) -> Option<Skip> {
        if let Self::Skipped { reason, .. } = self { Some(*reason) } else { None }
    }
}

impl Skip {
    pub fn message(self) -> Message {
        match self {
            Self::TooLarge => undo::too_large(),
            Self::OverLimit => undo::over_limit(),
            Self::DiskFull => undo::disk_full(),
            Self::OutOfTime => undo::out_of_time(),
            Self::Unreadable => undo::unreadable(),
            Self::Special => undo::special(),
        }
    }
}

impl Listing {
    /// `None` if the scan did not find out. A path that was skipped is not an absent one.
    pub(crate) fn get(&self, path: &Path) -> Option<&Node> {
        if let Some(root) = find(&self.roots, path.as_os_str()) {
            return root.known();
        }
        let (parent, name) = path.parent().zip(path.file_name())?;
        match self.folder(parent) {
            Some(folder) => folder.get(name),
            None => (!self.get(parent)?.is_folder()).then_some(&Node::Absent),
        }
    }

    pub(crate) fn folder(&self, path: &Path) -> Option<&Folder> {
        let index = self.folders.binary_search_by_key(&path.as_os_str(), |folder| folder.path.as_os_str());
        self.folders.get(index.ok()?)
    }

    /// Every entry that `wanted` picks, with its path.
    pub(crate) fn nodes<'a>(
        &'a self,
        wanted: impl Fn(&Node) -> bool + Copy + 'a,
    ) -> impl Iterator<Item = (PathBuf, &'a Node)> {
        let folders = self.folders.iter().map(|folder| (folder.path.as_path(), &folder.entries));
        [(Path::new(""), &self.roots)].into_iter().chain(folders).flat_map(move |(folder, entries)| {
            let entries = entries.iter().filter(move |entry| wanted(&entry.node));
            entries.map(move |entry| (folder.join(&entry.name), &entry.node))
        })
    }

    /// The files and folders whose contents were not saved.
    pub(crate) fn skipped(&self) -> impl Iterator<Item = (PathBuf, Skip)> {
        let files = self.nodes(|node| node.skip().is_some_and(|reason| reason != Skip::Special));
        let folders = self.folders.iter().filter_map(|folder| Some((folder.path.clone(), folder.skipped?)));
        files.filter_map(|(path, node)| Some((path, node.skip()?))).chain(folders)
    }
}

impl Folder {
    pub(crate) fn get(&self, name: &OsStr) -> Option<&Node> {
        if self.skipped.is_some() {
            return None;
        }
        find(&self.entries, name).map_or(Some(&Node::Absent), Entry::known)
    }
}

impl Entry {
    pub(crate) fn new(name: impl Into<OsString>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub(crate) fn known(&self) -> Option<&Node> {
        (!self.node.is_output()).then_some(&self.node)
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node && self.name == other.name
    }
}

pub(crate) fn find<'a>(entries: &'a [Entry], name: &OsStr) -> Option<&'a Entry> {
    entries.get(entries.binary_search_by_key(&name, |entry| &entry.name).ok()?)
}
