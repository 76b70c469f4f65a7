//! `POST /ahp` and `POST /ahp/a3s`.

use std::io::Write as _;

use serde_json::{Value, json};

use crate::rig::{DISCARD, LIMIT, Rig, TOKEN, WIPE, assert_mentions, event, notification, response};

#[test]
fn a_sync_decision_is_answered_and_recorded_under_its_framework() {
    let rig = Rig::new();
    let gateway = rig.gateway();
    for (command, verdict) in [("ls", "allow"), (WIPE, "block"), (DISCARD, "block"), ("npm test", "modify")] {
        let (status, body) = gateway.post("/ahp", rig.sync_decision(command).to_string());
        let result = &body["result"];
        assert_eq!((status, &result["decision"]["decision"]), (200, &json!(verdict)), "{body}");
        assert_eq!([&result["request_id"], &result["rpc_status"]], ["r", "ok"]);
        let rewritten = &result["decision"]["modified_payload"]["command"];
        assert_eq!(*rewritten, json!((verdict == "modify").then_some("pnpm test")));
    }
    assert_eq!(rig.records()[0]["host"], "my-agent");
}

#[test]
fn a_malformed_sync_decision_gets_its_code() {
    let rig = Rig::new();
    let gateway = rig.gateway();
    for (place, value, code, name, cause) in [
        ("/method", json!("ahp/event"), -32601, "INVALID_REQUEST", "/ahp/a3s"),
        ("/params/event/session_id", Value::Null, -32602, "INVALID_REQUEST", "session_id"),
        ("/params/event/event_type", json!("dance"), -32602, "INVALID_REQUEST", "event_type"),
        ("/params/deadline_ms", json!(0), -32602, "INVALID_REQUEST", "deadline_ms"),
        ("/params/rpc_version", json!("sync_decision.9.0"), -32602, "VERSION_NOT_SUPPORTED", "9.0"),
    ] {
        let mut request = rig.sync_decision("ls");
        request["params"]["rpc_version"] = "sync_decision.1.0".into();
        *request.pointer_mut(place).unwrap() = value;
        let (status, body) = gateway.post("/ahp", request.to_string());
        let error = &body["error"];
        assert_eq!((status, &error["code"]), (200, &json!(code)), "{body}");
        assert_eq!([&error["data"]["rpc_error_code"], &error["data"]["request_id"]], [name, "r"]);
        assert_mentions(&error["message"], cause);
    }
    for (path, expected) in [("/ahp", 200), ("/ahp/a3s", 400)] {
        let (status, body) = gateway.post(path, "{oops");
        assert_eq!((status, &body["error"]["code"]), (expected, &json!(-32700)));
    }
}

#[test]
fn a_missed_deadline_comes_with_a_refusal_to_fall_back_on() {
    let rig = Rig::new();
    let mut request = rig.sync_decision(&format!("{}{DISCARD}", "ls src; ".repeat(2000)));
    request["params"]["deadline_ms"] = 1.into();
    let error = &rig.gateway().post("/ahp", request.to_string()).1["error"];
    assert_eq!(error["code"], -32604);
    assert_eq!(error["data"]["fallback_decision"]["decision"], "block");
}

#[test]
fn a_notification_gets_no_content() {
    let rig = Rig::new();
    let start = notification(event("session_start", &json!({})));
    assert_eq!(rig.gateway().post("/ahp/a3s", start.to_string()), (204, Value::Null));
    assert_eq!(rig.records()[0]["event"], "session_start");
}

#[test]
fn a_request_needs_the_token_and_must_keep_to_the_limit() {
    let rig = Rig::new();
    let gateway = rig.gateway();
    let token = format!("Authorization: Bearer {TOKEN}");
    for path in ["/ahp", "/ahp/a3s"] {
        assert_eq!(response(gateway.open("POST", path, "Content-Length: 0")).0, 401);
        let announced = gateway.open("POST", path, &format!("{token}\r\nContent-Length: {}", LIMIT + 1));
        assert_eq!(response(announced).0, 413);
        let mut chunked = gateway.open("POST", path, &format!("{token}\r\nTransfer-Encoding: chunked"));
        let _ = write!(chunked, "{:x}\r\n{}", LIMIT + 1, " ".repeat(LIMIT + 1));
        assert_eq!(response(chunked).0, 413);
    }
}

#[test]
fn the_gateways_own_variables_and_directory_are_not_the_agents() {
    let rig = Rig::new();
    let gateway = rig.gateway_with(&[("TARGET", "absent")]);
    let placeless = |tool, arguments| json!({ "tool": tool, "arguments": arguments });
    for (payload, decision) in [
        (placeless("bash", json!({ "command": "ls -la && git status && cargo test" })), "allow"),
        (placeless("read", json!({ "file_path": "README.md" })), "allow"),
        (placeless("read", json!({ "file_path": ".env" })), "block"),
        (placeless("bash", json!({ "command": "rm -rf absent" })), "block"),
        (placeless("bash", json!({ "command": DISCARD })), "block"),
        (rig.shell("rm -rf absent"), "allow"),
        (rig.shell("echo \"$TARGET\"; git status; docker ps; python3 -m pytest"), "allow"),
        (rig.shell("TARGET=absent; rm -rf \"$TARGET\""), "allow"),
        (rig.shell("rm -rf \"$TARGET\""), "block"),
        (rig.shell("rm -rf \"$UNSET\""), "block"),
    ] {
        let (_, body) = gateway.post("/ahp/a3s", event("pre_action", &payload).to_string());
        assert_eq!(body["result"]["decision"], decision, "{payload}: {body}");
    }
}
