//! Real server processes on one database.

use std::fs::{self, File};
use std::io::{BufRead as _, BufReader};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use kingsentry_protocol::Token;
use kingsentry_testkit::Postgres;
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use tempfile::TempDir;
use tokio::sync::watch;
use tokio::task::spawn_blocking;

use crate::balancer::Balancer;
use crate::client::Client;

/// What Linux counts a process's time in.
const TICK: Duration = Duration::from_millis(10);
const LOG_LINES: usize = 30;

/// Dropping it kills them.
pub struct Cluster {
    replicas: Vec<Replica>,
    addresses: watch::Sender<Vec<SocketAddr>>,
    balancer: Option<Balancer>,
    postgres: Option<Arc<Postgres>>,
    king_ai: PathBuf,
    folder: TempDir,
}

impl Cluster {
    /// One server, which clients reach directly.
    pub async fn on_sqlite(king_ai: &Path) -> Result<Self> {
        Self::start(king_ai, None, 1).await
    }

    /// Two replicas behind a balancer.
    pub async fn on_postgres(king_ai: &Path, postgres: Postgres) -> Result<Self> {
        let mut cluster = Self::start(king_ai, Some(Arc::new(postgres)), 2).await?;
        cluster.balancer = Some(Balancer::start(cluster.addresses.subscribe()).await?);
        Ok(cluster)
    }

    async fn start(king_ai: &Path, postgres: Option<Arc<Postgres>>, replicas: usize) -> Result<Self> {
        let (king_ai, folder, addresses) = (king_ai.to_owned(), TempDir::new()?, watch::Sender::default());
        let mut cluster = Self { replicas: Vec::new(), addresses, balancer: None, postgres, king_ai, folder };
        for _ in 0..replicas {
            cluster.add_replica().await?;
        }
        Ok(cluster)
    }

    pub async fn add_replica(&mut self) -> Result<()> {
        let mut server = self.command(self.addresses.borrow().len())?;
        let log = File::options().append(true).create(true).open(self.folder.path().join("log"))?;
        server.args(["server", "--port", "0"]).stderr(log);
        let replica = spawn_blocking(|| Replica::start(server)).await?.with_context(|| self.log())?;
        self.addresses.send_modify(|addresses| addresses.push(replica.address));
        self.replicas.push(replica);
        Ok(())
    }

    /// The oldest, with `SIGKILL`. The balancer is not told.
    pub fn kill_replica(&mut self) {
        self.replicas.remove(0);
    }

    /// Crashes it, and starts it again once every replica has said that it is away.
    pub async fn restart_database(&self) -> Result<()> {
        let postgres = self.postgres.clone().context("SQLite has no server")?;
        let crashing = Arc::clone(&postgres);
        spawn_blocking(move || crashing.crash()).await??;
        for replica in self.replicas() {
            let health = Client::new(replica, Token::random()?)?.request(Method::GET, "/health");
            let status = health.send().await?.status();
            ensure!(
                status == StatusCode::SERVICE_UNAVAILABLE,
                "without its database, a server says {status}"
            );
        }
        Ok(spawn_blocking(move || postgres.resume()).await??)
    }

    /// Of the servers and the database so far. Only Linux tells.
    pub fn processor_time(&self) -> Result<Duration> {
        let mut processes: Vec<_> =
            self.replicas.iter().map(|replica| replica.process.id().to_string()).collect();
        if let Some(postgres) = &self.postgres {
            let id = postgres.process_id()?;
            let children = fs::read_to_string(format!("/proc/{id}/task/{id}/children"))?;
            processes.extend(children.split_whitespace().map(str::to_owned).chain([id.to_string()]));
        }
        let mut ticks = 0;
        for record in processes.iter().filter_map(|id| fs::read_to_string(format!("/proc/{id}/stat")).ok()) {
            // User and system time: its own, and that of its children that have ended.
            let times = record.rsplit(')').next().unwrap_or_default().split_whitespace().skip(11).take(4);
            ticks += times.map(str::parse::<u32>).sum::<Result<u32, _>>()?;
        }
        Ok(TICK * ticks)
    }

    /// The end of what the servers have logged.
    pub fn log(&self) -> String {
        let log = fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
        let skipped = log.lines().count().saturating_sub(LOG_LINES);
        log.lines().skip(skipped).flat_map(|line| [line, "\n"]).collect()
    }

    pub(crate) fn replicas(&self) -> impl Iterator<Item = SocketAddr> {
        self.replicas.iter().map(|replica| replica.address)
    }

    /// Makes the tenant, and logs its first person in.
    pub(crate) fn add_tenant(&self, tenant: &str) -> Result<Client> {
        #[derive(Deserialize)]
        struct Login {
            token: Token,
        }
        let added =
            self.command(0)?.args(["people", "add", "person", "--json", "--tenant", tenant]).output()?;
        ensure!(added.status.success(), "{}", String::from_utf8_lossy(&added.stderr));
        let address = self.balancer.as_ref().map(|balancer| balancer.address).or(self.replicas().next());
        Client::new(address.context("no server runs")?, serde_json::from_slice::<Login>(&added.stdout)?.token)
    }

    /// Replicas share no files.
    fn command(&self, replica: usize) -> Result<Command> {
        let home = self.folder.path().join(replica.to_string());
        fs::create_dir_all(&home)?;
        let url = self.postgres.as_ref().map(|postgres| format!("{}/postgres", postgres.url()));
        let mut command = Command::new(&self.king_ai);
        command.env_clear().env("HOME", &home).envs(url.map(|url| ("KING_AI_DATABASE_URL", url)));
        command.current_dir(home).stdin(Stdio::null());
        Ok(command)
    }
}

struct Replica {
    process: Child,
    address: SocketAddr,
    _output: ChildStdout,
}

impl Replica {
    fn start(mut server: Command) -> Result<Self> {
        let mut process = server.stdout(Stdio::piped()).spawn()?;
        let mut output = process.stdout.take().context("its output is piped")?;
        let address = BufReader::new(&mut output)
            .lines()
            .map_while(Result::ok)
            .find_map(|line| line.strip_prefix("Chat: http://")?.split(['/', ' ']).next()?.parse().ok());
        Ok(Self { process, address: address.context("the server did not start")?, _output: output })
    }
}

impl Drop for Replica {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
