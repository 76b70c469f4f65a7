//! What an agent is about to do, in words that no host owns.

use std::path::PathBuf;

/// One step of a tool call, or a piece of text on its way to the model.
///
/// Paths are as the tool got them: they may be relative or start with `~`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    /// Runs shell text, in `directory` if the tool has such an argument.
    Shell {
        command: String,
        directory: Option<PathBuf>,
    },
    /// As `Shell`, on a host whose agent can go on typing into the process without a hook seeing it.
    InteractiveShell {
        command: String,
        directory: Option<PathBuf>,
    },
    /// Replaces a file's contents, or adds to them.
    Write {
        path: String,
        content: String,
        append: bool,
    },
    /// Replaces stretches of a file.
    Edit {
        path: String,
        replacements: Vec<Replacement>,
    },
    Delete {
        path: String,
    },
    Move {
        from: String,
        to: String,
    },
    /// Shows a file to the model.
    Read {
        path: String,
    },
    /// Shows the matching lines of the files under `path` whose names fit `glob`.
    Search {
        path: String,
        pattern: String,
        glob: Option<String>,
    },
    Fetch {
        url: String,
    },
    WebSearch {
        query: String,
    },
    /// A tool that the host does not define, such as one from an MCP server.
    Tool {
        name: String,
        arguments: serde_json::Value,
    },
    /// Starts an agent whose own calls would reach no hook.
    UnguardedSubagent,
    /// Leaves a prompt for an agent to carry out after this session has ended.
    Schedule,
    /// A call that the host's adapter could not make sense of.
    Unreadable {
        cause: String,
    },
    /// What the person submitted.
    Prompt {
        text: String,
    },
    /// What a tool returned. It has happened already, so it can only raise findings.
    Output {
        text: String,
    },
    /// The same, where it came from the web, an issue, an MCP server or a dependency. It is remembered,
    /// and the `Output` beside it is judged more strictly.
    OutsideText {
        text: String,
    },
    /// A prompt or a tool's output brings these secrets to the model, though its text may not show it.
    KnownSecrets {
        is_prompt: bool,
        names: Vec<String>,
    },
}

impl Action {
    /// The files that it reads or changes by name.
    pub fn paths_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Write { path, .. }
            | Self::Edit { path, .. }
            | Self::Delete { path }
            | Self::Read { path } => {
                vec![path]
            }
            Self::Move { from, to } => vec![from, to],
            _ => Vec::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
}
