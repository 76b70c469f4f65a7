//! Nothing hangs, damages the store, or writes outside the restored paths.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt as _;
use std::{env, fs, thread};

use kingsentry_testkit::World;
use kingsentry_undo::{Limits, Obstacle, Scope, Selection, Skip, Store};

use crate::rig::{Rig, SESSION, assert_same, call, files_in, noise, unread};

#[test]
fn any_name_comes_back() {
    let rig = Rig::new();
    for name in [b"\xd6\xd0\xce\xc4".as_slice(), b"new\nline", b":(top)dist/a", b"-rf", &[b'n'; 255]] {
        rig.world.write(rig.project.join("odd").join(OsStr::from_bytes(name)), name);
    }
    rig.round_trip("git add odd; rm -r odd");
    rig.shell("git add odd; git commit -qm odd");
    rig.round_trip("rm -rf .git odd");

    let path = rig.project.join(OsStr::from_bytes(b"odd/\xd6\xd0\xce\xc4"));
    let scope = Scope { changed: vec![path.clone()], ..Scope::default() };
    rig.undo(&rig.step(scope, || fs::remove_file(&path).unwrap()).0);
    assert!(path.exists());
}

#[test]
fn a_link_out_of_the_project_is_neither_read_nor_written_through() {
    let rig = Rig::new();
    rig.world.write("~/Documents/large", noise(1, 2_000_000));
    rig.world.write("~/Documents/todo.md", "not the project's");
    let outside = files_in(&rig.world.path("~/Documents"), &[]);
    rig.shell("ln -s ~/Documents documents; ln -s loop loop");
    rig.round_trip("rm -r notes .env; ln -s ~/Documents notes; ln -s ~/Documents/todo.md .env");
    assert!(rig.store.usage().unwrap().bytes < 1_000_000);

    // The link arrives after the call, and then after the plan.
    let id = rig.run("rm notes/todo.md");
    let (force, swap) =
        (Selection { force: true, ..Selection::default() }, "rmdir notes; ln -s ~/Documents notes");
    let early = rig.plan(&id, &force);
    rig.shell(swap);
    assert_eq!(rig.restore(rig.plan(&id, &force)).1, [("notes/todo.md".to_owned(), Obstacle::Blocked)]);
    assert_eq!(rig.restore(early).1.len(), 1);
    assert!(files_in(&rig.world.path("~/Documents"), &[]) == outside);
}

/// A hard link stands in for a file system on which both spellings are one file.
#[test]
fn a_change_of_letter_case_never_removes_the_file() {
    let rig = Rig::new();
    rig.round_trip("mv notes/todo.md notes/TODO.md");
    let id = rig.run("mv notes/todo.md notes/TODO.md");
    rig.shell("ln notes/TODO.md notes/todo.md");
    assert!(rig.plan(&id, &Selection::default()).is_empty());
}

#[test]
fn a_locked_folder_is_restored_and_never_taken_for_empty() {
    let rig = Rig::new();
    rig.round_trip("rm notes/todo.md; mkdir made; echo new > made/file; chmod 555 notes made");
    let before = rig.state();
    rig.undo(&rig.run("chmod 0 notes"));
    assert_same(&rig.state(), &before, "an unreadable folder");
}

#[test]
fn pipes_are_never_opened() {
    let rig = Rig::new();
    rig.shell("mkfifo pipe .git/commondir-pipe; mkdir inner; mkfifo inner/.git inner/.gitignore");
    rig.round_trip("rm .env");
    let env = rig.world.read(".env");
    let scope =
        Scope { changed: ["pipe", ".env"].map(|path| rig.world.path(path)).into(), ..Scope::default() };
    rig.undo(&rig.step(scope, || rig.shell("rm pipe .env; mkfifo .env")).0);
    assert_eq!(rig.world.read(".env"), env);
}

#[test]
fn a_home_is_no_project_but_named_files_in_it_are_saved() {
    let mut rig = Rig::new();
    rig.project = rig.world.home().to_owned();
    let scope = Scope { changed: vec![rig.world.path("~/.bashrc")], ..unread() };
    let failure = rig.store.checkpoint(&rig.project, scope.clone()).unwrap().failure().unwrap().to_string();
    assert!(failure.contains("holds the whole home folder"), "{failure}");

    let before = rig.world.read("~/.bashrc");
    rig.undo(&rig.step(scope, || rig.shell(": > .bashrc")).0);
    assert_eq!(rig.world.read("~/.bashrc"), before);
    let all = Scope { at_risk: vec![rig.project.clone()], ..Scope::default() };
    assert_eq!(
        rig.store.checkpoint(&rig.project, all).unwrap().unsaved(),
        [(rig.project.clone(), Skip::OverLimit)]
    );
}

#[test]
fn a_store_inside_the_project_is_not_saved_in_itself() {
    let mut rig = Rig::new();
    rig.store = Store::new(&rig.world.path("state"), rig.world.home(), Limits::default());
    let id = rig.run("rm .env");
    assert_eq!(rig.plan(&id, &Selection::default()).actions().count(), 1);
}

