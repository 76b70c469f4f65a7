//! The agents that every tenant starts with.

use kingsentry_protocol::{Agent, Role};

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

pub(crate) fn team() -> Result<Vec<Agent>> {
    let agent = |(id, name, role, instructions): (&str, &str, Role, &str)| {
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
    };
    TEAM.into_iter().map(agent).collect()
}
