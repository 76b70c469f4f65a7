//! Splits a command's arguments into options and operands.
//!
//! Options are named in one string, as the program's help spells them: `"-o --output"`.
//!
//! No list of a program's options stays complete. The word after an unlisted option is read as an
//! operand, but it may be that option's value. Where that would move a verb, a command or a
//! destination, a handler judges each reading, so that the option cannot hide a harm.

use crate::words::{fits_one_of, is_one_of};

/// Options that take no value in any program.
const SWITCHES: &str = "
    -y --yes --force --quiet --silent --verbose --debug --all --recursive --progress --no-* --non-interactive";

/// Past this many readings, only the one in which every unlisted option takes a value is added.
const MAX_READINGS: usize = 16;

#[derive(Debug, Default, Clone)]
pub(crate) struct Args<'a> {
    options: Vec<Flag<'a>>,
    pub(crate) operands: Vec<&'a str>,
    /// How many operands stand before `--`, if there is one.
    pub(crate) dashes: Option<usize>,
    /// The positions of the operands that follow an unlisted option, with that option.
    after_unlisted: Vec<(usize, Name<'a>)>,
}

/// One option on a command line.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Flag<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) value: Option<&'a str>,
    /// The operand right after an option that has no value.
    next: Option<&'a str>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Name<'a> {
    Short(char),
    /// With its dashes.
    Long(&'a str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// `-rf` is two options.
    Clusters,
    /// `-auto-approve` is one.
    Words,
}

impl Name<'_> {
    fn is_in(self, names: &str) -> bool {
        match self {
            Self::Long(name) => is_one_of(name, names),
            Self::Short(letter) => names
                .split_ascii_whitespace()
                .any(|name| name.strip_prefix('-').is_some_and(|rest| rest.chars().eq([letter]))),
        }
    }

    /// Whether it is one of `names`, of which the long ones may have wildcards.
    pub(crate) fn fits(self, names: &str) -> bool {
        match self {
            Self::Long(name) => fits_one_of(name, names),
            Self::Short(_) => self.is_in(names),
        }
    }
}

impl<'a> Flag<'a> {
    /// Its value, if it is an option that takes one, listed or not. `-o=json` is `-o json`.
    pub(crate) fn likely_value(&self) -> Option<&'a str> {
        let value = self.value.or(self.next)?;
        Some(if let Name::Short(_) = self.name { value.strip_prefix('=').unwrap_or(value) } else { value })
    }
}

impl<'a> Args<'a> {
    /// Options may stand anywhere. `valued` names those that take a value; `--name=value` always does.
    pub(crate) fn parse(words: &'a [String], valued: &str) -> Self {
        let mut args = Self::default();
        args.read(words, valued, Style::Clusters, false);
        args
    }

    /// For programs whose options are whole words after one dash or two, like Go's.
    pub(crate) fn parse_words(words: &'a [String], valued: &str) -> Self {
        let mut args = Self::default();
        args.read(words, valued, Style::Words, false);
        args
    }

    /// The options before the first operand, and the words from there on: a verb, or a command to run.
    pub(crate) fn leading(words: &'a [String], valued: &str) -> (Self, &'a [String]) {
        let mut args = Self::default();
        let rest = args.read(words, valued, Style::Clusters, true);
        (args, rest)
    }

