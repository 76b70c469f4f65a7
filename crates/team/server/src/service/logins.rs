//! Giving and taking logins, for the owner in the page and for an operator alike.

use kingsentry_files::terminal;
use kingsentry_messages::{Message, refusal as say};
use kingsentry_protocol::{Notice, Token};

use super::conversations;
use super::post::Draft;
use crate::api::{Member, Membership, ScheduledPrompt};
use crate::error::{Error, Result, require};
use crate::rules::starters;
use crate::store::{AgentState, Reader, Store, Writer};

/// The tenant that every server has, and its owner.
pub(crate) const HOME_TENANT: &str = "default";
pub(crate) const OWNER: &str = "owner";

const MAX_NAME_BYTES: usize = 100;
const MAX_PEOPLE: usize = 1000;
const MIN_TOKEN_LENGTH: usize = 16;

/// A login that has just been made. Only its token's hash is stored.
#[derive(Debug)]
pub struct NewLogin {
    pub name: String,
    pub standing: Membership,
    pub token: Token,
}

/// Makes `token` the home tenant's owner's, unless the owner has another and `replaces` is false.
/// Says whether it works now.
pub(crate) async fn install_owner(store: &Store, token: &Token, replaces: bool) -> Result<bool> {
    let holder = store.person_with(token).await?;
    if holder.is_some_and(|(tenant, name)| (tenant.as_str(), name.as_str()) != (HOME_TENANT, OWNER)) {
        return Err(Error::Conflict(say::token_taken()));
    }
    let mut db = store.write(&HOME_TENANT.parse()?).await?;
    let mut works = db.logs_in_with(OWNER, token).await?;
    let has_owner = named(&db.members().await?, OWNER).is_some();
    if !works && (replaces || !has_owner) {
        if has_owner {
            retire_token(&mut db).await?;
        }
        db.save_login(OWNER, Membership::Owner, token).await?;
        works = true;
    }
    add_starters(&mut db).await?;
    db.commit().await?;
    Ok(works)
}

/// The first person of a tenant makes it, and owns it. The home tenant is always [`OWNER`]'s.
pub(crate) async fn add(mut db: Writer, name: &str) -> Result<NewLogin> {
    let name = tidy(name)?;
    let members = db.members().await?;
    match named(&members, &name) {
        Some(Member { name, standing: Membership::Revoked, .. }) => give(db, name, Membership::Member).await,
        Some(Member { name, .. }) => Err(Error::Conflict(say::has_login(name))),
        None if members.len() >= MAX_PEOPLE => Err(Error::TooLarge(say::too_many_people(MAX_PEOPLE))),
        None if db.tenant.as_str() == HOME_TENANT && name.eq_ignore_ascii_case(OWNER) => {
            give(db, OWNER, Membership::Owner).await
        }
        None if db.tenant.as_str() != HOME_TENANT && members.is_empty() => {
            give(db, &name, Membership::Owner).await
        }
        None => give(db, &name, Membership::Member).await,
    }
}

pub(crate) async fn renew(mut db: Writer, member: &Member) -> Result<NewLogin> {
    retire_token(&mut db).await?;
    let standing = if member.standing == Membership::Owner { Membership::Owner } else { Membership::Member };
    give(db, &member.name, standing).await
}

pub(crate) async fn revoke(mut db: Writer, member: &Member) -> Result<()> {
    match member.standing {
        Membership::Owner => Err(Error::Forbidden(say::owner_stays())),
        Membership::Revoked => Ok(()),
        Membership::Member => {
            // Nobody learns this token.
            db.save_login(&member.name, Membership::Revoked, &Token::random()?).await?;
            retire_token(&mut db).await?;
            stop_work_of(&mut db, &member.name).await?;
            db.commit().await
        }
    }
}

pub(crate) async fn find(db: &mut Reader, name: &str) -> Result<Member> {
    let name = tidy(name)?;
    let member = named(&db.members().await?, &name).cloned();
    member.ok_or_else(|| Error::NotFound(say::person(&name, &db.tenant)))
}

/// A token that a person has chosen must be hard to guess, and fit in a link as it is.
pub(crate) fn check_token(what: Message, token: &Token) -> Result<()> {
    let fits_a_link = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    if token.reveal().len() < MIN_TOKEN_LENGTH || !token.reveal().bytes().all(fits_a_link) {
        return Err(Error::Invalid(say::weak_token(what, MIN_TOKEN_LENGTH)));
    }
    Ok(())
}

async fn give(mut db: Writer, name: &str, standing: Membership) -> Result<NewLogin> {
    let token = Token::random()?;
    db.save_login(name, standing, &token).await?;
    add_starters(&mut db).await?;
    db.commit().await?;
    Ok(NewLogin { name: name.to_owned(), standing, token })
}

/// Ends the streams of a token that is being replaced, and any pairing code that it may have made.
async fn retire_token(db: &mut Writer) -> Result<()> {
    db.withdraw_codes().await?;
    db.log_revocation().await
}

/// Stops the conversations in which the person has asked for what is being done, and suspends their schedules.
async fn stop_work_of(db: &mut Writer, person: &str) -> Result<()> {
    for mut conversation in db.conversations().await? {
        if conversation.has_work() && conversation.requested_by.contains(person) {
            Draft::of(Notice::Revoked { person: person.to_owned() })?.post(db, &mut conversation).await?;
            conversations::stop_all(db, &mut conversation).await?;
        }
    }
    for item in db.schedules().await?.into_iter().filter(|item| item.saved_by.as_deref() == Some(person)) {
        db.save_schedule(&ScheduledPrompt { is_suspended: true, ..item }).await?;
    }
    Ok(())
}

/// Only for a new tenant, so that an agent that was removed stays away.
async fn add_starters(db: &mut Writer) -> Result<()> {
    if db.agents().await?.is_empty() {
        for agent in starters::agents()? {
            db.save_agent(&AgentState::new(agent)).await?;
        }
    }
    Ok(())
}

fn named<'a>(members: &'a [Member], name: &str) -> Option<&'a Member> {
    let name = name.to_lowercase();
    members.iter().find(|member| member.name.to_lowercase() == name)
}

/// A name stands beside approvals, so two must not differ only in what cannot be seen.
fn tidy(name: &str) -> Result<String> {
    let name = name.trim_start_matches('\u{feff}').split_whitespace().collect::<Vec<_>>().join(" ");
    require(say::person_name(), &name, MAX_NAME_BYTES)?;
    if name.contains(terminal::is_invisible) {
        return Err(Error::Invalid(say::invisible_character()));
    }
    if name.eq_ignore_ascii_case("system") {
        return Err(Error::Invalid(say::reserved_name()));
    }
    Ok(name)
}
