//! The set-up commands, through the built program, each in a home of its own.

#![cfg(test)]

mod doctor;
mod hook;
mod hosts;
mod init;
mod machine;
mod start;
mod status;
