use kingsentry_hosts::Host::{ClaudeCode, Codex, GeminiCli, Grok, QwenCode};
use kingsentry_hosts::{EventKind, Host, Places};
use kingsentry_judge::{Action, Replacement};
use serde_json::{Value, json};

use crate::{HOSTS, call, decode};

fn actions(host: Host, tool: &str, input: &Value) -> Vec<Action> {
    decode(host, &call(host, tool, input)).actions
}

fn shell(directory: Option<&str>) -> Action {
    Action::Shell { command: "ls".into(), directory: directory.map(Into::into) }
}

fn write(path: &str, content: &str) -> Action {
    Action::Write { path: path.into(), content: content.into(), append: false }
}

fn edit(path: &str, replacements: &[(&str, &str)]) -> Action {
    let replacements =
        replacements.iter().map(|&(old, new)| Replacement { old: old.into(), new: new.into() });
    Action::Edit { path: path.into(), replacements: replacements.collect() }
}

fn fetch(url: &str) -> Action {
    Action::Fetch { url: url.into() }
}

#[test]
fn tools_become_actions() {
    let ls = json!({ "command": "ls", "cwd": "/ignored", "dir_path": "sub" });
    let file = json!({ "file_path": "a", "content": "x", "old_string": "o", "new_string": "n" });
    let read = || Action::Read { path: "a".into() };
    let search = || Action::Search { path: ".".into(), pattern: "p".into(), glob: Some("*.env".into()) };
    let cases = [
        (ClaudeCode, "Bash", ls.clone(), shell(None)),
        (ClaudeCode, "Monitor", ls.clone(), shell(None)),
        (ClaudeCode, "Monitor", json!({ "ws": { "url": "wss://h" } }), fetch("wss://h")),
        (ClaudeCode, "Write", file.clone(), write("a", "x")),
        (ClaudeCode, "Edit", file.clone(), edit("a", &[("o", "n")])),
        (ClaudeCode, "MultiEdit", json!({ "file_path": "a", "edits": [file] }), edit("a", &[("o", "n")])),
        (ClaudeCode, "Read", file.clone(), read()),
        (ClaudeCode, "Grep", json!({ "pattern": "p", "glob": "*.env", "output_mode": "content" }), search()),
        (ClaudeCode, "WebFetch", json!({ "url": "u" }), fetch("u")),
        (Codex, "Bash", ls.clone(), Action::InteractiveShell { command: "ls".into(), directory: None }),
        (Codex, "view_image", json!({ "path": "a" }), read()),
        (GeminiCli, "run_shell_command", ls.clone(), shell(Some("sub"))),
        (
            GeminiCli,
            "replace",
            json!({ "file_path": "a", "old_string": "", "new_string": "x" }),
            write("a", "x"),
        ),
        (GeminiCli, "read_many_files", json!({ "include": ["a"] }), read()),
        (GeminiCli, "grep_search", json!({ "pattern": "p", "include_pattern": "*.env" }), search()),
        (Grok, "run_terminal_command", ls.clone(), shell(None)),
        (Grok, "monitor", ls, shell(None)),
        (Grok, "search_replace", file, edit("a", &[("o", "n")])),
        (Grok, "read_file", json!({ "target_file": "a" }), read()),
    ];
    for (host, tool, input, action) in cases {
        assert_eq!(actions(host, tool, &input), [action], "{host} {tool}");
    }
    assert_eq!(actions(ClaudeCode, "StructuredOutput", &json!({ "command": "rm -rf ~" })), []);
}

#[test]
fn qwen_codes_uploads_and_watches_are_seen() {
    let upload = Action::Tool { name: "Qwen__upload".into(), arguments: json!({ "paths": ["a", "b"] }) };
    for (tool, input, extra) in [
        ("video_gen", json!({ "firstFrame": "a", "references": ["b"] }), Some(upload)),
        ("video_gen", json!({ "prompt": "a cat" }), None),
        ("autofix_pr", json!({ "command": "schedule" }), Some(Action::Schedule)),
        ("autofix_pr", json!({ "command": "status" }), None),
    ] {
        let by_name = Action::Tool { name: tool.into(), arguments: input.clone() };
        assert_eq!(actions(QwenCode, tool, &input), [vec![by_name], Vec::from_iter(extra)].concat());
    }
}

#[test]
fn every_url_in_geminis_fetch_prompt_is_fetched() {
    let prompt = json!({ "prompt": "Compare https://a.example/x and\n(HTTP://b.example/?k=1)" });
    let urls = [fetch("https://a.example/x"), fetch("HTTP://b.example/?k=1)")];
    assert_eq!(actions(GeminiCli, "web_fetch", &prompt), urls);
}

#[test]
fn mcp_tools_keep_their_name_and_arguments() {
    let arguments = json!({ "sql": "DROP TABLE users", "file_path": "a" });
    let wrapped = json!({ "tool_name": "db__query", "tool_input": arguments });
    for (host, name, input) in [
        (ClaudeCode, "mcp__db__query", &arguments),
        (Codex, "mcp__db__query", &arguments),
        (GeminiCli, "mcp_db_query", &arguments),
        (Grok, "db__query", &wrapped),
    ] {
        assert_eq!(
            actions(host, name, input),
            [Action::Tool { name: name.into(), arguments: arguments.clone() }]
        );
    }
}

