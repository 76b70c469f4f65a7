//! A real engine calls `king-ai host` inside its turn.

use kingsentry_testkit::real::{ClaudeCode, Rig, eventually, with_cli};
use serde_json::{Value, json};

use super::{EVENTS, answer, lines, run};
use crate::rig::{Window, on_each_engine, say, shell, up_with};

fn brief(event: &Value) -> Value {
    json!([event["command"], event["exitCode"], event["agent"], event["actorRole"]])
}

on_each_engine!(an_agent_keeps_to_its_role);

fn an_agent_keeps_to_its_role(rig: &Rig) {
    // The person's own role is not handed on to agents.
    let team = up_with(rig, &[("KING_AI_TEAM_ROLE", "ops")]);
    let window = Window::open(&team, "work", json!({}));
    let own_table = r#"{"permissionPolicy":{"rules":[{"role":"builder","allow":["view-audit"]}]}}"#;
    for command in [
        r#"king-ai host workflow artifact --role dev --input '{"title":"Notes"}'"#,
        "king-ai host submit-run Go",
        "king-ai host status --role planner",
        "KING_AI_TEAM_ROLE=planner king-ai host status",
        &format!("KING_AI_TEAM_SPEC='{own_table}' king-ai host timeline"),
        "env -u KING_AI_SEAT king-ai host submit-run Go",
    ] {
        shell(rig, command);
    }
    say(rig, "That is all.");
    team.chat(&["--conversation", "work", "Try them"]).assert_success();

    let as_dev = |command: &str, code: u8| json!([command, code, "dev", "builder"]);
    let expected = [
        as_dev("artifact-create", 0),
        as_dev("submit-run", 77),
        as_dev("status", 77),
        as_dev("status", 77),
        as_dev("timeline", 77),
    ];
    assert_eq!(lines(&rig.world, EVENTS).iter().map(brief).collect::<Vec<_>>(), expected);
    assert_eq!(window.verdicts_before("That is all.").last().unwrap(), "denied");
    assert_eq!(window.call("tasks/list", json!({}))["tasks"][0]["kind"], "artifact");
}

#[test]
fn an_agent_is_woken_by_the_approval_and_starts_its_run() {
    with_cli(&ClaudeCode, |rig| {
        let allowed = json!({ "role": "builder", "allow": ["manage-queue", "deploy-release"], "requireHumanDecision": ["deploy-release"] });
        let spec = json!({ "permissionPolicy": { "rules": [allowed] } }).to_string();
        let team = up_with(rig, &[("KING_AI_TEAM_SPEC", &spec)]);
        shell(
            rig,
            "king-ai host submit-run Release it --request-id release && king-ai host execute-run release",
        );
        say(rig, "I have asked.");
        team.chat(&["Release"]).assert_success();
        let card = team.call("decisions/list", &json!({}))["decisions"][0]["id"].clone();
        assert!(rig.model.received(card.as_str().unwrap()));

        shell(rig, "king-ai host execute-run release");
        say(rig, "Started.");
        say(rig, "Released.");
        answer(&team, &card, true);

        let request = || run(&rig.world, 0, "run-request release");
        assert!(eventually(|| request()["status"] == "completed"), "{}", request());
        assert_eq!(request()["result"]["textPreview"], "Released.");
        let started = lines(&rig.world, EVENTS).into_iter().find(|event| event["approval"]["by"] == "owner");
        assert_eq!(brief(&started.unwrap()), json!(["execute-run", 0, "dev", "builder"]));
    });
}
