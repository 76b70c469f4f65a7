//! Taking in what a running turn reports.

use kingsentry_messages::refusal as say;
use kingsentry_protocol::{Report, Reported, TurnEvent};

use super::{App, ComputerCaller, budget, cards, notifications, pauses, turn_end, verdicts};
use crate::api::RunEvent;
use crate::error::{Error, Result};

pub(crate) async fn report(app: App, caller: ComputerCaller, call: Report) -> Result<Reported> {
    let mut db = app.store.write(&caller.tenant).await?;
    let mut lease = turn_end::own_lease(&mut db, &caller, &call.run).await?;
    if !lease.is_live() {
        return Err(Error::Conflict(say::turn_over()));
    }
    let Some(known) = lease.next_event.checked_sub(call.first) else {
        return Ok(Reported { next: lease.next_event });
    };

    let card_before = lease.run.clone();
    let is_budget_at_stake = call.events.iter().any(budget::is_at_stake);
    let (mut events, mut of_the_guard) = (Vec::new(), Vec::new());
    for event in call.events.into_iter().skip(known.try_into().unwrap_or(usize::MAX)) {
        lease.tally(&event, db.now);
        match &event {
            TurnEvent::Usage { usage } => {
                let run = &lease.run;
                budget::charge(&mut db, &run.agent, &run.computer, &run.conversation, *usage).await?;
                pauses::end(&mut db, &lease).await?;
            }
            TurnEvent::ApprovalAsked { ask } => {
                cards::raise(&mut db, &lease.run, ask.clone()).await?;
                // Another turn may have its place meanwhile.
                db.nudge(&caller.id);
            }
            TurnEvent::HoldEnded { code } => cards::end_holds(&mut db, &lease.run.id, Some(code)).await?,
            _ => {}
        }
        let entry = RunEvent { number: lease.next_event, at: db.now, event };
        match entry.event {
            TurnEvent::Text { .. } if lease.is_structured => {}
            TurnEvent::Notification { notification } => {
                notifications::relay(&app, &mut db, &lease.run, notification).await?;
            }
            TurnEvent::Judged { .. } => of_the_guard.push(entry),
            TurnEvent::ApprovalAsked { .. } => {
                of_the_guard.push(entry.clone());
                events.push(entry);
            }
            _ => append(&mut events, entry),
        }
        lease.next_event += 1;
    }
    if lease.run == card_before {
        db.save_lease_quietly(&lease).await?;
    } else {
        db.save_lease(&lease).await?;
    }
    db.add_run_events(&lease.run, events).await?;
    for entry in &of_the_guard {
        verdicts::file(&mut db, &lease.run, entry).await?;
    }
    if is_budget_at_stake {
        budget::enforce(&mut db, &mut lease).await?;
    }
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