    /// As [`Self::leading`], and then again with each option that is in neither list taking a value.
    pub(crate) fn leading_readings(
        mut words: &'a [String],
        valued: &str,
        switches: &str,
    ) -> Vec<(Self, &'a [String])> {
        let (mut readings, mut args) = (Vec::new(), Self::default());
        loop {
            words = args.read(words, valued, Style::Clusters, true);
            let is_unlisted = |flag: &Flag<'_>| {
                flag.value.is_none() && !flag.name.is_in(switches) && !flag.name.fits(SWITCHES)
            };
            if words.is_empty() || args.dashes.is_some() || !args.options.last().is_some_and(is_unlisted) {
                readings.push((args, words));
                return readings;
            }
            if readings.len() < MAX_READINGS {
                readings.push((args.clone(), words));
            }
            if let Some(flag) = args.options.last_mut() {
                flag.value = next(&mut words);
            }
        }
    }

    /// The options in `switches` take no value, so the operands after them are in no doubt.
    pub(crate) fn with_switches(mut self, switches: &str) -> Self {
        self.after_unlisted.retain(|(_, name)| !name.is_in(switches));
        self
    }

    pub(crate) fn flags(&self) -> &[Flag<'a>] {
        &self.options
    }

    pub(crate) fn has(&self, names: &str) -> bool {
        self.options.iter().any(|flag| flag.name.is_in(names))
    }

    pub(crate) fn has_only(&self, names: &str) -> bool {
        self.options.iter().all(|flag| flag.name.is_in(names))
    }

    /// Also true for `--har` in place of `--hard`, as git and GNU tools take it.
    pub(crate) fn has_abbreviated(&self, names: &str) -> bool {
        let abbreviates = |given: &str| {
            given.len() > 2 && names.split_ascii_whitespace().any(|name| name.starts_with(given))
        };
        self.has(names)
            || self.options.iter().any(|flag| matches!(flag.name, Name::Long(given) if abbreviates(given)))
    }

    /// Whether a switch is given, and not as `--switch=false`.
    pub(crate) fn is_on(&self, names: &str) -> bool {
        let last = self.options.iter().rfind(|flag| flag.name.is_in(names));
        last.is_some_and(|flag| !matches!(flag.value, Some("false" | "none" | "off" | "0" | "no")))
    }

    /// The last value, which is the one that counts.
    pub(crate) fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).last()
    }

    pub(crate) fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(move |flag| flag.name.is_in(names)).filter_map(|flag| flag.value)
    }

    /// As [`Self::value`], for options that need not have been listed as taking one.
    pub(crate) fn likely_value(&self, names: &str) -> Option<&'a str> {
        self.likely_values(names).last()
    }

    pub(crate) fn likely_values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        let named = self.options.iter().filter(move |flag| flag.name.is_in(names));
        named.filter_map(Flag::likely_value).filter(|value| !value.is_empty())
    }

    /// Every word that is data: the values of the options, and then the operands.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &'a str> {
        let valued = self.options.iter().filter(|flag| flag.value.is_some());
        valued.filter_map(Flag::likely_value).chain(self.operands.iter().copied())
    }

    pub(crate) fn operand(&self, position: usize) -> Option<&'a str> {
        self.operands.get(position).copied()
    }

    pub(crate) fn operands_from(&self, position: usize) -> &[&'a str] {
        self.operands.get(position..).unwrap_or_default()
    }

    /// The operands after `--`.
    pub(crate) fn tail(&self) -> &[&'a str] {
        self.operands_from(self.dashes.unwrap_or(usize::MAX))
    }

    /// The unlisted option whose value the operand at `position` may be.
    pub(crate) fn option_before(&self, position: usize) -> Option<Name<'a>> {
        let found = self.after_unlisted.binary_search_by_key(&position, |(operand, _)| *operand).ok()?;
        self.after_unlisted.get(found).map(|(_, name)| *name).filter(|name| !name.fits(SWITCHES))
    }

    /// The operands before any `--` that are surely no option's value.
    pub(crate) fn sure_operands(&self) -> impl Iterator<Item = &'a str> {
        let operands = self.operands.iter().take(self.dashes.unwrap_or(usize::MAX)).enumerate();
        operands.filter(|(position, _)| self.option_before(*position).is_none()).map(|(_, operand)| *operand)
    }

    /// The operand of a program that takes only one.
    pub(crate) fn only_operand(&self) -> Option<&'a str> {
        self.sure_operands().next().or(self.operand(0))
    }

    /// The operands from `position` on, and then again without each first one that may be a value.
    pub(crate) fn starts(&self, position: usize) -> impl Iterator<Item = &[&'a str]> {
        let later = (position + 1..).take_while(|start| self.option_before(start - 1).is_some());
        std::iter::once(position).chain(later).map(|start| self.operands_from(start))
    }

    /// The operands from `position` on as sources and a destination: first without the last ones
    /// that may be values, and then with each of those.
    pub(crate) fn destinations(&self, position: usize) -> impl Iterator<Item = (&[&'a str], &'a str)> {
        let last_sure = (0..self.operands.len()).rfind(|operand| self.option_before(*operand).is_none());
        let first_end = last_sure.unwrap_or_default().max(position + 1) + 1;
        (first_end..=self.operands.len()).filter_map(move |end| {
            let (destination, sources) = self.operands.get(position..end)?.split_last()?;
            Some((sources, *destination))
        })
    }

    /// Returns the words that are left.
    fn read(
        &mut self,
        mut words: &'a [String],
        valued: &str,
        style: Style,
        stops_at_operand: bool,
    ) -> &'a [String] {
        let mut follows_option = false;
        while let [word, rest @ ..] = words {
            let is_option = self.dashes.is_none() && is_option(word);
            if !is_option && stops_at_operand {
                break;
            }
            words = rest;
            if !is_option {
                self.push_operand(word, follows_option);
            } else if word == "--" {
                self.dashes = Some(self.operands.len());
            } else if word.starts_with("--") || style == Style::Words {
                let (name, attached) =
                    word.split_once('=').map_or((word.as_str(), None), |(name, value)| (name, Some(value)));
                let value = attached.or_else(|| is_one_of(name, valued).then(|| next(&mut words)).flatten());
                self.push_option(Name::Long(name), value);
            } else {
                self.read_cluster(word, &mut words, valued);
            }
            follows_option = is_option && self.dashes.is_none();
        }
        words
    }

    fn read_cluster(&mut self, cluster: &'a str, words: &mut &'a [String], valued: &str) {
        let mut letters = cluster.chars();
        letters.next();
        // No program has this many switches; the rest is data that starts with a dash.
        for _ in 0..16 {
            let Some(name) = letters.next().map(Name::Short) else { return };
            let rest = letters.as_str();
            // The letters of a value are no switches: the `n` in `-T/mnt` must not make a dry run.
            if name.is_in(valued) || rest.starts_with(['=', '/']) {
                return self.push_option(name, if rest.is_empty() { next(words) } else { Some(rest) });
            }
            self.push_option(name, None);
        }
    }

    fn push_option(&mut self, name: Name<'a>, value: Option<&'a str>) {
        self.options.push(Flag { name, value, next: None });
    }

    fn push_operand(&mut self, word: &'a str, follows_option: bool) {
        if let Some(flag) = self.options.last_mut().filter(|flag| follows_option && flag.value.is_none()) {
            flag.next = Some(word);
            self.after_unlisted.push((self.operands.len(), flag.name));
        }
        self.operands.push(word);
    }
}

