//! A morning's review in the terminal, with its second and mistaken steps.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt as _;

use kingsentry_testkit::Messenger;
use kingsentry_testkit::real::{ClaudeCode, Finished, Rig, Running, Team, eventually, with_cli};
use serde_json::{Value, json};

use crate::rig::{self, Window, items, path_with, say, sent_during, shell, up, up_with};
use crate::upkeep::assert_says;

/// It notes its arguments, and answers as `gh` does.
pub(crate) const GH: &str = r#"#!/bin/sh
echo "$*" >> "$0.calls"
case $2 in
  create) echo "https://forge.invalid/shop/pull/$(grep -c '^pr create' "$0.calls")" ;;
  view) cat "$0.state" ;;
esac
"#;

fn king_ai(team: &Team, arguments: &str) -> Finished {
    rig::king_ai(team, &arguments.split(' ').collect::<Vec<_>>())
}

/// A conversation on a worktree, whose first turn has run `command`.
fn job<'a>(rig: &Rig, team: &'a Team, id: &'a str, command: &str) -> Window<'a> {
    let window = Window::open(team, id, json!({ "isolation": "worktree" }));
    turn(rig, &window, command, || window.send(&format!("Work on {id}")));
    window
}

fn turn(rig: &Rig, window: &Window<'_>, command: &str, ask: impl FnOnce()) {
    let reply = format!("Ran {command}");
    shell(rig, command);
    say(rig, &reply);
    ask();
    window.message(&reply);
}

/// Returns the id of a job from `king-ai run`, once its first turn has run `command`.
fn queue(rig: &Rig, team: &Team, arguments: &str, command: &str) -> String {
    shell(rig, command);
    say(rig, "Written.");
    let id = king_ai(team, &format!("run {arguments}")).stdout.trim().to_owned();
    Window { team, id: &id }.message("Written.");
    id
}

fn statuses(team: &Team) -> String {
    let list: Value = serde_json::from_str(&king_ai(team, "list --json").stdout).unwrap();
    let pair = |job: &Value| format!("{}:{}", job["id"].as_str().unwrap(), job["status"].as_str().unwrap());
    items(&list["jobs"]).iter().map(pair).collect::<Vec<_>>().join(" ")
}

