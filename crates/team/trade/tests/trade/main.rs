//! The runtime on a controlled clock, with stand-ins on loopback for its four services.

#![cfg(test)]

mod brief;
mod clock;
mod config;
mod daemon;
mod news;
mod pipeline;
mod programs;
mod push;
mod quotes;
mod rig;
mod stand_in;
mod viewer;
