//! A folder through which an engine's hooks and commands reach the turn that is running.
//!
//! A persistent engine keeps the arguments and the environment of its start, so whatever changes
//! from turn to turn is in files here. The guard keeps agents from writing them.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kingsentry_engines::INSTRUCTION_MARKS;
use kingsentry_files::log::Tail;
use kingsentry_files::{lock, private};
use kingsentry_hook::supervised::{self, CONTRACT_FILE, Contract, REPORTS_FILE, Report};
use kingsentry_hosts::{Launcher, program};
use kingsentry_journal::{Approvals, WatcherLock};
use kingsentry_protocol::{AgentId, Token, Turn};
use sha2::{Digest as _, Sha256};

use super::{Note, answers};
use crate::stored::{self, StoreError};
use crate::workspace::Workspace;
use crate::{Home, Login, variables};

const FOLDER: &str = "seats";
/// The guard keeps agents from reading a file that has `token` in its name.
const LOGIN: &str = "token.json";
/// An engine that runs in the agent's home may load these, and run the hooks and servers in them unjudged.
#[rustfmt::skip]
const ENGINE_SETTINGS: [&str; 12] = [
    ".agents", ".claude", ".codex", ".copilot", ".cursor", ".git", ".github", ".grok", ".kimi-code", ".king-ai",
    ".mcp.json", ".opencode",
];

const HOW_TO_GET_APPROVAL: &str = "The user now has an approval card for this call in the chat. Do not try it \
    by other means: go on with what you can do without it, or end your turn. If they approve, you are woken, \
    and exactly the same call then goes through once.";

#[derive(Debug)]
pub(crate) struct HookFolder {
    /// The folder's name is its hash, so an agent that lists these folders still cannot use another's.
    key: Token,
    folder: PathBuf,
    home: PathBuf,
}

/// The turn that is running. Dropping it ends any hold, and from then on the hook refuses every call.
#[derive(Debug)]
pub(crate) struct ActiveTurn {
    folder: PathBuf,
    notes: Tail<Report>,
    /// Locked for as long as the turn lasts and the daemon lives.
    _contract: File,
    _watcher_lock: Option<WatcherLock>,
}

impl HookFolder {
    pub(crate) fn new(home: &Home) -> io::Result<Self> {
        let key = Token::random()?;
        let folder = folder_of(home, key.reveal());
        private::create_folder(&folder)?;
        Ok(Self { key, folder, home: home.root().to_owned() })
    }

    /// Removes what an earlier daemon left.
    pub(crate) fn clear_all(home: &Home) {
        let _ = fs::remove_dir_all(home.join(FOLDER));
    }

    /// What starts the guard for the engine that uses this folder.
    pub(crate) fn launcher(&self) -> io::Result<Launcher> {
        let arguments = ["harness".as_ref(), supervised::FLAG.as_ref(), self.folder.as_path()];
        Launcher::with_arguments(&program::guard()?, &arguments)
    }

    pub(crate) fn key(&self) -> &str {
        self.key.reveal()
    }

    /// With `hold`, an ask waits that long for its answer.
    pub(crate) fn take(
        &self,
        work: Option<(&Workspace, &Turn)>,
        agent_home: &Path,
        login: Option<&Login>,
        hold: Option<Duration>,
    ) -> io::Result<ActiveTurn> {
        let (workspace, turn) = work.unzip();
        let notes = self.folder.join(REPORTS_FILE);
        private::options().write(true).create(true).truncate(true).open(&notes)?;
        let contract = Contract {
            project: workspace.map_or(agent_home, Workspace::path).canonicalize()?,
            persons_checkout: workspace
                .and_then(Workspace::persons_checkout)
                .map(Path::canonicalize)
                .transpose()?,
            turn: turn.map(|turn| turn.run.to_string()),
            notifies: turn.is_some_and(|turn| turn.notifies),
            endings: Some(self.home.join(answers::FOLDER)),
            agent_home: agent_home.to_owned(),
            guarded: ENGINE_SETTINGS
                .iter()
                .map(|name| agent_home.join(name))
                .chain([self.home.clone()])
                .chain(workspace.map(Workspace::out_of_reach).transpose()?.unwrap_or_default())
                .collect(),
            instruction_marks: INSTRUCTION_MARKS.map(str::to_owned),
            how_to_get_approval: HOW_TO_GET_APPROVAL.to_owned(),
        };
        stored::jot(&self.folder.join(CONTRACT_FILE), &contract).map_err(io::Error::other)?;
        let active_turn = ActiveTurn {
            folder: self.folder.clone(),
            notes: Tail::open(&notes, 0)?,
            _contract: lock::acquire(&self.folder.join(CONTRACT_FILE))?,
            _watcher_lock: hold.map(|hold| Approvals::new(&self.folder).watch(hold)).transpose()?,
        };
        login
            .map(|login| stored::jot(&self.folder.join(LOGIN), login))
            .transpose()
            .map_err(io::Error::other)?;
        Ok(active_turn)
    }
}

impl Drop for HookFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

impl ActiveTurn {
    /// The notes that have come since the last call.
    pub(crate) fn notes(&mut self) -> Vec<Note> {
        self.notes.by_ref().map_while(Result::ok).flat_map(Note::all_of).collect()
    }
}

impl Drop for ActiveTurn {
    fn drop(&mut self) {
        for file in [CONTRACT_FILE, LOGIN] {
            let _ = fs::remove_file(self.folder.join(file));
        }
    }
}

/// The login of the turn that this process runs in, if it does.
pub fn turn_login(home: &Home) -> Result<Option<Login>, StoreError> {
    variables::text(variables::SEAT).map_or(Ok(None), |key| stored::load(&folder_of(home, &key).join(LOGIN)))
}

/// The agent whose turn this process runs in, if it does.
pub fn turn_agent(home: &Home) -> Result<Option<AgentId>, StoreError> {
    let Some(key) = variables::text(variables::SEAT) else { return Ok(None) };
    let contract: Option<Contract> = stored::load(&folder_of(home, &key).join(CONTRACT_FILE))?;
    let folder = contract.map(|contract| contract.agent_home);
    Ok(folder.and_then(|folder| {
        folder.strip_prefix(home.join("agents").canonicalize().ok()?).ok()?.to_str()?.parse().ok()
    }))
}

fn folder_of(home: &Home, key: &str) -> PathBuf {
    home.join(FOLDER).join(format!("{:.24x}", Sha256::digest(key)))
}
