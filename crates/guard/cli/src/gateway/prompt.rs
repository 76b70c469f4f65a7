//! `watch -i`: puts one request at a time to the person.

use std::collections::HashSet;
use std::io::{self, IsTerminal as _, Write};
use std::time::{Duration, Instant};

use kingsentry_gateway::api::{Approval, Approvals, Resolution, Resolve, Resolved};
use kingsentry_messages::{Message, approval as say};
use nix::sys::termios::{FlushArg, tcflush};

use super::client::Client;
use crate::approve;
use crate::output::spoken;

/// An answer that comes this soon after the question changed by itself was meant for the old one.
const READING_TIME: Duration = Duration::from_secs(1);

pub(super) struct ApprovalPrompt {
    /// Standard output is taken by JSON.
    uses_stderr: bool,
    asked: Option<Approval>,
    replaced_at: Option<Instant>,
    /// Each with whether it was held, since a call that is held anew is a new question.
    skipped: HashSet<(String, bool)>,
}

impl ApprovalPrompt {
    pub(super) fn new(uses_stderr: bool) -> Self {
        Self { uses_stderr, asked: None, replaced_at: None, skipped: HashSet::new() }
    }

    /// Makes room for other lines.
    pub(super) fn clear_prompt(&self) -> io::Result<()> {
        if self.asked.is_some() && self.is_on_terminal() { self.say("\r\x1b[K") } else { Ok(()) }
    }

    /// Shows the request that most needs an answer, if there is one.
    pub(super) fn prompt(&mut self, client: &Client) -> io::Result<()> {
        // A gateway that has gone is reported by the stream.
        let waiting =
            client.get("/approvals").map(|Approvals { approvals, .. }| approvals).unwrap_or_default();
        let asked = self.asked.take().as_ref().map(identity);
        // The question stays while it can, unless it keeps a held call waiting.
        let urgency =
            |approval: &Approval| (approval.held_until.is_none(), Some(identity(approval)) != asked);
        self.asked = waiting
            .into_iter()
            .filter(|approval| !self.skipped.contains(&identity(approval)))
            .min_by_key(urgency);
        let Some(approval) = &self.asked else { return Ok(()) };

        let is_new = Some(identity(approval)) != asked;
        if is_new {
            let _ = tcflush(io::stdin(), FlushArg::TCIFLUSH);
            self.replaced_at = asked.map(|_| Instant::now());
            self.say(&format!("\n{}", approve::describe(approval)))?;
        }
        let code = &approval.approval_id;
        let prompt = spoken(&if approval.always_allow.is_empty() {
            say::question(code)
        } else {
            say::question_with_always(code)
        });
        match (self.is_on_terminal(), is_new) {
            (true, _) => self.say(&prompt),
            (false, true) => self.say(&(prompt + "\n")),
            (false, false) => Ok(()),
        }
    }

    pub(super) fn answer(&mut self, typed: &str, client: &Client) -> io::Result<()> {
        let Some(approval) = &self.asked else { return Ok(()) };
        if io::stdin().is_terminal() && self.replaced_at.is_some_and(|time| time.elapsed() < READING_TIME) {
            return self.say_line(&say::question_changed());
        }
        let (word, reason) = typed.trim().split_once(' ').unwrap_or((typed.trim(), ""));
        let decision = match word.to_lowercase().as_str() {
            "a" | "allow" | "y" | "yes" => Resolution::AllowOnce,
            "w" | "always" => Resolution::AllowAlways,
            "d" | "deny" | "n" | "no" => Resolution::Deny,
            "s" | "skip" => {
                self.skipped.extend(self.asked.take().as_ref().map(identity));
                return Ok(());
            }
            "l" | "list" => {
                return match client.get(&format!("/approvals/{}", approval.approval_id)) {
                    Ok(in_full) => self.say(&approve::describe(&in_full)),
                    Err(error) => self.say_line(&say::not_answered(format!("{error:#}"))),
                };
            }
            _ => return self.say_line(&say::keys()),
        };
        let resolve =
            Resolve { approval_id: approval.approval_id.clone(), decision, reason: Some(reason.to_owned()) };
        match client.post("/ahp/resolve", &resolve) {
            Ok(Resolved { expires_at, .. }) => {
                let outcome = approve::outcome(approval, decision, expires_at);
                self.asked = None;
                self.say(&(outcome + "\n"))
            }
            Err(error) => self.say_line(&say::not_answered(format!("{error:#}"))),
        }
    }

    fn is_on_terminal(&self) -> bool {
        if self.uses_stderr { io::stderr().is_terminal() } else { io::stdout().is_terminal() }
    }

    fn say_line(&self, message: &Message) -> io::Result<()> {
        self.say(&(spoken(message) + "\n"))
    }

    fn say(&self, text: &str) -> io::Result<()> {
        let out: &mut dyn Write = if self.uses_stderr { &mut io::stderr() } else { &mut io::stdout() };
        out.write_all(text.as_bytes()).and_then(|()| out.flush())
    }
}

fn identity(approval: &Approval) -> (String, bool) {
    (approval.approval_id.clone(), approval.held_until.is_some())
}
