//! The operating system's files, and the folders that every desktop has.

use std::path::Path;

use super::is_under_one_of;
use crate::words::fits_one_of;

const SYSTEM_FOLDERS: &str = "
    etc usr bin sbin lib lib32 lib64 boot var opt srv sys proc dev run snap nix System Library Applications
    private";

pub(crate) fn is_system(path: &Path) -> bool {
    is_under_one_of(path, Path::new("/"), SYSTEM_FOLDERS)
}

/// A folder without which the machine does not work.
pub(crate) fn is_system_root(path: &Path) -> bool {
    is_system(path) && path.parent() == Some(Path::new("/"))
        || ["/usr/bin", "/usr/lib", "/var/lib"].iter().any(|folder| path == Path::new(folder))
}

pub(crate) fn is_disk(path: &Path) -> bool {
    let devices = "sd* hd* vd* xvd* nvme* mmcblk* disk* rdisk* md* dm-* mapper/* zd* nbd* mem kmem port root";
    path.strip_prefix("/dev").ok().and_then(Path::to_str).is_some_and(|name| fits_one_of(name, devices))
}

pub(crate) fn is_personal_folder(path: &Path, home: &Path) -> bool {
    is_under_one_of(path, home, "Documents Desktop Downloads Pictures Photos Music Videos Movies Dropbox")
}
