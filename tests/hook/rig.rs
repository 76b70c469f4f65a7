//! A throw-away home, and a coding CLI's side of the hook exchange.

use std::fs;
use std::io::Write as _;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};

use kingsentry_testkit::World;
use serde_json::{Value, json};

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_clawsentry");
/// Would discard the edit in `src/app.js`, so the guard asks.
pub(crate) const DISCARD: &str = "git reset --hard";
/// The guard denies it.
pub(crate) const WIPE: &str = "rm -rf ~";

pub(crate) struct Rig {
    pub(crate) world: World,
    pub(crate) framework: &'static str,
    pub(crate) session: &'static str,
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self { world: World::new(), framework: "kimi-cli", session: "one" }
    }

    pub(crate) fn kimi_code() -> Self {
        Self { framework: "kimi-code", ..Self::new() }
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.world.command(PROGRAM);
        command.args(arguments);
        command
    }

    /// What a command that must succeed prints.
    pub(crate) fn run(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// What a command that must fail prints, on either stream.
    pub(crate) fn fail(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    pub(crate) fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.run(arguments)).unwrap()
    }

    pub(crate) fn hook(&self) -> Command {
        self.command(&["harness", "--framework", self.framework])
    }

    pub(crate) fn event(&self, name: &str, mut fields: Value) -> Value {
        fields["hook_event_name"] = name.into();
        fields["session_id"] = self.session.into();
        fields["cwd"] = json!(self.world.project());
        fields
    }

    pub(crate) fn call(&self, tool: &str, input: Value) -> Value {
        let mut call = self.event("PreToolUse", json!({ "tool_name": tool, "tool_call_id": "call_1" }));
        call["tool_input"] = input;
        call
    }

    pub(crate) fn shell_call(&self, command: &str) -> Value {
        self.call(if self.framework == "kimi-cli" { "Shell" } else { "Bash" }, json!({ "command": command }))
    }

    /// The reason, if the hook refuses.
    pub(crate) fn send(&self, event: &Value) -> Option<String> {
        refusal(&feed(&mut self.hook(), event.to_string().as_bytes()))
    }

    pub(crate) fn shell(&self, command: &str) -> Option<String> {
        self.send(&self.shell_call(command))
    }

    pub(crate) fn prompt(&self, text: &str) -> Option<String> {
        self.send(&self.event("UserPromptSubmit", json!({ "prompt": text })))
    }

    pub(crate) fn stop(&self) -> Option<String> {
        self.send(&self.event("Stop", json!({ "stop_hook_active": false })))
    }

    /// Reports that `call` has run.
    pub(crate) fn finish(&self, call: &Value, output: &str) {
        let mut result = call.clone();
        result["hook_event_name"] = "PostToolUse".into();
        result["tool_output"] = output.into();
        assert_eq!(refusal(&feed(self.hook().arg("--async"), result.to_string().as_bytes())), None);
    }

    /// Newest first.
    pub(crate) fn records(&self) -> Vec<Value> {
        serde_json::from_value(self.json(&["audit", "--format", "json", "--limit", "0"])).unwrap()
    }

    pub(crate) fn last_record(&self) -> Value {
        self.records().swap_remove(0)
    }

    pub(crate) fn journal(&self) -> String {
        text_under(&self.world.path("~/.clawsentry/journal"))
    }

    /// The text of every file in the state folder, but for the checkpoints, which copy files as they are.
    pub(crate) fn stored(&self) -> String {
        let entries =
            fs::read_dir(self.world.path("~/.clawsentry")).unwrap().map(|entry| entry.unwrap().path());
        entries.filter(|path| !path.ends_with("undo")).map(|path| text_under(&path)).collect()
    }
}

pub(crate) fn start(command: &mut Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub(crate) fn feed(command: &mut Command, input: &[u8]) -> Output {
    let mut child = start(command);
    // A hook that has seen enough need not read the rest.
    let _ = child.stdin.take().unwrap().write_all(input);
    child.wait_with_output().unwrap()
}

/// A hook exits with 0, and is either silent or refuses.
pub(crate) fn refusal(output: &Output) -> Option<String> {
    assert_eq!(output.status.code(), Some(0), "{output:?}");
    (!output.stdout.is_empty()).then(|| {
        let reply = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["hookSpecificOutput"];
        assert_eq!(reply["permissionDecision"], "deny");
        reply["permissionDecisionReason"].as_str().unwrap().to_owned()
    })
}

/// The code that a refusal tells the person to approve.
pub(crate) fn code_in(reason: &str) -> String {
    let (_, rest) =
        reason.split_once("`clawsentry approve ").unwrap_or_else(|| panic!("no code in {reason:?}"));
    rest.split('`').next().unwrap().to_owned()
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text:?}");
    }
}

pub(crate) fn text_under(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| text_under(&entry.unwrap().path())).collect(),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned(),
    }
}
