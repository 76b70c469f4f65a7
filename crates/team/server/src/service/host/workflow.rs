//! Workflow items: decisions are cards, and the others are entries of a conversation's task board.

use kingsentry_host::{Policy, role_named};
use kingsentry_messages::refusal as say;
use kingsentry_protocol::host::{ItemChange, ItemFilter, ItemId, ItemKind, Items, NewItem};
use kingsentry_protocol::in_turn::CreateTask;
use kingsentry_protocol::{AgentId, RequestId, Role, Task, TaskId, TaskKind, Teammate};

use super::Asker;
use super::decisions::{self, Subject};
use crate::error::{Error, Result};
use crate::rules::board::{Amendment, Board};
use crate::rules::conversation::ConversationState;
use crate::rules::{gate, starters};
use crate::service::placement::{self, Workplace};
use crate::service::{chat, tasks, team_of};
use crate::store::{Reader, Writer, sha256};

const TITLE: &str = "Workflow";

pub(super) async fn list(db: &mut Reader, asker: &Asker, filter: &ItemFilter) -> Result<Items> {
    let is_anywhere = asker.turn.is_none() && filter.conversation.is_none();
    let mut decisions = db.decisions().await?;
    if is_anywhere && filter.kind == Some(ItemKind::Decision) {
        return Ok(Items { decisions, ..Items::default() });
    }
    let conversation = find_board(db, asker, filter.conversation.as_deref()).await?;
    decisions.retain(|decision| {
        filter.kind.is_none_or(|kind| kind == ItemKind::Decision)
            && (is_anywhere || decision.conversation.as_ref() == Some(&conversation.id))
    });
    let mut tasks = tasks::tasks_in(db, &conversation.id).await?;
    tasks.retain(|task| filter.kind.is_none_or(|kind| kind.on_board() == Some(task.kind)));
    if asker.turn.is_some() {
        tasks = tasks.into_iter().map(gate::task_for_model).collect();
    }
    let workplace = chosen_for(db, asker, filter.conversation.as_ref(), &conversation).await?;
    Ok(Items { conversation: Some(conversation.id), workplace, tasks, decisions })
}

pub(super) async fn create(db: &mut Writer, policy: &Policy, asker: &Asker, item: NewItem) -> Result<Items> {
    let Some(kind) = item.kind.on_board() else { return ask(db, asker, item).await };
    let conversation = open_board(db, asker, item.conversation.as_deref()).await?;
    let team = team_of(db, &conversation).await?;
    let (owner, reviewer) = owner_and_reviewer(&team, asker, &item, kind)?;
    let parts = [item.artifact_path, Some(item.detail).filter(|detail| !detail.is_empty())];
    let new = CreateTask {
        id: RequestId::random()?,
        title: item.title,
        description: parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n"),
        owner,
        reviewer,
        after: task_ids(item.depends_on)?,
    };
    let add = |board: &mut Board<'_>| Ok((board.add(new, kind, item.acceptance, asker.actor())?, Vec::new()));
    let workplace = chosen_for(db, asker, item.conversation.as_ref(), &conversation).await?;
    Ok(holding(tasks::change_board(db, policy, conversation, asker.actor(), add).await?, workplace))
}

/// Anyone may ask a reviewer for a review. To ask another teammate is to assign a task.
pub(super) async fn is_review_by_other_role(db: &mut Reader, asker: &Asker, item: &NewItem) -> Result<bool> {
    if item.kind != ItemKind::Review {
        return Ok(false);
    }
    let conversation = find_board(db, asker, item.conversation.as_deref()).await?;
    let team = team_of(db, &conversation).await?;
    let (owner, _) = owner_and_reviewer(&team, asker, item, TaskKind::Review)?;
    Ok(team.iter().any(|mate| Some(&mate.id) == owner.as_ref() && mate.role != Role::Reviewer))
}

fn owner_and_reviewer(
    team: &[Teammate],
    asker: &Asker,
    item: &NewItem,
    kind: TaskKind,
) -> Result<(Option<AgentId>, Option<AgentId>)> {
    let named = |name: Option<&String>| name.map(|name| member(team, name)).transpose();
    let mut reviewer = named(item.reviewer_role.as_ref())?;
    let owner = match (named(item.assignee.as_ref().or(item.owner_role.as_ref()))?, kind) {
        (Some(owner), _) => Some(owner),
        (None, TaskKind::Task) => None,
        (None, TaskKind::Initiative) => Some(member(team, Role::Planner.name())?),
        (None, TaskKind::Review) => {
            Some(reviewer.take().map_or_else(|| member(team, Role::Reviewer.name()), Ok)?)
        }
        (None, TaskKind::Artifact) => asker.agent().map(|agent| agent.id.clone()),
        (None, TaskKind::Handoff) => return Err(Error::Invalid(say::handoff_needs_assignee())),
    };
    Ok((owner, reviewer))
}

