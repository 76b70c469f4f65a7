//! Finds the hosts that are installed, without running any of them.

use std::env;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read as _;
use std::os::unix::fs::PermissionsExt as _;
use std::path::{Path, PathBuf};

use crate::Host;

const SCRIPT_START_BYTES: u64 = 4 << 10;

/// An executable that bears the name of a host's program.
pub(crate) struct Program {
    /// With links resolved.
    pub(crate) path: PathBuf,
    /// How it starts, if it is a script.
    pub(crate) script: String,
}

impl Program {
    fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().filter(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)?;
        let mut start = Vec::new();
        // A program that can be run but not read is still installed.
        let _ = File::open(path).and_then(|file| file.take(SCRIPT_START_BYTES).read_to_end(&mut start));
        let script = if start.starts_with(b"#!") { String::from_utf8_lossy(&start) } else { "".into() };
        Some(Self { path: path.canonicalize().ok()?, script: script.into_owned() })
    }

    /// Whether its path or its script has the name of a `package`.
    pub(crate) fn mentions(&self, package: &str) -> bool {
        self.path.to_string_lossy().contains(package) || self.script.contains(package)
    }
}

impl Host {
    /// The hosts whose program is in one of the folders of `search_path`.
    pub fn discover(search_path: &OsStr, home: &Path) -> Vec<Self> {
        Self::ALL.into_iter().filter(|host| host.is_installed(search_path, home)).collect()
    }

    /// The host that the executable at `path` is.
    pub fn of_program(path: &Path, home: &Path) -> Option<Self> {
        let (name, program) = (path.file_name()?.to_str()?, Program::at(path)?);
        Self::ALL.into_iter().find(|host| {
            host.profile().footprint.programs.contains(&name) && host.may_be(name, &program, home)
        })
    }

    pub(crate) fn is_installed(self, search_path: &OsStr, home: &Path) -> bool {
        env::split_paths(search_path).any(|folder| {
            self.profile().footprint.programs.iter().any(|name| {
                Program::at(&folder.join(name)).is_some_and(|program| self.may_be(name, &program, home))
            })
        })
    }

    /// Hosts may share a program name. A version manager's shim gives nothing away, and then it is
    /// whichever of them has been used here, or else any.
    fn may_be(self, name: &str, program: &Program, home: &Path) -> bool {
        let mut namesakes =
            Self::ALL.into_iter().filter(|host| host.profile().footprint.programs.contains(&name));
        if let Some(host) = namesakes.clone().find(|host| host.adapter().recognises(program)) {
            return host == self;
        }
        let is_used = |host: Self| host.folder(home).is_dir();
        is_used(self) || !(namesakes.any(is_used) || self.adapter().shares_name_with_other_software())
    }
}
