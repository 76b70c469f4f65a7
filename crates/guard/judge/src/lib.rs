//! Judges a call in three steps: following it yields [`Fact`]s, the policy makes [`Finding`]s of
//! those, and only then are they put into words, as [`Effect`]s.
//!
//! The crate is pure: files and git are reached only through [`Probe`].

mod action;
mod advice;
mod analysis;
mod bytes;
mod checkpoint;
mod display;
mod effect;
mod fact;
mod finding;
mod fingerprint;
mod footprint;
mod judgement;
pub mod known;
mod mask;
mod memory;
mod observation;
mod particulars;
mod patch;
mod places;
mod policy;
mod probe;
mod programs;
mod rewrite;
mod rules;
mod sentence;
mod target;
mod verdict;
mod words;

use std::path::{Path, PathBuf};

pub use action::{Action, Replacement};
use analysis::Analysis;
pub use checkpoint::Reversible;
pub use effect::{Effect, Kind, Ruling, ShownLoss};
pub use fact::{
    Exposure, Fact, FileChange, Loss, Operation, Origin, Region, Safety, Stake, Suspicion, Target, Unread,
    Worth,
};
pub use finding::Finding;
pub use fingerprint::Fingerprint;
pub use footprint::{CommandLine, Footprint, Hosts};
pub use judgement::{Claim, Judgement, Rewrite, program_of};
pub use kingsentry_shell::Dialect as ShellDialect;
pub use mask::{mask_for, masked_names};
pub use memory::{Caution, Fate, Memory};
pub use observation::{Observation, Step};
pub use patch::patch_actions;
pub use places::{cached_among, is_compiled, is_output};
pub use policy::{
    AlwaysAllow, Layer, Policy, PolicyError, Preset, SandboxPolicy, UndoPolicy, UnknownPreset, UserRule,
};
pub use probe::{
    Authorship, Change, Entry, FileState, Kept, Listed, NoAuthorship, Probe, References, Scope, Tips,
};
pub use programs::Invocation;
pub use rules::{Example, Rule, all_rules};
pub use verdict::{Risk, Verdict};

/// The name of a repository's policy file, at its root.
pub const PROJECT_POLICY: &str = ".clawsentry.toml";

#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The steps of one call, in order.
    pub actions: &'a [Action],
    /// Where the session runs.
    pub directory: &'a Path,
    pub home: &'a Path,
    /// The folder whose work is at stake, where that is not the repository around `directory`.
    pub project: Option<&'a Path>,
    /// Folders that are the agent's to use as it likes, also inside a guarded place. Without links.
    pub own_folders: &'a [PathBuf],
    /// The checkout that the project is a worktree of, if the agent is to change nothing there. Without links.
    pub persons_checkout: Option<&'a Path>,
    /// The guard's own places on this machine, beside their default ones: its state and its program.
    pub guard_paths: &'a [PathBuf],
    /// The programs that run agents, whose settings and logins are guarded too.
    pub hosts: Hosts<'a>,
    /// The shell in which the agent's commands run.
    pub shell: ShellDialect,
    pub policy: &'a Policy,
    pub memory: &'a Memory,
    /// Seconds since the Unix epoch.
    pub now: u64,
    pub probe: &'a dyn Probe,
    pub authorship: &'a dyn Authorship,
}

pub fn judge(request: Request<'_>) -> Judgement {
    let analysis = Analysis::of(request);
    rewrite::judge_rewritten(request, analysis.rewrites()).unwrap_or_else(|| analysis.into_judgement())
}

/// The project that `directory` belongs to: its repository, or else the directory itself.
pub fn project_root(directory: &Path, home: &Path, probe: &dyn Probe) -> PathBuf {
    let is_repository = |folder: &&Path| probe.entry(&folder.join(".git")).is_some();
    // A home that keeps its dotfiles in git is still not the project of every folder in it.
    directory
        .ancestors()
        .take_while(|folder| *folder != home)
        .find(is_repository)
        .unwrap_or(directory)
        .to_owned()
}
