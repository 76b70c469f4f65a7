//! Pairing a computer, greeting it and revoking it.

use std::net::IpAddr;

use jiff::SignedDuration;
use kingsentry_protocol::{
    ComputerId, ComputerStatus, Done, Hello, Locator, Pair, Paired, TenantId, Token, Welcome,
};

use super::{App, Machine, Person, conversations, turn_end};
use crate::api::{OfferPairing, PairingOffer, RevokeComputer};
use crate::error::{Error, Result, limit};
use crate::rules::starters;
use crate::store::{Device, TokenHash, Writer};

const LOCAL_COMPUTER: &str = "local";
const CODE_LIFE: SignedDuration = SignedDuration::from_mins(10);
/// Hexadecimal digits, so 64 bits.
const CODE_LENGTH: usize = 16;
const MAX_OPEN_CODES: u64 = 20;
const MAX_WRONG_CODES_A_MINUTE: u64 = 10;
const MAX_HOST_NAME_BYTES: usize = 255;

pub(crate) async fn offer(app: App, person: Person, _: OfferPairing) -> Result<PairingOffer> {
    let digits: Vec<_> = Token::random()?.reveal().to_uppercase().chars().take(CODE_LENGTH).collect();
    let code = Token::new(digits.chunks(4).map(String::from_iter).collect::<Vec<_>>().join("-"));

    let mut db = app.store.write(&person.tenant).await?;
    let expires_at = db.now + CODE_LIFE;
    if db.offer_code(&as_typed(&code), expires_at).await? > MAX_OPEN_CODES {
        return Err(Error::TooOften("too many pairing codes are unused; use one, or wait ten minutes"));
    }
    db.commit().await?;
    let locator =
        Locator { server: Some(app.site.url().to_owned()), code: code.clone(), tenant: Some(person.tenant) };
    Ok(PairingOffer { code, locator: locator.reveal(), expires_at })
}

/// `expected` is the tenant that the caller named, if any.
pub(crate) async fn pair(app: &App, from: IpAddr, expected: Option<&str>, call: Pair) -> Result<Paired> {
    let wrong =
        || Error::Unauthorized("the pairing code is wrong, used or expired; make a new one in the page");
    limit("the host name", &call.host_name, MAX_HOST_NAME_BYTES)?;
    let code = as_typed(&call.code);
    let tenant = app.store.tenant_offering(&code, from, MAX_WRONG_CODES_A_MINUTE).await?;
    let tenant =
        tenant.filter(|tenant| expected.is_none_or(|name| name == tenant.as_str())).ok_or_else(wrong)?;

    let known = match &call.previous {
        Some(token) => app.store.device_with(token).await?.filter(|(its_tenant, _)| *its_tenant == tenant),
        None => None,
    };
    let id = known.map_or_else(ComputerId::random, |(_, device)| Ok(device.id))?;
    let mut db = app.store.write(&tenant).await?;
    if !db.use_code(&code).await? {
        return Err(wrong());
    }
    enrol(db, id, call.host_name).await
}

pub(crate) async fn pair_local(app: &App, tenant: TenantId, previous: Option<Token>) -> Result<Paired> {
    let computer: ComputerId = LOCAL_COMPUTER.parse()?;
    let mut db = app.store.write(&tenant).await?;
    let accepted =
        db.find_device(&computer).await?.filter(|device| !device.revoked).map(|device| device.token);
    match previous.filter(|token| Some(TokenHash::of(token)) == accepted) {
        Some(device_token) => Ok(Paired { computer, tenant, device_token }),
        None => enrol(db, computer, LOCAL_COMPUTER.to_owned()).await,
    }
}

async fn enrol(mut db: Writer, id: ComputerId, host_name: String) -> Result<Paired> {
    let device_token = Token::random()?;
    let (token, since) = (TokenHash::of(&device_token), db.now);
    let device = if let Some(known) = db.find_device(&id).await? {
        Device { token, since, revoked: false, ..known }
    } else {
        let status = ComputerStatus { host_name, ..ComputerStatus::default() };
        Device { id, token, status, since, lease_until: None, revoked: false, last_order: 0 }
    };
    db.save_device(&device).await?;
    let tenant = db.tenant.clone();
    db.commit().await?;
    Ok(Paired { computer: device.id, tenant, device_token })
}

pub(crate) async fn hello(app: App, machine: Machine, call: Hello) -> Result<Welcome> {
    let mut db = app.store.write(&machine.tenant).await?;
    let mut device = Device { status: call.status, ..db.device(&machine.id).await? };
    device.check_token(&machine.token)?;
    renew(&app, &db, &mut device);
    db.save_device(&device).await?;

    for mut room in db.rooms_without_computer().await? {
        conversations::move_to(&mut room, &device)?;
        db.save_room(&room).await?;
    }
    // So that the page opens on somewhere to type.
    conversations::standing(&mut db, &starters::DEFAULT_AGENT.parse()?, Some(&device)).await?;
    db.commit().await?;

    let lease_ms = app.lease.as_millis().try_into().unwrap_or(u64::MAX);
    Ok(Welcome {
        computer: machine.id,
        tenant: machine.tenant,
        version: env!("CARGO_PKG_VERSION").to_owned(),
        lease_ms,
    })
}

pub(crate) async fn revoke(app: App, person: Person, call: RevokeComputer) -> Result<Done> {
    let mut db = app.store.write(&person.tenant).await?;
    let device = Device { revoked: true, ..db.device(&call.computer).await? };
    take_offline(&mut db, device).await?;
    db.nudge(&call.computer);
    db.commit().await?;
    Ok(Done {})
}

pub(super) fn renew(app: &App, db: &Writer, device: &mut Device) {
    if !device.is_online() {
        device.since = db.now;
    }
    device.lease_until = Some(db.now + app.lease);
}

pub(super) async fn take_offline(db: &mut Writer, device: Device) -> Result<()> {
    let device = Device { lease_until: None, since: db.now, ..device };
    db.save_device(&device).await?;
    for lease in db.leases_of(&device.id).await? {
        turn_end::lose(db, lease).await?;
    }
    Ok(())
}

/// People drop the dashes, and type in lower case.
fn as_typed(code: &Token) -> Token {
    Token::new(code.reveal().to_uppercase().replace(|character: char| !character.is_alphanumeric(), ""))
}
