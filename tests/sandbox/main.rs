//! The sandbox through the built programs: the hook judges a call, and the kernel then holds it.
//!
//! The tests play Codex's part, whose route needs no variables. `tests/real_clis` has the real hosts.

#![cfg(test)]
#![cfg(target_os = "linux")]

mod agent;
mod grants;
mod masking;
mod requests;
mod set_up;
mod walls;
mod work;
