//! The hook. To a host, exit code 2 is a refusal and any other failure a yes, so it always exits with 0.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write as _};
use std::panic;
use std::path::Path;
use std::sync::Arc;

use clap::Parser;
use kingsentry_hosts::{Event, EventKind, Host, Places, Relay, Reply, Twins, read_payload};
use kingsentry_journal::Record;
use kingsentry_pipeline::{Delivery, Guard, Home, catching, fault_refusal};
use nix::sys::signal::{SigSet, Signal};

use crate::output::warn;

#[derive(Debug, Parser)]
#[command(bin_name = "clawsentry harness", args_override_self = true)]
pub(crate) struct Harness {
    /// The coding CLI that calls the hook, or a3s-code to speak AHP
    #[arg(long, default_value_t = Host::A3S_CODE)]
    framework: Host,
    /// Record the event and give no answer
    #[arg(long = "async")]
    is_async: bool,
    // Hooks that the Python ClawSentry installed may still pass these.
    #[arg(long, hide = true)]
    uds_path: Option<String>,
    #[arg(long, hide = true)]
    default_deadline_ms: Option<String>,
}

impl Harness {
    /// A stray word in a hook's command, such as a flag of another version, is no reason to stop guarding.
    pub(crate) fn despite_misuse(arguments: &[OsString]) -> Option<Self> {
        let mut words = arguments.iter().filter_map(|word| word.to_str()).flat_map(|word| word.split('='));
        let is_async = words.clone().any(|word| word == "--async");
        words.find(|word| *word == "--framework")?;
        let framework = words.next()?.parse().ok()?;
        Some(Self { framework, is_async, uds_path: None, default_deadline_ms: None })
    }

    pub(crate) fn run(&self) {
        // A panic's message can quote the call. The journal gets it, redacted.
        panic::set_hook(Box::new(|info| {
            warn(format_args!("internal fault at {}", info.location().unwrap_or(panic::Location::caller())));
        }));
        // Past a limit on file size, a write must fail and not kill the hook.
        let _ = SigSet::from(Signal::SIGXFSZ).thread_block();

        if self.framework == Host::A3S_CODE {
            return Home::from_environment().map_or_else(warn, crate::ahp::serve);
        }
        // What cannot be read is no JSON either, and is refused as such.
        let payload = read_payload(io::stdin().lock()).inspect_err(|error| warn(error)).unwrap_or_default();
        let home = Home::from_environment();
        let event = Arc::new(self.decode(&payload, home.as_ref().ok()));
        let relayed = Relay::from_environment(event.host)
            .zip(Some(payload))
            .map(|(relay, payload)| relay.answer(payload));

        let reply = match (relayed, home) {
            (Some(Ok(answer)), _) => return drop(io::stdout().write_all(answer.as_bytes())),
            (Some(Err(error)), _) => unrelayed(&event, &error),
            (None, Ok(home)) => Twins::of(&event, self.framework, self.is_async, home.state())
                .once(|| self.reply_to(&event, &Guard::new(home))),
            (None, Err(error)) => unjudged(&event, &error),
        };
        if let Some(answer) = event.host.reply(&event, &reply).filter(|_| !self.is_async) {
            let _ = io::stdout().write_all((answer + "\n").as_bytes());
        }
    }

    fn decode(&self, payload: &[u8], home: Option<&Home>) -> Event {
        let nowhere = Places { home: Path::new("/dev/null"), state: Path::new("/dev/null") };
        let places = home.map_or(nowhere, |home| Places { home: home.user(), state: home.state() });
        catching(|| self.framework.decode(payload, places))
            .unwrap_or_else(|_| self.framework.decode(&[], places))
    }

    fn reply_to(&self, event: &Arc<Event>, guard: &Guard) -> Reply {
        let delivery = if self.is_async { Delivery::Unheard } else { Delivery::Awaited };
        match catching(|| guard.handle(Arc::clone(event), delivery)) {
            Ok(outcome) => {
                if let Err(error) = outcome.recorded {
                    warn(format_args!("cannot write the journal: {error}"));
                }
                outcome.reply
            }
            Err(fault) => unjudged(event, &fault),
        }
    }
}

fn unjudged(event: &Event, fault: &impl Display) -> Reply {
    if event.kind == EventKind::ToolCall { Reply::Ask { reason: fault_refusal(fault) } } else { Reply::Allow }
}

/// Nobody watches such a run, so unlike other faults this one stops a prompt too.
fn unrelayed(event: &Event, error: &io::Error) -> Reply {
    match event.kind {
        EventKind::ToolCall | EventKind::Prompt => {
            Reply::Deny { reason: format!("[ClawSentry] The guard of this run could not be asked: {error}.") }
        }
        _ => Reply::Allow,
    }
}

/// Hosts hide what a hook prints, so the error also goes to the journal.
pub(crate) fn record_misuse(error: &clap::Error) {
    let Ok(home) = Home::from_environment() else { return };
    let cause = error.to_string();
    let problem = format!("the hook was started wrongly: {}", cause.trim());
    let _ = home.journal().append(&Record { problems: vec![problem], ..Record::own("HookMisuse") }.seal());
}
