//! The workflow commands, which are the server's to carry out.

use jiff::Timestamp;
use kingsentry_protocol::Task;
use kingsentry_protocol::host::{HostAction, HumanDecision, Items};
use serde_json::json;

use super::looks::joined;
use super::{Link, Session};
use crate::fault::{Answer, Result};

impl<L: Link> Session<'_, L> {
    pub(super) async fn workflow(&mut self, action: HostAction) -> Result<Answer> {
        let items: Items = self.act(action).await?;
        self.workplace.clone_from(&items.workplace);
        let lines = items.tasks.iter().map(task_line).chain(items.decisions.iter().map(decision_line));
        Ok(Answer::listing(lines, "No workflow items.", json!(items)))
    }
}

fn task_line(task: &Task) -> String {
    let facts = [
        task.owner.as_ref().map(|owner| format!("owner: {owner}")),
        task.reviewer.as_ref().map(|reviewer| format!("reviewer: {reviewer}")),
        (!task.after.is_empty()).then(|| format!("after: {}", joined(&task.after, ""))),
        (!task.acceptance.is_empty()).then(|| format!("acceptance: {}", task.acceptance.join("; "))),
    ];
    let facts: String = facts.iter().flatten().flat_map(|fact| ["\n  ", fact]).collect();
    format!("#{} {} [{}] {}{facts}", task.id, task.kind, task.state.name(), task.title)
}

fn decision_line(decision: &HumanDecision) -> String {
    let state = match &decision.answer {
        Some(answer) => format!("{} by {}", if answer.approved { "approved" } else { "refused" }, answer.by),
        None if decision.is_open(Timestamp::now()) => "waits for a person".to_owned(),
        None => "expired".to_owned(),
    };
    let note = decision.answer.as_ref().and_then(|answer| answer.note.as_ref());
    format!(
        "{} [{state}] {}{}",
        decision.id,
        decision.title,
        note.map(|note| format!("\n  note: {note}")).unwrap_or_default()
    )
}
