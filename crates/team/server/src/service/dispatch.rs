//! Handing turns and orders to a computer.

use std::mem;

use jiff::Timestamp;
use kingsentry_protocol::{
    AgentId, Author, Cause, Message, Poll, RunId, Session, TaskState, Token, Turn, Usage, Work,
};
use tokio::time::Instant;

use super::post::without_data;
use super::{App, Machine, agenda, budget, pairing, tasks, team_of, turn_end};
use crate::api::{Run, RunState};
use crate::error::Result;
use crate::rules::lease::Lease;
use crate::rules::room::Room;
use crate::store::{Desk, Device, Profile, Reader, Topic, Writer, sha256};

/// What does not fit in one turn goes in the next.
const BATCH_MESSAGES: u64 = 200;
const BATCH_BYTES: usize = 1 << 20;
/// A lease is made longer by this fraction of it, so that a busy computer does not write at every poll.
const LEASE_SLACK: u32 = 9;

/// Most looks find nothing to change, and those take neither a lock nor a transaction.
pub(crate) async fn poll(app: App, machine: Machine, call: Poll) -> Result<Work> {
    let deadline = Instant::now() + app.lease / 3;
    let mut nudges = app.store.subscribe(Topic::work(&machine.tenant, &machine.id));
    let mut is_first_look = true;
    loop {
        let mut desk = desk_of(&mut app.store.read(&machine.tenant).await?, &machine).await?;
        let mut turns = Vec::new();
        let must_check_in = mem::take(&mut is_first_look) && !is_checked_in(&app, &desk, &call);
        if must_check_in || !desk.rooms.is_empty() && desk.leases.len() < call.capacity as usize {
            let mut db = app.store.write(&machine.tenant).await?;
            if must_check_in {
                turns = check_in(&app, &mut db, &machine, &call).await?;
            }
            desk = desk_of(&mut db, &machine).await?;
            turns.extend(start_turns(&mut db, &machine, &mut desk, call.capacity).await?);
            db.commit().await?;
        }
        // A poll that the computer has given up can still take a turn. Its next one gets that again.
        let has_stray_turn = desk.leases.iter().any(|lease| !call.running.contains(&lease.run.id));
        let work = Work { turns, orders: desk.orders };
        if has_stray_turn || work != Work::default() || !app.signalled(&mut nudges, deadline).await {
            return Ok(work);
        }
    }
}

async fn desk_of(db: &mut Reader, machine: &Machine) -> Result<Desk> {
    let desk = db.desk(&machine.id).await?;
    desk.device.check_token(&machine.token).map(|()| desk)
}

/// Whether [`check_in`] has nothing to do.
fn is_checked_in(app: &App, desk: &Desk, call: &Poll) -> bool {
    desk.device.lease_until.is_some_and(|until| until >= Timestamp::now() + app.lease)
        && desk.orders.iter().all(|order| order.number > call.after)
        && desk.leases.len() == call.running.len()
        && desk.leases.iter().all(|lease| call.running.contains(&lease.run.id))
}

/// Renews the lease, and squares what the computer runs with what the server thinks it runs.
/// Returns the turns that never reached it.
async fn check_in(app: &App, db: &mut Writer, machine: &Machine, call: &Poll) -> Result<Vec<Turn>> {
    let Desk { mut device, leases, orders, .. } = desk_of(db, machine).await?;
    let was_online = device.is_online();
    pairing::renew(app, db, &mut device);
    device.lease_until = device.lease_until.map(|until| until + app.lease / LEASE_SLACK);
    if was_online {
        db.save_device_quietly(&device).await?;
    } else {
        db.save_device(&device).await?;
    }
    if !orders.is_empty() {
        db.drop_orders(&machine.id, 0, call.after).await?;
    }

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
    desk: &mut Desk,
    capacity: u32,
) -> Result<Vec<Turn>> {
    let Desk { device, leases: running, rooms, .. } = desk;
    let mut turns = Vec::new();
    for room in rooms {
        let shares_folder =
            |lease: &Lease| lease.folder.is_some() && lease.folder.as_ref() == room.shared_folder();
        if running.len() >= capacity as usize || running.iter().any(shares_folder) {
            continue;
        }
        if let Some((profile, lease)) = next_in(db, device, room, running).await? {
            running.push(lease.clone());
            turns.push(hand_over(db, machine, room, profile, lease).await?);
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
        let is_resting = profile.rest.is_some_and(|rest| rest.holds(room.attended_at, db.now));
        if profile.agent.disabled || is_resting || running.iter().any(|lease| lease.run.agent == agent) {
            continue;
        }
        let budget = profile.agent.token_budget.or(device.status.token_budget);
        if budget::holds_back(db, room, &agent, &device.id).await? {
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
        id: RunId::made_at(db.now)?,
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
    let mut messages = deliver(db, &mut lease).await?;
    agenda::keep_apart(room, &mut lease, &mut messages);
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
