//! The built `king-ai`, with the real coding CLIs as its engines and a scripted model behind them.
//!
//! `cargo xtask install` fetches the CLIs. Every harmful step aims at a throw-away home.

#![cfg(test)]

mod collaboration;
mod commands;
mod engines;
mod faults;
mod page;
mod rig;
mod turns;
mod upkeep;
