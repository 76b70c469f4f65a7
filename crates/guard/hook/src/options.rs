//! The arguments of `clawsentry harness`.

use std::ffi::OsString;
use std::path::PathBuf;

use kingsentry_hosts::Host;

use crate::supervised;

#[derive(Debug, Default)]
pub(crate) struct Options {
    /// The host that the hook was installed for.
    pub(crate) framework: Option<Host>,
    /// Record the event and refuse nothing.
    pub(crate) is_async: bool,
    /// The folder of the program that supervises this run.
    pub(crate) supervisor: Option<PathBuf>,
    /// A stray word, such as a flag of another version, is no reason to stop guarding.
    pub(crate) first_mistake: Option<String>,
}

impl Options {
    /// Takes the whole command line, with the program's name and the verb.
    pub(crate) fn parse(arguments: &[OsString]) -> Self {
        let verb = arguments.iter().skip(1).position(|word| word == "harness");
        let words = arguments.iter().skip(1).enumerate().filter(|(place, _)| Some(*place) != verb);
        let mut words = words.map(|(_, word)| word.to_string_lossy()).peekable();
        let mut options = Self::default();
        while let Some(word) = words.next() {
            let (flag, joined) =
                word.split_once('=').map_or((&*word, None), |(flag, value)| (flag, Some(value)));
            let mut value = || {
                let next = || words.next_if(|next| !next.starts_with("--")).map(String::from);
                joined.map(String::from).or_else(next).ok_or_else(|| format!("{flag} needs a value"))
            };
            let outcome = match flag {
                "--async" if joined.is_none() => {
                    options.is_async = true;
                    Ok(())
                }
                "--framework" => value()
                    .and_then(|name| name.parse::<Host>().map_err(|error| error.to_string()))
                    .map(|host| options.framework = Some(host)),
                supervised::FLAG => value().map(|folder| options.supervisor = Some(folder.into())),
                // Hooks that the Python ClawSentry installed may still pass these.
                "--uds-path" | "--default-deadline-ms" => value().map(drop),
                _ => Err(format!("unexpected argument '{word}'")),
            };
            options.first_mistake = options.first_mistake.take().or(outcome.err());
        }
        options
    }
}
