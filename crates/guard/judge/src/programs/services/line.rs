//! A command line whose options are not known, and patterns over it.
//!
//! These tools have thousands of options, so nobody lists the ones that take a value. Instead, a
//! word after an option may be its value or a verb, and a pattern fits if either reading does.
//!
//! | In a pattern | Fits |
//! |---|---|
//! | `delete\|rm`, `delete-*` | the next verb |
//! | `..` | any verbs and operands |
//! | `--force\|-f`, `--acl=public-*` | an option anywhere, with such a value |
//! | `!--draft` | the lack of that option |

use crate::words::{fits_one_of, is_one_of};

/// Verbs come early. This bounds the search among the readings.
const MAX_WORDS: usize = 48;

/// Options that take no value in any tool.
const SWITCHES: &str = "
    -y --yes --force --quiet --silent --verbose --debug --all --recursive --no-* --non-interactive -auto-approve";

const DRY_RUNS: &str = "
    --dry-run|-dry-run|--dryrun|--dryRun|--dry|--what-if|--whatif|--preview-only|--noop|--no-op|--pretend|--simulate";

#[derive(Clone, Copy)]
struct Word<'c> {
    text: &'c str,
    may_be_value: bool,
}

pub(super) struct Line<'c> {
    program: &'c str,
    words: Vec<Word<'c>>,
    /// Each option, and the word that is its value if it takes one.
    options: Vec<(&'c str, &'c str)>,
    /// What follows `--`.
    pub(super) tail: &'c [String],
}

impl<'c> Line<'c> {
    pub(super) fn new(program: &'c str, mut arguments: &'c [String]) -> Self {
        let mut line = Self { program, words: Vec::new(), options: Vec::new(), tail: &[] };
        let mut follows_option = false;
        while let Some(text) = arguments.split_off_first().filter(|text| *text != "--") {
            let is_option = text.len() > 1 && text.starts_with('-');
            if is_option {
                let next = arguments.first().filter(|next| *next == "-" || !next.starts_with('-'));
                line.options.push(text.split_once('=').unwrap_or((text, next.map_or("", String::as_str))));
            } else {
                // `+nightly` picks a toolchain.
                line.words.push(Word { text, may_be_value: follows_option || text.starts_with('+') });
            }
            follows_option = is_option && !text.contains('=') && !fits_one_of(text, SWITCHES);
        }
        Self { tail: arguments, ..line }
    }

    /// Whether the arguments fit `pattern`.
    pub(super) fn is(&self, pattern: &str) -> bool {
        let (options, verbs): (Vec<_>, Vec<_>) =
            pattern.split_ascii_whitespace().partition(|term| term.starts_with(['-', '!']));
        verbs_fit(&verbs, self.words.get(..MAX_WORDS).unwrap_or(&self.words))
            && options
                .iter()
                .all(|term| term.strip_prefix('!').map_or_else(|| self.has(term), |term| !self.has(term)))
    }

    /// Whether a row of `table` fits. Each row names programs, and then has a pattern.
    pub(super) fn is_in(&self, table: &str) -> bool {
        patterns_for(self.program, table).any(|pattern| self.is(pattern))
    }

    /// `term` is `--force|-f`, or `--output|-o=json|yaml`.
    pub(super) fn has(&self, term: &str) -> bool {
        match term.split_once('=') {
            Some((names, values)) => self.values(names).any(|value| fits(value, values)),
            None => {
                self.options.iter().any(|(name, value)| fits(name, term) && !is_one_of(value, "false none"))
            }
        }
    }

    pub(super) fn values(&self, names: &str) -> impl Iterator<Item = &'c str> {
        self.options
            .iter()
            .filter(move |(name, value)| fits(name, names) && !value.is_empty())
            .map(|(_, value)| *value)
    }

    pub(super) fn value(&self, names: &str) -> Option<&'c str> {
        self.values(names).last()
    }

    /// The words that are surely no option's value.
    pub(super) fn operands(&self) -> impl Iterator<Item = &'c str> {
        self.words.iter().filter(|word| !word.may_be_value).map(|word| word.text)
    }

    /// Verbs, operands and the values that stand apart from their options.
    pub(super) fn words(&self) -> impl Iterator<Item = &'c str> {
        self.words.iter().map(|word| word.text)
    }

    pub(super) fn only_rehearses(&self) -> bool {
        self.has(DRY_RUNS.trim_start())
            || self.has("--help|-help")
            || self.is("help")
            || self.options.contains(&("-h", ""))
    }

    /// What the command is aimed at, for the record and for "always allow".
    pub(super) fn target(&self) -> String {
        [self.program].into_iter().chain(self.words().take(8)).collect::<Vec<_>>().join(" ")
    }
}

/// The patterns that `table` has for `program`.
pub(super) fn patterns_for<'t>(program: &str, table: &'t str) -> impl Iterator<Item = &'t str> {
    // Nearly every program is in no row, which one fast search shows.
    let rows = if !program.is_empty() && table.contains(program) { table } else { "" };
    rows.lines().map(str::trim_start).filter_map(move |row| {
        let (programs, pattern) = row.split_once(' ').unwrap_or((row, ""));
        programs.split('|').any(|name| name == program).then_some(pattern)
    })
}

fn fits(word: &str, choices: &str) -> bool {
    choices.split('|').any(|choice| fits_one_of(word, choice))
}

fn verbs_fit(terms: &[&str], words: &[Word<'_>]) -> bool {
    let (term, rest, anywhere) = match terms {
        [] => return true,
        ["..", term, rest @ ..] => (term, rest, true),
        [term, rest @ ..] => (term, rest, false),
    };
    let mut words = words.iter();
    while let Some(word) = words.next() {
        // With no verbs to anchor it, `--filter delete` would pass for a command.
        if !(anywhere && word.may_be_value) && fits(word.text, term) && verbs_fit(rest, words.as_slice()) {
            return true;
        }
        if !anywhere && !word.may_be_value {
            break;
        }
    }
    false
}
