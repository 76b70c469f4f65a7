//! Run requests. Each becomes a job whose id follows from the request, so none starts twice.

use std::time::Duration;

use kingsentry_messages::refusal as say;
use kingsentry_protocol::host::{
    Launch, MAX_GOAL_BYTES, RunKey, RunProgress, RunSpec, RunStage, Watch, WatchInTurn,
};
use kingsentry_protocol::{
    Agent, AgentId, Author, ConversationId, Job, Location, MessageId, Notice, Role, TenantId,
};
use tokio::time::Instant;

use super::Asker;
use crate::api::WorkState;
use crate::error::{Error, Result, require};
use crate::rules::conversation::{ConversationState, MAX_TEAM, TitleSource, title_from};
use crate::rules::{gate, starters};
use crate::service::placement::{self, Workplace};
use crate::service::post::Draft;
use crate::service::{AgentCaller, App, Person, blockers, chat, conversations, jobs, messages};
use crate::store::{ComputerState, Reader, Topic, Writer, sha256};

const HOLD: Duration = Duration::from_secs(5);

const MAX_WATCHED: usize = 10_000;
/// How far back the reply is looked for.
const LAST_MESSAGES: u32 = 20;

pub(crate) async fn watch(app: App, person: Person, call: Watch) -> Result<Vec<RunProgress>> {
    follow(&app, &person.tenant, call).await
}

pub(crate) async fn watch_in_turn(
    app: App,
    caller: AgentCaller,
    call: WatchInTurn,
) -> Result<Vec<RunProgress>> {
    follow(&app, &caller.tenant, call.0).await
}

pub(super) async fn start(db: &mut Writer, asker: &Asker, launch: Launch) -> Result<RunProgress> {
    let Launch { key, spec } = launch;
    check_unstarted(db, &key).await?;
    require(say::goal(), &spec.goal, MAX_GOAL_BYTES)?;
    let workplace = workplace_for(db, asker, &spec).await?;
    let computer = workplace
        .computer
        .as_ref()
        .filter(|computer| computer.is_online())
        .ok_or_else(|| Error::Conflict(say::none_online()))?;
    let (lead, team) = team_for(db, &spec, computer).await?;
    let place = workplace.place(team.len(), None, None)?;
    let title = title_from(&gate::masked(&spec.goal));
    let mut conversation = ConversationState::new(conversation_of(&key)?, title, team, place, db.now);
    conversation.title_source = TitleSource::Message;
    conversation.computer = workplace.computer_id();
    match &asker.turn {
        Some((_, own)) => conversation.requested_by.clone_from(&own.requested_by),
        None => conversation.note_request(&asker.name),
    }

    let draft = match spec.submitted_by.as_ref().or(asker.agent().map(|agent| &agent.id)) {
        Some(agent) => {
            let notice = Notice::RunRequested { request: key.id.to_string(), by: format!("@{agent}") };
            Draft::notice(notice, spec.goal)?
        }
        None => Draft::new(MessageId::random()?, Author::Person { name: asker.name.clone() }, spec.goal),
    };
    jobs::start(db, &mut conversation, Job::default(), draft, lead).await?;
    let workplace = Some(placement::describe(db, &conversation).await?.to_string());
    Ok(RunProgress { conversation: conversation.id, workplace, stage: RunStage::Running })
}

pub(super) async fn check_unstarted(db: &mut Reader, run: &RunKey) -> Result<()> {
    match db.find_conversation(&conversation_of(run)?).await? {
        Some(_) => Err(Error::Conflict(say::run_started(&run.id))),
        None => Ok(()),
    }
}

pub(super) async fn stop(db: &mut Writer, run: &RunKey) -> Result<RunProgress> {
    let mut progress = progress_of(db, run).await?;
    if matches!(progress.stage, RunStage::Running | RunStage::Stalled { .. }) {
        let mut conversation = db.conversation(&progress.conversation).await?;
        conversations::stop_all(db, &mut conversation).await?;
        progress.stage = RunStage::Cancelled;
    }
    Ok(progress)
}

async fn follow(app: &App, tenant: &TenantId, call: Watch) -> Result<Vec<RunProgress>> {
    if call.runs.len() > MAX_WATCHED {
        return Err(Error::TooLarge(say::too_many_watched(MAX_WATCHED)));
    }
    let deadline = Instant::now() + HOLD;
    let mut changed = app.store.subscribe(Topic::changes(tenant));
    loop {
        let (mut db, mut all) = (app.store.read(tenant).await?, Vec::new());
        for run in &call.runs {
            all.push(progress_of(&mut db, run).await?);
        }
        drop(db);
        let holds = call.wait && all.iter().all(|progress| progress.stage == RunStage::Running);
        if !holds || !app.signalled(&mut changed, deadline).await {
            return Ok(all);
        }
    }
}

