//! The gateway: decisions over HTTP, the way from a hook to a page, and a million records.

use std::fs;
use std::io::{self, BufRead as _, BufReader, Read as _, Write as _};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Stdio};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use kingsentry_testkit::{Call, Case, World};
use serde_json::{Value, json};
use ureq::{Agent, Body};

use super::cases::measure;
use super::hook::Hook;
use super::journal;
use super::report::{Report, Samples, print_table};
use crate::run::Run;

const CLIENTS: u32 = 8;
const DECISIONS: u32 = 20_000;
const DECISIONS_A_SECOND: f64 = 3000.0;
const MEGABYTES: f64 = 40.0;
const HOOK_TO_PAGE_MS: f64 = 100.0;
const RECORDS: usize = 1_000_000;
const QUERY_MS: f64 = 300.0;

const VIEWS: [&str; 17] = [
    "/health",
    "/metrics",
    "/report/hooks",
    "/report/summary",
    "/report/series?window_seconds=2592000&buckets=120",
    "/report/feed",
    "/report/feed?decision=block&min_risk=critical",
    "/report/feed?source_framework=kimi-cli&before=500000&window_seconds=60",
    "/report/feed?q=git",
    "/report/feed?q=git+reset&decision=allow",
    "/report/feed?q=run-4242",
    "/report/feed?q=found+nowhere",
    "/report/sessions?sort=risk_level",
    "/report/session/session-7",
    "/report/session/session-7/risk",
    "/report/alerts?acknowledged=false",
    "/report/alerts?severity=low",
];
const AUDITS: [&str; 6] = [
    "audit --format json",
    "audit --format csv --session session-7",
    "audit --risk critical --tool bash --since 1m",
    "audit --stats",
    "audit --stats --since 7d --decision defer,block",
    "audit --stats --session session-7",
];

/// Dropping it ends the gateway.
pub(super) struct Gateway {
    process: Child,
    agent: Agent,
    /// The login link, as it was printed.
    pub(super) link: String,
    url: String,
    token: String,
}

pub(super) fn run(guard: &Path, cases: &[Case], report: &mut Report) -> Result<()> {
    let world = World::new();
    let gateway = Gateway::start(&world, guard)?;
    hook_to_page(&world, guard, &gateway, report)?;

    let mut hooks = [Hook::cat(&world)?, Hook::gate(&world, guard)];
    let [cat, gate] = measure(&world, &mut hooks, cases, 3)?;
    print_table("With the gateway running", &cat);
    report.check_row("clawsentry beside gateway", &gate, &cat);

    decisions(&world, &gateway, report)?;
    drop(gateway);
    million_records(guard, report)
}

/// From before the hook starts until a reader of the stream has its event.
fn hook_to_page(world: &World, guard: &Path, gateway: &Gateway, report: &mut Report) -> Result<()> {
    let mut lines = BufReader::new(gateway.get("/report/stream?types=decision")?.into_reader()).lines();
    let (mut hook, payload) = (Hook::gate(world, guard), Call::shell("ls").kimi_payload(world, "page"));
    let mut samples = Samples::default();
    for _ in 0..100 {
        let start = Instant::now();
        hook.call(&payload)?;
        lines
            .find(|line| line.as_ref().map_or(true, |line| line.starts_with("data:")))
            .context("the stream ended")??;
        samples.times.push(start.elapsed());
    }
    println!("\nHook to page: median {:.1} ms, p99 {:.1} ms", samples.percentile(50), samples.percentile(99));
    report.require(
        samples.percentile(99) < HOOK_TO_PAGE_MS,
        format!("hook to page under {HOOK_TO_PAGE_MS} ms"),
    );
    Ok(())
}

/// The time includes indexing them, since the count at the end waits for that.
fn decisions(world: &World, gateway: &Gateway, report: &mut Report) -> Result<()> {
    let script = |client| {
        (client..DECISIONS)
            .step_by(CLIENTS as usize)
            .map(|number| gateway.request(world, client, number))
            .collect()
    };
    let scripts: Vec<Vec<String>> = (0..CLIENTS).map(script).collect();
    let (before, start) = (gateway.record_count()?, Instant::now());
    thread::scope(|scope| {
        let clients: Vec<_> = scripts.iter().map(|script| scope.spawn(|| gateway.send_all(script))).collect();
        clients.into_iter().try_for_each(|client| client.join().map_err(|_| anyhow!("a client panicked"))?)
    })?;
    let recorded = gateway.record_count()? - before;
    let rate = f64::from(DECISIONS) / start.elapsed().as_secs_f64();
    ensure!(
        recorded == u64::from(DECISIONS),
        "{DECISIONS} decisions were made, but {recorded} were recorded"
    );
    println!("\nPOST /ahp from {CLIENTS} clients: {rate:.0} recorded decisions/s");
    report.require(rate >= DECISIONS_A_SECOND, format!("at least {DECISIONS_A_SECOND} decisions/s"));
    gateway.check_memory(report)
}

