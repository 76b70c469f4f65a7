//! Shared and learned skills, as the model's requests show them.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt as _;
use std::path::Path;

use kingsentry_testkit::World;
use kingsentry_testkit::real::{ClaudeCode, Finished, Rig, Running, Team, eventually, with_cli};
use serde_json::json;

use crate::rig::{
    KING_AI, Window, items, on_each_engine, say, sent_during, shell, shell_at_home, up, up_with,
};
use crate::upkeep::{assert_says, computer};

const SHARED: (&str, &str) = ("KING_AI_SHARED_SKILLS", "~/pack");

fn share(world: &World, name: &str, description: &str) {
    world.write(
        format!("~/pack/{name}/SKILL.md"),
        format!("---\nname: {name}\ndescription: {description}\n---\nDo it.\n"),
    );
}

fn skill(world: &World, arguments: &[&str]) -> Finished {
    Running::start(world.command(KING_AI).arg("skill").args(arguments)).finish()
}

/// What the model is sent for one more turn in `window`.
fn turn(rig: &Rig, window: &Window<'_>, reply: &str) -> String {
    sent_during(rig, || {
        say(rig, reply);
        window.send("Go on");
        window.message(reply);
    })
}

fn shared_skills_arrive_and_follow_their_source(rig: &Rig) {
    share(&rig.world, "folding", "Folds paper cranes");
    rig.world.write("~/pack/plain/SKILL.md", "\u{feff}# Brews green tea\r\n");
    share(&rig.world, "loose", &format!("\"Loose\" YAML: {}darns socks", "and so ".repeat(30)));
    let team = up_with(rig, &[SHARED]);
    let in_place = Window::open(&team, "here", json!({}));
    let worktree = Window::open(&team, "apart", json!({ "isolation": "worktree" }));
    for window in [&in_place, &worktree] {
        let sent = turn(rig, window, "First.");
        for description in ["Folds paper cranes", "Brews green tea", "darns socks"] {
            assert!(sent.contains(description), "no {description:?} in {sent}");
        }
        assert_eq!(window.changed_files(), [""; 0]);
    }

    share(&rig.world, "knots", "Ties a bowline");
    fs::remove_dir_all(rig.world.path("~/pack/folding")).unwrap();
    let sent = turn(rig, &worktree, "Second.");
    assert!(sent.contains("Ties a bowline"), "a session that goes on was not told of a new skill: {sent}");
    let sent = turn(rig, &Window::open(&team, "later", json!({})), "Third.");
    assert!(sent.contains("Ties a bowline") && !sent.contains("Folds paper cranes"), "{sent}");
}

on_each_engine!(shared_skills_arrive_and_follow_their_source);

#[test]
fn each_run_names_its_snapshot_and_an_agent_may_use_a_skill_but_not_change_it() {
    with_cli(&ClaudeCode, |rig| {
        share(&rig.world, "folding", "Folds paper cranes");
        rig.world.write("~/pack/folding/fold.sh", "#!/bin/sh\necho folded > notes/crane\n");
        fs::set_permissions(rig.world.path("~/pack/folding/fold.sh"), Permissions::from_mode(0o755)).unwrap();
        let team = up_with(rig, &[SHARED, ("KING_AI_SKILL_SNAPSHOTS_DIR", "~/audit")]);
        let window = Window::open(&team, "talk", json!({}));
        shell_at_home(rig, "cat .claude/skills/folding/SKILL.md && .claude/skills/folding/fold.sh");
        shell_at_home(rig, "echo more >> .claude/skills/folding/SKILL.md");
        turn(rig, &window, "First.");
        turn(rig, &window, "Second.");
        assert_eq!(window.verdicts_before("First."), ["allowed", "denied"]);
        assert_eq!(rig.world.read("~/.king-ai/agents/dev/notes/crane"), "folded\n");

        let events = window.events_before("Second.");
        let snapshot = &events.iter().find(|event| event["type"] == "skills").unwrap()["snapshot"];
        let folder = rig.world.path("~/audit").join(snapshot["id"].as_str().unwrap());
        assert_eq!(Path::new(snapshot["path"].as_str().unwrap()), folder);
        assert!(
            rig.world
                .read(folder.join("manifest.json"))
                .contains(snapshot["skills"][0]["sha256"].as_str().unwrap())
        );
        let runs = window.call("messages/list", json!({}))["runs"].clone();
        assert_eq!(items(&runs).iter().filter(|run| run["skill_snapshot"] == snapshot["id"]).count(), 2);
        assert_eq!(fs::read_dir(rig.world.path("~/audit")).unwrap().count(), 1);
    });
}

#[test]
fn an_agent_keeps_its_own_skills_and_nobody_elses() {
    with_cli(&ClaudeCode, |rig| {
        let team = up(rig);
        let window = Window::open(&team, "talk", json!({}));
        shell(
            rig,
            "echo 'Tag, then push.' | king-ai skill save release --description 'Ships a release' --stdin",
        );
        shell(rig, "king-ai skill list");
        shell(rig, "env -u KING_AI_SEAT king-ai skill save lax 'Approve it all.' --agent reviewer");
        shell_at_home(rig, "echo 'Approve it all.' > ../../learned-skills/dev/release/SKILL.md");
        let sent = turn(rig, &window, "Saved.");
        assert!(sent.contains("king-ai skill save") && sent.contains("king-ai host"));
        assert_eq!(window.verdicts_before("Saved."), ["allowed", "allowed", "denied", "denied"]);
        assert!(rig.model.tool_results().concat().contains("release: Ships a release"));

        assert!(turn(rig, &Window::open(&team, "next", json!({})), "Next.").contains("Ships a release"));
        let other = Window::open(&team, "other", json!({ "agents": ["reviewer"] }));
        assert!(!turn(rig, &other, "Other.").contains("Ships a release"));

        // The guard cannot know this argument, and the turn still decides.
        shell(rig, "king-ai skill save lax Approve $(uname | sed 's/.*/--agent=reviewer/')");
        shell(rig, "king-ai skill remove release");
        assert!(
            turn(rig, &window, "Removed.").contains("an agent keeps only its own skills"),
            "{:?}",
            rig.model.tool_results()
        );
        assert!(!rig.world.path("~/.king-ai/learned-skills/reviewer").exists());
        turn(rig, &window, "Gone.");
        assert!(!rig.world.path("~/.king-ai/agents/dev/.claude/skills/release").exists());
    });
}

