//! What the server tells a person who is away. The addresses are its operator's, so only the home tenant is
//! told of.

use jiff::Timestamp;
use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Message, notify as say};
use kingsentry_notify::{Kind, News, Notification, Notifier, Program, Settings};
use kingsentry_protocol::{
    AgentId, Author, Cause, ConversationId, Decision, FailureCategory, Notice, Settle, TenantId, Token,
};
use serde_json::Value;

use super::logins::HOME_TENANT;
use super::{App, Person, cards};
use crate::api::{Card, Change, Run, RunState, WorkState};
use crate::error::{Error, Result};
use crate::store::{LOG_PAGE, Outboxes, Position, Reader, Topic, Writer};

/// It is part of the transaction, so it is sent once, and only after a commit.
pub(crate) async fn queue(db: &mut Writer, notification: Notification) -> Result<()> {
    let mut outboxes = db.outboxes().await?;
    if !outboxes.is_on() {
        return Ok(());
    }
    outboxes.queue(&notification, db.now);
    db.save_outboxes(&outboxes).await
}

/// Queues what a computer has made of one of the guard's records. An ask's card must have been saved.
pub(super) async fn relay(app: &App, db: &mut Writer, run: &Run, notification: Value) -> Result<()> {
    // One from a newer computer must not cost the turn its report.
    let Ok(mut notification) = serde_json::from_value::<Notification>(notification) else { return Ok(()) };
    if let Some(code) = notification.request.take() {
        let is_its_card = |card: &Card| card.conversation == run.conversation && card.ask.code == code;
        let Some(card) = db.open_cards().await?.into_iter().find(is_its_card) else { return Ok(()) };
        notification.request = Some(card.id.to_string());
    }
    let notification = located(app, db, notification, &run.conversation, Some(&run.agent)).await?;
    queue(db, notification).await
}

/// Says where it happened, with a link if a phone could follow one. The link holds no login.
async fn located(
    app: &App,
    db: &mut Reader,
    notification: Notification,
    id: &ConversationId,
    agent: Option<&AgentId>,
) -> Result<Notification> {
    let title = db.find_conversation(id).await?.map(|conversation| conversation.title);
    let title = title.filter(|title| !title.is_empty()).unwrap_or_else(|| id.to_string());
    let notification = notification.place(match agent {
        Some(agent) => say::agent_in(agent.as_str(), title),
        None => say::conversation(title),
    });
    let link = verbatim(format!("{}/#/chat?id={id}", app.site.url()));
    Ok(if app.site.is_local_only() { notification } else { notification.line(link) })
}

pub(crate) fn run(app: App, settings: Settings) -> Result<impl Future<Output = ()>> {
    let tenant: TenantId = HOME_TENANT.parse()?;
    let grown = app.store.subscribe(Topic::changes(&tenant));
    let notifier = Notifier::new(Team { app: App::clone(&app), tenant }, settings);
    Ok(async move { notifier.run(grown, Timestamp::now(), app.closing()).await })
}

struct Team {
    app: App,
    tenant: TenantId,
}

/// Something to tell, with its conversation and its agent.
type Event = (Notification, ConversationId, Option<AgentId>);

impl Position {
    fn event_of(&mut self, change: Change) -> Option<Event> {
        match change {
            Change::Run { run } => self.note_turn(&run),
            Change::ConversationDeleted { id } => drop(self.under_way.remove(&id)),
            Change::Conversation { conversation } => {
                let (kind, title) = match conversation.state {
                    WorkState::Done => (Kind::Finished, say::work_finished()),
                    WorkState::CheckFailed => (Kind::Failure, say::check_failed()),
                    _ => return None,
                };
                let has_worked = self.under_way.remove(&conversation.id)? || conversation.job.is_some();
                let title = if conversation.paused { say::talk_paused() } else { title };
                return has_worked.then(|| (Notification::new(kind, title), conversation.id, None));
            }
            Change::Message { message } => {
                let Author::System { notice } = message.author else { return None };
                let Notice::Failed { agent, failure } = *notice else { return None };
                let failed =
                    Notification::new(Kind::Failure, say::turn_failed()).line(cause(failure.category));
                return Some((failed.at(message.at), message.conversation, Some(agent)));
            }
            Change::Decision { decision }
                if decision.asked_at > self.last_decision && decision.is_open(Timestamp::now()) =>
            {
                self.last_decision = decision.asked_at;
                let asked = Notification::new(Kind::Approval, say::decision_needed()).at(decision.asked_at);
                return Some((asked, decision.conversation?, Some(decision.agent?)));
            }
            _ => {}
        }
        None
    }