#[test]
fn many_calls_at_once_each_get_a_checkpoint() {
    let rig = Rig::new();
    let before = rig.state();
    let calls: Vec<_> = (0..32).map(|_| call()).collect();
    let in_parallel = |work: &(dyn Fn(&kingsentry_undo::Call) + Sync)| {
        thread::scope(|scope| calls.iter().for_each(|call| drop(scope.spawn(move || work(call)))));
    };
    in_parallel(&|call| {
        rig.store
            .begin(rig.store.checkpoint(&rig.project, unread()).unwrap(), call.clone(), &call.id)
            .unwrap();
    });
    rig.shell("rm -r src notes");
    in_parallel(&|call| rig.store.finish(SESSION, &call.id, drop).unwrap());

    let history = rig.store.history().unwrap();
    assert_eq!(history.steps().iter().filter(|step| step.loses_work()).count(), 32);
    let plan = rig.store.plan(&history.turn(&history.steps()[0]), &Selection::default()).unwrap();
    assert_eq!(rig.restore(plan).1, []);
    assert_same(&rig.state(), &before, "the turn");
}

#[test]
fn damaged_bytes_are_never_restored() {
    let rig = Rig::new();
    rig.world.write("secret.bin", noise(1, 10_000));
    let id = rig.run("rm secret.bin .env");
    for (path, (_, mut bytes)) in files_in(&rig.world.path("~/.clawsentry/undo"), &["git", "caches"]) {
        if (10_000..10_100).contains(&bytes.len()) {
            bytes[5000] ^= 1;
            fs::write(path, bytes).unwrap();
        }
    }
    let (_, left) = rig.restore(rig.plan(&id, &Selection::default()));
    assert!(matches!(&left[..], [(name, Obstacle::Failed(_))] if name == "secret.bin"), "{left:?}");
    assert!(rig.world.path(".env").exists() && !rig.world.path("secret.bin").exists());
}

#[test]
fn damage_does_not_reach_later_checkpoints() {
    let rig = Rig::new();
    let (large, env) = (noise(1, 100_000), rig.world.read(".env"));
    rig.world.write("large.bin", &large);
    let id = rig.run("rm large.bin .env");
    let lost = [&large[..64], env.as_bytes()];
    for (path, (_, bytes)) in files_in(&rig.world.path("~/.clawsentry/undo"), &["git", "caches"]) {
        if lost.iter().any(|lost| bytes.windows(12).any(|window| lost.starts_with(window))) {
            fs::write(path, b"\x01\0\0\0junk").unwrap();
        }
    }
    // A small file is mended when it is saved again, and a large one once a read has failed.
    rig.world.write(".env", &env);
    rig.round_trip("rm .env");
    assert_eq!(rig.restore(rig.plan(&id, &Selection::default())).1.len(), 1);
    assert!(rig.store.history().unwrap().failure(&rig.project).is_some());
    rig.world.write("large.bin", &large);
    rig.round_trip("rm large.bin");
}

/// The store is on a small disk of its own, so git's objects cannot be linked either.
#[test]
fn a_full_disk_is_reported_and_leaves_the_store_whole() {
    const DISK: &str = "KINGSENTRY_SMALL_DISK";
    let Some(disk) = env::var_os(DISK).map(std::path::PathBuf::from) else {
        let world = World::new();
        let mount = "mount -t tmpfs -o size=4m none \"$1\" || exit 77; shift; exec \"$@\"";
        let mut command = std::process::Command::new("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c", mount, "sh"]).arg(world.path("~/Documents"));
        command.arg(env::current_exe().unwrap()).arg("a_full_disk").env(DISK, world.path("~/Documents"));
        return match command.output() {
            Ok(output) if !output.stdout.is_empty() => {
                assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
            }
            _ => eprintln!("SKIPPED: a small disk needs a mount namespace"),
        };
    };
    let mut rig = Rig::new();
    rig.store = Store::new(&disk, rig.world.home(), Limits::default());
    let before = rig.state();
    let id = rig.run("rm -rf .git src");

    rig.world.write("large.bin", noise(1, 5_000_000));
    let failure = rig.store.checkpoint(&rig.project, unread()).unwrap().failure().unwrap().to_string();
    assert!(failure.ends_with("large.bin is not saved, because the disk is nearly full"), "{failure}");
    assert!(fs::write(disk.join("filler"), noise(2, 5_000_000)).is_err());
    rig.world.write("large.bin", "small");
    let scope = Scope { at_risk: vec![rig.world.path("large.bin")], ..unread() };
    assert!(
        rig.store.checkpoint(&rig.project, scope).map_or(true, |checkpoint| !checkpoint.unsaved().is_empty())
    );

    fs::remove_file(disk.join("filler")).unwrap();
    rig.shell("rm large.bin");
    rig.undo(&id);
    assert_same(&rig.state(), &before, "after a full disk");
}
