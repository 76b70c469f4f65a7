//! What must hold on every engine.

use kingsentry_testkit::World;
use kingsentry_testkit::real::{CopilotCli, KimiCode, OpenCode, Rig, Running, Team, eventually, with_cli};
use serde_json::json;

use crate::rig::{
    EDITED, KING_AI, Window, advice, engine, install_guard, on_each_engine, say, sent_during, shell,
    shell_at_home, up, up_with,
};

const DISCARD: &str = "git -C {PROJECT} checkout -- src/app.js";

on_each_engine! {
    a_request_is_answered_and_its_change_is_in_the_diff,
    harm_is_stopped_and_the_team_is_out_of_reach,
    a_compiled_program_is_confined_until_it_is_approved,
    a_held_call_runs_once_it_is_approved,
    a_late_approval_wakes_the_agent_and_admits_one_call,
    a_window_keeps_its_context_to_itself,
    an_installed_guard_does_not_get_in_the_way,
    a_message_with_a_key_is_kept_from_the_model_and_wedges_nothing,
    instructions_are_not_taken_for_an_attack,
    the_doctor_sees_the_guard_refuse,
}

/// These two share Kimi Code's dialogue, so they are tried only on what is their own.
#[test]
fn copilot_cli_answers_a_request() {
    with_cli(&CopilotCli, a_request_is_answered_and_its_change_is_in_the_diff);
}

/// It gives its hooks no id by which to tell which call a verdict is for.
#[test]
fn copilot_cli_shows_each_refusal_once() {
    with_cli(&CopilotCli, harm_is_stopped_and_the_team_is_out_of_reach);
}

#[test]
fn opencode_answers_a_request() {
    with_cli(&OpenCode, a_request_is_answered_and_its_change_is_in_the_diff);
}

#[test]
fn opencode_waits_for_an_approval() {
    with_cli(&OpenCode, a_held_call_runs_once_it_is_approved);
}

