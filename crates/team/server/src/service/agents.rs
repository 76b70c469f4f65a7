//! Agents' settings, memory and token use.

use jiff::SignedDuration;
use kingsentry_protocol::{Agent, MAX_TEXT_BYTES, Memory, StructuredReply};

use super::{App, Person};
use crate::api::{GetMemory, GetUsage, SaveAgent, SaveMemory, UsageReport};
use crate::error::{Error, Result, limit, require};
use crate::store::Profile;

const MAX_AGENTS: usize = 200;
const MAX_NAME_BYTES: usize = 100;
const MAX_SETTING_BYTES: usize = 200;
const MAX_INSTRUCTION_BYTES: usize = 64 << 10;
const MAX_SCHEMA_BYTES: usize = 64 << 10;
const MAX_USAGE_DAYS: u32 = 366;

pub(crate) async fn save(app: App, person: Person, call: SaveAgent) -> Result<Agent> {
    let agent = checked(call.agent)?;
    let mut db = app.store.write(&person.tenant).await?;
    let profile = if let Some(profile) = db.find_profile(&agent.id).await? {
        Profile { agent, ..profile }
    } else {
        let others = db.agents().await?;
        // Mentions ignore letter case, and so do some disks, where the two would share a home.
        if let Some(twin) =
            others.iter().find(|other| other.id.as_str().eq_ignore_ascii_case(agent.id.as_str()))
        {
            return Err(Error::Conflict(format!("there is already an agent `{}`", twin.id)));
        }
        if others.len() >= MAX_AGENTS {
            return Err(Error::Conflict(format!("there can be {MAX_AGENTS} agents at most")));
        }
        Profile::new(agent)
    };
    db.save_profile(&profile).await?;
    // It may have been disabled, with messages waiting.
    for device in db.devices().await? {
        db.nudge(&device.id);
    }
    db.commit().await?;
    Ok(profile.agent)
}

pub(crate) async fn memory(app: App, person: Person, call: GetMemory) -> Result<Memory> {
    Ok(app.store.read(&person.tenant).await?.profile(&call.agent).await?.memory)
}

pub(crate) async fn save_memory(app: App, person: Person, call: SaveMemory) -> Result<Memory> {
    limit("the memory", &call.memory.text, MAX_TEXT_BYTES)?;
    let mut db = app.store.write(&person.tenant).await?;
    let mut profile = db.profile(&call.agent).await?;
    if profile.memory.text != call.memory.text {
        if profile.memory.revision != call.memory.revision {
            return Err(Error::Conflict(
                "the memory has changed since you opened it; open it again".to_owned(),
            ));
        }
        profile.remember(call.memory.text);
        db.save_profile(&profile).await?;
        db.commit().await?;
    }
    Ok(profile.memory)
}

pub(crate) async fn usage(app: App, person: Person, call: GetUsage) -> Result<UsageReport> {
    let mut db = app.store.read(&person.tenant).await?;
    let first = db.now - SignedDuration::from_hours(24 * i64::from(call.days.clamp(1, MAX_USAGE_DAYS) - 1));
    Ok(UsageReport { days: db.usage_since(first).await? })
}

fn checked(agent: Agent) -> Result<Agent> {
    require("the agent's name", &agent.name, MAX_NAME_BYTES)?;
    limit("the instructions", &agent.instructions, MAX_INSTRUCTION_BYTES)?;
    agent.structured_reply.iter().try_for_each(check_contract)?;
    Ok(Agent {
        name: agent.name.trim().to_owned(),
        model: setting("the model", agent.model.as_deref())?,
        fast_model: setting("the small model", agent.fast_model.as_deref())?,
        reasoning_effort: setting("the reasoning effort", agent.reasoning_effort.as_deref())?,
        ..agent
    })
}

/// A blank one is unset. Others go on an engine's command line.
fn setting(what: &str, typed: Option<&str>) -> Result<Option<String>> {
    let Some(value) = typed.map(str::trim).filter(|value| !value.is_empty()) else { return Ok(None) };
    limit(what, value, MAX_SETTING_BYTES)?;
    if value.starts_with('-') || value.contains(char::is_control) {
        return Err(Error::Invalid(format!("{what} cannot start with `-` or hold a control character")));
    }
    Ok(Some(value.to_owned()))
}

fn check_contract(contract: &StructuredReply) -> Result<()> {
    limit("the reply's schema", &contract.output_schema.to_string(), MAX_SCHEMA_BYTES)?;
    let properties = contract.output_schema.get("properties");
    let is_missing = |field: &&String| properties.and_then(|properties| properties.get(field)).is_none();
    match [&contract.body_field].into_iter().chain(&contract.data_field).find(is_missing) {
        Some(field) => Err(Error::Invalid(format!("the reply's schema has no property `{field}`"))),
        None => Ok(()),
    }
}
