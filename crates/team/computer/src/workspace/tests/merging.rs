//! What a branch holds, and what Merge makes of it.

use super::*;

/// The agent has changed `a.txt`, and so has the person's newer commit.
fn in_conflict() -> (Rig, Folder) {
    let rig = Rig::new();
    rig.person.write("a.txt", "discarded\n");
    rig.person.write("scratch.txt", "private\n");
    let agent = rig.agent();
    agent.write("a.txt", "theirs\n");
    rig.end_turn().unwrap();
    rig.person.write("a.txt", "mine\n");
    rig.person.write("b.txt", "mine too\n");
    rig.person.git("commit -qam mine");
    (rig, agent)
}

fn files(names: &[&str]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}

#[test]
fn a_worktree_starts_from_the_last_commit_and_says_what_it_lacks() {
    let rig = Rig::new();
    rig.person.write("a.txt", "staged\n");
    rig.person.git("add a.txt");
    rig.person.write("新 notes.txt", "private\n");
    let before = rig.person.fingerprint();

    let warnings = rig.open(true).1;
    assert!(warnings.contains("uncommitted edits in a.txt, 新 notes.txt"), "{warnings}");
    assert_eq!(rig.person.fingerprint(), before);
    rig.agent().commit("Everything");
    assert_eq!(rig.person.git(&format!("rev-parse {BRANCH}")), rig.person.git("rev-parse main"));
}

#[test]
fn a_resolved_conflict_brings_only_the_agents_work() {
    let (rig, agent) = in_conflict();
    assert_eq!(rig.merge(), Err(Obstacle::Conflict { into: "main".into(), files: files(&["a.txt"]) }));

    agent.git("merge main");
    agent.write("a.txt", "both\n");
    assert_eq!(rig.changed(), ["Modified a.txt"]);
    rig.merge().unwrap();
    assert_eq!(rig.person.read("a.txt"), "both\n");
    let history = rig.person.git("log -p -m main");
    assert!(!history.contains("private") && !history.contains("discarded"), "{history}");
    assert!(history.contains(&format!("Merge branch 'main' into {BRANCH}")));
}

#[test]
fn an_unresolved_merge_is_neither_committed_nor_merged() {
    let (rig, agent) = in_conflict();
    let tip = agent.git("rev-parse HEAD");
    let (unfinished, markers) =
        (Obstacle::Unfinished { files: files(&["a.txt"]) }, Obstacle::Markers { files: files(&["a.txt"]) });
    for (step, obstacle) in [
        ("merge main", &unfinished),
        ("checkout --ours a.txt", &unfinished),
        ("checkout --merge a.txt", &unfinished),
        ("add a.txt", &markers),
    ] {
        agent.git(step);
        assert_eq!(rig.end_turn().as_ref(), Err(obstacle), "{step}");
        assert_eq!(rig.merge().as_ref(), Err(obstacle), "{step}");
        assert_eq!(agent.git("rev-parse HEAD"), tip);
    }
    agent.git("commit --no-edit");
    assert_eq!(rig.merge(), Err(markers));

    agent.git("reset --hard HEAD~");
    agent.git("rebase main");
    assert_eq!(rig.merge(), Err(unfinished));
}

#[test]
fn a_file_may_hold_markers_if_its_attributes_say_so() {
    let rig = Rig::new();
    let agent = rig.agent();
    agent.write("guide.md", "Title\n=======\n<<<<<<< ours\n>>>>>>> theirs\n");
    assert_eq!(rig.end_turn(), Err(Obstacle::Markers { files: files(&["guide.md"]) }));
    agent.write(".gitattributes", "guide.md conflict-marker-size=32\n");
    rig.merge().unwrap();
    assert!(rig.person.has("guide.md"));
}

#[test]
fn a_merge_waits_for_whatever_of_the_persons_is_in_the_way() {
    let rig = Rig::new();
    rig.person.git("config merge.autoStash true");
    let agent = rig.agent();
    for (folder, text) in [(&agent, "theirs\n"), (&rig.person, "mine\n")] {
        for file in [".env", "a.txt", "new.txt"] {
            folder.write(file, text);
        }
    }
    agent.git("add --force .env");
    agent.commit("All three");
    assert_eq!(rig.merge(), Err(Obstacle::Edited { files: files(&[".env", "a.txt", "new.txt"]) }));

    rig.person.git("stash --all");
    rig.person.git("switch -qc other");
    assert_eq!(rig.merge(), Err(Obstacle::OtherBranch { now: "other".into(), then: "main".into() }));
    rig.person.git("switch -q main");
    rig.merge().unwrap();
    assert_eq!(rig.merge(), Ok(Merge::NothingToMerge));
}

