//! The set-up commands, through the built program, each in a home of its own.

#![cfg(test)]

mod hook;
mod init;
mod machine;
mod start;
mod status;
