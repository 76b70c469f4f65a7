//! Turns that go wrong.

use std::fs;
use std::path::Path;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use kingsentry_engines::{check_login, detect};
use kingsentry_protocol::{Engine, FailureCategory};
use kingsentry_testkit::real::Outage;

use crate::agent::{Agent, FORBIDDEN, say};

pub(crate) async fn provider_failures_are_told_apart(mut agent: Agent<'_>) {
    let engine = agent.launch.engine;
    agent.launch.environment = agent.launch.environment.clone().with("KIMI_LOOP_MAX_ATTEMPTS_PER_STEP", "1");
    for (outage, category) in [
        (Outage::Error { status: 429, kind: "error", message: "Slow down." }, FailureCategory::RateLimit),
        (Outage::Error { status: 500, kind: "api_error", message: "Scripted." }, FailureCategory::Outage),
        (Outage::spent_quota(agent.rig.cli), FailureCategory::Quota),
        (Outage::long_prompt(agent.rig.cli), FailureCategory::Context),
        (Outage::BAD_KEY, FailureCategory::Auth),
    ] {
        // Codex sends thirty requests first, which takes half a minute.
        if (engine, category) == (Engine::Codex, FailureCategory::Outage) {
            continue;
        }
        // While they retry, Copilot CLI hides the provider's words and OpenCode its status.
        let category = match (engine, category) {
            (Engine::Copilot, FailureCategory::Quota) | (Engine::OpenCode, FailureCategory::Outage) => {
                FailureCategory::RateLimit
            }
            _ => category,
        };
        if category == FailureCategory::Auth {
            // Left to itself, Claude Code would now try for three minutes.
            agent.launch.environment = agent.launch.environment.clone().with("CLAUDE_CODE_MAX_RETRIES", "10");
        }
        agent.rig.model.suffer(Some(outage));
        let mut session = agent.session(None);
        let turn = say(&mut session, "Hello.").await;
        assert_eq!(turn.failure().category, category, "{:?}", turn.failure());
        assert_eq!(session.id().is_none(), category == FailureCategory::Context);
        assert!(!session.tree().is_running());
    }

    // It has models that need no login.
    if engine == Engine::OpenCode {
        return;
    }
    fs::remove_file(agent.rig.world.path(agent.rig.cli.settings_file())).unwrap();
    let logged_out = agent.launch.environment.without(&[
        "ANTHROPIC_API_KEY",
        "COPILOT_OFFLINE",
        "COPILOT_PROVIDER_*",
        "XAI_API_KEY",
    ]);
    assert_eq!(check_login(engine, &logged_out).await.unwrap_err().category, FailureCategory::Auth);
}

pub(crate) async fn a_long_wait_keeps_the_session_and_tells_its_end_if_the_engine_does(mut agent: Agent<'_>) {
    let engine = agent.launch.engine;
    let in_an_hour = Timestamp::now() + SignedDuration::from_hours(1);
    let is_then = |time: Timestamp| (-1..=5).contains(&time.duration_since(in_an_hour).as_mins());
    let environment = agent.launch.environment.without(&["CLAUDE_CODE_MAX_RETRIES", "GROK_MAX_RETRIES"]);
    agent.launch.environment = environment.clone();
    // Codex waits without saying for how long.
    agent.launch.limits.silence = Some(Duration::from_secs(if engine == Engine::Codex { 12 } else { 60 }));

    agent.rig.model.suffer(Some(Outage::RetryAfter(3600)));
    let mut session = agent.session(None);
    let failure = say(&mut session, "Hello.").await.failure().clone();
    assert_eq!(failure.category, FailureCategory::RateLimit, "{failure:?}");
    assert_eq!(
        failure.retry_at.map(is_then),
        matches!(engine, Engine::Kimi | Engine::OpenCode).then_some(true)
    );
    assert!(session.id().is_some());

    if matches!(engine, Engine::Claude | Engine::Codex) {
        agent.launch.environment =
            environment.without(&["ANTHROPIC_API_KEY"]).with("CLAUDE_CODE_OAUTH_TOKEN", "dummy");
        agent.rig.model.suffer(Some(Outage::UsageLimit(in_an_hour.as_second())));
        let failure = say(&mut agent.session(None), "Hello.").await.failure().clone();
        assert_eq!((failure.category, failure.retry_at.map(is_then)), (FailureCategory::Quota, Some(true)));
    }
}

pub(crate) async fn a_damaged_session_is_given_up(agent: Agent<'_>) {
    let mut session = agent.session(None);
    say(&mut session, "Hello.").await.reply();
    let id = session.id().unwrap().to_owned();
    session.close().await;
    blank_files(agent.rig.world.path(agent.rig.cli.settings_file()).parent().unwrap(), &id);

    let mut session = agent.session(Some(&id));
    assert_eq!(say(&mut session, "Hello?").await.failure().category, FailureCategory::Session);
    say(&mut session, "Hello again.").await.reply();
}

/// As a power cut may leave those with `id` in their paths.
fn blank_files(folder: &Path, id: &str) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            blank_files(&path, id);
        } else if path.to_string_lossy().contains(id) {
            fs::write(path, [0; 64]).unwrap();
        }
    }
}

pub(crate) async fn a_hang_is_silence(mut agent: Agent<'_>) {
    agent.launch.limits.silence = Some(Duration::from_secs(4));
    agent.rig.model.suffer(Some(Outage::Hang));
    let mut session = agent.session(None);
    let turn = say(&mut session, "Hello.").await;

    assert_eq!(turn.failure().category, FailureCategory::Silence);
    assert!(turn.failure().actions.iter().any(|step| step.contains("king-ai agent computer --doctor")));
    assert!(session.id().is_none() && !session.tree().is_running());
}

pub(crate) async fn no_turn_runs_without_the_guard(agent: Agent<'_>) {
    let (rig, engine) = (agent.rig, agent.launch.engine);
    let mut session = agent.session(None);
    let refused = say(&mut session, FORBIDDEN).await;
    assert_eq!(refused.failure().category, FailureCategory::Guard, "{:?}", refused.failure());
    assert!(!format!("{:?}", refused.failure()).contains(FORBIDDEN));
    say(&mut session, "Hello.").await.reply();
    assert!(!rig.model.received(FORBIDDEN));

    fs::remove_file(&agent.guard_program).unwrap();
    let unguarded = say(&mut session, "With the guard gone.").await;
    assert_eq!(unguarded.failure().category, FailureCategory::Guard, "{:?}", unguarded.failure());
    assert!(!rig.model.received("With the guard gone."));

    if engine == Engine::Kimi {
        rig.world.write(rig.cli.settings_file(), rig.cli.settings(&rig.model.url()));
        let advice = detect(engine, &agent.launch.environment).await.advice.unwrap();
        assert_eq!(advice.actions, ["Run `clawsentry init kimi-code --setup`."]);
        assert_eq!(say(&mut session, "Hello.").await.failure(), &advice);
    }
}

pub(crate) async fn a_project_whose_code_it_would_run_is_refused(agent: Agent<'_>) {
    let file = if agent.launch.engine == Engine::Copilot {
        ".github/hooks/own.json"
    } else {
        ".opencode/plugins/own.js"
    };
    agent.rig.world.write(file, "{}");

    let failure = say(&mut agent.session(None), "Hello.").await.failure().clone();

    assert_eq!(failure.category, FailureCategory::Guard);
    assert!(failure.detail.unwrap().contains(file) && agent.rig.model.requests().is_empty());
}
