//! `king-ai export` and `king-ai import`.

use anyhow::{Result, bail};
use clap::Args;

#[derive(Debug, Args)]
pub(crate) struct Export {}

impl Export {
    pub(crate) async fn run(self) -> Result<()> {
        tokio::task::yield_now().await;
        bail!("not built yet")
    }
}

#[derive(Debug, Args)]
pub(crate) struct Import {}

impl Import {
    pub(crate) async fn run(self) -> Result<()> {
        tokio::task::yield_now().await;
        bail!("not built yet")
    }
}
