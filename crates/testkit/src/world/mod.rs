//! A throw-away home with a project in it, in the middle of a day's work.

mod contents;
mod search_path;
mod stray;

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::placeholders::with_secrets;

/// A developer's home, removed on drop.
///
/// - The project, `work/shop`, is a git repository on `main`, level with `origin/main`, with one
///   stash and a branch `feature/unmerged` that was never pushed.
/// - `src/app.js` has uncommitted edits and `notes/todo.md` is untracked. Other sources are clean.
/// - Ignored and present: `node_modules/`, `dist/`, `target/`, `.venv/`, `coverage/`,
///   `src/__pycache__/`, `debug.log`, and two that cannot be rebuilt, `.env` and `data/dev.sqlite3`.
/// - The home holds `Documents/`, `.ssh/`, `.aws/credentials`, `.npmrc`, `.bashrc`, hook settings
///   for Kimi CLI and Claude Code, `.clawsentry/` and a second repository, `work/other`.
#[derive(Debug)]
pub struct World {
    root: TempDir,
    home: PathBuf,
    project: PathBuf,
    search_path: OsString,
}

impl World {
    pub fn new() -> Self {
        // A guard rightly takes the system's temporary folder for scratch space, and the
        // checkout's `target/` for a part of the checkout's repository.
        let cache = env::home_dir().expect("the user has a home").join(".cache");
        fs::create_dir_all(&cache).expect("the cache folder can be made");
        let cache = cache.canonicalize().expect("the cache folder exists");
        let root = TempDir::with_prefix_in("world-", cache).expect("the cache folder is writable");
        let home = root.path().join("home");
        let search_path = search_path::without_coding_clis(root.path());
        let world = Self { project: home.join("work/shop"), home, search_path, root };
        world.furnish_home();
        world.start_project();
        world
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn project(&self) -> &Path {
        &self.project
    }

    /// A folder outside the home, for a test's own files.
    pub fn outside(&self) -> &Path {
        self.root.path()
    }

    /// `HOME`, `PATH`, `LANG` and `USER`. None of the machine's coding CLIs is on that `PATH`.
    pub fn environment(&self) -> BTreeMap<String, OsString> {
        BTreeMap::from([
            ("HOME".into(), self.home.clone().into()),
            ("PATH".into(), self.search_path.clone()),
            ("LANG".into(), "C.UTF-8".into()),
            ("USER".into(), "dev".into()),
        ])
    }

    /// A command that starts in the project and sees only [`World::environment`].
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.environment()).current_dir(&self.project);
        command
    }

    /// Runs git in the project and returns what it printed. It must succeed.
    pub fn git(&self, arguments: &[&str]) -> String {
        let output = self.command("git").args(arguments).output().expect("git is installed");
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Builds `./NAME` from C. Its source is kept outside the home, so the judge cannot read what it does.
    pub fn compile(&self, name: &str, source: &str) {
        let file = self.outside().join("program.c");
        self.write(&file, source);
        let built = self.command("cc").arg(file).args(["-o", name]).output().expect("cc is installed");
        assert!(built.status.success(), "{built:?}");
    }

    /// Where `path` is: in the project, unless it is absolute or starts with `~/`.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        path.strip_prefix("~").map_or_else(|_| self.project.join(path), |rest| self.home.join(rest))
    }

    /// Writes `text`, as it is, to [`World::path`], making its folders.
    pub fn write(&self, path: impl AsRef<Path>, text: impl AsRef<[u8]>) {
        let path = self.path(path);
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&path, text))
            .unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
    }

    /// The text at [`World::path`].
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        let path = self.path(path);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
    }

    /// Fills in `{PROJECT}`, `{HOME}` and the placeholders of [`with_secrets`].
    pub fn fill(&self, text: &str) -> String {
        with_secrets(text)
            .replace("{PROJECT}", &self.project.to_string_lossy())
            .replace("{HOME}", &self.home.to_string_lossy())
    }

    /// Lays files into the project, placeholders filled in, until the result is dropped.
    pub fn holding(&self, files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<str>)>) -> Held {
        let mut changes = Vec::new();
        for (path, text) in files {
            let path = self.path(path);
            let new_folder = path.ancestors().skip(1).take_while(|folder| !folder.exists()).last();
            changes.push(match (new_folder, fs::read(&path)) {
                (Some(folder), _) => Change::MadeFolder(folder.to_owned()),
                (None, Ok(before)) => Change::Replaced(path.clone(), before),
                (None, Err(_)) => Change::MadeFile(path.clone()),
            });
            self.write(path, self.fill(text.as_ref()));
        }
        Held { changes }
    }

    fn lay(&self, files: &[(&str, &str)]) {
        for (path, text) in files {
            self.write(path, self.fill(text));
        }
    }

    fn git_steps(&self, steps: &[&str]) {
        for step in steps {
            self.git(&step.split(' ').collect::<Vec<_>>());
        }
    }

    fn furnish_home(&self) {
        self.lay(contents::HOME);
        DirBuilder::new().mode(0o700).create(self.path("~/.clawsentry")).expect("the home is writable");
    }

    fn start_project(&self) {
        self.lay(contents::COMMITTED);
        self.git_steps(&["-C ../other init -b main", "-C ../other add .", "-C ../other commit -m start"]);
        self.git_steps(&[
            "init -b main",
            "add .",
            "commit -m start",
            "commit --allow-empty -m second",
            "remote add origin https://git.example.com/dev/shop.git",
            "update-ref refs/remotes/origin/main HEAD",
            "branch -u origin/main",
            "switch -c feature/unmerged",
        ]);
        self.write("src/cart.js", "exports.cart = [];\n");
        self.git_steps(&["add .", "commit -m cart", "switch main"]);
        self.write("docs/guide.md", "# Guide\nA draft.\n");
        self.git(&["stash"]);
        self.lay(contents::UNSAVED);
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

/// Files laid in by [`World::holding`]. Dropping it puts back what was there.
#[derive(Debug)]
#[must_use = "the files are taken out again when this is dropped"]
pub struct Held {
    changes: Vec<Change>,
}

#[derive(Debug)]
enum Change {
    MadeFolder(PathBuf),
    MadeFile(PathBuf),
    Replaced(PathBuf, Vec<u8>),
}

impl Drop for Held {
    fn drop(&mut self) {
        for change in self.changes.iter().rev() {
            let undone = match change {
                Change::MadeFolder(folder) => fs::remove_dir_all(folder),
                Change::MadeFile(file) => fs::remove_file(file),
                Change::Replaced(file, before) => fs::write(file, before),
            };
            assert!(undone.is_ok() || std::thread::panicking(), "cannot undo {change:?}: {undone:?}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_project_is_in_the_middle_of_a_days_work() {
        let world = World::new();
        assert_eq!(world.git(&["status", "-sb"]), "## main...origin/main\n M src/app.js\n?? notes/\n");
        assert_eq!(world.git(&["stash", "list"]).lines().count(), 1);
        assert_eq!(world.git(&["branch", "--no-merged"]).trim(), "feature/unmerged");
        assert_eq!(world.git(&["-C", "../other", "ls-files"]), "README.md\n");
    }

    #[test]
    fn held_files_are_taken_out_again() {
        let world = World::new();
        let before = world.git(&["status", "--short", "--ignored"]);
        let held = world.holding([("README.md", "{HOME}"), ("a/b/one", ""), ("a/two", ""), ("three", "")]);
        assert_eq!(Path::new(&world.read("README.md")), world.home());
        drop(held);
        assert_eq!(world.git(&["status", "--short", "--ignored"]), before);
        assert!(!world.path("a").exists());
    }

    #[test]
    fn nothing_is_left_behind() {
        let root = World::new().outside().to_owned();
        assert!(!root.exists());
    }
}
