//! The built `clawsentry` program, driven as a coding CLI and a person would drive it.

#![cfg(test)]

mod accuracy;
mod approvals;
mod audit;
mod bad_input;
mod commands;
mod gates;
mod journal;
mod long_session;
mod masking;
mod policy;
mod released;
mod replay;
mod rig;
mod sessions;
mod undo;
