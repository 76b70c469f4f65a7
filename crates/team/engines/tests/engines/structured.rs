//! Replies that must fit a schema.

use kingsentry_engines::{Mode, Prompt, Schema};
use kingsentry_protocol::{Engine, FailureCategory};
use kingsentry_testkit::real::Reply;
use serde_json::{Value, json};

use crate::agent::{Agent, ask, say};

fn prompt() -> Prompt {
    let properties = json!({ "grade": { "type": "integer", "description": "the-schema-arrived" } });
    let schema = json!({ "type": "object", "properties": properties, "required": ["grade"], "additionalProperties": false });
    Prompt { schema: Some(Schema::new(schema).unwrap()), ..Prompt::text("Grade it.") }
}

fn will_answer(agent: &Agent<'_>, answer: Value) {
    agent.rig.model.will(match agent.launch.engine {
        Engine::Claude => Reply::UseTool { name: "StructuredOutput", arguments: answer },
        _ => Reply::Say(answer.to_string()),
    });
}

fn will_ignore_the_schema(agent: &Agent<'_>) {
    // Claude Code reminds the model once by itself.
    for _ in 0..if agent.launch.engine == Engine::Claude { 2 } else { 1 } {
        agent.rig.model.will(Reply::Say(r#"{"grade":"good"}"#.into()));
    }
}

/// In the provider's own field for it, and not merely somewhere in the prompt.
fn assert_schema_arrived(agent: &Agent<'_>) {
    let field = match agent.launch.engine {
        Engine::Claude => "tools",
        Engine::Codex => "text",
        Engine::Grok => "response_format",
        Engine::Kimi | Engine::Copilot | Engine::OpenCode => "messages",
    };
    let request: Value = serde_json::from_str(&agent.last_request()).unwrap();
    assert!(request[field].to_string().contains("the-schema-arrived"));
}

pub(crate) async fn a_bad_reply_is_repaired_once(agent: Agent<'_>) {
    let mut session = agent.session(None);
    say(&mut session, "Remember the heron.").await.reply();
    will_ignore_the_schema(&agent);
    will_answer(&agent, json!({ "grade": 3 }));
    assert_eq!(ask(&mut session, &prompt()).await.reply().structured, Some(json!({ "grade": 3 })));
    assert_schema_arrived(&agent);
    assert!(agent.last_request().contains("heron") && agent.last_request().contains("want integer"));

    will_ignore_the_schema(&agent);
    will_ignore_the_schema(&agent);
    will_answer(&agent, json!({ "grade": 3 }));
    assert_eq!(ask(&mut session, &prompt()).await.failure().category, FailureCategory::InvalidReply);
}

pub(crate) async fn without_tools_no_call_runs(mut agent: Agent<'_>) {
    let (rig, world) = (agent.rig, &agent.rig.world);
    agent.launch.mode = Mode::WithoutTools;
    world.write("~/private.txt", "not for the model");
    rig.model.will(rig.cli.shell(&format!("cat {}", world.path("~/private.txt").display())));
    rig.model.will(rig.cli.write(world.path("made").to_str().unwrap(), "made\n"));
    will_answer(&agent, json!({ "grade": 1 }));
    let mut session = agent.session(None);

    assert_eq!(ask(&mut session, &prompt()).await.reply().structured, Some(json!({ "grade": 1 })));
    assert_schema_arrived(&agent);
    assert!(!rig.model.received("not for the model") && !world.path("made").exists());
    assert!(!agent.last_request().contains("web_search\""));
    assert!(!session.tree().is_running());
}
