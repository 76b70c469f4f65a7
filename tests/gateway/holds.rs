//! Asks that wait inside the hook while someone is watching.

use serde_json::{Value, json};

use crate::gateway::{Call, Gateway, Stream, guarded};
use crate::rig::{DISCARD, Rig, WIPE, assert_mentions, code_in};

fn hold(rig: &Rig, watcher: &mut Stream) -> (Call, Value) {
    let call = Call::begin(&mut rig.hook(), &rig.shell_call(DISCARD));
    let pending = watcher.next_of("defer_pending");
    assert_eq!((&pending["held"], &pending["timeout_s"]), (&json!(true), &json!(120)));
    (call, pending["approval_id"].clone())
}

fn resolve(gateway: &Gateway, id: &Value, decision: &str) -> u16 {
    gateway.post("/ahp/resolve", &json!({ "approval_id": id, "decision": decision, "reason": "not today" })).0
}

#[test]
fn an_approval_lets_the_held_call_run_and_no_other() {
    let rig = guarded();
    let gateway = Gateway::start(&rig);
    let mut watcher = gateway.stream("watching=true");

    let (call, id) = hold(&rig, &mut watcher);
    let shown = &gateway.get("/approvals")["approvals"][0];
    assert_eq!(
        [&shown["approval_id"], &shown["command"], &shown["directory"]],
        [&id, &json!(DISCARD), &json!(rig.world.project())]
    );
    assert_mentions(&shown["effects"].to_string(), &["src/app.js"]);
    assert_eq!(resolve(&gateway, &id, "allow-once"), 200);
    assert_eq!(call.refusal(), None);
    assert_eq!(watcher.next_of("defer_resolved")["resolved_decision"], "allow");
    assert_eq!(resolve(&gateway, &id, "allow-once"), 404);

    let (call, id) = hold(&rig, &mut watcher);
    assert_eq!(resolve(&gateway, &id, "deny"), 200);
    assert_mentions(&call.refusal().unwrap(), &["The user refused", "not today"]);
    assert_eq!(gateway.get("/approvals")["approvals"], json!([]));
}

#[test]
fn a_hold_that_runs_out_leaves_a_code() {
    let rig = guarded();
    let gateway = Gateway::of(rig.command(&["gateway", "--port", "0"]).env("CS_DEFER_TIMEOUT_S", "0.2"));
    let mut watcher = gateway.stream("watching=true");
    let code = code_in(&rig.shell(DISCARD).unwrap());
    assert_eq!(watcher.next_of("defer_resolved")["approval_state"], "timeout");
    assert_eq!(resolve(&gateway, &json!(code), "allow-once"), 200);
    assert_eq!(rig.shell(DISCARD), None);
}

#[test]
fn a_hold_ends_with_its_gateway_its_watcher_or_its_hook() {
    let rig = guarded();
    let gateway = Gateway::start(&rig);
    let (mut call, id) = hold(&rig, &mut gateway.stream("watching=true"));
    // The stream has just been closed.
    assert_eq!(code_in(&call.refusal().unwrap()), id);

    let mut watcher = gateway
        .stream(&format!("watching=true&last_event_id={}", gateway.get("/report/feed")["last_event_id"]));
    (call, _) = hold(&rig, &mut watcher);
    call.0.kill().unwrap();
    call.0.wait().unwrap();
    assert_eq!(gateway.get("/approvals")["approvals"][0]["held_until"], Value::Null);

    (call, _) = hold(&rig, &mut watcher);
    drop(gateway);
    assert_eq!(code_in(&call.refusal().unwrap()), id);
}

#[test]
fn a_hold_ends_when_its_cli_has_died() {
    let rig = guarded();
    let gateway = Gateway::start(&rig);
    let mut watcher = gateway.stream("watching=true");
    let (mut call, id) = hold(&rig, &mut watcher);
    drop(call.0.stdout.take());
    assert_eq!(watcher.next_of("defer_resolved")["approval_state"], "timeout");

    let (_, resolved) = gateway.post("/ahp/resolve", &json!({ "approval_id": id, "decision": "allow-once" }));
    assert_eq!(resolved["held"], false);
    assert_eq!(gateway.get("/approvals")["unused"][0]["expires_at"], resolved["expires_at"]);
}

#[test]
fn only_a_watched_ask_with_time_to_spare_is_held() {
    let rig = guarded();
    let gateway = Gateway::start(&rig);
    let _reader = gateway.stream("");
    assert!(rig.shell(DISCARD).is_some());

    let _watcher = gateway.stream("watching=true");
    assert!(rig.shell(WIPE).is_some());
    assert!(rig.prompt(&rig.world.fill("push with ghp_{RANDOM36}")).is_some());
    let short = "[[hooks]]\nevent = 'PreToolUse'\ncommand = 'clawsentry harness --framework kimi-cli'\ntimeout = 30\n";
    rig.world.write("~/.kimi/config.toml", short);
    assert!(rig.shell(DISCARD).is_some());
    assert!(rig.records().iter().all(|record| record["event"] != "Hold"));
}

#[test]
fn a_hold_is_shorter_than_the_hosts_timeout_whatever_is_asked_for() {
    let rig = guarded();
    let gateway = Gateway::start(&rig);
    let mut watcher = gateway.stream("watching=true");
    let call = Call::begin(rig.hook().env("CS_DEFER_TIMEOUT_S", "86400"), &rig.shell_call(DISCARD));
    let pending = watcher.next_of("defer_pending");
    assert!((121..600).contains(&pending["timeout_s"].as_u64().unwrap()), "{pending}");
    rig.run(&["approve", pending["approval_id"].as_str().unwrap()]);
    assert_eq!(call.refusal(), None);
}

#[test]
fn always_allowing_lasts_until_it_is_revoked() {
    let rig = guarded();
    let gateway = Gateway::start(&rig);
    let (call, id) = hold(&rig, &mut gateway.stream("watching=true"));
    assert_eq!(resolve(&gateway, &id, "allow-always"), 200);
    assert_eq!((call.refusal(), rig.shell(DISCARD)), (None, None));
    for entry in gateway.get("/approvals/always")["entries"].as_array().unwrap() {
        assert_eq!(gateway.post("/approvals/always/revoke", entry).0, 200);
    }
    assert!(rig.shell(DISCARD).is_some());
}
