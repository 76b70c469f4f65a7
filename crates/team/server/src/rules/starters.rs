//! The agents that every tenant starts with.

use kingsentry_protocol::{Agent, Role};

use super::coach;
use crate::error::Result;

pub(crate) const DEFAULT_AGENT: &str = "dev";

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

/// Those who work on software.
pub(crate) fn team() -> Result<Vec<Agent>> {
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
        disabled: false,
    })
}
