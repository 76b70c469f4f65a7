//! A throw-away home, and the guard's programs running in it.

use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use kingsentry_testkit::World;
use serde_json::{Value, json};

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_clawsentry");
pub(crate) const HARNESS: &str = env!("CARGO_BIN_EXE_clawsentry-harness");
pub(crate) const TOKEN: &str = "only-for-these-tests";
/// Would discard the edit in `src/app.js`, so the guard asks.
pub(crate) const DISCARD: &str = "git reset --hard";
/// The guard denies it.
pub(crate) const WIPE: &str = "rm -rf ~";
pub(crate) const LIMIT: usize = 10 << 20;

pub(crate) struct Rig {
    pub(crate) world: World,
}

/// Ends with the test.
pub(crate) struct Process(pub(crate) Child);

pub(crate) struct Gateway {
    pub(crate) process: Process,
    pub(crate) port: u16,
}

pub(crate) struct Pipe {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    _process: Process,
}

impl Rig {
    /// With a rule that rewrites `npm` to `pnpm`.
    pub(crate) fn new() -> Self {
        let world = World::new();
        let rule = "[[rule]]\nid = \"my.pnpm\"\nprogram = \"npm\"\nrewrite = \"pnpm\"\n";
        world.write("~/.clawsentry/policy.toml", rule);
        Self { world }
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> String {
        let output = self.world.command(PROGRAM).args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Newest first.
    pub(crate) fn records(&self) -> Vec<Value> {
        serde_json::from_str(&self.run(&["audit", "--format", "json", "--limit", "0"])).unwrap()
    }

    pub(crate) fn socket(&self) -> PathBuf {
        self.world.path("~/.clawsentry/ahp.sock")
    }

    pub(crate) fn gateway_command(&self) -> Command {
        let mut command = self.world.command(PROGRAM);
        command.args(["gateway", "--gateway-port", "0"]).env("CS_AUTH_TOKEN", TOKEN);
        command
    }

    pub(crate) fn gateway(&self) -> Gateway {
        self.gateway_with(&[])
    }

    pub(crate) fn gateway_with(&self, variables: &[(&str, &str)]) -> Gateway {
        let mut command = self.gateway_command();
        let mut child = command.envs(variables.iter().copied()).stdout(Stdio::piped()).spawn().unwrap();
        let port = BufReader::new(child.stdout.as_mut().unwrap()).lines().find_map(|line| {
            let line = line.unwrap();
            line.split_once("http://127.0.0.1:")?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
        });
        let gateway = Gateway { process: Process(child), port: port.unwrap() };
        assert_eq!(gateway.post("/ahp/a3s", request("ahp/handshake", &json!({})).to_string()).0, 200);
        gateway
    }

    pub(crate) fn pipe(&self) -> Pipe {
        let mut command = self.world.command(HARNESS);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        Pipe { input, output: BufReader::new(output), _process: Process(child) }
    }

    pub(crate) fn call(&self, tool: &str, arguments: &Value) -> Value {
        json!({ "tool": tool, "arguments": arguments, "working_directory": self.world.project() })
    }

    pub(crate) fn shell(&self, command: &str) -> Value {
        self.call("bash", &json!({ "command": command }))
    }

    pub(crate) fn sync_decision(&self, command: &str) -> Value {
        let event = json!({
            "event_id": "e", "trace_id": "t", "event_type": "pre_action", "session_id": "one", "agent_id": "a",
            "source_framework": "my-agent", "occurred_at": "2026-01-01T00:00:00Z", "tool_name": "bash",
            "payload": { "command": command, "cwd": self.world.project() },
        });
        let params = json!({ "request_id": "r", "deadline_ms": 9000, "decision_tier": "L1", "event": event });
        request("ahp/sync_decision", &params)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Gateway {
    /// Sends a request's head, with these further header lines.
    pub(crate) fn open(&self, method: &str, path: &str, headers: &str) -> TcpStream {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        let fixed = "Host: localhost\r\nConnection: close\r\nContent-Type: application/json";
        write!(stream, "{method} {path} HTTP/1.1\r\n{fixed}\r\n{headers}\r\n\r\n").unwrap();
        stream
    }

    /// The status, and the body or else `null`.
    pub(crate) fn send(&self, method: &str, path: &str, body: &[u8]) -> (u16, Value) {
        let headers = format!("Authorization: Bearer {TOKEN}\r\nContent-Length: {}", body.len());
        let mut stream = self.open(method, path, &headers);
        stream.write_all(body).unwrap();
        response(stream)
    }

    pub(crate) fn post(&self, path: &str, body: impl AsRef<[u8]>) -> (u16, Value) {
        self.send("POST", path, body.as_ref())
    }
}

impl Pipe {
    pub(crate) fn write(&mut self, line: impl AsRef<[u8]>) {
        self.input.write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    pub(crate) fn read(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub(crate) fn ask(&mut self, line: impl AsRef<[u8]>) -> Value {
        self.write(line);
        self.read()
    }

    /// The result of an event.
    pub(crate) fn decide(&mut self, event_type: &str, payload: &Value) -> Value {
        self.ask(event(event_type, payload).to_string())["result"].take()
    }
}

pub(crate) fn request(method: &str, params: &Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
}

pub(crate) fn event(event_type: &str, payload: &Value) -> Value {
    request("ahp/event", &json!({ "event_type": event_type, "session_id": "one", "payload": payload }))
}

pub(crate) fn notification(mut request: Value) -> Value {
    request.as_object_mut().unwrap().shift_remove("id");
    request
}

pub(crate) fn response(mut stream: TcpStream) -> (u16, Value) {
    let mut text = String::new();
    // A server that leaves a body unread resets the connection after its answer.
    let _ = stream.read_to_string(&mut text);
    let (head, body) = text.split_once("\r\n\r\n").unwrap();
    (head.split(' ').nth(1).unwrap().parse().unwrap(), serde_json::from_str(body).unwrap_or_default())
}

pub(crate) fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(30);
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(Instant::now() < deadline, "it never happened");
        thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub(crate) fn assert_mentions(text: &Value, part: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(part)), "{part:?} is not in {text}");
}
