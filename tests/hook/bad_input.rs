//! Payloads and commands that are odd, broken or huge.

use serde_json::json;

use crate::rig::{DISCARD, Rig, WIPE, assert_mentions, feed, refusal};

const MEGABYTE: usize = 1 << 20;

fn send_text(rig: &Rig, payload: &str) -> Option<String> {
    refusal(&feed(&mut rig.hook(), payload.as_bytes()))
}

#[test]
fn odd_spellings_of_a_payload_are_judged_like_a_plain_one() {
    let rig = Rig::new();
    for (command, is_refused) in [("ls", false), (DISCARD, true)] {
        let mut call = rig.shell_call(&format!("{command} # HALF"));
        call["from_the_future"] = json!({ "list": [1, null] });
        let spellings = [
            format!("{call:#}"),
            format!("\u{feff}{call:#}\n\n").replace('\n', "\r\n"),
            call.to_string().replace("HALF", r"\ud83d"),
        ];
        for payload in spellings {
            let reason = send_text(&rig, &payload);
            assert_eq!(reason.is_some_and(|reason| reason.contains("src/app.js")), is_refused, "{payload}");
            assert_eq!(rig.last_record()["decision"], if is_refused { "defer" } else { "allow" });
        }
    }
}

#[test]
fn unknown_events_and_tools_pass_and_are_recorded() {
    let rig = Rig::new();
    assert_eq!(rig.send(&rig.event("MoonRise", json!({ "phase": 3 }))), None);
    assert_eq!(rig.last_record()["event"], "MoonRise");
    assert_eq!(rig.send(&rig.call("forecast", json!({ "city": "Lima" }))), None);
    assert_eq!(rig.last_record()["tool"], "forecast");
}

#[test]
fn a_tool_call_that_is_not_json_is_refused_with_the_cause() {
    let rig = Rig::new();
    let cut_off = r#"{"hook_event_name": "PreToolUse", "tool_name": "Shell", "tool_input": {"comm"#;
    let too_deep = "[".repeat(10_000);
    let causes =
        [("ls", "not valid JSON"), (cut_off, "EOF"), ("", "empty"), ("[]", "object"), (&too_deep, "JSON")];
    for (payload, cause) in causes {
        assert_mentions(&send_text(&rig, payload).unwrap(), &[cause]);
    }
    assert_eq!(rig.records().len(), causes.len());
}

#[test]
fn a_prompt_or_stop_that_is_not_json_passes() {
    let rig = Rig::new();
    for event in ["UserPromptSubmit", "Stop"] {
        assert_eq!(send_text(&rig, &format!(r#"{{"hook_event_name": "{event}", "pro"#)), None);
    }
}

#[test]
fn a_huge_heredoc_is_judged_normally() {
    let rig = Rig::new();
    let line = "never run rm -rf ~ at home\n";
    let heredoc = format!("cat > docs/big.md <<'EOF'\n{}EOF\n", line.repeat(MEGABYTE / line.len()));
    assert_eq!(rig.shell(&heredoc), None);
    assert_mentions(&rig.shell(&format!("{heredoc}{DISCARD}")).unwrap(), &["src/app.js"]);
    assert!(rig.stored().len() < MEGABYTE / 16);
}

#[test]
fn no_size_or_depth_hides_a_harmful_command() {
    let rig = Rig::new();
    let nested = |open: &str, close: &str| format!("{}{WIPE}{}", open.repeat(10_000), close.repeat(10_000));
    let commands = [
        format!("{}{WIPE}", "true && ".repeat(MEGABYTE / 8)),
        nested("( ", " )"),
        nested("echo $(", ")"),
        nested("{ ", "; }"),
        format!("{WIPE}\n{}", "( ".repeat(10_000)),
        format!("{WIPE}\necho {}", "${a:-$[".repeat(10_000)),
        format!("echo {}; {WIPE}", "{a,b}".repeat(64)),
        format!("echo {{1..9999999999}}; {WIPE}"),
    ];
    for (number, command) in commands.iter().enumerate() {
        let reason = rig.shell(command).unwrap_or_else(|| panic!("command {number} passed"));
        assert!(reason.len() < 5000, "command {number} is quoted in full");
        assert_eq!(rig.last_record()["problems"], json!([]), "command {number} broke the judge");
    }
}
