//! Agents, their token use and their schedules.

use jiff::Timestamp;
use kingsentry_messages::refusal as say;
use kingsentry_protocol::{Agent, AgentId, Memory, RequestId, Usage};
use serde::{Deserialize, Serialize};

use super::sql::{Row, args, json};
use super::{Reader, Topic, Writer};
use crate::api::{Change, DayUsage, ScheduledPrompt};
use crate::error::{Error, Result};
use crate::rules::backoff::{Backoff, EngineChoice};
use crate::rules::schedule::day;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct AgentState {
    pub(crate) agent: Agent,
    pub(crate) memory: Memory,
    /// The memory before its last change, to tell what a turn that began with that one has added.
    pub(crate) earlier_memory: String,
    #[serde(default, rename = "rest")]
    pub(crate) backoff: Option<Backoff>,
    /// The same for its fall-back engine.
    #[serde(default)]
    pub(crate) fallback_backoff: Option<Backoff>,
    /// No other agent can have these, since its folders on some computer may still go by one.
    #[serde(default)]
    pub(crate) former_ids: Vec<AgentId>,
}

impl AgentState {
    pub(crate) fn new(agent: Agent) -> Self {
        let agent = Agent { revision: Some(1), ..agent };
        Self {
            agent,
            memory: Memory::default(),
            earlier_memory: String::new(),
            backoff: None,
            fallback_backoff: None,
            former_ids: Vec::new(),
        }
    }

    pub(crate) fn backoff_of(&mut self, engine: EngineChoice) -> &mut Option<Backoff> {
        match engine {
            EngineChoice::Own => &mut self.backoff,
            EngineChoice::Fallback => &mut self.fallback_backoff,
        }
    }

    pub(crate) fn remember(&mut self, text: String) {
        self.earlier_memory = std::mem::replace(&mut self.memory.text, text);
        self.memory.revision += 1;
    }
}

impl Reader {
    pub(crate) async fn find_agent(&mut self, agent: &AgentId) -> Result<Option<AgentState>> {
        if !self.agents.contains_key(agent) {
            let sql = "SELECT body FROM agents WHERE tenant = $1 AND id = $2";
            let found = self.record(sql, args![agent]).await?;
            self.agents.extend(found.map(|stored| (agent.clone(), stored)));
        }
        Ok(self.agents.get(agent).cloned())
    }

    pub(crate) async fn agent(&mut self, agent: &AgentId) -> Result<AgentState> {
        self.find_agent(agent).await?.ok_or_else(|| Error::NotFound(say::agent(agent)))
    }

    pub(crate) async fn agent_states(&mut self) -> Result<Vec<AgentState>> {
        self.records("SELECT body FROM agents WHERE tenant = $1 ORDER BY id", args![]).await
    }

    pub(crate) async fn agents(&mut self) -> Result<Vec<Agent>> {
        Ok(self.agent_states().await?.into_iter().map(|stored| stored.agent).collect())
    }

    pub(crate) async fn spent_today(&mut self, agent: &AgentId) -> Result<u64> {
        let sql = "SELECT input + output FROM token_use WHERE tenant = $1 AND day = $2 AND agent = $3";
        let arguments = args![day(self.now).as_str(), agent];
        Ok(self.number(sql, arguments).await?.unwrap_or(0))
    }

    pub(crate) async fn usage_since(&mut self, first: Timestamp) -> Result<Vec<DayUsage>> {
        let sql = "SELECT day, agent, input, cached, output FROM token_use
            WHERE tenant = $1 AND day >= $2 ORDER BY day, agent";
        let read = |row: &Row| {
            let usage = Usage {
                input_tokens: row.number(2)?,
                cached_tokens: row.number(3)?,
                output_tokens: row.number(4)?,
            };
            Ok(DayUsage { day: row.get(0)?, agent: row.get::<&str>(1)?.parse()?, usage })
        };
        self.rows(sql, args![day(first).as_str()]).await?.iter().map(read).collect()
    }

    pub(crate) async fn schedules(&mut self) -> Result<Vec<ScheduledPrompt>> {
        self.records("SELECT body FROM agenda WHERE tenant = $1 ORDER BY id", args![]).await
    }
}

impl Writer {
    pub(crate) async fn save_agent(&mut self, stored: &AgentState) -> Result<()> {
        self.agents.insert(stored.agent.id.clone(), stored.clone());
        self.changes.push(Change::Agent { agent: Box::new(stored.agent.clone()) });
        let sql = "INSERT INTO agents VALUES ($1, $2, $3) ON CONFLICT (tenant, id) DO UPDATE SET body = $3";
        self.execute(sql, args![&stored.agent.id, json(stored)?]).await
    }

    /// Its token use stays in the reports.
    pub(crate) async fn remove_agent(&mut self, id: &AgentId) -> Result<()> {
        self.agents.remove(id);
        self.changes.push(Change::AgentRemoved { id: id.clone() });
        self.execute("DELETE FROM agents WHERE tenant = $1 AND id = $2", args![id]).await
    }

    /// A removed agent may have had the id `to`, so the days are added up.
    pub(crate) async fn move_usage(&mut self, from: &AgentId, to: &AgentId) -> Result<()> {
        let sql = "INSERT INTO token_use SELECT tenant, day, $3, input, cached, output FROM token_use
            WHERE tenant = $1 AND agent = $2 ON CONFLICT (tenant, day, agent) DO UPDATE
            SET input = token_use.input + excluded.input, cached = token_use.cached + excluded.cached,
                output = token_use.output + excluded.output";
        self.execute(sql, args![from, to]).await?;
        self.execute("DELETE FROM token_use WHERE tenant = $1 AND agent = $2", args![from]).await
    }

    pub(crate) async fn add_usage(&mut self, agent: &AgentId, usage: Usage) -> Result<()> {
        let sql =
            "INSERT INTO token_use VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (tenant, day, agent) DO UPDATE
            SET input = token_use.input + $4, cached = token_use.cached + $5, output = token_use.output + $6";
        // So that an absurd report cannot make the sum overflow.
        let [input, cached, output] = [usage.input_tokens, usage.cached_tokens, usage.output_tokens]
            .map(|tokens| tokens.min(u32::MAX.into()));
        let arguments = args![day(self.now).as_str(), agent, input, cached, output];
        self.execute(sql, arguments).await
    }

    pub(crate) async fn save_schedule(&mut self, item: &ScheduledPrompt) -> Result<()> {
        self.changes.push(Change::Schedule { item: Box::new(item.clone()) });
        self.topics.insert(Topic::clock());
        let sql = "INSERT INTO agenda VALUES ($1, $2, $3, $4)
            ON CONFLICT (tenant, id) DO UPDATE SET next_at = $3, body = $4";
        self.execute(sql, args![&item.id, item.next_at, json(item)?]).await
    }

    pub(crate) async fn remove_schedule(&mut self, id: &RequestId) -> Result<()> {
        self.changes.push(Change::ScheduleRemoved { id: id.clone() });
        self.execute("DELETE FROM agenda WHERE tenant = $1 AND id = $2", args![id]).await
    }
}
