//! Splits source text into tokens.

use super::strings::Quoted;
use crate::Language;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind<'a> {
    /// A name, keyword, operator or bracket.
    Word(&'a str),
    Number(&'a str),
    Text(Quoted<'a>),
    /// Text in backticks, which a shell runs.
    Command(Quoted<'a>),
    /// A regular expression and its flags.
    Pattern(&'a str, &'a str),
    /// The replacement of Perl's `s///e`, which is code.
    Replacement(&'a str),
    /// `%w[a b]` or `qw(a b)`.
    Words(&'a str),
    /// Perl's `<HANDLE>` or `<*.glob>`.
    Angle(&'a str),
    /// A string that never ends.
    Unclosed,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind<'a>,
    /// White space comes before it.
    pub(super) spaced: bool,
    /// It starts a line, in a place where the language cares.
    pub(super) starts_line: bool,
    pub(super) line: usize,
    /// For an opening bracket, the position of the token that closes it.
    pub(super) closer: Option<usize>,
}

/// Longest first.
const OPERATORS: [&str; 37] = [
    "===", "!==", "...", "**=", "||=", "&&=", "??=", "//=", "<=>", "?->", "==", "!=", "<=", ">=", "=>", "->",
    "::", "&&", "||", "??", "&.", "+=", "-=", "*=", "/=", ".=", "|=", "%=", "--", "=~", "!~", "**", "//",
    "<<", ">>", "++", "..",
];

pub(super) struct Lexer<'a> {
    pub(super) language: Language,
    pub(super) rest: &'a str,
    /// Where to go on at the end of this line, when here-documents follow it.
    pub(super) after_documents: Option<&'a str>,
    tokens: Vec<Token<'a>>,
    open_brackets: Vec<usize>,
    pub(super) is_unclosed: bool,
    line: usize,
    /// The text from the last token on, whose lines are not counted yet.
    uncounted: &'a str,
}

pub(super) fn tokens(language: Language, source: &str) -> Vec<Token<'_>> {
    let tokens = Vec::with_capacity(source.len() / 4);
    let mut lexer = Lexer {
        language,
        rest: source,
        after_documents: None,
        tokens,
        open_brackets: Vec::new(),
        is_unclosed: false,
        line: 1,
        uncounted: source,
    };
    while lexer.push_token() {}
    lexer.tokens
}

pub(super) fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub(super) fn is_name(word: &str) -> bool {
    word.starts_with(|first| is_name_part(first) || matches!(first, '$' | '@'))
        || word.strip_prefix('%').is_some_and(|rest| rest.starts_with(is_name_part))
}

impl<'a> Lexer<'a> {
    fn push_token(&mut self) -> bool {
        let before = self.rest.len();
        let starts_line = self.skip_blanks() && !self.language.has_sigils();
        let spaced = self.rest.len() != before;
        let Some(first) = self.rest.chars().next() else { return false };
        self.line += self.since(self.uncounted).matches('\n').count();
        self.uncounted = self.rest;
        let kind = self.quoted(first, spaced).unwrap_or_else(|| self.word(first));
        let kind = if self.is_unclosed { Kind::Unclosed } else { kind };
        let position = self.tokens.len();
        match kind {
            Kind::Word("__END__" | "__DATA__") => return false,
            Kind::Word("(" | "[" | "{") => self.open_brackets.push(position),
            Kind::Word(")" | "]" | "}") => {
                if let Some(opener) = self.open_brackets.pop().and_then(|at| self.tokens.get_mut(at)) {
                    opener.closer = Some(position);
                }
            }
            _ => {}
        }
        self.tokens.push(Token { kind, spaced, starts_line, line: self.line, closer: None });
        true
    }

    /// Skips white space and comments, and says whether a new line began.
    fn skip_blanks(&mut self) -> bool {
        let language = self.language;
        let mut new_line = false;
        loop {
            match self.rest.as_bytes() {
                [b' ' | b'\t' | b'\r', ..] => _ = self.take(1),
                [b'\\', b'\n', ..] => _ = self.take(2),
                [b'\n', ..] => {
                    self.take(1);
                    self.rest = self.after_documents.take().unwrap_or(self.rest);
                    new_line = true;
                    if language == Language::Ruby && self.rest.starts_with("=begin") {
                        self.take_until("\n=end");
                    } else if language == Language::Perl && starts_pod(self.rest) {
                        self.take_until("\n=cut");
                    }
                }
                [b'#', ..] => _ = self.take_while(|character| character != '\n'),
                [b'/', b'/', ..] if language == Language::Php => _ = self.take_while(|c| c != '\n'),
                [b'/', b'*', ..] if language == Language::Php => _ = self.take_until("*/"),
                [b'<', b'?', b'p', b'h', b'p', ..] if language == Language::Php => _ = self.take(5),
                [b'?', b'>', ..] if language == Language::Php => _ = self.take_until("<?php"),
                _ => return new_line,
            }
        }
    }

    fn word(&mut self, first: char) -> Kind<'a> {
        let start = self.rest;
        let second = start.chars().nth(1).unwrap_or(' ');
        if first.is_ascii_digit() {
            self.take_while(is_name_part);
            if matches!(self.rest.as_bytes(), [b'.', b'0'..=b'9', ..]) {
                self.take(1);
                self.take_while(is_name_part);
            }
            return Kind::Number(self.since(start));
        }
        let has_sigil = match first {
            '$' => true,
            '@' => self.language.has_bare_calls(),
            '%' => self.language == Language::Perl && second.is_alphabetic(),
            _ => false,
        };
        if has_sigil || is_name_part(first) {
            self.take(first.len_utf8());
            if first == '$' && self.language.has_bare_calls() && "#!@/\\,;&?'\"|.]<>^:~`+".contains(second) {
                self.take(1);
            }
            self.name_tail();
        } else {
            let may_be_longer = second.is_ascii_punctuation() && !"()[]{},;".contains(first);
            let operator = OPERATORS.iter().filter(|_| may_be_longer).find(|it| start.starts_with(**it));
            self.take(operator.map_or(first.len_utf8(), |operator| operator.len()));
        }
        Kind::Word(self.since(start))
    }

    fn name_tail(&mut self) {
        loop {
            self.take_while(is_name_part);
            match (self.language, self.rest.as_bytes()) {
                (Language::Perl, [b':', b':', ..]) => self.take(2),
                (Language::Php, [b'\\', ..]) => self.take(1),
                (Language::Ruby, [b'?' | b'!', next @ ..]) if !next.starts_with(b"=") => {
                    self.take(1);
                    return;
                }
                _ => return,
            };
        }
    }

    pub(super) fn previous_word(&self) -> &'a str {
        match self.tokens.last().map(|token| token.kind) {
            Some(Kind::Word(word)) => word,
            Some(_) => ")",
            None => ";",
        }
    }

    /// Whether a `/`, `%` or `<` here starts a value, and is not an operator.
    pub(super) fn expects_value(&self, spaced: bool) -> bool {
        match self.previous_word() {
            ")" | "]" | "}" | "++" => false,
            "return" | "case" | "if" | "unless" | "and" | "or" | "not" | "when" | "split" | "grep" => true,
            word if word.starts_with(is_name_part) => {
                let hugs_next = !matches!(self.rest.as_bytes(), [_, b' ' | b'=', ..]);
                self.language.has_bare_calls() && spaced && hugs_next
            }
            word => !is_name(word),
        }
    }

    pub(super) fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at_checked(bytes).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|character| !wanted(character)).unwrap_or(self.rest.len()))
    }

    /// Takes the text before `end`, and drops `end`.
    fn take_until(&mut self, end: &str) -> &'a str {
        let (taken, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }

    pub(super) fn since(&self, start: &'a str) -> &'a str {
        start.get(..start.len() - self.rest.len()).unwrap_or_default()
    }
}

/// Whether a line starts a stretch of Perl's documentation.
fn starts_pod(line: &str) -> bool {
    ["=pod", "=head", "=begin", "=over", "=item"].iter().any(|command| line.starts_with(command))
}
