//! A user's own program, which prints alerts as JSON lines.

use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};

use kingsentry_judge::known::OWN_SECRETS;
use nix::sys::signal::{Signal as Stop, killpg};
use nix::unistd::Pid;
use serde::Deserialize;
use serde_json::{Map, Value};
use sha2::{Digest as _, Sha256};
use tokio::io::{AsyncBufReadExt as _, AsyncReadExt as _, BufReader};
use tokio::process::{ChildStderr, ChildStdout, Command};

use super::{Findings, Recurrence, Signal};
use crate::config::TOKEN_VARIABLE;
use crate::text::one_line;
use crate::{Alert, Coin, Severity};

/// Tells a program that keeps a position in its feed not to move it.
const DRY_RUN_VARIABLE: &str = "KING_AI_TRADE_DRY_RUN";
const MAX_OUTPUT_BYTES: u64 = 1 << 20;
const MAX_LINES: usize = 1000;
/// Of what it writes to standard error.
const KEPT_BYTES: usize = 4096;
const MAX_NAMED_LINES: usize = 5;

#[derive(Debug, Clone)]
pub(crate) struct Reader {
    pub(crate) program: PathBuf,
    pub(crate) arguments: Vec<String>,
    /// The config's, where it runs.
    pub(crate) folder: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    title: String,
    detail: String,
    severity: String,
    asset: String,
    direction: f64,
    strength: f64,
    id: Option<Value>,
    key: Option<String>,
    tags: Vec<String>,
    #[serde(flatten)]
    coin: Coin,
}

/// Dropping it kills the program and all that it has started.
struct Group(Pid);

impl Drop for Group {
    fn drop(&mut self) {
        // It fails only when nothing is left.
        let _ = killpg(self.0, Stop::SIGKILL);
    }
}

impl Reader {
    /// What it has printed counts, however it ends.
    pub(super) async fn run(&self, is_dry: bool, findings: &Findings) {
        match self.follow(is_dry, findings).await {
            Ok((status, _)) if status.success() => {}
            Ok((status, words)) => {
                findings.fail("", format!("the program ended with {status}. {words}").trim_end());
            }
            Err(error) => findings.fail(&self.program.to_string_lossy(), error),
        }
    }

    async fn follow(&self, is_dry: bool, findings: &Findings) -> io::Result<(ExitStatus, String)> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.folder).process_group(0);
        for name in OWN_SECRETS.into_iter().chain([TOKEN_VARIABLE]) {
            command.env_remove(name);
        }
        command.envs(is_dry.then_some((DRY_RUN_VARIABLE, "1")));
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let group = child.id().map(|id| Group(Pid::from_raw(id.cast_signed())));
        let pipes = child.stdout.take().zip(child.stderr.take());
        let (output, errors) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let end = async {
            let status = child.wait().await;
            // What it has left running would keep the pipes open.
            drop(group);
            status
        };
        let (status, words, ()) = tokio::try_join!(end, last_words(errors), read_alerts(output, findings))?;
        Ok((status, words))
    }
}

async fn read_alerts(output: ChildStdout, findings: &Findings) -> io::Result<()> {
    let mut output = BufReader::new(output).take(MAX_OUTPUT_BYTES + 1);
    let mut bad_lines = 0;
    for number in 1.. {
        let mut line = Vec::new();
        if output.read_until(b'\n', &mut line).await? == 0 {
            break;
        } else if output.limit() == 0 || number > MAX_LINES {
            return Err(io::Error::other(format!("it printed more than {MAX_LINES} lines or 1 MiB")));
        }
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_start_matches('\u{feff}').trim();
        match (!line.is_empty()).then(|| signal_in(line)).transpose() {
            Ok(signal) => {
                findings.has_read.set(findings.has_read.get() || signal.is_some());
                findings.raise(signal);
            }
            Err(cause) if bad_lines < MAX_NAMED_LINES => {
                bad_lines += 1;
                findings.fail(&format!("line {number}"), cause);
            }
            Err(_) => {}
        }
    }
    Ok(())
}

fn signal_in(text: &str) -> Result<Signal, String> {
    let mut fields: Map<String, Value> = serde_json::from_str(text).map_err(|_| "it is not a JSON object")?;
    // An empty id would make one event of all that have it.
    fields.retain(|_, value| !value.is_null() && value != "");
    let line: Line =
        serde_path_to_error::deserialize(Value::from(fields)).map_err(|error| error.to_string())?;
    let severity = match line.severity.trim().to_lowercase().as_str() {
        "" | "info" => Severity::Info,
        "warning" => Severity::Warning,
        "critical" => Severity::Critical,
        _ => return Err("its severity is not info, warning or critical".to_owned()),
    };
    if line.title.trim().is_empty() {
        return Err("it has no title".to_owned());
    }
    let (recurrence, identity) = match (line.id, line.key) {
        (Some(id), _) => (Recurrence::Item, format!("id {id}")),
        (None, Some(key)) => (Recurrence::Condition, format!("key {key}")),
        (None, None) => (Recurrence::Condition, format!("title {} {}", line.asset, line.title)),
    };
    Ok(Signal {
        // It is stored, so it must be short and hold no secret.
        key: format!("{:.24x}", Sha256::digest(identity)),
        recurrence,
        is_crypto: line.tags.iter().any(|tag| tag == "crypto"),
        is_regime_gated: line.tags.iter().any(|tag| tag == "regime_gated"),
        alert: Alert {
            severity,
            title: line.title,
            detail: line.detail,
            asset: line.asset,
            direction: line.direction,
            strength: line.strength,
            coin: line.coin,
            ..Alert::default()
        },
        ..Signal::default()
    })
}

/// Its last line. All is read, so that the program never waits for us.
async fn last_words(mut errors: ChildStderr) -> io::Result<String> {
    let (mut kept, mut block) = (Vec::new(), vec![0; KEPT_BYTES]);
    while let count @ 1.. = errors.read(&mut block).await? {
        kept.extend(block.iter().take(count));
        kept.drain(..kept.len().saturating_sub(KEPT_BYTES));
    }
    Ok(one_line(String::from_utf8_lossy(&kept).trim_end().lines().last().unwrap_or_default(), KEPT_BYTES))
}
