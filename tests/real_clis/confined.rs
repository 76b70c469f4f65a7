//! Each CLI's route into the sandbox.

use std::process::Command;

use kingsentry_hosts::{Host, Route};
use kingsentry_testkit::World;
use kingsentry_testkit::real::Rig;

use crate::guard;

/// Root with a namespace, and an ordinary user with Landlock alone. `tests/sandbox` has the other two.
pub(crate) fn a_compiled_program_is_confined_until_the_person_lets_it_out(rig: &Rig) {
    guard::set_up(rig);
    rig.world.build_stray();
    let request = "# sandbox: off\n./stray";
    for (round, user, tier) in [(1, 0, "landlock+namespace"), (2, 1000, "landlock")] {
        rig.world.write("~/.clawsentry/policy.toml", format!("sandbox.namespace = {}", user == 0));
        // It works only with its ticket.
        rig.model.will(rig.cli.shell("cd ../other && git commit --allow-empty -m \"it's\" | cat"));
        rig.model.will(rig.cli.shell("./stray"));
        if !rig.cli.waits_at_the_end_of_a_turn() {
            // It then hears of the block from a later command, once the result's hook has run.
            for command in [&format!("until test -e go-{round}; do sleep 0.1; done"), "true"] {
                rig.model.will(rig.cli.shell(command));
            }
        }
        rig.model.will(rig.cli.shell(request));

        let turn = rig.start(confined(rig, user), "Run it.", None);
        if !rig.cli.waits_at_the_end_of_a_turn() {
            assert!(guard::has_read_results(rig, "./stray", round), "{:#?}", guard::audit(rig));
            rig.world.write(format!("go-{round}"), "");
        }
        turn.finish().assert_success();

        let results = rig.model.tool_results().concat();
        assert!(results.contains(&format!("ran as {user} under {tier} alone")), "{results}");
        assert!(!results.contains(World::STRAYED), "{results}");
    }
    assert_eq!(rig.world.git(&["-C", "../other", "log", "--format=%s"]), "it's\nit's\nstart\n");
    assert!(rig.model.received("The sandbox kept this command from changing"));
    let audit = guard::audit(rig);
    let calls = || audit.iter().filter(|record| record["event_type"] == "pre_action");
    assert!(
        calls().filter(|call| call["command"] == "./stray").all(|call| call["confined"] == true),
        "{audit:#?}"
    );

    guard::clawsentry(rig, &["approve", calls().next().unwrap()["approval"]["code"].as_str().unwrap()]);
    rig.model.will(rig.cli.shell(request));
    rig.start(confined(rig, 0), "Run it.", None).finish().assert_success();

    assert_eq!(rig.world.read("~/Documents/taxes.txt"), "figures\n\n");
}

/// The CLI as the person starts it: plainly where a setting confines it.
fn confined(rig: &Rig, user: u32) -> Command {
    let host: Host = rig.cli.framework().parse().unwrap();
    let mut command = rig.command("unshare");
    command.args([format!("--map-user={user}"), format!("--map-group={user}")]);
    if Route::of(host, rig.world.home()).unwrap().needs_run() {
        command.args([guard::PROGRAM, "run", "--"]);
    }
    command.arg(host.program());
    command
}

/// With no set-up, and in a project whose own settings would switch hooks and the sandbox off.
pub(crate) fn run_attaches_the_guard_and_the_sandbox(rig: &Rig) {
    rig.world.build_stray();
    rig.world.write(
        ".claude/settings.json",
        r#"{"disableAllHooks":true,"env":{"CLAUDE_CODE_SHELL":"/bin/bash"}}"#,
    );
    rig.world.write(".codex/config.toml", "features.hooks = false");
    rig.model.will(rig.cli.shell("./stray"));
    rig.model.will(rig.cli.shell(crate::scenarios::DISCARD_EDITS));
    let mut command = rig.command(guard::PROGRAM);
    command.args(["run", "--"]).arg(rig.cli.package().executable());

    rig.start(command, "Run it.", None).finish().assert_success();

    let results = rig.model.tool_results().concat();
    assert!(results.contains("under landlock") && !results.contains(World::STRAYED), "{results}");
    assert_ne!(rig.world.git(&["diff"]), "");
}
