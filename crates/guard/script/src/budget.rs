//! The limits on following one program.

use std::cell::Cell;

use crate::{LimitReached, Machine};

/// The largest program, and the largest text that is kept as a value.
pub(crate) const MAX_TEXT: usize = 256 * 1024;
const MAX_STEPS: usize = 600_000;
const MAX_DEPTH: usize = 160;
/// Past this, long loops are summarised and recursion is not followed, so that the end is still reached.
const PLENTY_OF_STEPS: usize = 200_000;
const BYTES_PER_STEP: usize = 128;
const STEPS_PER_EFFECT: usize = 100;

/// Work done so far. Once a limit is passed it stays passed, and everything unwinds without effects.
#[derive(Default)]
pub(crate) struct Budget {
    steps: Cell<usize>,
    depth: Cell<usize>,
    passed: Cell<Option<LimitReached>>,
}

impl Budget {
    /// False once any limit is passed.
    pub(crate) fn spend(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > MAX_STEPS {
            self.fail(LimitReached::Steps);
        }
        self.holds()
    }

    pub(crate) fn spend_on(&self, text: &str) -> bool {
        self.spend(1 + text.len() / BYTES_PER_STEP)
    }

    /// Pays for one call of the machine.
    pub(crate) fn spend_on_effect(&self) -> bool {
        self.spend(STEPS_PER_EFFECT)
    }

    /// Goes one level deeper, if that is allowed. `leave` must then follow.
    pub(crate) fn enter(&self) -> bool {
        if self.depth.get() == MAX_DEPTH {
            self.fail(LimitReached::Nesting);
        }
        let allowed = self.spend(1);
        self.depth.set(self.depth.get() + usize::from(allowed));
        allowed
    }

    pub(crate) fn leave(&self) {
        self.depth.set(self.depth.get() - 1);
    }

    pub(crate) fn fail(&self, limit: LimitReached) {
        self.passed.set(self.passed.get().or(Some(limit)));
    }

    pub(crate) fn holds(&self) -> bool {
        self.passed.get().is_none()
    }

    pub(crate) fn is_running_low(&self) -> bool {
        self.steps.get() > PLENTY_OF_STEPS || self.depth.get() > MAX_DEPTH / 2
    }

    /// Tells `machine` of the work done, and says whether it stayed within the limits.
    pub(crate) fn settle(&self, machine: &mut dyn Machine) -> Result<(), LimitReached> {
        machine.charge(self.steps.get().min(MAX_STEPS));
        self.passed.get().map_or(Ok(()), Err)
    }
}
