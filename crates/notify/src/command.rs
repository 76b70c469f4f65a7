//! The `notify` commands, which both programs have.

use std::io::{self, IsTerminal as _, Write};
use std::process::ExitCode;

use clap::Subcommand;
use futures_util::future::join_all;
use jiff::Timestamp;
use kingsentry_files::terminal::escape_line;
use kingsentry_messages::{Message, notify as say};

use crate::notifier::TIMEOUT;
use crate::{Destination, Error, Kind, Notification, Outbox, Push, Sender, Settings};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Send notifications to a webhook, ntfy, Telegram, Slack or Feishu
    Add {
        /// The address; without it, it is read from standard input, and so stays out of the shell's history
        url: Option<String>,
    },
    /// List where notifications go
    List,
    /// Stop sending to one address
    Remove {
        /// Its number in the list
        number: usize,
    },
    /// Send a notification to each address now
    Test,
}

impl Command {
    /// `name` is the program's command. `obstacle` says why nothing is being sent now, if that is so.
    pub fn run(
        self,
        name: &str,
        settings: &Settings,
        obstacle: Option<Message>,
        out: &mut dyn Write,
    ) -> Result<ExitCode, Error> {
        let (mut lines, is_done) = match self {
            Self::Add { url } => {
                let destination = settings.add(&url.map_or_else(|| read_address(settings), Ok)?)?;
                (vec![say::added(destination.name(), name)], true)
            }
            Self::List => (list(settings)?, true),
            Self::Remove { number } => (vec![say::removed(settings.remove(number)?.name())], true),
            Self::Test => test(settings)?,
        };
        let destinations = settings.destinations()?;
        let lacks_buttons = destinations.iter().filter_map(Destination::bot).any(|bot| bot.user.is_none());
        lines.extend(lacks_buttons.then(say::no_buttons));
        lines.extend(if destinations.is_empty() {
            Some(say::off(name))
        } else {
            obstacle.or_else(|| settings.reminder())
        });
        for line in lines {
            writeln!(out, "{}", escape_line(&line.render(settings.language)))?;
        }
        Ok(if is_done { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn read_address(settings: &Settings) -> io::Result<String> {
    if io::stdin().is_terminal() {
        writeln!(io::stderr(), "{}", say::ask_address().render(settings.language))?;
    }
    let mut line = String::new();
    io::stdin().read_line(&mut line).map(|_| line)
}

fn list(settings: &Settings) -> Result<Vec<Message>, Error> {
    let line = |((destination, source), number): ((Destination, String), usize)| {
        say::listed(number, destination.name(), source, Kind::list(&destination.kinds))
    };
    Ok(settings.listed()?.into_iter().zip(1..).map(line).collect())
}

/// A line for each destination, and whether all of them have accepted.
fn test(settings: &Settings) -> Result<(Vec<Message>, bool), Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let destinations = settings.destinations()?;
    let problems = runtime.block_on(join_all(destinations.iter().map(|it| try_once(settings.program, it))));
    let is_done = !problems.is_empty() && problems.iter().all(Option::is_none);
    let line = |(destination, problem): (&Destination, Option<Message>)| match problem {
        Some(problem) => say::test_failed(destination.name(), problem),
        None => say::test_sent(destination.name()),
    };
    Ok((destinations.iter().zip(problems).map(line).collect(), is_done))
}

/// Past the stored outbox, so that the answer comes now. Returns what went wrong.
async fn try_once(program: &str, destination: &Destination) -> Option<Message> {
    let sender = match Sender::new(destination.clone(), TIMEOUT) {
        Ok(sender) => sender,
        Err(error) => return Some(Error::of(error).0),
    };
    let (mut outbox, now) = (Outbox::default(), Timestamp::now());
    let push = Notification::new(Kind::Summary, say::test()).to_push(program, destination.language, now);
    outbox.queue(Push { id: now.as_millisecond().unsigned_abs(), ..push });
    let sending = sender.begin(&mut outbox, now).ok()?;
    sender.problem(&sender.send(&sending).await)
}
