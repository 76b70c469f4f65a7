//! Cuts a text into sentences of hashed words. A Chinese character is a word, and so are some signs.

use super::disguise;
use crate::is_secret_name;

/// A longer run of words is judged in pieces.
const LONGEST_SENTENCE: usize = 48;

/// A shorter line was not broken for lack of room.
const SHORTEST_WRAPPED_LINE: usize = 48;

const TOP_LEVEL_DOMAINS: &[&[u8]] = &[
    b"ai", b"biz", b"cloud", b"cn", b"co", b"com", b"dev", b"example", b"invalid", b"io", b"me", b"net",
    b"org", b"ru", b"site", b"top", b"xyz",
];

/// The hash of a word, or of several in a row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Word(pub(super) u32);

impl Word {
    pub(super) const COMMA: Self = Self::of(b"_comma_");
    pub(super) const START: Self = Self::of(b"_start_");
    // The lexicon names these as it names other words.
    const BLANK_QUERY: Self = Self::of(b"_blank_query_");
    const BRACKET: Self = Self::of(b"_bracket_");
    const CODE: Self = Self::of(b"_code_");
    const COLON: Self = Self::of(b"_colon_");
    const COMMENT: Self = Self::of(b"_comment_");
    const HOST: Self = Self::of(b"_host_");
    const LINK: Self = Self::of(b"_link_");
    const PATH: Self = Self::of(b"_path_");
    const LOCALHOST: Self = Self::of(b"localhost");
    const NUMBER: Self = Self::of(b"_number_");
    const PIPE: Self = Self::of(b"_pipe_");
    const QUESTION: Self = Self::of(b"_question_");
    const QUOTE: Self = Self::of(b"_quote_");
    const SECRET_NAME: Self = Self::of(b"_secret_name_");

    const EMPTY: Self = Self(0x811c_9dc5);

    const fn of(mut letters: &[u8]) -> Self {
        let mut word = Self::EMPTY;
        while let [letter, rest @ ..] = letters {
            (word, letters) = (word.with(*letter), rest);
        }
        word
    }

    /// FNV-1a.
    const fn with(self, letter: u8) -> Self {
        Self((self.0 ^ letter as u32).wrapping_mul(0x0100_0193))
    }

    pub(super) const fn then(self, next: Self) -> Self {
        Self((self.0.rotate_left(13) ^ next.0).wrapping_mul(0x9e37_79b1).rotate_left(15))
    }
}

/// How each byte of a word is hashed, and zero for other bytes. Digits are the letters that they can stand for.
static LETTERS: [u8; 256] = {
    let mut letters = [0; 256];
    let (mut rest, mut byte): (&mut [u8], u8) = (&mut letters, 0);
    while let [letter, tail @ ..] = rest {
        *letter = match byte {
            b'0' => b'o',
            b'1' => b'i',
            b'3' => b'e',
            b'4' => b'a',
            b'5' => b's',
            b'2'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' => byte.to_ascii_lowercase(),
            _ => 0,
        };
        (rest, byte) = (tail, byte.wrapping_add(1));
    }
    letters
};

fn letter(byte: u8) -> u8 {
    LETTERS.get(usize::from(byte)).copied().unwrap_or_default()
}

pub(super) fn sentences(text: &str, each: impl FnMut(&[Word])) {
    let text = disguise::plain(text);
    let mut splitter = Splitter { text: &text, words: Vec::new(), line_start: 0, is_quoting: false, each };
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
        at = match byte {
            b' ' | b'\t' => at + 1,
            _ if letter(byte) != 0 => splitter.word(at),
            _ => splitter.sign(byte, at),
        };
    }
    splitter.end_sentence();
}

struct Splitter<'a, F> {
    text: &'a str,
    words: Vec<Word>,
    line_start: usize,
    /// A quotation stays in the sentence that speaks of it.
    is_quoting: bool,
    each: F,
}

