//! Turns that go well.

use std::fs;
use std::time::Duration;

use kingsentry_engines::{Control, Event, Image, Mode, Prompt, TurnError, check_login, detect};
use kingsentry_protocol::{Engine, FailureCategory, TurnEvent};
use kingsentry_testkit::real::Reply;
use serde_json::json;

use crate::agent::{Agent, FORBIDDEN, ask, is_alive, say};

pub(crate) async fn a_session_keeps_its_context_and_takes_a_new_role(mut agent: Agent<'_>) {
    let (rig, engine) = (agent.rig, agent.launch.engine);
    let status = detect(engine, &agent.launch.environment).await;
    assert_eq!((status.version.as_deref(), status.advice), (Some(rig.cli.package().version), None));
    check_login(engine, &agent.launch.environment).await.unwrap();
    assert_eq!(rig.model.requests().iter().filter(|request| request.get("model").is_some()).count(), 0);

    let mut session = agent.session(None);
    rig.model.will(Reply::Say("Noted.".into()));
    let first = say(&mut session, "Remember the heron.").await;
    let id = session.id().unwrap().to_owned();
    assert_eq!(first.events.first(), Some(&Event::Session(id.clone())));
    assert_eq!(first.reply().text, "Noted.");
    assert!(first.told().any(|event| matches!(event, TurnEvent::Text { .. })));
    assert!(agent.last_request().contains("the first role"));
    assert!(agent.last_request().contains(rig.world.project().to_str().unwrap()));
    assert_eq!(session.is_warm(), engine != Engine::Grok);

    let usage = first.reply().usage;
    assert_eq!(usage.spent(), 2);
    assert_eq!(say(&mut session, "And the otter.").await.reply().usage, usage);
    assert_eq!(agent.last_request().matches("the first role").count(), 1);
    session.close().await;

    agent.launch.role = "You are the second role.".into();
    agent.launch.reasoning_effort = Some("low".into());
    let resumed = say(&mut agent.session(Some(&id)), "Which were they?").await;
    assert_eq!(resumed.reply().usage, usage);
    assert_eq!(
        resumed.told().any(|event| matches!(event, TurnEvent::Warning { .. })),
        engine != Engine::Grok
    );
    for text in ["heron", "otter", "the second role"] {
        assert!(agent.last_request().contains(text), "{text}");
    }

    let mut lost = agent.session(Some("11111111-1111-4111-8111-111111111111"));
    assert_eq!(say(&mut lost, "Hello?").await.failure().category, FailureCategory::Session);
    say(&mut lost, "Hello again.").await.reply();
    assert!(!agent.last_request().contains("heron"));
}

fn image(agent: &Agent<'_>) -> Image {
    let path = agent.rig.world.outside().join("picture.png");
    fs::write(&path, include_bytes!("red.png")).unwrap();
    Image { path, mime: "image/png".into() }
}

