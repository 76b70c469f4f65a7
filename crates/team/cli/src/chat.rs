//! `king-ai chat`: one message and its answer, in a terminal or a script.

use std::io::{self, IsTerminal as _, Write as _};
use std::time::Duration;
use std::{mem, thread};

use anyhow::{Result, bail};
use clap::Args;
use kingsentry_computer::Client;
use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Message, team_cli as say};
use kingsentry_protocol::chat::{self, ChatEvent, End, Follow};
use kingsentry_protocol::{Ask, Author, CardId, Decision, MessageId, Notice, Settle, TurnEvent, Verdict};
use serde_json::json;
use tokio::sync::mpsc;

use crate::in_turn::Text;
use crate::location::Where;
use crate::output::{self, aside};
use crate::serve;

/// Enough for a server to restart.
const PATIENCE: Duration = Duration::from_secs(30);
const MAX_CALL_CHARACTERS: usize = 160;

#[derive(Debug, Args)]
pub(crate) struct Chat {
    /// An agent's id or name [default: the conversation's, or the default agent]
    #[arg(long)]
    agent: Option<String>,
    /// A conversation's id or title [default: the agent's own, in the folder that you are in]
    #[arg(long, conflicts_with = "Where")]
    conversation: Option<String>,
    #[command(flatten)]
    place: Where,
    /// Print each event as a line of JSON, and last a line of type `result`
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    text: Text,
}

impl Chat {
    pub(crate) async fn run(self) -> Result<()> {
        let server = serve::local_client()?;
        let text = self.text.read()?;
        let interactive = !self.json && io::stdin().is_terminal() && io::stderr().is_terminal();
        let chat = chat::Chat {
            id: MessageId::random()?,
            agent: self.agent,
            conversation: self.conversation,
            text,
            interactive,
            location: Some(self.place.locate()?),
        };
        let sent = server.insist(&chat, PATIENCE).await?;
        aside(say::working_in(sent.zh.message(&sent.workplace)));
        if !sent.message.masked.is_empty() {
            output::warn(say::masked(sent.message.masked.join(", ")));
        }
        let mut follow = Follow {
            conversation: sent.message.conversation,
            message: sent.message.number,
            cursor: sent.cursor,
        };
        let mut view = View { is_json: self.json, interactive, ..View::default() };
        let mut typed = typed_lines(interactive);

        let mut waiting = None;
        let (end, zh) = loop {
            tokio::select! {
                progress = server.insist(&follow, PATIENCE) => {
                    let progress = progress?;
                    progress.events.into_iter().try_for_each(|event| view.show(event))?;
                    follow.cursor = progress.cursor;
                    if let Some(cause) = progress.waiting.as_ref().filter(|_| progress.waiting != waiting) {
                        aside(say::waiting(progress.zh.message(cause)));
                    }
                    waiting = progress.waiting;
                    if let Some(end) = progress.end {
                        break (end, progress.zh);
                    }
                }
                Some(answer) = typed.recv() => view.settle(&server, &answer).await,
            }
        };
        view.end_line()?;
        if self.json {
            output::json(
                &json!({ "type": "result", "conversation": follow.conversation, "workplace": sent.workplace, "reply": view.reply, "end": end }),
            )?;
        }
        match end {
            End::Completed => Ok(()),
            End::Stopped => bail!(say::stopped()),
            End::Failed { notice } => bail!(
                view.failure.filter(|told| told.to_string() == notice).unwrap_or_else(|| zh.message(&notice))
            ),
        }
    }
}

