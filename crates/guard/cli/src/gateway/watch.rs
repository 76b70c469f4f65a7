//! `watch`: the gateway's events as they come, in a terminal.

use std::io::{self, IsTerminal as _, Write};
use std::process::ExitCode;
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;
use std::{env, thread};

use anyhow::Result;
use clap::Args;
use clap::builder::PossibleValuesParser;
use kingsentry_gateway::api::StreamEvent;
use kingsentry_messages::approval as say;
use kingsentry_pipeline::Home;

use super::client::Client;
use super::lines;
use super::prompt::ApprovalPrompt;
use crate::output::{self, language, spoken, tell_line, warn};

const RETRY: Duration = Duration::from_millis(500);
const BACKLOG: usize = 256;

#[derive(Debug, Clone, Default, Args)]
#[expect(clippy::struct_excessive_bools, reason = "these are independent flags")]
pub(crate) struct Watch {
    /// Answer approvals here; asks are held while this runs
    #[arg(short, long)]
    interactive: bool,
    /// Print each event as one line of JSON
    #[arg(long)]
    json: bool,
    /// Only these types of event
    #[arg(long, value_name = "TYPES", value_delimiter = ',', value_parser = PossibleValuesParser::new(StreamEvent::NAMES))]
    filter: Vec<String>,
    /// Another gateway than your own, such as one behind a tunnel
    #[arg(long, value_name = "URL")]
    gateway_url: Option<String>,
    /// That gateway's token
    #[arg(long)]
    token: Option<String>,
    /// Print no colours
    #[arg(long)]
    no_color: bool,
    // Scripts for the Python ClawSentry pass this. The view has no other form.
    #[arg(long, hide = true)]
    compact: bool,
}

enum Update {
    Event(StreamEvent),
    Lost,
    Found(Client),
    Typed(String),
    EndOfInput,
}

impl Watch {
    pub(crate) fn new(interactive: bool) -> Self {
        Self { interactive, ..Self::default() }
    }

    pub(crate) fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        let home = Home::from_environment()?;
        let (mut client, events) = self.connect(&home, None)?;
        let (sender, updates) = mpsc::sync_channel(BACKLOG);
        if self.interactive {
            let sender = sender.clone();
            thread::spawn(move || read_answers(&sender));
        }
        let watch = self.clone();
        thread::spawn(move || watch.follow(&home, events, &sender));

        if !self.json {
            tell_line(out, say::watching(&client.url))?;
            out.flush()?;
        }
        let mut prompt = self.interactive.then(|| ApprovalPrompt::new(self.json));
        prompt.iter_mut().try_for_each(|prompt| prompt.prompt(&client))?;
        while let Ok(first) = updates.recv() {
            prompt.iter().try_for_each(ApprovalPrompt::clear_prompt)?;
            for update in [first].into_iter().chain(updates.try_iter().take(BACKLOG)) {
                match update {
                    Update::Event(event) => self.print(&event, out)?,
                    Update::Lost => warn(spoken(&say::gateway_gone())),
                    Update::Found(found) => client = found,
                    Update::Typed(line) => {
                        prompt.iter_mut().try_for_each(|prompt| prompt.answer(&line, &client))?;
                    }
                    // Nobody can answer any more, so asks must not be held for this.
                    Update::EndOfInput => return Ok(ExitCode::SUCCESS),
                }
            }
            out.flush()?;
            prompt.iter_mut().try_for_each(|prompt| prompt.prompt(&client))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn connect(
        &self,
        home: &Home,
        last_id: Option<&str>,
    ) -> Result<(Client, impl Iterator<Item = (String, StreamEvent)> + use<>)> {
        let client = Client::find(home, self.gateway_url.as_deref(), self.token.as_deref())?;
        // Scripts read the JSON, so the locale does not change it.
        let client = if self.json { client } else { client.speaking(language()) };
        let resume = last_id.map(|id| format!("&last_event_id={id}")).unwrap_or_default();
        let events = client.events(&format!("watching={}{resume}", self.interactive))?;
        Ok((client, events))
    }

    /// Passes events on for good, and resumes when a gateway that was lost comes back.
    fn follow(
        &self,
        home: &Home,
        first: impl Iterator<Item = (String, StreamEvent)>,
        sender: &SyncSender<Update>,
    ) -> Option<()> {
        let pass_on = |events: &mut dyn Iterator<Item = (String, StreamEvent)>, mut last_id| {
            for (id, event) in events {
                sender.send(Update::Event(event)).ok()?;
                last_id = Some(id);
            }
            sender.send(Update::Lost).ok().map(|()| last_id)
        };
        let mut last_id = pass_on(&mut { first }, None)?;
        loop {
            thread::sleep(RETRY);
            if let Ok((client, mut events)) = self.connect(home, last_id.as_deref()) {
                sender.send(Update::Found(client)).ok()?;
                last_id = pass_on(&mut events, last_id)?;
            }
        }
    }

    fn print(&self, event: &StreamEvent, out: &mut dyn Write) -> io::Result<()> {
        // As text, a record's own line says all that its other events would.
        let is_wanted = match self.filter.as_slice() {
            [] => self.json || matches!(event, StreamEvent::Decision(_)),
            names => names.iter().any(|name| name == event.name()),
        };
        match (is_wanted, self.json) {
            (false, _) => Ok(()),
            (true, true) => writeln!(out, "{}", output::json_line(event)?),
            (true, false) => lines::print(event, self.has_colours(), out),
        }
    }

    fn has_colours(&self) -> bool {
        !self.no_color
            && io::stdout().is_terminal()
            && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
    }
}

fn read_answers(sender: &SyncSender<Update>) {
    let typed = io::stdin().lines().map_while(Result::ok).map(Update::Typed);
    let _ = typed.chain([Update::EndOfInput]).try_for_each(|update| sender.send(update).ok());
}
