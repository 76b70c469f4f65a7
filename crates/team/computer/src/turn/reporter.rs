//! Joins what the engine says of its tool calls with what the guard made of them.

use std::collections::HashMap;

use jiff::Timestamp;
use kingsentry_engines::{Control, REPLY_TOOL};
use kingsentry_pipeline::ProjectSecrets;
use kingsentry_protocol::{Allowance, Ruling, Translations, TurnEvent, Verdict};

use super::masked_stream::MaskedStream;
use crate::guard::{ActiveTurn, Note};
use crate::outbox::Outbox;

/// Enough of a call's input to tell it by, and less than anyone cuts it to.
const TELLING_CHARACTERS: usize = 200;

pub(super) struct Reporter<'a> {
    outbox: &'a Outbox,
    control: &'a Control,
    active_turn: ActiveTurn,
    /// The server cannot stop a turn while it is away.
    allowance: Allowance,
    /// The server stores each call, and an agent may type one of these into it.
    secrets: ProjectSecrets,
    /// The calls that have been told, and whether their result has been too.
    told: HashMap<String, bool>,
    rulings: HashMap<String, Ruling>,
    /// The rulings that name no call, oldest first, and how the input of each running call starts.
    unplaced: Vec<Ruling>,
    inputs: HashMap<String, String>,
    /// The codes of the calls that wait for a person, and until when.
    held: HashMap<String, Timestamp>,
    prompt_refusal: Option<String>,
    text: MaskedStream,
    thinking: MaskedStream,
}

impl<'a> Reporter<'a> {
    pub(super) fn new(
        outbox: &'a Outbox,
        active_turn: ActiveTurn,
        control: &'a Control,
        allowance: Allowance,
        secrets: ProjectSecrets,
    ) -> Self {
        let (told, rulings, held, text, thinking) = Default::default();
        Self {
            outbox,
            control,
            active_turn,
            allowance,
            secrets,
            told,
            rulings,
            unplaced: Vec::new(),
            inputs: HashMap::new(),
            held,
            prompt_refusal: None,
            text,
            thinking,
        }
    }

    pub(super) fn tell(&mut self, mut event: TurnEvent) {
        // A hook has left its note before the engine hears its answer.
        self.read_notes();
        match &mut event {
            TurnEvent::ToolCall { call, input, .. } => {
                self.secrets.mask(input);
                self.inputs.insert(call.clone(), input.chars().take(TELLING_CHARACTERS).collect());
            }
            TurnEvent::ToolResult { call, output, .. } => {
                self.secrets.mask(output);
                self.place_ruling(call);
            }
            _ => {}
        }
        self.pass_on(event);
    }

    /// Copilot CLI gives its hooks no id, so its ruling is found by the input once `call` has ended.
    fn place_ruling(&mut self, call: &str) {
        let Some(input) = self.inputs.remove(call) else { return };
        let find = |fits: &dyn Fn(&str) -> bool| self.unplaced.iter().position(|ruling| fits(&ruling.input));
        // A patch is recorded in another form, but is then as a rule the only call.
        let only = (self.unplaced.len() == 1 && self.inputs.is_empty()).then_some(0);
        if let Some(index) = find(&|its| its == input).or_else(|| find(&|its| its.contains(&input))).or(only)
        {
            let ruling = Ruling { call: call.to_owned(), ..self.unplaced.remove(index) };
            self.rule(ruling);
        }
    }

