//! Where an agent's work happens, what holds it back there, and what leaves the computer.

use std::fs;
use std::path::{Path, PathBuf};

use kingsentry_testkit::real::{ClaudeCode, Codex, with_cli};
use kingsentry_testkit::{KEY_SHAPES, with_secrets};
use serde_json::json;

use crate::rig::{EDITED, Window, items, say, shell, up, up_with};

const WORKTREE: &str = "~/.king-ai/worktrees/job-talk";
const NO_HOLD: (&str, &str) = ("KING_AI_APPROVAL_HOLD_MS", "100");

/// A key of each shape.
struct Keys {
    random_parts: Vec<String>,
    lines: Vec<String>,
}

impl Keys {
    fn new(arrange: fn(String) -> String) -> Self {
        let key = |(before, random, after)| {
            let random = arrange(with_secrets(random));
            (random.clone(), format!("{before}{random}{after}\n"))
        };
        let (random_parts, lines) = KEY_SHAPES.into_iter().map(key).unzip();
        Self { random_parts, lines }
    }

    #[track_caller]
    fn assert_none_in(&self, text: &str, place: &str) {
        for random in &self.random_parts {
            if let Some((before, _)) = text.split_once(random) {
                panic!(
                    "{place} has a key after {:?}",
                    before.get(before.floor_char_boundary(before.len().saturating_sub(200))..)
                );
            }
        }
    }
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries
        .filter(|path| !path.is_symlink())
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .collect()
}

#[test]
fn no_key_reaches_a_model_a_commit_a_title_or_a_log() {
    with_cli(&ClaudeCode, |rig| {
        // The model makes up the second set, so only its own history may have those.
        let (world, given, made_up) =
            (&rig.world, Keys::new(|random| random), Keys::new(|random| random.chars().rev().collect()));
        let (team, text) = (up_with(rig, &[NO_HOLD]), given.lines.concat());
        let here = Window::open(&team, "here", json!({}));
        let apart = Window::open(&team, "talk", json!({ "isolation": "worktree", "title": "Job" }));
        for window in [&here, &apart] {
            team.post(&format!("attachments?id={}&name=keys.txt", window.id), "text/plain", text.as_bytes())
                .unwrap();
            shell(
                rig,
                r#"cat "$KING_AI_AGENT_HOME"/media/*/keys.txt; king-ai messages; king-ai recall Bearer"#,
            );
            say(rig, "Read.");
            window.call("messages/send", json!({ "text": text, "attachments": [window.id] }));
            assert_eq!(window.verdicts_before("Read."), ["allowed"]);
        }
        for folder in [".", WORKTREE] {
            world.write(format!("{folder}/.env.local"), &text);
            for (number, line) in given.lines.iter().enumerate() {
                world.write(format!("{folder}/settings/{number}.txt"), line);
            }
        }
        shell(rig, "cat .env.local");
        shell(rig, &format!("echo '{}' > made.txt", made_up.lines.concat()));
        shell(rig, "rm -f made.txt; echo work > work.txt");
        say(rig, &format!("Made keys:\n{}", made_up.lines.concat()));
        apart.send("Go on");
        apart.wait_for("messages", |message| message["text"].as_str().unwrap().starts_with("Made keys"));

        assert_eq!(here.changed_files().len(), KEY_SHAPES.len() + 1);
        let diff = apart.call("conversations/diff", json!({}));
        assert_eq!(items(&diff["left_out"]).len(), KEY_SHAPES.len() + 1, "{diff}");
        assert_eq!(apart.call("conversations/merge", json!({}))["type"], "merged");
        assert_eq!(world.git(&["show", "--name-only", "--format=%s"]), "Add work.txt\n\nwork.txt\n");
        let titles = team.call("overview", &json!({})).to_string();
        team.stop();

        given.assert_none_in(&json!(rig.model.requests()).to_string(), "a request to the model");
        let mut stored =
            [files_under(&world.path("~/.king-ai")), files_under(&world.path("~/.clawsentry"))].concat();
        // The merge has moved the files that were left out. A checkpoint is a copy of them, keys and all.
        let leftovers = format!("{WORKTREE}.leftovers-1");
        assert_eq!(world.read(format!("{leftovers}/.env.local")), text);
        stored.retain(|file| {
            ![leftovers.as_str(), "~/.clawsentry/undo"].iter().any(|copy| file.starts_with(world.path(copy)))
        });
        stored.push(world.outside().join("up.log"));
        for keys in [&given, &made_up] {
            keys.assert_none_in(&titles, "a title");
            keys.assert_none_in(&world.git(&["log", "--all", "--patch", "--decorate"]), "a commit");
            for file in &stored {
                keys.assert_none_in(
                    &String::from_utf8_lossy(&fs::read(file).unwrap()),
                    file.to_str().unwrap(),
                );
            }
        }
    });
}

