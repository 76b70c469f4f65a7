//! `king-ai doctor`, which is short for `king-ai agent computer --doctor`.

use anyhow::Result;
use clap::Args;
use kingsentry_computer::{Home, variables};
use kingsentry_protocol::Engine;

use crate::{lifetime, upkeep};

#[derive(Debug, Args)]
pub(crate) struct Doctor {
    /// Try only this engine
    #[arg(long)]
    engine: Option<Engine>,
    /// Accept plain HTTP to another machine
    #[arg(long, env = variables::ALLOW_HTTP, value_parser = variables::allows_http)]
    allow_http: bool,
}

impl Doctor {
    pub(crate) async fn run(self) -> Result<()> {
        lifetime::refuse_agents()?;
        upkeep::doctor(Home::from_environment()?, self.engine, self.allow_http).await
    }
}
