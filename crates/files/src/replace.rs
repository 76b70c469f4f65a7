//! Replaces a file in one step, so that a reader needs no lock and a crash leaves the old contents.
//!
//! Missing folders are made. New files and folders are private.

use std::fs::{self, File};
use std::io::{self, Write as _};
use std::os::unix::fs::{MetadataExt as _, fchown};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use crate::private::{self, folder_of};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// For what must survive a power cut.
pub fn durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = draft_for(path)?;
    draft.as_file_mut().write_all(bytes)?;
    commit(draft, path)
}

/// For what matters only while this machine is up, or is written too often to wait for the disk.
pub fn unsynced(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = draft_for(path)?;
    draft.as_file_mut().write_all(bytes)?;
    draft.persist(path)?;
    Ok(())
}

/// As [`durably`], for a file that the person may have set up: it keeps its mode and its owner.
pub fn keeping_access(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let mut draft = draft_for(path)?;
    if let Ok(old) = fs::metadata(path) {
        // Only root can give a file away, and only root needs to.
        let _ = fchown(&draft, Some(old.uid()), Some(old.gid()));
        draft.as_file().set_permissions(old.permissions())?;
    }
    fill(draft.as_file_mut())?;
    commit(draft, path)
}

/// Sets the text of one of the person's files, or removes it. If `path` is a link, it stays one.
pub fn user_file(path: &Path, text: Option<&str>) -> io::Result<()> {
    let file = behind_links(path);
    match text {
        Some(text) => keeping_access(&file, |draft| draft.write_all(text.as_bytes())),
        None => fs::remove_file(file),
    }
}

/// Unlike `canonicalize`, this also follows a link whose target is yet to be made.
fn behind_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    path
}

fn draft_for(path: &Path) -> io::Result<NamedTempFile> {
    Builder::new().make_in(folder_of(path), private::create_new)
}

fn commit(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    // The file is replaced by now, and some network file systems cannot sync a folder.
    let _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
    Ok(())
}
