//! Refs, the stash, the index and history, in every layout of a repository.

use kingsentry_undo::{Obstacle, Scope, Selection};

use crate::rig::{Rig, assert_same};

#[test]
fn a_deleted_git_folder_returns_with_branches_the_stash_and_clean_files() {
    let rig = Rig::new();
    rig.shell("git gc -q; echo staged > staged.md; git add staged.md; git tag -am first v1");
    let reflog = rig.world.git(&["reflog"]);
    rig.round_trip("rm -rf .git src docs");
    assert_eq!(rig.world.git(&["reflog"]), reflog);
    rig.world.git(&["fsck", "--no-dangling"]);
}

#[test]
fn lost_refs_and_staged_work_return_after_git_has_pruned_them() {
    let rig = Rig::new();
    rig.shell(
        "echo second >> README.md; git stash -q -- README.md; echo staged > docs/guide.md; git add docs",
    );
    let prune = "git reflog expire --expire-unreachable=now --expire=now HEAD main; git gc -q --prune=now";
    rig.round_trip(&format!(
        "git branch -qD feature/unmerged; git stash clear; git reset -q --hard HEAD~; {prune}"
    ));
    rig.round_trip("git stash drop -q 'stash@{1}'");
    rig.round_trip("rm -rf .git/objects");
}

#[test]
fn later_commits_and_stashes_are_kept() {
    let rig = Rig::new();
    let id = rig.run("git branch -qD feature/unmerged; git stash clear; git commit -qm agent --allow-empty");
    rig.shell("git commit -qm mine --allow-empty; git stash push -qm newer");
    let head = rig.world.git(&["rev-parse", "HEAD"]);
    let (_, left) = rig.restore(rig.plan(&id, &Selection::default()));
    assert!(
        matches!(&left[..], [(name, Obstacle::ChangedSince)] if name.starts_with("the branch main")),
        "{left:?}"
    );
    assert_eq!(rig.world.git(&["rev-parse", "HEAD"]), head);
    rig.world.git(&["rev-parse", "--verify", "feature/unmerged"]);
    let stash = rig.world.git(&["stash", "list"]);
    assert!(stash.lines().count() == 2 && stash.starts_with("stash@{0}: On main: newer"), "{stash}");
}

#[test]
fn history_returns_into_a_repository_that_was_made_anew() {
    let rig = Rig::new();
    let branch = rig.world.git(&["log", "feature/unmerged"]);
    let id = rig.run("rm -rf .git");
    rig.shell("git init -qb main");
    rig.restore(rig.plan(&id, &Selection::default()));
    assert_eq!(rig.world.git(&["log", "feature/unmerged"]), branch);
    assert_eq!(rig.world.git(&["stash", "list"]).lines().count(), 1);
}

#[test]
fn a_worktree_is_restored_and_its_neighbours_work_is_not() {
    let mut rig = Rig::new();
    rig.shell("git worktree add -q ../side -b side");
    rig.project = rig.world.path("~/work/side");
    rig.shell("echo note > note.md; echo staged > README.md; git add README.md");
    rig.round_trip("git commit -qm work; rm -r note.md src");
    rig.round_trip("rm -r .git src");

    let neighbour = "git commit -qm neighbour --allow-empty; git stash -q; git branch new";
    let id =
        rig.run(&format!("rm note.md; cd ../shop; {neighbour}; git merge -q --no-commit feature/unmerged"));
    let neighbours = || rig.world.git(&["rev-parse", "main", "new", "stash", "MERGE_HEAD"]);
    let before = neighbours();
    rig.undo(&id);
    assert_eq!(neighbours(), before);
}

#[test]
fn submodules_and_nested_repositories_return() {
    let rig = Rig::new();
    rig.shell("git -c protocol.file.allow=always submodule -q add ~/work/other lib; git commit -qm lib");
    rig.shell("echo edit >> lib/README.md; git clone -q ~/work/other nested; git -C nested commit -qm own --allow-empty");
    let logs = || ["lib", "nested"].map(|folder| rig.world.git(&["-C", folder, "log", "--all"]));
    let before = logs();
    rig.round_trip("rm -rf lib nested .git/modules");
    assert_eq!(logs(), before);
}

#[test]
fn a_folder_without_git_is_covered_and_a_new_repository_goes_only_whole() {
    let mut rig = Rig::new();
    rig.project = rig.world.path("~/plain");
    rig.world.write("~/plain/inner/essay.md", "words");
    rig.round_trip("rm -r inner");
    rig.round_trip("git init -q; git add .; git commit -qm first");

    let id = rig.run("git init -q; git add .; git commit -qm first");
    rig.shell("git commit -qm mine --allow-empty");
    let before = rig.state();
    assert_eq!(
        rig.restore(rig.plan(&id, &Selection::default())).1,
        [(".git/".to_owned(), Obstacle::ChangedSince)]
    );
    assert_same(&rig.state(), &before, "a repository with the person's commit");
}

#[test]
fn files_that_differ_from_their_blobs_return_as_they_were() {
    let rig = Rig::new();
    rig.shell(
        "echo '*.txt text eol=crlf' > .gitattributes; printf 'a\\r\\n' > a.txt; echo one > hidden; git add .",
    );
    rig.shell("mkdir build; echo tracked > build/make.sh; git add -f build; git commit -qm more");
    rig.shell("git update-index --assume-unchanged hidden; echo two > hidden; echo edited >> build/make.sh");
    rig.round_trip("rm -r a.txt hidden build");
}

#[test]
fn a_repository_with_sha256_ids_is_covered() {
    let mut rig = Rig::new();
    rig.project = rig.world.path("~/new");
    rig.world.write("~/new/file", "committed");
    rig.shell("git init -q --object-format=sha256; git add .; git commit -qm first; git branch other");
    rig.round_trip("git rm -q file; git branch -qD other");
    rig.round_trip("rm -rf .git file");
}

#[test]
fn a_later_commit_keeps_head_the_index_and_their_files_together() {
    for script in ["echo new > new.js; git add new.js; git commit -qm agent", "git checkout -q other"] {
        let rig = Rig::new();
        rig.shell("git switch -qc other; git rm -q README.md; git commit -qm other; git switch -q main");
        let id = rig.run(&format!("rm .env; {script}"));
        rig.shell("git commit -qm mine --allow-empty");
        let checkout = || rig.world.git(&["status", "--short", "--branch"]);
        let before = checkout();
        rig.restore(rig.plan(&id, &Selection::default()));
        assert_eq!(checkout(), before, "{script}");
        assert!(rig.world.path(".env").exists());
    }
}

#[test]
fn a_removed_worktree_returns_whole_from_outside_and_inside() {
    let mut rig = Rig::new();
    rig.shell("git worktree add -q ../side -b side; cd ../side; echo a > a; echo b > b; git add b");
    let side = rig.world.path("~/work/side");
    let status = |rig: &Rig| rig.world.git(&["-C", "../side", "status", "--short", "--branch"]);
    let before = status(&rig);
    let scope = Scope { at_risk: vec![side.clone()], changes_git: true, ..Scope::default() };
    rig.undo(&rig.step(scope, || rig.shell("git worktree remove --force ../side")).0);
    assert_eq!(status(&rig), before);
    rig.project = side;
    rig.undo(&rig.run("git worktree remove --force ."));
    assert_eq!(status(&rig), before);
}
