//! Handing turns and orders to a computer.

use std::mem;

use jiff::Timestamp;
use kingsentry_protocol::{
    Agent, AgentId, Author, Cause, Message, Poll, RunId, Session, TaskState, Token, Translations, Turn,
    Usage, Work,
};
use tokio::time::Instant;

use super::{
    App, ComputerCaller, admission, budget, computers, jobs, pauses, schedules, tasks, team_of, turn_end,
};
use crate::api::{Blocker, Run, RunState};
use crate::error::Result;
use crate::rules::backoff::EngineChoice;
use crate::rules::conversation::{ConversationState, TitleSource};
use crate::rules::gate;
use crate::rules::lease::Lease;
use crate::store::{AgentState, ComputerState, Reader, Topic, Workload, Writer, sha256};

/// What does not fit in one turn goes in the next.
const BATCH_MESSAGES: u64 = 200;
const BATCH_BYTES: usize = 1 << 20;
/// A lease is made longer by this fraction of it, so that a busy computer does not write at every poll.
const LEASE_SLACK: u32 = 9;

/// Most looks find nothing to change, and those take neither a lock nor a transaction.
pub(crate) async fn poll(app: App, caller: ComputerCaller, call: Poll) -> Result<Work> {
    let deadline = Instant::now() + app.lease / 3;
    let mut nudges = app.store.subscribe(Topic::work(&caller.tenant, &caller.id));
    let mut is_first_look = true;
    loop {
        let looked_at = Timestamp::now();
        let mut workload = workload_of(&mut app.store.read(&caller.tenant).await?, &caller).await?;
        let mut turns = Vec::new();
        let must_check_in = mem::take(&mut is_first_look) && !is_checked_in(&app, &workload, &call);
        if must_check_in
            || !workload.conversations.is_empty() && workload.leases.len() < call.capacity as usize
        {
            let mut db = app.store.write(&caller.tenant).await?;
            if must_check_in {
                turns = check_in(&app, &mut db, &caller, &call).await?;
            }
            workload = workload_of(&mut db, &caller).await?;
            turns.extend(start_turns(&mut db, &caller, &mut workload, call.capacity).await?);
            db.commit().await?;
        }
        // A poll that the computer has given up can still take a turn. Its next one gets that again.
        let has_stray_turn = workload.leases.iter().any(|lease| !call.running.contains(&lease.run.id));
        let deadline = next_resume(&workload, looked_at).map_or(deadline, |resume| resume.min(deadline));
        let work = Work { turns, orders: workload.orders };
        if call.is_last()
            || has_stray_turn
            || work != Work::default()
            || !app.signalled(&mut nudges, deadline).await
        {
            return Ok(work);
        }
    }
}

/// When the first pause ends that had not ended at `looked_at`. The computer then polls again.
fn next_resume(workload: &Workload, looked_at: Timestamp) -> Option<Instant> {
    let times = workload.conversations.iter().filter_map(|conversation| conversation.progress.resumes_at);
    let first = times.filter(|time| *time > looked_at).min()?;
    Instant::now().checked_add(Timestamp::now().duration_until(first).try_into().unwrap_or_default())
}

async fn workload_of(db: &mut Reader, caller: &ComputerCaller) -> Result<Workload> {
    let workload = db.workload(&caller.id).await?;
    workload.computer.check_token(&caller.token).map(|()| workload)
}

/// Whether [`check_in`] has nothing to do.
fn is_checked_in(app: &App, workload: &Workload, call: &Poll) -> bool {
    workload.computer.lease_until.is_some_and(|until| until >= Timestamp::now() + app.lease)
        && workload.orders.iter().all(|order| order.number > call.after)
        && workload.leases.len() == call.running.len()
        && workload.leases.iter().all(|lease| call.running.contains(&lease.run.id))
}