fn typed_lines(interactive: bool) -> mpsc::UnboundedReceiver<String> {
    let (sender, receiver) = mpsc::unbounded_channel();
    if interactive {
        thread::spawn(move || {
            io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
    }
    receiver
}

/// What agents say goes to standard output, and all else to standard error.
#[derive(Default)]
struct View {
    is_json: bool,
    interactive: bool,
    /// What has been printed since the last tool call. The reply repeats it.
    draft: String,
    is_in_line: bool,
    reply: Option<String>,
    /// The last that was told of.
    failure: Option<Message>,
    /// The cards that wait for an answer here. The first has been put to the person.
    cards: Vec<(CardId, Ask)>,
}

impl View {
    fn show(&mut self, event: ChatEvent) -> io::Result<()> {
        if let ChatEvent::Message { message } = &event
            && matches!(message.author, Author::Agent { .. })
        {
            self.reply = Some(message.text.clone());
        }
        if self.is_json {
            return output::json(&event);
        }
        match event {
            ChatEvent::Turn { event: TurnEvent::Text { delta }, .. } => {
                self.draft.push_str(&delta);
                self.is_in_line = !self.draft.is_empty() && !self.draft.ends_with('\n');
                output::print(&delta)?;
            }
            ChatEvent::Turn { event: TurnEvent::HoldEnded { code }, .. } => self.withdraw(&code),
            ChatEvent::Turn { agent, event } => {
                if matches!(event, TurnEvent::Started { .. } | TurnEvent::ToolCall { .. }) {
                    self.draft.clear();
                }
                if let Some(remark) = remark(event) {
                    self.end_line()?;
                    aside(format_args!("[{agent}] {remark}"));
                }
            }
            // One that was shown before, and has since been withheld or deleted.
            ChatEvent::Message { message } if message.withheld.is_some() => {}
            ChatEvent::Message { message } => match &message.author {
                Author::Agent { .. } => {
                    self.end_line()?;
                    if !mem::take(&mut self.draft).trim().ends_with(message.text.trim()) {
                        output::line(message.text.trim_end())?;
                    }
                }
                // The end tells of a failure.
                Author::System { notice } if matches!(**notice, Notice::Failed { .. }) => {
                    self.failure = notice.sentence();
                }
                // It may come in the middle of a reply, which has to stay whole on standard output.
                Author::System { notice } => {
                    let text = notice.sentence().unwrap_or_else(|| verbatim(&message.text));
                    aside(format_args!("{}{text}", if self.is_in_line { "\n" } else { "" }));
                }
                Author::Person { .. } => {}
            },
            ChatEvent::Card { card, ask } if self.interactive => {
                self.end_line()?;
                self.cards.push((card, ask));
                if self.cards.len() == 1 {
                    self.put_question();
                }
            }
            ChatEvent::Card { ask, .. } => {
                aside(say::card_waits(&ask.input));
            }
        }
        Ok(())
    }

    fn put_question(&self) {
        let Some((_, ask)) = self.cards.first() else { return };
        aside(say::guard_asks(&ask.input, ask.zh.message(&ask.reason)));
        let question = if ask.can_always_allow { say::approve_or_always() } else { say::approve() };
        let _ = write!(io::stderr(), "{}", output::in_language(question));
    }

    /// The card was answered in the page, or its call has stopped waiting.
    fn withdraw(&mut self, code: &str) {
        let was_put = self.cards.first().is_some_and(|(_, ask)| ask.code == code);
        self.cards.retain(|(_, ask)| ask.code != code);
        if was_put {
            aside(say::no_longer_waits());
            self.put_question();
        }
    }

    async fn settle(&mut self, server: &Client, answer: &str) {
        if self.cards.is_empty() {
            return;
        }
        let (card, ask) = self.cards.remove(0);
        let decision = match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => Decision::Approve,
            "a" | "always" if ask.can_always_allow => Decision::AlwaysAllow,
            _ => Decision::Refuse,
        };
        if let Err(error) = server.insist(&Settle { card, decision, reason: None }, PATIENCE).await {
            output::warn(error);
        }
        self.put_question();
    }

    fn end_line(&mut self) -> io::Result<()> {
        if mem::take(&mut self.is_in_line) { output::print("\n") } else { Ok(()) }
    }
}

fn remark(event: TurnEvent) -> Option<Message> {
    match event {
        TurnEvent::ToolCall { tool, input, .. } => {
            let start: String =
                input.lines().next().unwrap_or_default().chars().take(MAX_CALL_CHARACTERS).collect();
            Some(verbatim(format!(
                "{tool}: {start}{}",
                if start.len() < input.trim_end().len() { " …" } else { "" }
            )))
        }
        TurnEvent::ToolResult { verdict: Some(Verdict::Denied | Verdict::Refused), reason, zh, .. } => {
            Some(say::refused(zh.message(&reason.unwrap_or_default())))
        }
        TurnEvent::AttemptFailed { failure } => Some(say::trying_again(&failure)),
        TurnEvent::Warning { text, zh } => Some(zh.message(&text)),
        _ => None,
    }
}
