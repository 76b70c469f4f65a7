//! Who holds a token or a code. These are the only lookups that start without a tenant.

use std::net::IpAddr;

use jiff::Timestamp;
use kingsentry_messages::refusal as say;
use kingsentry_protocol::{RunId, TenantId, Token};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::sql::{Argument, Row, args};
use super::{ComputerState, Store, Writer};
use crate::error::{Error, Result};

/// No tenant has this name.
const PAIRING_LOCK: &str = "pairing attempts";

/// All that is stored of a token. Tokens are random and long, so a fast hash is enough.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TokenHash(String);

impl TokenHash {
    pub(crate) fn of(token: &Token) -> Self {
        Self(sha256(token.reveal()))
    }
}

impl From<&TokenHash> for Argument {
    fn from(hash: &TokenHash) -> Self {
        hash.0.as_str().into()
    }
}

/// In hexadecimal.
pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

impl Store {
    pub(crate) async fn person_with(&self, token: &Token) -> Result<Option<(TenantId, String)>> {
        self.holder("SELECT tenant, person FROM logins WHERE token_hash = $1", token, |row| row.get(1)).await
    }

    /// Also one that is revoked.
    pub(crate) async fn computer_with(&self, token: &Token) -> Result<Option<(TenantId, ComputerState)>> {
        self.holder("SELECT tenant, body FROM computers WHERE token_hash = $1", token, |row| row.record(1))
            .await
    }

    pub(crate) async fn run_with(&self, token: &Token) -> Result<Option<(TenantId, RunId)>> {
        let sql = "SELECT tenant, id FROM runs WHERE token_hash = $1 AND running_on IS NOT NULL";
        self.holder(sql, token, |row| Ok(row.get::<&str>(1)?.parse()?)).await
    }

    /// Counts a wrong code against its sender, who gets no answer after `most_wrong` of them in a minute.
    pub(crate) async fn tenant_offering(
        &self,
        code: &Token,
        from: IpAddr,
        most_wrong: u64,
    ) -> Result<Option<TenantId>> {
        let (address, minute) = (from.to_string(), Timestamp::now().as_second().unsigned_abs() / 60);
        let mut db = self.backend.transaction(PAIRING_LOCK).await?;
        let sql = "SELECT attempts FROM pairing_attempts WHERE address = $1 AND minute = $2";
        if db.number(sql, args![address.as_str(), minute]).await?.unwrap_or(0) >= most_wrong {
            return Err(Error::TooOften(say::too_many_attempts()));
        }
        let sql = "SELECT tenant FROM pairing_codes WHERE code_hash = $1";
        if let Some(row) = db.rows(sql, args![&TokenHash::of(code)]).await?.first() {
            return Ok(Some(row.get::<&str>(0)?.parse()?));
        }
        db.rows("DELETE FROM pairing_attempts WHERE minute < $1", args![minute]).await?;
        let sql = "INSERT INTO pairing_attempts VALUES ($1, $2, 1)
            ON CONFLICT (address, minute) DO UPDATE SET attempts = pairing_attempts.attempts + 1";
        db.rows(sql, args![address.as_str(), minute]).await?;
        db.commit().await.map(|()| None)
    }

    async fn holder<T>(
        &self,
        sql: &'static str,
        token: &Token,
        read: fn(&Row) -> Result<T>,
    ) -> Result<Option<(TenantId, T)>> {
        let rows = self.connection().await?.rows(sql, args![&TokenHash::of(token)]).await?;
        rows.first().map(|row| Ok((row.get::<&str>(0)?.parse()?, read(row)?))).transpose()
    }
}

impl Writer {
    pub(crate) async fn withdraw_codes(&mut self) -> Result<()> {
        self.execute("DELETE FROM pairing_codes WHERE tenant = $1", args![]).await
    }

    /// Says how many codes are on offer now.
    pub(crate) async fn offer_code(&mut self, code: &Token, expires_at: Timestamp) -> Result<u64> {
        let now = self.now;
        self.execute("DELETE FROM pairing_codes WHERE tenant = $1 AND expires_at <= $2", args![now]).await?;
        self.execute(
            "INSERT INTO pairing_codes VALUES ($2, $1, $3)",
            args![&TokenHash::of(code), expires_at],
        )
        .await?;
        Ok(self.number("SELECT COUNT(*) FROM pairing_codes WHERE tenant = $1", args![]).await?.unwrap_or(0))
    }

    /// Whether the code was still good.
    pub(crate) async fn use_code(&mut self, code: &Token) -> Result<bool> {
        let sql = "DELETE FROM pairing_codes WHERE tenant = $1 AND code_hash = $2 AND expires_at > $3 RETURNING tenant";
        let arguments = args![&TokenHash::of(code), self.now];
        Ok(!self.rows(sql, arguments).await?.is_empty())
    }
}
