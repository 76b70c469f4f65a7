//! What is said in a conversation.

use jiff::Timestamp;
use kingsentry_messages::turn as say;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{AgentId, AttachmentId, CardId, ConversationId, Failure, MessageId, RunId, TaskId, TaskState};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Message {
    pub id: MessageId,
    pub conversation: ConversationId,
    /// Its place in the conversation: 1, 2, 3 and so on, without gaps.
    pub number: u64,
    pub at: Timestamp,
    pub author: Author,
    /// Markdown. A notice's is in English.
    pub text: String,
    /// The data of a structured reply. It is never searched or previewed, nor sent to an agent.
    pub data: Option<Value>,
    pub attachments: Vec<Attachment>,
    /// The agents that it addresses.
    pub to: Vec<AgentId>,
    /// The turn that it came from or is about.
    pub run: Option<RunId>,
    /// The kinds of secret, such as "GitHub token", that were taken out of the text before it was stored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub masked: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withheld: Option<Withheld>,
}

/// Why agents are not given a message.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Withheld {
    /// The guard kept it from a model.
    Guard,
    /// The work was stopped before any agent had read it.
    Stopped,
    /// Its text and attachments are gone. Only its place in the conversation is left.
    Deleted { by: String },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Author {
    Person {
        name: String,
    },
    Agent {
        id: AgentId,
        name: String,
    },
    /// The server itself.
    System {
        notice: Box<Notice>,
    },
}

impl Author {
    pub fn name(&self) -> &str {
        match self {
            Self::Person { name } | Self::Agent { name, .. } => name,
            Self::System { .. } => "system",
        }
    }
}

/// What a message from the server means, so that a page can say it in its own language.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Notice {
    /// A turn failed for good. It can be retried.
    Failed {
        agent: AgentId,
        failure: Failure,
    },
    /// The agents have talked for too long without a person. A person's message lets them go on.
    Paused {
        after: u32,
    },
    /// The agent has used 80% of today's budget.
    BudgetLow {
        agent: AgentId,
        spent: u64,
        budget: u64,
    },
    Task {
        task: TaskId,
        title: String,
        state: TaskState,
        by: String,
    },
    TaskDeleted {
        task: TaskId,
        title: String,
        by: String,
    },
    /// A person wrote a note with their answer to a card.
    CardNote {
        card: CardId,
        by: String,
        note: String,
    },
    /// The work was stopped, because the login of someone who had asked for it was revoked.
    Revoked {
        person: String,
    },
    /// A card was approved after its call had been refused.
    Approved {
        card: CardId,
        by: String,
    },
    /// A person answered a decision that an agent had asked for.
    Decided {
        card: CardId,
        by: String,
        approved: bool,
    },
    /// A run request that came from an agent was started. The text is its goal.
    RunRequested {
        request: String,
        by: String,
    },
    /// A schedule is due. The text is its prompt.
    Agenda {
        agent: AgentId,
    },
    /// Triage found that the last message needs no answer.
    Unanswered {
        reason: String,
    },
    /// The job's check did not pass. Unless that is final, the agent is asked to repair the work.
    CheckFailed {
        command: String,
        is_final: bool,
    },
    /// A person has taken back a turn of this agent's.
    Undone {
        agent: AgentId,
        by: String,
    },
    Merged {
        target: String,
        commit: String,
        by: String,
    },
    /// The branch is in a pull request.
    Published {
        url: String,
        by: String,
    },
    Discarded {
        by: String,
    },
    /// A discard was undone.
    Restored {
        by: String,
    },
    /// What is left of any notice that a person has deleted.
    Deleted,
}

impl Notice {
    /// In words, for those that hold all that there is to say.
    pub fn sentence(&self) -> Option<kingsentry_messages::Message> {
        Some(match self {
            Self::Failed { agent, failure } => kingsentry_messages::Message::in_each(|language| {
                let steps: Vec<_> =
                    failure.actions().map(|action| format!("- {}", action.render(language))).collect();
                let paragraphs = [
                    say::turn_failed(agent, failure).render(language),
                    failure.detail().map(|detail| detail.render(language)).unwrap_or_default(),
                    steps.join("\n"),
                ];
                paragraphs
                    .into_iter()
                    .filter(|paragraph| !paragraph.is_empty())
                    .collect::<Vec<_>>()
                    .join("\n\n")
            }),
            Self::Paused { after } => say::paused(after),
            Self::BudgetLow { agent, spent, budget } => say::budget_low(agent, spent, budget),
            Self::Revoked { person } => say::login_revoked(person),
            Self::Unanswered { reason } => say::unanswered(reason),
            _ => return None,
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Attachment {
    pub id: AttachmentId,
    /// As the person named it. It has no `/`, `\` or control character, and is not `.` or `..`.
    pub name: String,
    /// Checked against the contents.
    pub media_type: String,
    pub size: u64,
    /// In lower-case hexadecimal.
    pub sha256: String,
    /// The kinds of secret that were taken out of a text file before it was stored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub masked: Vec<String>,
}

impl Attachment {
    pub const MAX_BYTES: usize = 25 << 20;
    pub const MAX_PER_MESSAGE: usize = 10;
    pub const MAX_BYTES_PER_MESSAGE: u64 = 100 << 20;

    /// Where a computer or a person can `GET` its bytes.
    pub fn path(&self) -> String {
        format!("/api/attachments/{}", self.id)
    }

    /// JPEG, PNG, WebP or GIF.
    pub fn is_image(&self) -> bool {
        self.media_type.starts_with("image/")
    }
}
