//! Handing turns and orders to a computer.

use kingsentry_protocol::{
    AgentId, Author, Cause, Message, Poll, RunId, Session, TaskState, Token, Turn, Usage, Work,
};
use tokio::time::Instant;

use super::post::without_data;
use super::{App, Machine, pairing, tasks, team_of, turn_end};
use crate::api::{Run, RunState};
use crate::error::Result;
use crate::rules::lease::Lease;
use crate::rules::room::Room;
use crate::store::{Device, Profile, Reader, Topic, Writer, sha256};

/// What does not fit in one turn goes in the next.
const BATCH_MESSAGES: u64 = 200;
const BATCH_BYTES: usize = 1 << 20;

pub(crate) async fn poll(app: App, machine: Machine, call: Poll) -> Result<Work> {
    let deadline = Instant::now() + app.lease / 3;
    let mut nudges = app.store.subscribe(Topic::work(&machine.tenant, &machine.id));
    let mut db = app.store.write(&machine.tenant).await?;
    let mut turns = check_in(&app, &mut db, &machine, &call).await?;
    loop {
        let device = pairing::own_device(&mut db, &machine).await?;
        turns.extend(start_turns(&mut db, &machine, &device, call.capacity).await?);
        let orders = db.orders(&machine.id).await?;
        db.commit().await?;
        if !turns.is_empty() || !orders.is_empty() || !app.signalled(&mut nudges, deadline).await {
            return Ok(Work { turns, orders });
        }
        db = app.store.write(&machine.tenant).await?;
    }
}

/// Renews the lease, and squares what the computer runs with what the server thinks it runs.
/// Returns the turns that never reached it.
async fn check_in(app: &App, db: &mut Writer, machine: &Machine, call: &Poll) -> Result<Vec<Turn>> {
    let mut device = pairing::own_device(db, machine).await?;
    let was_online = device.is_online();
    pairing::renew(app, db, &mut device);
    if was_online {
        db.save_device_quietly(&device).await?;
    } else {
        db.save_device(&device).await?;
    }
    db.drop_orders(&machine.id, 0, call.after).await?;

    let leases = db.leases_of(&machine.id).await?;
    for run in call.running.iter().filter(|run| leases.iter().all(|lease| lease.run.id != **run)) {
        if let Some(mut lease) = db.find_lease(run).await?.filter(|lease| lease.run.computer == machine.id) {
            turn_end::revive(db, &mut lease).await?;
        }
    }
    let mut again = Vec::new();
    for lease in leases.into_iter().filter(|lease| !call.running.contains(&lease.run.id)) {
        if lease.next_event == 0 && lease.said.is_empty() && lease.stop.is_none() && call.capacity > 0 {
            let (room, profile) =
                (db.room(&lease.run.conversation).await?, db.profile(&lease.run.agent).await?);
            again.push(hand_over(db, machine, &room, profile, lease).await?);
        } else {
            turn_end::lose(db, lease).await?;
        }
    }
    Ok(again)
}

async fn start_turns(
    db: &mut Writer,
    machine: &Machine,
    device: &Device,
    capacity: u32,
) -> Result<Vec<Turn>> {
    let rooms = db.waiting_rooms(&device.id).await?;
    let mut running = if rooms.is_empty() { Vec::new() } else { db.leases_of(&device.id).await? };
    let mut turns = Vec::new();
    for mut room in rooms {
        let shares_folder =
            |lease: &Lease| lease.folder.is_some() && lease.folder.as_ref() == room.shared_folder();
        if running.len() >= capacity as usize || running.iter().any(shares_folder) {
            continue;
        }
        if let Some((profile, lease)) = next_in(db, device, &mut room, &running).await? {
            running.push(lease.clone());
            turns.push(hand_over(db, machine, &room, profile, lease).await?);
        }
    }
    Ok(turns)
}

/// Gives the room to the first agent in its queue that can work now.
async fn next_in(
    db: &mut Writer,
    device: &Device,
    room: &mut Room,
    running: &[Lease],
) -> Result<Option<(Profile, Lease)>> {
    for (agent, wake) in room.queue() {
        let profile = db.profile(&agent).await?;
        if profile.agent.disabled || running.iter().any(|lease| lease.run.agent == agent) {
            continue;
        }
        let budget = profile.agent.token_budget.or(device.status.token_budget);
        if let Some(budget) = budget
            && db.spent_today(&agent).await? >= budget
        {
            turn_end::give_up(db, room, &agent, None, turn_end::budget_failure(budget)).await?;
            db.save_room(room).await?;
            continue;
        }

        let run = new_run(db, device, room, agent.clone(), wake.cause)?;
        (room.working, room.last_run) = (Some(agent.clone()), Some(run.id.clone()));
        let Some(seat) = room.seat_mut(&agent) else { continue };
        seat.wake = None;
        let (read, addressed) = (seat.read, seat.addressed);
        let lease = Lease {
            run,
            next_event: 0,
            delivered: read,
            addressed,
            said: Vec::new(),
            stop: None,
            folder: room.shared_folder().cloned(),
            is_structured: profile.agent.structured_reply.is_some(),
            memory_revision: profile.memory.revision,
            budget,
        };
        db.save_room(room).await?;
        return Ok(Some((profile, lease)));
    }
    Ok(None)
}

fn new_run(db: &Writer, device: &Device, room: &Room, agent: AgentId, cause: Cause) -> Result<Run> {
    Ok(Run {
        id: RunId::random()?,
        conversation: room.id.clone(),
        agent,
        computer: device.id.clone(),
        cause,
        state: RunState::Running,
        after_message: room.last_number,
        started_at: db.now,
        ended_at: None,
        engine: None,
        model: None,
        skill_snapshot: None,
        usage: Usage::default(),
        tool_calls: 0,
        refusals: 0,
        warnings: Vec::new(),
        attempts: Vec::new(),
    })
}

async fn hand_over(
    db: &mut Writer,
    machine: &Machine,
    room: &Room,
    profile: Profile,
    mut lease: Lease,
) -> Result<Turn> {
    let Profile { agent, memory, .. } = profile;
    // Derived, so that handing a turn over again gives the same token although none is stored.
    let token = Token::new(sha256(format!("{}/{}", lease.run.id, machine.token.reveal())));
    lease.delivered = room.seat(&agent.id).map_or(0, |seat| seat.read);
    let messages = deliver(db, &mut lease).await?;
    (lease.memory_revision, lease.is_structured) = (memory.revision, agent.structured_reply.is_some());
    db.grant_lease(&lease, &token).await?;

    let mut tasks = tasks::tasks_in(db, &room.id).await?;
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
        agent,
        memory,
        conversation: room.id.clone(),
        title: room.title.clone(),
        cause: lease.run.cause,
        session: if lease.run.cause == Cause::Agenda {
            Session::Default
        } else {
            Session::Conversation(room.id.clone())
        },
        place: room.place.clone(),
        team: team_of(db, room).await?,
        messages,
        tasks,
        hold_asks: room.hold_asks,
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
        batch.extend((!is_own).then(|| without_data(message)));
    }
    Ok(batch)
}
