//! Where a command is run, which is where its work goes.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use clap::Args;
use kingsentry_computer::{Home, Pairing, host_name};
use kingsentry_messages::team_cli as say;
use kingsentry_protocol::Location;

#[derive(Debug, Args)]
pub(crate) struct Where {
    /// A folder that the computer offers [default: the one that you are in]
    #[arg(long, global = true, value_name = "FOLDER")]
    workspace: Option<PathBuf>,
    /// Another computer, by its name or id. Without --workspace, its first folder [default: this one]
    #[arg(long, global = true, value_name = "NAME")]
    computer: Option<String>,
}

impl Where {
    pub(crate) fn locate(self) -> Result<Location> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        if self.computer.is_some() {
            // The path is that computer's, so nothing here can check it.
            let folder = self.workspace.as_deref().map(text);
            return Ok(Location {
                computer: self.computer,
                repository: folder.clone(),
                folder,
                ..Location::default()
            });
        }
        let folder = self.workspace.unwrap_or_else(|| ".".into());
        let folder = folder.canonicalize().with_context(|| say::cannot_use_folder(folder.display()))?;
        Ok(Location {
            computer: None,
            paired_as: Pairing::load(&Home::from_environment()?)?.map(|pairing| pairing.computer_id),
            host_name: host_name(),
            repository: folder.ancestors().find(|above| above.join(".git").exists()).map(text),
            folder: Some(text(&folder)),
        })
    }
}
