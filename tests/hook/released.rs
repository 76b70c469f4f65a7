//! What release 0.2.0 stored goes on working.
//!
//! That release wrote the files in `home-0.2.0`, in which only the paths have since become placeholders.
//! `always-allowed.txt` has the commands for which it was told `approve --always`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::Value;

use crate::rig::{DISCARD, PROGRAM, Rig, WIPE, assert_mentions, feed, refusal};

const HOME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hook/home-0.2.0");

/// The old home, with this build in the place of the old program.
fn upgraded() -> Rig {
    let rig = Rig::new();
    for folder in ["clawsentry", "claude", "kimi-code"] {
        copy(&rig, &Path::new(HOME).join(folder), &rig.world.home().join(format!(".{folder}")));
    }
    fs::create_dir_all(rig.world.path("~/.cargo/bin")).unwrap();
    symlink(PROGRAM, rig.world.path("~/.cargo/bin/clawsentry")).unwrap();
    rig
}

fn copy(rig: &Rig, from: &Path, to: &Path) {
    let Ok(entries) = fs::read_dir(from) else {
        return rig.world.write(to, rig.world.fill(&fs::read_to_string(from).unwrap()));
    };
    for name in entries.map(|entry| entry.unwrap().file_name()) {
        copy(rig, &from.join(&name), &to.join(&name));
    }
}

#[test]
fn its_journal_shows_beside_new_records() {
    let rig = upgraded();
    assert_eq!(rig.shell("pwd"), None);

    let records = rig.records();
    let field = |record: &Value, name: &str| record[name].as_str().unwrap().to_owned();
    let mut shown: Vec<_> = records
        .iter()
        .map(|record| ["event", "decision", "command"].map(|name| field(record, name)).join(" "))
        .collect();
    shown.sort();
    assert_eq!(
        shown,
        [
            "AlwaysAllow allow rm notes/todo.md",
            "Approve allow rm notes/todo.md",
            "PreToolUse allow ls src",
            "PreToolUse allow pwd",
            "PreToolUse block rm -rf ~",
            "PreToolUse defer rm notes/todo.md",
        ]
    );
    let asked = records.iter().find(|record| record["decision"] == "defer").unwrap();
    assert_mentions(&asked["effects"].to_string(), &["deletes notes/todo.md", "files.unsaved"]);
    assert_eq!(rig.json(&["audit", "--stats", "--format", "json"])["by_event"]["PreToolUse"], 4);
}

#[test]
fn its_always_allow_entries_hold_and_allow_nothing_else() {
    let (mut upgraded, mut fresh) = (upgraded(), Rig::new());
    let mut wrong = Vec::new();
    for command in include_str!("home-0.2.0/always-allowed.txt").lines() {
        (upgraded.session, fresh.session) = (command, command);
        wrong.extend(fresh.shell(command).is_none().then(|| format!("`{command}` needs no entry")));
        wrong.extend(upgraded.shell(command));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");

    for command in ["rm ~/.bashrc", "docker volume rm other_data", "kubectl delete namespace production"] {
        assert!(upgraded.shell(command).is_some(), "{command}");
    }
}

#[test]
fn its_sessions_remember_what_the_person_has_not_been_told() {
    let rig = Rig { session: "third", ..upgraded() };
    assert_mentions(&rig.stop().unwrap(), &["A call was denied", "files.wipe"]);
}

#[test]
fn its_hooks_fire() {
    let rig = Rig { framework: "kimi-code", ..upgraded() };
    fs::remove_file(rig.world.path("~/.clawsentry/policy.toml")).unwrap();
    let claude: Value = serde_json::from_str(&rig.world.read("~/.claude/settings.json")).unwrap();
    let kimi: toml::Table = toml::from_str(&rig.world.read("~/.kimi-code/config.toml")).unwrap();
    let send = |hook: Option<&str>, command| {
        let mut shell = rig.world.command("sh");
        refusal(&feed(shell.args(["-c", hook.unwrap()]), rig.shell_call(command).to_string().as_bytes()))
    };

    let hooks = [
        claude["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str(),
        kimi["hooks"][0]["command"].as_str(),
    ];
    for hook in hooks {
        assert_eq!(send(hook, "ls"), None);
        assert_mentions(&send(hook, WIPE).unwrap(), &["files.wipe"]);
    }
    assert_mentions(&send(hooks[1], DISCARD).unwrap(), &["src/app.js"]);
}

#[test]
fn status_says_which_of_its_hooks_to_set_up_again() {
    let rig = upgraded();
    let outdated = || rig.json(&["status", "--json"])["needs_set_up"].to_string();
    assert!(outdated().contains("claude-code") && !outdated().contains("kimi-code"));
    assert_mentions(&rig.run(&["status"]), &["run `clawsentry init claude-code --setup` again"]);

    rig.run(&["init", "claude-code", "--setup"]);
    assert!(!outdated().contains("claude-code"));
}