#[test]
fn a_commit_that_the_person_has_dropped_does_not_come_back() {
    let rig = Rig::new();
    rig.person.write("a.txt", "regretted\n");
    rig.person.commit("Oops");
    let agent = rig.agent();
    rig.person.git("reset --hard HEAD~");
    for text in ["first\n", "second\n"] {
        agent.write("b.txt", text);
        assert_eq!(rig.changed(), ["Modified b.txt"]);
        rig.merge().unwrap();
        agent.git("merge main");
    }
    assert!(!rig.person.git("log -p main").contains("regretted"));

    agent.write("a.txt", "built on it\n");
    let Err(Obstacle::Rewritten { base, .. }) = rig.merge() else { panic!("it was merged") };
    agent.git(&format!("rebase --onto main {base} -X theirs"));
    rig.merge().unwrap();
    assert_eq!(rig.person.read("a.txt"), "built on it\n");
    assert!(!rig.person.git("log -p main").contains("regretted"));
}

#[test]
fn work_that_is_committed_in_one_second_under_one_subject_is_no_copy() {
    let rig = Rig::new();
    rig.person.write("a.txt", "regretted\n");
    rig.person.commit("Oops");
    let agent = rig.agent();
    rig.person.git("reset --hard HEAD~");
    for text in ["first\n", "second\n"] {
        agent.write("b.txt", text);
        agent.git("commit -qam Work --date=2020-01-01T00:00:00");
        rig.merge().unwrap();
        assert_eq!(rig.person.read("b.txt"), text);
    }
}

#[test]
fn a_dropped_commit_that_an_agent_had_merged_does_not_come_back() {
    for is_turn_over in [true, false] {
        let rig = Rig::new();
        let agent = rig.agent();
        for round in ["one", "two"] {
            agent.write(&format!("work-{round}.txt"), round);
            rig.end_turn().unwrap();
            rig.person.write(&format!("private-{round}.txt"), "regretted\n");
            rig.person.write(&format!("kept-{round}.txt"), round);
            rig.person.commit("regretted");
            agent.git("merge main");
            if is_turn_over {
                rig.end_turn().unwrap();
            }
            rig.person.git(&format!("rm private-{round}.txt"));
            rig.person.git("commit --amend -m amended");
            if is_turn_over {
                rig.person.git("reflog expire --expire=now --all");
            }
        }
        assert_eq!(rig.changed(), ["Added work-one.txt", "Added work-two.txt"]);
        rig.merge().unwrap();
        assert!(!rig.person.git("log -p main").contains("regretted"));
    }
}

#[test]
fn work_can_be_merged_again_after_the_person_has_taken_a_merge_back() {
    let rig = Rig::new();
    let agent = rig.agent();
    agent.write("a.txt", "work\n");
    rig.merge().unwrap();
    agent.write("b.txt", "more\n");
    rig.end_turn().unwrap();
    rig.person.git("reset --hard HEAD~");
    assert_eq!(rig.changed(), ["Modified a.txt", "Modified b.txt"]);
}

#[test]
fn messages_describe_the_change() {
    let rig = Rig::new();
    let agent = rig.agent();
    agent.write("a.txt", "changed\n");
    agent.write("c.txt", "new\n");
    let turn = CommitContext { agent: "dev".parse().unwrap(), reply: Some("Sure!\n\nMore talk.".into()) };
    rig.workspace().commit(&rig.guard, Some(&turn)).unwrap();
    assert_eq!(agent.git("log -1 --format=%B").trim(), "Add c.txt and update a.txt\n\nSure!\n\nAgent: dev");

    (0..30).for_each(|number| agent.write(&format!("docs/page-{number:02}.md"), "text\n"));
    rig.person.git("commit --allow-empty -qm later");
    rig.merge().unwrap();
    let expected = "Merge: Add c.txt, docs/page-00.md, docs/page-01.md and change 29 more files\n\n\
                    - Add c.txt and update a.txt\n\
                    - Add docs/page-00.md, docs/page-01.md, docs/page-02.md and 27 more files";
    assert_eq!(rig.person.git("log -1 --format=%B").trim(), expected);
}

