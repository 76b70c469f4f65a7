//! The built gateway beside real hooks, used as a person and their scripts would use it.

#![cfg(test)]

mod access;
mod commands;
mod gateway;
mod holds;
mod notifications;
mod reports;
#[path = "../hook/rig.rs"]
#[expect(dead_code, reason = "the hook's own tests use the rest")]
mod rig;
mod service;
mod stream;
