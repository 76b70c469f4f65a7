//! What must not land, and what is left once work has landed or was discarded.

use kingsentry_messages::Language;
use kingsentry_protocol::CleanUp;

use super::*;

impl Rig {
    fn discard(&self) -> CleanUp {
        self.workspace().discard(&self.guard, Language::English)
    }

    fn copy_in(&self, pattern: &str) -> String {
        let mut warnings = String::new();
        self.workspace().copy_in(&[pattern.into()], &mut |warning| warnings += &warning.to_string()).unwrap();
        warnings
    }

    fn branches(&self) -> String {
        self.person.git("branch --format=%(refname:short)")
    }

    /// The agent writes a file in a turn of its own.
    fn work(&self, file: &str, text: &str) {
        self.agent().write(file, text);
        self.end_turn().unwrap();
    }

    fn regret(&self) {
        self.person.write("regretted.txt", "regretted\n");
        self.person.commit("regretted");
    }

    /// Takes the last commit back, and goes on.
    fn drop_last_commit(&self) {
        self.person.git("reset -q --hard HEAD~");
        self.person.write("later.txt", "later\n");
        self.person.commit("later");
    }
}

#[test]
fn a_rebase_does_not_bring_a_dropped_commit_back() {
    for is_the_start in [true, false] {
        let rig = Rig::new();
        if is_the_start {
            rig.regret();
        }
        rig.work("one.txt", "one\n");
        if !is_the_start {
            rig.regret();
            rig.agent().git("merge main");
        }
        rig.work("two.txt", "two\n");
        rig.drop_last_commit();
        rig.agent().git("rebase main");
        assert!(rig.agent().has("regretted.txt") && rig.agent().has("later.txt"));

        assert_eq!(rig.changed(), ["Added one.txt", "Added two.txt"]);
        rig.merge().unwrap();
        assert!(!rig.person.git("log -p -m main").contains("regretted"));
    }
}

#[test]
fn work_on_a_replayed_commit_is_refused_but_a_commit_may_be_picked_on_purpose() {
    let rig = Rig::new();
    rig.regret();
    rig.work("regretted.txt", "built on\n");
    rig.drop_last_commit();
    rig.agent().git("rebase main");
    assert!(matches!(rig.merge(), Err(Obstacle::Replayed { files, .. }) if files == ["regretted.txt"]));

    let rig = Rig::new();
    let agent = rig.agent();
    rig.regret();
    let lost = rig.person.git("rev-parse HEAD");
    rig.drop_last_commit();
    agent.git("merge main");
    agent.run(&["cherry-pick", lost.trim()]);
    assert_eq!(rig.changed(), ["Added regretted.txt"]);
}

#[test]
fn a_copied_file_is_never_committed_shown_or_merged() {
    let rig = Rig::new();
    rig.person.write("config/local.json", "a plain phrase\n");
    let agent = rig.agent();
    assert!(rig.copy_in("nothing/*").contains("nothing/*"));
    assert_eq!(rig.copy_in("config/*.json"), "");
    assert_eq!(agent.read("config/local.json"), "a plain phrase\n");

    agent.write("a.txt", "work\n");
    agent.git("add --all");
    assert_eq!(rig.end_turn().unwrap(), [("config/local.json".to_owned(), LeftOutReason::Secret)]);
    assert_eq!(rig.changed(), ["Modified a.txt"]);

    agent.commit("by force");
    assert!(!format!("{:?}", rig.diff()).contains("plain phrase"));
    agent.git("rm -q config/local.json");
    agent.commit("gone again");
    assert_eq!(rig.merge(), Err(Obstacle::Private { files: vec!["config/local.json".into()] }));
}

#[test]
fn a_copy_follows_no_link_of_the_branch() {
    let rig = Rig::new();
    rig.person.write("config/.env", "PORT=1\n");
    fs::create_dir(rig.beside("elsewhere")).unwrap();
    std::os::unix::fs::symlink(rig.beside("elsewhere"), rig.agent().0.join("config")).unwrap();
    rig.copy_in("**/.env");
    assert!(!rig.beside("elsewhere/.env").exists());
}

#[test]
fn a_discard_removes_worktree_and_branch_and_all_of_it_comes_back() {
    let rig = Rig::new();
    rig.work("a.txt", "committed\n");
    let agent = rig.agent();
    agent.write("b.txt", "not yet\n");
    agent.write("deep/.env", "PORT=1\n");
    let before = rig.person.fingerprint();

    let leftovers = Some(rig.beside("tree.leftovers-1").to_str().unwrap().to_owned());
    assert_eq!(rig.discard(), CleanUp::Removed { leftovers });
    assert_eq!(rig.discard(), CleanUp::Removed { leftovers: None });
    assert!(!agent.0.exists() && rig.branches() == "main\n" && rig.changed().is_empty());
    assert_eq!(rig.merge(), Ok(Merge::NothingToMerge));
    rig.person.git("reflog expire --expire=now --all");
    rig.person.git("gc --quiet --prune=now");

    rig.workspace().reopen(&[]).unwrap();
    assert_eq!(rig.changed(), ["Modified a.txt", "Modified b.txt"]);
    assert_eq!(agent.read("deep/.env"), "PORT=1\n");
    assert!(
        !rig.beside("tree.leftovers-1").exists() && rig.person.git("for-each-ref refs/king-ai").is_empty()
    );
    assert_eq!(rig.person.fingerprint().1, before.1);
}

