//! Agents' settings, memory and token use.

use std::collections::HashMap;

use boon::{Compiler, Schemas, SchemeUrlLoader};
use jiff::SignedDuration;
use kingsentry_messages::{Message, refusal as say};
use kingsentry_protocol::{Agent, MAX_TEXT_BYTES, Memory, Poll, StructuredReply};
use serde_json::Value;

use super::{App, Person, chat, roster};
use crate::api::{Budget, BudgetState, GetMemory, GetUsage, SaveAgent, SaveMemory, UsageReport};
use crate::error::{Error, Result, limit, require};
use crate::rules::schedule::day;
use crate::store::{AgentState, ComputerState};

const MAX_AGENTS: usize = 200;
const MAX_NAME_BYTES: usize = 100;
const MAX_SETTING_BYTES: usize = 200;
const MAX_INSTRUCTION_BYTES: usize = 64 << 10;
const MAX_SCHEMA_BYTES: usize = 64 << 10;
const MAX_USAGE_DAYS: u32 = 366;

pub(crate) async fn save(app: App, person: Person, call: SaveAgent) -> Result<Agent> {
    let agent = checked(call.agent)?;
    let mut db = app.store.write(&person.tenant).await?;
    let stored = if let Some(stored) = db.find_agent(&agent.id).await? {
        let (edited, current) = (agent.revision, stored.agent.revision);
        // A resend changes nothing, and is no conflict.
        let is_same = stored.agent == Agent { revision: current, ..agent.clone() };
        if !is_same && edited.is_some() && edited != current {
            return Err(Error::Conflict(say::agent_changed(&agent.id)));
        }
        let revision = Some(current.unwrap_or(0) + u64::from(!is_same));
        // It may have another engine now, so any back-off ends.
        AgentState { agent: Agent { revision, ..agent }, backoff: None, fallback_backoff: None, ..stored }
    } else {
        if agent.revision.is_some_and(|edited| edited > 0) {
            return Err(Error::Conflict(say::agent_gone(&agent.id)));
        }
        let others = db.agent_states().await?;
        roster::check_free(&agent.id, &others)?;
        if others.len() >= MAX_AGENTS {
            return Err(Error::Conflict(say::too_many_agents(MAX_AGENTS)));
        }
        AgentState::new(agent)
    };
    db.save_agent(&stored).await?;
    // It may have been disabled or out of tokens, with messages waiting.
    for computer in db.computers().await? {
        db.nudge(&computer.id);
    }
    db.commit().await?;
    Ok(stored.agent)
}

pub(crate) async fn memory(app: App, person: Person, call: GetMemory) -> Result<Memory> {
    Ok(app.store.read(&person.tenant).await?.agent(&call.agent).await?.memory)
}

pub(crate) async fn save_memory(app: App, person: Person, call: SaveMemory) -> Result<Memory> {
    limit(say::memory(), &call.memory.text, MAX_TEXT_BYTES)?;
    let mut db = app.store.write(&person.tenant).await?;
    let mut stored = db.agent(&call.agent).await?;
    if stored.memory.text != call.memory.text {
        if stored.memory.revision != call.memory.revision {
            return Err(Error::Conflict(say::memory_changed()));
        }
        stored.remember(call.memory.text);
        db.save_agent(&stored).await?;
        db.commit().await?;
    }
    Ok(stored.memory)
}

pub(crate) async fn usage(app: App, person: Person, call: GetUsage) -> Result<UsageReport> {
    let mut db = app.store.read(&person.tenant).await?;
    let first = db.now - SignedDuration::from_hours(24 * i64::from(call.days.clamp(1, MAX_USAGE_DAYS) - 1));
    let (mut agents, mut days) = (db.agents().await?, db.usage_since(first).await?);
    if let Some(name) = &call.agent {
        let wanted = chat::agent_named(&mut db, name).await?;
        agents.retain(|agent| agent.id == wanted);
        days.retain(|used| used.agent == wanted);
    }

    let (today, computers) = (day(db.now), db.computers().await?);
    let spent_today: HashMap<_, _> =
        days.iter().filter(|used| used.day == today).map(|used| (&used.agent, used.usage.spent())).collect();
    let budgets = agents
        .iter()
        .flat_map(|agent| budgets_of(agent, spent_today.get(&agent.id).copied().unwrap_or(0), &computers))
        .collect();
    Ok(UsageReport { since: day(first), today, days, budgets })
}

fn budgets_of(agent: &Agent, spent: u64, computers: &[ComputerState]) -> Vec<Budget> {
    let budget = |computer, limit| Budget {
        agent: agent.id.clone(),
        computer,
        limit,
        spent,
        state: BudgetState::of(spent, limit),
    };
    if let Some(own) = agent.token_budget {
        return vec![budget(None, own)];
    }
    let paired = computers.iter().filter(|computer| !computer.revoked);
    paired
        .filter_map(|computer| Some(budget(Some(computer.name().to_owned()), computer.status.token_budget?)))
        .collect()
}

fn checked(agent: Agent) -> Result<Agent> {
    require(say::agent_name(), &agent.name, MAX_NAME_BYTES)?;
    limit(say::instructions(), &agent.instructions, MAX_INSTRUCTION_BYTES)?;
    if !(1..=Poll::USUAL_CAPACITY).contains(&agent.conversation_limit()) {
        return Err(Error::Invalid(say::parallel_conversations(Poll::USUAL_CAPACITY)));
    }
    agent.structured_reply.iter().try_for_each(check_contract)?;
    Ok(Agent {
        name: agent.name.trim().to_owned(),
        model: setting(&say::model(), agent.model.as_deref())?,
        fast_model: setting(&say::small_model(), agent.fast_model.as_deref())?,
        reasoning_effort: setting(&say::reasoning_effort(), agent.reasoning_effort.as_deref())?,
        ..agent
    })
}

/// A blank one is unset. Others go on an engine's command line.
fn setting(what: &Message, typed: Option<&str>) -> Result<Option<String>> {
    let Some(value) = typed.map(str::trim).filter(|value| !value.is_empty()) else { return Ok(None) };
    limit(what.clone(), value, MAX_SETTING_BYTES)?;
    if value.starts_with('-') || value.contains(char::is_control) {
        return Err(Error::Invalid(say::bad_setting(what)));
    }
    Ok(Some(value.to_owned()))
}

/// Refuses a contract under which every turn would fail.
fn check_contract(contract: &StructuredReply) -> Result<()> {
    let StructuredReply { output_schema, body_field, data_field, .. } = contract;
    limit(say::schema(), &output_schema.to_string(), MAX_SCHEMA_BYTES)?;
    compile(output_schema)?;

    let property = |field: &String| {
        let found = output_schema.get("properties").and_then(|properties| properties.get(field));
        found.ok_or_else(|| Error::Invalid(say::no_property(field)))
    };
    data_field.as_ref().map(property).transpose()?;
    match property(body_field)?.get("type").and_then(Value::as_str) {
        None | Some("string") => Ok(()),
        Some(other) => Err(Error::Invalid(say::body_type(body_field, other))),
    }
}

fn compile(schema: &Value) -> Result<()> {
    const LOCATION: &str = "urn:reply";
    let mut compiler = Compiler::new();
    // The default loader reads files.
    compiler.use_loader(Box::new(SchemeUrlLoader::new()));
    let invalid = |error| Error::Invalid(say::invalid_schema(format!("{error:#}")));
    compiler.add_resource(LOCATION, schema.clone()).map_err(invalid)?;
    compiler.compile(LOCATION, &mut Schemas::new()).map(drop).map_err(invalid)
}
