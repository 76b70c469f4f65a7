//! The person's work: what of it is at stake, given what the call has saved so far.

mod draft;
mod proof;
mod stake;
mod unsaved;

pub(super) use draft::Backup;
pub(crate) use draft::{Draft, Patch, Saving, Switch};
pub(crate) use proof::{Doubt, Proof};

use super::Files;

/// Questions about what would be lost.
#[derive(Clone, Copy)]
pub(crate) struct Work<'w, 'a> {
    pub(super) files: &'w Files<'a>,
    pub(super) draft: &'w Draft,
}
