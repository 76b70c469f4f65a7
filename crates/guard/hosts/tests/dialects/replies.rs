use kingsentry_hosts::Host::{ClaudeCode, Codex, GeminiCli, Grok};
use kingsentry_hosts::{Host, Reply};
use serde_json::{Value, json};

use crate::{HOSTS, call, decode};

fn answer(host: Host, payload: &Value, reply: &Reply) -> Value {
    host.reply(&decode(host, payload), reply).map_or(Value::Null, |text| serde_json::from_str(&text).unwrap())
}

#[test]
fn an_allow_is_silence_and_an_ask_that_nobody_hears_is_the_exact_refusal() {
    let usual = json!({ "hookSpecificOutput": {
        "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "why",
    } });
    let geminis = json!({ "decision": "deny", "reason": "why" });
    for host in HOSTS {
        let mut payload = call(host, "tool", &json!({}));
        payload["permission_mode"] = "dontAsk".into();
        payload["_clawsentry_meta"] = json!({ "attended": true });
        assert_eq!(answer(host, &payload, &Reply::Allow), Value::Null);
        for reply in [Reply::Deny { reason: "why".into() }, Reply::Ask { reason: "why".into() }] {
            assert_eq!(&answer(host, &payload, &reply), if host == GeminiCli { &geminis } else { &usual });
        }
    }
}

#[test]
fn a_prompt_and_a_stop_are_blocked_and_nothing_else_is_answered() {
    let deny = Reply::Deny { reason: "why".into() };
    for host in [ClaudeCode, Codex, Grok] {
        let to = |event| answer(host, &json!({ "hook_event_name": event }), &deny);
        let block = json!({ "decision": "block", "reason": "why" });
        assert_eq!(
            [to("UserPromptSubmit"), to("Stop"), to("PostToolUse")],
            [block.clone(), block, Value::Null]
        );
    }
}

#[test]
fn a_rewrite_keeps_the_other_arguments_and_skips_no_prompt_of_claude_codes() {
    let rewrite = Reply::Rewrite { command: "new".into(), reason: "why".into() };
    let payload = call(ClaudeCode, "Bash", &json!({ "command": "old", "timeout": 5 }));
    let expected =
        json!({ "hookEventName": "PreToolUse", "updatedInput": { "command": "new", "timeout": 5 } });
    assert_eq!(answer(ClaudeCode, &payload, &rewrite)["hookSpecificOutput"], expected);
}
