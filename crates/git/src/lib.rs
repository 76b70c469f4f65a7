//! Runs git without running anything that a repository's own settings name.
//!
//! An agent can write those settings, and neither the guard nor the team's daemon is under the guard.
//! The person's own settings, such as their LFS filter and `safe.directory`, stay in force.

pub mod folders;
mod objects;
mod process;
mod remote;
mod settings;

use std::ffi::{OsStr, OsString};
use std::io::{self, Read as _};
use std::os::unix::ffi::OsStrExt as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Instant;

pub use remote::{is_folder, split_address};
use settings::Settings;

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    /// The kind is `TimedOut` if the deadline has passed.
    #[error("cannot run git: {0}")]
    Io(#[from] io::Error),
    #[error("git {verb} failed: {message}")]
    Failed { verb: String, message: String },
}

/// Git in one checkout.
#[derive(Debug, Clone)]
pub struct Git {
    root: PathBuf,
    settings: Settings,
    variables: Vec<(&'static str, OsString)>,
    deadline: Option<Instant>,
}

impl Git {
    /// `None` if `folder` is not in a repository.
    pub fn discover(folder: &Path) -> Result<Option<Self>, GitError> {
        match Self::new(folder, None).path(&["rev-parse", "--show-toplevel"]) {
            Ok(root) => Self::open(&root).map(Some),
            Err(GitError::Failed { message, .. }) if message.contains("not a git repository") => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// `root` is the top of a checkout. For most repositories this starts no process.
    pub fn open(root: &Path) -> Result<Self, GitError> {
        Self::new(root, None).without_repository_programs()
    }

    /// As [`Git::open`]. A command that is still running at `deadline` is killed.
    pub fn open_until(root: &Path, deadline: Instant) -> Result<Self, GitError> {
        Self::new(root, Some(deadline)).without_repository_programs()
    }

    fn new(root: &Path, deadline: Option<Instant>) -> Self {
        Self { root: root.to_owned(), settings: Settings::new(), variables: Vec::new(), deadline }
    }

    fn without_repository_programs(mut self) -> Result<Self, GitError> {
        if settings::surely_names_no_program(&self.root) {
            // If `.git` is broken, git must not go on to a repository whose settings were not read.
            let above = self.root.parent().unwrap_or(&self.root);
            return Ok(self.with("GIT_CEILING_DIRECTORIES", above));
        }
        let listing = self.listing(&settings::LIST_PROGRAMS)?;
        self.settings.disable_repository_programs(&listing);
        Ok(self)
    }

    fn listing(&self, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
        let listing = self.attempt(arguments, &[])?;
        // 1 means that no setting matches.
        match listing.status.code() {
            Some(0 | 1) => Ok(listing.stdout),
            _ => Err(failure(arguments, &listing)),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where git keeps this checkout's `HEAD` and index. Starts no process.
    pub fn own_folder(&self) -> Option<PathBuf> {
        folders::own(&self.root)
    }

    /// Filters that only the repository defines, and that are therefore off.
    pub fn disabled_filters(&self) -> &[OsString] {
        self.settings.disabled_filters()
    }

    /// A copy whose commands get one more environment variable.
    #[must_use]
    pub fn with(&self, variable: &'static str, value: impl Into<OsString>) -> Self {
        let mut git = self.clone();
        git.variables.push((variable, value.into()));
        git
    }

    /// A copy that may reach `remote` with the person's logins, and never asks for one. The inner error is
    /// the key of a setting by which the repository would then run its own program, or redirect the connection.
    /// Passing over such a setting could push as another account or past a proxy, so the caller has to give up.
    pub fn online(&self, remote: &str) -> Result<Result<Self, String>, GitError> {
        let mut addresses = self.text(&["remote", "get-url", "--", remote])?;
        addresses.extend(["\n", &self.push_addresses(remote)?]);
        // Git LFS uses HTTPS even for a remote on SSH.
        let uses_http = self.has_lfs_objects()?
            || addresses
                .lines()
                .any(|address| address.starts_with("https://") || address.starts_with("http://"));
        if let Some(key) = remote::unsafe_key(&self.listing(&remote::LIST)?, remote, uses_http) {
            return Ok(Err(key));
        }
        let protocols = if uses_http { "file:git:ssh:http:https" } else { "file:git:ssh" };
        let mut git = self.with("GIT_ALLOW_PROTOCOL", protocols).with("GIT_TERMINAL_PROMPT", "0");
        for name in ["GIT_ASKPASS", "GIT_SSH", "GIT_SSH_COMMAND", "GIT_SSL_CAINFO"] {
            git.variables.extend(std::env::var_os(name).map(|value| (name, value)));
        }
        Ok(Ok(git.setting("push.gpgSign", "false")))
    }

    /// Where a push to `remote` goes, one address a line.
    pub fn push_addresses(&self, remote: &str) -> Result<String, GitError> {
        self.text(&["remote", "get-url", "--push", "--all", "--", remote])
    }

    pub fn has_lfs_objects(&self) -> Result<bool, GitError> {
        Ok(self.path_of("lfs/objects")?.read_dir().is_ok_and(|mut objects| objects.next().is_some()))
    }

    /// Has any git that `command` starts, as `gh` does, run under this one's settings.
    pub fn pass_on(&self, command: &mut Command) {
        self.settings.apply(command);
        command.envs(self.variables.iter().map(|(name, value)| (name, value)));
    }

    /// Overrides one of git's settings.
    #[must_use]
    pub fn setting(mut self, key: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.settings.set(key, value);
        self
    }

    /// Where git keeps `name`, such as `index`.
    pub fn path_of(&self, name: &str) -> Result<PathBuf, GitError> {
        self.path(&["rev-parse", "--path-format=absolute", "--git-path", name])
    }

    /// The answer to a question that git may answer with "no" by failing.
    pub fn ask(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Option<String>, GitError> {
        match self.text(arguments) {
            Err(GitError::Failed { .. }) => Ok(None),
            answer => answer.map(Some),
        }
    }

    pub fn text(&self, arguments: &[impl AsRef<OsStr>]) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.run(arguments, &[])?).trim_end_matches('\n').to_owned())
    }

    /// For a command that prints one path.
    pub fn path(&self, arguments: &[impl AsRef<OsStr>]) -> Result<PathBuf, GitError> {
        let line = self.run(arguments, &[])?;
        Ok(OsStr::from_bytes(line.strip_suffix(b"\n").unwrap_or(&line)).into())
    }

    /// For commands that are given `-z`.
    pub fn paths(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<PathBuf>, GitError> {
        Ok(split_paths(&self.run(arguments, &[])?))
    }

    /// The output of a command that has to succeed.
    pub fn run(&self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Vec<u8>, GitError> {
        let output = self.attempt(arguments, input)?;
        if output.status.success() { Ok(output.stdout) } else { Err(failure(arguments, &output)) }
    }

    /// For a command whose exit status is part of its answer.
    pub fn attempt(&self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> io::Result<Output> {
        let mut command = self.command(arguments);
        command.stderr(Stdio::piped());
        process::run(command, input, self.deadline, std::process::Child::wait_with_output)
    }

    /// The first `limit` bytes of the output, and whether there was more.
    pub fn head(&self, arguments: &[impl AsRef<OsStr>], limit: usize) -> Result<(Vec<u8>, bool), GitError> {
        let mut command = self.command(arguments);
        command.stderr(Stdio::null());
        let mut output = process::run(command, &[], self.deadline, move |mut child| {
            let mut stdout = Vec::new();
            if let Some(pipe) = child.stdout.take() {
                pipe.take(limit as u64 + 1).read_to_end(&mut stdout)?;
            }
            Ok(Output { stdout, ..child.wait_with_output()? })
        })?;
        let is_cut = output.stdout.len() > limit;
        output.stdout.truncate(limit);
        if is_cut || output.status.success() {
            Ok((output.stdout, is_cut))
        } else {
            Err(failure(arguments, &output))
        }
    }

    fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.root).args(arguments).stdout(Stdio::piped());
        self.pass_on(&mut command);
        command
    }
}

/// The error for a command that ended badly.
pub fn failure(arguments: &[impl AsRef<OsStr>], output: &Output) -> GitError {
    GitError::Failed {
        verb: arguments.first().map(|verb| verb.as_ref().to_string_lossy().into_owned()).unwrap_or_default(),
        message: String::from_utf8_lossy(&output.stderr).trim().to_owned(),
    }
}

/// The records in the output of a command that was given `-z`.
pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

/// The bytes before and after the first `separator`.
pub fn split_once(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let mut parts = bytes.splitn(2, |&byte| byte == separator);
    parts.next().zip(parts.next())
}

pub fn split_paths(output: &[u8]) -> Vec<PathBuf> {
    records(output).map(|path| OsStr::from_bytes(path).into()).collect()
}

/// Each path after `prefix`, for a command that reads them with `-z`.
pub fn join_paths(prefix: &str, paths: &[PathBuf]) -> Vec<u8> {
    paths.iter().flat_map(|path| [prefix.as_bytes(), path.as_os_str().as_bytes(), b"\0"].concat()).collect()
}
