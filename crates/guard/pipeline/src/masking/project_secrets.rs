//! The values in a project's secret files, and where a text has them.

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fmt, mem};

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};
use kingsentry_journal::MAX_TEXT_BYTES;
use memchr::memmem;

use super::files;
use super::found::{Found, merged, with_masks};
use super::values::SecretValue;
use crate::Home;

/// Up to this many values, a search for each is as quick as one for all.
const FEW_VALUES: usize = 4;
/// Starting a search for one value takes as long as reading this much.
const START_BYTES: usize = 16 << 10;
/// Building an automaton takes as long as searching this much for each of its values.
const BUILD_BYTES: usize = 512 << 10;
/// What ends a text that the judge has shortened.
const ELLIPSIS: char = '…';
/// Less of a value than this tells little, and stands before an ellipsis by chance.
const MIN_CUT_BYTES: usize = 4;

/// The secrets that only the project's own files, such as `.env`, give away. They are stored nowhere.
#[derive(Default)]
pub struct ProjectSecrets {
    /// In the order of their heads.
    values: Vec<SecretValue>,
    /// What the searches have cost so far, in bytes.
    spent: AtomicUsize,
    /// Finds the heads of all values in one pass.
    automaton: OnceLock<Option<AhoCorasick>>,
}

impl ProjectSecrets {
    /// Looks through `project` for its secret files. Changes nothing.
    pub fn read(home: &Home, project: &Path) -> Self {
        Self::of(files::values_of(&files::search(home.user(), project)))
    }

    /// As [`Self::read`], for a hook: it keeps the list of the files for the next one.
    pub(crate) fn read_listed(home: &Home, project: &Path) -> Self {
        Self::of(files::values_of(&files::listed(home, project)))
    }

    pub(super) fn of(mut values: Vec<SecretValue>) -> Self {
        values.sort_by(|one, other| one.head().cmp(other.head()));
        Self { values, ..Self::default() }
    }

    /// In a program's output. They come in order, and do not overlap.
    pub fn in_output(&self, text: &str) -> Vec<Found<'_>> {
        merged(self.find(text, |value, start| value.stands_alone(text, start)))
    }

    /// In what a person wrote, where a longer word that starts alike is another word. A program may
    /// print anything next.
    pub fn in_prompt(&self, text: &str) -> Vec<Found<'_>> {
        let mut found = self.in_output(text);
        found.retain(|it| !text.as_bytes().get(it.range.end).is_some_and(u8::is_ascii_alphanumeric));
        found
    }

    /// For a text that is to be stored or shown. No program needs it whole, so a value is masked
    /// inside a word too, as in `-pVALUE`.
    pub fn mask(&self, text: &mut String) {
        let mut found = self.find(text, |_, _| true);
        found.extend(self.cut_short(text));
        if !found.is_empty() {
            *text = String::from_utf8_lossy(&with_masks(text.as_bytes(), &merged(found))).into_owned();
        }
    }

    /// As [`Self::mask`].
    pub fn masked(&self, text: impl Into<String>) -> String {
        let mut text = text.into();
        self.mask(&mut text);
        text
    }

    pub(crate) fn are_in(&self, text: &str) -> bool {
        !self.find(text, |_, _| true).is_empty()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    fn find(&self, text: &str, is_wanted: impl Fn(&SecretValue, usize) -> bool) -> Vec<Found<'_>> {
        let (text, mut found) = (text.as_bytes(), Vec::new());
        let Some(automaton) = self.automaton_for(text) else {
            for value in self.values.iter().filter(|value| value.bytes().len() <= text.len()) {
                let starts = memmem::find_iter(text, value.bytes()).filter(|start| is_wanted(value, *start));
                found.extend(starts.map(|start| value.at(start)));
            }
            return found;
        };
        let mut from = 0;
        while let Some(head) = automaton.find(Input::new(text).range(from..)) {
            let (start, rest) = (head.start(), text.get(head.start()..).unwrap_or_default());
            let alike = self.values.iter().skip(head.pattern().as_usize());
            let alike = alike.take_while(|value| value.bytes().get(..head.len()) == rest.get(..head.len()));
            let whole = alike.filter(|value| rest.starts_with(value.bytes()) && is_wanted(value, start));
            found.extend(whole.map(|value| value.at(start)));
            from = start + 1;
        }
        found
    }

    /// It is built once the searches without it have cost as much, which in most hooks is never.
    fn automaton_for(&self, text: &[u8]) -> Option<&AhoCorasick> {
        let cost = START_BYTES + text.len();
        let pays = || self.spent.fetch_add(cost, Ordering::Relaxed) + cost > BUILD_BYTES;
        (self.values.len() > FEW_VALUES && (self.automaton.get().is_some() || pays())).then_some(())?;
        let build = || {
            let mut builder = AhoCorasick::builder();
            builder.kind(Some(AhoCorasickKind::DFA)).match_kind(MatchKind::LeftmostFirst);
            builder.build(self.values.iter().map(SecretValue::head)).ok()
        };
        self.automaton.get_or_init(build).as_ref()
    }

    /// The starts of values whose ends the judge has cut off. It makes no long texts.
    fn cut_short(&self, text: &str) -> Vec<Found<'_>> {
        let text = text.split_at(text.floor_char_boundary(2 * MAX_TEXT_BYTES)).0;
        let (mut found, mut from) = (Vec::new(), 0);
        for (end, _) in text.match_indices(ELLIPSIS) {
            let before = text.as_bytes().get(mem::replace(&mut from, end)..end).unwrap_or_default();
            found.extend(self.values.iter().filter_map(|value| {
                let lengths = (MIN_CUT_BYTES..=value.bytes().len().min(before.len())).rev();
                let mut starts = lengths.filter_map(|length| value.bytes().get(..length));
                let start = starts.find(|start| before.ends_with(start))?;
                Some(Found { range: end - start.len()..end, name: value.name() })
            }));
        }
        found
    }
}

