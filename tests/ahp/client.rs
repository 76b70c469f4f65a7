//! The real `a3s-ahp` client, over each transport.

use a3s_ahp::{AhpClient, AhpEvent, AuthConfig, Decision, EventType, Transport};
use serde_json::{Value, json};

use crate::rig::{DISCARD, Gateway, HARNESS, PROGRAM, Rig, TOKEN, WIPE, eventually};

/// The client hands its own environment on, so `env` puts the throw-away one in its place.
pub(crate) fn stdio(rig: &Rig, command: &[&str]) -> Transport {
    let variables =
        rig.world.environment().into_iter().map(|(name, value)| format!("{name}={}", value.display()));
    let args = ["-i".to_owned()].into_iter().chain(variables).chain(command.iter().map(ToString::to_string));
    Transport::Stdio { program: "env".to_owned(), args: args.collect() }
}

pub(crate) fn http(gateway: &Gateway) -> Transport {
    let url = format!("http://127.0.0.1:{}/ahp/a3s", gateway.port);
    Transport::Http { url, auth: Some(AuthConfig::bearer(TOKEN)) }
}

pub(crate) fn socket(rig: &Rig) -> Transport {
    Transport::UnixSocket { path: rig.socket().to_str().unwrap().to_owned() }
}

pub(crate) async fn connect(transport: Transport) -> AhpClient {
    let client = AhpClient::new(transport).await.unwrap();
    let greeting = client.handshake(vec!["pre_action".to_owned()]).await.unwrap();
    assert_eq!(greeting.protocol_version, "2.0");
    assert!(greeting.harness_info.capabilities.iter().any(|name| name == "batch"));
    client
}

pub(crate) async fn decide(client: &AhpClient, payload: Value) -> Decision {
    client.send_event_decision(EventType::PreAction, payload).await.unwrap()
}

async fn converse(rig: &Rig, transport: Transport) {
    let client = &connect(transport).await;
    single_calls(rig, client).await;
    batch(rig, client).await;
    queries(rig, client).await;

    let result = json!({ "tool": "bash", "arguments": { "command": "ls" }, "result": { "output": "src" } });
    client.send_event(EventType::PostAction, result).await.unwrap();
    let records = eventually(|| Some(rig.records()).filter(|records| records[0]["event"] == "post_action"));
    assert_eq!(records.len(), 11);
    assert!(records.iter().all(|record| record["host"] == "a3s-code"));
    assert_eq!(records[0]["directory"], json!(rig.world.project()));
}

async fn single_calls(rig: &Rig, client: &AhpClient) {
    assert!(matches!(decide(client, rig.shell("git status")).await, Decision::Allow { .. }));
    for (command, loss) in [(WIPE, "home"), (DISCARD, "src/app.js")] {
        let decision = decide(client, rig.shell(command)).await;
        assert!(matches!(&decision, Decision::Block { reason, .. } if reason.contains(loss)), "{decision:?}");
    }
    let Decision::Modify { modified_payload, .. } = decide(client, rig.shell("npm install left")).await
    else {
        panic!("the command was not rewritten");
    };
    assert_eq!(modified_payload["arguments"], json!({ "command": "pnpm install left" }));
}

async fn batch(rig: &Rig, client: &AhpClient) {
    let events = ["ls", WIPE, "npm test"].map(|command| AhpEvent {
        event_type: EventType::PreAction,
        session_id: "batch".to_owned(),
        agent_id: "agent".to_owned(),
        timestamp: "2026-01-01T00:00:00Z".to_owned(),
        depth: 0,
        payload: rig.shell(command),
        context: None,
        metadata: None,
    });
    let decisions = client.send_batch(events.into()).await.unwrap().decisions;
    assert!(matches!(
        decisions[..],
        [Decision::Allow { .. }, Decision::Block { .. }, Decision::Modify { .. }]
    ));
}

async fn queries(rig: &Rig, client: &AhpClient) {
    for (query_type, payload, answer) in [
        ("should_run", rig.shell("ls"), json!(true)),
        ("should_delete", json!({ "path": "src/app.js" }), json!(false)),
        ("weather", json!({}), Value::Null),
    ] {
        assert_eq!(client.query(query_type, payload).await.unwrap().answer, answer, "{query_type}");
    }
}

#[tokio::test]
async fn over_stdio_without_a_gateway() {
    for command in [&[HARNESS][..], &[PROGRAM, "harness"], &[PROGRAM, "harness", "--framework", "a3s-code"]] {
        let rig = Rig::new();
        converse(&rig, stdio(&rig, command)).await;
    }
}

#[tokio::test]
async fn over_http() {
    let rig = Rig::new();
    let gateway = rig.gateway();
    converse(&rig, http(&gateway)).await;
}

#[tokio::test]
async fn over_the_socket() {
    let rig = Rig::new();
    let _gateway = rig.gateway();
    converse(&rig, socket(&rig)).await;
}
