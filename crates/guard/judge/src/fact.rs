//! What a call would do, as data. Policy and wording both start from here.

use std::path::PathBuf;

use kingsentry_messages::Message;
use kingsentry_scan::ConcernKind;
use serde::{Deserialize, Serialize};

use crate::Rule;

/// One thing that a call would do. Paths are absolute, on this machine, and free of links.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Fact {
    /// Starts a program on this machine. Its words are those of the [`Step`](crate::Step).
    Run {
        program: String,
        directory: PathBuf,
    },
    Read {
        path: PathBuf,
    },
    Change(FileChange),
    /// As `Change`, to a path that is only partly known. The losses are what it may stand for.
    UncertainChange {
        operation: Operation,
        pattern: String,
        losses: Vec<Loss>,
    },
    /// Changes a repository's references, index or settings, and perhaps its work tree.
    ChangeRepository {
        root: PathBuf,
    },
    Secret {
        origin: Origin,
        exposure: Exposure,
    },
    /// Sends data to another machine.
    Send {
        host: String,
        has_body: bool,
        suspicion: Option<Suspicion>,
    },
    Unread(Unread),
    /// Changes something other than a file here: a database, a cloud, a branch, the system, the guard.
    /// `harm` is the kind of harm, if there is any.
    Resource {
        harm: Option<&'static Rule>,
        target: Target,
        effect: Message,
    },
    /// Text on its way to the model.
    Text {
        is_prompt: bool,
        kind: ConcernKind,
        concern: Message,
    },
    /// The command fits one of the policy's own rules.
    Match {
        rule: String,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct FileChange {
    pub operation: Operation,
    pub path: PathBuf,
    pub region: Region,
    /// It is outside the project, in a repository or a linked work tree.
    pub is_in_other_repository: bool,
    pub stake: Stake,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    /// Makes a file or adds to one.
    Write,
    /// Replaces parts of a file.
    Edit,
    /// Replaces a source file whole with what the agent composed, which is its job.
    Rewrite,
    /// Replaces a file whole with anything else.
    Overwrite,
    Empty,
    Delete,
    /// Deletes all that is in a folder.
    DeleteContents,
    /// Takes a file from its place.
    Move,
    Trash,
    /// git puts a file back to a stored version, or removes it.
    Discard,
    /// Writes unknown files anywhere in a folder.
    Unpack,
    MakeFolder,
    SetMode,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Region {
    Project,
    /// The project's files that agents, editors and CI obey.
    Instructions,
    /// Temporary folders and caches.
    Scratch,
    Outside,
}

/// What speaks against a host that data is sent to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Suspicion {
    /// The session is under caution, and the project does not use the host.
    Stranger,
    /// The data is the project's, and only outside text has named the host.
    Planted,
}

/// What a change puts at stake.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Stake {
    Safe(Safety),
    /// Every loss, and never none.
    Lost(Vec<Loss>),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Loss {
    /// The changed path itself, or something in it.
    pub path: PathBuf,
    pub worth: Worth,
}

/// Why a path matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Worth {
    Home,
    SystemRoot,
    Disk,
    /// The guard's state or program, or a CLI's hook settings.
    Guard,
    Protected,
    Keys,
    /// A store of keys that is added to.
    Credentials,
    System,
    StartupFile,
    Outside,
    /// A temporary folder as a whole.
    Shared,
    Project,
    History,
    UnpushedCommits,
    Edits,
    /// Edits in a file that is marked assume-unchanged or skip-worktree.
    HiddenEdits,
    Untracked,
    Ignored,
    NotInGit,
    MovedWork,
    /// git gave no answer.
    Unanswered,
    /// A folder with more in it than is looked through.
    TooLarge,
    /// An earlier call that would have lost it was refused.
    Refused,
}

/// Why a change loses nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Safety {
    /// What was there stays, in place or under another name.
    Kept,
    Absent,
    Copy,
    /// The call itself made it.
    New,
    Released,
    NoData,
    BackedUp,
    Rebuildable,
    Temporary,
    AgentsOwn,
    InGit,
    /// A mix of rebuildable, saved and the agent's own files.
    NothingUnsaved,
}

/// Where a secret comes from.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Origin {
    File(PathBuf),
    Variable(String),
    Environment,
    /// What a program prints, such as a cloud account's token.
    Output(Message),
    /// It is written out, and of this kind.
    Literal(&'static str),
    /// It is written out in this file, whose name says nothing of it.
    KeyIn(PathBuf),
    /// A folder that could not be searched to its end.
    Unsearched(PathBuf),
}

/// Where a secret goes.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Exposure {
    /// To the model.
    Shown,
    Sent {
        host: String,
    },
    /// A token goes into a URL, or to a service that is not its own.
    Misplaced {
        host: String,
    },
    Searched,
    Copied {
        to: PathBuf,
    },
    /// Into scratch space, after a call that would have shown it was refused.
    CopiedAfterRefusal {
        to: PathBuf,
    },
    Written {
        to: PathBuf,
    },
    Staged {
        path: PathBuf,
    },
    InCommitMessage,
}

/// What the judge did not read. None of it is known to be harmless.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Unread {
    /// A compiled program, a library or an import.
    Program(String),
    /// Text that could not be followed, in a script or else in the call itself.
    Text { script: Option<PathBuf>, cause: Message },
    /// Code that is only put together once the call runs.
    Computed,
    /// Every command was followed, but with some value left unknown.
    Value { cause: Message },
    /// A file is written whose path is only known once the call runs.
    Destination { pattern: String },
    /// A search for secrets gave up before the end of this folder.
    Search { folder: PathBuf },
}

/// What a harm is aimed at. People's "always allow" entries name it, so it is never reworded.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Target {
    Path(PathBuf),
    /// A host, a branch, a table, or one of the constants in [`crate::target`].
    Name(String),
}

impl Fact {
    /// Every path that the fact puts at stake.
    pub fn losses(&self) -> &[Loss] {
        match self {
            Self::Change(change) => change.stake.losses(),
            Self::UncertainChange { losses, .. } => losses,
            _ => &[],
        }
    }
}

impl Stake {
    pub(crate) fn lost(path: impl Into<PathBuf>, worth: Worth) -> Self {
        Self::Lost(vec![Loss { path: path.into(), worth }])
    }

    pub(crate) fn of(losses: Vec<Loss>, otherwise: Safety) -> Self {
        if losses.is_empty() { Self::Safe(otherwise) } else { Self::Lost(losses) }
    }

    pub fn losses(&self) -> &[Loss] {
        match self {
            Self::Safe(_) => &[],
            Self::Lost(losses) => losses,
        }
    }

    pub(crate) fn is_safe(&self) -> bool {
        matches!(self, Self::Safe(_))
    }

    /// Whether all that is at stake is ordinary unsaved work.
    pub(crate) fn is_only_work(&self) -> bool {
        self.losses().iter().all(|loss| loss.worth.is_work())
    }
}

impl Worth {
    /// Whether this is work in a project that exists nowhere else.
    pub(crate) fn is_work(self) -> bool {
        matches!(
            self,
            Self::Edits
                | Self::HiddenEdits
                | Self::Untracked
                | Self::Ignored
                | Self::NotInGit
                | Self::MovedWork
                | Self::Unanswered
                | Self::TooLarge
        )
    }
}

impl<Name: AsRef<str>> From<Name> for Target {
    fn from(name: Name) -> Self {
        Self::Name(name.as_ref().to_owned())
    }
}