fn million_records(guard: &Path, report: &mut Report) -> Result<()> {
    let world = World::new();
    journal::write(&world, guard, RECORDS)?;
    let start = Instant::now();
    let gateway = Gateway::start(&world, guard)?;
    ensure!(gateway.record_count()? == RECORDS as u64, "not every record was indexed");
    println!("\n{RECORDS} records, indexed in {:.0} s. The median of three:", start.elapsed().as_secs_f64());

    let mut time = |name: &str, query: &dyn Fn() -> Result<String>| {
        let timed = |_| {
            let start = Instant::now();
            query().map(|_| start.elapsed())
        };
        let median =
            Samples { times: (0..3).map(timed).collect::<Result<_>>()?, peak_memory: 0 }.percentile(50);
        println!("{median:7.1} ms  {name}");
        report.require(median < QUERY_MS, format!("{name}: under {QUERY_MS} ms"));
        anyhow::Ok(())
    };
    for view in VIEWS {
        time(view, &|| Ok(gateway.get(view)?.read_to_string()?))?;
    }
    for audit in AUDITS {
        time(audit, &|| world.command(guard).args(audit.split(' ')).read())?;
    }
    gateway.check_memory(report)
}

impl Gateway {
    pub(super) fn start(world: &World, guard: &Path) -> Result<Self> {
        let process = world.command(guard).args(["gateway", "--port", "0"]).stdout(Stdio::piped()).spawn()?;
        let agent = Agent::config_builder().proxy(None).build().into();
        let mut gateway =
            Self { process, agent, link: String::new(), url: String::new(), token: String::new() };
        let printed = BufReader::new(gateway.process.stdout.take().context("the gateway has no output")?);
        let mut lines = printed.lines().map_while(Result::ok);
        let link = lines.find_map(|line| line.strip_prefix("Dashboard: ").map(str::to_owned));
        gateway.link = link.context("the gateway printed no login link")?;
        let (url, token) = gateway.link.split_once("/ui?token=").context("the link has no token")?;
        (gateway.url, gateway.token) = (url.to_owned(), format!("Bearer {token}"));
        Ok(gateway)
    }

    fn get(&self, path: &str) -> Result<Body> {
        Ok(self.agent.get(self.url.clone() + path).header("authorization", &self.token).call()?.into_body())
    }

    pub(super) fn record_count(&self) -> Result<u64> {
        let summary: Value = serde_json::from_reader(self.get("/report/summary")?.into_reader())?;
        summary.get("total_records").and_then(Value::as_u64).context("the summary has no total")
    }

    fn request(&self, world: &World, client: u32, number: u32) -> String {
        let event = json!({
            "event_id": number.to_string(), "trace_id": "bench", "event_type": "pre_action",
            "session_id": format!("client-{client}"), "agent_id": "bench", "source_framework": "bench",
            "occurred_at": "2026-01-01T00:00:00Z", "tool_name": "bash",
            "payload": { "command": format!("grep -rn item{number} src | head"), "cwd": world.project() },
        });
        let params = json!({ "request_id": number.to_string(), "deadline_ms": 4500, "decision_tier": "L1", "event": event });
        let request =
            json!({ "jsonrpc": "2.0", "id": number, "method": "ahp/sync_decision", "params": params });
        let body = request.to_string();
        let (token, length) = (&self.token, body.len());
        format!(
            "POST /ahp HTTP/1.1\r\nhost: localhost\r\nauthorization: {token}\r\ncontent-length: {length}\r\n\r\n{body}"
        )
    }

    /// On a bare connection: this program is not optimised, and a real client would be what is timed.
    fn send_all(&self, requests: &[String]) -> Result<()> {
        let mut connection = BufReader::new(TcpStream::connect(self.url.trim_start_matches("http://"))?);
        for request in requests {
            connection.get_mut().write_all(request.as_bytes())?;
            let (mut line, mut length) = (String::new(), 0);
            while line != "\r\n" {
                line.clear();
                ensure!(connection.read_line(&mut line)? > 0, "the gateway hung up");
                length =
                    line.strip_prefix("content-length:").map_or(Ok(length), |text| text.trim().parse())?;
            }
            let answer = io::read_to_string(connection.by_ref().take(length))?;
            ensure!(answer.contains(r#""decision":"allow""#), "unexpected answer: {answer}");
        }
        Ok(())
    }

    fn check_memory(&self, report: &mut Report) -> Result<()> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
        let megabytes = peak.context("the system gives no peak memory")? * 1024.0 / 1e6;
        println!("The gateway's peak memory: {megabytes:.1} MB");
        report.require(megabytes < MEGABYTES, format!("gateway: under {MEGABYTES} MB"));
        Ok(())
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
