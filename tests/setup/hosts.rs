//! Claude Code, Codex, Gemini CLI and Grok, as far as they need the built program.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt as _, symlink};

use serde_json::{Value, json};

use crate::machine::{Machine, complaint, printed};

const FILES: [(&str, &str); 4] = [
    ("claude-code", ".claude/settings.json"),
    ("codex", ".codex/hooks.json"),
    ("gemini-cli", ".gemini/settings.json"),
    ("grok", ".grok/hooks/clawsentry.json"),
];

fn hook(machine: &Machine, framework: &str, variables: &[(&str, &str)], payload: &Value) -> String {
    let mut hook = machine.clawsentry(&format!("harness --framework {framework}"));
    printed(hook.envs(variables.iter().copied()).write_stdin(payload.to_string()))
}

fn call(machine: &Machine, tool: &str, input: &Value) -> Value {
    json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "cwd": machine.place("work/x").parent(),
        "tool_name": tool, "tool_input": input,
    })
}

fn audit(machine: &Machine) -> Vec<Value> {
    serde_json::from_str(&machine.run("audit --format json")).unwrap()
}

#[test]
fn status_covers_them_all_and_uninstall_leaves_no_file() {
    let machine = Machine::new();
    for program in ["claude", "codex", "gemini", "grok"] {
        machine.script(&format!("bin/{program}"), r#": > "$HOME/ran""#);
    }
    for (framework, _) in FILES {
        machine.run(&format!("init {framework} --setup"));
        assert!(machine.run(&format!("init {framework} --setup")).contains("up to date"));
    }
    let status = machine.status();
    assert_eq!(status["enabled_frameworks"], json!(FILES.map(|(framework, _)| framework)));
    assert_eq!(status["claude_code_hook_files"], json!([machine.home.join(FILES[0].1)]));
    assert_eq!(
        (&status["gemini_cli_hooks"], &status["gemini_cli_settings_present"]),
        (&json!(true), &json!(true))
    );

    for (framework, file) in FILES {
        machine.run(&format!("init {framework} --uninstall"));
        assert!(!machine.has(file));
    }
    assert!(!machine.has(".codex/config.toml") && !machine.has("ran"));
}

#[test]
fn a_link_and_a_mode_survive_and_a_broken_file_is_left_alone() {
    for (framework, file) in FILES {
        let machine = Machine::new();
        let (real, text) = (machine.place("dotfiles/mine.json"), "{\r\n\t\"description\": \"mine\"\r\n}");
        fs::write(&real, text).unwrap();
        fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
        symlink(&real, machine.place(file)).unwrap();
        machine.run(&format!("init {framework} --setup"));
        assert!(machine.read("dotfiles/mine.json").contains("\r\n\t\"hooks\": {\r\n\t\t"));
        machine.run(&format!("init {framework} --uninstall"));
        assert_eq!(
            (machine.read(file).as_str(), real.metadata().unwrap().permissions().mode() & 0o777),
            (text, 0o640)
        );

        let broken = "{\n  \"key\": private\n}";
        machine.write(file, broken);
        let cause = complaint(&mut machine.clawsentry(&format!("init {framework} --setup")));
        assert!(cause.contains(".json: line 2: ") && !cause.contains("private"), "{cause}");
        assert_eq!(machine.read(file), broken);
    }
}

#[test]
fn codex_gets_no_hook_that_cannot_be_trusted() {
    for settings in ["model = \n", "hooks = { state = {} }\n"] {
        let machine = Machine::new();
        machine.write(".codex/config.toml", settings);
        assert!(complaint(&mut machine.clawsentry("init codex --setup")).contains("config.toml"));
        assert!(!machine.has(".codex/hooks.json"));
    }
}

#[test]
fn each_hosts_variable_moves_its_file() {
    let variables = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "GROK_HOME"];
    let files = ["settings.json", "hooks.json", ".gemini/settings.json", "hooks/clawsentry.json"];
    for (((framework, _), variable), file) in FILES.into_iter().zip(variables).zip(files) {
        let machine = Machine::new();
        printed(machine.clawsentry(&format!("init {framework} --setup")).env(variable, "moved"));
        assert!(machine.has(&format!("moved/{file}")), "{framework}");
    }
}

