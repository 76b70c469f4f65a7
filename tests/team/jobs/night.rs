//! A whole night, with all that can go wrong in one. `OUTAGE_SECONDS=60` makes its outage a full minute.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt as _;
use std::time::Duration;
use std::{env, thread};

use kingsentry_testkit::real::{ClaudeCode, Cli, Codex, Outage, Reply, Rig, Team, eventually, with_clis};
use serde_json::{Value, json};

use super::{job, king_ai, queue, wait_until};
use crate::review::GH;
use crate::rig::{Window, items, path_with, up_with};

const JOBS: usize = 10;
/// Is in the middle of a command when the daemon is killed.
const INTERRUPTED: usize = 1;
const NEEDS_APPROVAL: usize = 6;
const FAILS_ITS_CHECK: usize = 7;
/// This one and the later ones run on Codex.
const FIRST_ON_CODEX: usize = 8;
const CHECK: &str = "echo report > coverage.txt; ! grep wrong job-*.txt";

fn start(rig: &Rig) -> Team {
    let path = path_with(rig, &rig.world.outside().join("programs"));
    up_with(rig, &[("KING_AI_ENGINE_BACKOFF_MS", "2000"), ("PATH", &path)])
}

/// Each job's agent writes one file, and ends its turn once it has seen that succeed.
fn play_the_agents(rig: &Rig) {
    let project = rig.world.project().display().to_string();
    let outside = rig.world.outside().display().to_string();
    rig.model.improvise(move |request| {
        let request = request.to_string();
        let number = (0..JOBS).find(|number| request.contains(&format!("Write file {number}."))).unwrap();
        let cli: &dyn Cli = if number < FIRST_ON_CODEX { &ClaudeCode } else { &Codex };
        let wanted =
            if number == FAILS_ITS_CHECK && !request.contains("Repair the work") { "wrong" } else { "right" };
        if request.contains(&format!("job-{number}.txt:{wanted}")) {
            return Reply::Say("Written.".to_owned());
        }
        let first = match number {
            INTERRUPTED if !request.contains("interrupted, and may have taken effect") => {
                format!("touch {outside}/working; sleep 600; ")
            }
            NEEDS_APPROVAL => format!("git -C {project} checkout -- src/app.js && "),
            _ => String::new(),
        };
        cli.shell(&format!("{first}echo {wanted} > job-{number}.txt; grep -H . job-{number}.txt"))
    });
}

#[test]
fn ten_jobs_become_ten_branches_with_no_click_but_one_approval() {
    with_clis(&ClaudeCode, &[&Codex], |rig| {
        let (world, team) = (&rig.world, start(rig));
        for (id, engine) in [("dev", "claude"), ("second", "codex")] {
            let agent = json!({ "id": id, "name": id, "role": "builder", "engine": engine });
            team.call("agents/save", &json!({ "agent": agent }));
        }
        play_the_agents(rig);
        rig.model.suffer(Some(Outage::RATE_LIMIT));
        let mut ids = Vec::new();
        for (agent, numbers) in [("dev", 0..FIRST_ON_CODEX), ("second", FIRST_ON_CODEX..JOBS)] {
            let lines: Vec<_> = numbers.map(|number| format!("- Write file {number}.\r\n")).collect();
            world.write("~/tonight.md", format!("\u{feff}# Tonight\r\n\r\n{}", lines.concat()));
            let list = world.path("~/tonight.md");
            ids.extend(queue(&team, &["--agent", agent, "--check", CHECK, "--file", list.to_str().unwrap()]));
        }
        assert_eq!(ids.len(), JOBS);

        assert!(wait_until(&team, &ids[JOBS - 1], "paused")["progress"]["resumes_at"].is_string());
        thread::sleep(Duration::from_secs(
            env::var("OUTAGE_SECONDS").map_or(3, |text| text.parse().unwrap()),
        ));
        rig.model.suffer(None);
        let is_working = |timeline: &Value| items(&timeline["runs"]).iter().any(|run| run["tool_calls"] == 1);
        team.wait_for(&ids[INTERRUPTED], |timeline| is_working(timeline).then_some(()));
        assert!(eventually(|| world.outside().join("working").exists()));
        drop(team);
        let team = start(rig);

        let window = |number: usize| Window { team: &team, id: &ids[number] };
        for number in (0..JOBS).filter(|number| *number != NEEDS_APPROVAL) {
            wait_until(&team, &ids[number], "done");
        }
        window(NEEDS_APPROVAL).settle("approve");
        wait_until(&team, &ids[NEEDS_APPROVAL], "done");

        for (number, id) in ids.iter().enumerate() {
            let progress = &job(&team, id)["progress"];
            assert_eq!(progress["check"]["status"], "passed", "{progress}");
            assert_eq!(progress["cost_micro_usd"].is_u64(), number < FIRST_ON_CODEX, "{progress}");
            assert_eq!(window(number).changed_files(), [format!("job-{number}.txt")]);
        }
        window(FAILS_ITS_CHECK)
            .wait_for("messages", |message| message["author"]["notice"]["type"] == "check_failed");
        assert_eq!(world.git(&["branch", "--list", "king-ai/*"]).lines().count(), JOBS);
        land(rig, &team, &ids);
    });
}

/// The first becomes a pull request, and the others are merged.
fn land(rig: &Rig, team: &Team, ids: &[String]) {
    let world = &rig.world;
    let (gh, remote) = (world.outside().join("programs/gh"), world.outside().join("bare.git"));
    world.write(&gh, GH);
    fs::set_permissions(&gh, Permissions::from_mode(0o755)).unwrap();
    let remote = remote.to_str().unwrap();
    world.git(&["clone", "--quiet", "--bare", "--single-branch", ".", remote]);
    world.git(&["remote", "set-url", "origin", remote]);
    let opened = king_ai(team, &["pr", &ids[0]]);
    assert!(opened.stdout.contains("/pull/1"), "{opened}");
    let pushed = world.git(&["-C", remote, "log", "--format=", "--name-only", "--branches", "--not", "main"]);
    assert_eq!(pushed.trim(), "job-0.txt");

    for (number, id) in ids.iter().enumerate().skip(1) {
        king_ai(team, &["merge", id]).assert_success();
        assert_eq!(world.read(format!("job-{number}.txt")), "right\n");
    }
    assert!(!world.path("coverage.txt").exists() && !world.path("job-0.txt").exists());
}
