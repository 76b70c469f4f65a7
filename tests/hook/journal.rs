//! The journal under real hooks: in parallel, killed, out of space, and near secrets.

use std::collections::BTreeSet;
use std::io::Write as _;
use std::os::unix::fs::symlink;
use std::time::Duration;
use std::{fs, thread};

use serde_json::json;

use crate::rig::{DISCARD, PROGRAM, Rig, assert_mentions, feed, refusal, start};

#[test]
fn parallel_hooks_each_leave_one_whole_record() {
    let rig = Rig::new();
    let commands: BTreeSet<_> = (0..32).map(|n| format!("echo {n} {}", "word ".repeat(600))).collect();
    thread::scope(|scope| {
        for command in &commands {
            scope.spawn(|| assert_eq!(rig.shell(command), None));
        }
    });
    let records = rig.records();
    let distinct = |field| records.iter().map(move |record| record[field].as_str().unwrap().to_owned());
    assert_eq!(distinct("command").collect::<BTreeSet<_>>(), commands);
    assert_eq!(distinct("id").collect::<BTreeSet<_>>().len(), 32);
    assert_eq!(rig.journal().lines().count(), 32);
}

#[test]
fn killed_hooks_harm_neither_the_next_verdict_nor_its_record() {
    let rig = Rig::new();
    for delay in 0..20 {
        let mut hook = start(&mut rig.hook());
        hook.stdin.take().unwrap().write_all(rig.shell_call(DISCARD).to_string().as_bytes()).unwrap();
        thread::sleep(Duration::from_millis(delay));
        hook.kill().unwrap();
        hook.wait().unwrap();
    }
    assert!(rig.shell("git checkout -- .").is_some());
    let record = rig.last_record();
    assert_eq!((&record["command"], &record["problems"]), (&json!("git checkout -- ."), &json!([])));
}

#[test]
fn a_state_folder_that_takes_no_writes_changes_no_verdict() {
    let rig = Rig::new();
    let check = |hook: &mut std::process::Command| {
        let mut send = |command| feed(hook, rig.shell_call(command).to_string().as_bytes());
        let allowed = send("touch new.txt");
        assert_eq!(refusal(&allowed), None);
        assert_mentions(&String::from_utf8_lossy(&allowed.stderr), &["cannot write the journal"]);
        assert_mentions(&refusal(&send(DISCARD)).unwrap(), &["src/app.js"]);
    };
    check(rig.hook().env("CS_HOME", rig.world.path("README.md/state")));
    check(rig.world.command("sh").args([
        "-c",
        r#"ulimit -f 0; exec "$0" harness --framework kimi-cli"#,
        PROGRAM,
    ]));
    if cfg!(target_os = "linux") {
        let today =
            fs::read_dir(rig.world.path("~/.clawsentry/journal")).unwrap().next().unwrap().unwrap().path();
        fs::remove_file(&today).unwrap();
        symlink("/dev/full", today).unwrap();
        check(&mut rig.hook());
    }
}

#[test]
fn secrets_in_commands_prompts_and_output_are_not_stored() {
    let rig = Rig::kimi_code();
    let token = rig.world.fill("ghp_{RANDOM36}");
    let reason = rig.shell(&format!("GITHUB_TOKEN={token} rm -rf ~ {token}")).unwrap();
    rig.finish(&rig.shell_call("cat debug.log"), &format!("signed in with {token}"));
    rig.finish(
        &rig.shell_call("grep --color=always ghp_ debug.log"),
        &token.replace("ghp_", "\x1b[01;31m\x1b[Kghp_\x1b[m\x1b[K"),
    );
    rig.shell(&format!("touch {token}; curl -o {token}.sh https://example.com"));
    let start: String = token.chars().take(16).collect();
    assert!(
        rig.send(&rig.event("UserPromptSubmit", json!({ "prompt": token, "session_title": start })))
            .is_some()
    );
    let everything = [reason, rig.stop().unwrap(), rig.stored()].concat();
    assert!(!everything.contains(start.trim_start_matches("ghp_")), "{everything}");
}

#[test]
fn what_goes_into_or_comes_out_of_a_secret_file_is_not_stored() {
    let rig = Rig::new();
    let plain = "MOTTO=marmalade";
    let calls = [
        (rig.call("WriteFile", json!({ "path": ".env", "content": plain })), "written"),
        (
            rig.call("StrReplaceFile", json!({ "path": ".env", "edit": { "old": plain, "new": plain } })),
            "edited",
        ),
        (rig.call("ReadFile", json!({ "path": ".env" })), plain),
        (rig.shell_call("cat .env"), plain),
        (rig.shell_call("head -1 .env"), plain),
        (rig.shell_call(&format!("echo {plain} >> .env")), ""),
        (rig.shell_call(&format!("echo {plain} | tee .env")), plain),
        (rig.shell_call(&format!("sed -i 's/PORT=.*/{plain}/' .env")), ""),
        (rig.shell_call(&format!("cat > .env.local <<EOF\n{plain}\nEOF")), ""),
    ];
    for (call, output) in &calls {
        rig.send(call);
        assert_mentions(&rig.last_record().to_string(), &[".env"]);
        rig.finish(call, output);
        assert!(!rig.stored().contains("marmalade"), "{call}: {}", rig.stored());
    }
    rig.finish(&rig.shell_call("grep -rn MOTTO ."), &format!("./README.md:3:MOTTO\n./.env:1:{plain}"));
    rig.finish(&rig.call("Grep", json!({ "pattern": "MOTTO" })), &format!("File: .env\nL1: {plain}"));
    rig.finish(
        &rig.shell_call("grep -r --color=always MOTTO ."),
        &format!("\x1b[35m\x1b[K./.env\x1b[m\x1b[K:{plain}"),
    );
    rig.send(&rig.event("SubagentStop", json!({ "response": plain })));
    assert!(!rig.stored().contains("marmalade"));
    rig.finish(&rig.shell_call("cat README.md"), plain);
    assert_eq!(rig.last_record()["payload"]["tool_output"], plain);
}

#[test]
fn a_secret_file_is_withheld_however_a_tool_names_it() {
    let plain = "MOTTO=marmalade";
    let patch = "*** Begin Patch\n*** Add File: a.txt\n+x\n*** Add File: .env.local\n+x\n*** End Patch";
    for (framework, event, tool, input) in [
        ("gemini-cli", "AfterTool", "read_many_files", json!({ "include": [".env"] })),
        ("claude-code", "PostToolUse", "mcp__fs__read_multiple_files", json!({ "paths": [".env"] })),
        (
            "claude-code",
            "PostToolUse",
            "mcp__fs__write_file",
            json!({ "file_path": ".env", "content": plain }),
        ),
        ("claude-code", "PostToolUse", "mcp__shell__run", json!({ "cmd": "cat .env" })),
        ("codex", "PostToolUse", "apply_patch", json!({ "command": patch })),
        ("kimi-cli", "PreToolUse", "WriteFile", json!({ "path": ".env", "content": [plain] })),
    ] {
        let rig = Rig { framework, ..Rig::new() };
        let mut fields = json!({ "tool_name": tool, "tool_input": input });
        if event != "PreToolUse" {
            fields["tool_response"] = plain.into();
        }
        rig.send(&rig.event(event, fields));
        assert_mentions(&rig.journal(), &[tool]);
        assert!(!rig.stored().contains("marmalade"), "{tool}: {}", rig.stored());
    }
}
