//! What the person, and then the project, want done about each effect.

mod file;
mod pattern;
mod preset;
mod sandbox;
mod undo;
mod user_rule;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use file::{Layer, PolicyError};
use kingsentry_messages::Message;
use pattern::{HostPattern, PathPattern};
pub use preset::{Preset, UnknownPreset};
pub use sandbox::SandboxPolicy;
pub use undo::UndoPolicy;
pub use user_rule::UserRule;

use crate::{Rule, Verdict};

#[derive(Debug, Clone, Default)]
pub struct Policy {
    /// From `CS_PRESET`, which outranks the personal file.
    chosen_preset: Option<Preset>,
    personal: Settings,
    project: Settings,
    /// The checkout that the project is a linked worktree of.
    main_checkout: Option<PathBuf>,
}

/// One policy file, with its paths made absolute.
#[derive(Debug, Clone, Default)]
struct Settings {
    preset: Option<Preset>,
    observe: bool,
    undo: UndoPolicy,
    verdicts: BTreeMap<String, Verdict>,
    protected_paths: Vec<PathPattern>,
    secret_paths: Vec<PathPattern>,
    released_paths: Vec<PathPattern>,
    protected_hosts: Vec<HostPattern>,
    released_hosts: Vec<HostPattern>,
    sandbox: sandbox::Table,
    rules: Vec<UserRule>,
    always_allow: Vec<AlwaysAllow>,
}

/// A standing approval: one rule, for one target, in one project and its worktrees.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AlwaysAllow {
    pub rule: String,
    pub target: String,
    pub project: PathBuf,
    /// If set, the call must have just this effect.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effect: Option<Message>,
    /// If set, just this command must have it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
}

impl Policy {
    /// The built-in rules alone.
    pub fn new(preset: Option<Preset>) -> Self {
        Self { chosen_preset: preset, ..Self::default() }
    }

    /// Adds a policy file. Relative paths in it start at `project`.
    /// A file with any fault adds nothing.
    pub fn add(&mut self, layer: Layer, text: &str, home: &Path, project: &Path) -> Result<(), PolicyError> {
        let settings = file::parse(layer, text, home, project)?;
        match layer {
            Layer::Personal => self.personal = settings,
            Layer::Project => self.project = settings,
        }
        Ok(())
    }

    /// The preset in force.
    pub fn preset(&self) -> Preset {
        self.project.preset.into_iter().fold(self.personal_preset(), Preset::max)
    }

    /// Whether verdicts are only recorded, for trying the guard out.
    pub fn observes_only(&self) -> bool {
        self.personal.observe
    }

    pub fn verdict_for(&self, rule: &Rule) -> Verdict {
        let personal = self.personal.verdicts.get(rule.id).copied();
        personal.unwrap_or_else(|| self.personal_preset().verdict(rule.risk)).max(self.project_floor(rule))
    }

    pub fn user_rules(&self) -> impl Iterator<Item = &UserRule> {
        self.personal.rules.iter().chain(&self.project.rules)
    }

    pub fn always_allowed(&self) -> &[AlwaysAllow] {
        &self.personal.always_allow
    }

    /// Makes the standing approvals of `checkout` hold here too, since the project is a worktree of it.
    pub fn set_main_checkout(&mut self, checkout: PathBuf) {
        self.main_checkout = Some(checkout);
    }

    /// Whether the project's file insists on the rule with this id, so that no standing approval lifts it.
    pub fn project_demands(&self, id: &str) -> bool {
        self.project.rules.iter().any(|rule| rule.id == id)
            || crate::all_rules().any(|rule| rule.id == id && self.project_floor(rule) > Verdict::Allow)
    }

    /// What the project's file demands for `rule`.
    pub(crate) fn project_floor(&self, rule: &Rule) -> Verdict {
        let by_preset = self.project.preset.map(|preset| preset.verdict(rule.risk));
        self.project.verdicts.get(rule.id).copied().max(by_preset).unwrap_or_default()
    }

    /// The standing approvals of the rule with this id that hold in `project`.
    pub(crate) fn entries_for(&self, rule: &str, project: &Path) -> impl Iterator<Item = &AlwaysAllow> {
        self.always_allowed().iter().filter(move |entry| {
            entry.rule == rule
                && (entry.project == project || Some(&entry.project) == self.main_checkout.as_ref())
        })
    }

    pub(crate) fn protects(&self, path: &Path) -> bool {
        self.protected_paths().any(|pattern| pattern.covers(path))
    }

    /// Where protected paths may be: the fixed start of each pattern.
    pub(crate) fn protected_roots(&self) -> impl Iterator<Item = &Path> {
        self.protected_paths().map(PathPattern::root)
    }

    pub(crate) fn has_secret_paths(&self) -> bool {
        !self.personal.secret_paths.is_empty() || !self.project.secret_paths.is_empty()
    }

    pub(crate) fn calls_secret(&self, path: &Path) -> bool {
        self.personal
            .secret_paths
            .iter()
            .chain(&self.project.secret_paths)
            .any(|pattern| pattern.covers(path))
    }

    pub(crate) fn releases(&self, path: &Path) -> bool {
        self.personal.released_paths.iter().any(|pattern| pattern.covers(path))
            && !self.protects(path)
            && !self.calls_secret(path)
    }

    pub(crate) fn protects_any_host(&self) -> bool {
        self.protected_hosts().next().is_some()
    }

    pub(crate) fn protects_host(&self, host: &str) -> bool {
        self.protected_hosts().any(|pattern| pattern.matches(host))
    }

    pub(crate) fn releases_host(&self, host: &str) -> bool {
        self.personal.released_hosts.iter().any(|pattern| pattern.matches(host)) && !self.protects_host(host)
    }

    fn personal_preset(&self) -> Preset {
        self.chosen_preset.or(self.personal.preset).unwrap_or_default()
    }

    fn protected_paths(&self) -> impl Iterator<Item = &PathPattern> {
        self.personal.protected_paths.iter().chain(&self.project.protected_paths)
    }

    fn protected_hosts(&self) -> impl Iterator<Item = &HostPattern> {
        self.personal.protected_hosts.iter().chain(&self.project.protected_hosts)
    }
}