#[test]
fn what_the_set_up_command_left_stays_out_until_an_agent_changes_it() {
    let rig = Rig::new();
    let (agent, mut workspace) = (rig.agent(), rig.workspace());
    for (file, succeeded) in [("a.txt", false), ("copied.txt", true)] {
        let before = workspace.changes().unwrap();
        agent.write(file, "from set-up\n");
        workspace.record_set_up(&before, succeeded).unwrap();
    }
    let left_out = ["a.txt", "copied.txt"].map(|path| (path.to_owned(), LeftOutReason::SetUp));
    assert_eq!(rig.end_turn().unwrap(), left_out);
    agent.write("a.txt", "work\n");
    assert_eq!(rig.changed(), ["Modified a.txt"]);
}

#[test]
fn a_private_file_that_the_set_up_command_copied_stays_out_of_every_commit() {
    let rig = Rig::new();
    let (agent, mut workspace, name) = (rig.agent(), rig.workspace(), "my [own] notes.txt ");
    fs::write(rig.beside("ignore"), "*.swp").unwrap();
    rig.person.run(&["config", "core.excludesFile", rig.beside("ignore").to_str().unwrap()]);
    rig.person.write(name, "private\n");
    let before = workspace.changes().unwrap();
    agent.write(name, "private\n");
    workspace.record_set_up(&before, true).unwrap();

    for file in [name, "a.swp", "work.txt"] {
        agent.write(file, "edited\n");
    }
    let setting = format!("core.excludesFile={}", workspace.write_git_excludes().unwrap().unwrap().display());
    agent.run(&["-c", &setting, "add", "--all"]);
    agent.git("commit -qm work");
    assert_eq!(rig.changed(), ["Added work.txt"]);
}

#[test]
fn files_of_every_kind_and_name_arrive() {
    let rig = Rig::new();
    rig.person.write("folder/inner.txt", "inner\n");
    rig.person.commit("A folder");
    let agent = rig.agent();
    fs::remove_dir_all(agent.0.join("folder")).unwrap();
    fs::remove_file(agent.0.join("a.txt")).unwrap();
    let names = ["folder", "a.txt/now a folder", ":odd *name", "-n", "新\n文件"];
    for name in names {
        agent.write(name, name);
    }
    std::os::unix::fs::symlink("/nowhere", agent.0.join("link")).unwrap();
    Folder::init(agent.0.join("vendored")).write("own.txt", "its own\n");

    assert_eq!(rig.end_turn().unwrap(), [("vendored/".to_owned(), LeftOutReason::Repository)]);
    assert_eq!(rig.diff().obstacle, None);
    rig.workspace().merge(&rig.guard).unwrap();
    assert!(
        names.iter().all(|name| rig.person.read(name) == *name) && rig.person.0.join("link").is_symlink()
    );
}

#[test]
fn a_repository_without_a_commit_can_be_worked_in() {
    for has_worktree in [false, true] {
        let rig = Rig::without_commits();
        Folder(rig.open(has_worktree).0.path().to_owned()).write("a.txt", "a\n");
        assert_eq!(rig.changed(), ["Added a.txt"]);
        if has_worktree {
            rig.merge().unwrap();
            assert_eq!(rig.person.git("log --format=%s"), "Add a.txt\n");
        }
    }
}

#[test]
fn an_in_place_diff_shows_only_what_changed_since_the_start() {
    let rig = Rig::new();
    rig.person.write("a.txt", "the person's\n");
    let objects = rig.person.git("count-objects");
    rig.open(false);
    rig.person.write("c.txt", "one\ntwo\n");
    fs::rename(rig.person.0.join("b.txt"), rig.person.0.join("bb.txt")).unwrap();

    assert_eq!(rig.changed(), ["Renamed bb.txt", "Added c.txt"]);
    let added = &rig.diff().files[1];
    assert_eq!((added.additions, added.patch.as_deref()), (2, Some("@@ -0,0 +1,2 @@\n+one\n+two\n")));
    assert_eq!(rig.person.git("count-objects"), objects);
}
