//! A shell script that poses as Claude Code.

use std::time::Duration;

use kingsentry_engines::{Control, Environment, Launch, ProcessTree, Prompt, Session, detect};
use kingsentry_protocol::{Engine, FailureCategory};
use tempfile::TempDir;

use crate::agent::{is_alive, launch, say, write_script};

const HOOKS_RUN: &str = "for run in ../../engines/run-*; do touch $run/guard-is-live; done";
const REPLY: &str = r#"echo '{"type":"result","result":"Hello."}'"#;
const TOOL_CALL: &str = r#"echo '{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1"}]}}'"#;
const TOOL_RESULT: &str = r#"echo '{"type":"user","message":{"content":[{"tool_use_id":"1"}]}}'"#;
const SHORT: Option<Duration> = Some(Duration::from_millis(400));

/// An engine that reads a prompt and then does each of `steps`.
fn engine(steps: &[&str]) -> (TempDir, Launch) {
    let folder = tempfile::tempdir().unwrap();
    let programs = folder.path().join("bin");
    write_script(&programs.join("claude"), &format!("read -r prompt\n{}", steps.join("\n")));
    let mut launch = launch(Engine::Claude, folder.path(), &programs.join("clawsentry"));
    let search_path = format!("{}:/usr/bin:/bin", programs.display());
    launch.environment = Environment::default().with("PATH", search_path).with("HOME", folder.path());
    (folder, launch)
}

#[tokio::test]
async fn unknown_broken_and_oversized_lines_are_skipped() {
    let noise = r#"echo 'Update available!'; echo '{"type":"novel"}'; echo '[1]'; printf '\377\n'"#;
    let (_folder, launch) = engine(&[HOOKS_RUN, noise, "head -c 40000000 /dev/zero; echo", REPLY]);
    assert_eq!(say(&mut Session::new(launch, None), "Hi.").await.reply().text, "Hello.");
}

#[tokio::test]
async fn an_engine_that_drops_the_hooks_is_killed_when_it_calls_the_model() {
    let calling = r#"echo '{"type":"system","subtype":"status","status":"requesting"}'"#;
    let (_folder, launch) = engine(&[calling, "sleep 600"]);
    let mut session = Session::new(launch, None);
    assert_eq!(say(&mut session, "Hi.").await.failure().category, FailureCategory::Guard);
    assert!(!session.tree().is_running());
}

#[tokio::test]
async fn retry_chatter_is_not_progress() {
    let chatter =
        r#"while sleep 0.05; do echo '{"type":"system","subtype":"api_retry","error":"unknown"}'; done"#;
    let (_folder, mut launch) = engine(&[HOOKS_RUN, chatter]);
    launch.limits.silence = SHORT;
    assert_eq!(
        say(&mut Session::new(launch, None), "Hi.").await.failure().category,
        FailureCategory::Silence
    );
}

#[tokio::test]
async fn a_running_tool_has_its_own_deadline() {
    let (_folder, mut launch) = engine(&[HOOKS_RUN, TOOL_CALL, "sleep 600"]);
    launch.limits.tool = SHORT;
    let turn = say(&mut Session::new(launch, None), "Hi.").await;
    assert!(turn.failure().detail.as_ref().unwrap().contains("KING_AI_TOOL_TIMEOUT_MS"));
}

#[tokio::test]
async fn waiting_for_a_person_is_not_silence() {
    let (_folder, mut launch) = engine(&[HOOKS_RUN, "sleep 1", REPLY]);
    launch.limits.silence = SHORT;
    let control = Control::new();
    control.set_waiting_for_person(true);
    let reply = Session::new(launch, None).turn(&Prompt::text("Hi."), &control, |_| {}).await;
    assert_eq!(reply.unwrap().text, "Hello.");
}

#[tokio::test]
async fn a_crash_is_reported_though_a_child_keeps_the_output_open() {
    let (_folder, launch) = engine(&["sleep 600 & echo $! > pid", "echo 'Out of memory' >&2; exit 1"]);
    let turn = say(&mut Session::new(launch.clone(), None), "Hi.").await;
    assert_eq!(turn.failure().detail.as_deref(), Some("Out of memory"));
    assert!(!is_alive(&launch.home.join("pid")));
}

#[tokio::test]
async fn a_kill_is_not_blamed_on_what_the_engine_last_printed() {
    let (_folder, launch) = engine(&["echo 'Tip: log in to sync' >&2; kill -9 $$"]);
    let turn = say(&mut Session::new(launch, None), "Hi.").await;
    assert_eq!(turn.failure().category, FailureCategory::Unknown);
    assert!(turn.failure().detail.as_ref().unwrap().contains("SIGKILL"));
}

#[tokio::test]
async fn strays_are_looked_for_only_after_a_tool_call() {
    let stray = "(setsid sleep 600 & echo $! > pid)";
    let (_folder, launch) = engine(&[
        stray,
        HOOKS_RUN,
        REPLY,
        "read -r prompt",
        HOOKS_RUN,
        TOOL_CALL,
        TOOL_RESULT,
        REPLY,
        "sleep 600",
    ]);
    let mut session = Session::new(launch.clone(), None);
    say(&mut session, "Hi.").await.reply();
    assert!(is_alive(&launch.home.join("pid")));
    say(&mut session, "Work.").await.reply();
    assert!(!is_alive(&launch.home.join("pid")) && session.is_warm());
}

/// On macOS every one of Apple's own programs is such a process.
#[tokio::test]
async fn a_stray_whose_environment_shows_nothing_is_found_because_it_was_seen() {
    // Nothing tells when the engine's processes have been noted, so a busy machine gets longer.
    for seconds in [2, 8, 32] {
        let stray = format!("(setsid env -i sleep 100 & echo $! > pid; sleep {seconds})");
        let (_folder, launch) = engine(&[HOOKS_RUN, TOOL_CALL, &stray, TOOL_RESULT, REPLY, "sleep 600"]);
        let mut session = Session::new(launch.clone(), None);
        say(&mut session, "Work.").await.reply();
        assert!(session.is_warm());
        if !is_alive(&launch.home.join("pid")) {
            return;
        }
    }
    panic!("the stray is alive");
}

#[tokio::test]
async fn a_recorded_tree_can_be_ended_without_its_session_and_spares_others() {
    let stubborn = "trap '' TERM; setsid env -i sleep 600 & echo $! > pid";
    let (_folder, launch) = engine(&[HOOKS_RUN, stubborn, REPLY, "sleep 600"]);
    let [mut lost, mut other] = [(); 2].map(|()| Session::new(launch.clone(), None));
    let record = serde_json::to_string(&lost.tree()).unwrap();
    say(&mut other, "Hi.").await.reply();
    say(&mut lost, "Hi.").await.reply();
    assert!(is_alive(&launch.home.join("pid")));

    serde_json::from_str::<ProcessTree>(&record).unwrap().end();
    assert!(!is_alive(&launch.home.join("pid")) && !lost.tree().is_running());
    assert!(other.tree().is_running());
}

#[tokio::test]
async fn a_missing_engine_says_how_to_install_it() {
    let (folder, mut launch) = engine(&[]);
    launch.environment = launch.environment.with("PATH", folder.path());
    let status = detect(Engine::Claude, &launch.environment).await;
    let turn = say(&mut Session::new(launch, None), "Hi.").await;
    assert_eq!((status.installed, status.advice.as_ref()), (false, Some(turn.failure())));
    assert!(turn.failure().actions[0].contains("npm install"));
}
