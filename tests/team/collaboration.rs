//! Several agents in one conversation. They take turns, so one script serves them all.

use kingsentry_testkit::real::{ClaudeCode, Reply, with_cli};
use serde_json::json;

use crate::rig::{EDITED, Window, items, say, shell, up};

#[test]
fn three_agents_take_a_request_to_a_merged_branch() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        let edits = rig.world.read(EDITED);
        let settings = json!({
            "title": "Greeting",
            "agents": ["planner", "dev", "reviewer"],
            "setup_command": "cp \"$KING_AI_ORIGIN/.env\" .",
        });
        let window = Window::open(&team, "work", settings);
        let worktree = rig.world.path("~/.king-ai/worktrees/greeting-work");
        shell(rig, "king-ai task create Add a greeting --assign dev --reviewer reviewer");
        say(rig, "Planned.");
        shell(rig, "king-ai task claim 1");
        rig.model.will(rig.cli.write(worktree.join("greeting.txt").to_str().unwrap(), "hello\n"));
        shell(rig, "king-ai task done 1");
        say(rig, "Built.");
        shell(rig, &format!("git -C {} show --stat && king-ai task approve 1", worktree.display()));
        say(rig, "Reviewed.");
        window.send("@planner We need a greeting");

        assert_eq!(window.message("Reviewed.")["author"]["id"], "reviewer");
        assert_eq!(window.call("tasks/list", json!({}))["tasks"][0]["state"], "done");
        assert!(rig.model.received("greeting.txt | 1 +"), "the reviewer did not see the commit");
        assert_ne!(rig.world.read(worktree.join(EDITED)), edits);
        assert!(worktree.join(".env").exists() && !rig.world.path("greeting.txt").exists());
        assert_eq!(window.changed_files(), ["greeting.txt"]);

        team.wait_for("work", |_| {
            (window.call("conversations/merge", json!({}))["type"] == "merged").then_some(())
        });
        assert_eq!(rig.world.git(&["show", "--format=", "--name-only", "main"]), "greeting.txt\n");
        assert_eq!((rig.world.read("greeting.txt"), rig.world.read(EDITED)), ("hello\n".into(), edits));
    });
}

#[test]
fn endless_talk_is_stopped() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        let window = Window::open(&team, "talk", json!({ "agents": ["dev", "reviewer"] }));
        for _ in 0..30 {
            say(rig, "@reviewer after you");
            say(rig, "@dev no, after you");
        }
        team.chat(&["--conversation", "talk", "@dev go ahead"]);

        window.wait_for("messages", |message| message["author"]["notice"]["type"] == "paused");
        let timeline = window.call("messages/list", json!({}));
        assert_eq!(
            items(&timeline["messages"])
                .iter()
                .filter(|message| message["author"]["type"] == "agent")
                .count(),
            20
        );
        assert_eq!(items(&timeline["runs"]).len(), 20);
    });
}

#[test]
fn a_small_model_chooses_who_takes_a_message_for_nobody() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        let window = Window::open(&team, "talk", json!({ "agents": ["dev", "reviewer"] }));
        let arguments = json!({ "wake": ["reviewer"], "reason": "It asks for a review." });
        rig.model.will(Reply::UseTool { name: "StructuredOutput", arguments });
        window.send("Is the last change sound?");

        assert_eq!(window.wait_for("runs", |_| true)["agent"], "reviewer");
    });
}