/// Renews the lease, and squares what the computer runs with what the server thinks it runs.
/// Returns the turns that never reached it.
async fn check_in(app: &App, db: &mut Writer, caller: &ComputerCaller, call: &Poll) -> Result<Vec<Turn>> {
    let Workload { mut computer, leases, orders, .. } = workload_of(db, caller).await?;
    let was_online = computer.is_online();
    computers::renew(app, db, &mut computer);
    computer.lease_until = computer.lease_until.map(|until| until + app.lease / LEASE_SLACK);
    if was_online {
        db.save_computer_quietly(&computer).await?;
    } else {
        db.save_computer(&computer).await?;
    }
    if !orders.is_empty() {
        db.drop_orders(&caller.id, 0, call.after).await?;
    }

    for run in call.running.iter().filter(|run| leases.iter().all(|lease| lease.run.id != **run)) {
        if let Some(mut lease) = db.find_lease(run).await?.filter(|lease| lease.run.computer == caller.id) {
            turn_end::revive(db, &mut lease).await?;
        }
    }
    let mut again = Vec::new();
    for lease in leases.into_iter().filter(|lease| !call.running.contains(&lease.run.id)) {
        if call.is_last() {
            turn_end::postpone(db, lease).await?;
        } else if lease.next_event == 0 && lease.said.is_empty() && lease.stop.is_none() {
            let (conversation, stored) =
                (db.conversation(&lease.run.conversation).await?, db.agent(&lease.run.agent).await?);
            again.push(hand_over(db, caller, &conversation, stored, lease).await?);
        } else {
            turn_end::lose(db, lease).await?;
        }
    }
    Ok(again)
}

async fn start_turns(
    db: &mut Writer,
    caller: &ComputerCaller,
    workload: &mut Workload,
    capacity: u32,
) -> Result<Vec<Turn>> {
    let Workload { computer, leases: running, conversations, .. } = workload;
    let mut turns = Vec::new();
    for conversation in conversations {
        if running.len() >= capacity as usize {
            break;
        }
        if let Some((stored, lease)) = next_in(db, computer, conversation, running).await? {
            running.push(lease.clone());
            turns.push(hand_over(db, caller, conversation, stored, lease).await?);
        }
    }
    Ok(turns)
}

/// Gives the conversation to the first agent in its queue that can work now, or notes when one can.
async fn next_in(
    db: &mut Writer,
    computer: &ComputerState,
    conversation: &mut ConversationState,
    running: &[Lease],
) -> Result<Option<(AgentState, Lease)>> {
    let mut resumes_at = None;
    for (agent, wake) in conversation.queue() {
        let stored = db.agent(&agent).await?;
        if stored.agent.disabled || jobs::fail_if_orphaned(db, conversation, &agent).await? {
            continue;
        }
        let engine = match admission::admit(db, computer, conversation, &agent, running).await? {
            Ok(engine) => engine,
            Err(Blocker::BackingOff { until, .. }) => {
                resumes_at = Some(until.min(resumes_at.unwrap_or(until)));
                continue;
            }
            Err(_) => continue,
        };
        let budget = stored.agent.token_budget.or(computer.status.token_budget);
        if wake.cause != Cause::Check && budget::holds_back(db, conversation, &agent, &computer.id).await? {
            continue;
        }

        let run = new_run(db, computer, conversation, agent.clone(), wake.cause)?;
        conversation.begin_run(&run);
        let Some(participant) = conversation.participant_mut(&agent) else { continue };
        participant.wake = None;
        let (read, addressed) = (participant.read, participant.addressed);
        let lease = Lease {
            run,
            next_event: 0,
            delivered: read,
            addressed,
            said: Vec::new(),
            stop: None,
            is_prompt_refused: false,
            folder: conversation.shared_folder(&agent),
            is_structured: stored.agent.structured_reply.is_some(),
            memory_revision: stored.memory.revision,
            budget,
            engine,
            held: Vec::new(),
            cost_micro_usd: None,
            is_check_due: false,
        };
        db.save_conversation(conversation).await?;
        return Ok(Some((stored, lease)));
    }
    if mem::replace(&mut conversation.progress.resumes_at, resumes_at) != resumes_at {
        db.save_conversation(conversation).await?;
    }
    Ok(None)
}

