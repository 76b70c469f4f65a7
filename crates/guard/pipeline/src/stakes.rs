//! What an approval is for: one kind of call in one CLI and project, and each of its losses as it is now.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt as _;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kingsentry_hosts::{Event, EventKind};
use kingsentry_journal::{CallDigest, Digester, Stakes, seal_text};
use kingsentry_judge::{Action, Fact, Finding, Judgement, Observation, Operation, Probe as _};
use kingsentry_probe::SystemProbe;
use serde_json::{Value, json};

use crate::{Guard, call, worktree};

/// It fires only on a second attempt, so it cannot be part of what the first one asked.
pub(crate) const RETRY_RULE: &str = "session.retry";
/// Past either of these, a file's size and times stand in for its contents.
const MAX_HASHED_FILES: usize = 256;
const MAX_HASHED_BYTES: u64 = 256 << 10;
/// As many entries of a call's folders as the judge looks through in one.
pub(crate) const MAX_FOLDER_ENTRIES: usize = 20_000;
/// Every listing of the requests looks whether these are still there.
const MAX_SUBJECTS: usize = 32;

/// A call that asks. It owns its parts, so that it can be left behind on a thread that overruns.
pub(crate) struct AskingCall {
    pub(crate) guard: Guard,
    pub(crate) event: Arc<Event>,
    pub(crate) directory: PathBuf,
    pub(crate) judgement: Judgement,
    /// The refused prompts that the host would send along with this one.
    pub(crate) kept_prompts: Vec<CallDigest>,
    pub(crate) digester: Digester,
}

impl AskingCall {
    /// What a retry must have in common with this call. Neither its session nor its folder is part of it.
    pub(crate) fn digest(&self) -> io::Result<CallDigest> {
        let agent = self.guard.assignment.iter().flat_map(|assignment| &assignment.own_folders);
        let agent: Vec<_> = agent.map(|folder| bytes_of(folder)).collect();
        let project = self.project();
        // With no finding to say what is harmed, the same words may harm anything in another folder.
        let folder = (self.event.kind == EventKind::ToolCall && self.findings().is_empty())
            .then(|| bytes_of(&self.directory));
        let work = self.removal_words().or_else(|| self.shell_commands()).unwrap_or_else(|| self.input());
        self.digester.of(&(
            self.event.framework(),
            agent,
            bytes_of(&project),
            folder,
            &self.event.tool,
            work,
            &self.kept_prompts,
        ))
    }

    /// The name that 0.2.0 gave its requests: the whole input and folder, with each rule and target.
    pub(crate) fn exact_digest(&self) -> io::Result<CallDigest> {
        let mut targets: Vec<_> = self.findings().into_iter().map(|it| (&it.rule, &it.target)).collect();
        targets.sort();
        targets.dedup();
        self.digester.of(&(
            &self.event.tool,
            self.input(),
            bytes_of(&self.directory),
            targets,
            &self.kept_prompts,
        ))
    }

    pub(crate) fn stakes(&self) -> io::Result<Stakes> {
        let objections = self.objections();
        let reads_contents =
            objections.iter().map(|(_, seen)| seen.fact.losses().len()).sum::<usize>() <= MAX_HASHED_FILES;
        let (mut stakes, mut entries_left) = (Stakes::new(), MAX_FOLDER_ENTRIES);
        for (finding, seen) in objections {
            let operation = operation_of(&seen.fact);
            for loss in seen.fact.losses() {
                let state = self.state_of(&loss.path, reads_contents, &mut entries_left);
                stakes.insert(self.digester.of(&(operation, bytes_of(&loss.path), state))?);
            }
            if !matches!(&seen.fact, Fact::Change(change) if !change.stake.losses().is_empty()) {
                stakes.insert(self.harm(finding, seen)?);
            }
        }
        if stakes.is_empty() {
            // An empty set is within every other, so a call that could not be judged would fit any approval.
            stakes.insert(self.digester.of(&"the call itself")?);
        }
        Ok(stakes)
    }

    /// The paths without which the request is about nothing: its few files, or else its project.
    pub(crate) fn subjects(&self) -> Vec<PathBuf> {
        let objections = self.objections();
        let losses = objections.iter().flat_map(|(_, seen)| seen.fact.losses());
        let files: Vec<_> = losses.map(|loss| loss.path.clone()).take(MAX_SUBJECTS + 1).collect();
        let can_be_stored = |paths: &Vec<PathBuf>| {
            let is_plain =
                |path: &PathBuf| path.to_str().is_some_and(|text| seal_text(text.to_owned()) == text);
            (1..=MAX_SUBJECTS).contains(&paths.len())
                && paths.iter().all(|path| is_plain(path) && path.exists())
        };
        let choices = [self.only_removes().then_some(files), Some(vec![self.project()])];
        choices.into_iter().flatten().find(can_be_stored).unwrap_or_default()
    }

    pub(crate) fn project(&self) -> PathBuf {
        let directory = self.directory.canonicalize().unwrap_or_else(|_| self.directory.clone());
        self.guard.home().project(self.guard.workplace(&directory))
    }

    fn findings(&self) -> Vec<&Finding> {
        let mut findings = self.judgement.findings_with_repeats();
        findings.retain(|finding| finding.rule != RETRY_RULE);
        findings
    }

