//! `gateway`: serves in the foreground.

use std::io::Write;
use std::net::{IpAddr, SocketAddr};
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use kingsentry_gateway::{Server, Settings, openapi};
use kingsentry_pipeline::Home;

#[derive(Debug, Args)]
pub(crate) struct Serve {
    /// The address to listen on
    #[arg(long = "gateway-host", env = "CS_HTTP_HOST", default_value = "127.0.0.1")]
    host: IpAddr,
    /// The port to listen on
    #[arg(long = "gateway-port", env = "CS_HTTP_PORT", default_value_t = 8080)]
    port: u16,
    /// The Unix socket for AHP, if not ahp.sock in the state folder
    #[arg(long, env = "CS_UDS_PATH", value_name = "PATH")]
    uds_path: Option<std::path::PathBuf>,
    /// Print the OpenAPI document and exit
    #[arg(long, hide = true)]
    print_openapi: bool,
}

impl Serve {
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        if self.print_openapi {
            writeln!(out, "{}", openapi().to_pretty_json()?)?;
            return Ok(ExitCode::SUCCESS);
        }
        let (home, token) = (Home::from_environment()?, std::env::var("CS_AUTH_TOKEN")?);
        Server::bind(Settings {
            home,
            address: SocketAddr::new(self.host, self.port),
            token,
            socket: self.uds_path,
        })?
        .run()?;
        Ok(ExitCode::SUCCESS)
    }
}
