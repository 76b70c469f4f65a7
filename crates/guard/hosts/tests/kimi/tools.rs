use kingsentry_hosts::Host::{self, KimiCli, KimiCode};
use kingsentry_hosts::{Event, EventKind};
use kingsentry_judge::{Action, Replacement};
use serde_json::{Value, json};

use crate::decode;

fn call(host: Host, tool: &str, input: &Value) -> Event {
    let payload = json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "cwd": "/project",
        "tool_name": tool, "tool_input": input, "tool_call_id": "call_1",
    });
    decode(host, payload.to_string())
}

fn shell(directory: Option<&str>) -> Action {
    Action::Shell { command: "ls".into(), directory: directory.map(Into::into) }
}

fn edit(pairs: &[(&str, &str)]) -> Action {
    let replacements = pairs.iter().map(|&(old, new)| Replacement { old: old.into(), new: new.into() });
    Action::Edit { path: "a".into(), replacements: replacements.collect() }
}

#[test]
fn shell_aliases_are_recorded_as_bash_beside_their_own_name() {
    for name in ["Shell", "Bash", "ZSH", "terminal", "run_shell_command"] {
        let event = call(KimiCli, name, &json!({ "command": "ls" }));
        assert_eq!(event.kind, EventKind::ToolCall);
        assert_eq!(event.actions, [shell(None)]);
        assert_eq!((event.session.as_str(), event.call_id.as_deref()), ("s", Some("call_1")));
        assert_eq!((event.tool.as_deref(), event.directory), (Some("bash"), Some("/project".into())));
        assert_eq!(event.payload["tool_name"], "bash");
        assert_eq!(event.payload["kimi_tool_name"], name);
        assert_eq!(
            event.payload["_clawsentry_meta"],
            json!({ "raw_tool_name": name, "kimi_effect_capability": "native_allow_block_only" })
        );
    }
}

#[test]
fn each_tool_becomes_its_action() {
    let write = |append| Action::Write { path: "a".into(), content: "x".into(), append };
    let read = || Action::Read { path: "a".into() };
    let search = |path: &str, glob: Option<&str>| Action::Search {
        path: path.into(),
        pattern: "p".into(),
        glob: glob.map(Into::into),
    };
    let (one, two) = (json!({ "old": "1", "new": "2" }), json!({ "old": "3", "new": "" }));
    #[rustfmt::skip]
    let cases = [
        (KimiCode, "Bash", json!({ "command": "ls", "cwd": "sub" }), shell(Some("sub"))),
        (KimiCode, "Bash", json!({ "command": "ls", "cwd": null }), shell(None)),
        (KimiCli, "Shell", json!({ "command": "ls", "cwd": "/tmp/ignored-by-the-tool" }), shell(None)),
        (KimiCli, "WriteFile", json!({ "path": "a", "content": "x" }), write(false)),
        (KimiCode, "Write", json!({ "path": "a", "content": "x", "mode": "append" }), write(true)),
        (KimiCli, "StrReplaceFile", json!({ "path": "a", "edit": one }), edit(&[("1", "2")])),
        (KimiCli, "StrReplaceFile", json!({ "path": "a", "edit": [one, two] }), edit(&[("1", "2"), ("3", "")])),
        (KimiCode, "Edit", json!({ "path": "a", "old_string": "1", "new_string": "2" }), edit(&[("1", "2")])),
        (KimiCli, "ReadFile", json!({ "path": "a" }), read()),
        (KimiCode, "Read", json!({ "path": "a" }), read()),
        (KimiCode, "ReadMediaFile", json!({ "path": "a" }), read()),
        (KimiCli, "Grep", json!({ "pattern": "p", "output_mode": "lines" }), search(".", None)),
        (KimiCode, "Grep", json!({ "pattern": "p", "output_mode": "content", "path": "a", "glob": "*.rs" }), search("a", Some("*.rs"))),
        (KimiCli, "FetchURL", json!({ "url": "u" }), Action::Fetch { url: "u".into() }),
        (KimiCli, "SearchWeb", json!({ "query": "q" }), Action::WebSearch { query: "q".into() }),
        (KimiCode, "WebSearch", json!({ "query": "q" }), Action::WebSearch { query: "q".into() }),
    ];
    for (host, tool, input, action) in cases {
        assert_eq!(call(host, tool, &input).actions, [action], "{tool} {input}");
    }
}

#[test]
fn tools_that_show_no_contents_have_no_action() {
    for (tool, input) in [
        ("Glob", json!({ "pattern": "**/.env" })),
        ("Grep", json!({ "pattern": "KEY" })),
        ("Grep", json!({ "pattern": "KEY", "output_mode": "count_matches" })),
        ("TaskList", json!({})),
    ] {
        for host in [KimiCli, KimiCode] {
            assert_eq!(call(host, tool, &input).actions, [], "{host} {tool} {input}");
        }
    }
}

#[test]
fn only_kimi_clis_background_agent_is_unguarded() {
    let launch = |host, flag| call(host, "Agent", &json!({ "run_in_background": flag })).actions;
    for flag in [json!(true), json!("Yes"), json!(1)] {
        assert_eq!(launch(KimiCli, flag.clone()), [Action::UnguardedSubagent]);
        assert_eq!(launch(KimiCode, flag), []);
    }
    for flag in [json!(false), json!("False"), json!(0), Value::Null] {
        assert_eq!(launch(KimiCli, flag), []);
    }
}

#[test]
fn unknown_tools_keep_their_arguments_even_under_a_familiar_name() {
    let arguments = json!({ "id": 7 });
    for (host, name) in
        [(KimiCode, "mcp__demo__echo"), (KimiCli, "Read"), (KimiCli, "terminal"), (KimiCli, "Skill")]
    {
        let tool = Action::Tool { name: name.into(), arguments: arguments.clone() };
        assert_eq!(call(host, name, &arguments).actions, [tool]);
    }
}

#[test]
fn bad_arguments_are_unreadable_with_the_cause() {
    for (tool, input, cause) in [
        ("Shell", json!({}), "its `command` argument is missing"),
        ("Shell", json!({ "command": ["ls"] }), "its `command` argument is not a string"),
        ("Shell", json!("ls"), "its arguments are not an object"),
        ("StrReplaceFile", json!({ "path": "a", "edit": [{ "old": "" }] }), "its `new` argument is missing"),
    ] {
        let cause = format!("{tool} was called, but {cause}");
        assert_eq!(call(KimiCli, tool, &input).actions, [Action::Unreadable { cause }]);
    }
}