impl fmt::Debug for ProjectSecrets {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.values.iter().map(SecretValue::name)).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::super::values::values_in;
    use super::*;

    fn secrets(settings: &str) -> ProjectSecrets {
        ProjectSecrets::of(values_in(".env", settings, []))
    }

    #[test]
    fn a_plain_word_counts_in_output_only_by_itself() {
        let secrets = secrets("PASSWORD=marlin");
        assert_eq!(secrets.in_output("marlins, marlin"), [Found { range: 9..15, name: "PASSWORD" }]);
    }

    #[test]
    fn a_value_is_masked_as_a_shell_spells_it_and_when_it_is_cut_short() {
        let secrets = secrets("PASSWORD=\"it's $5 now\"\nSECRET=marlinspike");
        for (text, expected) in [
            (r"a 'it'\''s $5 now' b", "a '#PASSWORD]' b"),
            (r#"a "it's \$5 now" b"#, r##"a "#PASSWORD]" b"##),
            (r"a it\'s\ \$5\ now b", "a #PASSWORD] b"),
            ("login -pmarlinspike", "login -p#SECRET]"),
            ("`mar…` and `a marlinsp…` and marlin", "`mar…` and `a #SECRET]…` and marlin"),
        ] {
            assert_eq!(secrets.masked(text).replace("[withheld-by-clawsentry:", "#"), expected);
        }
    }

    #[test]
    fn one_pass_finds_what_a_search_for_each_value_does() {
        let secrets = secrets(
            "A_SECRET=marlin\nB_SECRET=marlinspike\nC_SECRET=marlin-42\nD_SECRET=spike-and-rope\nE_SECRET=芝麻开门",
        );
        let text = "marlins marlinspike-and-rope, marlin-4 marlin-42 芝麻 芝麻开门 marlin";
        let each = secrets.in_output(text);
        assert!(secrets.automaton.get().is_none());
        let names: Vec<_> = each.iter().map(|found| found.name).collect();
        assert_eq!(names, ["B_SECRET", "A_SECRET", "C_SECRET", "E_SECRET", "A_SECRET"]);

        assert_eq!(secrets.in_output(&" ".repeat(BUILD_BYTES)), []);
        assert!(secrets.automaton.get().is_some_and(Option::is_some));
        assert_eq!(secrets.in_output(text), each);
    }
}
