//! The workspace on real repositories. "The agent" is whatever a test does in the worktree.

mod fingerprints;
mod histories;
mod instructions;
mod landing;
mod merging;
mod recovery;
mod secrets;
mod tools;

use std::process::Command;

use kingsentry_pipeline::Home as GuardHome;
use kingsentry_protocol::{Diff, LeftOutReason, Merge};
use tempfile::TempDir;

use super::*;

const BRANCH: &str = "king-ai/talk";

struct Rig {
    root: TempDir,
    person: Folder,
    guard: GuardHome,
}

/// A checkout.
struct Folder(PathBuf);

impl Rig {
    fn new() -> Self {
        let rig = Self::without_commits();
        for (name, text) in [("a.txt", "a\n"), ("b.txt", "b\n"), (".gitignore", ".env\n")] {
            rig.person.write(name, text);
        }
        rig.person.commit("first");
        rig
    }

    fn without_commits() -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().canonicalize().unwrap();
        let guard = GuardHome::new(home.clone(), home.join(".clawsentry"));
        Self { root, person: Folder::init(home.join("my project")), guard }
    }

    fn beside(&self, name: &str) -> PathBuf {
        self.person.0.with_file_name(name)
    }

    /// Begins a turn. Returns the warnings too.
    fn open(&self, has_worktree: bool) -> (Workspace, String) {
        let worktree = WorktreePlan {
            path: self.beside("tree"),
            branch: BRANCH.into(),
            prepared: None,
            base: Base::Head,
        };
        let state = self.root.path().join("state");
        let plan = Plan { folder: self.person.0.clone(), state, worktree: has_worktree.then_some(worktree) };
        let mut warnings = String::new();
        (Workspace::open(&plan, &mut |warning| warnings += &warning.to_string()).unwrap(), warnings)
    }

    fn agent(&self) -> Folder {
        Folder(self.open(true).0.path().to_owned())
    }

    fn workspace(&self) -> Workspace {
        Workspace::find(&self.root.path().join("state")).unwrap().unwrap()
    }

    fn end_turn(&self) -> Result<Vec<(String, LeftOutReason)>, Obstacle> {
        let left_out = self.workspace().commit(&self.guard, None).map_err(obstacle)?;
        Ok(left_out.into_iter().map(|file| (file.path, file.reason)).collect())
    }

    fn diff(&self) -> Diff {
        self.workspace().diff(&self.guard, Detail::Patches).unwrap()
    }

    fn changed(&self) -> Vec<String> {
        self.diff().files.iter().map(|file| format!("{:?} {}", file.change, file.path)).collect()
    }

    /// Presses Merge. It has to do just what the diff showed, and leave the person's own work alone.
    #[track_caller]
    fn merge(&self) -> Result<Merge, Obstacle> {
        let (before, own_work) = (self.person.fingerprint(), self.person.uncommitted());
        let from = self.person.git("rev-parse --quiet --verify HEAD");
        let from = if from.is_empty() { self.person.git("mktree") } else { from };
        let diff = self.diff();
        let outcome = self.workspace().merge(&self.guard).map_err(obstacle);
        assert_eq!(outcome.as_ref().err(), diff.obstacle.as_ref());
        if matches!(outcome, Ok(Merge::Merged { .. })) {
            let merged = format!("diff {} HEAD", from.trim());
            let paths: Vec<_> = diff.files.iter().map(|file| file.path.as_str()).collect();
            assert_eq!(self.person.git(&format!("{merged} --name-only")).lines().collect::<Vec<_>>(), paths);
            for (path, patch) in diff.files.iter().filter_map(|file| Some((&file.path, file.patch.as_ref()?)))
            {
                assert!(self.person.git(&format!("{merged} -- {path}")).ends_with(patch), "{patch}");
            }
            assert_eq!(self.person.uncommitted(), own_work);
            assert_eq!(self.changed(), [""; 0]);
        } else {
            assert!(outcome.is_err() || diff.files.is_empty());
            assert_eq!(self.person.fingerprint(), before);
        }
        outcome
    }
}

fn obstacle(error: WorkspaceError) -> Obstacle {
    let WorkspaceError::Obstacle(obstacle) = error else { panic!("{error}") };
    obstacle
}

impl Folder {
    fn init(path: PathBuf) -> Self {
        fs::create_dir_all(&path).unwrap();
        let folder = Self(path);
        folder.git("init -qb main");
        folder
    }

    /// A failure is no error here: a merge may well end in a conflict.
    fn git(&self, line: &str) -> String {
        self.run(&line.split(' ').collect::<Vec<_>>())
    }

    fn run(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        for setting in ["user.name=Dev", "user.email=dev@example.com", "protocol.file.allow=always"] {
            git.args(["-c", setting]);
        }
        git.args(arguments).env("GIT_EDITOR", "true").current_dir(&self.0);
        String::from_utf8_lossy(&git.output().unwrap().stdout).into_owned()
    }

    fn commit(&self, subject: &str) {
        self.git("add --all");
        self.run(&["commit", "-qm", subject]);
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.0.join(name).parent().unwrap()).unwrap();
        fs::write(self.0.join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    fn has(&self, name: &str) -> bool {
        self.0.join(name).exists()
    }

    /// The staged and unstaged edits, the new files and the stashes.
    fn uncommitted(&self) -> String {
        let status = self.git("--no-optional-locks status --porcelain -z -uall --ignore-submodules");
        let files = status.split_terminator('\0').map(|line| self.0.join(line.get(3..).unwrap()));
        let texts: String = files.filter_map(|file| fs::read_to_string(file).ok()).collect();
        [status, texts, self.git("diff --cached"), self.git("stash list")].concat()
    }

    fn fingerprint(&self) -> (Option<Vec<u8>>, String, String) {
        (fs::read(self.0.join(".git/index")).ok(), self.uncommitted(), self.git("rev-parse HEAD"))
    }
}
