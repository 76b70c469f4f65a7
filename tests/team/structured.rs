//! Replies that must fit a schema, by each route to the model.

use std::fs;
use std::os::unix::fs::PermissionsExt as _;

use kingsentry_testkit::real::{
    ClaudeCode, Codex, Grok, Outage, Reply, Rig, Running, Team, eventually, with_cli,
};
use serde_json::{Value, json};

use crate::rig::{Window, engine, items, on_each_engine, say, shell, shell_at_home, up, up_with};

/// Words that are nowhere but in the schema.
const HINT: &str = "one mark for each idea";
const ONE_SHOT: (&str, &str) = ("KING_AI_ONE_SHOT", "1");

on_each_engine!(the_schema_arrives_and_a_misfit_gets_one_repair);

fn schema() -> Value {
    let properties =
        json!({ "verdict": { "type": "string" }, "marks": { "type": "integer", "description": HINT } });
    json!({ "type": "object", "properties": properties, "required": ["verdict", "marks"], "additionalProperties": false })
}

fn examiner(team: &Team) -> Window<'_> {
    let contract = json!({ "output_schema": schema(), "body_field": "verdict", "data_field": "marks" });
    let agent =
        json!({ "id": "examiner", "name": "Examiner", "role": "builder", "structured_reply": contract });
    team.call("agents/save", &json!({ "agent": agent }));
    Window::open(team, "exam", json!({ "agents": ["examiner"] }))
}

fn answer(rig: &Rig, verdict: &str) {
    let arguments = json!({ "verdict": verdict, "marks": 3 });
    rig.model.will(match engine(rig) {
        "claude" => Reply::UseTool { name: "StructuredOutput", arguments },
        _ => Reply::Say(arguments.to_string()),
    });
}

fn misfit(rig: &Rig) {
    // Claude Code reminds the model once by itself.
    for _ in 0..if engine(rig) == "claude" { 2 } else { 1 } {
        say(rig, r#"{"verdict":"Half-baked.","marks":"many"}"#);
    }
}

/// The model's last request that has the schema in the provider's own field for it.
#[track_caller]
fn request_with_schema(rig: &Rig) -> String {
    let field = match engine(rig) {
        "claude" => "tools",
        "codex" => "text",
        "grok" => "response_format",
        _ => "messages",
    };
    rig.model
        .requests()
        .iter()
        .rfind(|request| request[field].to_string().contains(HINT))
        .unwrap()
        .to_string()
}

fn the_schema_arrives_and_a_misfit_gets_one_repair(rig: &Rig) {
    examine(rig, &up(rig));
}

fn examine(rig: &Rig, team: &Team) {
    let window = examiner(team);
    let chat = |text| team.chat(&["--conversation", window.id, text]);
    shell(rig, "true");
    answer(rig, "Sound.");
    let first = chat("Mark my essay on herons");
    assert!(first.stdout == "Sound.\n" && !first.stderr.contains("marks"), "{first}");
    assert_eq!(window.message("Sound.")["data"], 3);
    let events = window.events_before("Sound.");
    let shown = events
        .iter()
        .map(|event| &event["type"])
        .filter(|kind| !["started", "usage", "cost"].contains(&kind.as_str().unwrap()));
    assert_eq!(shown.collect::<Vec<_>>(), ["tool_call", "tool_result"], "{events:#?}");

    misfit(rig);
    answer(rig, "Mended.");
    let repaired = chat("And the second?");
    assert_eq!(repaired.stdout, "Mended.\n", "{repaired}");
    assert!(!json!(window.events_before("Mended.")).to_string().contains("Half-baked"));
    let request = request_with_schema(rig);
    assert!(request.contains("herons") && request.contains("want integer"), "{request}");

    misfit(rig);
    misfit(rig);
    answer(rig, "A third try.");
    let failed = chat("And the third?");
    assert!(failed.status.unwrap().code() == Some(1) && failed.stdout.is_empty(), "{failed}");
    let notice = window.wait_for("messages", |message| message["author"]["type"] == "system");
    assert_eq!(notice["author"]["notice"]["failure"]["category"], "invalid_reply");
}

#[test]
fn one_shot_codex_is_examined_alike() {
    with_cli(&Codex, |rig| examine(rig, &up_with(rig, &[ONE_SHOT])));
}

#[test]
fn one_shot_codex_resumes_with_a_private_schema_file_and_counts_each_token_once() {
    with_cli(&Codex, |rig| {
        let first = up_with(rig, &[ONE_SHOT]);
        answer(rig, "Sound.");
        examiner(&first).send("Mark my essay on herons");
        Window { team: &first, id: "exam" }.message("Sound.");
        first.stop();

        let team = up_with(rig, &[ONE_SHOT]);
        let window = Window { team: &team, id: "exam" };
        shell_at_home(rig, "touch notes/begun; until [ -e notes/go ]; do sleep 0.1; done");
        answer(rig, "Better.");
        window.send("And now?");
        assert!(eventually(|| rig.world.path("~/.king-ai/agents/examiner/notes/begun").exists()));
        let runs = fs::read_dir(rig.world.path("~/.king-ai/sessions/engines")).unwrap();
        let folder = runs.map(|entry| entry.unwrap().path()).find(|path| path.is_dir()).unwrap();
        assert_eq!(rig.world.read(folder.join("schema.json")), schema().to_string());
        assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
        rig.world.write("~/.king-ai/agents/examiner/notes/go", "");

        window.message("Better.");
        assert!(request_with_schema(rig).contains("herons") && !folder.exists());
        let timeline = window.call("messages/list", json!({}));
        let used: Vec<_> =
            items(&timeline["runs"]).iter().map(|run| &run["usage"]["output_tokens"]).collect();
        assert_eq!(used, [1, 2]);
    });
}

/// Why structured turns are streamed. If an engine ever fails this, its `json` output can be used.
#[test]
fn claude_is_mute_until_the_end_with_plain_json_output() {
    with_cli(&ClaudeCode, |rig| assert_mute_until_the_end(rig, "--dangerously-skip-permissions"));
}

#[test]
fn grok_is_mute_until_the_end_with_plain_json_output() {
    with_cli(&Grok, |rig| assert_mute_until_the_end(rig, "--always-approve"));
}

/// With no hooks, as if it had dropped the guard, it runs a tool and meets a hang without a word.
fn assert_mute_until_the_end(rig: &Rig, never_ask: &str) {
    shell(rig, "touch begun; until [ -e go ]; do sleep 0.1; done");
    let arguments =
        [never_ask, "--output-format", "json", "--json-schema", &schema().to_string(), "-p", "Mark it"];
    let engine = Running::start(rig.cli_command().args(arguments));
    assert!(eventually(|| rig.world.path("begun").exists()));
    let asked = rig.model.requests().len();
    rig.model.suffer(Some(Outage::Hang));
    rig.world.write("go", "");
    assert!(eventually(|| rig.model.requests().len() > asked));
    assert_eq!(engine.stdout(), "");
}
