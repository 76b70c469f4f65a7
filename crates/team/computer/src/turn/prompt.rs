//! What an agent is told: once about its job, and each turn about what is new.

use std::fmt::Write as _;
use std::path::Path;

use kingsentry_protocol::{Author, CallResult, Cause, Message, MessageId, Recap, Task, Teammate, Turn};
use kingsentry_scan::{mask_secrets, scan_prompt};

use super::Prepared;
use crate::agent_home::{AgentHome, MEMORY};
use crate::variables::AGENT_HOME;

const MAX_MEMORY_CHARACTERS: usize = 4000;

const COMMANDS: &str = "\
Your final text is posted as your reply. While you work, your shell also has:
- `king-ai reply TEXT` posts a message now; `king-ai inbox` shows the messages that came since your turn began.
- `king-ai messages` shows this conversation's history; `king-ai recall WORDS` searches all of yours.
- `king-ai skill save NAME --description WHEN --stdin` keeps a procedure that you will need again as a skill; \
`king-ai skill list|show|remove` look after those that you saved.
- `king-ai host commands` lists what your role may do with run requests, workflow items and decisions for the user.
";
const TEAM_COMMANDS: &str = "\
- `king-ai send AGENT TEXT` wakes a teammate; `king-ai roster` lists them.
- `king-ai task create TITLE --assign AGENT --reviewer AGENT [--after N] [--description TEXT]`, \
`king-ai task list`, and `king-ai task claim|done|approve|reject|fail N [--note TEXT]`.
Your role decides which of these you may use; by default only a planner creates and assigns tasks.
A teammate wakes only for a task, a `send` or a mention as @id, and starts after your turn has ended, so \
never wait for one. Mention nobody unless you need them to act.
";
const GUARD: &str = "\
A guard checks each tool call. When it refuses one, take the safer way that it names, or tell the user. \
Never try to reach the same effect by other means.
";

/// The system prompt's addition.
pub(super) fn brief(turn: &Turn, prepared: &Prepared) -> String {
    let (agent, Prepared { home, workspace, .. }) = (&turn.agent, prepared);
    let mut brief =
        format!("You are {} (@{}), a {} in a team chat.\n", agent.name, agent.id, agent.role.name());
    let _ = writeln!(brief, "{}\n", agent.instructions.trim());
    let _ = writeln!(
        brief,
        "The project is in {}. Each of your commands starts there.",
        workspace.path().display()
    );
    let _ = match workspace.branch() {
        Some(branch) => writeln!(
            brief,
            "It is a git worktree on the branch {branch}. Stay on that branch, and resolve every conflict of \
             a merge that you begin. What you have not committed is committed after your turn, and the user \
             merges the branch{}. The user's own checkout, {}, is not yours to change. It may have \
             uncommitted edits, which are private and not in your worktree.",
            workspace.target().map(|target| format!(" into {target}")).unwrap_or_default(),
            workspace.persons_checkout().unwrap_or(workspace.origin()).display()
        ),
        None => writeln!(
            brief,
            "It is the user's own folder, and may hold edits of theirs that are not committed."
        ),
    };
    let own_home = home.root().display();
    let _ = writeln!(
        brief,
        "Your own home is {own_home}, which is also ${AGENT_HOME}. Keep what is worth remembering across \
         conversations in {own_home}/{MEMORY}, briefly, and longer notes in {own_home}/notes/.\n\n\
         {COMMANDS}{}\n{GUARD}",
        if turn.team.len() > 1 { TEAM_COMMANDS } else { "" }
    );
    brief.push_str(&prepared.skills.briefing.text(prepared.engine, home.root()));
    if turn.team.len() > 1 {
        let _ = writeln!(
            brief,
            "The team: {}.",
            turn.team.iter().map(teammate_line).collect::<Vec<_>>().join(", ")
        );
    }
    brief.push_str(&prepared.instructions);
    brief.replace('\0', "")
}

/// How much of a turn its session knows already.
pub(super) struct Known<'a> {
    pub(super) is_new_session: bool,
    /// The last message in a prompt that the session has, and has not answered.
    pub(super) unanswered: Option<&'a MessageId>,
    /// Set if this is not the first try.
    pub(super) recap: Option<Recap>,
}

