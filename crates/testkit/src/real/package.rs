//! Other people's programs, pinned. `cargo xtask` installs them; tests only look them up.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs, io, iter};

use crate::World;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Registry {
    Npm,
    /// From npm, with a native program that the package's install script would put in place.
    NpmNative,
    PyPi,
}

#[derive(Debug, Clone, Copy)]
pub struct Package {
    pub registry: Registry,
    pub name: &'static str,
    pub version: &'static str,
    pub program: &'static str,
}

impl Package {
    /// Where all packages and their runtimes go: `target/tools` in the checkout.
    pub fn shelf() -> PathBuf {
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
        checkout.expect("this crate is two folders deep").join("target/tools")
    }

    pub fn folder(&self) -> PathBuf {
        let name = self.name.trim_start_matches('@').replace('/', "-");
        Self::shelf().join(format!("{name}-{}", self.version))
    }

    /// A link to the Python or Node that the package was installed with.
    pub fn runtime(&self) -> PathBuf {
        self.bin().join(match self.registry {
            Registry::Npm | Registry::NpmNative => "node",
            Registry::PyPi => "python",
        })
    }

    pub fn executable(&self) -> PathBuf {
        self.bin().join(self.program)
    }

    /// False too when the install was cut short, was moved, or has lost its runtime.
    pub fn is_installed(&self) -> bool {
        // Several checkouts can share one install through a link.
        let place = fs::read_to_string(self.receipt()).and_then(fs::canonicalize);
        let finished =
            place.is_ok_and(|place| self.folder().canonicalize().is_ok_and(|folder| folder == place));
        finished && self.executable().exists() && self.runtime().exists()
    }

    /// The last step of an install.
    pub fn mark_installed(&self) -> io::Result<()> {
        fs::write(self.receipt(), self.folder().as_os_str().as_encoded_bytes())
    }

    /// The pinned program in `world`, with itself and its runtime first on `PATH`.
    pub fn command(&self, world: &World) -> Command {
        let mut command = world.command(self.executable());
        self.put_on_path(&mut command);
        command
    }

    pub(super) fn put_on_path(&self, command: &mut Command) {
        let rest = command
            .get_envs()
            .find(|(name, _)| *name == "PATH")
            .and_then(|(_, path)| path)
            .unwrap_or_default();
        let path = env::join_paths(iter::once(self.bin()).chain(env::split_paths(rest)));
        command.env("PATH", path.expect("no folder's name holds a colon"));
        // Node would otherwise compile the whole CLI anew in each throw-away home.
        command.env("NODE_COMPILE_CACHE", Self::shelf().join("node-compile-cache"));
    }

    fn bin(&self) -> PathBuf {
        self.folder().join(match self.registry {
            Registry::Npm | Registry::NpmNative => "node_modules/.bin",
            Registry::PyPi => "bin",
        })
    }

    fn receipt(&self) -> PathBuf {
        self.folder().join("installed-at")
    }
}

impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, self.version)
    }
}