#[test]
fn branches_are_merged_in_a_row_and_a_conflict_goes_back_to_its_agent() {
    with_cli(&ClaudeCode, |rig| {
        let (world, team) = (&rig.world, up(rig));
        let first = job(rig, &team, "aa1", "echo one > shared.txt");
        let second = job(rig, &team, "aa2", "echo two > shared.txt");
        job(rig, &team, "xx1", "echo three > own.txt");
        assert_says(&king_ai(&team, "status"), 0, &["To review: 3", "1 file +1 -0", "Work on aa1"]);
        let chinese = Running::start(team.command().arg("status").env("LC_ALL", "zh_CN.UTF-8")).finish();
        assert_says(&chinese, 0, &["待评审：3"]);
        assert_says(&king_ai(&team, "diff x"), 0, &["--- /dev/null\n+++ b/own.txt\n@@ -0,0 +1 @@\n+three\n"]);
        assert_says(&king_ai(&team, "diff king-ai/work-xx1-2"), 0, &["own.txt"]);
        assert_says(&king_ai(&team, "merge x aa"), 1, &["could be any", "aa1", "aa2"]);
        assert_says(&king_ai(&team, "merge zz"), 1, &["no job"]);
        assert!(!world.path("own.txt").exists());

        let merged = king_ai(&team, "merge aa1 aa2 king-ai/xx1");
        assert_says(
            &merged,
            1,
            &["aa1: merged into", "conflicts with", "comment aa2 --resolve", "xx1: merged"],
        );
        assert_eq!(statuses(&team), "aa2:blocked aa1:merged xx1:merged");
        for command in ["status", "diff aa2"] {
            assert_says(&king_ai(&team, command), 0, &["king-ai comment aa2 --resolve"]);
        }
        let sent = sent_during(rig, || {
            let resolve =
                "git -c user.name=Dev -c user.email=dev@example.com merge main; echo both > shared.txt";
            turn(rig, &second, resolve, || {
                king_ai(&team, "comment aa2 --resolve --line shared.txt:1 Shorter").assert_success();
            });
        });
        assert!(
            sent.contains("resolve the conflicts in shared.txt") && sent.contains(r"shared.txt:1\nShorter")
        );
        assert_says(&king_ai(&team, "merge aa2 --json"), 0, &[r#"{"id":"aa2","type":"merged""#]);
        assert_says(&king_ai(&team, "merge aa2"), 0, &["merged already"]);
        assert_eq!(world.read("shared.txt"), "both\n");
        assert_eq!(world.git(&["branch", "--list", "king-ai/*"]), "");
        assert_eq!(fs::read_dir(world.path("~/.king-ai/worktrees")).unwrap().count(), 0);

        turn(rig, &first, "cp shared.txt more.txt", || first.send("Go on"));
        assert_says(&king_ai(&team, "open aa1 cat more.txt"), 0, &["both"]);
        assert_eq!(first.changed_files(), ["more.txt"]);
    });
}

#[test]
fn slips_in_queueing_and_commenting_are_pointed_out() {
    with_cli(&ClaudeCode, |rig| {
        let (world, team) = (&rig.world, up(rig));
        world.write("kept.txt", "kept\n");
        world.git(&["add", "--all"]);
        world.git(&["commit", "-q", "-m", "Keep"]);
        job(rig, &team, "job", "echo one > one.txt");
        assert_says(&king_ai(&team, "comment job"), 64, &["comment [OPTIONS] <ID> <TEXT"]);
        assert_says(
            &king_ai(&team, "comment job --line one.txt:1 A --line on.txt:1 B"),
            1,
            &["no file `on.txt`"],
        );
        let unchanged = king_ai(&team, "comment job --line kept.txt:1 Here");
        assert_eq!(unchanged.stdout, "job: sent to the agent\n");
        king_ai(&team, "discard job").assert_success();
        assert_says(&king_ai(&team, "comment job More"), 0, &["open again"]);

        world.write("tonight.md", "Look around\n");
        assert_says(&king_ai(&team, "run tonight.md"), 1, &["--file tonight.md"]);
        let clean = king_ai(&team, "run --file tonight.md");
        assert!(clean.stderr.contains("is queued") && !clean.stderr.contains("uncommitted"), "{clean}");
        world.write("kept.txt", "edited\n");
        assert_says(&king_ai(&team, "run --file tonight.md"), 0, &["uncommitted edits in kept.txt."]);
    });
}

#[test]
fn a_failed_check_is_explained_in_the_terminal() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        rig.world.write("check.sh", "echo 2 tests are red; exit 1\n");
        rig.world.git(&["add", "check.sh"]);
        rig.world.git(&["commit", "-q", "-m", "Check"]);
        rig::king_ai(&team, &["project", "set", "--check", "sh check.sh"]).assert_success();
        let id = queue(rig, &team, "Doomed", "echo one > one.txt");
        assert!(eventually(|| statuses(&team) == format!("{id}:check_failed")));

        assert_says(&king_ai(&team, "status"), 0, &[&format!("king-ai diff {id} --stat")]);
        let diff = king_ai(&team, &format!("diff {id} --stat"));
        assert_says(&diff, 0, &["`sh check.sh` did not pass\n  2 tests are red"]);
        assert_eq!(diff.stdout, "+1\t-0\tone.txt\n");

        king_ai(&team, &format!("run --after {id:.5} Next")).assert_success();
        let chinese = Running::start(team.command().arg("status").env("LC_ALL", "zh_CN.UTF-8")).finish();
        assert_says(&chinese, 0, &[&format!("作业 {id} 尚未完成")]);
    });
}

#[test]
fn why_a_job_failed_is_told_in_chinese_too() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        king_ai(&team, "project set --set-up false").assert_success();
        king_ai(&team, "run Doomed").assert_success();
        assert!(eventually(|| statuses(&team).ends_with(":failed")));
        assert_says(&king_ai(&team, "status"), 0, &["set-up command failed"]);
        let chinese = Running::start(team.command().arg("status").env("LC_ALL", "zh_CN.UTF-8")).finish();
        assert_says(&chinese, 0, &["命令失败了"]);
    });
}

