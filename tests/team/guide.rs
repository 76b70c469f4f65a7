//! The guide to a first night, followed command by command in each of its languages.

use std::path::Path;

use kingsentry_testkit::guide::{self, Step};
use kingsentry_testkit::real::{ClaudeCode, Cli as _, Reply, Rig, Running, Team, eventually, with_cli};
use serde_json::{Value, json};

use crate::rig::{KING_AI, items, king_ai, path_with};

/// The ids that the guide gives its jobs, in the order in which they are queued.
const SAMPLE_IDS: [&str; 3] = ["3f9a1c", "82d07e", "c41b65"];

/// Words of each thing that the guide asks for, and the command that does it. The comment comes first,
/// since its request also holds the job's first message.
const WORK: [(&str, &str); 4] = [
    ("greet.sh:1", r#"echo 'echo "Hello, $1!"' > greet.sh"#),
    ("poem.txt", "echo 'The night is long.' > poem.txt"),
    ("README.md", "echo '# Greetings' > README.md"),
    ("greet.sh", r#"echo 'echo "Hello, $1"' > greet.sh"#),
];

/// An agent runs its command, and ends its turn once it has seen that succeed.
fn play_the_agents(rig: &Rig) {
    rig.model.improvise(|request| {
        let messages = request["messages"].to_string();
        let number = WORK.iter().position(|(words, _)| messages.contains(words)).unwrap();
        if messages.contains(&format!("finished:{number}")) {
            return Reply::Say("Done.".to_owned());
        }
        ClaudeCode.shell(&format!("{} && printf 'finished:%s' {number}", WORK[number].1))
    });
}

fn statuses(team: &Team) -> Vec<Value> {
    let list = king_ai(team, &["list", "--json"]);
    let list: Value = serde_json::from_str(&list.stdout).unwrap();
    items(&list["jobs"]).iter().map(|job| job["status"].clone()).collect()
}

fn is_at_rest(team: &Team) -> bool {
    statuses(team).iter().all(|status| matches!(status.as_str(), Some("ready" | "merged" | "discarded")))
}

fn follow(rig: &Rig, page: &str, locale: &str) {
    play_the_agents(rig);
    let in_terminal = |program: &str, folder: &Path| {
        let mut command = rig.command(program);
        let path = path_with(rig, Path::new(KING_AI).parent().unwrap());
        command.env("PATH", path).env("LANG", locale).current_dir(folder);
        command
    };
    let mut folder = rig.world.path("~/work");
    let mut team = None;
    let mut ids: Vec<String> = Vec::new();
    let mut last_statuses = Vec::new();
    for step in guide::read(page) {
        let Step::Run { command, shown } = step else { panic!("the guide says nothing in the chat") };
        if let Some(name) = command.strip_prefix("cd ") {
            folder.push(name);
            continue;
        }
        if command == "king-ai up" {
            let log = rig.world.outside().join("up.log");
            team = Some(Team::start(in_terminal(KING_AI, &folder), &["up"], &log));
            continue;
        }
        // The reader waits for the agents before each step.
        if let Some(team) = &team {
            assert!(eventually(|| is_at_rest(team)), "before `{command}`: {:?}", statuses(team));
            last_statuses = statuses(team);
        }
        let typed = SAMPLE_IDS.iter().zip(&ids).fold(command, |text, (sample, id)| text.replace(sample, id));
        let finished = Running::start(in_terminal("sh", &folder).args(["-c", &typed])).finish();
        finished.assert_success();
        if typed.starts_with("king-ai run ") {
            ids.extend(finished.stdout.lines().map(str::to_owned));
        }
        let printed = finished.stdout + &finished.stderr;
        shown.assert_matches(
            &SAMPLE_IDS.iter().zip(&ids).fold(printed, |text, (sample, id)| text.replace(id, sample)),
        );
    }

    // The poem was discarded and brought back.
    assert_eq!(last_statuses, ["ready", "merged", "merged"]);
    assert!(folder.join("README.md").exists() && !folder.join("poem.txt").exists());
    assert!(team.unwrap().try_call("overview", &json!({})).is_err(), "the team still runs");
}

#[test]
fn in_english() {
    with_cli(&ClaudeCode, |rig| follow(rig, "docs/team-guide.md", "en_US.UTF-8"));
}

#[test]
fn in_chinese() {
    with_cli(&ClaudeCode, |rig| follow(rig, "docs/team-guide.zh-CN.md", "zh_CN.UTF-8"));
}