    fn objections(&self) -> Vec<(&Finding, &Observation)> {
        let findings = self.findings().into_iter();
        findings.filter_map(|finding| Some((finding, self.judgement.observation_of(finding)?))).collect()
    }

    fn only_removes(&self) -> bool {
        let objections = self.objections();
        let removes = |fact: &Fact| matches!(fact, Fact::Change(change) if matches!(change.operation, Operation::Delete | Operation::Discard));
        !objections.is_empty() && objections.iter().all(|(_, seen)| removes(&seen.fact))
    }

    /// For a call that was read in full and only removes files: its words, but for those that name
    /// the files. The stakes name them instead, however another folder would spell them.
    fn removal_words(&self) -> Option<Value> {
        self.shell_commands().filter(|_| self.only_removes() && !self.judgement.runs_unread_code())?;
        let changed = self.judgement.facts().filter_map(|fact| match fact {
            Fact::Change(change) => Some(change.path.as_path()),
            _ => None,
        });
        let changed: HashSet<_> = changed.collect();
        let mut commands = Vec::new();
        for seen in self.judgement.observations() {
            let Fact::Run { program, directory } = &seen.fact else { continue };
            let is_changed = |word: &String| {
                let path = directory.join(word);
                changed.contains(path.as_path())
                    || path.canonicalize().is_ok_and(|real| changed.contains(&*real))
            };
            if program != "cd" {
                commands.push(seen.step.words().iter().filter(|word| !is_changed(word)).collect::<Vec<_>>());
            }
        }
        Some(json!({ "words": commands }))
    }

    /// A model words a call's description and timeout anew each time, so only its command counts.
    fn shell_commands(&self) -> Option<Value> {
        let commands = self.event.actions.iter().map(|action| match action {
            Action::Shell { command, .. } | Action::InteractiveShell { command, .. } => Some(command),
            _ => None,
        });
        let commands: Vec<_> = commands.collect::<Option<_>>()?;
        (!commands.is_empty() && !self.findings().is_empty()).then(|| json!({ "commands": commands }))
    }

    fn input(&self) -> Value {
        let mut input = self.event.payload.get(call::INPUT).cloned();
        input.iter_mut().for_each(Value::sort_all_objects);
        input.unwrap_or_else(|| format!("{:?}", self.event.actions).into())
    }

    /// A harm that is not the loss of a file.
    fn harm(&self, finding: &Finding, seen: &Observation) -> io::Result<CallDigest> {
        let effect = self.judgement.effect_of(finding).map(|effect| effect.summary);
        let folder = self.judgement.folder_of(finding).unwrap_or(&self.directory);
        let place = match self.event.kind {
            EventKind::ToolCall if finding.depends_on_folder() => folder.to_owned(),
            _ => self.guard.home().project(folder),
        };
        // "The latest stash" is another one as soon as somebody stashes.
        let stashes = (finding.rule == "git.stash")
            .then(|| self.contents_of(&worktree::common_folder(&place).join("logs/refs/stash")));
        self.digester.of(&(
            &finding.rule,
            &finding.target,
            effect,
            seen.step.words(),
            bytes_of(&place),
            stashes,
        ))
    }

    fn state_of(&self, path: &Path, reads_contents: bool, entries_left: &mut usize) -> Value {
        match path.symlink_metadata() {
            Err(_) => Value::Null,
            Ok(entry) if entry.is_dir() => {
                let files = files_under(path, entries_left);
                files.iter().map(|(path, entry)| json!([bytes_of(path), stamp(entry)])).collect()
            }
            Ok(entry) if entry.is_file() && reads_contents && entry.len() <= MAX_HASHED_BYTES => {
                self.contents_of(path).map_or_else(|| stamp(&entry), |contents| json!(contents))
            }
            Ok(entry) => stamp(&entry),
        }
    }

    fn contents_of(&self, file: &Path) -> Option<CallDigest> {
        SystemProbe::start().read(file, usize::MAX).map(|bytes| self.digester.of_bytes(&bytes))
    }
}

pub(crate) fn operation_of(fact: &Fact) -> Option<Operation> {
    match fact {
        Fact::Change(change) => Some(change.operation),
        Fact::UncertainChange { operation, .. } => Some(*operation),
        _ => None,
    }
}

/// In the order of their names. Of a `.git` only the refs count, since merely looking changes the rest.
pub(crate) fn files_under(folder: &Path, entries_left: &mut usize) -> Vec<(PathBuf, Metadata)> {
    let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(path) = pending.pop().filter(|_| *entries_left > 0) {
        *entries_left -= 1;
        match path.symlink_metadata() {
            Ok(_) if path.ends_with(".git") && path.is_dir() => {
                pending.extend(["refs", "packed-refs"].map(|name| path.join(name)));
            }
            Ok(entry) if entry.is_dir() => {
                let mut inner: Vec<_> =
                    fs::read_dir(&path).into_iter().flatten().flatten().map(|it| it.path()).collect();
                inner.sort_unstable();
                pending.extend(inner.into_iter().rev());
            }
            Ok(entry) => files.push((path, entry)),
            Err(_) => {}
        }
    }
    files
}

/// No write leaves all of these as they were.
fn stamp(entry: &Metadata) -> Value {
    json!([entry.len(), entry.ino(), entry.mtime(), entry.mtime_nsec(), entry.ctime(), entry.ctime_nsec()])
}

fn bytes_of(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}
