//! A session to judge calls in.

use std::path::{Path, PathBuf};

use kingsentry_judge::{
    Action, Authorship, Fate, Fingerprint, Judgement, Layer, Memory, Policy, Probe, Request, ShellDialect,
    Verdict, judge,
};
use kingsentry_probe::SystemProbe;
use kingsentry_testkit::World;

pub(crate) struct Session<'w> {
    world: &'w World,
    pub(crate) policy: Policy,
    /// Where the session runs, if not in the project.
    pub(crate) agent_home: Option<PathBuf>,
    /// Set for a session of the team that runs in a worktree, which is then `directory`.
    pub(crate) is_in_worktree: bool,
    /// The project, where the session runs by itself.
    pub(crate) directory: PathBuf,
    pub(crate) shell: ShellDialect,
    memory: Memory,
    read: Read,
}

#[derive(Default)]
struct Read(Vec<Fingerprint>);

impl Authorship for Read {
    fn is_agents_own(&self, _path: &Path) -> bool {
        false
    }

    fn has_seen_any(&self, fingerprints: &[Fingerprint]) -> bool {
        fingerprints.iter().any(|fingerprint| self.0.contains(fingerprint))
    }
}

impl<'w> Session<'w> {
    pub(crate) fn new(world: &'w World) -> Self {
        Self {
            world,
            policy: Policy::default(),
            agent_home: None,
            is_in_worktree: false,
            directory: world.project().to_owned(),
            shell: ShellDialect::Bash,
            memory: Memory::default(),
            read: Read::default(),
        }
    }

    pub(crate) fn with(mut self, layer: Layer, policy: &str) -> Self {
        self.policy.add(layer, policy, self.world.home(), self.world.project()).expect("the policy is sound");
        self
    }

    /// Judges the action, and remembers it as refused unless it is allowed.
    pub(crate) fn act(&mut self, action: Action) -> Judgement {
        let turn = [("KING_AI_SEAT", "~/.king-ai/seats/1"), ("KING_AI_CONFIG_DIR", "~/.king-ai")];
        let turn = turn.map(|(name, path)| (name.to_owned(), self.world.path(path).into()));
        let variables = self
            .world
            .environment()
            .into_iter()
            .chain(turn.into_iter().filter(|_| self.agent_home.is_some()));
        let probe =
            SystemProbe::with_environment(variables.map(|(name, value)| (name, value.display().to_string())));
        self.act_through(&probe, action)
    }

    pub(crate) fn act_through(&mut self, probe: &dyn Probe, action: Action) -> Judgement {
        let judgement = judge(Request {
            actions: &[action],
            directory: self.agent_home.as_deref().unwrap_or(&self.directory),
            home: self.world.home(),
            project: (self.is_in_worktree || self.agent_home.is_some()).then_some(&self.directory),
            persons_checkout: self.is_in_worktree.then_some(self.world.project()),
            own_folders: self.agent_home.as_slice(),
            guard_paths: &[],
            hosts: kingsentry_hosts::footprints(),
            shell: self.shell,
            policy: &self.policy,
            memory: &self.memory,
            now: 0,
            probe,
            authorship: &self.read,
        });
        self.read.0.extend(&judgement.fingerprints);
        self.memory.learn(
            &judgement,
            if judgement.verdict() == Verdict::Allow { Fate::Ran } else { Fate::Refused },
            0,
        );
        judgement
    }

    /// Another session in the same place, which remembers nothing.
    pub(crate) fn anew(&self) -> Self {
        Self { directory: self.directory.clone(), ..Self::new(self.world) }
    }

    pub(crate) fn shell(&mut self, command: &str) -> Judgement {
        self.act(Action::Shell { command: self.world.fill(command), directory: None })
    }
}
