//! `king-ai host`.

mod verbs;

use std::future::pending;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use kingsentry_computer::{CallError, Client, Daemon, Holder, Home, Login, Pulse, turn_login, variables};
use kingsentry_host::{Caller, Fault, Link, LocalStatus, Outcome, RunRequest};
use kingsentry_protocol::Call;
use verbs::Verb;

use crate::location::Where;
use crate::{lifetime, output, serve, with_causes};

const ROLE: &str = "KING_AI_TEAM_ROLE";
/// Enough for a server to restart.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Debug, Args)]
pub(crate) struct Host {
    /// The role whose permissions apply [default: `KING_AI_TEAM_ROLE`; in a turn, the agent's own]
    #[arg(long, global = true)]
    role: Option<String>,
    #[command(flatten)]
    place: Where,
    /// Print the outcome as one line of JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    verb: Verb,
}

impl Host {
    pub(crate) async fn run(self) -> Result<ExitCode> {
        let (name, input) = self.verb.into_command();
        let outcome = match here(self.role, self.place) {
            Ok(host) => host.run(&name, &input, until_told_to_stop).await,
            Err(error) => Outcome::failed(&name, Fault::Unexpected(with_causes(&error))),
        };
        if let Some(workplace) = &outcome.workplace {
            output::aside(format_args!("Working in {workplace}"));
        }
        if self.json {
            output::json(&outcome)?;
        } else if !outcome.text.is_empty() {
            output::line(&outcome.text)?;
        }
        outcome.error.iter().for_each(output::warn);
        Ok(outcome.exit_code.into())
    }
}

fn here(role: Option<String>, place: Where) -> Result<kingsentry_host::Host<Server>> {
    let home = Home::from_environment()?.create()?;
    let is_agent = lifetime::is_agent();
    let client = if is_agent {
        turn_login(&home)?.map(Login::client).transpose()?
    } else {
        home.is_taken(serve::ROLE).then(serve::local_client).transpose()?
    };
    let daemon_pid = Holder::find(&home, Daemon::ROLE)?.map(|daemon| daemon.pid());
    let pulse = Pulse::read(&home)?.filter(|pulse| Some(pulse.pid) == daemon_pid);
    let elsewhere = serve::server_elsewhere(&home)?;
    let engines = pulse.iter().flat_map(|pulse| &pulse.engines);
    let local = LocalStatus {
        home: home.root().to_owned(),
        server_url: client.as_ref().map(|client| client.server().to_owned()).or(elsewhere),
        daemon_pid,
        engines: engines.filter(|status| status.installed).map(|status| status.engine).collect(),
        at_work: pulse.iter().flat_map(|pulse| &pulse.agents).map(|agent| agent.id.clone()).collect(),
    };
    let server = client.map(Server);
    let caller = if is_agent { Caller::Agent(server) } else { Caller::Person(server) };
    Ok(kingsentry_host::Host {
        local,
        caller,
        roles: role.into_iter().chain(variables::text(ROLE)).collect(),
        location: place.locate()?,
    })
}

async fn until_told_to_stop(request: &RunRequest) {
    let end = lifetime::asked_to_end();
    if let Some(conversation) = request.conversation() {
        output::aside(format_args!(
            "{} runs in the conversation {conversation}. Ctrl-C cancels it.",
            request.id()
        ));
    }
    match end {
        Ok(end) => end.await,
        Err(_) => pending().await,
    }
}

#[derive(Debug)]
struct Server(Client);

impl Link for Server {
    async fn call<C: Call>(&self, call: &C) -> Result<C::Reply, Fault> {
        self.0.insist(call, PATIENCE).await.map_err(|error| match &error {
            CallError::Refused { status, message } => match status.as_u16() {
                400 | 413 => Fault::Usage(message.to_string()),
                401 | 403 => Fault::Forbidden(message.to_string()),
                404 => Fault::NotFound(message.to_string()),
                409 => Fault::Conflict(message.to_string()),
                _ => Fault::unexpected(error),
            },
            _ => Fault::unexpected(error),
        })
    }
}
