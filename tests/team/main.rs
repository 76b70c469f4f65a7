//! The built `king-ai`, with the real coding CLIs as its engines and a scripted model behind them.
//!
//! `cargo xtask install` fetches the CLIs. Every harmful step aims at a throw-away home.

#![cfg(test)]

mod backup;
mod budgets;
mod chaos;
mod chinese;
mod coach;
mod collaboration;
mod commands;
mod deployment;
mod engines;
mod faults;
mod guide;
mod host;
mod jobs;
mod notifications;
mod page;
mod project;
mod review;
mod rig;
mod service;
mod settings;
mod skills;
mod structured;
mod trade;
mod turns;
mod undo;
mod upkeep;
mod workspace;
mod worktrees;