fn new_run(
    db: &Writer,
    computer: &ComputerState,
    conversation: &ConversationState,
    agent: AgentId,
    cause: Cause,
) -> Result<Run> {
    Ok(Run {
        id: RunId::made_at(db.now)?,
        conversation: conversation.id.clone(),
        agent,
        computer: computer.id.clone(),
        cause,
        state: RunState::Running,
        after_message: conversation.last_number,
        started_at: db.now,
        ended_at: None,
        engine: None,
        model: None,
        skill_snapshot: None,
        usage: Usage::default(),
        tool_calls: 0,
        refusals: 0,
        warnings: Vec::new(),
        zh: Translations::default(),
        attempts: Vec::new(),
    })
}

async fn hand_over(
    db: &mut Writer,
    caller: &ComputerCaller,
    conversation: &ConversationState,
    stored: AgentState,
    mut lease: Lease,
) -> Result<Turn> {
    let AgentState { mut agent, memory, former_ids, .. } = stored;
    if let Some(engine) = agent.fallback_engine.filter(|_| lease.engine == EngineChoice::Fallback) {
        agent = Agent { engine: Some(engine), model: None, reasoning_effort: None, ..agent };
    }
    // Derived, so that handing a turn over again gives the same token although none is stored.
    let token = Token::new(sha256(format!("{}/{}", lease.run.id, caller.token.reveal())));
    let participant = conversation.participant(&agent.id);
    lease.delivered = participant.map_or(0, |participant| participant.read);
    let mut messages = Vec::new();
    if lease.run.cause != Cause::Check {
        messages = deliver(db, &mut lease).await?;
        schedules::keep_apart(conversation, &mut lease, &mut messages);
    }
    (lease.memory_revision, lease.is_structured) = (memory.revision, agent.structured_reply.is_some());
    db.grant_lease(&lease, &token).await?;

    let mut tasks = tasks::tasks_in(db, &conversation.id).await?;
    tasks.retain(|task| match task.state {
        TaskState::Assigned | TaskState::InProgress => task.owner.as_ref() == Some(&agent.id),
        TaskState::Review => task.reviewer.as_ref() == Some(&agent.id),
        _ => false,
    });
    let tokens_left = match lease.budget {
        Some(budget) => Some(budget.saturating_sub(db.spent_today(&agent.id).await?)),
        None => None,
    };
    Ok(Turn {
        run: lease.run.id,
        token,
        job: jobs::for_turn(db, conversation).await?,
        recap: pauses::recap(db, conversation, &agent.id).await?,
        has_switched_engine: participant.is_some_and(|own| own.last_engine != lease.engine),
        agent,
        former_ids,
        memory,
        conversation: conversation.id.clone(),
        title: if conversation.title_source == TitleSource::Chosen {
            gate::masked(&conversation.title)
        } else {
            String::new()
        },
        cause: lease.run.cause,
        session: if lease.run.cause == Cause::Agenda {
            Session::Default
        } else {
            Session::Conversation(conversation.session.as_ref().unwrap_or(&conversation.id).clone())
        },
        place: conversation.place.clone(),
        team: team_of(db, conversation).await?,
        messages,
        tasks: tasks.into_iter().map(gate::task_for_model).collect(),
        hold_asks: conversation.hold_asks,
        notifies: db.outboxes().await?.is_on(),
        tokens_left,
    })
}

/// The next batch of messages that the agent has not been given, without its own.
pub(super) async fn deliver(db: &mut Reader, lease: &mut Lease) -> Result<Vec<Message>> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    for message in
        db.messages(&lease.run.conversation, lease.delivered + 1..=lease.delivered + BATCH_MESSAGES).await?
    {
        let is_own = matches!(&message.author, Author::Agent { id, .. } if *id == lease.run.agent);
        bytes += if is_own { 0 } else { message.text.len() };
        if bytes > BATCH_BYTES && !batch.is_empty() {
            break;
        }
        lease.delivered = message.number;
        batch.extend(gate::in_prompt(message).filter(|_| !is_own));
    }
    Ok(batch)
}
