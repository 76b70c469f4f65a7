//! What a person does with a conversation's branch. Its computer carries that out.

use kingsentry_messages::{Language, Message as Sentence, review as say};
use kingsentry_protocol::{
    Answered, Author, CleanUp, Isolation, Merge, Message, Notice, Placed, Question, ReviewAction, Reviewed,
};

use super::post::Draft;
use super::questions::{answer_to, no_answer, put};
use super::{App, Person, conversations, messages};
use crate::api::{MarkRead, MergeBranch, ReviewBranch, ReviewOutcome, SendComments};
use crate::error::Result;
use crate::rules::comments;
use crate::rules::conversation::ConversationState;
use crate::store::{Purpose, Writer};

pub(crate) async fn merge(app: App, person: Person, call: MergeBranch) -> Result<Merge> {
    let mut db = app.store.write(&person.tenant).await?;
    let conversation = db.conversation(&call.conversation).await?;
    if db.question(&call.id).await?.is_none() {
        let leases = match &conversation.computer {
            Some(computer) => db.leases_of(computer).await?,
            None => Vec::new(),
        };
        let in_the_folder = leases.iter().any(|lease| lease.folder == conversation.place.workspace);
        if let Some(reason) = unfit_to_land(&conversation).or(in_the_folder.then(say::agent_is_working)) {
            let reason = reason.render(Language::of_tag(&call.language));
            return Ok(Merge::Refused { reason, files: Vec::new() });
        }
        let (id, place) = (conversation.id.clone(), conversation.place.clone());
        let question = Question::Merge { conversation: id, place, language: call.language };
        put(&mut db, &conversation, call.id.clone(), Purpose::Merge { by: person.name }, question).await?;
    }
    match answer_to(&app, db, &call.id).await? {
        Answered::Merge(merge) => Ok(merge),
        other => Err(no_answer(other)),
    }
}

pub(crate) async fn act(app: App, person: Person, call: ReviewBranch) -> Result<Reviewed> {
    let ReviewBranch { id, conversation, mut action, language } = call;
    let mut db = app.store.write(&person.tenant).await?;
    let mut conversation = db.conversation(&conversation).await?;
    if db.question(&id).await?.is_none() {
        let refusal = match action {
            _ if conversation.review.outcome == Some(ReviewOutcome::Merged) => Some(say::is_merged()),
            ReviewAction::Publish(_) => unfit_to_land(&conversation),
            ReviewAction::Discard | ReviewAction::Restore => without_branch(&conversation),
        };
        if let Some(reason) = refusal {
            return Ok(Reviewed::Refused { reason: reason.render(Language::of_tag(&language)) });
        }
        match &mut action {
            ReviewAction::Publish(options) => {
                let titles = [options.title.take(), Some(conversation.title.clone())];
                options.title = titles.into_iter().flatten().find(|title| !title.trim().is_empty());
            }
            ReviewAction::Discard => conversations::stop_all(&mut db, &mut conversation).await?,
            ReviewAction::Restore => {}
        }
        let question = Question::Review { of: placed(&conversation), action, language };
        put(&mut db, &conversation, id.clone(), Purpose::Review { by: person.name }, question).await?;
    }
    match answer_to(&app, db, &id).await? {
        Answered::Review(reviewed) => Ok(reviewed),
        other => Err(no_answer(other)),
    }
}

pub(crate) async fn comment(app: App, person: Person, call: SendComments) -> Result<Message> {
    let mut db = app.store.write(&person.tenant).await?;
    let text = comments::message(&call);
    if let Some(sent) = messages::already_sent(&mut db, &call.id, &text).await? {
        return Ok(sent);
    }
    let mut conversation = db.conversation(&call.conversation).await?;
    let last = match &conversation.last_run {
        Some(run) => db.find_lease(run).await?.map(|lease| lease.run.agent),
        None => None,
    };
    let addressee = last.filter(|agent| conversation.participant(agent).is_some());
    conversation.resume(&person.name, db.now);
    let draft = Draft::new(call.id, Author::Person { name: person.name }, text);
    let message = messages::post_as_person(&mut db, &mut conversation, draft, addressee).await?;
    db.commit().await?;
    Ok(message)
}

pub(super) fn placed(conversation: &ConversationState) -> Placed {
    Placed { conversation: conversation.id.clone(), place: conversation.place.clone() }
}

fn without_branch(conversation: &ConversationState) -> Option<Sentence> {
    (conversation.place.isolation == Isolation::InPlace).then(say::works_in_place)
}

fn unfit_to_land(conversation: &ConversationState) -> Option<Sentence> {
    let is_discarded = conversation.review.outcome == Some(ReviewOutcome::Discarded);
    without_branch(conversation)
        .or(is_discarded.then(say::is_discarded))
        .or(conversation.working.is_some().then(say::agent_is_working))
}

/// Records what the computer has done, in a notice that the agents read too. The caller saves the conversation.
pub(super) async fn record(
    db: &mut Writer,
    conversation: &mut ConversationState,
    by: &str,
    answer: &Answered,
) -> Result<()> {
    let (review, name) = (&mut conversation.review, by.to_owned());
    let was_discarded = review.outcome == Some(ReviewOutcome::Discarded);
    let (outcome, notice, text) = match answer {
        Answered::Merge(Merge::Merged { target, commit, size, clean_up, is_checked }) => {
            conversation.progress.note_checked(*is_checked);
            review.size = *size;
            let notice = Notice::Merged { target: target.clone(), commit: commit.clone(), by: name };
            let after = clean_up.as_ref().map(after_merge).unwrap_or_default();
            (
                Some(ReviewOutcome::Merged),
                notice,
                format!("{by} merged the branch into {target} ({commit}).{after}"),
            )
        }
        Answered::Review(Reviewed::Published(request)) => {
            review.pull_request = Some(request.url.clone());
            let notice = Notice::Published { url: request.url.clone(), by: name };
            (Some(ReviewOutcome::Published), notice, format!("{by} pushed the branch to {}", request.url))
        }
        Answered::Review(Reviewed::Discarded { .. }) if !was_discarded => {
            let text = format!("{by} discarded the work. A new message brings it back.");
            (Some(ReviewOutcome::Discarded), Notice::Discarded { by: name }, text)
        }
        Answered::Review(Reviewed::Restored { .. }) if was_discarded => {
            (None, Notice::Restored { by: name }, format!("{by} brought the discarded work back."))
        }
        _ => return Ok(()),
    };
    let number = Draft::notice(notice, text)?.post(db, conversation).await?.number;
    // Whoever has decided about the work has no unread news of it.
    db.mark_read(by, MarkRead { conversation: conversation.id.clone(), number }).await?;
    // Someone may have asked for more meanwhile.
    let is_stopping = outcome == Some(ReviewOutcome::Discarded);
    if conversation.queue().is_empty() && (conversation.working.is_none() || is_stopping) {
        (conversation.review.outcome, conversation.review.obstacle) = (outcome, None);
        let is_gone = matches!(outcome, Some(ReviewOutcome::Merged | ReviewOutcome::Discarded));
        conversation.archived = is_gone && conversation.job.is_some();
    }
    Ok(())
}

fn after_merge(clean_up: &CleanUp) -> String {
    let CleanUp::Removed { leftovers } = clean_up else { return String::new() };
    let leftovers = leftovers.as_ref().map(|folder| format!(" {}", say::leftovers(folder)));
    format!(" Further work begins in a fresh worktree, from that branch.{}", leftovers.unwrap_or_default())
}
