//! `agent computer --prepare-worktrees` and `--cleanup-worktrees`, and the agents' own folders.

use std::fs;
use std::path::Path;

use kingsentry_testkit::World;
use kingsentry_testkit::real::{ClaudeCode, Finished, Rig, Running, Team, eventually, with_cli};
use serde_json::json;

use crate::rig::{EDITED, KING_AI, Window, say, shell_at_home, up, up_with};
use crate::upkeep::assert_says;

const ROOT: (&str, &str) = ("KING_AI_AGENT_WORKSPACE_ROOT", "~/desks");
const PREPARED: &str = "~/.king-ai/agents/dev/workspace/shop";

fn computer(world: &World, flags: &str) -> Finished {
    Running::start(world.command(KING_AI).args(["agent", "computer"]).args(flags.split(' '))).finish()
}

fn git_in(world: &World, folder: impl AsRef<Path>, line: &str) -> String {
    let folder = world.path(folder);
    world.git(&["-C", folder.to_str().unwrap()].into_iter().chain(line.split(' ')).collect::<Vec<_>>())
}

/// One turn that writes `file`, and is over when this returns.
fn write_in_turn(rig: &Rig, window: &Window<'_>, file: &str) {
    let reply = format!("Wrote {file}.");
    rig.model.will(rig.cli.write(rig.world.path(file).to_str().unwrap(), "made\n"));
    say(rig, &reply);
    window.send("Make a file");
    assert_eq!(window.verdicts_before(&reply), ["allowed"]);
}

#[test]
fn preparing_needs_a_yes_and_never_moves_a_branch() {
    let world = World::new();
    world.git(&["branch", "agent/reviewer"]);
    world.git(&["commit", "--allow-empty", "-qm", "Later"]);
    let before = world.git(&["rev-parse", "agent/reviewer"]);
    let plan = ["Would create", "new branch agent/dev", "existing branch agent/reviewer", "--yes"];
    assert_says(&computer(&world, "--prepare-worktrees --agent dev,reviewer"), 0, &plan);
    assert!(!world.path("~/.king-ai").exists() && world.git(&["branch", "--list", "agent/dev"]).is_empty());

    assert_says(&computer(&world, "--prepare-worktrees --agent dev,reviewer --yes"), 0, &["Created"]);
    assert_eq!(git_in(&world, PREPARED, "branch --show-current"), "agent/dev\n");
    assert_eq!(git_in(&world, "~/.king-ai/agents/reviewer/workspace/shop", "rev-parse HEAD"), before);

    fs::remove_dir_all(world.path(PREPARED)).unwrap();
    world.write("~/.king-ai/agents/planner/workspace/shop/mine.txt", "mine");
    assert_says(
        &computer(&world, "--prepare-worktrees --yes"),
        1,
        &["Created", "Ready:", "something else is there"],
    );
    assert_eq!(world.read("~/.king-ai/agents/planner/workspace/shop/mine.txt"), "mine");
}

#[test]
fn cleaning_up_keeps_whatever_holds_work() {
    let world = World::new();
    let agents = "clean,edited,new,committed,secret,hidden,strayed";
    assert_says(&computer(&world, &format!("--prepare-worktrees --agent {agents} --yes")), 0, &[]);
    let tree = |agent: &str| world.path(format!("~/.king-ai/agents/{agent}/workspace/shop"));
    world.write(tree("clean").join("node_modules/left-pad/index.js"), "");
    world.write(tree("clean").join(".env"), world.read(".env"));
    world.write(tree("edited").join(EDITED), "edited");
    world.write(tree("new").join("notes/new.md"), "new");
    git_in(&world, tree("committed"), "commit --allow-empty -qm Work");
    world.write(tree("secret").join(".env"), world.read(".env") + "MORE=1\n");
    git_in(&world, tree("hidden"), &format!("update-index --assume-unchanged {EDITED}"));
    world.write(tree("hidden").join(EDITED), "edited");
    git_in(&world, tree("strayed"), "switch -q --detach");
    world.git(&["worktree", "add", "-qb", "agent/mine", "../mine"]);

    let causes = ["changes in src/app.js", "changes in notes/", "not merged", ": .env"];
    assert_says(&computer(&world, "--cleanup-worktrees"), 0, &[&["Would remove"], &causes[..]].concat());
    assert!(tree("clean").exists());
    assert_says(&computer(&world, "--cleanup-worktrees --yes"), 0, &causes);
    for agent in agents.split(',') {
        assert_eq!(tree(agent).exists(), agent != "clean", "{agent}");
    }
    assert!(world.path("../mine").exists() && !world.git(&["branch", "--list", "agent/clean"]).is_empty());
}

