//! What a run shares with the shells started inside it: its allowance, and where in the script it is.

use std::cell::Cell;

use crate::error::{Error, Result};
use crate::limits::{BASE_STEPS, BYTES_PER_STEP, COMMAND_COST, MAX_NESTING, STEPS_PER_COMMAND};

/// A stretch of a script that may or may not run, such as what follows `&&`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Branch(usize);

/// A point in a run: how many commands have started so far.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(usize);

/// One command of a pipeline.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stage {
    pub(crate) pipeline: usize,
    pub(crate) position: usize,
}

impl Stage {
    /// Whether the two run at the same time, so that one can empty a file before the other reads it.
    pub fn runs_beside(self, other: Self) -> bool {
        self.pipeline == other.pipeline && self.position != other.position
    }
}

#[derive(Debug)]
pub struct Meter {
    steps_left: Cell<usize>,
    /// The commands of the longest text so far.
    most_commands: usize,
    depth: usize,
    now: Moment,
    /// The branches that `&&` opened, and the command that each waits for.
    successes: Vec<(Branch, Moment)>,
    /// The commands whose failure would have ended the current list, as under `set -e`.
    pub(crate) required: Vec<Moment>,
    /// The branches that hold the current command, outermost first.
    open: Vec<Branch>,
    branches_seen: usize,
    descriptors_made: usize,
    pipelines_seen: usize,
    pub(crate) stage: Option<Stage>,
}

impl Default for Meter {
    fn default() -> Self {
        Self {
            steps_left: Cell::new(BASE_STEPS),
            most_commands: 0,
            depth: 0,
            now: Moment::default(),
            successes: Vec::new(),
            required: Vec::new(),
            open: vec![Branch::default()],
            branches_seen: 0,
            descriptors_made: 0,
            pipelines_seen: 0,
            stage: None,
        }
    }
}

impl Meter {
    pub fn branch(&self) -> Branch {
        self.open.last().copied().unwrap_or_default()
    }

    /// Whether a command that stood in `branch` has surely run by the time the current one does.
    pub fn is_within(&self, branch: Branch) -> bool {
        self.open.binary_search(&branch).is_ok()
    }

    pub fn stage(&self) -> Option<Stage> {
        self.stage
    }

    pub fn now(&self) -> Moment {
        self.now
    }

    /// Whether the current command only runs if the one at `moment` has succeeded.
    pub fn follows_success_at(&self, moment: Moment) -> bool {
        self.required.binary_search(&moment).is_ok()
            || self.successes.iter().any(|&(branch, awaited)| awaited == moment && self.is_within(branch))
    }

    /// Pays for work that cannot stop here. Running out shows at the next [`Self::spend`].
    pub fn charge(&self, steps: usize) {
        self.steps_left.set(self.steps_left.get().saturating_sub(steps));
    }

    pub(crate) fn steps_left(&self) -> usize {
        self.steps_left.get()
    }

    pub fn is_spent(&self) -> bool {
        self.steps_left.get() == 0
    }

    pub fn spend(&self, steps: usize) -> Result<()> {
        self.charge(steps);
        if self.is_spent() { Err(Error::TooMuchWork) } else { Ok(()) }
    }

    /// Pays for work whose result may as well stay unknown, unless it takes much of what is left.
    pub fn affords(&self, steps: usize) -> bool {
        steps <= self.steps_left.get() / 4 && self.spend(steps).is_ok()
    }

    pub fn spend_on_text(&self, text: &str) -> Result<()> {
        self.spend(1 + text.len() / BYTES_PER_STEP)
    }

    /// Pays for one command and goes a level deeper, until [`Self::ascend`].
    pub fn descend(&mut self) -> Result<()> {
        self.spend(COMMAND_COST)?;
        if self.depth == MAX_NESTING {
            return Err(Error::TooDeep);
        }
        self.depth += 1;
        self.now.0 += 1;
        Ok(())
    }

    pub fn ascend(&mut self) {
        self.depth = self.depth.saturating_sub(1);
    }

    /// Sets half of the allowance aside, so that a script which is too big spares what follows it.
    pub fn reserve(&mut self) -> Reserve {
        *self.steps_left.get_mut() /= 2;
        Reserve { steps: self.steps_left.get(), branches: self.open.len() }
    }

    pub fn restore(&mut self, reserve: &Reserve) {
        *self.steps_left.get_mut() += reserve.steps;
        self.close_branches(reserve.branches);
    }

    /// Raises the allowance for a text of so many commands.
    pub(crate) fn allow_for(&mut self, commands: usize) {
        *self.steps_left.get_mut() += commands.saturating_sub(self.most_commands) * STEPS_PER_COMMAND;
        self.most_commands = self.most_commands.max(commands);
    }

    pub(crate) fn depth(&self) -> usize {
        self.depth
    }

    pub(crate) fn open_branches(&self) -> usize {
        self.open.len()
    }

    pub(crate) fn branches_seen(&self) -> usize {
        self.branches_seen
    }

    pub(crate) fn open_branch(&mut self) {
        self.branches_seen += 1;
        self.open.push(Branch(self.branches_seen));
    }

    /// The current branch is taken only if the latest command has succeeded.
    pub(crate) fn await_success(&mut self) {
        self.successes.push((self.branch(), self.now));
    }

    pub(crate) fn close_branches(&mut self, down_to: usize) {
        self.open.truncate(down_to);
        let innermost = self.branch();
        self.successes.truncate(self.successes.partition_point(|(branch, _)| *branch <= innermost));
    }

    pub(crate) fn new_pipeline(&mut self) -> usize {
        self.pipelines_seen += 1;
        self.pipelines_seen
    }

    /// A path for a process substitution that no other has.
    pub(crate) fn new_descriptor(&mut self) -> String {
        self.descriptors_made += 1;
        format!("/dev/fd/{}", 62 + self.descriptors_made)
    }
}

#[must_use]
#[derive(Debug)]
pub struct Reserve {
    steps: usize,
    branches: usize,
}