pub(super) async fn update(
    db: &mut Writer,
    policy: &Policy,
    asker: &Asker,
    change: ItemChange,
) -> Result<Items> {
    let ItemChange { conversation: named, id, status, assignee, depends_on, acceptance, note } = change;
    let id = match id {
        ItemId::Task(id) => id,
        ItemId::Decision(_) if assignee.is_some() || depends_on.is_some() || acceptance.is_some() => {
            return Err(Error::Invalid(say::decision_takes_note()));
        }
        ItemId::Decision(card) => {
            let decision = decisions::advise(db, asker, &card, note.unwrap_or_default()).await?;
            return Ok(Items { decisions: vec![decision], ..Items::default() });
        }
    };
    let conversation = find_board(db, asker, named.as_deref()).await?;
    let team = team_of(db, &conversation).await?;
    let amendment = Amendment {
        status,
        owner: assignee.map(|name| member(&team, &name)).transpose()?,
        claimant: asker.role().and_then(|role| member(&team, role).ok()),
        after: depends_on.map(task_ids).transpose()?,
        acceptance,
        note,
    };
    let workplace = chosen_for(db, asker, named.as_ref(), &conversation).await?;
    let amend = |board: &mut Board<'_>| board.amend(id, amendment, asker.actor());
    Ok(holding(tasks::change_board(db, policy, conversation, asker.actor(), amend).await?, workplace))
}

/// What a card says of a change that it holds back.
pub(super) async fn subject_of(db: &mut Reader, asker: &Asker, change: &ItemChange) -> Result<Subject> {
    let conversation = find_board(db, asker, change.conversation.as_deref()).await?;
    let title = match &change.id {
        ItemId::Decision(card) => format!("Advise on {card}"),
        ItemId::Task(id) => {
            let task = tasks::tasks_in(db, &conversation.id).await?.into_iter().find(|task| task.id == *id);
            format!("Change task #{id}: {}", task.ok_or_else(|| Error::NotFound(say::task(id)))?.title)
        }
    };
    Ok(Subject { conversation: Some(conversation.id), title, detail: String::new() })
}

/// As [`find_board`], for a conversation that must exist afterwards.
pub(super) async fn open_board(
    db: &mut Writer,
    asker: &Asker,
    named: Option<&str>,
) -> Result<ConversationState> {
    let conversation = find_board(db, asker, named).await?;
    db.save_conversation(&conversation).await?;
    Ok(conversation)
}

/// An agent's own conversation, the one that a person names, or else the default team's in the
/// folder where the command was run, which may not be stored yet.
async fn find_board(db: &mut Reader, asker: &Asker, named: Option<&str>) -> Result<ConversationState> {
    let named = match named {
        Some(name) => Some(chat::conversation_named(db, name).await?),
        None => None,
    };
    match (&asker.turn, named) {
        (Some((_, own)), Some(other)) if other.id != own.id => {
            return Err(Error::Forbidden(say::other_conversation()));
        }
        (Some((_, own)), _) => return Ok(own.clone()),
        (None, Some(conversation)) => return Ok(conversation),
        (None, None) => {}
    }
    let team = starters::default_team(&db.agents().await?)?;
    let id_of = |key: &str| format!("workflow-{:.24}", sha256(key));
    Workplace::at(db, asker.location.as_ref())
        .await?
        .conversation_for(db, id_of, TITLE.to_owned(), team)
        .await
}

async fn ask(db: &mut Writer, asker: &Asker, item: NewItem) -> Result<Items> {
    let NewItem { conversation, title, detail, .. } = item.clone();
    let question = NewItem { conversation, title, detail, kind: item.kind, ..NewItem::default() };
    if question != item {
        return Err(Error::Invalid(say::decision_fields()));
    }
    let conversation = match (&asker.turn, item.conversation.as_deref()) {
        (None, None) => None,
        (_, named) => Some(find_board(db, asker, named).await?.id),
    };
    let subject = Subject { conversation: conversation.clone(), title: item.title, detail: item.detail };
    Ok(Items {
        conversation,
        workplace: None,
        tasks: Vec::new(),
        decisions: vec![decisions::ask(db, asker, subject).await?],
    })
}

/// Where the board is, for a person who named none.
async fn chosen_for(
    db: &mut Reader,
    asker: &Asker,
    named: Option<&String>,
    conversation: &ConversationState,
) -> Result<Option<String>> {
    if asker.turn.is_some() || named.is_some() {
        return Ok(None);
    }
    Ok(Some(placement::describe(db, conversation).await?.to_string()))
}

fn holding(task: Task, workplace: Option<String>) -> Items {
    Items {
        conversation: Some(task.conversation.clone()),
        workplace,
        tasks: vec![task],
        decisions: Vec::new(),
    }
}

fn task_ids(items: Vec<ItemId>) -> Result<Vec<TaskId>> {
    let task = |item| match item {
        ItemId::Task(id) => Ok(id),
        ItemId::Decision(_) => Err(Error::Invalid(say::depends_on_tasks())),
    };
    items.into_iter().map(task).collect()
}

/// The teammate with this id or name, or else the first with this role.
fn member(team: &[Teammate], name: &str) -> Result<AgentId> {
    let (wanted, role) = (name.trim().trim_start_matches('@').to_lowercase(), role_named(name));
    let by_id = team.iter().find(|mate| mate.id.as_str().to_lowercase() == wanted);
    let found = by_id
        .or_else(|| team.iter().find(|mate| mate.name.to_lowercase() == wanted))
        .or_else(|| team.iter().find(|mate| mate.role.name() == role));
    found.map(|mate| mate.id.clone()).ok_or_else(|| {
        let members: Vec<_> = team.iter().map(|mate| format!("{} ({})", mate.id, mate.role.name())).collect();
        Error::NotFound(say::member(name, members.join(", ")))
    })
}
