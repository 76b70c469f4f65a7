//! `learned-skills/<agent>/<name>/SKILL.md`: what an agent has written down for itself.
//!
//! Engines act on parts of a skill with no tool call for the guard to judge: hooks in its front
//! matter, commands after `!`, files after `@`. An agent's own skill is kept free of them.

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::str::FromStr;
use std::{fmt, fs};

use kingsentry_engines::without_command_or_files;
use kingsentry_files::replace;
use kingsentry_messages::computer as say;
use kingsentry_protocol::AgentId;

use super::catalogue::is_skill;
use super::document::{self, DOCUMENT, Document, MAX_DESCRIPTION_CHARACTERS};
use super::{entries_if_any, name_of};
use crate::{Home, variables};

const MAX_NAME_LENGTH: usize = 49;
/// Claude Code runs what follows these as it loads a skill.
const COMMAND_MARKS: [&str; 2] = ["!`", "```!"];

#[derive(Debug, thiserror::Error)]
pub enum LearnedError {
    #[error("{}", say::bad_skill_name(MAX_NAME_LENGTH))]
    BadName,
    #[error("{}", say::no_instructions())]
    Empty,
    #[error("{}", say::skill_too_long(Learned::MAX_BYTES >> 10))]
    TooLong,
    #[error("{}", say::description_too_long(MAX_DESCRIPTION_CHARACTERS))]
    LongDescription,
    #[error("{}", say::too_many_learned(.0, variables::MAX_LEARNED_SKILLS))]
    TooMany(usize),
    #[error("{}", say::runs_unguarded(.0))]
    Command(&'static str),
    #[error("{}", say::no_such_skill(.0))]
    Unknown(SkillName),
    #[error("{}", say::cannot_use_skills(.0))]
    Io(#[from] io::Error),
}

/// In lower case, and safe as a folder's name.
#[derive(Debug, Clone)]
pub struct SkillName(String);

impl FromStr for SkillName {
    type Err = LearnedError;

    fn from_str(name: &str) -> Result<Self, LearnedError> {
        let is_slug = name.len() <= MAX_NAME_LENGTH
            && name.starts_with(|first: char| first.is_ascii_alphanumeric())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        is_slug.then(|| Self(name.to_ascii_lowercase())).ok_or(LearnedError::BadName)
    }
}

impl fmt::Display for SkillName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

#[derive(Debug)]
pub struct Learned {
    folder: PathBuf,
    agent_home: PathBuf,
    pub(super) most: usize,
}

impl Learned {
    pub const MAX_BYTES: usize = 16 << 10;

    pub(super) fn within(home: &Home, agent: &AgentId, most: usize) -> Self {
        Self { folder: home.join("learned-skills").join(agent.as_str()), agent_home: home.agent(agent), most }
    }

    /// Adds a skill or replaces it. Of a front matter in `text`, only the description is kept.
    pub fn save(&self, name: &SkillName, description: Option<&str>, text: &str) -> Result<(), LearnedError> {
        let text = self.checked(description, text)?.completed(&name.0);
        let folder = self.folder.join(&name.0);
        if !is_skill(&folder) && self.folders()?.len() >= self.most {
            return Err(LearnedError::TooMany(self.most));
        }
        Ok(replace::durably(&folder.join(DOCUMENT), text.as_bytes())?)
    }

    /// Each skill's name and description.
    pub fn list(&self) -> Result<Vec<(String, String)>, LearnedError> {
        let describe = |folder: &PathBuf| {
            let text = fs::read_to_string(document::find(folder).ok_or(ErrorKind::NotFound)?)?;
            io::Result::Ok((name_of(folder), Document::parse(&text).description()))
        };
        Ok(self.folders()?.iter().map(describe).collect::<Result<_, _>>()?)
    }

    pub fn show(&self, name: &SkillName) -> Result<String, LearnedError> {
        Ok(fs::read_to_string(self.document(name)?)?)
    }

    pub fn remove(&self, name: &SkillName) -> Result<(), LearnedError> {
        fs::remove_file(self.document(name)?)?;
        // Whatever a person has put beside the document stays.
        let _ = fs::remove_dir(self.folder.join(&name.0));
        Ok(())
    }

    pub(super) fn folders(&self) -> io::Result<Vec<PathBuf>> {
        Ok(entries_if_any(&self.folder)?.into_iter().filter(|folder| is_skill(folder)).collect())
    }

    fn document(&self, name: &SkillName) -> Result<PathBuf, LearnedError> {
        document::find(&self.folder.join(&name.0)).ok_or_else(|| LearnedError::Unknown(name.clone()))
    }

    fn checked(&self, description: Option<&str>, text: &str) -> Result<Document, LearnedError> {
        if text.len() > Self::MAX_BYTES {
            return Err(LearnedError::TooLong);
        }
        let given = Document::parse(text);
        let description = description.filter(|text| !text.trim().is_empty());
        let description = description.map_or_else(|| given.description(), str::to_owned);
        // Engines end the front matter at the first three dashes, wherever they stand.
        let description = description.split_whitespace().collect::<Vec<_>>().join(" ").replace("---", "—");
        if description.chars().count() > MAX_DESCRIPTION_CHARACTERS {
            return Err(LearnedError::LongDescription);
        }
        let body = given.body.trim();
        if body.is_empty() {
            return Err(LearnedError::Empty);
        }
        if let Some(mark) = COMMAND_MARKS.into_iter().find(|mark| has_command(body, mark)) {
            return Err(LearnedError::Command(mark));
        }
        Ok(Document::described(without_command_or_files(body, &self.agent_home) + "\n", &description))
    }
}

/// In code such as `` `println!` `` the mark ends a word, and starts no command.
fn has_command(text: &str, mark: &str) -> bool {
    let ends_word = |before: &str| mark.starts_with('!') && before.ends_with(char::is_alphanumeric);
    text.match_indices(mark).any(|(at, _)| !text.get(..at).is_some_and(ends_word))
}
