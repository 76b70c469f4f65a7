//! Masks the secrets in text that arrives in pieces, where a key may be cut anywhere.

use std::mem;

use kingsentry_scan::find_secrets;

const MASK: &str = "[redacted]";
/// Room for a private key, whose lines are only known for secret by its first.
const CONTEXT_BYTES: usize = 8 << 10;

#[derive(Debug, Default)]
pub(super) struct MaskedStream {
    /// The end of what has been let out, as it was before masking.
    context: String,
    /// The last word, which may be the start of a key.
    held: String,
}

impl MaskedStream {
    /// Returns what may be shown now.
    pub(super) fn push(&mut self, piece: &str) -> String {
        let whole = piece.trim_end_matches(|character: char| character.is_ascii_graphic());
        self.held.push_str(whole);
        let ready = if whole.is_empty() { String::new() } else { self.flush() };
        self.held.extend(piece.get(whole.len()..));
        ready
    }

    /// Returns what was held back.
    pub(super) fn flush(&mut self) -> String {
        if self.held.is_empty() {
            return String::new();
        }
        let (mut shown, mut from) = (String::new(), self.context.len());
        self.context.push_str(&mem::take(&mut self.held));
        for secret in find_secrets(&self.context) {
            if secret.range.end > from {
                // A secret that began earlier gets no second mask.
                shown.extend(
                    self.context.get(from..secret.range.start).into_iter().flat_map(|text| [text, MASK]),
                );
                from = secret.range.end;
            }
        }
        shown.extend(self.context.get(from..));
        self.context
            .drain(..self.context.floor_char_boundary(self.context.len().saturating_sub(CONTEXT_BYTES)));
        shown
    }
}

#[cfg(test)]
mod tests {
    use kingsentry_testkit::with_secrets;

    use super::*;

    fn in_pieces(text: &str, length: usize) -> String {
        let (mut stream, characters) = (MaskedStream::default(), text.chars().collect::<Vec<_>>());
        let pieces = characters.chunks(length).map(|piece| stream.push(&piece.iter().collect::<String>()));
        pieces.collect::<String>() + &stream.flush()
    }

    #[test]
    fn a_key_is_masked_wherever_it_is_cut_and_other_text_is_whole() {
        let text =
            with_secrets("令牌是ghp_{RANDOM36}。Authorization: Bearer {RANDOM40}\n{PRIVATE_KEY}\nDone.");
        let secrets: Vec<_> =
            find_secrets(&text).into_iter().map(|secret| text.get(secret.range).unwrap()).collect();
        assert_eq!(secrets.len(), 3);
        for length in [1, 3, 7, 50, 1000] {
            let shown = in_pieces(&text, length);
            let mut parts = secrets.iter().flat_map(|secret| secret.lines()).filter(|line| line.len() > 35);
            assert!(parts.all(|part| !shown.contains(part)), "{shown}");
            assert!(shown.starts_with("令牌是[redacted]。") && shown.ends_with("\nDone."), "{shown}");
            assert_eq!(in_pieces("你好, plain  text.\n", length), "你好, plain  text.\n");
        }
    }
}
