//! Completion scripts and man pages, made from the command line's own description.

use std::fs;
use std::io::{self, Write as _};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::{Command, Subcommand};
use clap_complete::Shell;

#[derive(Debug, Subcommand)]
pub(crate) enum Reference {
    /// Print a completion script for a shell
    Completions { shell: Shell },
    /// Write the man pages to a folder
    Manual { folder: PathBuf },
}

impl Reference {
    pub(crate) fn write(self, mut program: Command) -> Result<ExitCode> {
        match self {
            Self::Completions { shell } => {
                // The generator panics if a write fails, and a buffer never does.
                let (name, mut script) = (program.get_name().to_owned(), Vec::new());
                clap_complete::generate(shell, &mut program, name, &mut script);
                io::stdout().write_all(&script)?;
            }
            Self::Manual { folder } => fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(program, &folder))
                .with_context(|| format!("cannot write to {}", folder.display()))?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
