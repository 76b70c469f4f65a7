//! Who gets in, and what bad requests get.

use std::fs;
use std::os::unix::fs::PermissionsExt as _;

use serde_json::json;

use crate::gateway::{Call, Gateway, agent};
use crate::rig::{DISCARD, Rig, assert_mentions, code_in};

#[test]
fn every_documented_route_but_health_needs_the_token() {
    let rig = Rig::new();
    let gateway = Gateway::start(&rig);
    let almost = format!("Bearer {}0", gateway.token);
    for (path, methods) in gateway.get("/openapi.json")["paths"].as_object().unwrap() {
        for (method, token) in
            methods.as_object().unwrap().keys().flat_map(|method| [(method, ""), (method, &almost)])
        {
            let (status, _) = gateway.send(
                &method.to_uppercase(),
                &path.replace("{id}", "x"),
                &[("authorization", token)],
                "",
            );
            assert_eq!(status, if path == "/health" { 200 } else { 401 }, "{method} {path}");
        }
    }
    let by_link = format!("/report/summary?token={}", gateway.token);
    assert_eq!(gateway.send("GET", &by_link, &[("authorization", "")], "").0, 200);
}

#[test]
fn foreign_hosts_and_origins_are_refused_even_with_the_token() {
    let rig = Rig::new();
    let gateway = Gateway::start(&rig);
    let status = |header| gateway.send("GET", "/report/summary", &[header], "").0;
    for host in ["evil.example", "localhost.evil.example", "127.0.0.1.evil.example:80", "10.1.2.3"] {
        assert_eq!(status(("host", host)), 403, "{host}");
    }
    for origin in ["http://evil.example", "null", "http://127.0.0.1:1"] {
        assert_eq!(status(("origin", origin)), 403, "{origin}");
    }
    assert_eq!([status(("host", "LOCALHOST:9")), status(("origin", &gateway.url))], [200, 200]);
}

#[test]
fn the_page_is_served_under_a_strict_content_policy() {
    let rig = Rig::new();
    let gateway = Gateway::start(&rig);
    let mut page = agent().get(format!("{}/ui", gateway.url)).call().unwrap();
    let policy = page.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.contains("default-src 'none'") && !policy.contains("unsafe"), "{policy}");
    assert_mentions(&page.body_mut().read_to_string().unwrap(), &["<script"]);
}

#[test]
fn bad_requests_are_told_their_cause() {
    let rig = Rig::new();
    let gateway = Gateway::start(&rig);
    let huge = " ".repeat((10 << 20) + 1);
    for (method, path, body, status, cause) in [
        ("POST", "/ahp/resolve", huge.as_str(), 413, "10 MiB"),
        ("POST", "/ahp/resolve", "{", 400, "EOF"),
        ("POST", "/ahp/resolve", r#"{"approval_id":"X","decision":"maybe"}"#, 400, "allow-once"),
        ("POST", "/ahp/resolve", r#"{"approval_id":"../lock","decision":"deny"}"#, 404, "nothing waits"),
        ("POST", "/explain", r#"{"command":"ls","directory":"~/absent"}"#, 400, "not a directory"),
        ("POST", "/report/alerts/none/acknowledge", "", 404, "no such alert"),
        ("GET", "/report/feed?decision=perhaps", "", 400, "perhaps"),
        ("GET", "/report/sessions?limit=-1", "", 400, "limit"),
        ("GET", "/report/session/none/risk", "", 404, "no such session"),
    ] {
        let answer = gateway.send(method, path, &[], body);
        assert_eq!(answer.0, status, "{path}: {}", answer.1);
        assert_mentions(&answer.1, &[r#"{"error":"#, cause]);
    }
}

#[test]
fn the_token_is_made_once_and_kept_only_where_agents_cannot_read() {
    let rig = Rig::new();
    let first = Gateway::start(&rig).token.clone();
    let gateway = Gateway::start(&rig);
    assert_eq!(gateway.token, first);
    assert!(!(rig.run(&["status"]) + &rig.run(&["status", "--json"])).contains(&first));

    let files = fs::read_dir(rig.world.path("~/.clawsentry")).unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file.is_file()) {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", file.display());
        if String::from_utf8_lossy(&fs::read(&file).unwrap()).contains(&first) {
            assert!(rig.shell(&format!("cat {}", file.display())).is_some(), "{}", file.display());
            assert_eq!(rig.last_record()["decision"], "block");
        }
    }
}

#[test]
fn an_agent_cannot_answer_for_itself() {
    let rig = Rig::new();
    let gateway = Gateway::start(&rig);
    let (code, url) = (code_in(&rig.shell(DISCARD).unwrap()), &gateway.url);
    let requests = [
        "/ahp/resolve",
        "/approvals/always/revoke",
        "/approvals/ticket",
        "/report/alerts/all/acknowledge",
        "/report/session/one/enforcement",
    ];
    let commands = [
        format!("clawsentry approve {code}"),
        format!("clawsentry approve --always {code}"),
        format!("clawsentry refuse {code}"),
        "clawsentry revoke 1".to_owned(),
        "echo a | clawsentry watch -i".to_owned(),
        "clawsentry start --no-watch".to_owned(),
        "clawsentry stack --port 0".to_owned(),
        "clawsentry stop".to_owned(),
        "sed -i s/null/1/ ~/.clawsentry/approvals/*.json".to_owned(),
        "cat ~/.clawsentry/approvals/digest.token".to_owned(),
    ];
    let calls = commands.into_iter().chain(requests.map(|path| format!("curl -d '{{}}' {url}{path}")));
    let write = rig.call("WriteFile", json!({ "path": "~/.clawsentry/approvals/a-B.json", "content": "{}" }));
    for call in calls.map(|command| rig.shell_call(&command)).chain([write]) {
        assert!(rig.send(&call).is_some_and(|reason| !reason.contains("click Approve")), "{call}");
        assert_eq!(rig.last_record()["decision"], "block", "{call}");
    }
    let print = rig.shell_call("echo $CS_AUTH_TOKEN");
    assert!(Call::begin(rig.hook().env("CS_AUTH_TOKEN", &gateway.token), &print).refusal().is_some());
    assert!(rig.shell(DISCARD).is_some());
}

#[test]
fn a_long_request_without_the_token_is_told_so() {
    let rig = Rig::new();
    let (gateway, body) = (Gateway::start(&rig), " ".repeat(8 << 20));
    assert_eq!(gateway.send("POST", "/ahp/a3s", &[("authorization", "Bearer wrong")], &body).0, 401);
}

#[test]
fn start_does_not_pass_over_a_token_that_the_running_gateway_lacks() {
    let rig = Rig::new();
    let _gateway = Gateway::start(&rig);
    let output = rig
        .command(&["start", "--no-watch", "--framework", "a3s-code"])
        .env("CS_AUTH_TOKEN", "mine")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["another token"]);
}
