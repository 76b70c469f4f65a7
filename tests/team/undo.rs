//! "Undo this turn", in place and in a worktree.

use kingsentry_testkit::real::{ClaudeCode, with_cli};
use serde_json::{Value, json};

use crate::rig::{EDITED, Window, items, say, shell, up};

fn undo(window: &Window<'_>, reply: &str, dry_run: bool) -> Value {
    window
        .call("runs/undo", json!({ "run": window.message(reply)["run"], "options": { "dry_run": dry_run } }))
}

#[test]
fn a_loss_in_place_is_told_and_its_turn_is_undone_without_the_persons_edits() {
    with_cli(&ClaudeCode, |rig| {
        let world = &rig.world;
        world.compile("tidy", "#include <unistd.h>\nint main(void) { return unlink(\".env\"); }\n");
        let (team, before) = (up(rig), [world.read(".env"), world.read(EDITED)]);
        let window = Window::open(&team, "talk", json!({}));
        shell(rig, "./tidy");
        shell(rig, "echo more >> src/app.js; echo more >> README.md");
        say(rig, "Tidied.");
        say(rig, "I lost a file.");
        window.send("Tidy up");
        let run = window.message("I lost a file.")["run"].clone();
        assert!(rig.model.received("Work was lost"));
        let warnings = window.wait_for("runs", |it| it["id"] == run)["warnings"].to_string();
        assert!(warnings.contains("unsaved work: .env"), "{warnings}");

        world.write("README.md", "mine");
        assert_eq!(items(&undo(&window, "I lost a file.", true)["actions"]).len(), 3);
        assert!(!world.path(".env").exists());
        let done = undo(&window, "I lost a file.", false);
        assert_eq!(done["actions"][0]["obstacle"], "it has changed again since");
        assert_eq!([world.read(".env"), world.read(EDITED)], before);
        assert_eq!(world.read("README.md"), "mine");

        say(rig, "Understood.");
        window.send("Go on");
        window.message("Understood.");
        assert!(rig.model.received("undid a turn of @dev"));
    });
}

#[test]
fn an_earlier_turn_in_a_worktree_is_undone_by_a_new_commit() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        let window = Window::open(&team, "talk", json!({ "isolation": "worktree", "title": "Job" }));
        for (command, reply) in
            [("echo 1 > one.txt; git add one.txt; git commit -m one", "One."), ("echo 2 > two.txt", "Two.")]
        {
            shell(rig, command);
            say(rig, reply);
            window.send("Make a file");
            window.message(reply);
        }

        let done = undo(&window, "One.", false);
        assert_eq!((&done["is_done"], &done["action_count"]), (&json!(true), &json!(1)), "{done}");
        assert_eq!(window.changed_files(), ["two.txt"]);
        assert_eq!(rig.world.git(&["rev-list", "--count", "main..king-ai/job-talk"]), "3\n");
    });
}
