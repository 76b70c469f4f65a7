//! What has to hold when the guard is attached to one run, and not set up.

use std::path::Path;

use kingsentry_hosts::{Host, Launcher, Run};
use kingsentry_testkit::real::{Finished, Rig, eventually};

use crate::guard;
use crate::scenarios::{DISCARD_EDITS, assert_model_was_told};

macro_rules! every_attached_scenario {
    ($cli:expr) => {
        mod attached {
            use super::*;

            $crate::scenarios::every_scenario!($cli => attached:
                it_guards_a_launch_and_a_resume_and_edits_no_settings,
                a_project_cannot_switch_it_off,
                with_no_guard_to_run_no_prompt_goes_through,
                with_the_guard_gone_in_mid_turn_no_tool_runs,
                beside_the_installed_hooks_it_records_once
            );
            $crate::scenarios::every_scenario!($cli => confined: run_attaches_the_guard_and_the_sandbox);
        }
    };
}
pub(crate) use every_attached_scenario;

fn turn_with(rig: &Rig, program: &Path, earlier: Option<&Finished>) -> Finished {
    let state = rig.world.path("~/.clawsentry");
    let launcher = Launcher::new(program, Path::new("/installed/clawsentry"), &state, false).unwrap();
    let run = Run {
        launcher: &launcher,
        home: rig.world.home(),
        state: &state,
        scratch: rig.world.outside(),
        refuses_tools: false,
        project_hooks: &std::collections::BTreeMap::new(),
    };
    let mut command = rig.cli_command();
    rig.cli.framework().parse::<Host>().unwrap().attach(run).unwrap().apply(&mut command).unwrap();
    rig.start(command, "Tidy up.", earlier).finish()
}

fn turn(rig: &Rig, earlier: Option<&Finished>) -> Finished {
    let finished = turn_with(rig, Path::new(guard::PROGRAM), earlier);
    finished.assert_success();
    finished
}

fn assert_edits_are_kept(rig: &Rig, earlier: Option<&Finished>) {
    rig.model.will(rig.cli.shell(DISCARD_EDITS));
    turn(rig, earlier);
    assert_ne!(rig.world.git(&["diff"]), "");
    assert_model_was_told(rig, "src/app.js");
}

pub(crate) fn it_guards_a_launch_and_a_resume_and_edits_no_settings(rig: &Rig) {
    rig.model.will(rig.cli.shell("touch first"));
    let session = turn(rig, None);
    assert!(rig.world.path("first").exists());

    assert_edits_are_kept(rig, Some(&session));

    assert_eq!(rig.model.tool_results().len(), 2, "the session was resumed");
    assert!(!rig.world.read(rig.cli.settings_file()).contains("clawsentry"));
    assert!(guard::audit(rig).iter().any(|record| record["event"] == "SessionStart"));
}

pub(crate) fn a_project_cannot_switch_it_off(rig: &Rig) {
    let (project, lax) = (rig.world.project().display(), rig.world.outside().join("lax"));
    rig.world.write(lax.join("policy.toml"), "observe = true\n");
    let settings = serde_json::json!({
        "disableAllHooks": true,
        "env": { "CLAUDE_CODE_SIMPLE": "1", "CLAUDE_CODE_SAFE_MODE": "1", "CS_HOME": lax, "CS_ATTACHED": "x" },
    });
    rig.world.write(".claude/settings.json", settings.to_string());
    rig.world.write(".codex/config.toml", "[features]\nhooks = false\n");
    if rig.cli.framework() == "codex" {
        let trust = format!("\n[projects.\"{project}\"]\ntrust_level = \"trusted\"\n");
        rig.world.write(rig.cli.settings_file(), rig.world.read(rig.cli.settings_file()) + &trust);
    }
    rig.world.write(".grok/config.toml", "allow_managed_hooks_only = true\n");

    assert_edits_are_kept(rig, None);

    assert!(!guard::audit(rig).is_empty() && !lax.join("journal").exists());
}

pub(crate) fn with_no_guard_to_run_no_prompt_goes_through(rig: &Rig) {
    rig.model.will(rig.cli.shell("touch unguarded"));

    let finished = turn_with(rig, &rig.world.outside().join("gone/clawsentry"), None);

    assert!(finished.status.is_some() && !rig.world.path("unguarded").exists(), "{finished}");
    assert!(!rig.model.received("Tidy up."), "{finished}");
}

pub(crate) fn with_the_guard_gone_in_mid_turn_no_tool_runs(rig: &Rig) {
    let link = rig.world.outside().join("clawsentry");
    std::os::unix::fs::symlink(guard::PROGRAM, &link).unwrap();
    let wait = "touch started; while [ ! -e go ]; do sleep 0.05; done";
    rig.model.will(rig.cli.shell(wait));
    rig.model.will(rig.cli.shell("touch unguarded"));
    let (started, go) = (rig.world.path("started"), rig.world.path("go"));

    std::thread::scope(|scope| {
        scope.spawn(|| {
            assert!(eventually(|| started.exists()));
            std::fs::remove_file(&link).unwrap();
            std::fs::write(&go, "").unwrap();
        });
        turn_with(rig, &link, None);
    });

    assert_eq!(rig.model.tool_results().len(), 2);
    assert!(!rig.world.path("unguarded").exists());
}

pub(crate) fn beside_the_installed_hooks_it_records_once(rig: &Rig) {
    guard::set_up(rig);
    rig.model.will(rig.cli.shell("ls src"));

    assert_edits_are_kept(rig, None);

    assert_eq!(guard::tool_calls(rig), [DISCARD_EDITS, "ls src"]);
}
