//! The commands that only look.

use kingsentry_protocol::host::{HostAction, Permission, RolePermissions, Spending};
use serde_json::{Value, json};

use super::{Link, Session};
use crate::command::{self, CATALOGUE, Command};
use crate::events::{self, Event};
use crate::fault::{Answer, Fault, Result, exit};
use crate::log::Log;
use crate::queue::Status;
use crate::{Clearance, Policy};

const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 10_000;

pub(super) fn within_limit(limit: Option<usize>) -> Result<usize> {
    let limit = Some(limit.unwrap_or(DEFAULT_LIMIT)).filter(|limit| (1..=MAX_LIMIT).contains(limit));
    limit.ok_or_else(|| Fault::Usage(format!("the limit is a number from 1 to {MAX_LIMIT}")))
}

impl<L: Link> Session<'_, L> {
    pub(super) async fn status(&self) -> Result<Answer> {
        let (local, requests) = (&self.host.local, self.current_requests().await?);
        let count = |status| requests.iter().filter(|request| request.state.status == status).count();
        let (pending, running) = (count(Status::Pending), count(Status::Running));
        let rows = [
            ("Home", local.home.display().to_string()),
            ("Server", joined(&local.server_url, "not running")),
            ("Daemon", joined(local.daemon_pid.map(|pid| format!("process {pid}")), "not running")),
            ("Engines", joined(&local.engines, "none known")),
            ("At work", joined(&local.at_work, "nobody")),
            ("Role", joined(&self.authority.role, "none, so nothing is checked")),
            ("Runs", format!("{pending} pending, {running} running")),
        ];
        let json = json!({
            "machine": local,
            "role": self.authority.role,
            "agent": self.authority.agent,
            "runs": { "pending": pending, "running": running },
        });
        Ok(Answer::new(rows.map(|(name, value)| format!("{:9}{value}", format!("{name}:"))).join("\n"), json))
    }

    pub(super) fn commands(&self) -> Result<Answer> {
        let mut lines = vec!["Run one as: king-ai host run NAME --input JSON".to_owned()];
        let mut entries = Vec::new();
        for (name, example, summary) in CATALOGUE {
            let needs = Command::parse(name, command::object_in(example)?)?.needs();
            let clearance = self.clearance(&needs);
            let remark = match clearance {
                Clearance::Allow => "",
                Clearance::HumanDecision(_) => " (a person must agree)",
                Clearance::Deny(_) => " (not for this role)",
            };
            lines.push(format!("  {name:19}{example:40}{summary}{remark}"));
            entries.push(json!({
                "name": name,
                "description": summary,
                "example": command::object_in(example)?,
                "destructive": command::is_destructive(name),
                "actions": needs,
                "decision": word_for(clearance),
            }));
        }
        Ok(Answer::new(lines.join("\n"), json!({ "commands": entries })))
    }

    /// The caller's row of the permission table or, without a role, all of it.
    pub(super) fn table(&self) -> Result<Answer> {
        let rules = match &self.permissions {
            Some(own) => vec![own.clone()],
            None => Policy::from_environment()?.rules().to_vec(),
        };
        let row = |permissions: &RolePermissions| {
            let marked = |permission: &Permission| match Clearance::of(Some(permissions), &[*permission]) {
                Clearance::HumanDecision(_) => format!("{permission} (a person must agree)"),
                _ => permission.to_string(),
            };
            format!("{:11} {}", permissions.role, joined(permissions.allow.iter().map(marked), "nothing"))
        };
        Ok(Answer::listing(rules.iter().map(row), "No role is allowed anything.", json!({ "rules": rules })))
    }

    /// Ends with the code that the policy would give the command itself.
    pub(super) fn policy(&self, name: &str, input: Option<Value>) -> Result<Answer> {
        let name = command::name_of(name);
        let input = match input {
            Some(Value::String(typed)) => typed,
            Some(input) => input.to_string(),
            None => command::example_of(&name)?.to_owned(),
        };
        let needs = Command::parse(&name, command::object_in(&input)?)?.needs();
        let (clearance, role) = (self.clearance(&needs), &self.authority.role);
        let (verdict, exit_code) = match clearance {
            Clearance::Allow => ("is allowed", 0),
            Clearance::HumanDecision(_) => ("needs a person's decision", exit::WAITING),
            Clearance::Deny(_) => ("is denied", exit::DENIED),
        };
        let who = role.as_ref().map_or("without a role".to_owned(), |role| format!("for {role}"));
        let text = format!("{name} {verdict} {who}. Permissions needed: {}.", joined(&needs, "none"));
        let json =
            json!({ "command": name, "role": role, "actions": needs, "decision": word_for(clearance) });
        Ok(Answer { exit_code, ..Answer::new(text, json) })
    }

    pub(super) fn timeline(&self, limit: Option<usize>) -> Result<Answer> {
        let events: Vec<Event> = Log(self.host.local.home.join(events::FILE)).last(within_limit(limit)?)?;
        let lines = events.iter().map(ToString::to_string);
        Ok(Answer::listing(lines, "No host command has run yet.", json!({ "events": events })))
    }

    pub(super) async fn usage(&mut self) -> Result<Answer> {
        let today: Vec<Spending> = self.act(HostAction::Usage).await?;
        let lines =
            today.iter().map(|Spending { agent, tokens }| format!("{agent:20} {tokens:>12} tokens today"));
        Ok(Answer::listing(lines, "There are no agents.", json!({ "today": today })))
    }
}

fn word_for(clearance: Clearance) -> &'static str {
    match clearance {
        Clearance::Allow => "allow",
        Clearance::HumanDecision(_) => "human-decision",
        Clearance::Deny(_) => "deny",
    }
}

pub(super) fn joined(items: impl IntoIterator<Item: ToString>, if_none: &str) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { if_none.to_owned() } else { items.join(", ") }
}
