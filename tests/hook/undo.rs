//! Checkpoints through the hook, and `clawsentry undo`.

use std::fs;

use serde_json::{Value, json};

use crate::rig::{DISCARD, Rig, assert_mentions, code_in, feed};

/// A program that the guard cannot read.
const PROGRAM: &str = "tidy --all";

impl Rig {
    /// Sends a call that has to pass, does what `script` does in its place, and sends the result.
    fn perform(&self, call: &Value, script: &str) {
        assert_eq!(self.send(call), None);
        assert!(self.world.command("sh").args(["-ec", script]).status().unwrap().success());
        self.finish(call, "");
    }

    fn run_unread(&self, script: &str) {
        self.perform(&self.shell_call(PROGRAM), script);
    }

    fn steps(&self) -> Vec<Value> {
        serde_json::from_value(self.json(&["undo", "--list", "--json"])).unwrap()
    }

    fn write_call(&self, path: &str) -> Value {
        self.call("WriteFile", json!({ "path": self.world.path(path), "content": "new\n" }))
    }
}

#[test]
fn a_call_that_only_reads_gets_no_checkpoint() {
    let rig = Rig::new();
    rig.prompt("Look around.");
    rig.perform(&rig.shell_call("git status && grep -rn shop src | head; ls -la > /dev/null"), "true");
    rig.perform(&rig.call("ReadFile", json!({ "path": "src/app.js" })), "true");
    rig.stop();
    assert!(!rig.world.path("~/.clawsentry/undo").exists());
}

#[test]
fn a_loss_is_noticed_told_and_taken_back() {
    let rig = Rig::new();
    let lost = [".env", "notes/todo.md", "src/app.js"];
    let before = lost.map(|path| rig.world.read(path));
    rig.run_unread("rm -r .env notes; : > src/app.js");
    rig.run_unread("echo more >> README.md");

    let told = rig.stop().unwrap();
    assert_mentions(&told, &[PROGRAM, ".env, notes/todo.md, src/app.js", "clawsentry undo"]);
    assert_eq!(rig.stop(), None);
    let alerts: Vec<_> = rig.records().into_iter().filter(|record| record["event"] == "Loss").collect();
    assert_eq!(alerts.len(), 1);

    assert_mentions(&rig.fail(&["undo"]), &[PROGRAM, "notes/todo.md", "--yes", "nothing was restored"]);
    assert_mentions(&rig.run(&["undo", "--diff"]), &["+++ b/notes/todo.md", &format!("+{}", before[1])]);
    assert!(!rig.world.path(".env").exists());
    assert!(feed(&mut rig.command(&["undo"]), b"y\n").status.success());
    assert_eq!(lost.map(|path| rig.world.read(path)), before);
    assert!(rig.world.read("README.md").ends_with("more\n"));
    assert_mentions(&rig.fail(&["undo", "--yes"]), &["no call has lost anything"]);

    let restore = rig.steps().swap_remove(0);
    assert_eq!((&restore["is_restore"], &rig.last_record()["event"]), (&json!(true), &json!("Restore")));
    rig.run(&["undo", "--yes", restore["id"].as_str().unwrap()]);
    assert!(!rig.world.path(".env").exists());
}

#[test]
fn a_turn_or_a_path_is_taken_back_and_later_edits_are_named() {
    let rig = Rig::new();
    let (app, note) = (rig.world.read("src/app.js"), rig.world.read("notes/todo.md"));
    rig.run_unread("echo kept > earlier.md");
    rig.prompt("Rewrite it all.");
    rig.perform(&rig.write_call("src/app.js"), "echo new > src/app.js");
    rig.perform(&rig.write_call("notes/todo.md"), "echo new > notes/todo.md");
    rig.perform(&rig.write_call("lib/new.js"), "mkdir lib; echo new > lib/new.js");
    assert_eq!(rig.stop(), None);

    rig.run(&["undo", "--yes", "--", "src/app.js"]);
    assert_eq!(rig.world.read("src/app.js"), app);
    rig.world.write("notes/todo.md", "mine");
    let shown = rig.run(&["undo", "--turn", "--yes"]);
    assert_mentions(&shown, &["notes/todo.md: it has changed again since", "--force --turn"]);
    assert!(!rig.world.path("lib").exists() && rig.world.path("earlier.md").exists());
    assert_eq!(rig.world.read("notes/todo.md"), "mine");
    let forced = rig.run(&["undo", "--yes", "--force", "--", "notes"]);
    assert_mentions(&forced, &["only because of --force:\n  notes/todo.md: it has changed again since"]);
    assert_eq!(rig.world.read("notes/todo.md"), note);
}

#[test]
fn a_regretted_approval_is_taken_back_also_outside_the_project() {
    let rig = Rig::new();
    let (app, branches) = (rig.world.read("src/app.js"), rig.world.git(&["branch", "-v"]));
    let command = &format!("{DISCARD}; git branch -D feature/unmerged; rm -r ~/work/other");
    let code = code_in(&rig.shell(command).unwrap());
    assert_eq!(rig.json(&["approve", "--json"])[0]["reversible"], "fully");
    assert_eq!(rig.steps(), [Value::Null; 0]);
    rig.run(&["approve", &code]);
    rig.perform(&rig.shell_call(command), command);
    assert_eq!(rig.stop(), None);

    rig.run(&["undo", "--yes"]);
    assert_eq!((rig.world.read("src/app.js"), rig.world.git(&["branch", "-v"])), (app, branches));
    assert_eq!(rig.world.git(&["-C", "../other", "log", "--format=%s"]), "start\n");
    for (command, reversible) in [("git push --force", "no"), ("rm .env; git push --force", "partly")] {
        rig.shell(command).unwrap();
        assert_eq!(rig.json(&["approve", "--json"])[0]["reversible"], reversible, "{command}");
    }
}

