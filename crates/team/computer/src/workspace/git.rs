//! Runs git without running anything that a repository's own settings name. An agent can write
//! those settings, and the daemon is not under the guard.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, Read as _, Write as _};
use std::os::unix::ffi::OsStrExt as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, thread};

const FIXED: [(&str, &str); 11] = [
    ("core.hooksPath", "/dev/null"),
    ("core.fsmonitor", "false"),
    ("core.splitIndex", "false"),
    ("core.safecrlf", "false"),
    ("core.quotePath", "false"),
    ("commit.gpgSign", "false"),
    ("log.showSignature", "false"),
    ("merge.verifySignatures", "false"),
    ("submodule.recurse", "false"),
    ("maintenance.auto", "false"),
    ("gc.auto", "0"),
];
const NAMED_PROGRAMS: &str = r"^(filter|merge|hook)\..+\.(clean|smudge|process|required|driver|command)$";
/// They say where the person's own settings are. Every other `GIT_` variable could redirect us.
const KEPT_VARIABLES: [&str; 4] =
    ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH"];

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git: {0}")]
    Io(#[from] io::Error),
    #[error("git {verb} failed: {message}")]
    Failed { verb: String, message: String },
}

#[derive(Debug, Clone)]
pub(super) struct Git {
    root: PathBuf,
    settings: BTreeMap<String, String>,
    variables: Vec<(&'static str, OsString)>,
    /// Filters that only the repository defines, and that are therefore off.
    pub(super) disabled_filters: Vec<String>,
}

impl Git {
    /// `None` if `folder` is not in a repository.
    pub(super) fn discover(folder: &Path) -> Result<Option<Self>, GitError> {
        match Self::plain(folder).text(&["rev-parse", "--show-toplevel"]) {
            Ok(root) => Self::open(root.as_ref()).map(Some),
            Err(GitError::Failed { message, .. }) if message.contains("not a git repository") => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub(super) fn open(root: &Path) -> Result<Self, GitError> {
        let mut git = Self::plain(root);
        let listing = git.attempt(&["config", "-z", "--show-scope", "--get-regexp", NAMED_PROGRAMS], &[])?;
        let listing = String::from_utf8(listing.stdout).map_err(io::Error::other)?;
        let mut fields = listing.split('\0');
        // The person's own scopes are listed first, so their value wins over the stand-in.
        while let (Some(scope), Some(entry)) = (fields.next(), fields.next()) {
            let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
            if matches!(scope, "system" | "global") {
                git.settings.insert(key.to_owned(), value.to_owned());
            } else if !git.settings.contains_key(key) {
                git.disable(key);
            }
        }
        Ok(git)
    }

    fn plain(root: &Path) -> Self {
        let settings = FIXED.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())).collect();
        Self { root: root.to_owned(), settings, variables: Vec::new(), disabled_filters: Vec::new() }
    }

    fn disable(&mut self, key: &str) {
        let stand_in = match key.rsplit('.').next() {
            // A merge driver that fails leaves a conflict, where an empty one would drop a side.
            Some("driver" | "required") => "false",
            Some("command") => "true",
            _ => "",
        };
        self.settings.insert(key.to_owned(), stand_in.to_owned());
        let filter = key.strip_prefix("filter.").and_then(|rest| rest.rsplit_once('.'));
        self.disabled_filters
            .extend(filter.filter(|(_, part)| *part != "required").map(|(name, _)| name.to_owned()));
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn with(&self, variable: &'static str, value: impl Into<OsString>) -> Self {
        let mut git = self.clone();
        git.variables.push((variable, value.into()));
        git
    }

    pub(super) fn setting(mut self, key: String, value: &str) -> Self {
        self.settings.insert(key, value.to_owned());
        self
    }

    /// Where git keeps `name`, such as `index`.
    pub(super) fn path_of(&self, name: &str) -> Result<PathBuf, GitError> {
        self.text(&["rev-parse", "--path-format=absolute", "--git-path", name]).map(PathBuf::from)
    }

    /// The answer to a question that git may answer with "no" by failing.
    pub(super) fn ask(&self, arguments: &[&str]) -> Result<Option<String>, GitError> {
        match self.text(arguments) {
            Err(GitError::Failed { .. }) => Ok(None),
            answer => answer.map(Some),
        }
    }

    pub(super) fn text(&self, arguments: &[&str]) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.run(arguments, &[])?).trim_end_matches('\n').to_owned())
    }

    /// For commands that are given `-z`.
    pub(super) fn paths(&self, arguments: &[&str]) -> Result<Vec<PathBuf>, GitError> {
        Ok(split_paths(&self.run(arguments, &[])?))
    }

    pub(super) fn run(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, GitError> {
        let output = self.attempt(arguments, input)?;
        if output.status.success() { Ok(output.stdout) } else { Err(failure(arguments, &output)) }
    }

    pub(super) fn attempt(&self, arguments: &[&str], input: &[u8]) -> io::Result<Output> {
        let mut child = self.command(arguments).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let stdin = child.stdin.take();
        thread::scope(|scope| {
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input)));
            child.wait_with_output()
        })
    }

    /// The first `limit` bytes of the output, and whether there was more.
    pub(super) fn head(&self, arguments: &[&str], limit: usize) -> Result<(Vec<u8>, bool), GitError> {
        let mut child = self.command(arguments).stdin(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let mut bytes = Vec::new();
        if let Some(stdout) = child.stdout.take() {
            stdout.take(limit as u64 + 1).read_to_end(&mut bytes)?;
        }
        let output = child.wait_with_output()?;
        let is_cut = bytes.len() > limit;
        bytes.truncate(limit);
        if is_cut || output.status.success() { Ok((bytes, is_cut)) } else { Err(failure(arguments, &output)) }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.args(arguments).current_dir(&self.root).stdout(Stdio::piped());
        for (name, _) in env::vars_os() {
            if name.as_bytes().starts_with(b"GIT_") && !KEPT_VARIABLES.iter().any(|kept| name == *kept) {
                command.env_remove(name);
            }
        }
        // With no protocol allowed, a partial clone cannot start a remote's helper either.
        command.envs([("LC_ALL", "C"), ("GIT_OPTIONAL_LOCKS", "0"), ("GIT_ALLOW_PROTOCOL", "none")]);
        command.env("GIT_CONFIG_COUNT", self.settings.len().to_string());
        for (index, (key, value)) in self.settings.iter().enumerate() {
            command
                .env(format!("GIT_CONFIG_KEY_{index}"), key)
                .env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command.envs(self.variables.iter().map(|(name, value)| (name, value)));
        command
    }
}

pub(super) fn failure(arguments: &[&str], output: &Output) -> GitError {
    GitError::Failed {
        verb: arguments.first().copied().unwrap_or_default().to_owned(),
        message: String::from_utf8_lossy(&output.stderr).trim().to_owned(),
    }
}

pub(super) fn split_paths(bytes: &[u8]) -> Vec<PathBuf> {
    bytes
        .split(|byte| *byte == 0)
        .filter(|path| !path.is_empty())
        .map(|path| OsStr::from_bytes(path).into())
        .collect()
}

/// Each path after `prefix`, for a command that reads them with `-z`.
pub(super) fn join_paths(prefix: &str, paths: &[PathBuf]) -> Vec<u8> {
    paths.iter().flat_map(|path| [prefix.as_bytes(), path.as_os_str().as_bytes(), b"\0"].concat()).collect()
}