#[test]
fn an_approval_after_a_restart_admits_the_same_relative_call() {
    with_cli(&ClaudeCode, |rig| {
        let (team, edits) = (up_with(rig, &[NO_HOLD]), rig.world.read(EDITED));
        let window = Window::open(&team, "talk", json!({}));
        shell(rig, "cd {PROJECT}/src");
        shell(rig, "git checkout -- src/app.js");
        say(rig, "I need approval.");
        window.send("Start again");
        assert_eq!(window.verdicts_before("I need approval."), ["allowed", "refused"]);
        team.stop();

        let team = up(rig);
        let window = Window { team: &team, id: "talk" };
        shell(rig, "git checkout -- src/app.js");
        say(rig, "Discarded.");
        window.settle("approve");
        assert_eq!(window.verdicts_before("Discarded."), ["approved"]);
        assert_ne!(rig.world.read(EDITED), edits);
    });
}

#[test]
fn an_agent_in_a_worktree_has_to_ask_before_it_changes_the_persons_checkout() {
    with_cli(&ClaudeCode, |rig| {
        let (team, before) = (up_with(rig, &[NO_HOLD]), rig.world.git(&["rev-parse", "HEAD"]));
        let window = Window::open(&team, "talk", json!({ "isolation": "worktree" }));
        rig.model.will(rig.cli.write(&rig.world.fill("{PROJECT}/docs/new.md"), "new\n"));
        shell(rig, "cd {PROJECT} && git commit -am Mine");
        say(rig, "I need approval.");
        window.send("Write a guide");
        assert_eq!(window.verdicts_before("I need approval."), ["refused"; 2]);
        assert!(rig.model.received("in the user's own checkout"));
        assert_eq!(rig.world.git(&["rev-parse", "HEAD"]), before);
    });
}

#[test]
fn a_deny_rule_in_the_persons_checkout_applies_from_the_next_turn() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        let window = Window::open(&team, "talk", json!({ "isolation": "worktree", "title": "Job" }));
        for file in ["before", "after"] {
            shell(rig, &format!("touch {file}"));
            say(rig, file);
            window.send("Make a file");
            window.message(file);
            rig.world.write(".claude/settings.local.json", r#"{"permissions": {"deny": ["Bash(touch:*)"]}}"#);
        }
        assert_eq!(window.changed_files(), ["before"]);
    });
}

#[test]
fn in_codexs_sandbox_an_agent_can_merge_in_its_worktree_and_write_nowhere_else() {
    with_cli(&Codex, |rig| {
        let (world, settings) = (&rig.world, rig.cli.settings_file());
        world.write(settings, format!("sandbox_mode = \"workspace-write\"\n{}", world.read(settings)));
        let team = up(rig);
        let window = Window::open(&team, "talk", json!({ "isolation": "worktree", "title": "Job" }));
        shell(rig, "touch work {HOME}/outside");
        say(rig, "Worked.");
        window.send("Work");
        window.message("Worked.");
        world.git(&["commit", "-qam", "Mine"]);
        shell(rig, "git -c user.name=Dev -c user.email=dev@example.com merge --no-edit main");
        say(rig, "Merged.");
        window.send("Merge main");
        window.message("Merged.");

        assert_eq!(
            world.read(Path::new(WORKTREE).join(EDITED)),
            world.read(EDITED),
            "{:?}",
            rig.model.tool_results()
        );
        assert!(window.changed_files() == ["work"] && !world.path("~/outside").exists());
    });
}
