//! Runs, their events and their cards.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use kingsentry_messages::refusal as say;
use kingsentry_protocol::{CardId, ComputerId, ConversationId, RunId, Token};

use super::sql::{args, json};
use super::{Reader, TokenHash, Writer};
use crate::api::{Card, Change, Run, RunEvent};
use crate::error::{Error, Result};
use crate::rules::lease::Lease;

/// The runs that began after messages `$3` to `$4`, and the one before, which may have written some.
macro_rules! runs_around {
    () => {
        "FROM runs WHERE tenant = $1 AND conversation = $2 AND after_message <= $4 AND after_message >= COALESCE(
            (SELECT MAX(after_message) FROM runs WHERE tenant = $1 AND conversation = $2 AND after_message < $3), 0)"
    };
}

impl Reader {
    pub(crate) async fn find_lease(&mut self, run: &RunId) -> Result<Option<Lease>> {
        self.record("SELECT body FROM runs WHERE tenant = $1 AND id = $2", args![run]).await
    }

    pub(crate) async fn lease(&mut self, run: &RunId) -> Result<Lease> {
        self.find_lease(run).await?.ok_or_else(|| Error::NotFound(say::run(run)))
    }

    pub(crate) async fn leases_of(&mut self, computer: &ComputerId) -> Result<Vec<Lease>> {
        self.records("SELECT body FROM runs WHERE tenant = $1 AND running_on = $2", args![computer]).await
    }

    /// With their cards, and the oldest first.
    pub(crate) async fn runs_around(
        &mut self,
        conversation: &ConversationId,
        messages: RangeInclusive<u64>,
    ) -> Result<(Vec<Run>, Vec<Card>)> {
        let arguments = || args![conversation, *messages.start(), *messages.end()];
        let leases: Vec<Lease> = self.records(concat!("SELECT body ", runs_around!()), arguments()).await?;
        let mut runs: Vec<_> = leases.into_iter().map(|lease| lease.run).collect();
        runs.sort_by_key(|run| run.started_at);

        let sql =
            concat!("SELECT body FROM cards WHERE tenant = $1 AND run IN (SELECT id ", runs_around!(), ")");
        let mut cards: Vec<Card> = self.records(sql, arguments()).await?;
        cards.sort_by_key(|card| card.asked_at);
        Ok((runs, cards))
    }

    pub(crate) async fn run_events(&mut self, run: &RunId, first: u64, limit: u64) -> Result<Vec<RunEvent>> {
        let sql = "SELECT body FROM run_events WHERE tenant = $1 AND run = $2 AND number >= $3 ORDER BY number LIMIT $4";
        self.records(sql, args![run, first, limit]).await
    }

    pub(crate) async fn card(&mut self, id: &CardId) -> Result<Card> {
        let card = self.record("SELECT body FROM cards WHERE tenant = $1 AND id = $2", args![id]).await?;
        card.ok_or_else(|| Error::NotFound(say::card(id)))
    }

    pub(crate) async fn cards_of(&mut self, run: &RunId) -> Result<Vec<Card>> {
        self.records("SELECT body FROM cards WHERE tenant = $1 AND run = $2", args![run]).await
    }

    pub(crate) async fn open_cards(&mut self) -> Result<Vec<Card>> {
        let now = self.now;
        self.records(
            "SELECT body FROM cards WHERE tenant = $1 AND open_until > $2 ORDER BY open_until",
            args![now],
        )
        .await
    }
}

impl Writer {
    /// Stores a new lease, or gives one that is handed over again its token.
    pub(crate) async fn grant_lease(&mut self, lease: &Lease, token: &Token) -> Result<()> {
        let run = &lease.run;
        self.changes.push(Change::Run { run: Box::new(run.clone()) });
        let sql = "INSERT INTO runs VALUES ($1, $2, $3, $4, $5, $6, $7)
            ON CONFLICT (tenant, id) DO UPDATE SET token_hash = $6, body = $7";
        let hash = TokenHash::of(token);
        self.execute(
            sql,
            args![&run.id, &run.conversation, run.after_message, &run.computer, &hash, json(lease)?],
        )
        .await
    }

    pub(crate) async fn save_lease(&mut self, lease: &Lease) -> Result<()> {
        self.changes.push(Change::Run { run: Box::new(lease.run.clone()) });
        self.save_lease_quietly(lease).await
    }

    /// For a change that no page shows.
    pub(crate) async fn save_lease_quietly(&mut self, lease: &Lease) -> Result<()> {
        let running_on = lease.is_live().then_some(&lease.run.computer);
        let sql = "UPDATE runs SET running_on = $3, body = $4 WHERE tenant = $1 AND id = $2";
        self.execute(sql, args![&lease.run.id, running_on, json(lease)?]).await
    }

    pub(crate) async fn add_run_events(&mut self, run: &Run, events: Vec<RunEvent>) -> Result<()> {
        if events.is_empty() {
            return Ok(());
        }
        let mut by_number = BTreeMap::new();
        for event in &events {
            by_number.insert(event.number, serde_json::to_string(event).map_err(Error::Record)?);
        }
        let sql = self.db.dialect(
            "INSERT INTO run_events SELECT $1, $2, CAST(key AS BIGINT), value FROM json_each($3)",
            "INSERT INTO run_events SELECT $1, $2, CAST(key AS BIGINT), value FROM json_each_text($3::json)",
        );
        self.execute(sql, args![&run.id, json(&by_number)?]).await?;
        let (conversation, agent) = (run.conversation.clone(), run.agent.clone());
        self.changes.push(Change::RunEvents { conversation, run: run.id.clone(), agent, events });
        Ok(())
    }

    pub(crate) async fn save_card(&mut self, card: &Card) -> Result<()> {
        self.changes.push(Change::Card { card: Box::new(card.clone()) });
        let open_until = card.settled.is_none().then_some(card.ask.expires_at);
        let sql = "INSERT INTO cards VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (tenant, id) DO UPDATE SET run = $3, open_until = $4, body = $5";
        self.execute(sql, args![&card.id, &card.run, open_until, json(card)?]).await
    }
}
