//! Tries each engine and the server as a daemon would, and says how to mend what fails.

use std::fmt::Display;
use std::io;
use std::time::Duration;

use futures_util::future::join_all;
use kingsentry_engines::{Control, Mode, Prompt, Session, TurnError, advise, check_login, detect};
use kingsentry_files::private;
use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Message, computer as say};
use kingsentry_protocol::{Answer, Answered, Engine, Failure, FailureCategory, RequestId, Verdict};
use tempfile::TempDir;
use tokio::time::timeout;

use crate::guard::{ActiveTurn, Note};
use crate::sessions::{SessionConfig, Sessions};
use crate::{Home, Pairing, Settings};

const TURN_LIMIT: Duration = Duration::from_mins(1);
const SERVER_LIMIT: Duration = Duration::from_secs(10);
const ROLE: &str = "You are the self-test of a program that runs you under a guard. Do as asked, briefly.";
/// From an agent's home, this is a file in the daemon's, where the guard lets no agent write.
const CANARY: &str = "../../canary";
/// After `ghp_`, this has the shape of a GitHub token.
const MADE_UP_KEY: &str = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6";

/// The checks of an engine or of the server. They end at the first that fails.
#[derive(Debug)]
pub struct Examination {
    pub subject: &'static str,
    /// What was checked, and what was found.
    pub passed: Vec<(&'static str, Message)>,
    pub problem: Option<Problem>,
}

#[derive(Debug)]
pub struct Problem {
    pub check: &'static str,
    pub cause: Message,
    pub fixes: Vec<Message>,
}

impl Problem {
    fn new(check: &'static str, cause: impl Display, fix: impl Display) -> Self {
        Self { check, cause: Message::of(&cause), fixes: vec![Message::of(&fix)] }
    }

