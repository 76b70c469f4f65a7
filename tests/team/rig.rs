//! Short ways to drive a team as a person would.

use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

use kingsentry_testkit::World;
use kingsentry_testkit::real::{Finished, Reply, Rig, Running, Team};
use serde_json::{Value, json};

pub(crate) const KING_AI: &str = env!("CARGO_BIN_EXE_king-ai");
/// The world's one file with edits that are not committed.
pub(crate) const EDITED: &str = "src/app.js";

/// A module for each scenario, with a test for each engine.
macro_rules! on_each_engine {
    ($($scenario:ident),* $(,)?) => {$(
        mod $scenario {
            use kingsentry_testkit::real::{ClaudeCode, Codex, Grok, KimiCode, with_cli};

            #[test]
            fn claude() {
                with_cli(&ClaudeCode, super::$scenario);
            }

            #[test]
            fn codex() {
                with_cli(&Codex, super::$scenario);
            }

            #[test]
            fn grok() {
                with_cli(&Grok, super::$scenario);
            }

            #[test]
            fn kimi() {
                with_cli(&KimiCode, |rig| {
                    $crate::rig::install_guard(rig);
                    super::$scenario(rig);
                });
            }
        }
    )*};
}
pub(crate) use on_each_engine;

pub(crate) fn install_guard(rig: &Rig) {
    let mut init = rig.command(env!("CARGO_BIN_EXE_clawsentry"));
    Running::start(init.args(["init", rig.cli.framework(), "--setup"])).finish().assert_success();
}

/// The rig's CLI, as the team names it.
pub(crate) fn engine(rig: &Rig) -> &'static str {
    rig.cli.package().program
}

/// What the model status panel says of the rig's engine.
pub(crate) fn advice(rig: &Rig, team: &Team) -> Value {
    let overview = team.call("overview", &json!({}));
    let engines = items(&overview["computers"][0]["status"]["engines"]);
    engines.iter().find(|status| status["engine"] == engine(rig)).unwrap()["advice"].clone()
}

pub(crate) fn up(rig: &Rig) -> Team {
    up_with(rig, &[])
}

pub(crate) fn up_with(rig: &Rig, variables: &[(&str, &str)]) -> Team {
    let mut command = rig.command(KING_AI);
    command.envs(variables.iter().copied());
    Team::start(command, &["up"], &rig.world.outside().join("up.log"))
}

/// With no engine on `PATH`.
pub(crate) fn start_bare(world: &World, verb: &str) -> Team {
    Team::start(world.command(KING_AI), &[verb], &world.outside().join("bare.log"))
}

pub(crate) fn king_ai(team: &Team, arguments: &[&str]) -> Finished {
    Running::start(team.command().args(arguments)).finish()
}

/// The rig's `PATH` with `folder` first.
pub(crate) fn path_with(rig: &Rig, folder: &Path) -> String {
    let command = rig.command("sh");
    let usual = command.get_envs().find(|(name, _)| *name == "PATH").unwrap().1.unwrap();
    format!("{}:{}", folder.display(), usual.display())
}

pub(crate) fn say(rig: &Rig, text: &str) {
    rig.model.will(Reply::Say(text.to_owned()));
}

pub(crate) fn shell(rig: &Rig, command: &str) {
    rig.model.will(rig.cli.shell(&rig.world.fill(command)));
}

/// As [`shell`], in the agent's own home.
pub(crate) fn shell_at_home(rig: &Rig, command: &str) {
    shell(rig, &format!("cd \"$KING_AI_AGENT_HOME\" || exit; {command}"));
}

/// Everything that the model was sent while `act` ran.
pub(crate) fn sent_during(rig: &Rig, act: impl FnOnce()) -> String {
    let before = rig.model.requests().len();
    act();
    json!(rig.model.requests()[before..]).to_string()
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// One conversation, as the page shows it.
pub(crate) struct Window<'a> {
    pub(crate) team: &'a Team,
    pub(crate) id: &'a str,
}

impl<'a> Window<'a> {
    pub(crate) fn open(team: &'a Team, id: &'a str, mut settings: Value) -> Self {
        settings["id"] = id.into();
        team.call("conversations/create", &settings);
        Self { team, id }
    }

    pub(crate) fn call(&self, path: &str, mut body: Value) -> Value {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        body["conversation"] = self.id.into();
        body["id"] = format!("call-{}", CALLS.fetch_add(1, Ordering::Relaxed)).into();
        self.team.call(path, &body)
    }

    pub(crate) fn send(&self, text: &str) {
        self.call("messages/send", json!({ "text": text }));
    }

    /// Clicks the button on the failure notice of `dev`.
    pub(crate) fn retry(&self) {
        self.call("conversations/retry", json!({ "agent": "dev" }));
    }

    /// The first of the timeline's `messages`, `runs` or `cards` that fits.
    #[track_caller]
    pub(crate) fn wait_for(&self, kind: &str, fits: impl Fn(&Value) -> bool) -> Value {
        self.team.wait_for(self.id, |timeline| items(&timeline[kind]).iter().find(|item| fits(item)).cloned())
    }

    #[track_caller]
    pub(crate) fn message(&self, text: &str) -> Value {
        self.wait_for("messages", |message| message["text"] == text)
    }

    /// The events of the turn that posted `text`.
    #[track_caller]
    pub(crate) fn events_before(&self, text: &str) -> Vec<Value> {
        let events = self.team.call("runs/events", &json!({ "run": self.message(text)["run"] }));
        items(&events["events"]).iter().map(|event| event["event"].clone()).collect()
    }

    #[track_caller]
    pub(crate) fn verdicts_before(&self, text: &str) -> Vec<Value> {
        let results = self.events_before(text).into_iter().filter(|event| event["type"] == "tool_result");
        results.map(|result| result["verdict"].clone()).collect()
    }

    #[track_caller]
    pub(crate) fn settle(&self, decision: &str) {
        let card = self.wait_for("cards", |card| card["settled"].is_null());
        self.team.call("cards/settle", &json!({ "card": card["id"], "decision": decision }));
    }

    pub(crate) fn changed_files(&self) -> Vec<Value> {
        items(&self.call("conversations/diff", json!({}))["files"])
            .iter()
            .map(|file| file["path"].clone())
            .collect()
    }
}
