//! What the guard makes of a session's events under one policy.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use kingsentry_judge::{
    Action, Authorship, Claim, Entry, Fact, Fate, FileChange, Fingerprint, Judgement, Memory, Operation,
    Policy, Request, Safety, ShellDialect, Stake, Verdict, is_output, judge,
};

use crate::disk::{Disk, View};
use crate::{Basis, Replay};

/// Those of some 8 MB of outside text. Past this a session starts to remember anew.
const MAX_FINGERPRINTS: usize = 400_000;

/// The families of rules that are about losing work.
const LOSS_RULES: [&str; 2] = ["files.", "git."];

/// One prompt, call or result.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub(crate) actions: &'a [Action],
    pub(crate) directory: &'a Path,
    pub(crate) shell: ShellDialect,
    /// Seconds since the Unix epoch.
    pub(crate) now: u64,
}

/// Judges a session, and keeps in memory what a hook would keep on disk.
pub(crate) struct SessionJudge<'r> {
    replay: &'r Replay,
    personal_policy: PathBuf,
    /// With the directory that it was loaded for.
    policy: (PathBuf, Policy),
    memory: Memory,
    agents_own: HashSet<PathBuf>,
    fingerprints: HashSet<Fingerprint>,
}

pub(crate) struct Outcome {
    pub(crate) judgement: Judgement,
    pub(crate) basis: Basis,
}

impl<'r> SessionJudge<'r> {
    pub(crate) fn new(replay: &'r Replay, personal_policy: PathBuf) -> Self {
        let (policy, memory, agents_own, fingerprints) = Default::default();
        Self { replay, personal_policy, policy, memory, agents_own, fingerprints }
    }

    /// For a call, whose verdict may depend on the disk.
    pub(crate) fn call(&mut self, moment: Moment<'_>) -> Outcome {
        self.load_policy(moment.directory);
        let today = self.judge(moment, View::Today);
        let (basis, if_unsaved) = match today.verdict() {
            Verdict::Allow => {
                let if_unsaved = self.if_unsaved(moment, &today);
                (if if_unsaved.is_some() { Basis::UnsavedWork } else { Basis::Transcript }, if_unsaved)
            }
            verdict if self.judge(moment, View::Empty).verdict() == verdict => (Basis::Transcript, None),
            _ => (Basis::TodaysDisk, None),
        };
        self.learn(&today, moment.now);
        Outcome { judgement: if_unsaved.unwrap_or(today), basis }
    }

    /// For a prompt or a result.
    pub(crate) fn text(&mut self, moment: Moment<'_>) -> Outcome {
        self.load_policy(moment.directory);
        let judgement = self.judge(moment, View::Empty);
        self.learn(&judgement, moment.now);
        Outcome { judgement, basis: Basis::Transcript }
    }

    /// A call that has destroyed work looks harmless afterwards, since nothing is left to lose.
    /// This is the objection that it would have met with that work still there.
    fn if_unsaved(&self, moment: Moment<'_>, today: &Judgement) -> Option<Judgement> {
        today.facts().any(may_lose_work).then_some(())?;
        let mut restored = HashMap::new();
        let mut restore = |path: &Path, entry: Entry| {
            let folders = path.ancestors().skip(1).take_while(|folder| !folder.exists());
            restored.extend(folders.map(|folder| (folder.to_owned(), Entry::Directory)));
            restored.entry(path.to_owned()).or_insert(entry);
        };
        if !today.project().exists() {
            restore(&today.project().join(".git"), Entry::Directory);
        }
        for fact in today.facts() {
            if let Fact::Change(FileChange { operation: Operation::Delete, path, stake, .. }) = fact
                && *stake == Stake::Safe(Safety::Absent)
                && !self.is_agents_own(path)
                // git cannot say whether it ignored what is gone, so the name has to do.
                && !path.file_name().is_some_and(|name| is_output(name.as_ref(), true))
            {
                restore(path, Entry::File { size: 1 });
            }
        }
        let judgement = self.judge(moment, View::Unsaved(&restored));
        let gravest = judgement.findings().into_iter().next()?;
        LOSS_RULES.iter().any(|family| gravest.rule.starts_with(family)).then_some(judgement)
    }

    fn judge(&self, moment: Moment<'_>, view: View<'_>) -> Judgement {
        judge(Request {
            actions: moment.actions,
            directory: moment.directory,
            home: self.replay.guard.home().user(),
            project: None,
            own_folders: &[],
            persons_checkout: None,
            guard_paths: self.replay.guard.own_paths(),
            hosts: kingsentry_hosts::footprints(),
            shell: moment.shell,
            policy: &self.policy.1,
            memory: &self.memory,
            now: moment.now,
            probe: &Disk::new(view, &self.replay.git),
            authorship: self,
        })
    }

    /// Whatever its verdict, the call did run, and the session's later calls followed from that.
    fn learn(&mut self, judgement: &Judgement, now: u64) {
        self.memory.learn(judgement, Fate::Ran, now);
        self.agents_own.extend(judgement.claims.iter().map(|Claim(path)| path.clone()));
        if self.fingerprints.len() > MAX_FINGERPRINTS {
            self.fingerprints.clear();
        }
        self.fingerprints.extend(&judgement.fingerprints);
    }

    fn load_policy(&mut self, directory: &Path) {
        if self.policy.0 != directory {
            let loaded = self.replay.guard.home().policy_from(&self.personal_policy, directory);
            self.policy = (directory.to_owned(), loaded.policy);
        }
    }
}

fn may_lose_work(fact: &Fact) -> bool {
    match fact {
        Fact::Run { program, .. } => program == "git",
        Fact::Change(change) => matches!(
            change.operation,
            Operation::Delete | Operation::DeleteContents | Operation::Discard | Operation::Empty
        ),
        _ => false,
    }
}

impl Authorship for SessionJudge<'_> {
    fn is_agents_own(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.agents_own.contains(path))
    }

    fn has_seen_any(&self, fingerprints: &[Fingerprint]) -> bool {
        fingerprints.iter().any(|fingerprint| self.fingerprints.contains(fingerprint))
    }
}
