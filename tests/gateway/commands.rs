//! `start`, `stop`, `status` and `watch`.

use std::fs;
use std::io::{BufRead as _, BufReader};
use std::net::TcpListener;

use kingsentry_testkit::real::{Terminal, eventually};
use serde_json::{Value, json};

use crate::gateway::{Call, Gateway, agent, guarded, login_link};
use crate::rig::{DISCARD, Rig, assert_mentions, start};
use crate::service::{stand_in, with_stand_ins};

/// Ends a background gateway even if the test fails.
struct Stopping<'a>(&'a Rig);

impl Drop for Stopping<'_> {
    fn drop(&mut self) {
        let _ = self.0.command(&["stop"]).output();
    }
}

#[test]
fn start_leaves_one_gateway_running_until_stop() {
    let rig = Rig::new();
    let _stopping = Stopping(&rig);
    stand_in(&rig, ["xdg-open", "open"]);
    let begin = |more: &[&str]| {
        let mut start = with_stand_ins(&rig, &["start", "--no-watch", "--port", "0"]);
        let printed = String::from_utf8(start.args(more).output().unwrap().stdout).unwrap();
        printed.lines().find_map(login_link).unwrap()
    };
    let (url, token) = begin(&[]);
    assert_eq!(begin(&["--open-browser"]), (url.clone(), token.clone()));
    assert_eq!(rig.json(&["status", "--json"])["gateway"]["url"], url);
    assert_mentions(&rig.fail(&["gateway", "--port", "0"]), &["already running", &url]);
    assert!(!rig.world.read("~/.clawsentry/gateway.log").contains(&token));

    let orders = || fs::read_to_string(rig.world.path("~/orders")).unwrap_or_default();
    assert!(eventually(|| orders().ends_with('\n')));
    let link = orders().split_whitespace().last().unwrap().to_owned();
    assert!(!link.contains(&token));
    assert_eq!(agent().get(&link).call().unwrap().headers()["location"], format!("/ui?token={token}"));
    assert_eq!(agent().get(&link).call().unwrap().status(), 401);

    assert_mentions(&rig.run(&["stop"]), &["has stopped"]);
    assert_eq!(rig.json(&["status", "--json"])["gateway"], Value::Null);
}

#[test]
fn a_port_in_use_is_named() {
    let rig = Rig::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    for verb in ["gateway", "start"] {
        let output = with_stand_ins(&rig, &[verb]).env("CS_HTTP_PORT", &port).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_mentions(
            &String::from_utf8_lossy(&output.stderr),
            &[&format!("port {port} is in use"), "--port"],
        );
    }
}

#[test]
fn stop_spares_a_process_that_has_a_dead_gateways_id() {
    let rig = Rig::new();
    drop(Gateway::start(&rig));
    let mut bystander = start(&mut rig.world.command("cat"));
    let file = "~/.clawsentry/gateway-token.json";
    let mut stale: Value = serde_json::from_str(&rig.world.read(file)).unwrap();
    stale["pid"] = bystander.id().into();
    rig.world.write(file, stale.to_string());

    assert_mentions(&rig.run(&["stop"]), &["No gateway is running"]);
    assert!(bystander.wait().unwrap().success());
    assert_mentions(&rig.fail(&["watch"]), &["clawsentry start"]);
}

#[test]
fn watch_finds_the_token_and_shows_escapes_as_text() {
    let rig = Rig::new();
    let gateway = Gateway::of(rig.command(&["gateway", "--port", "0"]).env("CS_AUTH_TOKEN", "mine&yours"));
    assert_eq!(gateway.token, "mine%26yours");
    let command = "echo '\u{1b}]0;title\u{7}\u{9b}2J\u{202e}'";
    rig.shell(command);
    let line_of = |arguments: &[&str]| {
        let mut watch = start(&mut rig.command(arguments));
        let lines = BufReader::new(watch.stdout.take().unwrap()).lines();
        let line = lines.map(Result::unwrap).find(|line| line.contains("echo")).unwrap();
        watch.kill().and_then(|()| watch.wait()).unwrap();
        assert!(line.chars().all(|character| character.is_ascii_graphic() || character == ' '), "{line:?}");
        line
    };
    assert_mentions(&line_of(&["watch"]), &["allow", r"\u{1b}]0;title"]);
    assert_eq!(serde_json::from_str::<Value>(&line_of(&["watch", "--json"])).unwrap()["command"], command);

    let elsewhere = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", elsewhere.local_addr().unwrap());
    assert_mentions(&rig.fail(&["watch", "--gateway-url", &url]), &["give --token"]);
}

#[test]
fn a_person_answers_held_calls_in_a_terminal() {
    let rig = guarded();
    let gateway = Gateway::start(&rig);
    let mut terminal = Terminal::start(&rig.command(&["watch", "-i"]));
    terminal.wait_for("Watching");
    let mut answer = |keys| {
        let call = Call::begin(&mut rig.hook(), &rig.shell_call(DISCARD));
        assert!(eventually(|| gateway.get("/approvals")["approvals"] != json!([])));
        let code = gateway.get("/approvals")["approvals"][0]["approval_id"].as_str().unwrap().to_owned();
        terminal.wait_for(&format!("{code}: [a]llow once"));
        terminal.press(keys);
        call.refusal()
    };
    assert_eq!(answer("a\r"), None);
    assert_mentions(&answer("d commit first\r").unwrap(), &["commit first"]);
}