#[test]
fn an_ask_in_the_hosts_own_dialog_has_a_checkpoint() {
    let rig = Rig { framework: "claude-code", ..Rig::new() };
    let before = rig.world.read(".env");
    let mut call = rig.shell_call("rm .env");
    call["permission_mode"] = "default".into();
    let mut hook = rig.hook();
    hook.envs([("CLAUDE_CODE_ENTRYPOINT", "cli"), ("CLAUDE_CODE_SESSION_ATTENDED", "1")]);
    let reply = feed(&mut hook, call.to_string().as_bytes()).stdout;
    assert_mentions(&String::from_utf8_lossy(&reply), &["\"ask\""]);
    fs::remove_file(rig.world.path(".env")).unwrap();
    rig.run(&["undo", "--yes"]);
    assert_eq!(rig.world.read(".env"), before);
}

#[test]
fn what_the_agents_own_programs_made_can_be_cleaned_up() {
    let rig = Rig::new();
    rig.run_unread("echo made > report-17.csv; echo formatted >> README.md; echo formatted >> src/app.js");
    assert_eq!(rig.shell("rm report-17.csv; git checkout README.md"), None);
    assert!(rig.shell("git checkout src/app.js").is_some());
    rig.world.write("report-17.csv", "the person's figures");
    assert!(rig.shell("rm report-17.csv").is_some());
}

#[test]
fn replacing_what_cannot_be_saved_asks_and_status_names_it() {
    let rig = Rig::new();
    rig.world.write("~/.clawsentry/policy.toml", "[undo]\nmax_file_mb = 1\n");
    rig.world.write("src/app.js", "x".repeat(2 << 20));
    let reason = rig.send(&rig.write_call("src/app.js")).unwrap();
    assert_mentions(&reason, &["loses src/app.js for good", "size limit", "[files.no-checkpoint]"]);
    assert_eq!(rig.json(&["approve", "--json"])[0]["reversible"], "no");
    rig.run_unread("true");
    assert_mentions(&rig.run(&["status"]), &["of at most 2048 MB", "src/app.js is not saved"]);
}

#[test]
fn a_checkpoint_that_fails_is_recorded_and_stops_only_a_known_loss() {
    let rig = Rig::new();
    rig.world.write("~/.clawsentry/undo", "in the way");
    assert_eq!(rig.shell(PROGRAM), None);
    assert_mentions(&rig.last_record()["problems"].to_string(), &["a checkpoint failed"]);
    assert_mentions(&rig.run(&["status"]), &["a checkpoint failed"]);
    assert_eq!(rig.send(&rig.write_call("README.md")), None);
    assert_mentions(&rig.send(&rig.write_call("src/app.js")).unwrap(), &["[files.no-checkpoint]"]);
}

#[test]
fn only_the_person_restores_prunes_or_turns_checkpoints_off() {
    let rig = Rig::new();
    for words in
        ["", "--yes", "--diff", "--prune", "--clear -y", "-- --list", "abc --force", "--list --clear"]
    {
        assert_mentions(&rig.shell(&format!("clawsentry undo {words}")).unwrap(), &["guard.disarm"]);
    }
    assert_eq!(rig.shell("clawsentry undo --list --json"), None);

    rig.world.write(".clawsentry.toml", "[undo]\nenabled = false\n");
    rig.run_unread("rm .env");
    assert_eq!(rig.steps().len(), 1);
    for command in ["grep -ra KEY ~/.clawsentry/undo", "cat ~/.clawsentry/undo/*/*/*/chunks/*"] {
        assert_mentions(&rig.shell(command).unwrap_or_default(), &["guard.disarm"]);
    }
    assert_mentions(&rig.run(&["undo", "--clear", "--yes"]), &["now take 0.0 MB"]);
    rig.world.write("~/.clawsentry/policy.toml", "\u{feff}[undo]\r\nenabled = false\r\n");
    rig.run_unread("rm notes/todo.md");
    assert_eq!(rig.steps().len(), 0);
}

#[test]
fn mistakes_get_their_cause_in_the_persons_language() {
    let rig = Rig::new();
    rig.run_unread("rm -rf .git .env; echo x > \"$(printf 'new\\033[2J')\"");
    assert_mentions(&rig.fail(&["undo", "ffffffff"]), &["no checkpoint has the id ffffffff"]);
    assert_mentions(&rig.fail(&["undo", ".env"]), &["clawsentry undo -- .env"]);
    assert_mentions(
        &rig.fail(&["undo", "--", "never.md"]),
        &["no checkpoint of this project has another version"],
    );
    assert!(!rig.run(&["undo", "--list"]).contains('\x1b'));

    let mut command = rig.command(&["undo", "--yes"]);
    let output = command.current_dir(rig.world.path("src")).env("LANG", "zh_CN.UTF-8").output().unwrap();
    assert_mentions(&String::from_utf8_lossy(&output.stdout), &["恢复：", ".git/", "完成"]);
    rig.world.git(&["fsck", "--no-dangling"]);
}
