//! Taking in what a running turn reports.

use kingsentry_protocol::{Notice, Report, Reported, TurnEvent, Usage};

use super::post::Draft;
use super::{App, Machine, cards, turn_end};
use crate::api::RunEvent;
use crate::error::{Error, Result};
use crate::rules::lease::{Lease, StopReason};
use crate::store::Writer;

const WARN_AT_PERCENT: u128 = 80;

pub(crate) async fn report(app: App, machine: Machine, call: Report) -> Result<Reported> {
    let mut db = app.store.write(&machine.tenant).await?;
    let mut lease = turn_end::own_lease(&mut db, &machine, &call.run).await?;
    if !lease.is_live() {
        return Err(Error::Conflict("the turn is over".to_owned()));
    }
    let Some(known) = lease.next_event.checked_sub(call.first) else {
        return Ok(Reported { next: lease.next_event });
    };

    let card_before = lease.run.clone();
    let mut events = Vec::new();
    for event in call.events.into_iter().skip(known.try_into().unwrap_or(usize::MAX)) {
        lease.tally(&event, db.now);
        match &event {
            TurnEvent::Usage { usage } => charge(&mut db, &mut lease, *usage).await?,
            TurnEvent::ApprovalAsked { ask } => cards::raise(&mut db, &lease.run, ask.clone()).await?,
            TurnEvent::HoldEnded { code } => cards::end_holds(&mut db, &lease.run.id, Some(code)).await?,
            _ => {}
        }
        if !(lease.is_structured && matches!(event, TurnEvent::Text { .. })) {
            append(&mut events, RunEvent { number: lease.next_event, at: db.now, event });
        }
        lease.next_event += 1;
    }
    if lease.run == card_before {
        db.save_lease_quietly(&lease).await?;
    } else {
        db.save_lease(&lease).await?;
    }
    db.add_run_events(&lease.run, events).await?;
    db.commit().await?;
    Ok(Reported { next: lease.next_event })
}

/// Deltas that arrive together are kept as one.
fn append(events: &mut Vec<RunEvent>, next: RunEvent) {
    match (events.last_mut(), &next.event) {
        (
            Some(RunEvent { number, event: TurnEvent::Text { delta }, .. }),
            TurnEvent::Text { delta: more },
        )
        | (
            Some(RunEvent { number, event: TurnEvent::Thinking { delta }, .. }),
            TurnEvent::Thinking { delta: more },
        ) => {
            delta.push_str(more);
            *number = next.number;
        }
        _ => events.push(next),
    }
}

async fn charge(db: &mut Writer, lease: &mut Lease, usage: Usage) -> Result<()> {
    let agent = lease.run.agent.clone();
    let before = db.spent_today(&agent).await?;
    db.add_usage(&agent, usage).await?;
    let Some(budget) = lease.budget else { return Ok(()) };

    let spent = before.saturating_add(usage.spent());
    let is_low = |spent: u64| u128::from(spent) * 100 >= u128::from(budget) * WARN_AT_PERCENT;
    if is_low(spent) && !is_low(before) {
        let mut room = db.room(&lease.run.conversation).await?;
        let text = format!("{agent} has used {spent} of its {budget} tokens for today.");
        Draft::notice(Notice::BudgetLow { agent, spent, budget }, text)?.post(db, &mut room).await?;
        db.save_room(&room).await?;
    }
    if spent >= budget {
        turn_end::order_stop(db, lease, StopReason::Budget).await?;
    }
    Ok(())
}
