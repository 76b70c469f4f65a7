use std::path::{Component, Path, PathBuf};

use crate::Hole;

/// Removes `.` and `..` by the text alone, as `cd` does. What lies above a hole stays unknown.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    let mut has_hole = false;
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if has_hole => {
                normal = Hole::Unknown.text().into();
            }
            Component::ParentDir => _ = normal.pop(),
            other => {
                has_hole |= other.as_os_str().to_str().is_some_and(Hole::any_in);
                normal.push(other);
            }
        }
    }
    normal
}

/// `path` as seen from `directory`. A path that starts with a hole may itself be absolute.
pub fn absolute(directory: &str, path: &str) -> String {
    if path.is_empty() || path.starts_with('/') || path.starts_with(Hole::is_hole) {
        path.to_owned()
    } else {
        format!("{}/{path}", directory.trim_end_matches('/'))
    }
}
