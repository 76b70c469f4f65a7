//! Finds the secrets in a text, by their shape or as the project's own, and masks them.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use kingsentry_judge::mask_for;
use kingsentry_scan::find_secrets;

use super::files;
use super::values::SecretValue;
use crate::Home;

/// For the model, beside a result with a mask in it.
pub(super) const NOTICE: &str = "[ClawSentry] Secrets in this result are masked. Files and programs still have \
    the real values, so never write a mask into a file.";

pub(super) struct Masker {
    values: Vec<SecretValue>,
    /// What has been masked so far.
    names: BTreeSet<String>,
}

impl Masker {
    pub(super) fn new(home: &Home, project: &Path) -> Self {
        Self { values: files::secret_values(home, project), names: BTreeSet::new() }
    }

    /// Whether `text` holds a value from the project's secret files.
    pub(super) fn finds_value_in(&self, text: &str) -> bool {
        self.values.iter().any(|value| value.places_in(text).next().is_some())
    }

    /// For what a person wrote, where a longer word that starts alike is another word. A program may print anything next.
    pub(super) fn finds_whole_value_in(&self, text: &str) -> bool {
        let mut places = self.values.iter().flat_map(|value| value.places_in(text));
        places.any(|place| !text.as_bytes().get(place.end).is_some_and(u8::is_ascii_alphanumeric))
    }

    /// `None` if `text` holds no secret.
    pub(super) fn mask(&mut self, text: &str) -> Option<String> {
        let own =
            self.values.iter().flat_map(|value| value.places_in(text).map(|range| (range, value.name())));
        let shaped = find_secrets(text).into_iter().map(|secret| (secret.range, secret.kind));
        let mut found: Vec<(Range<usize>, &str)> = own.chain(shaped).collect();
        found.first()?;
        // The sort is stable, so of two in one place the project's own name is used.
        found.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));

        let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
        for (range, name) in found {
            // One that overlaps the last goes under the same mask.
            if let Some(kept) = text.get(done..range.start) {
                masked.extend([kept, &mask_for(name)]);
                self.names.insert(name.to_owned());
            }
            done = done.max(range.end);
        }
        masked.push_str(text.get(done..).unwrap_or_default());
        Some(masked)
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.names.iter().cloned().collect()
    }
}
