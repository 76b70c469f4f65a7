//! A command's arguments, and whether they fit a row.

use kingsentry_shell::Hole;

use super::is_choice;
use crate::programs::args::{Args, Flag, Name, is_option};
use crate::words::is_one_of;

/// Options with which any tool only says what it would do.
const DRY_RUNS: &str = "--dry-run|--dryrun|--dryRun|--DryRun|--dry_run|--dry|-dryRunOutput|--what-if|--whatif|\
    --preview-only|--noop|--no-op|--pretend|--simulate|--diff-run|--why-run|--validate-only|--validate_only|\
    --verify-only|--verify_only|--no-execute|--no-execute-changeset|--generate-cli-skeleton|--generate-*-json-input";

/// For these, `-h` is no request for help.
const HALTING: &str = "shutdown halt poweroff reboot";

/// How many words a target has after the program.
const MAX_TARGET_WORDS: usize = 8;

pub(in crate::programs) struct CommandLine<'a> {
    pub(in crate::programs) program: &'a str,
    pub(in crate::programs) args: Args<'a>,
    words: &'a [String],
    operands: Vec<Operand>,
}

struct Operand {
    /// In lower case.
    text: String,
    may_be_value: bool,
    is_likely_value: bool,
    /// As in `cargo +nightly` and `wp @production`. No row names it.
    is_selector: bool,
}

/// Which readings of the command line must fit.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Readings {
    Any,
    All,
}

impl<'a> CommandLine<'a> {
    pub(super) fn new(program: &'a str, words: &'a [String], args: Args<'a>, has_verbs_first: bool) -> Self {
        let mut follows_verb = false;
        let operand = |(position, text): (usize, &&str)| {
            let option = args.option_before(position);
            let is_likely_value = has_verbs_first && follows_verb && matches!(option, Some(Name::Long(_)));
            let is_selector = position == 0 && text.starts_with(['+', '@']);
            let may_be_value = option.is_some() || is_selector;
            follows_verb |= !may_be_value;
            Operand { text: text.to_ascii_lowercase(), may_be_value, is_likely_value, is_selector }
        };
        let operands = args.operands.iter().enumerate().map(operand).collect();
        Self { program, args, words, operands }
    }

    /// Whether it may fit `pattern`, which is a row without its programs.
    pub(in crate::programs) fn fits(&self, pattern: &str) -> bool {
        self.takes(pattern).is_some()
    }

    /// Whether it fits `pattern` however its options are read.
    pub(in crate::programs) fn surely_fits(&self, pattern: &str) -> bool {
        self.surely_takes(pattern).is_some()
    }

    /// Whether it only says what it would do, or how the program is used.
    pub(in crate::programs) fn is_rehearsal(&self) -> bool {
        let own = || self.words.iter().take_while(|word| *word != "--");
        self.has(DRY_RUNS, Readings::All)
            || self.args.has("--help")
            || own().any(|word| is_one_of(word, "-help -dry-run"))
            || (own().last().is_some_and(|word| word == "-h") && !is_one_of(self.program, HALTING))
            || matches!(self.words, [only] if is_one_of(only, "--version -V"))
            || self.surely_fits("help")
            // Clients whose verbs are an API's actions: `tccli cvm TerminateInstances help`.
            || matches!(self.words, [.., action, last] if last == "help" && action.starts_with(char::is_uppercase))
    }

    /// What the command is aimed at, for the record and for "always allow".
    pub(in crate::programs) fn target(&self) -> String {
        let own = self.words.iter().map(String::as_str).take_while(|word| *word != "--");
        let named = own.filter(|word| !is_option(word)).take(MAX_TARGET_WORDS);
        [self.program].into_iter().chain(named).collect::<Vec<_>>().join(" ")
    }

    /// How many operands `pattern` takes up, if any reading fits it.
    pub(super) fn takes(&self, pattern: &str) -> Option<usize> {
        self.fit(pattern, Readings::Any)
    }

    /// The same, if every reading fits it.
    pub(super) fn surely_takes(&self, pattern: &str) -> Option<usize> {
        self.fit(pattern, Readings::All)
    }

    fn fit(&self, pattern: &str, readings: Readings) -> Option<usize> {
        // Where the next operand may be, in order. All readings advance together, in linear time.
        let mut positions = vec![0];
        let mut may_skip = false;
        for term in pattern.split_ascii_whitespace() {
            if term == ".." {
                may_skip = true;
            } else if let Some(option) = term.strip_prefix('!') {
                let opposite = if readings == Readings::Any { Readings::All } else { Readings::Any };
                (!self.has(option, opposite)).then_some(())?;
            } else if term.starts_with('-') {
                self.has(term, readings).then_some(())?;
            } else {
                positions = self.advance(&positions, term, std::mem::take(&mut may_skip), readings);
                positions.first()?;
            }
        }
        positions.first().copied()
    }

    /// The position after each operand that fits `term` and can be reached from one of `positions`.
    fn advance(&self, positions: &[usize], term: &str, may_skip: bool, readings: Readings) -> Vec<usize> {
        let (mut ends, mut is_reached) = (Vec::new(), false);
        for (position, operand) in self.operands.iter().enumerate() {
            is_reached |= positions.binary_search(&position).is_ok();
            let may_count = match readings {
                Readings::Any => !(may_skip && operand.is_likely_value),
                Readings::All => !operand.may_be_value,
            };
            if is_reached && may_count && is_choice(&operand.text, term) {
                ends.push(position + 1);
            }
            is_reached &=
                may_skip || operand.is_selector || (operand.may_be_value && readings == Readings::Any);
        }
        ends
    }

    /// `term` is `--force|-f`, or `--output|-o=json|yaml`.
    fn has(&self, term: &str, readings: Readings) -> bool {
        let (names, values) =
            term.split_once('=').map_or((term, None), |(names, values)| (names, Some(values)));
        let counts = |flag: &Flag<'_>| {
            let value = flag.likely_value().map(str::to_ascii_lowercase);
            let may_be_off = flag.value.is_some_and(|value| Hole::any_in(value) || is_one_of(value, "0 no"));
            match values {
                Some(values) => value.is_some_and(|value| is_choice(&value, values)),
                None if readings == Readings::All && may_be_off => false,
                None => !value.is_some_and(|value| is_one_of(&value, "false none")),
            }
        };
        self.args.flags().iter().any(|flag| names.split('|').any(|name| flag.name.fits(name)) && counts(flag))
    }
}