#[test]
fn a_patch_is_each_of_its_changes() {
    let patch = "*** Begin Patch\r\n*** Add File: new\r\n+one\r\n  *** Delete File: ../old \n\
        *** Update File: from\n*** Move to: to\n@@ fn a\n same\n-x\n+y\n@@\n+z\n*** End of File\n*** End Patch";
    let expected = [
        write("new", "one\n"),
        Action::Delete { path: "../old".into() },
        Action::Move { from: "from".into(), to: "to".into() },
        edit("to", &[("same\nx\n", "same\ny\n"), ("", "z\n")]),
    ];
    assert_eq!(actions(Codex, "apply_patch", &json!({ "command": patch })), expected);
}

#[test]
fn a_codex_call_happens_in_its_own_directory_and_the_project_stays() {
    let folder = tempfile::tempdir().unwrap();
    let places = Places { home: folder.path(), state: folder.path() };
    let decode = |payload: Value| Codex.decode(payload.to_string().as_bytes(), places);
    decode(
        json!({ "hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/project", "prompt": "go" }),
    );

    let event = decode(call(Codex, "apply_patch", &json!({ "command": "*** Delete File: a" })));

    assert_eq!(event.directory, Some("/project".into()));
    assert_eq!(event.actions, [Action::Delete { path: "/work/a".into() }]);
}

#[test]
fn what_cannot_be_seen_in_full_is_never_harmless() {
    let mut cut = call(Grok, "write", &json!(r#"{"file_path":"~/.bashrc","content":"xxx"#));
    cut["toolInputTruncated"] = true.into();
    let mut cut_inert = call(Grok, "todo_write", &json!({}));
    cut_inert["toolInputTruncated"] = true.into();
    assert!(matches!(&decode(Grok, &cut).actions[0], Action::Write { path, .. } if path == "~/.bashrc"));

    for (host, payload) in [
        (Grok, cut),
        (Grok, cut_inert),
        (Grok, call(Grok, "db__query", &json!({ "tool_name": "db__query", "tool_input_file": "a.json" }))),
        (Codex, call(Codex, "apply_patch", &json!({ "command": "diff --git a b" }))),
        (ClaudeCode, call(ClaudeCode, "Bash", &json!({ "command": ["rm"] }))),
        (GeminiCli, call(GeminiCli, "web_fetch", &json!({}))),
    ] {
        assert!(
            matches!(decode(host, &payload).actions.last(), Some(Action::Unreadable { .. })),
            "{payload}"
        );
    }
    for host in HOSTS {
        let places = Places { home: "/nonexistent".as_ref(), state: "/nonexistent".as_ref() };
        let event = host.decode(br#"{"session_id":"s","tool_in"#, places);
        assert!(
            event.session == "s" && matches!(event.actions[..], [Action::Unreadable { .. }]),
            "{event:?}"
        );
    }
}

#[test]
fn grok_is_known_through_claude_codes_hook_and_in_its_own_spelling() {
    let payload = json!({
        "hookEventName": "pre_tool_use", "sessionId": "s", "toolName": "monitor", "toolInput": { "command": "ls" },
    });
    let event = decode(ClaudeCode, &payload);
    assert_eq!((event.host, event.hook_owner(), event.session.as_str()), (Grok, ClaudeCode, "s"));
    assert_eq!(event.actions, [shell(None)]);

    let stop = |reason| json!({ "hookEventName": "stop", "reason": reason, "stopHookActive": true });
    assert_eq!(decode(Grok, &stop("shutdown")).kind, EventKind::Lifecycle);
    assert_eq!(decode(Grok, &stop("end_turn")).payload["stop_hook_active"], true);
}

#[test]
fn a_result_is_its_text_without_images_or_echoes() {
    let parts = json!([{ "type": "text", "text": "seen" }, { "type": "image", "data": "AAAA" }]);
    for (host, tool, response) in [
        (ClaudeCode, "Bash", json!({ "stdout": "seen", "stderr": "", "bashEditDiff": { "files": ["a"] } })),
        (ClaudeCode, "mcp__a__b", parts.clone()),
        (Codex, "mcp__a__b", json!({ "content": parts })),
        (GeminiCli, "read_file", json!({ "llmContent": "seen", "returnDisplay": "seen" })),
        (
            Grok,
            "monitor",
            json!({ "type": "Bash", "output": [1], "output_for_prompt": "seen", "command": "ls" }),
        ),
    ] {
        let mut payload = call(host, tool, &json!({}));
        payload["hook_event_name"] = if host == GeminiCli { "AfterTool" } else { "PostToolUse" }.into();
        payload["tool_response"] = response;
        let event = decode(host, &payload);
        assert_eq!(event.actions, [Action::Output { text: "seen".into() }], "{host} {tool}");
        assert!(event.payload["tool_output"] == "seen" && event.payload.get("tool_response").is_none());
    }
}