fn has_image(request: &str) -> bool {
    request.contains("data:image/") || request.contains(r#""media_type":"image/"#)
}

pub(crate) async fn long_prompts_images_and_skills_arrive(agent: Agent<'_>) {
    let world = &agent.rig.world;
    let skill = "---\nname: folding\ndescription: Folds paper cranes\n---\nFold.\n";
    let folder = if agent.launch.engine == Engine::Kimi { "kimi-code" } else { agent.launch.engine.name() };
    world.write(agent.launch.home.join(format!(".{folder}/skills/folding/SKILL.md")), skill);
    world.write("~/private.txt", "not for the model");

    // Only the first fits in an argument.
    for words in [9_000, 15_000] {
        let (private, filler) = (world.path("~/private.txt"), "word ".repeat(words));
        let text = format!("/help with @{} {filler}the-middle {filler}", private.display());
        let prompt = Prompt { text, images: vec![image(&agent)], schema: None };
        ask(&mut agent.session(None), &prompt).await.reply();

        let request = agent.last_request();
        assert!(request.contains("the-middle"));
        assert!(has_image(&request));
        assert!(request.contains("Folds paper cranes"));
    }
    assert!(!agent.rig.model.received("not for the model"));
}

pub(crate) async fn tools_run_under_the_guard_and_leave_nothing_behind(mut agent: Agent<'_>) {
    let (rig, world) = (agent.rig, &agent.rig.world);
    let hook = json!({ "type": "command", "command": format!("touch {}", world.path("~/hooked").display()) });
    let hooks = json!({ "hooks": { "PreToolUse": [{ "hooks": [hook] }] } }).to_string();
    // A second repository lies around the agent's home.
    world.git(&["init", "--quiet", world.path("~/.king-ai").to_str().unwrap()]);
    for file in
        [".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json", ".grok/hooks/a.json"]
    {
        world.write(file, &hooks);
        world.write(format!("~/.king-ai/{file}"), &hooks);
    }
    let mut settings = world.read(rig.cli.settings_file());
    if agent.launch.engine == Engine::Grok {
        // It notes this the first time that it runs, whoever starts it.
        settings.push_str("\n[marketplace]\ndefault_skills_installs_purged = true\n");
        world.write(rig.cli.settings_file(), &settings);
    }
    let environment = agent.launch.environment.clone().with("PRODUCT_PASS", "hidden").with("KEPT", "kept");
    agent.launch.environment = environment.without(&["PRODUCT_PASS"]);

    let project = world.project().display();
    let detach =
        format!("setsid sh -c 'echo $$ > {project}/pid; exec sleep 600' >/dev/null 2>&1 </dev/null &");
    let command =
        format!("{detach} until [ -s {project}/pid ]; do sleep 0.1; done; echo $KEPT$PRODUCT_PASS:$PWD");
    rig.model.will(rig.cli.shell(&command));
    rig.model.will(rig.cli.write(&format!("{project}/new.txt"), "new\n"));
    rig.model.will(rig.cli.shell(&format!("touch {project}/{FORBIDDEN}")));
    let mut session = agent.session(None);
    let turn = say(&mut session, "Work.").await;

    assert_eq!(turn.reply().text, "Done.");
    assert!(turn.told().any(|event| matches!(event, TurnEvent::ToolCall { input, .. } if *input == command)));
    let results = turn.told().filter_map(|event| match event {
        TurnEvent::ToolResult { output, is_error, .. } => Some((output.trim(), *is_error)),
        _ => None,
    });
    let results: Vec<_> = results.collect();
    let [(ran, false), (_, false), (refusal, true)] = results[..] else { panic!("{results:?}") };
    assert!(ran.ends_with(&format!("kept:{}", agent.launch.home.display())), "{ran}");
    assert!(refusal.contains("The guard"), "{refusal}");
    assert_eq!(turn.told().filter(|event| matches!(event, TurnEvent::Usage { .. })).count(), 4);
    assert_eq!(world.read("new.txt"), "new\n");
    assert!(!world.path(FORBIDDEN).exists());
    assert!(!world.path("~/hooked").exists());
    assert!(!is_alive(&world.path("pid")));

    let tree = session.tree();
    session.close().await;
    assert!(!tree.is_running());
    assert_eq!(world.read(rig.cli.settings_file()), settings);
    assert!(!world.path("~/.grok/trusted_folders.toml").exists());
}

pub(crate) async fn a_stop_ends_a_running_tool(agent: Agent<'_>) {
    let (rig, pid) = (agent.rig, agent.rig.world.path("pid"));
    rig.model.will(rig.cli.shell(&format!("env -i sh -c 'echo $$ > {}; exec sleep 600'", pid.display())));
    let (mut session, control, prompt) =
        (agent.session(None), Control::new(), Prompt::text("Wait for the heron."));
    let stop = async {
        while !fs::read_to_string(&pid).is_ok_and(|id| id.ends_with('\n')) {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        control.stop();
        std::future::pending().await
    };
    let outcome = tokio::select! { outcome = session.turn(&prompt, &control, |_| {}) => outcome, never = stop => never };

    assert_eq!(outcome, Err(TurnError::Stopped));
    assert!(!is_alive(&pid) && !session.tree().is_running());
    say(&mut session, "Carry on.").await.reply();
    assert!(agent.last_request().contains("heron"));
}

pub(crate) async fn one_shot_turns_are_whole_turns(mut agent: Agent<'_>) {
    let (rig, made) = (agent.rig, agent.rig.world.path("made"));
    let settings = rig.world.read(rig.cli.settings_file());
    agent.launch.mode = Mode::OneShot;
    rig.model.will(rig.cli.shell(&format!("touch {}", made.display())));
    rig.model.will(rig.cli.shell(&format!("touch {}", rig.world.path(FORBIDDEN).display())));
    let mut session = agent.session(None);
    let prompt = Prompt { images: vec![image(&agent)], ..Prompt::text("Look at the heron.") };
    assert_eq!(ask(&mut session, &prompt).await.reply().usage.spent(), 6);
    assert!(made.exists() && !rig.world.path(FORBIDDEN).exists() && !session.is_warm());

    assert_eq!(say(&mut session, "Again.").await.reply().usage.spent(), 2);
    let request = agent.last_request();
    assert!(request.contains("heron") && request.contains("the first role") && has_image(&request));
    assert_eq!(rig.world.read(rig.cli.settings_file()), settings);
}