#[test]
fn claude_code_asks_only_where_a_person_can_answer() {
    let machine = Machine::new();
    for (attended, mode, decision) in
        [("1", "default", "ask"), ("0", "default", "deny"), ("1", "dontAsk", "deny")]
    {
        let mut payload = call(&machine, "Bash", &json!({ "command": "sudo make install" }));
        payload["permission_mode"] = mode.into();
        let answer = hook(&machine, "claude-code", &[("CLAUDE_CODE_SESSION_ATTENDED", attended)], &payload);
        assert!(answer.contains(&format!(r#""permissionDecision":"{decision}""#)), "{answer}");
        assert_eq!(answer.contains("clawsentry approve"), decision == "deny", "{answer}");
    }
}

#[test]
fn groks_second_hook_repeats_the_first_and_records_nothing() {
    let machine = Machine::new();
    let mut payload = call(&machine, "monitor", &json!({ "command": "rm -rf ~" }));
    payload["hookEventName"] = "pre_tool_use".into();
    for (time, hooks) in [("1", ["grok", "claude-code"]), ("2", ["claude-code", "grok"])] {
        payload["timestamp"] = time.into();
        let [first, second] = hooks.map(|framework| hook(&machine, framework, &[], &payload));
        assert!(first.contains("deny") && first == second, "{first} {second}");
    }
    assert_eq!(audit(&machine).iter().map(|record| &record["host"]).collect::<Vec<_>>(), ["grok", "grok"]);
}

#[test]
fn a_claude_code_inside_an_attached_run_is_still_guarded() {
    let machine = Machine::new();
    let payload = call(&machine, "Bash", &json!({ "command": "rm -rf ~" }));
    let refuses = |mark, process| {
        !hook(&machine, "claude-code", &[("CS_ATTACHED", mark), ("CLAUDE_PID", process)], &payload).is_empty()
    };
    assert!(refuses("run", "1"), "the attached hook has not been seen yet");
    assert!(refuses("hook", "1") && !refuses("run", "1"));
    assert!(refuses("run", "2"));
}

#[test]
fn a_secret_files_contents_reach_no_record() {
    let machine = Machine::new();
    machine.write("work/.env", "WORD=tangerine\n");
    let patch =
        "*** Begin Patch\n*** Add File: a.txt\n+a\n*** Add File: .env\n+WORD=tangerine\n*** End Patch";
    let write = json!({ "file_path": ".env", "content": "WORD=tangerine" });
    let calls = [
        (
            "claude-code",
            "Read",
            json!({ "file_path": ".env" }),
            json!({ "file": { "content": "tangerine" } }),
        ),
        ("claude-code", "Write", write.clone(), json!({ "originalFile": "tangerine" })),
        ("codex", "apply_patch", json!({ "command": patch }), json!("Success.")),
        ("codex", "Bash", json!({ "command": "cat .env" }), json!("tangerine")),
        ("gemini-cli", "write_file", write, json!({ "llmContent": "tangerine" })),
        ("grok", "read_file", json!({ "target_file": ".env" }), json!({ "content": "tangerine" })),
    ];
    for (framework, tool, input, response) in &calls {
        let mut payload = call(&machine, tool, input);
        let names = if *framework == "gemini-cli" {
            ["BeforeTool", "AfterTool"]
        } else {
            ["PreToolUse", "PostToolUse"]
        };
        for name in names {
            payload["hook_event_name"] = name.into();
            hook(&machine, framework, &[], &payload);
            payload["tool_response"] = response.clone();
        }
    }
    let records = audit(&machine);
    assert_eq!(records.len(), 2 * calls.len());
    for record in records {
        assert!(!record.to_string().contains("tangerine"), "{record:#}");
    }
}
