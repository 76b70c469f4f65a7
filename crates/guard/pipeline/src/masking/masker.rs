//! Finds the secrets in what the model is to get, by their shape or as the project's own, and masks them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use kingsentry_scan::find_secrets;

use super::ProjectSecrets;
use super::found::{Found, merged, with_masks};
use super::values::MIN_LENGTH;

/// For the model, beside a result with a mask in it.
pub(super) const NOTICE: &str = "[ClawSentry] Secrets in this result are masked. Files and programs still have \
    the real values, so never write a mask into a file.";

pub(super) struct Masker {
    secrets: Arc<ProjectSecrets>,
    /// What has been masked so far.
    names: BTreeSet<String>,
}

impl Masker {
    pub(super) fn new(secrets: impl Into<Arc<ProjectSecrets>>) -> Self {
        Self { secrets: secrets.into(), names: BTreeSet::new() }
    }

    /// `None` if `text` holds no secret.
    pub(super) fn mask(&mut self, text: &str) -> Option<String> {
        let masked = self.mask_through(text.as_bytes(), text, |range| range)?;
        Some(String::from_utf8_lossy(&masked).into_owned())
    }

    /// As [`Self::mask`]. Bytes that are not text stay as they are.
    pub(super) fn mask_bytes(&mut self, bytes: &[u8]) -> Option<Vec<u8>> {
        if let Ok(text) = str::from_utf8(bytes) {
            return self.mask_through(bytes, text, |range| range);
        }
        // Binary data has a run of text every few bytes, and a search is slow to start. So the runs
        // that could hold a secret are searched together, each as a line.
        let (mut lines, mut starts, mut position) = (String::new(), Vec::new(), 0);
        for chunk in bytes.utf8_chunks() {
            if chunk.valid().len() >= MIN_LENGTH {
                starts.push((lines.len(), position));
                lines.extend([chunk.valid(), "\n"]);
            }
            position += chunk.valid().len() + chunk.invalid().len();
        }
        let in_bytes = |offset: usize| {
            let run = starts.partition_point(|(in_lines, _)| *in_lines <= offset).saturating_sub(1);
            starts.get(run).map_or(offset, |(in_lines, in_bytes)| in_bytes + offset - in_lines)
        };
        self.mask_through(bytes, &lines, |range| in_bytes(range.start)..in_bytes(range.end))
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.names.iter().cloned().collect()
    }

    /// Searches `text`, and masks the places in `bytes` that `locate` gives for what it finds.
    fn mask_through(
        &mut self,
        bytes: &[u8],
        text: &str,
        locate: impl Fn(Range<usize>) -> Range<usize>,
    ) -> Option<Vec<u8>> {
        let shaped = find_secrets(text).into_iter().map(|it| Found { range: it.range, name: it.kind });
        let found = self.secrets.in_output(text).into_iter().chain(shaped);
        let found = merged(found.map(|it| Found { range: locate(it.range), ..it }).collect());
        self.names.extend(found.iter().map(|it| it.name.to_owned()));
        (!found.is_empty()).then(|| with_masks(bytes, &found))
    }
}

#[cfg(test)]
mod tests {
    use super::super::values::values_in;
    use super::*;

    #[test]
    fn secrets_are_masked_between_bytes_that_are_not_text() {
        let mut masker = Masker::new(ProjectSecrets::of(values_in(".env", "PASSWORD=marlin", [])));
        let around = |secret: &[u8]| {
            [b"\xffa\xe8\x80", secret, b"\xfe\xffcaf\xc3\xa9 mar\xfflin a ", secret, b" b\xff", secret]
                .concat()
        };
        assert_eq!(masker.mask_bytes(&around(b"marlin")), Some(around(b"[withheld-by-clawsentry:PASSWORD]")));
        assert_eq!(masker.mask_bytes(&around(b"turbot")), None);
    }
}
