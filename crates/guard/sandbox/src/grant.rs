//! What one command may do, as a difference from the default.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Every path is absolute. The default value grants nothing beyond temporary folders and tools' state.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Grant {
    /// Writable with their git folders, except for the files in them that run later, such as git's hooks.
    pub projects: Vec<PathBuf>,
    /// Writable with all that is in them, except for what is protected by a rule of its own.
    pub write: Vec<PathBuf>,
    /// May also be removed or replaced, where the rest of their folders can be kept as it is.
    pub removable: Vec<PathBuf>,
    /// Readable though they are secret. A login's first place brings the whole login.
    pub read: Vec<PathBuf>,
    /// The names of the logins that the command may use and renew.
    pub logins: Vec<String>,
    /// Folders to make first, since the kernel can only grant what exists.
    pub new_folders: Vec<PathBuf>,
    /// Empty files to make first, if the command could not make them itself.
    pub new_files: Vec<PathBuf>,
    /// The names of programs that may need a folder of their own in the home.
    pub new_tools: Vec<String>,
    pub git: GitGrant,
    /// The folders that hold programs are writable.
    pub installs_programs: bool,
    /// Further state of the guard's, which is hidden but for the projects and the writable paths in it.
    pub guarded: Vec<PathBuf>,
    /// These two outrank all of the above.
    pub read_only: Vec<PathBuf>,
    pub hide: Vec<PathBuf>,
    /// Landlock alone is used, even where a mount namespace is allowed.
    pub without_namespace: bool,
}

/// Which of a project's protected files git may replace.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GitGrant {
    /// Its own configuration.
    pub configures: bool,
    /// The project's policy and the CLIs' settings.
    pub checks_out: bool,
}

impl Grant {
    pub(crate) fn for_project(project: PathBuf) -> Self {
        Self { projects: vec![project], ..Self::default() }
    }
}
