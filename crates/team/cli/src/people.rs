//! `king-ai people`.

use anyhow::{Result, bail};
use clap::Args;

#[derive(Debug, Args)]
pub(crate) struct People {}

impl People {
    pub(crate) async fn run(self) -> Result<()> {
        tokio::task::yield_now().await;
        bail!("not built yet")
    }
}