#[test]
fn a_worktree_that_has_left_its_branch_is_kept() {
    let rig = Rig::new();
    let agent = rig.agent();
    agent.git("checkout -q --detach");
    agent.write("a.txt", "nowhere else\n");
    agent.commit("detached");
    assert!(matches!(rig.discard(), CleanUp::Kept { reason } if reason.contains("left its branch")));
    assert_eq!(agent.read("a.txt"), "nowhere else\n");
}

#[test]
fn after_a_merge_the_next_turn_starts_from_the_persons_branch_in_the_same_folder() {
    let rig = Rig::new();
    rig.person.write(".env", "PORT=1\n");
    rig.work("one.txt", "one\n");
    rig.copy_in(".env");
    rig.merge().unwrap();
    assert_eq!(rig.workspace().clean_up(Language::English), CleanUp::Removed { leftovers: None });
    assert!(!rig.beside("tree").exists() && rig.branches() == "main\n");

    rig.person.write("b.txt", "mine\n");
    rig.person.commit("mine");
    let (workspace, warnings) = rig.open(true);
    assert!(workspace.needs_set_up() && workspace.path() == rig.beside("tree") && warnings.is_empty());
    assert_eq!(rig.agent().read("b.txt"), "mine\n");
    rig.work("two.txt", "two\n");
    assert_eq!(rig.changed(), ["Added two.txt"]);
}

#[test]
fn an_edit_during_a_check_and_work_in_a_cloned_repository_outlive_the_worktree() {
    let rig = Rig::new();
    let agent = rig.agent();
    let before = rig.workspace().changes().unwrap();
    agent.write("generated.txt", "by set-up\n");
    let clone = Folder::init(agent.0.join("plugin"));
    clone.write("code.txt", "cloned\n");
    clone.commit("first");
    rig.workspace().record_set_up(&before, true).unwrap();
    clone.write("code.txt", "improved\n");
    rig.workspace().begin_check(&rig.guard).unwrap();
    agent.write("b.txt", "typed meanwhile\n");
    rig.workspace().end_check().unwrap();

    rig.discard();
    let leftovers = Folder(rig.beside("tree.leftovers-1"));
    assert_eq!(leftovers.read("b.txt") + &leftovers.read("plugin/code.txt"), "typed meanwhile\nimproved\n");
    assert!(!leftovers.has("generated.txt"));
}

#[test]
fn a_later_job_lands_after_the_earlier_one_and_finds_its_work_wherever_the_person_is() {
    let rig = Rig::new();
    let later = |name: &str| {
        let (path, base) = (rig.beside(name), Base::After(rig.root.path().join("state")));
        let worktree = Some(WorktreePlan { path, branch: name.into(), prepared: None, base });
        let plan =
            Plan { folder: rig.person.0.clone(), state: rig.beside(&format!("{name}-state")), worktree };
        Workspace::open(&plan, &mut drop).unwrap()
    };
    rig.person.git("branch other");
    rig.work("one.txt", "one\n");
    let mut second = later("second");
    Folder(second.path().into()).write("two.txt", "two\n");
    assert!(second.merge(&rig.guard).unwrap_err().to_string().contains(BRANCH));
    rig.merge().unwrap();
    rig.workspace().clean_up(Language::English);
    assert!(matches!(second.merge(&rig.guard), Ok(Merge::Merged { .. })));

    rig.person.git("checkout -q other");
    let third = later("third");
    assert!(third.path().join("one.txt").exists() && third.target() == Some("main"));
}

#[test]
fn a_check_holds_for_the_files_that_it_ran_on() {
    let rig = Rig::new();
    let agent = rig.agent();
    agent.write("a.txt", "work\n");
    rig.end_turn().unwrap();
    assert!(!rig.diff().is_checked);
    rig.workspace().begin_check(&rig.guard).unwrap();
    agent.write("report.txt", "made by the check\n");
    agent.write("b.txt", "formatted by the check\n");
    rig.workspace().end_check().unwrap();
    assert!(rig.diff().is_checked);

    agent.write("a.txt", "by hand\n");
    assert!(!rig.diff().is_checked);
    agent.write("a.txt", "work\n");
    agent.git("commit --amend --message reworded");
    assert!(rig.diff().is_checked);

    agent.write("c.txt", "by hand\n");
    rig.end_turn().unwrap();
    assert!(matches!(rig.merge(), Ok(Merge::Merged { is_checked: false, .. })));
}
