//! Asks, with and without a person watching.

use std::io::{BufRead as _, BufReader, Read as _};
use std::net::TcpStream;
use std::time::Duration;

use a3s_ahp::{Decision, Transport};
use serde_json::{Value, json};

use crate::client::{connect, decide, http, socket, stdio};
use crate::rig::{DISCARD, Gateway, HARNESS, Rig, TOKEN, assert_mentions};

/// A person at the dashboard.
struct Watcher(BufReader<TcpStream>);

impl Watcher {
    fn of(gateway: &Gateway) -> Self {
        let stream =
            gateway.open("GET", "/report/stream?watching=true", &format!("Authorization: Bearer {TOKEN}"));
        stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        let mut watcher = Self(BufReader::new(stream));
        watcher.line_with(": connected");
        watcher
    }

    fn line_with(&mut self, part: &str) -> String {
        self.0.by_ref().lines().map(Result::unwrap).find(|line| line.contains(part)).unwrap()
    }

    fn next_held(&mut self) -> Value {
        let line = self.line_with(r#""type":"defer_pending""#);
        serde_json::from_str::<Value>(line.strip_prefix("data:").unwrap()).unwrap()["approval_id"].take()
    }
}

async fn answer_held_calls(transport: impl Fn(&Rig, &Gateway) -> Transport) {
    for (answer, runs) in [("allow-once", true), ("deny", false)] {
        let rig = Rig::new();
        let gateway = rig.gateway();
        let mut watcher = Watcher::of(&gateway);
        let client = &connect(transport(&rig, &gateway)).await;
        let person = async {
            let waiting = tokio::task::spawn_blocking(move || (watcher.next_held(), watcher));
            let (approval_id, watcher) = waiting.await.unwrap();
            assert!(matches!(decide(client, rig.shell("ls")).await, Decision::Allow { .. }));
            let body = json!({ "approval_id": approval_id, "decision": answer });
            assert_eq!(gateway.post("/ahp/resolve", body.to_string()).0, 200);
            watcher
        };
        let (decision, _watcher) = tokio::join!(decide(client, rig.shell(DISCARD)), person);
        let (ran, metadata) = match decision {
            Decision::Allow { metadata, .. } => (true, metadata),
            Decision::Block { metadata, .. } => (false, metadata),
            other => panic!("{other:?} is neither"),
        };
        assert_eq!((ran, &metadata.unwrap()["decision_source"]), (runs, &json!("operator")));
    }
}

#[tokio::test]
async fn a_held_call_waits_for_its_answer_and_stops_no_other_on_the_pipe() {
    answer_held_calls(|rig, _| stdio(rig, &[HARNESS])).await;
}

#[tokio::test]
async fn a_held_call_waits_for_its_answer_over_http() {
    answer_held_calls(|_, gateway| http(gateway)).await;
}

#[tokio::test]
async fn a_held_call_waits_for_its_answer_and_stops_no_other_on_the_socket() {
    answer_held_calls(|rig, _| socket(rig)).await;
}

#[tokio::test]
async fn an_unanswered_call_is_blocked_before_the_client_gives_up() {
    let rig = Rig::new();
    let gateway = rig.gateway();
    let mut watcher = Watcher::of(&gateway);
    let decision = decide(&connect(http(&gateway)).await, rig.shell(DISCARD)).await;
    let Decision::Block { reason, .. } = decision else { panic!("{decision:?} is no block") };
    assert_mentions(&reason.into(), watcher.next_held().as_str().unwrap());
}

#[test]
fn with_no_gateway_a_code_admits_one_retry() {
    let rig = Rig::new();
    let mut pipe = rig.pipe();
    let mut attempt = || pipe.decide("pre_action", &rig.shell(DISCARD));
    let refusal = attempt();
    let (_, rest) = refusal["reason"].as_str().unwrap().split_once("clawsentry approve ").unwrap();
    rig.run(&["approve", rest.split('`').next().unwrap()]);
    assert_eq!([&attempt()["decision"], &attempt()["decision"]], ["allow", "block"]);
}
