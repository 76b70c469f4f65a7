//! What a run shares with the shells started inside it: its allowance, and where in the script it is.

use crate::error::{Error, Result};
use crate::limits::{BYTES_PER_STEP, COMMAND_COST, MAX_NESTING, MAX_STEPS};

/// A stretch of a script that may or may not run, such as what follows `&&`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Branch(usize);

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
    steps_left: usize,
    depth: usize,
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
            steps_left: MAX_STEPS,
            depth: 0,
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

    pub fn spend(&mut self, steps: usize) -> Result<()> {
        let left = self.steps_left.checked_sub(steps);
        self.steps_left = left.unwrap_or(0);
        left.map(drop).ok_or(Error::TooMuchWork)
    }

    pub fn spend_on_text(&mut self, text: &str) -> Result<()> {
        self.spend(1 + text.len() / BYTES_PER_STEP)
    }

    /// Pays for one command and goes a level deeper, until [`Self::ascend`].
    pub fn descend(&mut self) -> Result<()> {
        self.spend(COMMAND_COST)?;
        if self.depth == MAX_NESTING {
            return Err(Error::TooDeep);
        }
        self.depth += 1;
        Ok(())
    }

    pub fn ascend(&mut self) {
        self.depth = self.depth.saturating_sub(1);
    }

    /// Sets half of the allowance aside, so that a script which is too big spares what follows it.
    pub fn reserve(&mut self) -> Reserve {
        self.steps_left /= 2;
        Reserve { steps: self.steps_left, branches: self.open.len() }
    }

    pub fn restore(&mut self, reserve: &Reserve) {
        self.steps_left += reserve.steps;
        self.close_branches(reserve.branches);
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

    pub(crate) fn close_branches(&mut self, down_to: usize) {
        self.open.truncate(down_to);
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
