//! Who a token belongs to. Each kind of token opens only its own routes.

use axum::extract::Query;
use axum::http::Method;
use axum::http::request::Parts;
use kingsentry_messages::{Message, refusal as say};
use kingsentry_protocol::{TENANT_HEADER, TenantId, Token};
use kingsentry_web::headers::{bearer_token, text};
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::service::{AgentCaller, App, ComputerCaller, Person};
use crate::store::Store;

pub(super) trait Caller: Sized + Send + 'static {
    const REFUSAL: fn() -> Message;

    fn find(store: &Store, token: Token) -> impl Future<Output = Result<Option<Self>>> + Send;

    fn tenant(&self) -> &TenantId;
}

pub(super) async fn identify<Who: Caller>(app: &App, head: &Parts) -> Result<Who> {
    let refusal = || Error::Unauthorized(Who::REFUSAL());
    let token = offered_token(head).ok_or_else(refusal)?;
    let caller = Who::find(&app.store, token).await?.ok_or_else(refusal)?;
    if text(&head.headers, TENANT_HEADER).is_some_and(|named| named != caller.tenant().as_str()) {
        return Err(Error::Forbidden(say::other_tenant()));
    }
    Ok(caller)
}

/// There is no cookie, since a browser would also send it to every other server on this machine.
/// Streams and images cannot set a header, so a `GET` may have its token in the query.
pub(super) fn offered_token(head: &Parts) -> Option<Token> {
    #[derive(Deserialize)]
    struct Link {
        token: Token,
    }
    match bearer_token(&head.headers) {
        Some(token) => Some(Token::new(token)),
        None if head.method == Method::GET => {
            Query::<Link>::try_from_uri(&head.uri).ok().map(|link| link.0.token)
        }
        None => None,
    }
}

impl Caller for Person {
    const REFUSAL: fn() -> Message = say::not_logged_in;

    async fn find(store: &Store, token: Token) -> Result<Option<Self>> {
        Ok(store.person_with(&token).await?.map(|(tenant, name)| Self { tenant, name, token }))
    }

    fn tenant(&self) -> &TenantId {
        &self.tenant
    }
}

impl Caller for ComputerCaller {
    const REFUSAL: fn() -> Message = say::not_paired;

    async fn find(store: &Store, token: Token) -> Result<Option<Self>> {
        let holder = store.computer_with(&token).await?.filter(|(_, computer)| !computer.revoked);
        Ok(holder.map(|(tenant, computer)| Self { tenant, id: computer.id, token }))
    }

    fn tenant(&self) -> &TenantId {
        &self.tenant
    }
}

impl Caller for AgentCaller {
    const REFUSAL: fn() -> Message = say::not_in_turn;

    async fn find(store: &Store, token: Token) -> Result<Option<Self>> {
        Ok(store.run_with(&token).await?.map(|(tenant, run)| Self { tenant, run }))
    }

    fn tenant(&self) -> &TenantId {
        &self.tenant
    }
}
