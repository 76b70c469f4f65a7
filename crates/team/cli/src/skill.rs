//! `king-ai skill`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail, ensure};
use clap::{Args, Subcommand};
use kingsentry_computer::skills::{Learned, LearnedError, PackError, SkillName, roots_in_pack};
use kingsentry_computer::{Home, turn_agent, variables};
use kingsentry_messages::team_cli as say;
use kingsentry_protocol::AgentId;

use crate::output::{self, line};
use crate::{USAGE, lifetime};

/// Where a pack is looked for when the current folder is none.
const PACK_NEXT_DOOR: &str = "../skills";

#[derive(Debug, Args)]
pub(crate) struct Skill {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Debug, Subcommand)]
enum Verb {
    /// Keep a procedure as a skill, or replace one. The agent has it from its next turn on
    #[command(override_usage = "king-ai skill save [OPTIONS] <NAME> <TEXT|--file <FILE>|--stdin>")]
    Save {
        name: SkillName,
        #[command(flatten)]
        text: Text,
        /// When to use it [default: the text's own, or its first line]
        #[arg(long)]
        description: Option<String>,
        #[command(flatten)]
        owner: Owner,
    },
    /// List the agent's own skills
    List(Owner),
    /// Print one of the agent's own skills
    Show {
        name: SkillName,
        #[command(flatten)]
        owner: Owner,
    },
    /// Remove one of the agent's own skills
    Remove {
        name: SkillName,
        #[command(flatten)]
        owner: Owner,
    },
    /// Find the skills in a checked-out pack, and print the line that shares them, for `eval`
    Env {
        /// The pack [default: the current folder, or else ../skills]
        path: Option<PathBuf>,
    },
}

#[derive(Debug, Args)]
struct Owner {
    /// Whose skills, outside a turn
    #[arg(long)]
    agent: Option<AgentId>,
}

#[derive(Debug, Args)]
#[group(required = true, multiple = false)]
struct Text {
    /// The instructions, in Markdown
    #[arg(value_name = "TEXT", allow_hyphen_values = true, value_parser = not_an_option)]
    given: Option<String>,
    /// Take the text from a file
    #[arg(long)]
    file: Option<PathBuf>,
    /// Take the text from standard input
    #[arg(long)]
    stdin: bool,
}

impl Skill {
    pub(crate) async fn run(self) -> Result<ExitCode> {
        let Err(error) = tokio::task::spawn_blocking(|| self.verb.run()).await? else {
            return Ok(ExitCode::SUCCESS);
        };
        if matches!(error.downcast_ref(), None | Some(LearnedError::Io(_))) {
            return Err(error);
        }
        output::warn(error);
        Ok(USAGE.into())
    }
}

impl Verb {
    fn run(self) -> Result<()> {
        match self {
            Self::Save { name, text, description, owner } => {
                owner.skills()?.save(&name, description.as_deref(), &text.read()?)?;
                line(say::skill_saved(&name))?;
            }
            Self::List(owner) => {
                let skills = owner.skills()?.list()?;
                if skills.is_empty() {
                    line(say::no_skills())?;
                }
                for (name, description) in skills {
                    line(format_args!("{name}: {description}"))?;
                }
            }
            Self::Show { name, owner } => output::print(&owner.skills()?.show(&name)?)?,
            Self::Remove { name, owner } => {
                owner.skills()?.remove(&name)?;
                line(say::removed_item(&name))?;
            }
            Self::Env { path } => {
                let roots = path.as_deref().map_or_else(roots_nearby, roots_in_pack)?.join(":");
                line(format_args!("export {}='{}'", variables::SHARED_SKILLS, roots.replace('\'', r"'\''")))?;
            }
        }
        Ok(())
    }
}

impl Owner {
    /// Inside a turn the seat says whose they are.
    fn skills(self) -> Result<Learned> {
        let home = Home::from_environment()?;
        if !lifetime::is_agent() {
            let agent = self.agent.context(say::whose_skills())?;
            return Ok(Learned::of(&home.create()?, &agent)?);
        }
        let Some(caller) = turn_agent(&home)? else { bail!("no turn is running") };
        ensure!(self.agent.is_none_or(|agent| agent == caller), "an agent keeps only its own skills");
        Ok(Learned::of(&home, &caller)?)
    }
}

impl Text {
    fn read(self) -> Result<String> {
        match (self.given, self.file) {
            (Some(text), _) => Ok(text),
            (None, Some(path)) => {
                read_text(File::open(&path).with_context(|| say::cannot_read(path.display()))?)
            }
            (None, None) => read_text(io::stdin()),
        }
    }
}

/// A skill may start with `---` or a list. A mistyped option must not take a skill's place.
fn not_an_option(text: &str) -> Result<String> {
    ensure!(!text.starts_with('-') || text.contains(char::is_whitespace), "there is no such option");
    Ok(text.to_owned())
}

fn read_text(source: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    source.take(Learned::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= Learned::MAX_BYTES, LearnedError::TooLong);
    String::from_utf8(bytes).context(say::not_utf8())
}

fn roots_nearby() -> Result<Vec<String>, PackError> {
    roots_in_pack(Path::new(".")).or_else(|error| roots_in_pack(Path::new(PACK_NEXT_DOOR)).or(Err(error)))
}
