//! The owner's login, as a server's home keeps it.
//!
//! On SQLite the home is the server's only one, so its login is the owner's. On PostgreSQL other
//! replicas have homes too, and a login that works is replaced only when someone asks for that.

use std::fs::File;

use anyhow::Result;
use kingsentry_computer::{Home, HomeError, Login, RoleLock, stored, variables};
use kingsentry_protocol::Token;
use kingsentry_server::Database;

use super::{LOGIN, ROLE};

pub(crate) const TOKEN_VARIABLE: &str = "KING_AI_LOGIN_TOKEN";

/// A hold on the home, and the login that a starting server offers for the owner.
pub(crate) struct Claim {
    pub(crate) token: Token,
    /// Whether it takes the place of another that the database has.
    pub(crate) replaces: bool,
    /// `None` for a replica in a home that another server already has.
    role_lock: Option<RoleLock>,
    /// Replicas that share a home start one after another.
    _turn: File,
}

impl Claim {
    pub(crate) fn make(home: &Home, database: &Database, given: Option<Token>) -> Result<Self> {
        let turn = File::create(home.join("start.lock"))?;
        turn.lock()?;
        let is_shared = matches!(database, Database::Postgres(_));
        let has_served = home.join(&format!("{ROLE}.lock")).exists();
        let saved = load(home)?.map(|login| login.token);
        let was_removed = has_served && saved.is_none();
        let is_given = given.is_some();
        let token = given.or(saved.clone()).map_or_else(Token::random, Ok)?;
        if saved.is_none() && !has_served {
            // Now, or after a start that fails the home would look like one whose login was removed.
            save(home, String::new(), if is_given { Token::random()? } else { token.clone() })?;
        }
        let role_lock = match home.take(ROLE) {
            Err(HomeError::Taken { .. }) if is_shared => None,
            role_lock => Some(role_lock?),
        };
        let replaces = is_given || !is_shared || (was_removed && role_lock.is_some());
        Ok(Self { token, replaces, role_lock, _turn: turn })
    }

    /// Leaves the server's address and the login for `king-ai chat` and the next start.
    pub(crate) fn settle(self, home: &Home, server_url: String) -> Result<Option<RoleLock>> {
        if self.role_lock.is_some() {
            save(home, server_url, self.token)?;
        }
        Ok(self.role_lock)
    }
}

pub(crate) fn given_token() -> Option<Token> {
    variables::text(TOKEN_VARIABLE).map(Token::new)
}

pub(crate) fn load(home: &Home) -> Result<Option<Login>> {
    Ok(stored::load(&home.join(LOGIN))?)
}

pub(crate) fn save(home: &Home, server_url: String, token: Token) -> Result<()> {
    Ok(stored::save(&home.join(LOGIN), &Login { server_url, token })?)
}
