//! A throw-away home, in which `clawsentry` is installed and nothing else.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt as _;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const CONFIG: &str = ".kimi/config.toml";
pub(crate) const INSTALLED: &str = "bin/clawsentry";
pub(crate) const SET_UP: &str = "init kimi-cli --setup";

pub(crate) struct Machine {
    _folder: TempDir,
    pub(crate) home: PathBuf,
}

impl Machine {
    pub(crate) fn new() -> Self {
        // On the program's own file system, so that installing it can be a hard link: a copy that
        // was open for writing while another test forked could not be run.
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let machine = Self { home: folder.path().canonicalize().unwrap().join("home/dev"), _folder: folder };
        machine.install(INSTALLED);
        machine
    }

    /// A path under the home, whose folder exists.
    pub(crate) fn place(&self, path: &str) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    /// Puts the guard at `path`, with its tools beside it.
    pub(crate) fn install(&self, path: &str) {
        let tools = self.place(path).with_file_name("clawsentry-tools");
        if !tools.exists() {
            fs::hard_link(env!("CARGO_BIN_EXE_clawsentry-tools"), tools).unwrap();
        }
        fs::hard_link(env!("CARGO_BIN_EXE_clawsentry"), self.place(path)).unwrap();
    }

    /// Puts a shell script at `path`, in place of whatever was there.
    pub(crate) fn script(&self, path: &str, body: &str) {
        let _ = fs::remove_file(self.place(path));
        let mut write = self.command("/bin/sh");
        write.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0""#, path, body]).assert().success();
        fs::set_permissions(self.place(path), Permissions::from_mode(0o755)).unwrap();
    }

    pub(crate) fn write(&self, path: &str, text: &str) {
        fs::write(self.place(path), text).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.home.join(path)).unwrap()
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.home.join(path).exists()
    }

    pub(crate) fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(self.home.join(program));
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", self.home.join("bin"))
            .current_dir(&self.home);
        command
    }

    pub(crate) fn clawsentry(&self, arguments: &str) -> Command {
        let mut command = self.command(INSTALLED);
        command.args(arguments.split(' '));
        command
    }

    /// Runs `clawsentry`, which must succeed, and returns what it printed.
    pub(crate) fn run(&self, arguments: &str) -> String {
        printed(&mut self.clawsentry(arguments))
    }

    pub(crate) fn status(&self) -> Value {
        serde_json::from_str(&self.run("integrations status --json")).unwrap()
    }

    /// Kimi CLI's tool gate as it is configured, started as Kimi starts it, with a bare `PATH`.
    pub(crate) fn hook(&self) -> Command {
        let config: Value = toml::from_str(&self.read(CONFIG)).unwrap();
        let mut shell = self.command("/bin/sh");
        shell.env("PATH", "/nonexistent").args(["-c", config["hooks"][0]["command"].as_str().unwrap()]);
        shell
    }
}

pub(crate) fn printed(command: &mut Command) -> String {
    String::from_utf8_lossy(&command.assert().success().get_output().stdout).into_owned()
}

/// What a command that must fail gives as the cause.
pub(crate) fn complaint(command: &mut Command) -> String {
    String::from_utf8_lossy(&command.assert().failure().get_output().stderr).into_owned()
}
