//! An agent in a throw-away home, whose shell calls pass through the hook and the launcher.

use std::cell::Cell;
use std::ffi::OsStr;
use std::fs::File;
use std::path::PathBuf;
use std::process::Command;
use std::{fmt, thread};

use kingsentry_testkit::World;
use kingsentry_testkit::real::{Finished, Running, skip};
use serde_json::{Value, json};

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_clawsentry");

pub(crate) struct Agent {
    pub(crate) world: World,
    pub(crate) has_namespace: bool,
    pub(crate) user: u32,
    pub(crate) variables: Vec<(&'static str, String)>,
    /// The guard that answers the hooks.
    pub(crate) program: PathBuf,
    calls: Cell<u32>,
}

/// A call that ran.
pub(crate) struct Ran {
    pub(crate) finished: Finished,
    /// What the hook told the agent afterwards.
    pub(crate) notice: String,
}

/// Runs `test` in both tiers, as root and as an ordinary user.
pub(crate) fn everywhere(test: impl Fn(&mut Agent) + Sync) {
    each(&[(true, 0), (true, 1000), (false, 0), (false, 1000)], test);
}

/// For slower tests: each tier once, and each kind of user once.
pub(crate) fn in_both_tiers(test: impl Fn(&mut Agent) + Sync) {
    each(&[(true, 1000), (false, 0)], test);
}

/// For what does not depend on the tier.
pub(crate) fn once(test: impl Fn(&mut Agent) + Sync) {
    each(&[(true, 1000)], test);
}

fn each(settings: &[(bool, u32)], test: impl Fn(&mut Agent) + Sync) {
    let can_nest = Command::new("unshare").args(["--map-root-user", "--mount", "true"]).status();
    if !can_nest.is_ok_and(|status| status.success()) || !kingsentry_sandbox::can_confine("/".as_ref()) {
        return skip("the sandbox's tests need Landlock, `unshare` and user namespaces");
    }
    thread::scope(|scope| {
        for &(has_namespace, user) in settings {
            let test = &test;
            let thread = thread::Builder::new().name(format!("namespace: {has_namespace}, user: {user}"));
            thread.spawn_scoped(scope, move || test(&mut Agent::new(has_namespace, user))).unwrap();
        }
    });
}

impl Agent {
    fn new(has_namespace: bool, user: u32) -> Self {
        let agent = Self {
            world: World::new(),
            has_namespace,
            user,
            variables: Vec::new(),
            program: PROGRAM.into(),
            calls: Cell::new(0),
        };
        agent.set_policy("");
        agent.clawsentry(&["init", "codex", "--setup"]);
        agent
    }

    /// `more` follows the header of the `[sandbox]` table.
    pub(crate) fn set_policy(&self, more: &str) {
        let policy = format!("[sandbox]\nnamespace = {}\n{more}", self.has_namespace);
        self.world.write("~/.clawsentry/policy.toml", policy);
    }

    /// `program` as the agent's user, who owns the home.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.world.command("unshare");
        command
            .args([format!("--map-user={}", self.user), format!("--map-group={}", self.user)])
            .arg(program);
        command.envs(self.variables.iter().cloned());
        command
    }

    #[track_caller]
    pub(crate) fn clawsentry(&self, arguments: &[&str]) -> String {
        let finished = Running::start(self.command(PROGRAM).args(arguments)).finish();
        finished.assert_success();
        finished.stdout
    }

    /// The script that the host is to run, or else the hook's refusal.
    pub(crate) fn announce(&self, command: &str) -> Result<String, String> {
        self.calls.set(self.calls.get() + 1);
        let reply = self.hook("PreToolUse", command, "");
        match reply["permissionDecisionReason"].as_str() {
            Some(refusal) => Err(refusal.to_owned()),
            None => Ok(reply["updatedInput"]["command"].as_str().unwrap_or(command).to_owned()),
        }
    }

    pub(crate) fn shell(&self, script: &str) -> Finished {
        let mut output = Running::start(self.command("bash").args(["-c", script])).finish();
        output.stdout += &std::mem::take(&mut output.stderr);
        output
    }

    /// Makes a call that must not be refused.
    #[track_caller]
    pub(crate) fn call(&self, command: &str) -> Ran {
        let script = self.announce(command).unwrap_or_else(|refusal| panic!("{command}: {refusal}"));
        let finished = self.shell(&script);
        let reply = self.hook("PostToolUse", &script, &finished.stdout);
        Ran { finished, notice: reply["additionalContext"].as_str().unwrap_or_default().to_owned() }
    }

    /// Makes a call that must succeed with no question and no notice, and returns what it printed.
    #[track_caller]
    pub(crate) fn run(&self, command: &str) -> String {
        let ran = self.call(command);
        assert!(ran.has_succeeded() && ran.notice.is_empty(), "{command}: {ran}");
        ran.finished.stdout
    }

    #[track_caller]
    pub(crate) fn fail(&self, command: &str) -> Ran {
        let ran = self.call(command);
        assert!(!ran.has_succeeded(), "{command}: {ran}");
        ran
    }

    /// Makes a call that must be refused, and has the person answer with `approve` and these flags.
    #[track_caller]
    pub(crate) fn get_approval(&self, command: &str, flags: &[&str]) {
        let refusal = self.announce(command).unwrap_err();
        let (_, rest) = refusal.split_once("clawsentry approve ").unwrap_or_else(|| panic!("{refusal}"));
        self.clawsentry(&[&["approve", rest.split('`').next().unwrap()], flags].concat());
    }

    /// Makes `./NAME`, a compiled program that runs `script`, which the judge therefore cannot read.
    pub(crate) fn compile(&self, name: &str, script: &str) {
        let source = format!("#include <stdlib.h>\nint main(void) {{ return !!system({}); }}", json!(script));
        self.world.compile(name, &source);
    }

    pub(crate) fn hook(&self, event: &str, command: &str, output: &str) -> Value {
        let payload = json!({
            "hook_event_name": event, "session_id": "s", "tool_use_id": format!("call-{}", self.calls.get()),
            "cwd": self.world.project(), "permission_mode": "bypassPermissions",
            "tool_name": "Bash", "tool_input": { "command": command }, "tool_response": output,
        });
        let file = self.world.outside().join("payload.json");
        self.world.write(&file, payload.to_string());
        let mut hook = self.command(&self.program);
        hook.args(["harness", "--framework", "codex"]).args((event != "PreToolUse").then_some("--async"));
        let reply = hook.stdin(File::open(file).unwrap()).output().unwrap();
        serde_json::from_slice::<Value>(&reply.stdout).unwrap_or_default()["hookSpecificOutput"].take()
    }
}

impl Ran {
    fn has_succeeded(&self) -> bool {
        self.finished.status.is_some_and(|status| status.success())
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}\n--- notice\n{}", self.finished, self.notice)
    }
}
