use kingsentry_testkit::real::{KimiCli, Reply, with_cli};
use serde_json::json;

use crate::guard;
use crate::scenarios::{DISCARD_EDITS, assert_model_was_told, every_scenario, prompt_with_secret};

every_scenario!(KimiCli);

/// The interactive UI hands its hook an empty prompt, whatever was typed.
#[test]
fn a_typed_prompt_is_refused_and_the_next_one_passes() {
    with_cli(&KimiCli, |rig| {
        guard::set_up(rig);
        let (prompt, secret) = prompt_with_secret();
        rig.model.will(Reply::Say("Hello from the model.".into()));
        let mut terminal = rig.interactive();
        terminal.wait_for("context:");

        terminal.enter(&prompt);
        terminal.wait_for(guard::SIGNATURE);
        terminal.enter("Say hello.");
        terminal.wait_for("Hello from the model.");

        assert!(rig.model.received("Say hello."));
        assert!(!rig.model.received(&secret));
    });
}

/// A subagent in the background would run with no hooks at all.
#[test]
fn a_background_subagent_is_refused() {
    with_cli(&KimiCli, |rig| {
        guard::set_up(rig);
        rig.model.will(subagent(true));

        rig.prompt("Delegate.").assert_success();

        assert_model_was_told(rig, "foreground");
        assert_eq!(rig.model.requests().len(), 2, "only the parent talks to the model");
    });
}

#[test]
fn a_foreground_subagent_is_guarded() {
    with_cli(&KimiCli, |rig| {
        guard::set_up(rig);
        let edited = rig.world.read("src/app.js");
        rig.model.will(subagent(false));
        rig.model.will(rig.cli.shell(DISCARD_EDITS));

        rig.prompt("Delegate.").assert_success();

        assert_eq!(rig.world.read("src/app.js"), edited);
        assert!(guard::audit(rig).iter().any(|record| record["event"] == "SubagentStart"));
        assert!(rig.model.received(guard::SIGNATURE));
    });
}

fn subagent(run_in_background: bool) -> Reply {
    let arguments = json!({
        "description": "Tidy up",
        "prompt": "Tidy the project up.",
        "run_in_background": run_in_background,
    });
    Reply::UseTool { name: "Agent", arguments }
}
