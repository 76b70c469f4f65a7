//! Approving by code, with no gateway.

use std::thread;

use serde_json::json;

use crate::rig::{DISCARD, Rig, WIPE, assert_mentions, code_in};

fn approve(rig: &Rig, refusal: Option<String>) -> String {
    rig.run(&["approve", &code_in(&refusal.unwrap()).to_lowercase()])
}

#[test]
fn a_code_admits_exactly_one_of_racing_retries() {
    let rig = Rig::new();
    let code = code_in(&rig.shell(DISCARD).unwrap());
    assert_mentions(&rig.run(&["approve"]), &[&code, DISCARD]);
    assert_mentions(
        &rig.run(&["approve", &code]),
        &[DISCARD, "src/app.js", &rig.world.project().to_string_lossy()],
    );
    assert_eq!(rig.last_record()["event"], "Approve");

    let refusals = thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| rig.shell(DISCARD))).map(|retry| retry.join().unwrap())
    });
    assert_eq!(refusals.iter().filter(|refusal| refusal.is_none()).count(), 1);
    assert_eq!(rig.records().iter().filter(|record| record["waived"] == "approved").count(), 1);
    assert_mentions(&rig.fail(&["approve", &code]), &["nothing waits"]);
}

#[test]
fn an_approval_covers_no_other_input_directory_or_harm() {
    let rig = Rig::new();
    rig.world.write("tidy.sh", format!("{DISCARD}\n"));
    let call = rig.call("Shell", json!({ "command": "sh tidy.sh", "timeout": 9 }));
    approve(&rig, rig.send(&call));
    assert!(rig.shell("sh tidy.sh").is_some());
    rig.world.write("src/tidy.sh", format!("{DISCARD}\n"));
    let mut elsewhere = call.clone();
    elsewhere["cwd"] = json!(rig.world.path("src"));
    assert!(rig.send(&elsewhere).is_some());
    rig.world.write("tidy.sh", format!("{DISCARD}\nsudo reboot\n"));
    assert!(rig.send(&call).is_some());

    rig.world.write("tidy.sh", format!("{DISCARD}\n"));
    assert_eq!(rig.send(&rig.call("Shell", json!({ "timeout": 9, "command": "sh tidy.sh" }))), None);
}

#[test]
fn a_deny_has_no_code_and_a_refused_code_is_gone() {
    let rig = Rig::new();
    assert!(!rig.shell(WIPE).unwrap().contains("clawsentry approve"));
    let code = code_in(&rig.shell(DISCARD).unwrap());
    rig.run(&["refuse", &code]);
    assert_eq!(rig.json(&["approve", "--json"]), json!([]));
    assert_mentions(&rig.fail(&["approve", &code]), &["nothing waits"]);
}

#[test]
fn a_refused_prompt_is_approved_without_storing_its_secret() {
    let rig = Rig::new();
    let token = rig.world.fill("ghp_{RANDOM36}");
    let prompt = format!("push with {token}");
    let shown = approve(&rig, rig.prompt(&prompt));
    assert!(!(shown + &rig.stored()).contains(&token));
    assert!(
        rig.prompt(&format!("push with ghp_{}", token.chars().rev().take(36).collect::<String>())).is_some()
    );
    assert_eq!(rig.prompt(&prompt), None);
    assert!(rig.prompt(&prompt).is_some());
}

#[test]
fn an_approved_prompt_unlocks_kimi_code_only_for_the_secrets_that_were_approved() {
    let rig = Rig::kimi_code();
    let [first, second] =
        ["push with", "pull with"].map(|words| rig.world.fill(&format!("{words} ghp_{{RANDOM36}}")));
    approve(&rig, rig.prompt(&first));
    assert_eq!((rig.prompt(&first), rig.prompt("go on")), (None, None));

    approve(&rig, rig.prompt(&first));
    assert!(rig.prompt(&second).is_some());
    assert_mentions(&approve(&rig, rig.prompt(&first)), &["An earlier message"]);
    assert_eq!((rig.prompt(&first), rig.prompt("go on")), (None, None));
}

#[test]
fn always_allowing_edits_the_policy_and_revoking_restores_it() {
    let rig = Rig::new();
    let (file, policy) = ("~/.clawsentry/policy.toml", "# mine\npreset = \"medium\"\n");
    rig.world.write(file, policy);
    rig.run(&["approve", "--always", &code_in(&rig.shell("rm src/app.js").unwrap())]);
    assert_eq!([(); 2].map(|()| rig.shell("rm -f src/app.js")), [None, None]);
    assert!(rig.shell(DISCARD).is_some());

    assert_mentions(&rig.run(&["revoke"]), &["1  files.unsaved on src/app.js"]);
    rig.run(&["revoke", "1"]);
    assert_eq!((rig.world.read(file).as_str(), &rig.last_record()["event"]), (policy, &json!("Revoke")));
    assert!(rig.shell("rm src/app.js").is_some());
}

#[test]
fn what_the_project_insists_on_cannot_be_allowed_always() {
    let rig = Rig::new();
    rig.world.write(".clawsentry.toml", "[verdicts]\n\"files.unsaved\" = \"ask\"\n");
    let code = code_in(&rig.shell("rm src/app.js").unwrap());

    assert!(!rig.command(&["approve", "--always", &code]).output().unwrap().status.success());
    rig.run(&["approve", &code]);
    assert_eq!(rig.shell("rm src/app.js"), None);
}

#[test]
fn a_call_that_grok_cut_short_gets_no_code_and_is_like_no_later_one_with_its_id() {
    let rig = Rig { framework: "grok", ..Rig::new() };
    let call_at = |time: &str| {
        let fields = json!({
            "hookEventName": "pre_tool_use", "timestamp": time, "toolName": "run_terminal_command",
            "toolUseId": "call_1", "toolInput": "{\"command\":\"echo", "toolInputTruncated": true,
        });
        rig.send(&rig.event("PreToolUse", fields))
    };
    let [first, second] = ["2026-01-01T10:00:00Z", "2026-01-01T10:01:00Z"].map(|time| {
        assert!(!call_at(time).unwrap().contains("clawsentry approve"));
        rig.last_record()["payload"]["tool_input"].clone()
    });
    assert_ne!(first, second);
}
