//! `king-ai skill`.

use anyhow::{Result, bail};
use clap::Args;

#[derive(Debug, Args)]
pub(crate) struct Skill {}

impl Skill {
    pub(crate) async fn run(self) -> Result<()> {
        tokio::task::yield_now().await;
        bail!("not built yet")
    }
}
