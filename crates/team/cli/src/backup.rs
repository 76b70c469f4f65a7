//! `king-ai export` and `king-ai import`.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, IsTerminal as _};
use std::path::{self, Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use clap::Args;
use kingsentry_computer::Home;
use kingsentry_messages::team_cli as say;
use kingsentry_server::Database;
use kingsentry_server::backup::{self, Contents};
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;

use crate::serve::Storage;
use crate::serve::owner::Claim;
use crate::{lifetime, output};

const STANDARD_STREAM: &str = "-";

#[derive(Debug, Args)]
pub(crate) struct Export {
    /// A new file, which only you can read, or - for standard output
    file: PathBuf,
    /// Replace FILE if it is an earlier export
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    storage: Storage,
}

#[derive(Debug, Args)]
pub(crate) struct Import {
    /// What `king-ai export` wrote, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    storage: Storage,
}

impl Export {
    pub(crate) async fn run(self) -> Result<()> {
        lifetime::refuse_agents()?;
        let database = self.storage.in_home(&Home::from_environment()?);
        let contents = if self.file == Path::new(STANDARD_STREAM) {
            ensure!(!io::stdout().is_terminal(), say::export_to_terminal());
            backup::export(&database, BufWriter::new(io::stdout())).await?
        } else {
            let exported = export_to(&self.file, database, self.force).await;
            exported.with_context(|| say::cannot_export(self.file.display()))?
        };
        output::aside(say::exported(&contents));
        Ok(())
    }
}

/// The file gets its name only once it is whole and on disk.
async fn export_to(file: &Path, database: Database, may_replace: bool) -> Result<Contents> {
    let exists = file.symlink_metadata().is_ok();
    if exists {
        ensure!(may_replace, say::file_exists());
        let is_export = file.is_file() && backup::is_export(BufReader::new(File::open(file)?));
        ensure!(is_export, say::not_an_export());
    }
    let folder = path::absolute(file)?.parent().context(say::is_a_folder())?.to_owned();
    let end = lifetime::asked_to_end()?;
    let draft = tempfile::Builder::new().prefix(".king-ai-export-").tempfile_in(&folder)?;

    // On a thread, since it blocks and this one has to hear Ctrl-C.
    let (out, runtime) = (BufWriter::new(draft.as_file().try_clone()?), Handle::current());
    let contents = tokio::select! {
        exported = spawn_blocking(move || runtime.block_on(backup::export(&database, out))) => exported??,
        () = end => bail!(say::interrupted()),
    };
    draft.as_file().sync_all()?;
    if exists { draft.persist(file) } else { draft.persist_noclobber(file) }?;
    File::open(folder)?.sync_all()?;
    Ok(contents)
}

impl Import {
    pub(crate) async fn run(self) -> Result<()> {
        lifetime::refuse_agents()?;
        let failed = || say::nothing_imported(self.file.display());
        let input: Box<dyn io::Read> = if self.file == Path::new(STANDARD_STREAM) {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(&self.file).with_context(failed)?)
        };
        let home = Home::from_environment()?;
        let database = self.storage.in_home(&home);
        let _claim = match database {
            Database::Sqlite(_) => Some(Claim::make(&home.create()?, &database, None).with_context(failed)?),
            Database::Postgres(_) => None,
        };
        let contents = backup::import(&database, BufReader::new(input)).await.with_context(failed)?;
        output::aside(say::imported(&contents));
        Ok(())
    }
}
