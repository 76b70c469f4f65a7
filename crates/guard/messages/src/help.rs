//! The descriptions of commands and their options in `--help`. Their English is the doc comment of each.

use std::collections::HashMap;

use clap::{Arg, Command};

use crate::Language;

/// A line for each: its words on the command line, two spaces, and its description. An option's last word is
/// its long name, and a positional argument's is the name of its value.
const CHINESE: &str = include_str!("help.zh.txt");

type Descriptions = HashMap<&'static str, &'static str>;

pub fn translate(program: Command, language: Language) -> Command {
    match language {
        Language::English => program,
        Language::Chinese => {
            describe(program, "", &CHINESE.lines().filter_map(|line| line.split_once("  ")).collect())
        }
    }
}

fn describe(command: Command, parents: &str, descriptions: &Descriptions) -> Command {
    let words = format!("{parents}{}", command.get_name());
    let about = descriptions.get(words.as_str()).copied();
    let parents = words + " ";
    about
        .into_iter()
        .fold(command, Command::about)
        .mut_args(|argument| {
            let help = name_of(&argument)
                .and_then(|name| descriptions.get(format!("{parents}{name}").as_str()).copied());
            help.into_iter().fold(argument, Arg::help)
        })
        .mut_subcommands(|command| describe(command, &parents, descriptions))
}

fn name_of(argument: &Arg) -> Option<String> {
    match argument.get_long() {
        Some(long) => Some(format!("--{long}")),
        None => Some(argument.get_value_names()?.first()?.to_string()),
    }
}
