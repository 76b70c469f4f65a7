//! What comes back, and what is left alone.

use kingsentry_undo::{Diff, Obstacle, Scope, Selection};

use crate::rig::{Rig, SESSION, assert_same, call, files_in, noise, unread};

fn left(name: &str, obstacle: Obstacle) -> (String, Obstacle) {
    (name.to_owned(), obstacle)
}

#[test]
fn contents_modes_and_links_come_back() {
    let rig = Rig::new();
    rig.world.write("data/dev.sqlite3-wal", noise(1, 300_000));
    rig.shell("chmod 600 .env; chmod 750 notes; ln -s src/app.js main.js; mkdir empty");
    rig.round_trip("rm -r notes data main.js empty; : > .env; : > src/app.js; chmod 755 README.md");
    rig.round_trip(
        "rm -r notes main.js; echo file > notes; mkdir -p main.js/inner; echo new > main.js/inner/new",
    );
    rig.round_trip("cd ..; rm -rf shop; mkdir shop");
}

#[test]
fn a_checkpoint_writes_nothing_in_the_project_and_saves_no_output() {
    let rig = Rig::new();
    rig.world.write("node_modules/large/index.js", noise(1, 2_000_000));
    rig.world.write("server", [b"\x7fELF".as_slice(), &noise(2, 2_000_000)].concat());
    rig.world.write("py/pyvenv.cfg", noise(3, 2_000_000));
    rig.world.write("src/core/new.js", "a folder with the name of a core dump");
    let before = files_in(&rig.project, &[]);
    rig.run("true");
    assert!(files_in(&rig.project, &[]) == before);
    assert!(rig.store.usage().unwrap().bytes < 1_000_000);
    rig.round_trip("rm -r src/core; head -c 100 server > notes/todo.md");
}

#[test]
fn what_changed_again_is_left_alone_unless_forced() {
    let rig = Rig::new();
    let before = rig.state();
    let id = rig.run("rm notes/todo.md .env");
    rig.world.write(".env", "NEW=1\n");
    assert_eq!(rig.restore(rig.plan(&id, &Selection::default())).1, [left(".env", Obstacle::ChangedSince)]);
    assert_eq!(rig.world.read(".env"), "NEW=1\n");
    assert!(rig.world.path("notes/todo.md").exists());

    let (forced, _) = rig.restore(rig.plan(&id, &Selection { force: true, ..Selection::default() }));
    assert_same(&rig.state(), &before, "forced");
    rig.undo(&forced);
    assert_eq!(rig.world.read(".env"), "NEW=1\n");
}

#[test]
fn a_database_is_never_mixed_with_a_newer_log() {
    let rig = Rig::new();
    let before = rig.state();
    let id = rig.run(": > data/dev.sqlite3");
    rig.world.write("data/dev.sqlite3-wal", "pages of another database");
    let (_, obstacles) = rig.restore(rig.plan(&id, &Selection::default()));
    assert_eq!(
        obstacles,
        [left("data/dev.sqlite3", Obstacle::Database), left("data/dev.sqlite3-wal", Obstacle::ChangedSince)]
    );
    rig.restore(rig.plan(
        &id,
        &Selection { paths: vec![rig.world.path("data/dev.sqlite3")], force: true, ..Selection::default() },
    ));
    assert_same(&rig.state(), &before, "forced");
}

#[test]
fn named_paths_come_back_alone_whoever_removed_them() {
    let rig = Rig::new();
    let note = rig.world.read("notes/todo.md");
    let id = rig.run("rm -r notes .env");
    rig.restore(rig.plan(
        &id,
        &Selection { paths: vec![rig.world.path("notes/todo.md")], force: false, ..Selection::default() },
    ));
    assert_eq!(rig.world.read("notes/todo.md"), note);
    assert!(!rig.world.path(".env").exists());

    // A process in the background deletes a file between two calls.
    let edited = rig.world.read("src/app.js");
    rig.shell("rm src/app.js");
    let selection =
        Selection { paths: vec![rig.world.path("src/app.js")], force: true, ..Selection::default() };
    rig.restore(rig.store.history().unwrap().latest_change(&selection).unwrap().unwrap());
    assert_eq!(rig.world.read("src/app.js"), edited);
}

#[test]
fn known_targets_are_saved_also_outside_the_project_and_behind_a_link() {
    let rig = Rig::new();
    rig.shell("echo kept > ~/Documents/plan.txt; echo behind > ~/behind; ln -s ~/behind link");
    let before = files_in(rig.world.home(), &[".clawsentry"]);
    let scope = Scope {
        changed: ["link", "new/inner/file"].map(|path| rig.world.path(path)).into(),
        at_risk: vec![rig.world.path("~/Documents")],
        ..Scope::default()
    };
    let script = "rm -r ~/Documents; echo other > link; mkdir -p new/inner; echo new > new/inner/file";
    rig.undo(&rig.step(scope, || rig.shell(script)).0);
    assert!(files_in(rig.world.home(), &[".clawsentry"]) == before);
}

