//! AHP through the built programs: with the real `a3s-ahp` client, and byte by byte.

#![cfg(test)]

mod client;
mod holds;
mod http;
mod rig;
mod socket;
mod stdio;
mod tools;
