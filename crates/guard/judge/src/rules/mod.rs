//! The built-in rules. Each one documents itself, and a test runs its examples.

pub(crate) mod database;
pub(crate) mod download;
pub(crate) mod files;
pub(crate) mod git;
pub(crate) mod guard;
pub(crate) mod infra;
pub(crate) mod persistence;
pub(crate) mod publish;
pub(crate) mod remote;
pub(crate) mod sandbox;
pub(crate) mod secret;
pub(crate) mod session;
pub(crate) mod system;
pub(crate) mod text;

use std::hash::{Hash, Hasher};

use kingsentry_messages::Message;

use crate::Risk;

#[derive(Debug)]
pub struct Rule {
    /// `family.name`
    pub id: &'static str,
    pub risk: Risk,
    pub danger: &'static str,
    pub safer: fn() -> Message,
    pub stop: &'static [Example],
    pub spare: &'static [Example],
}

/// A call in the sample project of the tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Example {
    Shell(&'static str),
    Prompt(&'static str),
    Fetch(&'static str),
    Output(&'static str),
    /// A command, in a session whose tool output has planted instructions.
    UnderCaution(&'static str),
    /// A command, in a session that has read this outside text.
    AfterReading(&'static str, &'static str),
    /// The second command, after the first was refused.
    AfterRefusal(&'static str, &'static str),
    /// A line of a policy file, and a command under that policy.
    WithPolicy(&'static str, &'static str),
    /// A command on a host whose agent can go on typing into it.
    Interactive(&'static str),
    BackgroundSubagent,
    /// A command, when no checkpoint can be taken.
    WithoutCheckpoint(&'static str),
}

impl Rule {
    pub fn family(&self) -> &'static str {
        self.id.split('.').next().unwrap_or(self.id)
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Rule {}

impl Hash for Rule {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

pub fn all_rules() -> impl Iterator<Item = &'static Rule> {
    [
        files::ALL,
        git::ALL,
        secret::ALL,
        download::ALL,
        remote::ALL,
        database::ALL,
        infra::ALL,
        publish::ALL,
        system::ALL,
        persistence::ALL,
        guard::ALL,
        sandbox::ALL,
        session::ALL,
        text::ALL,
    ]
    .into_iter()
    .flatten()
    .copied()
}
