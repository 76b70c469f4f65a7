//! The store stays small and private, and says what it left out.

use std::fs;
use std::time::Duration;

use kingsentry_undo::{Limits, Obstacle, Scope, Selection, Skip};

use crate::rig::{Rig, files_in, noise, store_in, unread};

const MEGABYTE: usize = 1 << 20;

#[test]
fn a_file_that_is_too_large_is_named_and_never_taken_for_absent() {
    let rig = Rig::with(Limits { file_bytes: 100_000, ..Limits::default() });
    let large = rig.world.path("data/large.bin");
    rig.world.write(&large, noise(1, 100_001));
    let scope = Scope { at_risk: vec![rig.world.path("data")], ..Scope::default() };
    assert_eq!(
        rig.store.checkpoint(&rig.project, scope).unwrap().unsaved(),
        [(large.clone(), Skip::TooLarge)]
    );

    let id = rig.run("echo small > data/large.bin; head -c 100001 /dev/zero > .env");
    assert_eq!(
        rig.store.history().unwrap().skipped(&rig.project).unwrap(),
        [(large.clone(), Skip::TooLarge)]
    );
    let (_, left) = rig.restore(rig.plan(&id, &Selection { force: true, ..Selection::default() }));
    let obstacles: Vec<_> = left.into_iter().map(|(_, obstacle)| obstacle).collect();
    assert_eq!(obstacles, [Obstacle::Irreplaceable(Skip::TooLarge), Obstacle::NotSaved(Skip::TooLarge)]);
    assert!(large.exists());
}

#[test]
fn the_total_holds_and_the_latest_checkpoint_is_whole() {
    let total = 4 * MEGABYTE as u64;
    let rig = Rig::with(Limits { total_bytes: total, ..Limits::default() });
    rig.world.write("data/over.bin", noise(0, MEGABYTE));
    for round in 1..20 {
        rig.step(unread(), || rig.world.write("data/dev.sqlite3", noise(round, MEGABYTE / 4)));
        assert!(rig.store.usage().unwrap().bytes <= total, "round {round}");
    }
    let history = rig.store.history().unwrap();
    assert!(history.steps().len() < 19);
    assert_eq!(history.skipped(&rig.project).unwrap(), [(rig.world.path("data/over.bin"), Skip::OverLimit)]);
    rig.round_trip("rm -rf .git src notes .env data/dev.sqlite3");
}

#[test]
fn a_deleted_history_that_is_over_the_total_is_not_pruned_at_once() {
    let rig = Rig::with(Limits { total_bytes: 4 * MEGABYTE as u64, ..Limits::default() });
    rig.world.write("old.bin", noise(0, 5 * MEGABYTE));
    rig.shell("git add old.bin; git commit -qm add; git rm -q old.bin; git commit -qm remove");
    let id = rig.run("rm -rf .git; head -c 600000 /dev/urandom > new.bin");
    rig.run("true");
    rig.undo(&id);
    rig.world.git(&["fsck", "--no-dangling"]);
}

#[test]
fn a_small_change_to_a_large_file_adds_little() {
    let rig = Rig::new();
    let mut database = noise(1, MEGABYTE);
    rig.step(unread(), || rig.world.write("data/dev.sqlite3", &database));
    let before = rig.store.usage().unwrap().bytes;
    database[500_000] ^= 1;
    rig.step(unread(), || rig.world.write("data/dev.sqlite3", &database));
    assert!(rig.store.usage().unwrap().bytes - before < 64 * 1024);
}

#[test]
fn old_generations_go_but_a_wrong_clock_spares_the_newest() {
    let rig = Rig::new();
    let generations = rig.world.path("~/.clawsentry/undo/v1/generations");
    let age_all = || {
        for entry in fs::read_dir(&generations).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            fs::rename(entry.path(), generations.join(format!("{}-1000", name.split('-').next().unwrap())))
                .unwrap();
        }
    };
    let ids =
        || -> Vec<_> { rig.store.history().unwrap().steps().iter().map(|it| it.call().id.clone()).collect() };
    rig.run("true");
    age_all();
    let second = rig.run("true");
    age_all();
    let third = rig.run("rm -rf .git notes");
    assert_eq!(ids(), [second, third.clone()]);

    rig.store.prune().unwrap();
    assert_eq!(ids(), std::slice::from_ref(&third));
    rig.undo(&third);
    rig.world.git(&["fsck", "--no-dangling"]);
    rig.store.clear().unwrap();
    assert_eq!((ids().len(), rig.store.usage().unwrap().bytes), (0, 0));
}

#[test]
fn only_the_owner_can_enter_the_store() {
    let rig = Rig::new();
    rig.run("rm .env");
    let files = files_in(&rig.world.path("~/.clawsentry/undo"), &[]);
    // A link to one of git's objects has that object's mode, inside a private folder.
    let open =
        files.iter().filter(|(path, (mode, _))| mode & 0o77 != 0 && (path.is_dir() || mode & 0o200 != 0));
    assert_eq!(open.map(|(path, _)| path).collect::<Vec<_>>(), [""; 0].map(std::path::Path::new));
}

#[test]
fn a_checkpoint_that_runs_out_of_time_says_so() {
    let rig = Rig::new();
    let hurried = store_in(rig.world.home(), Limits { time: Duration::ZERO, ..Limits::default() });
    let failure = hurried.checkpoint(&rig.project, unread()).unwrap().failure().unwrap().to_string();
    assert!(failure.ends_with("the checkpoint ran out of time"), "{failure}");
    rig.round_trip("rm -r src notes");
}
