//! Splits a command's arguments into options and operands.
//!
//! Options are named in one string, as the program's help spells them: `"-o --output"`.

use crate::words::is_one_of;

#[derive(Debug, Default)]
pub(crate) struct Args<'a> {
    options: Vec<(Name<'a>, Option<&'a str>)>,
    pub(crate) operands: Vec<&'a str>,
    /// How many operands stand before `--`, if there is one.
    pub(crate) dashes: Option<usize>,
}

#[derive(Debug, Clone, Copy)]
enum Name<'a> {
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
}

impl<'a> Args<'a> {
    /// Options may stand anywhere. `valued` names those that take a value; `--name=value` always does.
    pub(crate) fn parse(words: &'a [String], valued: &str) -> Self {
        Self::read(words, valued, Style::Clusters, false).0
    }

    /// For programs whose options are whole words after one dash or two, like Go's.
    pub(crate) fn parse_words(words: &'a [String], valued: &str) -> Self {
        Self::read(words, valued, Style::Words, false).0
    }

    /// The options before the first operand, and the words from there on: a verb, or a command to run.
    pub(crate) fn leading(words: &'a [String], valued: &str) -> (Self, &'a [String]) {
        Self::read(words, valued, Style::Clusters, true)
    }

    pub(crate) fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| name.is_in(names))
    }

    /// Also true for `--har` in place of `--hard`, as git and GNU tools take it.
    pub(crate) fn has_abbreviated(&self, names: &str) -> bool {
        let abbreviates = |given: &str| {
            given.len() > 2 && names.split_ascii_whitespace().any(|name| name.starts_with(given))
        };
        self.has(names)
            || self.options.iter().any(|(name, _)| matches!(name, Name::Long(given) if abbreviates(given)))
    }

    /// Whether a switch is given, and not as `--switch=false`.
    pub(crate) fn is_on(&self, names: &str) -> bool {
        let last = self.options.iter().rfind(|(name, _)| name.is_in(names));
        last.is_some_and(|(_, value)| !matches!(value, Some("false" | "none" | "0" | "no")))
    }

    /// The last value, which is the one that counts.
    pub(crate) fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).last()
    }

    pub(crate) fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(move |(name, _)| name.is_in(names)).filter_map(|(_, value)| *value)
    }

    pub(crate) fn operand(&self, position: usize) -> Option<&'a str> {
        self.operands.get(position).copied()
    }

    pub(crate) fn operands_from(&self, position: usize) -> &[&'a str] {
        self.operands.get(position..).unwrap_or_default()
    }

    fn read(
        mut words: &'a [String],
        valued: &str,
        style: Style,
        stops_at_operand: bool,
    ) -> (Self, &'a [String]) {
        let mut args = Self::default();
        while let [word, rest @ ..] = words {
            let is_option = args.dashes.is_none() && word.len() > 1 && word.starts_with('-');
            if !is_option && stops_at_operand {
                break;
            }
            words = rest;
            if !is_option {
                args.operands.push(word);
            } else if word == "--" {
                args.dashes = Some(args.operands.len());
            } else if word.starts_with("--") || style == Style::Words {
                let (name, attached) =
                    word.split_once('=').map_or((word.as_str(), None), |(name, value)| (name, Some(value)));
                let value = attached.or_else(|| is_one_of(name, valued).then(|| next(&mut words)).flatten());
                args.options.push((Name::Long(name), value));
            } else {
                args.read_cluster(word, &mut words, valued);
            }
        }
        (args, words)
    }

    fn read_cluster(&mut self, cluster: &'a str, words: &mut &'a [String], valued: &str) {
        let mut letters = cluster.chars();
        letters.next();
        // No program has this many switches; the rest is data that starts with a dash.
        for _ in 0..16 {
            let Some(name) = letters.next().map(Name::Short) else { return };
            if name.is_in(valued) {
                let attached = Some(letters.as_str()).filter(|rest| !rest.is_empty());
                return self.options.push((name, attached.or_else(|| next(words))));
            }
            self.options.push((name, None));
        }
    }
}

fn next<'a>(words: &mut &'a [String]) -> Option<&'a str> {
    words.split_off_first().map(String::as_str)
}
