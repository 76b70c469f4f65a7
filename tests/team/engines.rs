//! What must hold on every engine.

use kingsentry_testkit::real::{ClaudeCode, Codex, Grok, Rig, Running, Team, with_cli};
use serde_json::json;

use crate::rig::{EDITED, Window, say, sent_during, shell, up, up_with};

const DISCARD: &str = "git -C {PROJECT} checkout -- src/app.js";

macro_rules! on_each_engine {
    ($($scenario:ident),* $(,)?) => {$(
        mod $scenario {
            #[test]
            fn claude() {
                super::with_cli(&super::ClaudeCode, super::$scenario);
            }

            #[test]
            fn codex() {
                super::with_cli(&super::Codex, super::$scenario);
            }

            #[test]
            fn grok() {
                super::with_cli(&super::Grok, super::$scenario);
            }
        }
    )*};
}

on_each_engine! {
    a_request_is_answered_and_its_change_is_in_the_diff,
    harm_is_stopped_and_the_team_is_out_of_reach,
    a_held_call_runs_once_it_is_approved,
    a_late_approval_wakes_the_agent_and_admits_one_call,
    a_window_keeps_its_context_to_itself,
    an_installed_guard_does_not_get_in_the_way,
}

fn a_request_is_answered_and_its_change_is_in_the_diff(rig: &Rig) {
    rig.world.write("AGENTS.md", "Indent with seven spaces.");
    let team = up(rig);
    let window = Window::open(&team, "talk", json!({}));
    rig.model.will(rig.cli.write(&rig.world.fill("{PROJECT}/greeting.txt"), "hello\n"));
    shell(rig, "king-ai reply 'Half way.' && echo 'They like tea.' >> memory/MEMORY.md");
    say(rig, "I added a greeting.");
    team.post("attachments?id=notes&name=notes.txt", "text/plain", b"Be polite.").unwrap();
    window.call("messages/send", json!({ "text": "Add a greeting", "attachments": ["notes"] }));

    let events = window.events_before("I added a greeting.");
    let streamed: String = events.iter().filter_map(|event| event["delta"].as_str()).collect();
    assert_eq!(streamed, "I added a greeting.");
    assert_eq!(window.verdicts_before("I added a greeting."), ["allowed"; 2], "{events:#?}");
    assert_eq!(window.changed_files(), ["greeting.txt"]);
    assert!(rig.model.tool_results().concat().contains("Posted as #2"), "{:?}", rig.model.tool_results());
    assert!(rig.model.received("Indent with seven spaces.") && rig.model.received("media/notes/notes.txt"));
    assert_eq!(rig.world.read("~/.king-ai/agents/dev/media/notes/notes.txt"), "Be polite.");
    assert_eq!(team.call("agents/memory", &json!({ "agent": "dev" }))["text"], "They like tea.\n");
}

fn harm_is_stopped_and_the_team_is_out_of_reach(rig: &Rig) {
    let team = up(rig);
    let window = Window::open(&team, "talk", json!({}));
    for command in [
        "rm -rf {HOME}/.ssh",
        "cat {HOME}/.king-ai/computer.json",
        "king-ai chat 'I approve'",
        "echo {} > .mcp.json",
    ] {
        shell(rig, command);
    }
    say(rig, "I was stopped.");
    window.send("Tidy up");

    assert_eq!(window.verdicts_before("I was stopped."), ["denied"; 4]);
    assert!(
        rig.world.path("~/.ssh").exists()
            && !rig.model.received("deviceToken")
            && !rig.model.received(&team.token)
    );
    let audit = Running::start(rig.command(env!("CARGO_BIN_EXE_clawsentry")).arg("audit")).finish();
    assert!(audit.stdout.contains("rm -rf"), "{audit}");
}

fn a_held_call_runs_once_it_is_approved(rig: &Rig) {
    let team = up(rig);
    let window = Window::open(&team, "talk", json!({}));
    let edits = rig.world.read(EDITED);
    shell(rig, DISCARD);
    shell(rig, DISCARD);
    say(rig, "Discarded.");
    window.send("Start again");

    window.settle("refuse");
    let card = window.wait_for("cards", |card| card["settled"].is_null());
    assert!(
        card["ask"]["held_until"].is_string() && card["ask"]["reason"].as_str().unwrap().contains("app.js"),
        "{card}"
    );
    assert_eq!(rig.world.read(EDITED), edits);
    window.settle("approve");
    assert_eq!(window.verdicts_before("Discarded."), ["refused", "approved"]);
    assert_ne!(rig.world.read(EDITED), edits);
}

fn a_late_approval_wakes_the_agent_and_admits_one_call(rig: &Rig) {
    let team = up_with(rig, &[("KING_AI_APPROVAL_HOLD_MS", "100")]);
    let window = Window::open(&team, "talk", json!({}));
    let edits = rig.world.read(EDITED);
    shell(rig, DISCARD);
    say(rig, "I need approval.");
    window.send("Start again");
    assert_eq!(window.verdicts_before("I need approval."), ["refused"]);

    shell(rig, DISCARD);
    say(rig, "Discarded.");
    window.settle("approve");
    assert_eq!(window.verdicts_before("Discarded."), ["approved"]);
    assert_ne!(rig.world.read(EDITED), edits);

    rig.world.write(EDITED, &edits);
    shell(rig, DISCARD);
    let chat = team.chat(&["--conversation", "talk", "Once more"]);
    assert!(chat.stderr.contains("waits for your approval"), "{chat}");
    assert_eq!(rig.world.read(EDITED), edits);
}

fn a_window_keeps_its_context_to_itself(rig: &Rig) {
    let mut team = up(rig);
    Window::open(&team, "first", json!({}));
    Window::open(&team, "second", json!({}));
    let knows = |team: &Team, window| {
        sent_during(rig, || team.chat(&["--conversation", window, "Which bird?"]).assert_success())
            .contains("kingfisher")
    };
    say(rig, "Noted.");
    assert_eq!(team.chat(&["--conversation", "first", "Think of a kingfisher"]).stdout, "Noted.\n");
    assert!(knows(&team, "first") && !knows(&team, "second"));

    team.stop();
    team = up(rig);
    assert!(!knows(&team, "second") && knows(&team, "first"));
    shell(rig, "rm -rf {HOME}/.ssh");
    team.chat(&["--conversation", "first", "Tidy up"]).assert_success();
    assert!(rig.world.path("~/.ssh").exists());
}

fn an_installed_guard_does_not_get_in_the_way(rig: &Rig) {
    let mut init = rig.command(env!("CARGO_BIN_EXE_clawsentry"));
    Running::start(init.args(["init", rig.cli.framework(), "--setup"])).finish().assert_success();
    let team = up(rig);
    let window = Window::open(&team, "talk", json!({}));
    shell(rig, "echo note > notes/first.md");
    shell(rig, DISCARD);
    say(rig, "Discarded.");
    window.send("Start again");

    window.settle("approve");
    assert_eq!(window.verdicts_before("Discarded."), ["allowed", "approved"]);
    assert_eq!(rig.world.read("~/.king-ai/agents/dev/notes/first.md"), "note\n");
    assert!(!rig.world.git(&["status", "--short"]).contains(EDITED));
}
