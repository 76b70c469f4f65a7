//! `king-ai host`.

use anyhow::{Result, bail};
use clap::Args;

#[derive(Debug, Args)]
pub(crate) struct Host {}

impl Host {
    pub(crate) async fn run(self) -> Result<()> {
        tokio::task::yield_now().await;
        bail!("not built yet")
    }
}
