//! The Unix socket's file and its length-prefixed frames.

use std::fs;
use std::io::{Read as _, Write as _};
use std::os::unix::fs::PermissionsExt as _;
use std::os::unix::net::UnixStream;

use serde_json::{Value, json};

use crate::rig::{LIMIT, Rig, WIPE, assert_mentions, request};

fn exchange(mut stream: &UnixStream, message: &str) -> Value {
    stream.write_all(&u32::try_from(message.len()).unwrap().to_be_bytes()).unwrap();
    stream.write_all(message.as_bytes()).unwrap();
    let mut length = [0; 4];
    stream.read_exact(&mut length).unwrap();
    serde_json::from_reader(stream.take(u32::from_be_bytes(length).into())).unwrap()
}

fn decide(rig: &Rig, stream: &UnixStream, command: &str) -> Value {
    exchange(stream, &rig.sync_decision(command).to_string())["result"]["decision"]["decision"].take()
}

#[test]
fn a_connection_outlasts_bad_frames() {
    let rig = Rig::new();
    let _gateway = rig.gateway();
    let stream = &UnixStream::connect(rig.socket()).unwrap();
    assert_eq!(decide(&rig, stream, WIPE), "block");
    for (message, code) in [("{oops", -32700), ("", -32700), (&" ".repeat(LIMIT + 1), -32600)] {
        assert_eq!(exchange(stream, message)["error"]["code"], code);
    }
    assert_eq!(decide(&rig, stream, "ls"), "allow");
}

#[test]
fn clients_that_stall_or_never_read_stop_nobody() {
    let rig = Rig::new();
    let _gateway = rig.gateway();
    let connect = || UnixStream::connect(rig.socket()).unwrap();
    let flood = format!("{}\n", json!(vec![request("ahp/handshake", &json!({})); 1000]));
    let mut others = Vec::new();
    for bytes in [&[0, 0, 1][..], flood.as_bytes()].repeat(12) {
        others.push_mut(connect()).write_all(bytes).unwrap();
    }
    assert_eq!(decide(&rig, &connect(), "ls"), "allow");
}

#[test]
fn the_file_is_owner_only_and_a_stale_one_is_replaced() {
    let rig = Rig::new();
    let mut killed = rig.gateway();
    killed.process.0.kill().unwrap();
    killed.process.0.wait().unwrap();
    assert!(rig.socket().exists());

    let _gateway = rig.gateway();
    assert_eq!(fs::metadata(rig.socket()).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(decide(&rig, &UnixStream::connect(rig.socket()).unwrap(), "ls"), "allow");
}

#[test]
fn a_named_path_is_used_but_never_taken_from_another() {
    let (rig, other) = (Rig::new(), Rig::new());
    let (path, file) = (rig.world.path("~/moved.sock"), rig.world.path("~/notes"));
    let _gateway = rig.gateway_with(&[("CS_UDS_PATH", path.to_str().unwrap())]);
    rig.world.write(&file, "mine");
    for (taken, cause) in [(&path, "another program listens"), (&file, "not a socket")] {
        let output = other.gateway_command().env("CS_UDS_PATH", taken).output().unwrap();
        assert_mentions(&String::from_utf8_lossy(&output.stderr).into(), cause);
    }
    assert_eq!(rig.world.read(&file), "mine");
    assert_eq!(decide(&rig, &UnixStream::connect(&path).unwrap(), "ls"), "allow");
}