#[test]
fn a_turn_goes_back_whole_but_keeps_the_persons_edits() {
    let rig = Rig::new();
    rig.run("echo earlier > earlier.md");
    rig.store.begin_turn(SESSION, drop).unwrap();
    let (head, app) = (rig.world.git(&["rev-parse", "HEAD"]), rig.world.read("src/app.js"));
    rig.run("echo one >> src/app.js; echo one >> README.md");
    rig.shell("echo mine >> README.md; echo mine > mine.md");
    let last = rig.run("echo two >> src/app.js; echo two >> README.md; git commit -qm agent src/app.js");

    let history = rig.store.history().unwrap();
    let plan = rig.store.plan(&history.turn(history.find(&last)[0]), &Selection::default()).unwrap();
    assert_eq!(rig.restore(plan).1, [left("README.md", Obstacle::ChangedSince)]);
    assert_eq!((rig.world.git(&["rev-parse", "HEAD"]), rig.world.read("src/app.js")), (head, app));
    assert!(rig.world.path("earlier.md").exists() && rig.world.path("mine.md").exists());
}

#[test]
fn a_call_without_a_result_ends_at_the_next_checkpoint_or_now() {
    let rig = Rig::new();
    let begin = |script| {
        let call = call();
        let id = call.id.clone();
        rig.store.begin(rig.store.checkpoint(&rig.project, unread()).unwrap(), call, &id).unwrap();
        rig.shell(script);
        id
    };
    let (first, second) = (begin("rm .env"), begin("rm notes/todo.md"));
    let subjects = |id| -> Vec<_> {
        rig.plan(id, &Selection::default()).actions().map(|it| it.subject(&rig.project).to_string()).collect()
    };
    assert_eq!([subjects(&first), subjects(&second)], [[".env"], ["notes/todo.md"]]);

    let mut losses = 0;
    rig.store.finish_all(SESSION, |_| losses += 1).unwrap();
    rig.store.finish_all(SESSION, |_| losses += 1).unwrap();
    assert_eq!(losses, 2);
}

#[test]
fn diffs_come_from_the_store_and_from_git() {
    let rig = Rig::new();
    let id = rig.run("echo added >> README.md; printf 'a\\0b' > .env");
    let history = rig.store.history().unwrap();
    let step = history.find(&id)[0];
    let diffs: Vec<_> =
        history.changes(step).unwrap().iter().map(|it| rig.store.diff(step, it).unwrap()).collect();
    assert!(
        matches!(&diffs[..], [Diff::Binary, Diff::Text(text)] if text.ends_with("\n+added\n")),
        "{diffs:?}"
    );
    let plan = rig.plan(&id, &Selection::default());
    assert!(
        matches!(&rig.store.preview(&plan).unwrap()[1].1, Diff::Text(text) if text.ends_with("\n-added\n"))
    );
}

#[test]
fn the_only_copy_of_a_moved_file_stays() {
    let rig = Rig::new();
    rig.shell(
        "echo a > ~/a; echo b > dist/b; echo c > ~/c; touch -t 202001010000 ~/a dist/b ~/c .env notes/*",
    );
    let id = rig.run("mv ~/a dist/b .; mv ~/c README.md; mv .env env; mv notes/todo.md d; echo new > e");
    rig.world.write(".env", "in the way");
    let (_, mut obstacles) = rig.restore(rig.plan(&id, &Selection::default()));
    assert_eq!(obstacles.remove(0), left(".env", Obstacle::ChangedSince));
    assert_eq!(obstacles, ["README.md", "a", "b", "env"].map(|name| left(name, Obstacle::MovedIn)));
    assert!(!rig.world.path("d").exists() && !rig.world.path("e").exists());
}

#[test]
fn the_persons_work_after_an_interrupted_call_is_not_the_calls() {
    let (rig, call) = (Rig::new(), call());
    let id = call.id.clone();
    rig.store.begin(rig.store.checkpoint(&rig.project, unread()).unwrap(), call, &id).unwrap();
    rig.shell("echo mine > mine.md; echo mine >> README.md; rm .env; git tag mine");
    let mut losses = 0;
    rig.store.begin_turn(SESSION, |_| losses += 1).unwrap();
    assert_eq!(losses, 0);
    assert!(!rig.store.is_authored(SESSION, &rig.world.path("mine.md")));
    assert!(rig.store.history().unwrap().find(&id)[0].is_open);
    assert_eq!(
        rig.restore(rig.plan(&id, &Selection::default())).1,
        ["README.md", "mine.md", "the tag mine"].map(|name| left(name, Obstacle::MaybeYours))
    );
    assert!(rig.world.path(".env").exists());
}
