//! From a payload on standard input to the reply on standard output.

use std::fmt::Display;
use std::io::{self, Write as _};
use std::panic;
use std::process::ExitCode;
use std::sync::Arc;

use kingsentry_hosts::{Event, EventKind, Host, Places, Relay, Reply, Twins, program, read_payload};
use kingsentry_journal::Record;
use kingsentry_pipeline::{Delivery, Guard, Home, catching, fault_refusal};
use nix::sys::signal::{SigSet, Signal};

use crate::options::Options;
use crate::{ahp, supervised, warn};

/// To a host, this exit code is a refusal and any other failure is a yes.
const REFUSAL: u8 = 2;

pub(crate) fn run(options: &Options) -> ExitCode {
    // A panic's message can quote the call. The journal gets it, redacted.
    panic::set_hook(Box::new(|info| {
        warn(format_args!("internal fault at {}", info.location().unwrap_or(panic::Location::caller())));
    }));
    // Past a limit on file size, a write must fail and not kill the hook.
    let _ = SigSet::from(Signal::SIGXFSZ).thread_block();

    if let Some(mistake) = &options.first_mistake {
        report_mistake(mistake);
    }
    match options.framework {
        None if options.first_mistake.is_some() => {}
        Some(host) if host != Host::A3S_CODE => {
            let is_delivered = io::stdout().write_all(answer(host, options).as_bytes()).is_ok();
            if !is_delivered && options.supervisor.is_some() {
                return REFUSAL.into();
            }
        }
        _ => Home::from_environment().map_or_else(warn, ahp::serve),
    }
    ExitCode::SUCCESS
}

/// What to print. To allow is to print nothing.
fn answer(host: Host, options: &Options) -> String {
    // What cannot be read is no JSON either, and is refused as such.
    let payload = read_payload(io::stdin().lock()).inspect_err(|error| warn(error)).unwrap_or_default();
    // A supervisor has put the variables into the hook's own command.
    let home = if options.supervisor.is_some() { Home::from_environment() } else { Home::under(host) };
    let event = Arc::new(decode(host, &payload, home.as_ref().ok()));
    let reply = match (Relay::from_environment(event.host), home) {
        (Some(relay), _) => match relay.answer(payload) {
            Ok(answer) => return answer,
            Err(error) => unrelayed(&event, &error),
        },
        (None, Ok(home)) => {
            drop(payload);
            Twins::of(&event, host, options.is_async, home.state()).once(|| {
                catching(|| judge(&event, home, options)).unwrap_or_else(|fault| unjudged(&event, &fault))
            })
        }
        (None, Err(error)) => unjudged(&event, &error),
    };
    let answer = event
        .host
        .reply(&event, &reply)
        .filter(|_| !options.is_async || matches!(reply, Reply::Notice { .. } | Reply::Replace { .. }));
    answer.map(|answer| answer + "\n").unwrap_or_default()
}

fn decode(host: Host, payload: &[u8], home: Option<&Home>) -> Event {
    let places = home.map_or(Places::nowhere(), |home| Places { home: home.user(), state: home.state() });
    catching(|| host.decode(payload, places)).unwrap_or_else(|_| host.decode(&[], places))
}

fn judge(event: &Arc<Event>, home: Home, options: &Options) -> Reply {
    let delivery = if options.is_async { Delivery::Unheard } else { Delivery::Awaited };
    if let Some(folder) = &options.supervisor {
        return supervised::judge(folder, home, event, delivery);
    }
    // The sandbox runs from the copy, and must be of this hook's version.
    if event.kind == EventKind::Prompt
        && let Err(error) = program::renew_copy(home.state())
    {
        warn(format_args!("cannot renew the copy of this program: {error}"));
    }
    let outcome = Guard::new(home).replying_on_stdout().handle(Arc::clone(event), delivery);
    if let Err(error) = outcome.recorded {
        warn(format_args!("cannot write the journal: {error}"));
    }
    outcome.reply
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

/// Hosts hide what a hook prints, so the mistake also goes to the journal.
fn report_mistake(mistake: &str) {
    warn(format_args!("error: {mistake}; see `clawsentry harness --help`"));
    let Ok(home) = Home::from_environment() else { return };
    let problem = format!("the hook was started wrongly: {mistake}");
    let _ = home.journal().append(&Record { problems: vec![problem], ..Record::own("HookMisuse") }.seal());
}
