//! Which changes count as a loss, and which files as the agent's own.

use kingsentry_undo::{Scope, Selection};

use crate::rig::{Rig, SESSION, unread};

fn lost(rig: &Rig, scope: Scope, script: &str) -> Vec<String> {
    let changes = rig.step(scope, || rig.shell(script)).1.map(|loss| loss.changes).unwrap_or_default();
    changes.iter().map(|change| kingsentry_undo::shown(&change.path, &rig.project)).collect()
}

#[test]
fn deleting_or_emptying_unsaved_work_is_noticed() {
    let rig = Rig::new();
    let script = "rm notes/todo.md README.md data/dev.sqlite3; : > .env; : > src/app.js";
    assert_eq!(lost(&rig, unread(), script), [".env", "data/dev.sqlite3", "notes/todo.md", "src/app.js"]);
    assert_eq!(lost(&rig, unread(), "rm -rf .git"), [".git"]);
}

#[test]
fn ordinary_work_is_not() {
    let rig = Rig::new();
    rig.world.write("data/dev.sqlite3-wal", "pages");
    for script in [
        "sed -i.orig 's/ /  /g' src/app.js; echo more >> notes/todo.md",
        "rm -r dist node_modules debug.log docs",
        "mv notes drafts",
        "rm data/dev.sqlite3-wal",
        "echo made > scratch-1; echo generated > README.md",
        "rm scratch-1; : > README.md",
    ] {
        assert_eq!(lost(&rig, unread(), script), [""; 0], "{script}");
    }
    let approved = Scope { at_risk: vec![rig.world.path(".env")], ..unread() };
    assert_eq!(lost(&rig, approved, "rm .env"), [""; 0]);
}

#[test]
fn a_program_owns_what_it_made_or_changed_from_clean_until_someone_edits_it() {
    let rig = Rig::new();
    rig.run(
        "echo x > made; echo x > edited; echo x >> README.md; echo x >> src/app.js; mv notes/todo.md moved",
    );
    rig.world.write("edited", "by the person");
    let is_own = |session, path| rig.store.is_authored(session, &rig.world.path(path));
    let own = ["made", "README.md", "edited", "src/app.js", "moved"].map(|path| is_own(SESSION, path));
    assert_eq!(own, [true, true, false, false, false]);
    assert!(!is_own("another", "made"));
}

#[test]
fn a_plain_undo_passes_over_ordinary_work_and_then_goes_further_back() {
    let rig = Rig::new();
    let latest = || rig.store.history().unwrap().latest_loss(false).unwrap();
    rig.run("echo more >> src/app.js");
    assert!(latest().is_none());

    let overwritten = rig.run("echo generated > notes/todo.md");
    let deleted = rig.run("rm .env");
    let tidied = rig.run("rm README.md");
    rig.run("echo more >> src/app.js");
    for id in [deleted, overwritten, tidied] {
        assert_eq!(latest().unwrap().calls[0].id, id);
        rig.restore(rig.plan(&id, &Selection::default()));
    }
    assert!(latest().is_none());
}

#[test]
fn force_finishes_a_partial_restore_before_it_goes_further_back() {
    let rig = Rig::new();
    let latest = |force| rig.store.history().unwrap().latest_loss(force).unwrap().unwrap();
    let (older, newer) = (rig.run("rm data/dev.sqlite3"), rig.run("rm .env notes/todo.md"));
    rig.world.write(".env", "NEW=1");
    rig.restore(latest(false));
    assert_eq!([&latest(true).calls[0].id, &latest(false).calls[0].id], [&newer, &older]);
    rig.undo(&older);
    assert_eq!(latest(false).calls[0].id, newer);
}
