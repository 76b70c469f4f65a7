use std::os::unix::fs::PermissionsExt as _;
use std::process::Command;

use tempfile::TempDir;

use super::*;

struct Rig {
    root: TempDir,
    repository: PathBuf,
}

impl Rig {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let repository = root.path().canonicalize().unwrap().join("my project");
        let rig = Self { root, repository };
        for (name, text) in [("a.txt", "a\n"), ("b.txt", "b\n"), (".gitignore", ".env\n")] {
            rig.write(name, text);
        }
        rig.git("init -qb main");
        rig.git("add .");
        rig.git("commit -qm first");
        rig
    }

    fn git(&self, line: &str) -> String {
        git_in(&self.repository, line)
    }

    fn write(&self, name: &str, text: &str) {
        write(&self.repository, name, text);
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.repository.join(name)).unwrap()
    }

    fn open(&self, has_worktree: bool) -> Workspace {
        let worktree = WorktreePlan {
            path: self.root.path().join("tree"),
            branch: "king-ai/talk".into(),
            prepared: None,
        };
        let state = self.root.path().join("state");
        let plan =
            Plan { folder: self.repository.clone(), state, worktree: has_worktree.then_some(worktree) };
        Workspace::open(&plan).unwrap()
    }

    fn fingerprint(&self) -> (Vec<u8>, String, String) {
        let index = fs::read(self.repository.join(".git/index")).unwrap();
        (
            index,
            self.git("--no-optional-locks status --porcelain"),
            self.git("stash list") + &self.git("rev-parse HEAD"),
        )
    }
}

fn git_in(folder: &Path, line: &str) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=Dev", "-c", "user.email=dev@example.com"])
        .args(line.split(' '))
        .current_dir(folder);
    String::from_utf8(git.output().unwrap().stdout).unwrap()
}

fn write(folder: &Path, name: &str, text: &str) {
    fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    fs::write(folder.join(name), text).unwrap();
}

fn changed(workspace: &Workspace) -> Vec<String> {
    workspace.diff().unwrap().files.iter().map(|file| format!("{:?} {}", file.change, file.path)).collect()
}

#[test]
fn a_worktree_starts_from_the_persons_edits_and_leaves_them_alone() {
    let rig = Rig::new();
    rig.write("a.txt", "staged\n");
    rig.git("add a.txt");
    rig.write("a.txt", "edited\n");
    rig.write("新 file.txt", "new\n");
    rig.write(".env", "secret\n");
    let before = rig.fingerprint();

    let workspace = rig.open(true);
    assert_eq!(rig.fingerprint(), before);
    assert_eq!(fs::read_to_string(workspace.path().join("a.txt")).unwrap(), "edited\n");
    assert!(workspace.path().join("新 file.txt").exists() && !workspace.path().join(".env").exists());
    assert_eq!(changed(&workspace), [""; 0]);
}

#[test]
fn an_in_place_diff_shows_only_what_changed_since_the_start() {
    let rig = Rig::new();
    rig.write("a.txt", "the person's\n");
    let objects = rig.git("count-objects");
    let workspace = rig.open(false);
    rig.write("c.txt", "one\ntwo\n");
    fs::rename(rig.repository.join("b.txt"), rig.repository.join("bb.txt")).unwrap();

    assert_eq!(changed(&workspace), ["Renamed bb.txt", "Added c.txt"]);
    let added = &workspace.diff().unwrap().files[1];
    assert_eq!((added.additions, added.patch.as_deref()), (2, Some("@@ -0,0 +1,2 @@\n+one\n+two\n")));
    assert_eq!(rig.git("count-objects"), objects);
}

#[test]
fn a_merge_brings_the_agents_work_and_keeps_the_persons_uncommitted() {
    let rig = Rig::new();
    rig.write("a.txt", "unfinished\n");
    let mut workspace = rig.open(true);
    for text in ["first\n", "second\n"] {
        write(workspace.path(), "b.txt", text);
        workspace.merge("Change b").unwrap();
        assert_eq!((rig.read("a.txt"), rig.read("b.txt")), ("unfinished\n".into(), text.into()));
        assert_eq!(rig.git("status --porcelain"), " M a.txt\n");
    }
    assert!(!rig.git("log -p main").contains("unfinished"));
    assert!(matches!(workspace.merge("Again"), Err(MergeError::Nothing)));
}

