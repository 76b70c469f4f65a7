//! `gateway`: serves in the foreground.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::net::{AddrParseError, IpAddr, Ipv4Addr, SocketAddr};
use std::path::{self, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::Args;
use kingsentry_gateway::{Running, Server, Settings, openapi};
use kingsentry_messages::guard_cli as say;
use kingsentry_pipeline::Home;

use crate::output::{tell, warn};

const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8080);

#[derive(Debug, Args)]
pub(crate) struct Serve {
    #[command(flatten)]
    listen: Listen,
    /// Print no login link, since the output goes to a log
    #[arg(long, hide = true)]
    logged: bool,
    /// Leave the terminal's session, so as to outlive it
    #[arg(long, hide = true)]
    detach: bool,
    /// Print the OpenAPI document and exit
    #[arg(long, hide = true)]
    print_openapi: bool,
}

/// Where a gateway listens.
#[derive(Debug, Args)]
pub(crate) struct Listen {
    /// The address to listen on [default: 127.0.0.1]
    #[arg(long, alias = "gateway-host", env = "CS_HTTP_HOST", value_parser = parse_host)]
    host: Option<IpAddr>,
    /// The port to listen on; 0 takes a free one [default: 8080]
    #[arg(long, alias = "gateway-port", env = "CS_HTTP_PORT")]
    port: Option<u16>,
    /// The Unix socket for AHP, if not ahp.sock in the state folder
    #[arg(long, env = "CS_UDS_PATH", value_name = "PATH")]
    uds_path: Option<PathBuf>,
}

impl Serve {
    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        if self.print_openapi {
            writeln!(out, "{}", openapi().to_pretty_json()?)?;
            return Ok(ExitCode::SUCCESS);
        }
        if self.detach {
            nix::unistd::setsid().context("cannot leave the terminal's session")?;
        }
        let (home, address) = (Home::from_environment()?, self.listen.address());
        let server =
            Server::bind(Settings { home, address, token: chosen_token(), socket: self.listen.uds_path })?;
        if !address.ip().is_loopback() {
            warn(say::reachable(&address.ip()));
        }
        tell(out, say::listening(server.running().url()))?;
        if !self.logged {
            writeln!(out, "Dashboard: {}", server.running().login_link())?;
        }
        out.flush()?;
        server.run().context(say::gateway_failed())?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Listen {
    /// The arguments that start a gateway here, with its output going to a log.
    pub(super) fn gateway_arguments(&self) -> io::Result<Vec<OsString>> {
        let address = self.address();
        let words = [
            "gateway",
            "--logged",
            "--host",
            &address.ip().to_string(),
            "--port",
            &address.port().to_string(),
        ];
        let mut arguments = Vec::from(words.map(OsString::from));
        if let Some(socket) = &self.uds_path {
            arguments.extend(["--uds-path".into(), path::absolute(socket)?.into()]);
        }
        Ok(arguments)
    }

    /// Whether the person asked for another port than the one that `running` has.
    pub(super) fn differs_from(&self, running: &Running) -> bool {
        self.port.is_some_and(|port| port != 0 && port != running.address.port())
    }

    fn address(&self) -> SocketAddr {
        SocketAddr::new(
            self.host.unwrap_or(DEFAULT_ADDRESS.ip()),
            self.port.unwrap_or(DEFAULT_ADDRESS.port()),
        )
    }
}

pub(super) fn chosen_token() -> Option<String> {
    env::var("CS_AUTH_TOKEN").ok().map(|token| token.trim().to_owned()).filter(|token| !token.is_empty())
}

pub(super) fn parse_host(text: &str) -> Result<IpAddr, AddrParseError> {
    match text.trim().trim_matches(['[', ']']) {
        name if name.eq_ignore_ascii_case("localhost") => Ok(DEFAULT_ADDRESS.ip()),
        address => address.parse(),
    }
}
