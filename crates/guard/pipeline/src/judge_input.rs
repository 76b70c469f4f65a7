//! Everything that the judge needs beside the call itself.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use kingsentry_hosts::{Event, EventKind};
use kingsentry_journal::Session;
use kingsentry_judge::{
    Action, Authorship, Fingerprint, Judgement, Memory, Policy, Probe, Request, ShellDialect,
};
use kingsentry_undo::Store;

use crate::{Guard, call};

/// It owns its parts, so that it can be left behind on a thread that overruns.
pub(crate) struct JudgeInput {
    pub(crate) guard: Guard,
    pub(crate) directory: PathBuf,
    pub(crate) policy: Policy,
    pub(crate) memory: Memory,
    pub(crate) session: Option<Session>,
    pub(crate) shell: ShellDialect,
    pub(crate) store: OnceCell<Option<Store>>,
}

impl JudgeInput {
    pub(crate) fn judge(&self, actions: &[Action]) -> Judgement {
        self.judge_through(&(self.guard.probe)(), actions)
    }

    /// Enough to tell which files a call touches, though not what it would lose.
    pub(crate) fn judge_without_git(&self, actions: &[Action]) -> Judgement {
        self.judge_through(&(self.guard.probe)().without_git(), actions)
    }

    /// The call that an event is about, where the event's own judgement does not show it: for a result,
    /// and for a call whose arguments are malformed.
    pub(crate) fn judge_call_without_git(&self, event: &Event) -> Option<Judgement> {
        let actions = if event.kind == EventKind::ToolCall { &event.actions } else { &event.call };
        if call::is_unread(actions) {
            Some(self.judge_without_git(&[actions.as_slice(), &call::outline(event)].concat()))
        } else {
            (event.kind != EventKind::ToolCall).then(|| self.judge_without_git(actions))
        }
    }

    fn judge_through(&self, probe: &dyn Probe, actions: &[Action]) -> Judgement {
        if actions.is_empty() {
            return Judgement::default();
        }
        let assignment = self.guard.assignment.as_ref();
        (self.guard.judge)(Request {
            actions,
            directory: &self.directory,
            home: self.guard.home().user(),
            project: assignment.map(|assignment| assignment.project.as_path()),
            own_folders: assignment.map_or(&[], |assignment| &assignment.own_folders),
            persons_checkout: assignment.and_then(|assignment| assignment.persons_checkout.as_deref()),
            guard_paths: &self.guard.own_paths,
            hosts: kingsentry_hosts::footprints(),
            shell: self.shell,
            policy: &self.policy,
            memory: &self.memory,
            now: now(),
            probe,
            authorship: self,
        })
    }
}

/// The session knows of the files that calls named, and the checkpoints of those that programs made.
impl Authorship for JudgeInput {
    fn is_agents_own(&self, path: &Path) -> bool {
        self.session.as_ref().is_some_and(|session| {
            let store = self.store.get_or_init(|| self.guard.store(&self.policy));
            session.is_agents_own(path) || store.as_ref().is_some_and(|it| it.is_authored(session.id(), path))
        })
    }

    fn has_seen_any(&self, fingerprints: &[Fingerprint]) -> bool {
        self.session.as_ref().is_some_and(|session| session.has_seen_any(fingerprints))
    }
}

/// The time as the judge counts it.
pub fn now() -> u64 {
    Timestamp::now().as_second().try_into().unwrap_or_default()
}
