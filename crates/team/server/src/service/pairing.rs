//! Pairing a computer.

use std::net::IpAddr;

use jiff::SignedDuration;
use kingsentry_messages::refusal as say;
use kingsentry_protocol::{ComputerId, ComputerStatus, Locator, Pair, Paired, TenantId, Token};

use super::{App, Person, computers};
use crate::api::{OfferPairing, PairingOffer};
use crate::error::{Error, Result, limit};
use crate::store::{ComputerState, TokenHash, Writer};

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
        return Err(Error::TooOften(say::too_many_codes()));
    }
    db.commit().await?;
    let locator =
        Locator { server: Some(app.site.url().to_owned()), code: code.clone(), tenant: Some(person.tenant) };
    Ok(PairingOffer { code, locator: locator.reveal(), expires_at, is_local_only: app.site.is_local_only() })
}

/// `expected` is the tenant that the caller named, if any.
pub(crate) async fn pair(app: &App, from: IpAddr, expected: Option<&str>, call: Pair) -> Result<Paired> {
    let wrong = || Error::Unauthorized(say::wrong_code());
    limit(say::host_name(), &call.host_name, MAX_HOST_NAME_BYTES)?;
    let code = as_typed(&call.code);
    let tenant = app.store.tenant_offering(&code, from, MAX_WRONG_CODES_A_MINUTE).await?;
    let tenant =
        tenant.filter(|tenant| expected.is_none_or(|name| name == tenant.as_str())).ok_or_else(wrong)?;

    let known = match &call.previous {
        Some(token) => app.store.computer_with(token).await?.filter(|(its_tenant, _)| *its_tenant == tenant),
        None => None,
    };
    let id = known.map_or_else(ComputerId::random, |(_, computer)| Ok(computer.id))?;
    let mut db = app.store.write(&tenant).await?;
    if !db.use_code(&code).await? {
        return Err(wrong());
    }
    register(db, id, call.host_name).await
}

pub(crate) async fn pair_local(app: &App, tenant: TenantId, previous: Option<Token>) -> Result<Paired> {
    let computer: ComputerId = ComputerState::BUILT_IN.parse()?;
    let mut db = app.store.write(&tenant).await?;
    let accepted = db
        .find_computer(&computer)
        .await?
        .filter(|computer| !computer.revoked)
        .map(|computer| computer.token);
    match previous.filter(|token| Some(TokenHash::of(token)) == accepted) {
        Some(device_token) => Ok(Paired { computer, tenant, device_token }),
        None => register(db, computer, ComputerState::BUILT_IN.to_owned()).await,
    }
}

async fn register(mut db: Writer, id: ComputerId, host_name: String) -> Result<Paired> {
    let device_token = Token::random()?;
    let (token, since) = (TokenHash::of(&device_token), db.now);
    let mut computer = if let Some(known) = db.find_computer(&id).await? {
        ComputerState { token, since, revoked: false, ..known }
    } else {
        let status = ComputerStatus { host_name, ..ComputerStatus::default() };
        ComputerState {
            id,
            token,
            status,
            since,
            lease_until: None,
            revoked: false,
            last_order: 0,
            name: None,
            paired_at: Some(since),
        }
    };
    computers::set_apart(&mut db, &mut computer).await?;
    db.save_computer(&computer).await?;
    let tenant = db.tenant.clone();
    db.commit().await?;
    Ok(Paired { computer: computer.id, tenant, device_token })
}

/// People drop the dashes, and type in lower case.
fn as_typed(code: &Token) -> Token {
    Token::new(code.reveal().to_uppercase().replace(|character: char| !character.is_alphanumeric(), ""))
}
