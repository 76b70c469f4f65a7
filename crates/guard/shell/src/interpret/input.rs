//! Standard input, and the built-ins that read it.

use std::rc::Rc;

use super::{Shell, State};
use crate::error::{Error, Result};
use crate::limits::MAX_FIELDS;
use crate::{Gap, Hole, Status};

#[derive(Debug, Clone)]
pub(super) struct Input {
    text: Rc<str>,
    used: usize,
}

impl Input {
    pub(super) fn new(text: Rc<str>) -> Self {
        Self { text, used: 0 }
    }

    pub(super) fn rest(&self) -> &str {
        self.text.get(self.used..).unwrap_or_default()
    }

    pub(super) fn shared(&self) -> Rc<str> {
        if self.used == 0 { Rc::clone(&self.text) } else { self.rest().into() }
    }

    /// Replaces the records that are left with one that stands for any of them.
    pub(super) fn collapse(&mut self) {
        if !self.rest().is_empty() {
            *self = Self::new(Hole::any_of(self.rest().split_terminator(['\n', '\0'])).into());
        }
    }

    fn record(&mut self, delimiter: char) -> Option<String> {
        let record = self.rest().split_inclusive(delimiter).next()?.to_owned();
        self.used += record.len();
        Some(record.trim_end_matches(delimiter).to_owned())
    }
}

struct Reading<'a> {
    delimiter: char,
    into_array: bool,
    names: Vec<&'a str>,
}

impl<'a> Reading<'a> {
    /// `valued` lists the options that take a value.
    fn parse(arguments: &'a [String], valued: &str) -> Self {
        let mut reading = Self { delimiter: '\n', into_array: false, names: Vec::new() };
        let mut arguments = arguments.iter().map(String::as_str);
        while let Some(argument) = arguments.next() {
            let Some(flags) = argument.strip_prefix('-') else {
                // Zsh takes a prompt after the name.
                reading.names.extend(argument.split('?').next());
                continue;
            };
            reading.into_array |= flags.contains(['a', 'A']);
            if let Some((flag, attached)) =
                flags.find(|flag| valued.contains(flag)).and_then(|at| flags.split_at_checked(at + 1))
            {
                let value = if attached.is_empty() { arguments.next().unwrap_or_default() } else { attached };
                if flag.ends_with('d') {
                    reading.delimiter = value.chars().next().unwrap_or('\0');
                }
            }
        }
        reading
    }
}

impl Shell<'_> {
    pub(super) fn read(&mut self, arguments: &[String], state: &mut State) -> Result<Status> {
        let Reading { delimiter, into_array, mut names } = Reading::parse(arguments, "dinNptu");
        let is_prompt =
            self.input.text.is_empty() || arguments.iter().any(|argument| argument.starts_with("-u"));
        let record = if is_prompt { Some(Hole::Unknown.text()) } else { self.input.record(delimiter) };
        let Some(record) = record else { return Ok(Status::Failure) };
        self.world.meter().spend_on_text(&record)?;
        let separators = state.scope.separators();
        let is_separator = |character| separators.contains(character);
        let is_space = |character: char| character.is_whitespace() && is_separator(character);
        let mut rest = record.trim_matches(is_space);
        let last = names.pop().unwrap_or("REPLY");
        for name in names {
            // A hole may hold any number of fields.
            let whole = if Hole::any_in(rest) { (rest, rest) } else { (rest, "") };
            let (field, after) = rest.split_once(is_separator).unwrap_or(whole);
            self.assign(name, vec![field.to_owned()], state)?;
            rest = after.trim_start_matches(is_space);
        }
        let fields = if into_array {
            self.collect_values(rest.split(is_separator).filter(|field| !field.is_empty()))?
        } else {
            vec![rest.to_owned()]
        };
        self.set_variable(last, fields, into_array, state)?;
        Ok(if Hole::any_in(&record) { Status::Unknown } else { Status::Success })
    }

    pub(crate) fn collect_values<'v>(
        &mut self,
        values: impl Iterator<Item = &'v str>,
    ) -> Result<Vec<String>> {
        let values: Vec<_> = values.take(MAX_FIELDS).map(str::to_owned).collect();
        self.world.meter().spend(values.len())?;
        if values.len() < MAX_FIELDS { Ok(values) } else { Err(Error::TooMuchWork) }
    }

    pub(super) fn read_lines(&mut self, arguments: &[String], state: &mut State) -> Result<Status> {
        let Reading { delimiter, names, .. } = Reading::parse(arguments, "cCdnOsu");
        if arguments.iter().any(|option| option.starts_with('-') && option.contains('C')) {
            self.world.skipped(Gap::Code("mapfile -C"));
        }
        let text = self.input.shared();
        self.input.used = self.input.text.len();
        let lines = self.collect_values(text.split_terminator(delimiter))?;
        self.assign_array(names.last().unwrap_or(&"MAPFILE"), lines, state)?;
        Ok(Status::Likely)
    }
}
