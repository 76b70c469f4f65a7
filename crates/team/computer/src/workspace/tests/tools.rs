//! Submodules, Git LFS, old gits, and the programs that a repository's settings name.

use std::os::unix::fs::PermissionsExt as _;

use super::*;

fn with_submodule() -> Rig {
    let rig = Rig::new();
    let library = Folder::init(rig.beside("library"));
    library.write("lib.txt", "one\n");
    library.commit("one");
    rig.person.git("submodule add ../library lib");
    rig.person.commit("Add the library");
    // Nothing is fetched from where the submodule came from.
    fs::rename(&library.0, rig.beside("unreachable")).unwrap();
    rig
}

#[test]
fn work_in_a_submodule_is_merged_and_kept_until_it_is() {
    let rig = with_submodule();
    let (agent, repository) = (rig.agent(), Repository::around(&rig.person.0).unwrap());
    let (library, checkout) = (Folder(agent.0.join("lib")), rig.workspace().checkout().unwrap());
    assert_eq!(library.read("lib.txt"), "one\n");
    assert_eq!(library.git("remote get-url origin").trim(), rig.beside("library").to_str().unwrap());

    library.write("lib.txt", "two\n");
    assert_eq!(rig.end_turn().unwrap(), [("lib".to_owned(), LeftOutReason::Submodule)]);
    let kept = repository.check_removal(&checkout, None).unwrap_err();
    assert_eq!(kept.to_string(), "it has uncommitted changes in lib/lib.txt");
    library.commit("two");
    agent.git("add lib");
    assert_eq!(rig.end_turn().unwrap(), []);
    assert!(matches!(repository.check_removal(&checkout, None), Err(Keep::Submodule(_))));

    rig.merge().unwrap();
    repository.check_removal(&checkout, None).unwrap();
    repository.remove(&checkout).unwrap();
    rig.person.git("submodule update");
    assert_eq!(rig.person.read("lib/lib.txt"), "two\n");
}

#[test]
fn a_submodule_that_has_fallen_behind_is_not_moved_back() {
    let rig = with_submodule();
    let agent = rig.agent();
    rig.person.git("-C lib commit --allow-empty -qm two");
    rig.person.commit("Move the library");
    agent.git("merge main");
    agent.write("b.txt", "work\n");
    assert_eq!(rig.changed(), ["Modified b.txt"]);
}

#[test]
fn large_files_go_through_lfs() {
    let rig = Rig::new();
    if rig.person.git("lfs version").is_empty() {
        return println!("SKIPPED: git-lfs is not installed");
    }
    rig.person.git("lfs install --local");
    rig.person.git("lfs track *.bin");
    rig.person.write("old.bin", "old data\n");
    rig.person.commit("Data");
    let agent = rig.agent();
    assert_eq!(agent.read("old.bin"), "old data\n");
    agent.write("new.bin", "new data\n");
    rig.merge().unwrap();
    assert_eq!(rig.person.read("new.bin"), "new data\n");
    assert!(rig.person.git("show main:new.bin").starts_with("version https://git-lfs"));
}

#[test]
fn a_git_that_cannot_merge_is_named_before_work_begins() {
    for version in ["2.38.0", "2.39.5 (Apple Git-154)", "3.0.0.rc1"] {
        worktree::check_version(&format!("git version {version}")).unwrap();
    }
    let error = worktree::check_version("git version 2.34.1").unwrap_err();
    assert!(error.to_string().contains("git 2.38 or later, and this is 2.34.1"));
}

#[test]
fn nothing_that_the_repository_names_is_run() {
    let rig = with_submodule();
    let (program, trace) = (rig.beside("program"), rig.beside("trace"));
    fs::write(&program, format!("#!/bin/sh\ntouch {}\ncat\n", trace.display())).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    for hook in ["post-checkout", "post-merge", "pre-commit", "reference-transaction", "post-index-change"] {
        fs::copy(&program, rig.person.0.join(".git/hooks").join(hook)).unwrap();
    }
    rig.person.write(".git/info/attributes", "* diff=x merge=x\n*.enc filter=x\n");
    for key in [
        "core.fsmonitor",
        "filter.x.clean",
        "filter.x.smudge",
        "diff.x.textconv",
        "merge.x.driver",
        "gpg.program",
    ] {
        rig.person.git(&format!("config {key} {}", program.display()));
    }
    rig.person.git("config commit.gpgSign true");

    let agent = rig.agent();
    agent.git(&format!("-C lib config filter.y.clean {}", program.display()));
    agent.write("lib/.git/info/attributes", "* filter=y\n");
    for file in ["b.txt", "plain.enc", "lib/lib.txt"] {
        agent.write(file, "new\n");
    }
    assert_eq!(rig.changed(), ["Modified b.txt"]);
    rig.workspace().merge(&rig.guard).unwrap();
    assert!(!trace.exists() && rig.person.read("b.txt") == "new\n" && !rig.person.has("plain.enc"));
}
