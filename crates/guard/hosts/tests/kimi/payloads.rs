use std::io;

use kingsentry_hosts::Host::{KimiCli, KimiCode};
use kingsentry_hosts::{EventKind, MAX_PAYLOAD_BYTES, Reply, read_payload};
use kingsentry_judge::Action;
use serde_json::{Value, json};

use crate::decode;

fn shell_call(command: &[u8]) -> Vec<u8> {
    [br#"{"hook_event_name":"PreToolUse","tool_name":"Shell","tool_input":{"command":""#, command, br#""}}"#]
        .concat()
}

fn shell(command: &str) -> [Action; 1] {
    [Action::Shell { command: command.into(), directory: None }]
}

#[test]
fn layout_a_byte_order_mark_and_extra_fields_change_nothing() {
    let payload = json!({
        "hook_event_name": "PreToolUse", "tool_name": "Shell", "tool_input": { "command": "ls" }, "new": [1],
    });
    let saved = format!("\u{feff}{payload:#}\n").replace('\n', "\r\n");
    assert_eq!(decode(KimiCli, saved).actions, shell("ls"));
}

#[test]
fn what_is_not_unicode_is_replaced() {
    let cases: [(&[u8], &str); 5] = [
        (br"a\ud83d b", "a\u{fffd} b"),
        (br"\uDE00\ud83d\ud83d\ude00", "\u{fffd}\u{fffd}😀"),
        (br"\\ud83d \ud83d\n", "\\ud83d \u{fffd}\n"),
        ("\\ud83d中文".as_bytes(), "\u{fffd}中文"),
        (b"a\xff", "a\u{fffd}"),
    ];
    for (sent, read) in cases {
        assert_eq!(decode(KimiCli, shell_call(sent)).actions, shell(read));
    }
}

#[test]
fn a_broken_tool_call_is_unreadable_with_the_cause() {
    let nested = format!(r#"{{"tool_name":"x","tool_input":{}"#, "[".repeat(100_000));
    let wide = format!("[{}0]", "0,".repeat(200_000));
    let endless = read_payload(io::repeat(b' ')).unwrap();
    assert_eq!(endless.len(), MAX_PAYLOAD_BYTES + 1);
    let cases: [(&[u8], &str); 8] = [
        (b"", "empty"),
        (b"ls -la", "not valid JSON: expected value at line 1"),
        (b"[]", "not a JSON object"),
        (b"{}", "names no tool"),
        (br#"{"hook_event_name":"PreToolUse","tool_input":{"hook_event_name":"Stop"\u"#, "not valid JSON"),
        (nested.as_bytes(), "recursion limit"),
        (&endless, "larger than 32 MiB"),
        (wide.as_bytes(), "more than 200000 values"),
    ];
    for (payload, expected) in cases {
        let event = decode(KimiCli, payload);
        assert_eq!(event.kind, EventKind::ToolCall);
        let [Action::Unreadable { cause }] = event.actions.as_slice() else { panic!("{event:?}") };
        assert!(cause.contains(expected), "{cause}");
    }
}

#[test]
fn any_other_broken_event_passes_and_keeps_its_session() {
    for (name, kind) in [
        ("UserPromptSubmit", EventKind::Prompt),
        ("Stop", EventKind::Stop),
        ("PostToolUse", EventKind::ToolResult),
    ] {
        let event =
            decode(KimiCode, format!(r#"{{"hook_event_name" : "{name}", "session_id": "s", "x": "cut"#));
        assert_eq!((event.kind, event.session.as_str(), event.actions), (kind, "s", vec![]));
        assert!(event.payload["_clawsentry_meta"]["unreadable"].is_string());
    }
}

#[test]
fn an_unknown_event_is_only_recorded() {
    let event = decode(KimiCode, r#"{"hook_event_name":"Later","tool_name":"Bash"}"#);
    assert_eq!(KimiCode.reply(&event, &Reply::Deny { reason: "no".into() }), None);
    assert_eq!((event.kind, event.name.as_str(), event.actions), (EventKind::Lifecycle, "Later", vec![]));
}

#[test]
fn kimi_code_is_recognised_on_a_kimi_cli_hook_and_its_images_are_dropped() {
    let image = json!({ "type": "image_url", "imageUrl": { "url": "data:image/png;base64,AAAA" } });
    let payload = json!({
        "hook_event_name": "UserPromptSubmit", "client_type": "kimi_code_cli",
        "prompt": [{ "type": "text", "text": "look" }, image, { "type": "text", "text": "here" }],
    });
    let event = decode(KimiCli, payload.to_string());
    assert!(event.capabilities().resends_refused_prompts);
    assert_eq!(event.actions, [Action::Prompt { text: "look\nhere".into() }]);
    assert_eq!(event.payload["prompt"], "look\nhere");
}

#[test]
fn results_are_read_as_the_model_reads_them() {
    #[rustfmt::skip]
    let cases = [
        (KimiCli, "tool_output", json!(r#"is_error=False output='a\tb\n\'c\' \\n' message="it's" display=[]"#), "a\tb\n'c' \\n\nit's\n"),
        (KimiCli, "tool_output", json!(r"is_error=False output='\x1b\u200b\U000e0041 cut\u20"), "\x1b\u{200b}\u{e0041} cut \n"),
        (KimiCli, "error", json!("server failed"), "server failed"),
        (KimiCode, "tool_output", json!(r"it's \n"), r"it's \n"),
        (KimiCode, "error", json!({ "code": "internal", "message": "exit 3" }), "exit 3"),
    ];
    for (host, key, value, text) in cases {
        let payload = json!({ "hook_event_name": "PostToolUse", "tool_name": "x", key: value });
        assert_eq!(decode(host, payload.to_string()).actions, [Action::Output { text: text.into() }]);
    }
}

#[test]
fn allow_is_silence_and_all_else_is_a_refusal() {
    let event = decode(KimiCli, shell_call(b"ls"));
    assert_eq!(KimiCli.reply(&event, &Reply::Allow), None);
    for (reply, reason) in [
        (Reply::Deny { reason: "\"No\".\n".into() }, "\"No\".\n"),
        (Reply::Ask { reason: "Sure?".into() }, "Sure?"),
        (Reply::Rewrite { command: "eza".into(), reason: "Taste.".into() }, "Taste. Run this instead: eza"),
    ] {
        let printed: Value = serde_json::from_str(&KimiCli.reply(&event, &reply).unwrap()).unwrap();
        let refusal = json!({
            "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason,
        });
        assert_eq!(printed, json!({ "hookSpecificOutput": refusal }));
    }
}