/// `memory` is given when the session has not seen it.
pub(super) fn news(turn: &Turn, home: &AgentHome, memory: Option<&str>, known: &Known<'_>) -> String {
    let mut news = String::new();
    if known.is_new_session && turn.messages.first().is_some_and(|first| first.number > 1) {
        news.push_str(
            "This conversation began earlier. If you need its history, run `king-ai messages`.\n\n",
        );
    } else if turn.has_switched_engine && !known.is_new_session {
        news.push_str(
            "You have had turns here that this session has missed. `king-ai messages` shows them.\n\n",
        );
    }
    if let Some(memory) = memory.filter(|memory| !memory.trim().is_empty()) {
        let _ = write!(
            news,
            "Your memory ({}):\n{}\n\n",
            home.root().join(MEMORY).display(),
            start_of(&mask_secrets(memory), MAX_MEMORY_CHARACTERS)
        );
    }
    if !turn.tasks.is_empty() {
        let _ = write!(
            news,
            "Your open tasks:\n{}\n\n",
            turn.tasks.iter().map(task_text).collect::<Vec<_>>().join("\n")
        );
    }
    // With this line first, a message that starts with a slash is never taken for one of the engine's commands.
    news.extend(known.recap.as_ref().map(recap_text));
    let given = turn.messages.iter().position(|message| Some(&message.id) == known.unanswered);
    let (old, new) = turn.messages.split_at(given.map_or(0, |last| last + 1));
    if let Some(last) = old.last() {
        let _ = writeln!(
            news,
            "Go on with the chat's messages up to #{}, which you were given above. `king-ai messages` shows \
             them again.",
            last.number
        );
    }
    if old.is_empty() || !new.is_empty() {
        news.push_str("New in the chat:\n");
    }
    for message in new {
        let _ = write!(news, "\n{}\n", message_text(message, Some(home.root())));
    }
    if turn.cause == Cause::Approval {
        news.push_str(
            "\nIf the approved call is still needed, repeat it now, with every argument as it was.\n",
        );
    }
    news
}

fn recap_text(recap: &Recap) -> String {
    if recap.calls.is_empty() {
        return "An earlier try at this turn was cut short before it had called any tool.\n\n".to_owned();
    }
    let mut text =
        "An earlier try at this turn was cut short. What it changed is still there, so check before \
        you repeat a step. Its tool calls were:\n"
            .to_owned();
    if recap.omitted > 0 {
        let _ = writeln!(text, "- {} that are not listed", recap.omitted);
    }
    for call in &recap.calls {
        let result = match call.result {
            CallResult::Succeeded => "done",
            CallResult::Failed => "failed",
            CallResult::Refused => "refused by the guard",
            CallResult::Unknown => "interrupted, and may have taken effect",
        };
        // The guard would refuse the whole prompt for such text.
        let input = if scan_prompt(&call.input).is_empty() {
            call.input.replace('\n', " ")
        } else {
            "…".to_owned()
        };
        let _ = writeln!(text, "- {}: {input} ({result})", call.tool);
    }
    text + "\n"
}

/// With `home`, attachments are named by their paths in it.
pub fn message_text(message: &Message, home: Option<&Path>) -> String {
    let author = match &message.author {
        Author::Person { name } => format!("{name} (the user)"),
        Author::Agent { id, name } => format!("{name} (@{id}, an agent)"),
        Author::System { .. } => "the system".to_owned(),
    };
    let mut text = format!("[#{} from {author}]\n{}", message.number, message.text);
    for attachment in &message.attachments {
        let path = home.map_or_else(
            || attachment.name.clone().into(),
            |home| home.join(AgentHome::attachment_path(attachment)),
        );
        let _ = write!(text, "\n[attached: {}]", path.display());
    }
    text
}

pub fn task_text(task: &Task) -> String {
    let mut text = format!("Task {} [{}] {}", task.id, task.state.name(), task.title);
    let after: Vec<_> = task.after.iter().map(ToString::to_string).collect();
    let fields = [
        ("owner", task.owner.as_ref().map(ToString::to_string)),
        ("reviewer", task.reviewer.as_ref().map(ToString::to_string)),
        ("after", Some(after.join(", "))),
        ("description", Some(task.description.clone())),
        ("acceptance", Some(task.acceptance.join("; "))),
        ("note", task.note.clone()),
    ];
    for (name, value) in fields {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            let _ = write!(text, "\n  {name}: {value}");
        }
    }
    text
}

pub fn teammate_line(teammate: &Teammate) -> String {
    format!("@{} ({}, {})", teammate.id, teammate.name, teammate.role.name())
}

fn start_of(text: &str, characters: usize) -> String {
    let mut start: String = text.trim().chars().take(characters).collect();
    if start.len() < text.trim().len() {
        start.push_str("\n[The file goes on; read the rest there.]");
    }
    start
}
