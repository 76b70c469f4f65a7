//! A tenant's people, and a count of what it has going on.

use std::ops::AddAssign;

use jiff::Timestamp;
use kingsentry_protocol::{TenantId, Token};

use super::sql::{Row, args};
use super::{Reader, Store, TokenHash, Writer};
use crate::api::{Member, Membership};
use crate::error::Result;

/// Each number is found without reading any history.
#[derive(Debug, Default)]
pub(crate) struct Census {
    pub(crate) people: u64,
    pub(crate) computers_online: u64,
    pub(crate) turns_running: u64,
    pub(crate) conversations_waiting: u64,
    pub(crate) cards_open: u64,
}

impl AddAssign for Census {
    fn add_assign(&mut self, more: Self) {
        self.people += more.people;
        self.computers_online += more.computers_online;
        self.turns_running += more.turns_running;
        self.conversations_waiting += more.conversations_waiting;
        self.cards_open += more.cards_open;
    }
}

impl Store {
    pub(crate) async fn tenants(&self) -> Result<Vec<TenantId>> {
        let rows = self.connection().await?.rows("SELECT DISTINCT tenant FROM logins", args![]).await?;
        let mut tenants =
            rows.iter().map(|row| Ok(row.get::<&str>(0)?.parse()?)).collect::<Result<Vec<_>>>()?;
        tenants.sort();
        Ok(tenants)
    }
}

impl Reader {
    /// The owner first, and revoked people last.
    pub(crate) async fn members(&mut self) -> Result<Vec<Member>> {
        let rows = self.rows("SELECT person, standing, since FROM logins WHERE tenant = $1", args![]).await?;
        let mut members = rows.iter().map(member).collect::<Result<Vec<_>>>()?;
        members.sort_by_cached_key(|member| (member.standing as u8, member.name.to_lowercase()));
        Ok(members)
    }

    pub(crate) async fn logs_in_with(&mut self, person: &str, token: &Token) -> Result<bool> {
        let sql = "SELECT person FROM logins WHERE tenant = $1 AND person = $2 AND token_hash = $3";
        Ok(!self.rows(sql, args![person, &TokenHash::of(token)]).await?.is_empty())
    }

    pub(crate) async fn census(&mut self) -> Result<Census> {
        let sql = "SELECT
            (SELECT COUNT(*) FROM logins WHERE tenant = $1 AND standing <> 'revoked'),
            (SELECT COUNT(*) FROM computers WHERE tenant = $1 AND lease_until > $2),
            (SELECT COUNT(*) FROM runs WHERE tenant = $1 AND running_on > ''),
            (SELECT COUNT(*) FROM conversations WHERE tenant = $1 AND waiting_since IS NOT NULL
                AND computer IN (SELECT id FROM computers WHERE tenant = $1)),
            (SELECT COUNT(*) FROM cards WHERE tenant = $1 AND open_until > $2)";
        let arguments = args![self.now];
        let rows = self.rows(sql, arguments).await?;
        let Some(row) = rows.first() else { return Ok(Census::default()) };
        Ok(Census {
            people: row.number(0)?,
            computers_online: row.number(1)?,
            turns_running: row.number(2)?,
            conversations_waiting: row.number(3)?,
            cards_open: row.number(4)?,
        })
    }
}

impl Writer {
    pub(crate) async fn save_login(
        &mut self,
        person: &str,
        standing: Membership,
        token: &Token,
    ) -> Result<()> {
        let sql = "INSERT INTO logins VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (tenant, person) DO UPDATE SET token_hash = $3, standing = $4, since = $5";
        let arguments = args![person, &TokenHash::of(token), standing.as_str(), self.now];
        self.execute(sql, arguments).await
    }
}

fn member(row: &Row) -> Result<Member> {
    let standing = match row.get(1)? {
        "owner" => Membership::Owner,
        "member" => Membership::Member,
        _ => Membership::Revoked,
    };
    let since = row.get::<Option<i64>>(2)?.and_then(|since| Timestamp::from_millisecond(since).ok());
    Ok(Member { name: row.get(0)?, standing, since })
}
