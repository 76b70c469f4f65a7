//! Logins, and what a page starts from.

use kingsentry_protocol::{TenantId, Token};

use super::{App, Person};
use crate::api::{GetOverview, Overview};
use crate::error::{Error, Result, require};
use crate::rules::room::Room;
use crate::rules::starters;
use crate::store::{Device, Profile};

const MAX_NAME_BYTES: usize = 100;
const MIN_TOKEN_LENGTH: usize = 16;

pub(crate) async fn admit(app: &App, tenant: &TenantId, name: &str, token: &Token) -> Result<()> {
    require("the person's name", name, MAX_NAME_BYTES)?;
    let fits_a_link = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    if token.reveal().len() < MIN_TOKEN_LENGTH || !token.reveal().bytes().all(fits_a_link) {
        return Err(Error::Invalid(format!(
            "a login token is at least {MIN_TOKEN_LENGTH} letters, digits, `-`, `_` or `.`"
        )));
    }
    let mut db = app.store.write(tenant).await?;
    db.save_login(name, token).await?;
    for agent in starters::team()? {
        if db.find_profile(&agent.id).await?.is_none() {
            db.save_profile(&Profile::new(agent)).await?;
        }
    }
    db.commit().await
}

pub(crate) async fn overview(app: App, person: Person, _: GetOverview) -> Result<Overview> {
    let mut db = app.store.read(&person.tenant).await?;
    Ok(Overview {
        // First, so that whatever changes while the rest is read comes again in the stream.
        cursor: db.cursor().await?,
        conversations: db.rooms().await?.iter().map(Room::view).collect(),
        read: db.read_marks(&person.name).await?,
        agents: db.agents().await?,
        computers: db.devices().await?.iter().map(Device::view).collect(),
        open_cards: db.open_cards().await?,
        agenda: db.agenda().await?,
        default_agent: starters::DEFAULT_AGENT.parse()?,
        default_team: starters::team()?.into_iter().map(|agent| agent.id).collect(),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        person: person.name,
        tenant: person.tenant,
    })
}
