//! Shell wildcard patterns: `*`, `?` and `[…]`, with `\` to quote.

use std::iter::Peekable;
use std::str::Chars;

use crate::limits::{COMPARISONS_PER_STEP, MAX_BRACKET_CHARS};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern(Vec<Token>);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Token {
    Literal(char),
    AnyOne,
    AnyRun,
    Set { negated: bool, members: Vec<Member> },
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Member {
    Range(char, char),
    Class(String),
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        let mut tokens = Vec::new();
        let mut characters = text.chars().peekable();
        while let Some(character) = characters.next() {
            tokens.push(match character {
                '*' if tokens.last() == Some(&Token::AnyRun) => continue,
                '*' => Token::AnyRun,
                '?' => Token::AnyOne,
                '\\' => Token::Literal(characters.next().unwrap_or('\\')),
                '[' => {
                    let mut ahead = characters.clone();
                    parse_set(&mut ahead).inspect(|_| characters = ahead).unwrap_or(Token::Literal('['))
                }
                other => Token::Literal(other),
            });
        }
        Self(tokens)
    }

    /// `text` as a pattern that matches only itself.
    pub fn escape(text: &str) -> String {
        let mut escaped = String::with_capacity(text.len());
        for character in text.chars() {
            if matches!(character, '*' | '?' | '[' | ']' | '\\' | '(' | '|' | ')' | '<' | '>') {
                escaped.push('\\');
            }
            escaped.push(character);
        }
        escaped
    }

    pub fn is_literal(&self) -> bool {
        self.0.iter().all(|token| matches!(token, Token::Literal(_)))
    }

    /// The one text that the pattern matches, if it has no wildcards.
    pub(crate) fn as_literal(&self) -> Option<String> {
        self.0
            .iter()
            .map(|token| if let Token::Literal(character) = token { Some(*character) } else { None })
            .collect()
    }

    pub(crate) fn starts_with_dot(&self) -> bool {
        self.0.first() == Some(&Token::Literal('.'))
    }

    /// The most characters that one match compares, in a text of `length`.
    pub(crate) fn comparisons(&self, length: usize) -> usize {
        let weight = |token: &Token| if let Token::Set { members, .. } = token { members.len() } else { 1 };
        let tries = if self.0.contains(&Token::AnyRun) { length + 1 } else { 1 };
        tries * self.0.iter().map(weight).sum::<usize>()
    }

    /// The most steps that matching `text` takes.
    pub(crate) fn cost(&self, text: &str) -> usize {
        self.comparisons(text.len()) / COMPARISONS_PER_STEP
    }

    pub fn matches(&self, text: &str) -> bool {
        let (mut tokens, mut characters) = (self.0.iter(), text.chars());
        // Only the latest `*` ever needs to take more, so there is no deeper backtracking.
        let mut retry = None;
        loop {
            match tokens.next() {
                Some(Token::AnyRun) => retry = Some((tokens.clone(), characters.clone())),
                Some(token) if characters.next().is_some_and(|character| token.accepts(character)) => {}
                None if characters.as_str().is_empty() => return true,
                _ => {
                    let Some((after_star, rest)) = &mut retry else { return false };
                    if rest.next().is_none() {
                        return false;
                    }
                    (tokens, characters) = (after_star.clone(), rest.clone());
                }
            }
        }
    }
}

impl Token {
    fn accepts(&self, character: char) -> bool {
        match self {
            Self::Literal(expected) => *expected == character,
            Self::AnyOne | Self::AnyRun => true,
            Self::Set { negated, members } => {
                members.iter().any(|member| member.holds(character)) != *negated
            }
        }
    }
}

impl Member {
    fn holds(&self, character: char) -> bool {
        match self {
            Self::Range(low, high) => (*low..=*high).contains(&character),
            Self::Class(name) => match name.as_str() {
                "alpha" => character.is_alphabetic(),
                "digit" => character.is_ascii_digit(),
                "alnum" => character.is_alphanumeric(),
                "upper" => character.is_uppercase(),
                "lower" => character.is_lowercase(),
                "space" | "blank" => character.is_whitespace(),
                "punct" => character.is_ascii_punctuation(),
                "xdigit" => character.is_ascii_hexdigit(),
                "cntrl" => character.is_control(),
                _ => !character.is_control(),
            },
        }
    }
}

/// Reads what follows a `[`. `None` if the bracket never closes.
fn parse_set(characters: &mut Peekable<Chars<'_>>) -> Option<Token> {
    let negated = characters.next_if(|&next| next == '!' || next == '^').is_some();
    let mut members = Vec::new();
    while members.len() < MAX_BRACKET_CHARS {
        let low = match characters.next()? {
            ']' if !members.is_empty() => return Some(Token::Set { negated, members }),
            '[' if characters.next_if_eq(&':').is_some() => {
                let name = std::iter::from_fn(|| characters.next_if(char::is_ascii_lowercase)).collect();
                characters.next_if_eq(&':').and_then(|_| characters.next_if_eq(&']'))?;
                members.push(Member::Class(name));
                continue;
            }
            '\\' => characters.next()?,
            other => other,
        };
        let mut ahead = characters.clone();
        let high = match (ahead.next(), ahead.next()) {
            (Some('-'), Some(high)) if high != ']' => {
                *characters = ahead;
                high
            }
            _ => low,
        };
        members.push(Member::Range(low, high));
    }
    None
}
