//! The limits on following one program, and the record of what was left unread.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kingsentry_shell::MAX_SOURCE_BYTES;

use crate::{Cause, Gap, Machine};

/// The largest text that is kept as a value.
pub(crate) const MAX_TEXT: usize = 256 * 1024;
/// What any program may take. Each byte of its text adds a step, so work stays linear in its size.
const BASE_STEPS: usize = 600_000;
const MAX_DEPTH: usize = 200;
/// Below this, long loops are summarised and recursion is not followed, so that the end is still reached.
const FEW_STEPS_LEFT: usize = 400_000;
const BYTES_PER_STEP: usize = 128;
const STEPS_PER_EFFECT: usize = 100;
/// Of text that cannot be read, and again of code that is not followed.
const MAX_GAPS: usize = 16;

/// Where in the text the work is.
#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) file: Option<Rc<str>>,
    pub(crate) line: usize,
}

/// Work done so far. Once a limit is passed it stays passed, and everything unwinds without effects.
pub(crate) struct Budget {
    allowed: usize,
    steps: Cell<usize>,
    depth: Cell<usize>,
    is_passed: Cell<bool>,
    place: RefCell<Place>,
    gaps: RefCell<Vec<Gap>>,
}

impl Budget {
    pub(crate) fn new(source: &str) -> Self {
        Self {
            allowed: BASE_STEPS + source.len().min(MAX_SOURCE_BYTES),
            steps: Cell::new(0),
            depth: Cell::new(0),
            is_passed: Cell::new(false),
            place: RefCell::new(Place { file: None, line: 1 }),
            gaps: RefCell::default(),
        }
    }

    /// Pays for reading `source`, and gives it with plain line ends and no byte-order mark.
    pub(crate) fn admit(&self, source: &str) -> Option<String> {
        if source.len() > MAX_SOURCE_BYTES {
            self.skip(Cause::Size);
            return None;
        }
        self.spend(source.len() / 8).then(|| source.trim_start_matches('\u{FEFF}').replace("\r\n", "\n"))
    }

    /// False once any limit is passed.
    pub(crate) fn spend(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > self.allowed {
            self.fail(Cause::Steps);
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
            self.fail(Cause::Nesting);
        }
        let allowed = self.spend(1);
        self.depth.set(self.depth.get() + usize::from(allowed));
        allowed
    }

    pub(crate) fn leave(&self) {
        self.depth.set(self.depth.get() - 1);
    }

    fn fail(&self, limit: Cause) {
        self.skip(limit);
        self.is_passed.set(true);
    }

    pub(crate) fn holds(&self) -> bool {
        !self.is_passed.get()
    }

    pub(crate) fn is_running_low(&self) -> bool {
        self.steps.get().saturating_add(FEW_STEPS_LEFT) > self.allowed || self.depth.get() > MAX_DEPTH / 2
    }

    pub(crate) fn place(&self) -> Place {
        self.place.borrow().clone()
    }

    /// Gives the place before.
    pub(crate) fn move_to(&self, place: Place) -> Place {
        self.place.replace(place)
    }

    /// Moves within the current file, and gives the line before.
    pub(crate) fn move_to_line(&self, line: usize) -> usize {
        std::mem::replace(&mut self.place.borrow_mut().line, line)
    }

    /// Notes that something at the current place is not read.
    pub(crate) fn skip(&self, cause: Cause) {
        let Place { file, line } = self.place();
        let mut gaps = self.gaps.borrow_mut();
        let alike = gaps.iter().filter(|gap| gap.cause.is_unreadable() == cause.is_unreadable()).count();
        let gap = Gap { cause, file: file.as_deref().map(String::from), line };
        if self.holds() && alike < MAX_GAPS && !gaps.contains(&gap) {
            gaps.push(gap);
        }
    }

    /// Tells `machine` of the work done, and gives what was not read.
    pub(crate) fn settle(self, machine: &mut dyn Machine) -> Vec<Gap> {
        machine.charge(self.steps.get().min(BASE_STEPS));
        self.gaps.into_inner()
    }
}
