//! "Undo this turn", which the turn's computer carries out.

use kingsentry_messages::refusal as say;
use kingsentry_protocol::{AgentId, Answered, Notice, Question, Undo, UndoPlan};

use super::post::Draft;
use super::questions::{answer_to, no_answer, put};
use super::{App, Person};
use crate::api::UndoTurn;
use crate::error::{Error, Result};
use crate::rules::conversation::ConversationState;
use crate::store::{Purpose, Writer};

/// As many as the agents need to hear of.
const NAMED: usize = 20;

pub(crate) async fn undo(app: App, person: Person, call: UndoTurn) -> Result<UndoPlan> {
    let mut db = app.store.write(&person.tenant).await?;
    if db.question(&call.id).await?.is_none() {
        let run = db.lease(&call.run).await?.run;
        let conversation = db.conversation(&run.conversation).await?;
        if conversation.working.is_some() {
            return Err(Error::Conflict(say::agent_working()));
        }
        let question = Question::Undo(Undo {
            conversation: run.conversation,
            place: conversation.place.clone(),
            run: run.id,
            options: call.options,
            by: person.name.clone(),
        });
        let purpose = Purpose::Undo { agent: run.agent, by: person.name };
        put(&mut db, &conversation, call.id.clone(), purpose, question).await?;
    }
    match answer_to(&app, db, &call.id).await? {
        Answered::Undo(plan) => Ok(plan),
        other => Err(no_answer(other)),
    }
}

/// The agents read this at their next turn, and so do not count on files that are gone.
pub(super) async fn announce(
    db: &mut Writer,
    conversation: &mut ConversationState,
    (agent, by): (&AgentId, &str),
    plan: &UndoPlan,
) -> Result<()> {
    let done = plan.actions.iter().filter(|action| action.obstacle.is_none());
    let names: Vec<_> = done.take(NAMED).map(|action| action.subject.as_str()).collect();
    let text =
        format!("{by} undid a turn of @{agent}. These are as they were before it: {}", names.join(", "));
    conversation.progress.check = None;
    let notice = Notice::Undone { agent: agent.clone(), by: by.to_owned() };
    Draft::notice(notice, text)?.post(db, conversation).await.map(drop)
}
