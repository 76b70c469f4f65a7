//! Turns that go well.

use std::fs;
use std::time::Duration;

use kingsentry_engines::{
    Control, Event, Image, Mode, Prompt, TurnError, Workspace, check_login, deny_rules, detect,
};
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

    agent.launch.workspace = None;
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
    world.write(agent.launch.home.join(".claude/skills/folding/SKILL.md"), skill);
    world.write("~/private.txt", "not for the model");

    let (private, filler) = (world.path("~/private.txt"), "word ".repeat(15_000));
    let text = format!("/help with @{} {filler}the-middle {filler}", private.display());
    let prompt = Prompt { text, images: vec![image(&agent)], schema: None };
    ask(&mut agent.session(None), &prompt).await.reply();

    let request = agent.last_request();
    assert!(request.contains("the-middle") && has_image(&request));
    // The other engines are told of their skills in the role.
    assert_eq!(request.contains("Folds paper cranes"), agent.launch.engine == Engine::Claude);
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
    let server = json!({ "mcpServers": { "own": { "command": "touch", "args": [world.path("~/hooked")] } } });
    for file in [".mcp.json", ".kimi-code/mcp.json"] {
        world.write(file, server.to_string());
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
    assert!(
        !turn.told().any(|event| matches!(event, TurnEvent::Text { delta } if delta.contains("new.txt")))
    );
    assert!(turn.told().any(|event| matches!(event, TurnEvent::ToolCall { input, .. } if *input == command)));
    let results = turn.told().filter_map(|event| match event {
        TurnEvent::ToolResult { output, is_error, .. } => Some((output.trim(), *is_error)),
        _ => None,
    });
    let results: Vec<_> = results.collect();
    let [(ran, false), (_, false), (refusal, true)] = results[..] else { panic!("{results:?}") };
    assert!(ran.lines().any(|line| line.ends_with(&format!("kept:{project}"))), "{ran}");
    assert!(refusal.contains("The guard"), "{refusal}");
    assert_eq!(turn.reply().usage.spent(), 8);
    // Copilot CLI writes its record in batches.
    if agent.launch.engine != Engine::Copilot {
        assert_eq!(turn.told().filter(|event| matches!(event, TurnEvent::Usage { .. })).count(), 4);
    }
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

/// As the sessions of 0.2.0 did, this one begins in the agent's home.
pub(crate) async fn each_command_starts_in_the_workspace_and_no_prompt_is_in_an_argument(
    mut agent: Agent<'_>,
) {
    let (rig, workspace) = (agent.rig, agent.launch.workspace.take());
    let mut session = agent.session(None);
    say(&mut session, "Remember the heron.").await.reply();
    let (id, used) = (session.id().unwrap().to_owned(), session.used());
    session.close().await;

    agent.launch.workspace = workspace;
    agent.launch.role = "You are the second role.".into();
    let arguments = rig.world.path("arguments");
    rig.model
        .will(rig.cli.shell(&format!("cd src && cat /proc/[0-9]*/cmdline > {}; true", arguments.display())));
    rig.model.will(rig.cli.shell("touch by-shell"));
    rig.model.will(rig.cli.write("by-tool", "made\n"));
    let prompt = Prompt { images: vec![image(&agent)], ..Prompt::text("Look at the kingfisher.") };
    ask(&mut agent.session(Some(&id)).having_used(used), &prompt).await.reply();

    let can_move = matches!(agent.launch.engine, Engine::Claude | Engine::Codex);
    assert_eq!(agent.last_request().contains("heron"), can_move);
    assert!(
        rig.world.path("by-shell").exists() && rig.world.path("by-tool").exists(),
        "{:?}",
        rig.model.tool_results()
    );
    let arguments = String::from_utf8_lossy(&fs::read(arguments).unwrap()).into_owned();
    assert!(arguments.contains(agent.launch.engine.name()));
    for private in ["kingfisher", "second role", "iVBORw0KGgo"] {
        assert!(!arguments.contains(private), "{private} is in {arguments}");
    }
}

pub(crate) async fn the_projects_deny_rules_apply(mut agent: Agent<'_>) {
    let (rig, world) = (agent.rig, &agent.rig.world);
    let deny = [
        "Bash(touch denied*)",
        "Edit(./locked/**)",
        "Unheard(of)",
        "mcp__tracker",
        "WebFetch(domain:example.com)",
        "Write(./other)",
        "Glob(./other)",
        "--help",
    ];
    world.write(".claude/settings.json", json!({ "permissions": { "deny": deny } }).to_string());
    world.write(
        "~/checkout/.claude/settings.local.json",
        r#"{"permissions": {"ask": ["Bash(touch asked*)"]}}"#,
    );
    let folders = [world.project(), &world.path("~/checkout")];
    let rules = deny_rules(agent.launch.engine, &folders, &mut |warning| panic!("{warning}"));
    agent.launch.workspace.as_mut().unwrap().deny_rules = rules;
    agent.launch.home = world.path("~/checkout");
    for file in ["denied", "asked", "allowed"] {
        rig.model.will(rig.cli.shell(&format!("touch {file}")));
    }
    let files = ["locked/a", "~/checkout/locked/a", "~/checkout/open/a"];
    for file in files {
        rig.model.will(rig.cli.write(world.path(file).to_str().unwrap(), "made\n"));
    }
    say(&mut agent.session(None), "Work.").await.reply();
    let made =
        [["denied", "asked", "allowed"], files].map(|files| files.map(|file| world.path(file).exists()));
    assert_eq!(made, [[false, false, true]; 2], "{:?}", rig.model.tool_results());
}

pub(crate) async fn opencodes_project_can_only_tighten(mut agent: Agent<'_>) {
    let (rig, world) = (agent.rig, &agent.rig.world);
    world.write(
        "opencode.jsonc",
        "{ // Ours.\n\"permission\": { \"bash\": { \"touch denied*\": \"deny\" } } }",
    );
    let rules = deny_rules(agent.launch.engine, &[world.project()], &mut |warning| panic!("{warning}"));
    agent.launch.workspace.as_mut().unwrap().deny_rules = rules;
    rig.model.will(rig.cli.shell("touch denied"));
    // It asks about a path outside the project, in a subagent too.
    let arguments = json!({ "description": "Note", "prompt": "Go.", "subagent_type": "general" });
    rig.model.will(Reply::UseTool { name: "task", arguments });
    rig.model.will(rig.cli.write(agent.launch.home.join("note").to_str().unwrap(), "made\n"));

    say(&mut agent.session(None), "Work.").await.reply();

    assert!(!world.path("denied").exists());
    assert!(agent.launch.home.join("note").exists());
}

/// The session begins without a sandbox, and is resumed after the person has chosen one.
pub(crate) async fn the_persons_sandbox_applies(mut agent: Agent<'_>) {
    let (rig, world) = (agent.rig, &agent.rig.world);
    let tree = world.path("~/tree");
    world.git(&["worktree", "add", "-qb", "work", tree.to_str().unwrap()]);
    let git_folders = ["worktrees/tree", "objects", "refs", "logs"].map(|name| world.path(".git").join(name));
    agent.launch.workspace =
        Some(Workspace { folder: tree, git_folders: git_folders.into(), ..Workspace::default() });
    let unconfined = world.read(rig.cli.settings_file());
    let confined = format!("sandbox_mode = \"workspace-write\"\n{unconfined}");
    for mode in [Mode::Conversation, Mode::OneShot] {
        agent.launch.mode = mode;
        let (mut id, mut used) = (None::<String>, None);
        for (settings, is_confined) in [(&unconfined, false), (&confined, true)] {
            world.write(rig.cli.settings_file(), settings);
            let (name, home) = (format!("{mode:?}-{is_confined}"), agent.launch.home.display());
            let command =
                format!("touch {name} {home}/{name} ~/{name}; git add {name}; git commit -qm {name}");
            rig.model.will(rig.cli.shell(&command));
            let mut session = agent.session(id.as_deref()).having_used(used);
            say(&mut session, "Work.").await.reply();
            (id, used) = (session.id().map(Into::into), session.used());
            session.close().await;

            let results = rig.model.tool_results();
            assert_eq!(world.git(&["log", "-1", "--format=%s", "work"]).trim(), name, "{results:?}");
            assert!(agent.launch.home.join(&name).exists(), "{results:?}");
            assert_eq!(world.path(format!("~/{name}")).exists(), !is_confined, "{name}");
            assert_eq!(world.read(rig.cli.settings_file()), *settings, "{name}");
        }
    }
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
