//! The one-line description of each command in `--help`. Its English is the command's doc comment.

use clap::Command;

use crate::Language;

/// A line for each command: its words on the command line, two spaces, and its description.
const CHINESE: &str = include_str!("help.zh.txt");

pub fn translate(program: Command, language: Language) -> Command {
    match language {
        Language::English => program,
        Language::Chinese => in_chinese(program, ""),
    }
}

fn in_chinese(command: Command, parents: &str) -> Command {
    let words = format!("{parents}{} ", command.get_name());
    let about = CHINESE.lines().find_map(|line| line.strip_prefix(&words)?.strip_prefix(' '));
    let command = about.into_iter().fold(command, Command::about);
    command.mut_subcommands(|command| in_chinese(command, &words))
}
