//! Workspaces that someone has tidied by hand, and those that 0.2.0 made.

use serde_json::json;

use super::*;

fn with_work() -> (Rig, Folder) {
    let rig = Rig::new();
    let agent = rig.agent();
    agent.write("b.txt", "work\n");
    rig.end_turn().unwrap();
    (rig, agent)
}

#[test]
fn a_removed_worktree_comes_back_with_its_work() {
    let (rig, agent) = with_work();
    fs::remove_dir_all(&agent.0).unwrap();
    assert_eq!(rig.changed(), ["Modified b.txt"]);
    assert_eq!(rig.agent().read("b.txt"), "work\n");
}

#[test]
fn without_its_worktree_and_branch_a_conversation_starts_afresh() {
    let (rig, _) = with_work();
    for step in ["worktree remove ../tree", &format!("branch -D {BRANCH}"), "gc --quiet --prune=now"] {
        rig.person.git(step);
    }
    assert_eq!(rig.merge(), Ok(Merge::NothingToMerge));
    assert!(rig.open(true).1.contains("is gone"));
    rig.agent().write("c.txt", "more\n");
    assert_eq!(rig.changed(), ["Added c.txt"]);
}

#[test]
fn a_folder_that_git_has_forgotten_is_left_as_it_is() {
    let (rig, old) = with_work();
    old.write("unsaved.txt", "kept\n");
    fs::remove_dir_all(rig.person.0.join(".git/worktrees")).unwrap();
    assert_eq!(rig.agent().read("b.txt"), "work\n");
    assert_eq!(old.read("unsaved.txt"), "kept\n");
    rig.merge().unwrap();
}

#[test]
fn a_branch_that_the_person_has_checked_out_is_not_moved_under_them() {
    let (rig, _) = with_work();
    rig.person.git("worktree remove ../tree");
    rig.person.git(&format!("switch {BRANCH}"));
    let before = rig.person.fingerprint();
    rig.agent().write("b.txt", "more work\n");
    rig.end_turn().unwrap();
    assert_eq!(rig.person.fingerprint(), before);
}

#[test]
fn a_renamed_branch_is_followed_and_another_one_is_not() {
    let (rig, agent) = with_work();
    agent.git("switch -qc elsewhere");
    assert_eq!(rig.merge(), Err(Obstacle::OffBranch { branch: BRANCH.into() }));
    agent.git(&format!("switch -q {BRANCH}"));
    agent.git("branch -m feature/b");
    assert_eq!(rig.diff().branch.unwrap(), "feature/b");
    rig.merge().unwrap();
}

#[test]
fn an_in_place_diff_outlasts_pruning() {
    let rig = Rig::new();
    rig.person.write("a.txt", "staged\n");
    rig.person.git("add a.txt");
    rig.open(false);
    rig.person.git("reset --hard");
    rig.person.git("gc --quiet --prune=now");
    assert_eq!(rig.diff().files[0].patch.as_deref(), Some("@@ -1 +1 @@\n-staged\n+a\n"));

    rig.person.write("b.txt", "amended\n");
    for step in ["commit --amend -qam first", "reflog expire --expire=now --all", "gc --quiet --prune=now"] {
        rig.person.git(step);
    }
    rig.person.write("c.txt", "new\n");
    assert!(rig.diff().is_since_last_commit);
    assert_eq!(rig.changed(), ["Added c.txt"]);
}

/// 0.2.0 began the branch with a commit of the person's edits.
fn made_by_0_2_0() -> (Rig, Folder) {
    let rig = Rig::new();
    rig.person.git(&format!("worktree add -b {BRANCH} ../tree"));
    let agent = Folder(rig.beside("tree"));
    for folder in [&rig.person, &agent] {
        folder.write("a.txt", "a\nprivate edit\n");
        folder.write("scratch.txt", "private notes\n");
    }
    agent.commit("Uncommitted edits at the start of the conversation");
    let record = json!({
        "format": 1, "origin": rig.person.0, "mode": "worktree", "root": agent.0, "folder": agent.0,
        "branch": BRANCH, "target": "main", "base": agent.git("rev-parse HEAD").trim(),
        "carriesEdits": true, "isSetUp": true,
    });
    Folder(rig.root.path().join("state")).write(RECORD, &record.to_string());
    (rig, agent)
}

#[test]
fn a_branch_of_0_2_0_loses_the_persons_edits_at_its_next_turn() {
    let (rig, agent) = made_by_0_2_0();
    agent.write("b.txt", "merged\n");
    rig.merge().unwrap();
    agent.write("c.txt", "not merged\n");
    agent.commit("Work");
    agent.write("d.txt", "not committed\n");

    assert!(rig.open(true).1.contains("now holds only the agents' work"));
    assert_eq!(rig.changed(), ["Added c.txt", "Added d.txt"]);
    rig.merge().unwrap();
    assert!(!rig.person.git("log -p --branches").contains("private"));
    assert_eq!(rig.open(true).1, "");
}

#[test]
fn work_that_builds_on_those_edits_is_merged_once_they_are_committed() {
    let (rig, agent) = made_by_0_2_0();
    agent.write("a.txt", "a\nprivate edit\nwork\n");
    agent.commit("Work");
    assert!(rig.open(true).1.contains("a push would publish them"));
    assert!(matches!(rig.merge(), Err(Obstacle::Edited { .. })));

    rig.person.write("a.txt", "a\nfurther edit\n");
    rig.person.git("commit -qam mine");
    agent.git("merge main");
    agent.write("a.txt", "a\nfurther edit\nwork\n");
    assert_eq!(rig.changed(), ["Modified a.txt"]);
    rig.merge().unwrap();
    assert!(!rig.person.git("log -p main").contains("private"));
}