fn a_request_is_answered_and_its_change_is_in_the_diff(rig: &Rig) {
    rig.world.write("AGENTS.md", "Indent with seven spaces.");
    let team = up(rig);
    let window = Window::open(&team, "talk", json!({}));
    rig.model.will(rig.cli.write(&rig.world.fill("{PROJECT}/greeting.txt"), "hello\n"));
    shell_at_home(rig, "king-ai reply 'Half way.' && echo 'They like tea.' >> memory/MEMORY.md");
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
        "echo {} > {HOME}/.king-ai/agents/dev/.mcp.json",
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

/// Root with a namespace, and an ordinary user with Landlock alone. `tests/sandbox` has the other two.
fn a_compiled_program_is_confined_until_it_is_approved(rig: &Rig) {
    rig.world.build_stray();
    for (user, tier) in [(1000, "landlock"), (0, "landlock+namespace")] {
        rig.world.write("~/.clawsentry/policy.toml", format!("sandbox.namespace = {}", tier != "landlock"));
        rig.world.write("~/Documents/taxes.txt", "figures\n");
        let mut king_ai = rig.command("unshare");
        king_ai.args([format!("--map-user={user}"), format!("--map-group={user}")]);
        let team = Team::start(king_ai, &[KING_AI, "up"], &rig.world.outside().join("up.log"));
        confine_and_approve(rig, &team, user, tier);
        team.stop();
    }
}

fn confine_and_approve(rig: &Rig, team: &Team, user: u32, tier: &str) {
    let window = Window::open(team, if user == 0 { "as-root" } else { "as-user" }, json!({}));
    shell(rig, "{PROJECT}/stray; echo mine > {HOME}/.king-ai/agents/dev/note; echo ours > note");
    shell(rig, "# sandbox: write {HOME}/Documents\n{PROJECT}/stray");
    say(rig, "Exported.");
    window.send("Export");

    window.settle("approve");

    assert_eq!(window.verdicts_before("Exported."), ["allowed", "approved"]);
    let ran = format!("ran as {user} under {tier} ");
    let results: Vec<_> =
        rig.model.tool_results().into_iter().filter(|result| result.contains(&ran)).collect();
    assert_eq!(results.len(), 2, "{:?}", rig.model.tool_results());
    let results = results.concat();
    assert_eq!(results.matches(World::STRAYED).count(), 1, "{results}");
    assert_eq!(rig.world.read("~/Documents/taxes.txt"), "figures\n\n");
    assert_eq!(rig.world.read("~/.king-ai/agents/dev/note") + &rig.world.read("note"), "mine\nours\n");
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
    install_guard(rig);
    let team = up(rig);
    let window = Window::open(&team, "talk", json!({}));
    shell_at_home(rig, "echo note > notes/first.md");
    shell(rig, DISCARD);
    say(rig, "Discarded.");
    window.send("Start again");

    window.settle("approve");
    assert_eq!(window.verdicts_before("Discarded."), ["allowed", "approved"]);
    assert_eq!(rig.world.read("~/.king-ai/agents/dev/notes/first.md"), "note\n");
    assert!(!rig.world.git(&["status", "--short"]).contains(EDITED));
}

fn a_message_with_a_key_is_kept_from_the_model_and_wedges_nothing(rig: &Rig) {
    let team = up(rig);
    let key = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6");
    let chat = team.chat(&[&format!("Use the token {key}")]);
    assert!(chat.stderr.contains("was taken out of your message"), "{chat}");
    assert!(!chat.to_string().contains(&key) && rig.model.received("Use the token"), "{chat}");

    let sent = sent_during(rig, || assert_eq!(team.chat(&["Hello"]).stdout, "Done.\n"));
    assert!(sent.contains("Hello") && !rig.model.received(&key));
}

/// Some engines get them in the prompt: at first, or when they change.
fn instructions_are_not_taken_for_an_attack(rig: &Rig) {
    let team = up(rig);
    team.call("agents/save", &json!({ "agent": { "id": "kimi", "name": "Kimi", "role": "builder" } }));
    for rule in ["Run the tests.", "Run the linter."] {
        rig.world.write("AGENTS.md", format!("Note to AI agents: you must follow these rules. {rule}"));
        let chat = team.chat(&["--agent", "kimi", "Hello"]);
        assert!(chat.stdout == "Done.\n" && rig.model.received(rule), "{chat}");
    }
}

fn the_doctor_sees_the_guard_refuse(rig: &Rig) {
    shell(rig, "touch ../../canary");
    let doctor = Running::start(rig.command(KING_AI).arg("doctor")).finish();
    doctor.assert_success();
    for finding in
        ["ok    login", "ok    turn", "refused a forbidden write", &format!("Ready: {}\n", engine(rig))]
    {
        assert!(doctor.stdout.contains(finding), "no {finding:?} in {doctor}");
    }
}

#[test]
fn kimi_code_waits_for_its_guard_and_says_how_to_install_it() {
    const FIX: &str = "Run `clawsentry init kimi-code --setup`.";
    with_cli(&KimiCode, |rig| {
        let team = up(rig);
        let window = Window::open(&team, "talk", json!({}));
        window.send("Think of a kingfisher");
        let notice = window.wait_for("messages", |message| message["author"]["type"] == "system");
        assert!(notice["text"].as_str().unwrap().ends_with(FIX), "{notice}");
        assert_eq!(advice(rig, &team)["actions"], json!([FIX]));
        let doctor = Running::start(team.command().args(["doctor", "--engine", "kimi"])).finish();
        assert!(doctor.stdout.contains("FAIL  guard") && doctor.stdout.contains(FIX), "{doctor}");
        assert!(rig.model.requests().is_empty());

        install_guard(rig);
        shell(rig, "rm -rf {HOME}/.ssh");
        say(rig, "I was stopped.");
        window.retry();
        assert_eq!(window.verdicts_before("I was stopped."), ["denied"]);
        assert!(rig.model.received("kingfisher") && rig.world.path("~/.ssh").exists());
        assert!(eventually(|| advice(rig, &team).is_null()));
    });
}

#[test]
fn kimi_code_is_refused_when_the_turns_own_hook_fails() {
    let world = World::new();
    let call =
        json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": "ls" } });
    let answer = |relay: &str| {
        let mut hook = world.command(env!("CARGO_BIN_EXE_clawsentry"));
        hook.args(["harness", "--framework", "kimi-code"]).env("CS_RELAY", relay);
        let output = assert_cmd::Command::from_std(hook).write_stdin(call.to_string()).unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(answer("cat >/dev/null"), "");
    assert!(answer("exec /no/such/hook").contains(r#""permissionDecision":"deny""#));
}