    fn note_turn(&mut self, run: &Run) {
        match run.state {
            RunState::Completed => {
                let has_worked = run.tool_calls > 0 || run.cause != Cause::Message;
                *self.under_way.entry(run.conversation.clone()).or_default() |= has_worked;
            }
            RunState::Failed | RunState::Stopped => drop(self.under_way.remove(&run.conversation)),
            _ => {}
        }
    }
}

/// A failure's own words may quote a file or a command's output.
fn cause(category: FailureCategory) -> Message {
    match category {
        FailureCategory::MissingEngine => say::engine_missing(),
        FailureCategory::Auth => say::login_failed(),
        FailureCategory::Quota | FailureCategory::RateLimit => say::limit_reached(),
        FailureCategory::Budget => say::budget_spent(),
        FailureCategory::Silence | FailureCategory::Timeout => say::took_too_long(),
        FailureCategory::Lost => say::computer_lost(),
        FailureCategory::Workspace => say::workspace_failed(),
        _ => say::see_chat(),
    }
}

impl Program for Team {
    type Position = Position;
    type Error = Error;

    async fn load(&self) -> Result<Outboxes> {
        self.app.store.read(&self.tenant).await?.outboxes().await
    }

    async fn change<T: Send>(&self, change: impl FnOnce(&mut Outboxes) -> T + Send) -> Result<T> {
        let mut db = self.app.store.write(&self.tenant).await?;
        let mut outboxes = db.outboxes().await?;
        let outcome = change(&mut outboxes);
        db.save_outboxes(&outboxes).await?;
        db.commit().await?;
        Ok(outcome)
    }

    async fn start(&self, _: Timestamp) -> Result<Position> {
        Ok(Position {
            cursor: self.app.store.read(&self.tenant).await?.cursor().await?,
            ..Position::default()
        })
    }

    async fn read(&self, position: &mut Position) -> Result<News> {
        let mut db = self.app.store.read(&self.tenant).await?;
        let entries = db.changes_after(position.cursor).await?;
        let mut news = News { has_more: entries.len() >= LOG_PAGE, ..News::default() };
        for entry in entries {
            position.cursor = entry.cursor;
            for change in entry.changes {
                news.concerns_requests |=
                    matches!(change, Change::Card { .. } | Change::ConversationDeleted { .. });
                if let Some((notification, conversation, agent)) = position.event_of(change) {
                    let notification =
                        located(&self.app, &mut db, notification, &conversation, agent.as_ref());
                    news.notifications.push(notification.await?);
                }
            }
        }
        Ok(news)
    }

    async fn waiting(&self) -> Result<Vec<String>> {
        let cards = self.app.store.read(&self.tenant).await?.open_cards().await?;
        Ok(cards.iter().map(|card| card.id.to_string()).collect())
    }

    async fn answer(&self, card: &str, is_approved: bool, by: &str) -> Result<bool> {
        // Settling a card again in the same way changes nothing, but is no error either.
        if !self.waiting().await?.iter().any(|open| open == card) {
            return Ok(false);
        }
        let person = Person { tenant: self.tenant.clone(), name: by.to_owned(), token: Token::random()? };
        let decision = if is_approved { Decision::Approve } else { Decision::Refuse };
        let call = Settle { card: card.parse()?, decision, reason: None };
        match cards::settle(App::clone(&self.app), person, call).await {
            Err(Error::Conflict(_) | Error::NotFound(_)) => Ok(false),
            settled => settled.map(|_| true),
        }
    }

    fn warn(&self, warning: &str) {
        tracing::warn!("{warning}");
    }
}