    pub(super) fn read_notes(&mut self) {
        for note in self.active_turn.notes() {
            match note {
                Note::Asked(ask) => {
                    self.held.extend(ask.held_until.map(|until| (ask.code.clone(), until)));
                    self.outbox.push(TurnEvent::ApprovalAsked { ask });
                }
                Note::HoldEnded { code } if self.held.remove(&code).is_some() => {
                    self.outbox.push(TurnEvent::HoldEnded { code });
                }
                Note::HoldEnded { .. } => {}
                Note::Notification(notification) => {
                    self.outbox
                        .push(TurnEvent::Notification { notification: serde_json::json!(notification) });
                }
                Note::Ruled { ruling, names_call: true } => self.rule(ruling),
                Note::Ruled { ruling, names_call: false } => self.unplaced.push(ruling),
                Note::PromptRefused(ruling) => {
                    self.prompt_refusal = Some(ruling.reason.clone().unwrap_or_default());
                    self.outbox.push(TurnEvent::Judged { ruling });
                }
            }
        }
        // A hook that was killed leaves no note, and must not keep the watchdog asleep.
        let now = Timestamp::now();
        for (code, _) in self.held.extract_if(|_, until| *until < now) {
            self.outbox.push(TurnEvent::HoldEnded { code });
        }
        self.control.set_waiting_for_person(!self.held.is_empty());
    }

    /// Ends the turn. Returns why the guard refused the prompt, if it did.
    pub(super) fn conclude(mut self) -> Option<String> {
        self.read_notes();
        for ruling in std::mem::take(&mut self.unplaced) {
            self.rule(ruling);
        }
        self.flush_thinking();
        self.flush_text();
        for code in self.held.into_keys() {
            self.outbox.push(TurnEvent::HoldEnded { code });
        }
        self.prompt_refusal
    }

    /// Not every engine tells of a call that was refused, so the guard's word is told in its place.
    fn rule(&mut self, ruling: Ruling) {
        // The call's input is the reply, which is shown only once it has been checked.
        if ruling.tool == REPLY_TOOL && ruling.verdict == Verdict::Allowed {
            return;
        }
        self.outbox.push(TurnEvent::Judged { ruling: ruling.clone() });
        let (call, tool, input) = (ruling.call.clone(), ruling.tool.clone(), ruling.input.clone());
        let is_refused = matches!(ruling.verdict, Verdict::Denied | Verdict::Refused);
        self.rulings.insert(call.clone(), ruling);
        if is_refused {
            self.pass_on(TurnEvent::ToolCall { call: call.clone(), tool, input });
            let output = String::new();
            self.pass_on(TurnEvent::ToolResult {
                call,
                output,
                is_error: true,
                verdict: None,
                reason: None,
                zh: Translations::default(),
                duration_ms: None,
            });
        }
    }

    fn pass_on(&mut self, mut event: TurnEvent) {
        if !matches!(event, TurnEvent::Text { .. }) {
            self.flush_text();
        }
        if !matches!(event, TurnEvent::Thinking { .. }) {
            self.flush_thinking();
        }
        match &mut event {
            TurnEvent::Text { delta } => *delta = self.text.push(delta),
            TurnEvent::Thinking { delta } => *delta = self.thinking.push(delta),
            TurnEvent::ToolCall { call, .. } if self.told.contains_key(call) => return,
            TurnEvent::ToolCall { call, .. } => drop(self.told.insert(call.clone(), false)),
            TurnEvent::ToolResult { call, verdict, reason, zh, .. } => {
                if self.told.insert(call.clone(), true) == Some(true) {
                    return;
                }
                if let Some(ruling) = self.rulings.remove(call) {
                    (*verdict, *reason, *zh) = (Some(ruling.verdict), ruling.reason, ruling.zh);
                }
            }
            _ => {}
        }
        self.send(event);
    }

    fn flush_text(&mut self) {
        let delta = self.text.flush();
        self.send(TurnEvent::Text { delta });
    }

    fn flush_thinking(&mut self) {
        let delta = self.thinking.flush();
        self.send(TurnEvent::Thinking { delta });
    }

    fn send(&mut self, event: TurnEvent) {
        if matches!(&event, TurnEvent::Text { delta } | TurnEvent::Thinking { delta } if delta.is_empty()) {
            return;
        }
        self.allowance.note(&event);
        self.outbox.push(event);
        if self.allowance.must_stop() {
            self.control.stop();
        }
    }
}