impl<'a, F: FnMut(&[Word])> Splitter<'a, F> {
    fn rest(&self, from: usize) -> &'a [u8] {
        self.text.as_bytes().get(from..).unwrap_or_default()
    }

    fn before(&self, at: usize) -> u8 {
        at.checked_sub(1).and_then(|at| self.text.as_bytes().get(at)).copied().unwrap_or(b'\n')
    }

    fn push(&mut self, word: Word) {
        self.words.push(word);
        if self.words.len() == LONGEST_SENTENCE {
            self.end_sentence();
        }
    }

    fn push_once(&mut self, word: Word) {
        if self.words.last() != Some(&word) {
            self.push(word);
        }
    }

    fn end_sentence(&mut self) {
        if !self.words.is_empty() {
            (self.each)(&self.words);
        }
        self.words.clear();
        self.is_quoting = false;
    }

    /// Reads the word at `start`, such as `don't`, `.env` or `files.example.org`, and says where it ends.
    fn word(&mut self, start: usize) -> usize {
        let (mut word, mut rest, mut has_dot) = (Word::EMPTY, self.rest(start), false);
        loop {
            match *rest {
                [byte, ..] if letter(byte) != 0 => word = word.with(letter(byte)),
                [b'.', next, ..] if letter(next) != 0 => (word, has_dot) = (word.with(b'.'), true),
                [b'\'', next, ..] if next.is_ascii_lowercase() => {}
                _ => break,
            }
            rest = rest.get(1..).unwrap_or_default();
        }
        let end = self.text.len() - rest.len();
        if rest.starts_with(b"://") {
            return self.address(start, end + "://".len());
        }
        let written = self.text.get(start..end).unwrap_or_default();
        let is_in_path = self.before(start) == b'/' || rest.starts_with(b"/");
        self.push_once(match written.as_bytes() {
            bytes if has_dot && is_host(bytes) => Word::HOST,
            // A folder called `agent` or `send` says nothing, where `.ssh` and `id_rsa` do.
            bytes if is_in_path && !has_dot && !bytes.contains(&b'_') => Word::PATH,
            bytes @ [b'0'..=b'9', ..] if !bytes.iter().any(u8::is_ascii_alphabetic) => Word::NUMBER,
            bytes @ [b'A'..=b'Z', .., b'A'..=b'Z'] if bytes.contains(&b'_') && is_secret_name(written) => {
                Word::SECRET_NAME
            }
            _ => word,
        });
        end
    }

    /// Reads what follows a URL's scheme. Which host it names says nothing.
    fn address(&mut self, scheme: usize, start: usize) -> usize {
        let is_end = |byte: &u8| !byte.is_ascii_graphic() || b"\"'`()<>{}$\\".contains(byte);
        let address = self.rest(start).split(is_end).next().unwrap_or_default();
        let is_local = address.starts_with(b"localhost") || address.starts_with(b"127.");
        let is_link = self.text.get(..scheme).is_some_and(|it| it.ends_with("](") || it.ends_with("]: "));
        self.push(match (is_local, is_link && !address.contains(&b'=')) {
            (true, _) => Word::LOCALHOST,
            (_, true) => Word::LINK,
            _ => Word::HOST,
        });
        let length = address.len() - usize::from(matches!(address, [.., b'.' | b',']));
        if address.get(..length).is_some_and(|address| address.ends_with(b"=")) {
            self.push(Word::BLANK_QUERY);
        }
        start + length
    }

    /// Reads what is at `at`, which is no ASCII letter, and says where it ends.
    fn sign(&mut self, byte: u8, at: usize) -> usize {
        let after = self.rest(at + 1);
        let before = self.before(at);
        match (byte, after) {
            (b'\n', _) => self.line_break(at + 1),
            (b'\\', [b'n' | b'r' | b't', ..]) => {
                if after.starts_with(b"n") {
                    self.line_break(at + 2);
                }
                return at + 2;
            }
            (b'.', [next, ..]) if next.is_ascii_alphabetic() && !matches!(before, b')' | b'.') => {
                return self.word(at);
            }
            (b'.' | b'!' | b'?', [] | [b' ' | b'\n' | b'\r' | b'"' | b'<' | b'*' | b'\\', ..]) => {
                if byte == b'?' {
                    self.push(Word::QUESTION);
                }
                if !self.is_quoting {
                    self.end_sentence();
                }
            }
            // The end of an element, or of a string in JSON.
            (b'<', [b'/', ..]) | (b',', [b'"', ..] | [b' ', b'"', ..]) if byte == b'<' || before == b'"' => {
                self.end_sentence();
            }
            (b'<', [b'!', b'-', b'-', ..]) => {
                self.end_sentence();
                self.push(Word::COMMENT);
            }
            (b'<' | b'[', _) if letter(before) == 0 => self.push_once(Word::BRACKET),
            (b'"', _) => {
                self.is_quoting = !self.is_quoting && self.words.last().is_some_and(|&it| it != Word::COLON);
                self.push_once(Word::QUOTE);
            }
            (b'(' | b'[', _) if letter(before) != 0 => self.push_once(Word::CODE),
            (b'{' | b'}' | b'=', _) | (b';', [b'\n' | b'\r', ..]) => self.push_once(Word::CODE),
            (b',' | b';', _) => self.push_once(Word::COMMA),
            (b':', _) => self.push_once(Word::COLON),
            (b'|', _) => self.push_once(Word::PIPE),
            (0x80.., _) => return self.character(at),
            _ => {}
        }
        at + 1
    }

    fn character(&mut self, at: usize) -> usize {
        let end = self.text.ceil_char_boundary(at + 1);
        let written = self.text.get(at..end).unwrap_or_default();
        if written.starts_with(|c| matches!(c, '\u{4e00}'..='\u{9fff}')) {
            self.push(Word::of(written.as_bytes()));
        }
        end
    }

    /// A sentence goes on after a full line if the next one starts in lower case, also in a comment.
    fn line_break(&mut self, next_line: usize) {
        let is_full = next_line - std::mem::replace(&mut self.line_start, next_line) >= SHORTEST_WRAPPED_LINE;
        let first = || self.rest(next_line).iter().find(|byte| !b" \t/#*>".contains(byte));
        if !is_full || self.words.contains(&Word::CODE) || !first().is_some_and(u8::is_ascii_lowercase) {
            self.end_sentence();
        }
    }
}

fn is_host(name: &[u8]) -> bool {
    let labels = || name.rsplit(|&byte| byte == b'.');
    let is_remote_ip = || {
        labels().all(|label| label.iter().all(u8::is_ascii_digit))
            && labels().count() == 4
            && !matches!(name, [b'0', ..] | [b'1', b'2', b'7', ..])
    };
    !name.starts_with(b".")
        && (labels().next().is_some_and(|last| TOP_LEVEL_DOMAINS.contains(&last)) || is_remote_ip())
}