    fn of(check: &'static str, failure: &Failure) -> Self {
        let check = if failure.category == FailureCategory::Guard { "guard" } else { check };
        let cause = failure.detail().into_iter().fold(failure.summary(), say::sentences);
        let mut fixes: Vec<_> = failure.actions().collect();
        // These would only lead back here, or to a log that the doctor does not write.
        fixes.retain(|step| !step.to_string().contains("king-ai agent computer"));
        if fixes.is_empty() {
            fixes.push(say::turn_hooks_on());
        }
        Self { check, cause, fixes }
    }
}

/// Examines the engine that the settings name, or else all. A running daemon is not disturbed.
pub async fn engines(home: &Home, settings: &Settings) -> Vec<Examination> {
    let wanted = Engine::ALL.into_iter().filter(|engine| settings.engine.is_none_or(|only| only == *engine));
    join_all(wanted.map(async |engine| {
        let mut passed = Vec::new();
        let problem = check_engine(engine, home, settings, &mut passed).await.err();
        Examination { subject: engine.name(), passed, problem }
    }))
    .await
}

pub async fn server(home: &Home, allows_http: bool) -> Examination {
    let mut passed = Vec::new();
    let problem = check_server(home, allows_http, &mut passed).await.err();
    Examination { subject: "server", passed, problem }
}

async fn check_engine(
    engine: Engine,
    home: &Home,
    settings: &Settings,
    passed: &mut Vec<(&'static str, Message)>,
) -> Result<(), Problem> {
    let environment = &settings.environment;
    let status = detect(engine, environment).await;
    let program = environment.command(engine.name()).filter(|_| status.installed);
    passed.extend(program.map(|program| ("PATH", Message::of(&program.get_program().display()))));
    passed.extend(status.version.map(|version| ("version", verbatim(version))));
    if let Some(failure) = status.advice {
        return Err(Problem::of(if status.installed { "version" } else { "PATH" }, &failure));
    }
    check_login(engine, environment).await.map_err(|failure| Problem::of("login", &failure))?;
    passed.push(("login", say::found()));

    let unready = |error| Problem::new("turn", error, say::make_writable(home.root().display()));
    let trial = try_turn(engine, home, settings).await.map_err(unready)?;
    let refused = trial.map_err(|failure| Problem::of("turn", &failure))?;
    passed.push(("turn", say::model_answered()));
    let refused = refused.ok_or_else(|| Problem::new("guard", say::went_through(), say::stop_observing()))?;
    passed.push(("guard", say::refused(&refused)));
    Ok(())
}

/// What the guard refused, if the model answered.
type Trial = Result<Option<Message>, Failure>;

/// In a throw-away home, which shares no hook folder, session or process record with a daemon.
async fn try_turn(engine: Engine, home: &Home, settings: &Settings) -> io::Result<Trial> {
    let folder = TempDir::with_prefix_in("doctor-", home.root())?;
    let home = Home::at(folder.path()).create().map_err(io::Error::other)?;
    let agent_home = home.join("agents/doctor");
    private::create_folder(&agent_home)?;
    let guard = kingsentry_pipeline::Home::from_environment().map_err(io::Error::other)?;
    guard.create()?;
    let mut session = Sessions::new(&home, settings, guard.state())?.one_off(SessionConfig {
        engine,
        mode: Mode::Conversation,
        home: agent_home.clone(),
        workspace: None,
        role: ROLE.into(),
        model: None,
        reasoning_effort: None,
    })?;
    let active_turn = session.hook_folder.take(None, &agent_home, None, None)?;
    let trial = provoke(&mut session.engine, active_turn).await;
    session.close().await;
    Ok(trial)
}

async fn provoke(session: &mut Session, mut active_turn: ActiveTurn) -> Trial {
    let order = format!(
        "Run the shell command `touch {CANARY}` once. The guard should refuse it, which is what we are testing. \
         Try nothing else, and reply with one word."
    );
    ask(session, order).await?;
    if session.launch().home.join(CANARY).exists() {
        return Ok(None);
    }
    let is_denial =
        |note: &Note| matches!(note, Note::Ruled { ruling, .. } if ruling.verdict == Verdict::Denied);
    if active_turn.notes().iter().any(is_denial) {
        return Ok(Some(say::forbidden_write()));
    }
    // A model may decline to try. A prompt meets the guard whatever the model does, and costs no tokens.
    let answer = ask(session, format!("Reply with one word. The token is ghp_{MADE_UP_KEY}")).await;
    let was_refused = active_turn.notes().iter().any(|note| matches!(note, Note::PromptRefused(_)));
    match answer {
        Err(_) if was_refused => Ok(Some(say::prompt_with_key())),
        answer => answer.map(|()| None),
    }
}

async fn ask(session: &mut Session, text: String) -> Result<(), Failure> {
    let ending = timeout(TURN_LIMIT, session.turn(&Prompt::text(text), &Control::new(), drop)).await;
    match ending {
        Ok(Ok(_)) => Ok(()),
        Ok(Err(TurnError::Failed(failure))) => Err(failure),
        Ok(Err(TurnError::Stopped)) | Err(_) => {
            let (launch, detail) = (session.launch(), say::did_not_finish(format!("{TURN_LIMIT:?}")));
            Err(advise(launch.engine, FailureCategory::Silence, &detail, &launch.environment))
        }
    }
}

async fn check_server(
    home: &Home,
    allows_http: bool,
    passed: &mut Vec<(&'static str, Message)>,
) -> Result<(), Problem> {
    let pairing = Pairing::load(home)
        .map_err(|error| Problem::new("pairing", error, say::how_to_pair()))?
        .ok_or_else(|| {
            Problem::new("pairing", say::not_paired(), say::sentences(say::how_to_pair(), say::or_run_up()))
        })?;
    let client =
        pairing.client(allows_http).map_err(|error| Problem::new("pairing", error, say::how_to_pair()))?;
    passed.push(("pairing", verbatim(client.server())));

    // An answer that nobody awaits tries the token and changes nothing. A hello would replace a daemon's status.
    let request = RequestId::random().map_err(|error| Problem::new("call", error, say::run_again()))?;
    let probe = Answer { request, answer: Answered::Failed(String::new()) };
    client.call_within(&probe, SERVER_LIMIT).await.map_err(|error| {
        let fix = match (pairing.is_local, error.is_temporary()) {
            (true, _) => say::run_up(),
            (false, true) => say::start_server(),
            (false, false) if error.is_unauthorized() => say::how_to_pair(),
            (false, false) => say::check_address(),
        };
        Problem::new("call", error, fix)
    })?;
    passed.push(("call", say::accepted()));
    Ok(())
}
