//! The people of a tenant, and what a page starts from.

use kingsentry_messages::refusal as say;
use kingsentry_protocol::Done;

use super::logins::{self, NewLogin};
use super::{App, Person};
use crate::api::{
    GetOverview, Invitation, InvitePerson, ListPeople, Members, Membership, Overview, RenewPerson,
    RevokePerson,
};
use crate::error::{Error, Result};
use crate::rules::conversation::ConversationState;
use crate::rules::starters;
use crate::store::{ComputerState, Reader, Writer};

/// For a stream or a long call, which outlasts the check at its start.
pub(crate) async fn check_login(app: &App, person: &Person) -> Result<()> {
    let works = app.store.read(&person.tenant).await?.logs_in_with(&person.name, &person.token).await?;
    works.then_some(()).ok_or(Error::Unauthorized(say::login_revoked()))
}

pub(crate) async fn list(app: App, person: Person, _: ListPeople) -> Result<Members> {
    Ok(Members { people: app.store.read(&person.tenant).await?.members().await? })
}

pub(crate) async fn invite(app: App, person: Person, call: InvitePerson) -> Result<Invitation> {
    let login = logins::add(as_owner(&app, &person).await?, &call.name).await?;
    Ok(invitation(&app, login))
}

pub(crate) async fn renew(app: App, person: Person, call: RenewPerson) -> Result<Invitation> {
    let mut db = as_owner(&app, &person).await?;
    let member = logins::find(&mut db, &call.name).await?;
    // An answer that was lost on the way would lock the owner out.
    if member.standing == Membership::Owner {
        return Err(Error::Forbidden(say::renew_owner()));
    }
    Ok(invitation(&app, logins::renew(db, &member).await?))
}

pub(crate) async fn revoke(app: App, person: Person, call: RevokePerson) -> Result<Done> {
    let mut db = as_owner(&app, &person).await?;
    let member = logins::find(&mut db, &call.name).await?;
    logins::revoke(db, &member).await.map(|()| Done {})
}

pub(super) async fn is_owner(db: &mut Reader, person: &Person) -> Result<bool> {
    Ok(logins::find(db, &person.name).await?.standing == Membership::Owner)
}

async fn as_owner(app: &App, person: &Person) -> Result<Writer> {
    let mut db = app.store.write(&person.tenant).await?;
    if !is_owner(&mut db, person).await? {
        return Err(Error::Forbidden(say::owner_only()));
    }
    Ok(db)
}

fn invitation(app: &App, login: NewLogin) -> Invitation {
    Invitation { link: app.site.login_link(&login.token), name: login.name }
}

pub(crate) async fn overview(app: App, person: Person, _: GetOverview) -> Result<Overview> {
    let mut db = app.store.read(&person.tenant).await?;
    // First, so that whatever changes while the rest is read comes again in the stream.
    let cursor = db.cursor().await?;
    let agents = db.agents().await?;
    Ok(Overview {
        cursor,
        conversations: db.conversations().await?.iter().map(ConversationState::view).collect(),
        read: db.read_marks(&person.name).await?,

        computers: db.computers().await?.iter().map(ComputerState::view).collect(),
        open_cards: db.open_cards().await?,
        agenda: db.schedules().await?,
        default_agent: starters::default_agent(&agents)?,
        default_team: starters::default_team(&agents)?,
        agents,
        version: env!("CARGO_PKG_VERSION").to_owned(),
        person: person.name,
        tenant: person.tenant,
    })
}
