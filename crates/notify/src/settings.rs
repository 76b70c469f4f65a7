//! Where the addresses come from: a variable, and a private file that the `notify` commands keep.

use std::path::{Path, PathBuf};
use std::{env, fmt, io};

use kingsentry_files::json::{self, Version};
use kingsentry_files::private;
use kingsentry_messages::call::verbatim;
use kingsentry_messages::{Language, Message, notify as say};
use serde::{Deserialize, Serialize};

use crate::Destination;

/// The guard keeps agents from reading any file of ours that has `token` in its name.
const FILE: &str = "notify-tokens.json";
const MAX_ADDRESSES: usize = 16;

#[derive(Clone)]
pub struct Settings {
    /// The program's name, as a title begins with it.
    pub(crate) program: &'static str,
    variable: &'static str,
    /// The variable's addresses.
    given: Vec<Address>,
    folder: PathBuf,
    /// This process's own.
    pub(crate) language: Language,
}

/// It reads in the terminal's language, and quotes no address.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{}", .0.render(locale()))]
pub struct Error(pub Message);

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    #[serde(default)]
    format: Version,
    addresses: Vec<Address>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Address {
    url: String,
    /// As a tag. It is stored because a service does not have its owner's locale.
    #[serde(default)]
    language: String,
    /// Kept for a service. The variable takes its place wherever that is set.
    #[serde(default)]
    is_from_variable: bool,
}

impl Settings {
    /// `variable` holds addresses with white space between them, and `folder` the program's state.
    pub fn from_environment(program: &'static str, variable: &'static str, folder: &Path) -> Self {
        let value = env::var_os(variable).unwrap_or_default();
        Self::new(program, (variable, &value.to_string_lossy()), folder, locale())
    }

    pub fn new(
        program: &'static str,
        (variable, value): (&'static str, &str),
        folder: &Path,
        language: Language,
    ) -> Self {
        let given = value.split_whitespace().map(|url| Address::new(url, language, true)).collect();
        Self { program, variable, given, folder: folder.to_owned(), language }
    }

    /// Empty while notifications are off.
    pub fn destinations(&self) -> Result<Vec<Destination>, Error> {
        Ok(self.listed()?.into_iter().map(|(destination, _)| destination).collect())
    }

    /// Each destination with the name of its source. One that is given twice counts once.
    pub(crate) fn listed(&self) -> Result<Vec<(Destination, String)>, Error> {
        let (mut stored, file) = (self.stored()?, self.file().display().to_string());
        stored.retain(|address| self.given.is_empty() || !address.is_from_variable);
        let mut listed: Vec<(Destination, String)> = Vec::new();
        for (addresses, source) in [(&self.given, self.variable), (&stored, file.as_str())] {
            for (address, number) in addresses.iter().zip(1_usize..) {
                let destination =
                    address.parse().map_err(|cause| Error(say::bad_address(number, source, cause)))?;
                if !listed.iter().any(|(known, _)| known.is_same_place(&destination)) {
                    listed.push((destination, source.to_owned()));
                }
                if listed.len() > MAX_ADDRESSES {
                    return Err(Error(say::too_many_addresses(MAX_ADDRESSES)));
                }
            }
        }
        Ok(listed)
    }

    /// What to remind a person of who has set the variable in this terminal.
    pub fn reminder(&self) -> Option<Message> {
        (!self.given.is_empty()).then(|| say::needs_restart(self.variable))
    }

    /// Stores the variable's addresses, for a service, whose own file is no place for a secret.
    pub fn keep_variable(&self) -> Result<(), Error> {
        self.listed()?;
        if self.given.is_empty() {
            return Ok(());
        }
        let mut addresses = self.stored()?;
        addresses.retain(|address| !address.is_from_variable);
        self.store([self.given.clone(), addresses].concat())
    }

    /// Adding an address again changes its options.
    pub(crate) fn add(&self, url: &str) -> Result<Destination, Error> {
        let address = Address::new(url.trim_start_matches('\u{feff}').trim(), self.language, false);
        let destination = address.parse().map_err(|cause| Error(say::bad_new_address(cause)))?;
        let mut addresses = self.stored_except(&destination)?;
        if addresses.len() + self.given.len() >= MAX_ADDRESSES {
            return Err(Error(say::too_many_addresses(MAX_ADDRESSES)));
        }
        addresses.push(address);
        self.store(addresses).map(|()| destination)
    }

    /// `number` is its place in [`Self::listed`], from 1.
    pub(crate) fn remove(&self, number: usize) -> Result<Destination, Error> {
        let listed = self.listed()?.into_iter().nth(number.wrapping_sub(1));
        let (destination, source) = listed.ok_or_else(|| Error(say::no_such_address(number)))?;
        if source == self.variable {
            return Err(Error(say::address_in_variable(source)));
        }
        self.store(self.stored_except(&destination)?).map(|()| destination)
    }

    fn file(&self) -> PathBuf {
        self.folder.join(FILE)
    }

    fn stored(&self) -> Result<Vec<Address>, Error> {
        Ok(json::load::<Stored>(&self.file()).map_err(Error::of)?.unwrap_or_default().addresses)
    }

    fn stored_except(&self, destination: &Destination) -> Result<Vec<Address>, Error> {
        let mut addresses = self.stored()?;
        addresses.retain(|address| !address.parse().is_ok_and(|it| it.is_same_place(destination)));
        Ok(addresses)
    }

    fn store(&self, addresses: Vec<Address>) -> Result<(), Error> {
        private::secure_folder(&self.folder).map_err(json::Error::at(&self.folder)).map_err(Error::of)?;
        json::save(&self.file(), &Stored { format: Version, addresses }).map_err(Error::of)
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Settings").field("folder", &self.folder).finish_non_exhaustive()
    }
}

impl Address {
    fn new(url: &str, language: Language, is_from_variable: bool) -> Self {
        Self { url: url.to_owned(), language: language.tag().to_owned(), is_from_variable }
    }

    fn parse(&self) -> Result<Destination, Message> {
        Destination::parse(self.url.trim(), Language::of_tag(&self.language))
    }
}

impl Error {
    pub(crate) fn of(cause: impl fmt::Display) -> Self {
        Self(verbatim(cause.to_string()))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::of(error)
    }
}

fn locale() -> Language {
    Language::of_locale(|name| env::var(name).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_service_gets_the_variables_latest_addresses_and_language_beside_the_added_ones() {
        let folder = tempfile::tempdir().unwrap();
        let with = |value, language| Settings::new("Test", ("URLS", value), folder.path(), language);
        let plain = with(" ", Language::English);
        plain.add("\u{feff}http://added/\r\n").unwrap();
        with("http://old/", Language::English).keep_variable().unwrap();
        with("http://new/\nhttp://new/#events=loss", Language::Chinese).keep_variable().unwrap();
        plain.keep_variable().unwrap();
        assert!(with("nonsense", Language::English).keep_variable().is_err());

        let shown =
            || plain.destinations().unwrap().into_iter().map(|it| (it.url, it.language)).collect::<Vec<_>>();
        let (new, added) =
            (("http://new/".into(), Language::Chinese), ("http://added/".into(), Language::English));
        assert_eq!(shown(), [new, added.clone()]);
        assert!(plain.remove(0).is_err() && plain.remove(1).is_ok());
        assert_eq!(shown(), [added]);
    }
}
