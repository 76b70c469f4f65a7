//! The agents that every tenant starts with.

use kingsentry_messages::refusal as say;
use kingsentry_protocol::{Agent, AgentId, Role};

use super::coach;
use crate::error::{Error, Result};

const DEFAULT_AGENT: &str = "dev";

/// The planner is first, because the first of a team leads it.
const TEAM: [(&str, &str, Role, &str); 3] = [
    (
        "planner",
        "Planner",
        Role::Planner,
        "You turn a request into a few small tasks, each with an owner, a reviewer and a way to tell that it is \
         done. You do not change files. When the tasks are done, tell the person briefly what changed.",
    ),
    (
        DEFAULT_AGENT,
        "Developer",
        Role::Builder,
        "You do what is asked in the workspace: read the code first, make the change, and run the project's \
         checks. Say briefly what you changed and what you could not verify.",
    ),
    (
        "reviewer",
        "Reviewer",
        Role::Reviewer,
        "You review tasks: read the change and run the project's checks. Approve what does the job. Otherwise \
         reject it, saying exactly what is wrong. You do not change files.",
    ),
];

pub(crate) fn agents() -> Result<Vec<Agent>> {
    Ok(team()?.into_iter().chain([coach::agent()?]).collect())
}

/// `dev`, or if that is gone the first developer, or else any agent. The coach comes last.
pub(crate) fn default_agent(agents: &[Agent]) -> Result<AgentId> {
    let rank = |agent: &&Agent| {
        (agent.id.as_str() != DEFAULT_AGENT, agent.id.as_str() == coach::AGENT, agent.role != Role::Builder)
    };
    agents
        .iter()
        .min_by_key(rank)
        .map(|agent| agent.id.clone())
        .ok_or_else(|| Error::NotFound(say::any_agent()))
}

/// The planner, the default agent and the reviewer, as far as there are such.
pub(crate) fn default_team(agents: &[Agent]) -> Result<Vec<AgentId>> {
    let developer = default_agent(agents)?;
    let with = |role: Role| {
        let others = agents.iter().filter(|agent| agent.role == role && agent.id != developer);
        others.min_by_key(|agent| agent.id.as_str() != role.name()).map(|agent| agent.id.clone())
    };
    Ok([with(Role::Planner), Some(developer.clone()), with(Role::Reviewer)].into_iter().flatten().collect())
}

/// Those who work on software.
fn team() -> Result<Vec<Agent>> {
    TEAM.into_iter().map(|(id, name, role, instructions)| agent(id, name, role, instructions)).collect()
}

/// With the computer's own engine and model.
pub(super) fn agent(id: &str, name: &str, role: Role, instructions: &str) -> Result<Agent> {
    Ok(Agent {
        id: id.parse()?,
        name: name.to_owned(),
        role,
        instructions: instructions.to_owned(),
        engine: None,
        model: None,
        fast_model: None,
        reasoning_effort: None,
        structured_reply: None,
        token_budget: None,
        max_conversations: None,
        fallback_engine: None,
        disabled: false,
        revision: None,
    })
}