#[test]
fn a_merge_waits_until_the_person_has_committed_the_same_file() {
    let rig = Rig::new();
    rig.git("config merge.autoStash true");
    rig.write("a.txt", "a\nmine\n");
    let mut workspace = rig.open(true);
    write(workspace.path(), "a.txt", "a\nmine\ntheirs\n");
    let before = rig.fingerprint();

    let refusal = workspace.merge("Add").unwrap_err().to_string();
    assert!(refusal.starts_with("you have uncommitted edits in a.txt"), "{refusal}");
    assert_eq!(rig.fingerprint(), before);
    rig.git("commit -qam mine");
    workspace.merge("Add").unwrap();
    assert_eq!(rig.read("a.txt"), "a\nmine\ntheirs\n");
}

#[test]
fn a_conflict_changes_nothing_and_can_be_settled_on_the_branch() {
    for carries_edits in [false, true] {
        let rig = Rig::new();
        if carries_edits {
            rig.write("notes.txt", "unfinished\n");
        }
        let mut workspace = rig.open(true);
        write(workspace.path(), "a.txt", "theirs\n");
        rig.write("a.txt", "mine\n");
        rig.git("commit -qam mine");
        let before = rig.fingerprint();
        assert!(
            matches!(workspace.merge("Change"), Err(MergeError::Conflict { files, .. }) if files == [Path::new("a.txt")])
        );
        assert_eq!(rig.fingerprint(), before);

        git_in(workspace.path(), "merge main");
        write(workspace.path(), "a.txt", "both\n");
        workspace.merge("Change").unwrap();
        assert_eq!(rig.read("a.txt"), "both\n");
        assert_eq!(rig.git("ls-files notes.txt"), "");
    }
}

#[test]
fn a_merge_keeps_an_ignored_file_of_the_persons() {
    let rig = Rig::new();
    rig.write(".env", "mine\n");
    let mut workspace = rig.open(true);
    write(workspace.path(), ".env", "theirs\n");
    git_in(workspace.path(), "add -f .env");
    assert!(workspace.merge("Add").is_err());
    assert_eq!(rig.read(".env"), "mine\n");
}

#[test]
fn ignored_secrets_stay_out_even_without_the_ignore_file() {
    let rig = Rig::new();
    let workspace = rig.open(true);
    write(workspace.path(), ".env", "secret\n");
    fs::remove_file(workspace.path().join(".gitignore")).unwrap();
    assert_eq!(workspace.commit("Tidy").unwrap(), [Path::new(".env")]);
    assert_eq!(rig.git("ls-tree --name-only king-ai/talk"), "a.txt\nb.txt\n");
}

#[test]
fn nothing_that_the_repository_names_is_run() {
    let rig = Rig::new();
    let (program, trace) = (rig.root.path().join("program"), rig.root.path().join("trace"));
    fs::write(&program, format!("#!/bin/sh\ntouch {}\ncat\n", trace.display())).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    for hook in ["post-checkout", "post-merge", "pre-commit", "reference-transaction", "post-index-change"] {
        fs::copy(&program, rig.repository.join(".git/hooks").join(hook)).unwrap();
    }
    rig.write(".git/info/attributes", "* diff=x merge=x\n*.key filter=x\n");
    for key in [
        "core.fsmonitor",
        "filter.x.clean",
        "filter.x.smudge",
        "diff.x.textconv",
        "merge.x.driver",
        "gpg.program",
    ] {
        rig.git(&format!("config {key} {}", program.display()));
    }
    rig.git("config commit.gpgSign true");
    rig.write("plain.key", "to be encrypted\n");

    let mut workspace = rig.open(true);
    write(workspace.path(), "b.txt", "changed\n");
    assert_eq!(changed(&workspace), ["Modified b.txt"]);
    workspace.merge("Change b").unwrap();
    assert!(!trace.exists() && !workspace.path().join("plain.key").exists());
}

#[test]
fn a_removed_worktree_comes_back_with_its_work() {
    let rig = Rig::new();
    let workspace = rig.open(true);
    write(workspace.path(), "b.txt", "work\n");
    workspace.commit("Work").unwrap();
    fs::remove_dir_all(workspace.path()).unwrap();
    assert_eq!(fs::read_to_string(rig.open(true).path().join("b.txt")).unwrap(), "work\n");
}

#[test]
fn an_empty_repository_can_be_worked_in() {
    let rig = Rig::new();
    fs::remove_dir_all(&rig.repository).unwrap();
    fs::create_dir(&rig.repository).unwrap();
    rig.git("init -q");
    let workspace = rig.open(false);
    rig.write("a.txt", "a\n");
    assert_eq!(changed(&workspace), ["Added a.txt"]);
}
