//! Asks a computer for its market alerts.

use kingsentry_messages::refusal as say;
use kingsentry_protocol::{Answered, Question, RequestId};

use super::{App, Person, blockers, placement, questions};
use crate::api::{GetSignals, Signals};
use crate::error::{Result, limit};
use crate::store::Purpose;

const MAX_FILTER_BYTES: usize = 1 << 10;

pub(crate) async fn list(app: App, person: Person, call: GetSignals) -> Result<Signals> {
    let GetSignals { computer, filter } = call;
    limit(say::rule_id(), filter.rule.as_deref().unwrap_or_default(), MAX_FILTER_BYTES)?;
    limit(say::filter_text(), filter.text.as_deref().unwrap_or_default(), MAX_FILTER_BYTES)?;

    let id = RequestId::random()?;
    let mut db = app.store.write(&person.tenant).await?;
    let computer = match &computer {
        Some(id) => Some(db.computer(id).await?),
        None => placement::usable_computers(&mut db).await?.into_iter().next(),
    };
    let computer = blockers::online(computer)?.id;
    questions::put_to(&mut db, computer, None, id.clone(), Purpose::Signals, Question::Signals(filter))
        .await?;
    match questions::answer_to(&app, db, &id).await? {
        Answered::Signals(signals) => Ok(signals),
        other => Err(questions::no_answer(other)),
    }
}
