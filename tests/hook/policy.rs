//! Policy files, presets and pauses, as the hook and the commands apply them.

use std::fs;

use serde_json::json;

use crate::rig::{DISCARD, Rig, WIPE, assert_mentions, feed, refusal};

const OWN: &str = "~/.clawsentry/policy.toml";
const NO_DEPLOY: &str = r#"
[[rule]]
id = "team.deploy"
program = "shipit"
arguments = ["prod"]
verdict = "deny"
reason = "Deploys go through CI."
matches = ["shipit --fast prod"]
spares = ["shipit staging"]
"#;

#[test]
fn a_projects_policy_applies_in_all_of_its_folders_however_it_was_saved() {
    let rig = Rig::new();
    rig.world.write(".clawsentry.toml", format!("\u{feff}{}", NO_DEPLOY.replace('\n', "\r\n")));
    let mut call = rig.shell_call("shipit prod");
    call["cwd"] = json!(rig.world.path("src"));
    assert_mentions(&rig.send(&call).unwrap(), &["team.deploy", "Deploys go through CI."]);
}

#[test]
fn a_broken_policy_leaves_the_built_in_rules_and_is_reported_everywhere() {
    let rig = Rig::new();
    rig.world.write(OWN, "observe = true\npreset = \"gentle\"\n");
    assert!(rig.shell(DISCARD).is_some());
    let record = rig.last_record().to_string();
    for report in [record, rig.run(&["explain", "ls"]), rig.run(&["status"]), rig.fail(&["rules", "lint"])] {
        assert_mentions(&report, &["policy.toml, line 2: there is no preset `gentle`"]);
    }
}

#[test]
fn a_policy_that_cannot_be_read_is_reported_and_holds_nothing_up() {
    let rig = Rig::new();
    rig.world.write(OWN, "# a remark\n".repeat(30_000));
    assert!(rig.world.command("mkfifo").arg(".clawsentry.toml").status().unwrap().success());
    let output = feed(rig.hook().env("CS_PRESET", "gentle"), rig.shell_call(DISCARD).to_string().as_bytes());
    assert!(refusal(&output).is_some());
    assert_mentions(
        &rig.last_record()["problems"].to_string(),
        &[
            "CS_PRESET: there is no preset",
            "policy.toml: it is larger",
            ".clawsentry.toml: it is not a regular",
        ],
    );
}

#[test]
fn the_preset_comes_from_the_environment() {
    let rig = Rig::new();
    feed(rig.hook().env("CS_PRESET", "Strict"), rig.shell_call(DISCARD).to_string().as_bytes());
    assert_eq!(rig.last_record()["decision"], "block");
}

#[test]
fn observing_records_the_verdict_and_lets_the_call_through() {
    let rig = Rig::new();
    rig.world.write(OWN, "observe = true\n");
    assert_eq!(rig.shell(WIPE), None);
    let record = rig.last_record();
    assert_eq!([&record["decision"], &record["waived"]], ["block", "observed"]);
    assert_eq!(rig.stop(), None);
}

#[test]
fn a_rewrite_is_degraded_to_a_refusal_that_names_the_command() {
    let rig = Rig::new();
    rig.world.write(OWN, "[[rule]]\nid = \"my.pnpm\"\nprogram = \"npm\"\nrewrite = \"pnpm\"\n");
    assert_mentions(&rig.shell("npm install left").unwrap(), &["my.pnpm", "pnpm install left"]);
    let record = rig.last_record();
    assert_eq!((&record["decision"], &record["degraded"]), (&json!("modify"), &json!(true)));
}

#[test]
fn a_pause_lets_calls_through_until_it_is_resumed() {
    let rig = Rig::new();
    rig.run(&["pause", "10m"]);
    assert_mentions(&rig.run(&["status"]), &["paused until"]);
    assert_eq!(rig.shell(DISCARD), None);
    assert_eq!(rig.last_record()["waived"], "paused");
    rig.run(&["resume"]);
    assert!(rig.shell(DISCARD).is_some());
    let events: Vec<_> = rig.records().iter().map(|record| record["event"].clone()).collect();
    assert_eq!(events, ["PreToolUse", "Resume", "PreToolUse", "Pause"]);
}

#[test]
fn a_pause_is_bounded_and_ends_by_itself() {
    let rig = Rig::new();
    assert_mentions(&rig.fail(&["pause", "2d"]), &["24 hours"]);
    assert_mentions(&rig.fail(&["pause", "10"]), &["with its unit"]);
    for until in ["2020-01-01T00:00:00Z", "2999-01-01T00:00:00Z"] {
        rig.world.write("~/.clawsentry/pause.json", json!({ "version": 1, "until": until }).to_string());
        assert_eq!(rig.json(&["status", "--json"])["paused_until"], json!(null));
    }
}

#[test]
fn lint_runs_each_rules_examples() {
    let rig = Rig::new();
    rig.world.write(OWN, NO_DEPLOY);
    assert_mentions(&rig.run(&["rules", "lint"]), &["Rules: 1. Examples: 2. Errors: 0."]);
    rig.world.write("draft.toml", NO_DEPLOY.replace(r#"["prod"]"#, r#"["staging"]"#));
    assert_mentions(
        &rig.fail(&["rules", "lint", "draft.toml"]),
        &["does not match `shipit --fast prod`", "does not spare `shipit staging`"],
    );
    assert_mentions(&rig.fail(&["rules", "lint", "absent.toml"]), &["there is no file absent.toml"]);
}

#[test]
fn lint_holds_a_projects_file_to_tightening() {
    let rig = Rig::new();
    rig.world.write("draft.toml", "observe = true\n");
    rig.run(&["rules", "lint", "draft.toml"]);
    fs::rename(rig.world.path("draft.toml"), rig.world.path(".clawsentry.toml")).unwrap();
    assert_mentions(&rig.fail(&["rules", "lint", ".clawsentry.toml"]), &["line 1", "can only tighten"]);
}
