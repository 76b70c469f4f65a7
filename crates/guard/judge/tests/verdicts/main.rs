//! The judge, in the sample project and with the real probe. Every command here is only text.
#![cfg(test)]

mod against_git;
mod agent_home;
mod case_files;
mod facts;
mod hosts;
mod limits;
mod policy;
mod properties;
mod rules;
mod session;
