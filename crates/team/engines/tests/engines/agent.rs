//! An agent in a throw-away home, with a guard that records what it sees.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use kingsentry_engines::{
    Control, Event, Guard, Launch, Limits, Mode, Prompt, Reply, Session, TurnError, Workspace,
};
use kingsentry_hosts::{Change, Config, Host, Launcher};
use kingsentry_protocol::{Engine, Failure, TurnEvent};
use kingsentry_testkit::real::Rig;

/// The guard refuses a prompt or a call that holds this.
pub(crate) const FORBIDDEN: &str = "forbidden-word";

pub(crate) struct Agent<'a> {
    pub(crate) rig: &'a Rig,
    pub(crate) launch: Launch,
    pub(crate) guard_program: PathBuf,
}

pub(crate) struct Turn {
    pub(crate) outcome: Result<Reply, TurnError>,
    pub(crate) events: Vec<Event>,
}

impl<'a> Agent<'a> {
    pub(crate) fn new(rig: &'a Rig, engine: Engine) -> Self {
        let guard_program = rig.world.outside().join("guard/clawsentry");
        let version = env!("CARGO_PKG_VERSION");
        // Like the real guard, it is also started as the engine's shell.
        let script = format!(
            r#"case $0 in */bash) exec env -u BASH_ENV /bin/bash "$@"; esac
            [ "$1" = --version ] && exec echo clawsentry {version}
            [ "$CS_RELAY" ] && exec env -u CS_RELAY sh -c "$CS_RELAY"
            payload=$(cat)
            case $payload in *PreToolUse*{FORBIDDEN}*|*UserPromptSubmit*{FORBIDDEN}*|*{FORBIDDEN}*PreToolUse*|*{FORBIDDEN}*UserPromptSubmit*)
                echo 'The guard says no.' >&2; exit 2
            esac"#
        );
        write_script(&guard_program, &script);
        let command = rig.command("true");
        let mut launch = launch(engine, &rig.world.path("~/.king-ai"), &guard_program);
        launch.environment = command.get_envs().filter_map(|(name, value)| Some((name, value?))).collect();
        launch.workspace = Some(Workspace { folder: rig.world.project().to_owned(), ..Workspace::default() });
        if engine == Engine::Kimi {
            let config = Config::read(Host::KimiCode, &rig.world.path("~/.kimi-code")).unwrap();
            Change::apply_all(&config.install(&launch.guard.launcher).unwrap()).unwrap();
        }
        Self { rig, launch, guard_program }
    }

    pub(crate) fn session(&self, resume: Option<&str>) -> Session {
        Session::new(self.launch.clone(), resume.map(Into::into))
    }

    /// The model's latest request for a turn, as JSON text.
    pub(crate) fn last_request(&self) -> String {
        let requests = self.rig.model.requests();
        let is_side_request = |request: &&serde_json::Value| {
            request["tool_choice"].to_string().contains("title")
                || request["messages"][0].to_string().contains("title generator")
        };
        requests.iter().rfind(|request| request.is_object() && !is_side_request(request)).unwrap().to_string()
    }
}

pub(crate) fn launch(engine: Engine, folder: &Path, guard_program: &Path) -> Launch {
    let (home, state) = (folder.join("agents/dev"), folder.join("guard"));
    fs::create_dir_all(&home).unwrap();
    Launch {
        engine,
        mode: Mode::Conversation,
        home,
        workspace: None,
        scratch: folder.join("engines"),
        role: "You are the first role.".into(),
        model: None,
        reasoning_effort: None,
        guard: Guard { launcher: Launcher::new(guard_program, guard_program, &state, false).unwrap(), state },
        environment: kingsentry_engines::Environment::default(),
        limits: Limits { silence: Some(std::time::Duration::from_mins(1)), ..Limits::default() },
    }
}

pub(crate) fn write_script(path: &Path, script: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

pub(crate) async fn say(session: &mut Session, text: &str) -> Turn {
    ask(session, &Prompt::text(text)).await
}

pub(crate) async fn ask(session: &mut Session, prompt: &Prompt) -> Turn {
    let mut events = Vec::new();
    let outcome = session.turn(prompt, &Control::new(), |event| events.push(event)).await;
    Turn { outcome, events }
}

/// Whether the process whose id is in `file` is alive.
pub(crate) fn is_alive(file: &Path) -> bool {
    let stat = fs::read_to_string(format!("/proc/{}/stat", fs::read_to_string(file).unwrap().trim()));
    stat.is_ok_and(|stat| !stat.contains(") Z "))
}

impl Turn {
    #[track_caller]
    pub(crate) fn reply(&self) -> &Reply {
        self.outcome.as_ref().unwrap()
    }

    #[track_caller]
    pub(crate) fn failure(&self) -> &Failure {
        match &self.outcome {
            Err(TurnError::Failed(failure)) => failure,
            other => panic!("the turn did not fail: {other:?}"),
        }
    }

    pub(crate) fn told(&self) -> impl Iterator<Item = &TurnEvent> {
        self.events.iter().filter_map(|event| if let Event::Turn(event) = event { Some(event) } else { None })
    }
}