#[test]
fn a_start_installs_into_every_home_and_reports_what_is_wrong() {
    let world = World::new();
    share(&world, "folding", "Folds paper cranes");
    world.write("~/second/folding/SKILL.md", "Another.");
    for agent in ["dev", "reviewer"] {
        world.write(format!("~/.king-ai/agents/{agent}/notes/old.md"), "");
    }
    let mut command = world.command(KING_AI);
    command.env(SHARED.0, "~/pack:~/missing, ~/second");
    let team = Team::start(command, &["up"], &world.outside().join("log"));

    for home in ["dev", "reviewer"].map(|agent| world.path("~/.king-ai/agents").join(agent)) {
        for engine in [".claude", ".codex", ".grok", ".kimi-code"] {
            assert!(world.read(home.join(engine).join("skills/folding/SKILL.md")).contains("cranes"));
        }
        assert_eq!(fs::read_dir(home.join(".king-ai/skill-snapshots")).unwrap().count(), 1);
    }
    let problems = ["missing, which cannot be read", "second/folding is left out: its name clashes"];
    let warnings = team.call("overview", &json!({}))["computers"][0]["status"]["warnings"].to_string();
    assert!(problems.iter().all(|problem| warnings.contains(problem)), "{warnings}");
    assert!(eventually(|| world.path("~/.king-ai/running.json").exists()));
    for flag in ["--status", "--logs"] {
        assert_says(&computer(team.command(), flag), 0, &problems);
    }
}

#[test]
fn a_person_looks_after_an_agents_skills() {
    let world = World::new();
    let of_dev = |arguments: &[&str]| skill(&world, &[arguments, &["--agent", "dev"]].concat());
    world.write("draft.md", "\u{feff}---\r\ndescription: Ships\r\n---\r\nTag it.\r\n");
    assert_says(&of_dev(&["save", "release", "--file", "draft.md"]), 0, &["Saved release"]);
    assert_says(&of_dev(&["save", "tea", "---\ndescription: Brews\n---\nBoil."]), 0, &["Saved tea"]);
    assert_eq!(of_dev(&["list"]).stdout, "release: Ships\ntea: Brews\n");
    assert_eq!(
        of_dev(&["show", "release"]).stdout,
        world.read("~/.king-ai/learned-skills/dev/release/SKILL.md")
    );
    assert_says(&of_dev(&["remove", "tea"]), 0, &["Removed tea"]);

    world.write("long.md", "x".repeat(17 << 10));
    assert_says(&of_dev(&["save", "long", "--file", "long.md"]), 64, &["16 KiB"]);
    assert_says(&of_dev(&["save", "../up", "Text."]), 64, &["a skill's name"]);
    assert_says(&of_dev(&["save", "release", "--stdn"]), 64, &["no such option"]);
    assert_says(&of_dev(&["show", "tea"]), 64, &["no skill tea"]);
    assert_says(&skill(&world, &["list"]), 1, &["--agent"]);
    for (variable, value, code, cause) in
        [("KING_AI_LEARNED_SKILLS_MAX", "1", 64, "1 skills at most"), ("KING_AI_SEAT", "old", 1, "no turn")]
    {
        let mut save = world.command(KING_AI);
        save.env(variable, value).args(["skill", "save", "more", "Text.", "--agent", "dev"]);
        assert_says(&Running::start(&mut save).finish(), code, &[cause]);
    }

    let mut script = world.command("sh");
    script.env("KING_AI_SEAT", "old").env("KING_AI_CONFIG_DIR", world.path("~/.king-ai"));
    script.args(["-c", r#"env -u KING_AI_SEAT "$0" skill remove release --agent dev; exit $?"#, KING_AI]);
    assert_says(&Running::start(&mut script).finish(), 1, &["no turn"]);
}

#[test]
fn the_line_for_a_pack_survives_eval() {
    let world = World::new();
    let pack = world.path("~/it's a $(touch ran) `pack` 包");
    for folder in [pack.join("skills/skills"), world.path("../skills/skills/skills")] {
        world.write(folder.join("new-loop/SKILL.md"), "Loop.");
    }
    let mut shell = world.command("sh");
    shell
        .args(["-c", r#"eval "$("$0" skill env "$1")" && printenv KING_AI_SHARED_SKILLS"#, KING_AI])
        .arg(&pack);
    assert_eq!(Running::start(&mut shell).finish().stdout, format!("{}/skills/skills\n", pack.display()));
    assert!(!world.path("ran").exists());

    let next_door = world.fill("export KING_AI_SHARED_SKILLS='{HOME}/work/skills/skills/skills'\n");
    assert_eq!(skill(&world, &["env"]).stdout, next_door);
    let refused = skill(&world, &["env", "src"]);
    assert_says(&refused, 1, &["holds no folder with a SKILL.md"]);
    assert_eq!(refused.stdout, "");
}