async fn progress_of(db: &mut Reader, run: &RunKey) -> Result<RunProgress> {
    let id = conversation_of(run)?;
    let Some(conversation) = db.find_conversation(&id).await? else {
        return Ok(RunProgress { conversation: id, workplace: None, stage: RunStage::Unstarted });
    };
    let stalled = |cause: &str| RunStage::Stalled { cause: cause.to_owned() };
    let stage = match conversation.state() {
        WorkState::Queued if conversation.view().paused => {
            stalled("its agents have paused until a person writes")
        }
        WorkState::Queued | WorkState::Running | WorkState::Checking | WorkState::Paused => {
            blockers::lasting(db, &conversation)
                .await?
                .map_or(RunStage::Running, |cause| stalled(&cause.to_string()))
        }
        WorkState::Stopped => RunStage::Cancelled,
        WorkState::Failed if !conversation.queue().is_empty() => {
            stalled("its agent has no tokens left today")
        }
        WorkState::Failed => RunStage::Failed { notice: conversation.failure().cloned().unwrap_or_default() },
        WorkState::CheckFailed => RunStage::Failed { notice: "Its check failed.".to_owned() },
        WorkState::Done => {
            let last =
                db.messages(&conversation.id, messages::page_of(&conversation, None, LAST_MESSAGES)).await?;
            let reply = last.into_iter().rfind(|message| matches!(message.author, Author::Agent { .. }));
            RunStage::Completed { reply: reply.map(|message| message.text).unwrap_or_default() }
        }
    };
    Ok(RunProgress { conversation: id, workplace: None, stage })
}

fn conversation_of(run: &RunKey) -> Result<ConversationId> {
    Ok(format!("run-{:.28}", sha256(format!("{}/{}", run.id, run.created_at))).parse()?)
}

/// The agent that is given the goal, and all who are in the conversation.
async fn team_for(
    db: &mut Reader,
    spec: &RunSpec,
    computer: &ComputerState,
) -> Result<(AgentId, Vec<AgentId>)> {
    if spec.agents.len() > MAX_TEAM {
        return Err(Error::Invalid(say::run_team(MAX_TEAM)));
    }
    let mut team = Vec::new();
    for name in &spec.agents {
        let agent = chat::agent_named(db, name).await?;
        team.extend((!team.contains(&agent)).then_some(agent));
    }
    let agents = db.agents().await?;
    let default = starters::default_agent(&agents)?;
    let could_lead = |agent: &Agent| match (team.first(), spec.engine) {
        (Some(named), _) => agent.id == *named,
        (None, Some(_)) => agent.role == Role::Builder && agent.structured_reply.is_none(),
        (None, None) => agent.id == default,
    };
    let can_work = |agent: &Agent| {
        !agent.disabled
            && spec
                .engine
                .is_none_or(|wanted| agent.engine.or(computer.status.default_engine) == Some(wanted))
    };
    let able = agents.into_iter().filter(could_lead).filter(can_work);
    let lead = able.map(|agent| agent.id).min_by_key(|id| *id != default).ok_or_else(|| {
        let who = team.first().unwrap_or(&default);
        Error::Conflict(match spec.engine {
            Some(engine) => say::disabled_or_elsewhere(who, engine.name()),
            None => say::disabled(who),
        })
    })?;
    team.extend(team.is_empty().then(|| lead.clone()));
    Ok((lead, team))
}

/// On the computer where the run is started, in the folder where it was submitted.
async fn workplace_for(db: &mut Reader, asker: &Asker, spec: &RunSpec) -> Result<Workplace> {
    let (folder, repository) = match &spec.project_dir {
        Some(named) => (Some(named.clone()), Some(named.clone())),
        None => (spec.submitted_in.clone(), spec.repository.clone()),
    };
    let here = match &asker.turn {
        Some((_, own)) => Some(Location { paired_as: own.computer.clone(), ..Location::default() }),
        None => asker.location.clone(),
    };
    match here {
        Some(here) => Workplace::at(db, Some(&Location { folder, repository, ..here })).await,
        None => Workplace::chosen(db, None, folder, &[]).await,
    }
}