#[test]
fn a_conversation_takes_over_a_prepared_worktree_which_goes_once_it_is_merged() {
    with_cli(&ClaudeCode, |rig| {
        let (world, team) = (&rig.world, up_with(rig, &[ROOT]));
        assert!(eventually(|| world.path("~/.king-ai/running.json").exists()));
        // This shell does not have the daemon's settings.
        assert_says(&computer(world, "--prepare-worktrees --yes"), 0, &["desks/dev/shop"]);
        world.write("~/desks/dev/shop/node_modules/ready", "");
        world.git(&["commit", "--allow-empty", "-qm", "Later"]);

        let first = Window::open(&team, "one", json!({ "title": "Job", "isolation": "worktree" }));
        write_in_turn(rig, &first, "~/desks/dev/shop/first.txt");
        assert_eq!(first.changed_files(), ["first.txt"]);
        assert_eq!(git_in(world, "~/desks/dev/shop", "rev-parse HEAD~"), world.git(&["rev-parse", "HEAD"]));
        assert!(world.path("~/desks/dev/shop/node_modules/ready").exists());
        let second = Window::open(&team, "two", json!({ "title": "Job", "isolation": "worktree" }));
        write_in_turn(rig, &second, "~/desks/_worktrees/job-two/second.txt");
        assert_says(&computer(world, "--prepare-worktrees --yes"), 0, &["In use"]);

        assert_eq!(first.call("conversations/merge", json!({}))["type"], "merged");
        assert_says(&computer(world, "--cleanup-worktrees --yes"), 0, &["job-two: its branch has work"]);
        assert!(!world.path("~/desks/dev/shop").exists() && world.path("first.txt").exists());
        write_in_turn(rig, &first, "~/desks/dev/shop/third.txt");
        assert_eq!(first.changed_files(), ["third.txt"]);
    });
}

#[test]
fn work_in_a_prepared_worktree_is_carried_on_and_no_clean_up_comes_between() {
    with_cli(&ClaudeCode, |rig| {
        let (world, team) = (&rig.world, up(rig));
        assert_says(&computer(world, "--prepare-worktrees --yes"), 0, &["Created"]);
        world.write(format!("{PREPARED}/begun.txt"), "begun\n");
        let window = Window::open(&team, "talk", json!({ "isolation": "worktree" }));
        write_in_turn(rig, &window, &format!("{PREPARED}/made.txt"));
        assert_eq!(window.changed_files(), ["begun.txt", "made.txt"]);
        assert_eq!(world.git(&["show", "agent/dev:made.txt"]), "made\n");

        shell_at_home(rig, "touch notes/waiting; sleep 600");
        window.send("Wait");
        assert!(eventually(|| world.path("~/.king-ai/agents/dev/notes/waiting").exists()));
        assert_says(&computer(world, "--cleanup-worktrees --yes"), 1, &["at work"]);
        team.stop();
    });
}

#[test]
fn an_agents_own_commit_leaves_out_what_the_set_up_command_copied() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        rig.world.write("mine.txt", "private\n");
        let set_up = r#"cp "$KING_AI_ORIGIN/mine.txt" ."#;
        let window = Window::open(&team, "talk", json!({ "isolation": "worktree", "setup_command": set_up }));
        rig.model.will(rig.cli.shell("echo made > made.txt && git add -A && git commit -qm Work"));
        say(rig, "Committed.");
        window.send("Private words");
        // The guard does not judge the set-up command.
        assert_eq!(window.verdicts_before("Committed."), [json!(null), json!("allowed")]);
        assert_eq!(
            rig.world.git(&["show", "--name-only", "--format=%s", "king-ai/talk"]),
            "Work\n\nmade.txt\n"
        );
    });
}

#[test]
fn a_conversation_without_a_project_works_in_the_agents_own_folder() {
    with_cli(&ClaudeCode, |rig| {
        let team = up_with(rig, &[ROOT]);
        write_in_turn(rig, &Window::open(&team, "talk", json!({ "workspace": "" })), "~/desks/dev/made.txt");
        assert!(rig.model.received(&rig.world.fill("The project is in {HOME}/desks/dev.")));
    });
}

#[test]
fn a_start_prepares_worktrees_if_it_is_told_to() {
    let world = World::new();
    world.write("~/.king-ai/agents/dev/notes/old.md", "");
    let mut command = world.command(KING_AI);
    command.env("KING_AI_PREPARE_WORKTREES", "1");
    Team::start(command, &["up"], &world.outside().join("log")).stop();
    assert_eq!(git_in(&world, PREPARED, "branch --show-current"), "agent/dev\n");
}
