//! A paired computer: its greeting, its lease, its name, and its end.

use kingsentry_messages::refusal as say;
use kingsentry_protocol::{Done, Hello, Welcome};

use super::placement::{self, Workplace};
use super::{App, ComputerCaller, Person, people, turn_end};
use crate::api::{RemoveComputer, RenameComputer, RevokeComputer};
use crate::error::{Error, Result, require};
use crate::rules::starters;
use crate::store::{ComputerState, Reader, Writer};

const MAX_NAME_BYTES: usize = 255;

pub(crate) async fn hello(app: App, caller: ComputerCaller, call: Hello) -> Result<Welcome> {
    let mut db = app.store.write(&caller.tenant).await?;
    let known = db.computer(&caller.id).await?;
    known.check_token(&caller.token)?;
    let is_in_new_folder =
        !known.has_reported() || known.status.workspaces.first() != call.status.workspaces.first();
    let mut computer = ComputerState { status: call.status, ..known };
    renew(&app, &db, &mut computer);
    set_apart(&mut db, &mut computer).await?;
    db.save_computer(&computer).await?;

    for mut conversation in db.conversations_without_computer().await? {
        // One that has worked on another computer moves only when a person says so.
        if conversation.last_run.is_none() && placement::adopt(&mut conversation, computer.clone())? {
            db.save_conversation(&conversation).await?;
        }
    }
    // So that the page opens on somewhere to type.
    if is_in_new_folder {
        let agent = starters::default_agent(&db.agents().await?)?;
        placement::default_conversation(&mut db, &agent, &Workplace::on(Some(computer))).await?;
    }
    db.commit().await?;

    let lease_ms = app.lease.as_millis().try_into().unwrap_or(u64::MAX);
    Ok(Welcome {
        computer: caller.id,
        tenant: caller.tenant,
        version: env!("CARGO_PKG_VERSION").to_owned(),
        lease_ms,
    })
}

pub(crate) async fn rename(app: App, person: Person, call: RenameComputer) -> Result<Done> {
    let name = call.name.trim();
    require(say::computer_name(), name, MAX_NAME_BYTES)?;
    let mut db = app.store.write(&person.tenant).await?;
    let computer = db.computer(&call.computer).await?;
    if other_names(&mut db, &computer).await?.contains(&name.to_lowercase()) {
        return Err(Error::Conflict(say::computer_name_taken(name)));
    }
    db.save_computer(&ComputerState { name: Some(name.to_owned()), ..computer }).await?;
    db.commit().await?;
    Ok(Done {})
}

pub(crate) async fn revoke(app: App, person: Person, call: RevokeComputer) -> Result<Done> {
    let mut db = app.store.write(&person.tenant).await?;
    let computer = db.computer(&call.computer).await?;
    if computer.is_built_in() && (computer.is_online() || !people::is_owner(&mut db, &person).await?) {
        return Err(Error::Forbidden(say::local_computer()));
    }
    take_offline(&mut db, ComputerState { revoked: true, ..computer }).await?;
    db.nudge(&call.computer);
    db.commit().await?;
    Ok(Done {})
}

pub(crate) async fn remove(app: App, person: Person, call: RemoveComputer) -> Result<Done> {
    let mut db = app.store.write(&person.tenant).await?;
    let Some(computer) = db.find_computer(&call.computer).await? else { return Ok(Done {}) };
    if !computer.revoked {
        return Err(Error::Conflict(say::still_paired(computer.name())));
    }
    for mut conversation in db.conversations().await? {
        if conversation.computer.take_if(|id| *id == computer.id).is_some() {
            db.save_conversation(&conversation).await?;
        }
    }
    db.remove_computer(&computer.id).await?;
    db.commit().await?;
    Ok(Done {})
}

pub(super) fn renew(app: &App, db: &Writer, computer: &mut ComputerState) {
    if !computer.is_online() {
        computer.since = db.now;
    }
    computer.lease_until = Some(db.now + app.lease);
}

pub(super) async fn take_offline(db: &mut Writer, computer: ComputerState) -> Result<()> {
    let computer = ComputerState { lease_until: None, since: db.now, ..computer };
    db.save_computer(&computer).await?;
    for lease in db.leases_of(&computer.id).await? {
        turn_end::lose(db, lease).await?;
    }
    Ok(())
}

/// Calls it `laptop-2` if another is `laptop`. The caller saves it.
pub(super) async fn set_apart(db: &mut Reader, computer: &mut ComputerState) -> Result<()> {
    let taken = other_names(db, computer).await?;
    let mut number = 1;
    while taken.contains(&computer.name().to_lowercase()) {
        number += 1;
        computer.name = Some(format!("{}-{number}", computer.status.host_name));
    }
    Ok(())
}

/// In lower case.
async fn other_names(db: &mut Reader, computer: &ComputerState) -> Result<Vec<String>> {
    let others = db.computers().await?.into_iter().filter(|other| other.id != computer.id);
    Ok(others.map(|other| other.name().to_lowercase()).collect())
}
