//! The benchmark that `cargo xtask bench --only load` runs.
//!
//! People in 10 tenants write to 100 simulated computers, which speak the real protocol. It runs one
//! server on SQLite, and then two replicas and a balancer on PostgreSQL with its default settings. Every
//! commit waits for the disk. `tests/load.rs` runs the same crowd while it kills a replica and the database.
//!
//! - A **message** is one that is stored. Half are people's, and each of those gets a turn of its own: a
//!   poll, a report of three events, and a finish. The other half are the replies. A page follows each
//!   tenant's stream.
//! - **Messages/s** is taken over 6,000 messages, with each of the 100 people writing again as soon as
//!   their page has the reply.
//! - **Delivery** lasts, for a person's message, from the time that it was due until its computer has it in
//!   a turn. For a reply, it lasts from the computer's call until the page has it. The target is held
//!   against 10,000 messages at a steady 500 a second.
//! - **CPU a message** is the processor time of the servers and the database, without the driver's.
//! - **Cost at ten times the history** is CPU a message with 80,000 messages stored, over that with 8,000.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use kingsentry_load::{Cluster, Crowd, Manner, Round};
use kingsentry_testkit::Postgres;

const TENANTS: usize = 10;
const COMPUTERS_EACH: usize = 10;
/// The messages that are stored when every person sends one and gets its reply.
const EXCHANGE: u32 = 200;

/// The messages that are stored at the end of the two measurements of throughput, and in each of them.
const HISTORIES: [u32; 2] = [8_000, 80_000];
const MEASURED: u32 = 6_000;
const PACED: u32 = 10_000;

/// Messages a second.
const FULL_SPEED_ON_SQLITE: u32 = 1_000;
const STEADY: u32 = 500;
const P99: Duration = Duration::from_millis(100);
/// Two runs at the same history differ by up to this factor.
const NOISE: f64 = 1.2;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let king_ai =
        PathBuf::from(env::args_os().nth(1).context("name the king-ai to measure")?).canonicalize()?;
    let programs = Postgres::installed().context("PostgreSQL's initdb is not on PATH")?;

    let mut misses =
        measure("SQLite, one server", Cluster::on_sqlite(&king_ai).await?, FULL_SPEED_ON_SQLITE).await?;
    let cluster = Cluster::on_postgres(&king_ai, Postgres::start(&programs, "")?).await?;
    misses.extend(measure("PostgreSQL, two replicas behind a balancer", cluster, STEADY).await?);
    ensure!(misses.is_empty(), "targets missed:\n  {}", misses.join("\n  "));
    Ok(())
}

/// Returns the targets that were missed.
async fn measure(title: &str, cluster: Cluster, least_rate: u32) -> Result<Vec<String>> {
    println!("\n{title}; {} computers in {TENANTS} tenants", TENANTS * COMPUTERS_EACH);
    println!("{:34}{:>12}{:>13}{:>13}{:>16}", "", "messages/s", "median", "p99", "CPU a message");
    let crowd = Crowd::gather(&cluster, TENANTS, COMPUTERS_EACH).await?;
    let bench = Bench { crowd, cluster };
    let [short, long] = HISTORIES;

    bench.run(short - MEASURED, None).await?;
    let early = bench.run(MEASURED, None).await?.print(&format!("at full speed, {short} stored"));
    bench.run(long - short - PACED - MEASURED, None).await?;
    let pace = Duration::from_secs(EXCHANGE.into()) / STEADY;
    let paced = bench.run(PACED, Some(pace)).await?.print(&format!("at {STEADY} a second"));
    let late = bench.run(MEASURED, None).await?.print(&format!("at full speed, {long} stored"));
    let growth = late.processor_time.div_duration_f64(early.processor_time);
    println!("{:34}{growth:53.2}x", "cost at ten times the history");

    let stored = bench.crowd.audit(&bench.cluster).await?;
    ensure!(stored == u64::from(long), "{stored} messages are stored, not {long}");
    let targets = [
        (early.rate().min(late.rate()) >= least_rate.into(), format!("{least_rate} messages/s")),
        (paced.percentile(99) < P99, format!("p99 delivery under {P99:?}")),
        (growth <= NOISE, "the same cost at ten times the history".to_owned()),
    ];
    Ok(targets
        .into_iter()
        .filter(|(is_met, _)| !is_met)
        .map(|(_, target)| format!("{title}: {target}"))
        .collect())
}

struct Bench {
    crowd: Crowd,
    cluster: Cluster,
}

impl Bench {
    /// Half of the messages are people's, each with a turn of its own, and half are the replies.
    async fn run(&self, messages: u32, pace: Option<Duration>) -> Result<Figures> {
        let manner = Manner { messages: (messages / EXCHANGE).into(), burst: 1, attach_every: None, pace };
        let before = self.cluster.processor_time()?;
        let round = self.crowd.talk(manner).await.with_context(|| self.cluster.log())?;
        let processor_time = self.cluster.processor_time()?.saturating_sub(before) / messages;
        Ok(Figures { messages, round, processor_time })
    }
}

struct Figures {
    messages: u32,
    round: Round,
    /// For one message.
    processor_time: Duration,
}

impl Figures {
    fn rate(&self) -> f64 {
        f64::from(self.messages) / self.round.took.as_secs_f64()
    }

    /// By nearest rank.
    fn percentile(&self, percent: usize) -> Duration {
        let rank = (self.round.delays.len() * percent).div_ceil(100);
        self.round.delays.get(rank.saturating_sub(1)).copied().unwrap_or(Duration::MAX)
    }

    fn print(self, name: &str) -> Self {
        let [median, p99, processor] = [self.percentile(50), self.percentile(99), self.processor_time]
            .map(|time| time.as_secs_f64() * 1e3);
        println!("{name:34}{:12.0}{median:10.1} ms{p99:10.1} ms{processor:13.2} ms", self.rate());
        self
    }
}