#[test]
fn a_discard_stops_the_turn_and_can_be_undone() {
    with_cli(&ClaudeCode, |rig| {
        let (world, team) = (&rig.world, up(rig));
        let window = Window::open(&team, "slow", json!({ "isolation": "worktree" }));
        let folder = world.path("~/.king-ai/worktrees/slow");
        shell(rig, "echo half > half.txt; tail -f /dev/null");
        window.send("Work");
        assert!(eventually(|| folder.join("half.txt").exists()));
        assert_says(&king_ai(&team, "merge slow"), 1, &["an agent is working"]);

        assert_says(&king_ai(&team, "discard slow"), 0, &["discard --undo slow"]);
        window.wait_for("runs", |run| run["state"] == "stopped");
        assert!(!folder.exists() && world.git(&["branch", "--list", "king-ai/*"]).is_empty());
        assert_eq!(statuses(&team), "slow:discarded");
        for verb in ["merge", "pr", "open"] {
            assert_says(&king_ai(&team, &format!("{verb} slow")), 1, &["undo the discard"]);
        }
        assert_says(&king_ai(&team, "discard --undo slow"), 0, &["restored"]);
        assert_eq!(king_ai(&team, "open slow").stdout, format!("{}\n", folder.display()));
        assert_eq!(window.changed_files(), ["half.txt"]);

        assert_says(&king_ai(&team, "stop slow --json"), 0, &[r#""stopped":false"#]);
        assert_says(&king_ai(&team, "stop"), 0, &["Stopped process"]);
        assert_says(&king_ai(&team, "status"), 70, &["king-ai up"]);
    });
}

#[test]
fn a_pull_request_is_opened_once_and_then_brought_up_to_date() {
    with_cli(&ClaudeCode, |rig| {
        let (world, programs) = (&rig.world, rig.world.outside().join("programs"));
        let team = up_with(rig, &[("PATH", &path_with(rig, &programs))]);
        let window = job(rig, &team, "job", "echo one > one.txt");
        for remote in world.git(&["remote"]).lines() {
            world.git(&["remote", "remove", remote]);
        }
        assert_says(&king_ai(&team, "pr job"), 1, &["no remote"]);
        let remote = world.outside().join("bare.git").to_str().unwrap().to_owned();
        world.git(&["init", "-q", "--bare", &remote]);
        world.git(&["remote", "add", "origin", &remote]);
        world.git(&["push", "-q", "origin", "main"]);
        let pushed = || world.git(&["-C", &remote, "log", "--format=%s", "--branches", "--not", "main"]);

        // The remote's hook would refuse the push, if it ran.
        for program in [programs.join("gh"), world.outside().join("bare.git/hooks/pre-receive")] {
            world.write(&program, "#!/bin/sh\necho 'not logged in' >&2; exit 4\n");
            fs::set_permissions(program, Permissions::from_mode(0o755)).unwrap();
        }
        world.git(&["config", "credential.helper", "!./helper"]);
        assert_says(&king_ai(&team, "pr job"), 1, &["credential.helper could send your login"]);
        world.git(&["config", "--unset", "credential.helper"]);
        assert_says(&king_ai(&team, "pr job"), 1, &["was pushed, but no pull request", "not logged in"]);
        world.write(programs.join("gh"), GH);
        assert_says(&king_ai(&team, "pr job --draft"), 0, &["opened https://forge.invalid/shop/pull/1"]);
        let call =
            "pr create --head king-ai/job --body - Add one.txt --title Work on job --base main --draft\n";
        assert_eq!(
            (world.read(programs.join("gh.calls")).as_str(), pushed().as_str()),
            (call, "Add one.txt\n")
        );
        assert_eq!(statuses(&team), "job:published");

        let amend = "git -c user.name=Dev -c user.email=dev@example.com commit -q --amend -m Reworded";
        turn(rig, &window, amend, || window.send("Reword it"));
        assert_says(&king_ai(&team, "pr job --json"), 0, &[r#"pull/1","is_new":false"#]);
        assert_eq!(pushed(), "Reworded\n");
        world.write(programs.join("gh.state"), r#"{"state":"CLOSED"}"#);
        assert_says(&king_ai(&team, "pr job"), 0, &["opened https://forge.invalid/shop/pull/2"]);

        fs::remove_file(world.outside().join("bare.git/hooks/pre-receive")).unwrap();
        world.git(&["push", "-q", "origin", "king-ai/job:refs/heads/release"]);
        let based = queue(rig, &team, "--base origin/release Backport", "echo fix > fix.txt");
        assert_says(&king_ai(&team, &format!("pr {based}")), 0, &["pull/3"]);
        assert!(world.read(programs.join("gh.calls")).ends_with("--title Backport --base release\n"));

        let before = pushed();
        world.git(&["commit", "-q", "--allow-empty", "-m", "Regretted"]);
        job(rig, &team, "other", "echo two > two.txt");
        world.git(&["reset", "-q", "--soft", "HEAD~"]);
        assert_says(&king_ai(&team, "pr other"), 1, &["a push would publish"]);
        assert_eq!(pushed(), before);
    });
}

#[test]
fn one_summary_is_sent_when_the_queue_has_drained_and_a_failed_check_holds_the_merge() {
    with_cli(&ClaudeCode, |rig| {
        let messenger = Messenger::start();
        let team = up_with(rig, &[("KING_AI_NOTIFY_URL", &messenger.address("webhook"))]);
        let summaries = || {
            let all = messenger.accepted("webhook").into_iter().map(|sent| sent.to_string());
            all.filter(|sent| sent.contains("To review")).collect::<Vec<_>>()
        };
        king_ai(&team, "project set --check false").assert_success();
        let id = queue(rig, &team, "Doomed", "echo one > one.txt");
        assert!(eventually(|| !summaries().is_empty()), "{:?}", messenger.accepted("webhook"));
        let summary = summaries().concat();
        for part in ["Need you: 1", &format!("{id} Doomed: check failed, 1 file +1 -0"), " tokens, <$0.01"] {
            assert!(summary.contains(part), "no {part} in {summary}");
        }
        assert_says(&king_ai(&team, &format!("merge {id}")), 1, &["`false` did not pass", "--force"]);

        king_ai(&team, "project set --check true").assert_success();
        king_ai(&team, &format!("comment {id} Again")).assert_success();
        assert!(eventually(|| statuses(&team) == format!("{id}:ready")));
        assert_says(&king_ai(&team, &format!("merge {id}")), 0, &["merged into main", "check passed"]);
        assert_eq!(summaries().len(), 1);
    });
}
