//! Has the kernel hold each command to the files that it needs.
//!
//! The hook describes a call in a [`Grant`] and leaves it in a [`Ticket`]. The launcher, which the
//! CLI takes for its shell, redeems the ticket, works out the [`Layout`] of that grant on this
//! [`Machine`], restricts itself to it and then becomes the shell.

mod block;
mod foreign;
mod grant;
mod launch;
mod layout;
#[cfg(target_os = "linux")]
mod linux;
mod logins;
mod machine;
mod needs;
mod new_tools;
mod programs;
mod repository;
mod seatbelt;
mod ticket;

pub use block::Block;
pub use foreign::runs_foreign_code;
pub use grant::{GitGrant, Grant};
pub use launch::{LaunchError, TIER_VARIABLE, Tier, can_confine, launch};
pub use layout::{Access, Layout};
pub use machine::Machine;
pub use needs::{Call, misplaced_program};
pub use new_tools::{remove_placeholders, remove_unused_folders};
pub use seatbelt::note_self_test;
pub use ticket::{Ticket, Tickets};
