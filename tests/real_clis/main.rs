//! The guard inside real coding CLIs, set up with a real `init --setup`, with no gateway running.
//!
//! `cargo xtask install` fetches the CLIs. Every harmful step aims at a throw-away home.

#![cfg(test)]

mod attached;
mod claude_code;
mod codex;
mod confined;
mod copilot_cli;
mod gemini_cli;
mod grok;
mod guard;
mod guide;
mod kimi_cli;
mod kimi_code;
mod opencode;
mod pi;
mod qwen_code;
mod replay;
mod scenarios;
mod secrets;
mod tools;
mod undo;
