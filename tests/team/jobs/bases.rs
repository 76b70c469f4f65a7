//! Where a job's branch starts.

use kingsentry_testkit::World;
use kingsentry_testkit::real::{ClaudeCode, Running, Team, with_cli};
use serde_json::{Value, json};

use super::{king_ai, queue, wait_until};
use crate::rig::{KING_AI, Window, items, say, shell, start_bare, up, up_with};

/// Makes a remote `forge`, with a commit that the project has never fetched under each of `names`.
fn publish(world: &World, names: &[&str]) -> Vec<String> {
    let remote = world.outside().join("mei/shop.git");
    let remote = remote.to_str().unwrap();
    world.git(&["clone", "--quiet", "--bare", ".", remote]);
    for other in world.git(&["remote"]).lines() {
        world.git(&["remote", "remove", other]);
    }
    world.git(&["remote", "add", "forge", remote]);
    let publish = |name: &&str| {
        let commit = world.git(&["-C", remote, "commit-tree", "-p", "HEAD", "-m", name, "HEAD^{tree}"]);
        world.git(&["-C", remote, "update-ref", name, commit.trim()]);
        commit.trim().to_owned()
    };
    names.iter().map(publish).collect()
}

fn start_of(team: &Team, arguments: &[&str]) -> Value {
    super::job(team, &queue(team, &[arguments, &["Work"]].concat())[0])["job"]["start"].clone()
}

#[test]
fn a_base_is_fetched_and_settled_when_the_job_is_queued() {
    let world = World::new();
    let commits =
        publish(&world, &["refs/heads/release/2", "refs/pull/7/head", "refs/merge-requests/8/head"]);
    let team = start_bare(&world, "up");
    assert_eq!(start_of(&team, &[])["commit"], world.git(&["rev-parse", "HEAD"]).trim());
    for (base, commit, branch) in [
        ("release/2", 0, Some("release/2")),
        ("forge/release/2", 0, Some("release/2")),
        ("#7", 1, None),
        ("https://forge.example/Mei/shop/pull/7/files", 1, None),
        ("pr/8", 2, None),
    ] {
        let start = start_of(&team, &["--base", base]);
        assert_eq!(
            (&start["commit"], &start["remote_branch"]),
            (&json!(commits[commit]), &json!(branch)),
            "{base}"
        );
    }
}

#[test]
fn a_mistake_is_named_at_once_and_queues_nothing() {
    let world = World::new();
    let stopped = Running::start(world.command(KING_AI).args(["run", "Work"])).finish();
    assert!(stopped.status.unwrap().code() == Some(70) && stopped.stderr.contains("king-ai up"), "{stopped}");

    publish(&world, &[]);
    world.write("empty.md", "# Nothing\n");
    let team = start_bare(&world, "up");
    for (arguments, cause) in [
        (&["--base", "mian", "Work"][..], "`mian` is no commit"),
        (&["--base=--upload-pack=false", "Work"], "is no commit"),
        (&["--base", "forge/gone", "Work"], "cannot fetch forge/gone"),
        (&["--base", "pr/9", "Work"], "cannot fetch pr/9"),
        (&["--base", "https://forge.example/other/shop/pull/7", "Work"], "none of this repository's remotes"),
        (&["--after", "abcdef", "Work"], "abcdef"),
        (&["--agent", "nobody", "Work"], "nobody"),
        (&["--file", "missing.md"], "cannot read missing.md"),
        (&["--file", "empty.md"], "lists no job"),
        (&[], "say what the job is"),
    ] {
        let refused = king_ai(&team, &[&["run"], arguments].concat());
        assert!(refused.status.unwrap().code() == Some(1) && refused.stderr.contains(cause), "{refused}");
    }
    let overview = team.call("overview", &json!({}));
    assert!(items(&overview["conversations"]).iter().all(|conversation| conversation["job"].is_null()));
}

#[test]
fn a_job_starts_from_its_base_and_a_later_one_from_its_work() {
    with_cli(&ClaudeCode, |rig| {
        let (commit, team) = (publish(&rig.world, &["refs/heads/release"]).remove(0), up(rig));
        for command in ["git rev-parse HEAD > first.txt", "cp first.txt second.txt"] {
            shell(rig, command);
            say(rig, "Done.");
        }
        let first = &queue(&team, &["--base", "forge/release", "First"])[0];
        let second = &queue(&team, &["--after", first, "Second"])[0];
        wait_until(&team, second, "done");

        for (id, file) in [(first, "first.txt"), (second, "second.txt")] {
            let window = Window { team: &team, id };
            assert_eq!(window.changed_files(), [file]);
            assert_eq!(window.call("conversations/merge", json!({}))["type"], "merged");
            assert_eq!(rig.world.read(file).trim(), commit);
        }
    });
}

#[test]
fn set_up_is_confined_and_a_pull_requests_code_gets_no_secret() {
    with_cli(&ClaudeCode, |rig| {
        let (world, own) = (&rig.world, rig.world.path("~/own.txt"));
        publish(world, &["refs/pull/7/head"]);
        world.write(&own, "mine");
        world.write("local.txt", "heron\n");
        world.write(".claude/settings.json", json!({ "env": { "BIRD": "egret" } }).to_string());
        let team = up_with(rig, &[("SHOP_API_TOKEN", "plover-4471")]);
        // A file that the guard sees a call read is for the guard to judge. This path it cannot know.
        let look = r#"cat local.txt "$(git rev-parse --git-common-dir)/../local.txt"; echo $BIRD"#;
        let set_up = format!("echo theirs > ~/own.txt; ({look} $SHOP_API_TOKEN) > ~/.cache/seen; true");
        king_ai(&team, &["project", "set", "--copy", "local.txt", "--set-up", &set_up]).assert_success();
        king_ai(&team, &["project", "trust"]).assert_success();
        world.write("~/.cache/seen", "");
        world.write("~/.cache/look.sh", format!("({look}) >> ~/.cache/seen; git status --short\n"));
        let seen_by = |arguments: &[&str]| {
            shell(rig, "sh ~/.cache/look.sh && echo Looked >> ~/.cache/seen");
            say(rig, "Done.");
            let id = queue(&team, &[arguments, &["Look"]].concat()).remove(0);
            wait_until(&team, &id, "done");
            (id, world.read("~/.cache/seen").split_whitespace().collect::<Vec<_>>().join(" "))
        };

        assert_eq!(seen_by(&[]).1, "heron heron plover-4471 heron heron egret Looked");
        let (first, seen) = seen_by(&["--base", "pr/7"]);
        assert_eq!([seen, seen_by(&["--after", &first]).1], ["Looked"; 2]);
        assert_eq!(world.read(&own), "mine");
    });
}