pub(crate) fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

fn next<'a>(words: &mut &'a [String]) -> Option<&'a str> {
    words.split_off_first().map(String::as_str)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn a_destination_may_stand_before_an_unlisted_option() {
        let destinations = |line| {
            let words = words(line);
            Args::parse(&words, "--listed").destinations(0).map(|(_, to)| to).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(destinations("-a from to --new 1 --newer 2"), "to 1 2");
        assert_eq!(destinations("from to --listed 1 --new=2 --newer"), "to");
        assert_eq!(destinations("from --new to"), "to");
        assert_eq!(destinations("one two --verbose to"), "to");
        assert_eq!(destinations("one two --new -- to"), "to");
    }

    #[test]
    fn a_command_may_stand_after_an_unlisted_options_value() {
        let commands = |line: &str| {
            let words = words(line);
            let readings = Args::leading_readings(&words, "-e", "-d");
            readings.iter().map(|(_, command)| command.join(" ")).collect::<Vec<_>>()
        };
        assert_eq!(commands("--new 1 -e x run it"), ["1 -e x run it", "run it"]);
        assert_eq!(commands("-e x -d run it"), ["run it"]);
        assert_eq!(commands("--new -- run it"), ["run it"]);
        let many = commands(&format!("{}run", "--new 1 ".repeat(100)));
        assert_eq!((many.len(), many.last().unwrap().as_str()), (MAX_READINGS + 1, "run"));
    }
}
