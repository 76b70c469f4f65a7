//! Commands that wait for a person.

use kingsentry_testkit::World;
use kingsentry_testkit::real::browser::Browser;
use kingsentry_testkit::real::{ClaudeCode, Team, isolated, with_cli};
use serde_json::json;

use super::{EVENTS, answer, ends_with, host, lines, run};
use crate::rig::{KING_AI, Window, shell, start_bare, up};

#[test]
fn only_the_approved_command_passes_and_only_once() {
    let world = World::new();
    let team = start_bare(&world, "server");
    let rescope = |fields: &str| format!(r#"workflow update --role ceo --input {{"id":1,{fields}}}"#);
    let (asked, vouched) =
        (r#""acceptance":["Greets"]"#, r#""acceptance":["Greets"],"humanApproved":true,"approvedBy":"ops""#);
    run(&world, 0, r#"workflow create --role planner --input {"title":"Greet","ownerRole":"builder"}"#);

    let card = run(&world, 75, &rescope(asked))["card"].clone();
    assert!(ends_with(75, &mut host(&world, &rescope(vouched))).stderr.contains(card.as_str().unwrap()));
    run(&world, 75, &format!(r#"workflow update --role ops --input {{"id":{card},"status":"done"}}"#));
    answer(&team, &card, true);

    let other = run(&world, 75, &rescope(r#""acceptance":[]"#))["card"].clone();
    assert_eq!(run(&world, 0, &rescope(asked))["tasks"][0]["acceptance"], json!(["Greets"]));
    assert_eq!(lines(&world, EVENTS).pop().unwrap()["approval"], json!({ "card": card, "by": "owner" }));
    assert_ne!(run(&world, 75, &rescope(asked))["card"], card);

    answer(&team, &other, false);
    assert!(
        ends_with(77, &mut host(&world, &rescope(r#""acceptance":[]"#))).stderr.contains("owner refused")
    );
    assert_eq!(run(&world, 0, "workflow list")["tasks"][0]["acceptance"], json!(["Greets"]));
}

#[test]
fn a_team_spec_can_hold_back_a_command_that_needs_no_server() {
    let world = World::new();
    let rule = json!({ "role": "ops", "allow": ["manage-queue"], "requireHumanDecision": ["manage-queue"] });
    let spec = json!({ "permissionPolicy": { "rules": [rule] } }).to_string();
    let ops = |words: &str, code| {
        ends_with(code, host(&world, words).args(["--role", "ops"]).env("KING_AI_TEAM_SPEC", &spec))
    };
    ops("submit-run Go --request-id go", 70);
    let team = Team::start(world.command(KING_AI), &["server"], &world.outside().join("log"));

    for (place, words) in ["submit-run Go --request-id go", "cancel-run go"].into_iter().enumerate() {
        ops(words, 75);
        answer(&team, &team.call("decisions/list", &json!({}))["decisions"][place]["id"], true);
        ops(words, 0);
    }
    assert_eq!(run(&world, 0, "run-request go")["status"], "cancelled");
}

#[test]
fn in_the_page() {
    let Some(browser) = Browser::find(env!("CARGO_BIN_EXE_clawsentry")) else { return };
    isolated(|| {
        let world = World::new();
        browser.run("team/decision.spec.ts", &world, &world.command(KING_AI));
    });
}

#[test]
fn the_guards_card_leaves_out_the_advice_for_the_agent() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        let window = Window::open(&team, "work", json!({}));
        shell(rig, "git -C {PROJECT} checkout -- src/app.js");
        team.chat(&["--conversation", "work", "Start again"]).assert_success();

        let card = window.wait_for("cards", |_| true);
        let reason = card["ask"]["reason"].as_str().unwrap();
        assert!(reason.ends_with("]."), "it goes on after the rule: {reason}");
        assert!(rig.model.received("stash"), "the agent got no safer way");
    });
}
