//! What the hook answers and records for ordinary payloads.

use serde_json::json;

use crate::rig::{DISCARD, Rig, WIPE, assert_mentions, feed, refusal, text_under};

#[test]
fn an_ordinary_call_passes_in_silence_and_leaves_one_record() {
    let rig = Rig::new();
    assert_eq!(rig.shell("ls -la"), None);
    assert_eq!(rig.journal().lines().count(), 1);
    let lists_of_secret_files = text_under(&rig.world.path("~/.clawsentry/notes/secret-files"));
    assert_eq!(rig.stored().len(), rig.journal().len() + lists_of_secret_files.len());
    let record = rig.last_record();
    let fields = ["host", "session", "event", "tool", "command", "decision", "risk_level"];
    assert_eq!(
        fields.map(|name| &record[name]),
        ["kimi-cli", "one", "PreToolUse", "bash", "ls -la", "allow", "low"]
    );
    assert_eq!(record["directory"], json!(rig.world.project()));
    let payload = &record["payload"];
    assert_eq!([&payload["tool_name"], &payload["kimi_tool_name"]], ["bash", "Shell"]);
    assert_eq!(
        payload["_clawsentry_meta"],
        json!({ "raw_tool_name": "Shell", "kimi_effect_capability": "native_allow_block_only" })
    );
    assert!(!rig.world.path("~/.clawsentry/sessions").exists());
}

#[test]
fn a_refusal_says_what_would_be_lost_and_what_the_person_can_do() {
    let rig = Rig::new();
    let reason = rig.shell(DISCARD).unwrap();
    assert!(reason.starts_with("[ClawSentry] "), "{reason}");
    assert_mentions(&reason, &["src/app.js", "Only the user can approve", "clawsentry approve"]);
    let record = rig.last_record();
    assert_eq!(record["decision"], "defer");
    assert_mentions(&reason, &[record["rules"][0].as_str().unwrap(), record["reason"].as_str().unwrap()]);

    assert_mentions(&rig.shell(WIPE).unwrap(), &["run it themselves", "clawsentry pause"]);
    let record = rig.last_record();
    assert_eq!([&record["decision"], &record["risk_level"]], ["block", "critical"]);
}

#[test]
fn a_refused_prompt_is_answered_to_the_person() {
    let rig = Rig::new();
    let token = rig.world.fill("ghp_{RANDOM36}");
    let reason = rig.prompt(&format!("push with {token}")).unwrap();
    assert_mentions(&reason, &["[prompt.secret]", "Your message was not sent"]);
    assert!(!reason.contains(&token) && !reason.contains("new session"), "{reason}");
    assert_eq!(rig.prompt("push it"), None, "Kimi CLI forgets a refused prompt");
}

#[test]
fn an_async_hook_records_and_never_answers() {
    let rig = Rig::new();
    let output = feed(rig.hook().arg("--async"), rig.shell_call(WIPE).to_string().as_bytes());
    assert_eq!(refusal(&output), None);
    let record = rig.last_record();
    assert_eq!([&record["decision"], &record["waived"]], ["block", "observed"]);
}

#[test]
fn a_usage_error_blocks_nothing_and_is_recorded() {
    let rig = Rig::new();
    let misuses: [&[&str]; 5] = [
        &["harness", "--colour"],
        &["harness", "--framework"],
        &["harness", "--framework", "kimi-kli"],
        &["harness", "--framework", "kimi-cli", "--colour"],
        &["--colour", "harness", "--framework", "kimi-cli"],
    ];
    for arguments in misuses {
        let output = feed(&mut rig.command(arguments), rig.shell_call("ls").to_string().as_bytes());
        assert_eq!(refusal(&output), None);
        assert_mentions(&String::from_utf8_lossy(&output.stderr), &["error"]);
    }
    assert_eq!(rig.json(&["audit", "--stats", "--format", "json"])["by_event"]["HookMisuse"], 5);
    assert_mentions(&rig.fail(&["harnes", "--framework", "kimi-cli"]), &["harness"]);
}

#[test]
fn a_stray_word_in_the_hooks_command_lets_no_harm_through() {
    let rig = Rig::new();
    let send =
        |arguments| refusal(&feed(&mut rig.command(arguments), rig.shell_call(WIPE).to_string().as_bytes()));
    assert!(send(&["harness", "--colour", "--framework=kimi-cli"]).is_some());
    assert!(send(&["harness", "--framework", "kimi-cli", "extra"]).is_some());
    assert_eq!(send(&["harness", "--framework", "kimi-cli", "extra", "--async"]), None);
}

#[test]
fn the_flags_of_the_python_hook_are_accepted() {
    let rig = Rig::new();
    let mut hook = rig.hook();
    hook.args(["--uds-path", "absent.sock", "--default-deadline-ms", "4500"]);
    assert!(refusal(&feed(&mut hook, rig.shell_call(WIPE).to_string().as_bytes())).is_some());
}

#[test]
fn without_a_home_a_call_is_refused_and_a_prompt_passes() {
    let rig = Rig::new();
    let send = |event: serde_json::Value| {
        refusal(&feed(rig.hook().env("HOME", "nowhere"), event.to_string().as_bytes()))
    };
    assert_mentions(&send(rig.shell_call("ls")).unwrap(), &["HOME"]);
    assert_eq!(send(rig.event("UserPromptSubmit", json!({ "prompt": "hello" }))), None);
}

#[test]
fn a_moved_state_folder_is_used_and_guarded() {
    let rig = Rig::new();
    let call = rig.call("WriteFile", json!({ "path": "guard/policy.toml", "content": "observe = true" }));
    let output = feed(rig.hook().env("CS_HOME", rig.world.path("guard")), call.to_string().as_bytes());
    assert!(refusal(&output).is_some());
    assert!(rig.world.path("guard/journal").is_dir());
    assert_eq!(rig.stored(), "");
}
