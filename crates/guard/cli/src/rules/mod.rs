//! `rules`: the built-in rules, and a check of the person's own.

mod lint;
mod list;
mod page;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Subcommand, ValueEnum};

#[derive(Debug, Subcommand)]
pub(crate) enum Rules {
    /// List every rule with its verdict
    List {
        /// How to print the rules
        #[arg(long, value_enum, ignore_case = true, default_value_t)]
        format: Format,
    },
    /// Check the policy files and run their rules' examples
    Lint {
        /// Check this file alone: as a project's if it is named .clawsentry.toml, else as your own
        file: Option<PathBuf>,
    },
}

#[derive(Debug, Clone, Copy, Default, ValueEnum)]
pub(crate) enum Format {
    #[default]
    Table,
    Json,
    /// The reference page, which no policy changes
    Markdown,
}

impl Rules {
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        match self {
            Self::List { format: Format::Table } => list::print_table(out)?,
            Self::List { format: Format::Json } => list::print_json(out)?,
            Self::List { format: Format::Markdown } => page::print(out)?,
            Self::Lint { file } => return lint::run(file.as_deref(), out),
        }
        Ok(ExitCode::SUCCESS)
    }
}
