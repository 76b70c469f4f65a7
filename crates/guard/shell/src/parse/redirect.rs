//! Redirections and heredocs.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Parser;
use crate::error::Result;
use crate::syntax::{Part, Redirect, Target, Word};

const OPERATORS: [&str; 12] = ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"];

pub(super) struct PendingHeredoc {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
    body: Rc<OnceCell<Word>>,
}

impl Parser<'_> {
    pub(super) fn redirect(&mut self) -> Result<Option<Redirect>> {
        let before = self.rest;
        let number = self.take_while(|character| character.is_ascii_digit());
        let is_word = self.at_process_substitution()
            || self.number_range().is_some()
            || (!number.is_empty() && self.rest.starts_with('&'));
        let Some(operator) = OPERATORS.into_iter().find(|operator| !is_word && self.eat(operator)) else {
            self.rest = before;
            return Ok(None);
        };
        // Zsh has more ways to say that a file may be overwritten, and `>>&` for `&>>`.
        if self.is_zsh() && operator.contains('>') {
            _ = operator == ">>" && self.eat("&");
            _ = self.eat("!") || self.eat("|");
        }
        self.skip_blanks();
        if !self.at_word() {
            return self.expected("a word after the redirection");
        }
        let written = self.rest;
        let word = self.word()?;
        let target = match operator {
            "<<" | "<<-" => {
                self.heredoc(written.strip_suffix(self.rest).unwrap_or_default(), &word, operator == "<<-")
            }
            "<<<" => Target::HereString(word),
            "<" => Target::Read(word),
            "<>" => Target::ReadWrite(word),
            "<&" | ">&" => Target::Duplicate(word),
            _ => Target::Write { path: word, append: operator.ends_with(">>") },
        };
        let descriptor = number.parse().unwrap_or(u32::from(!operator.starts_with('<')));
        Ok(Some(Redirect { descriptor, target }))
    }

    fn heredoc(&mut self, written: &str, word: &Word, strips_tabs: bool) -> Target {
        let written = written.replace("\\\n", "");
        let is_quote = |character| matches!(character, '\'' | '"' | '\\');
        let body = Rc::default();
        self.heredocs.push(PendingHeredoc {
            // Bash expands nothing in a delimiter, so one that holds a `$` is taken as written.
            delimiter: unquoted(word).unwrap_or_else(|| written.replace(is_quote, "")),
            expands: !written.contains(is_quote),
            strips_tabs,
            body: Rc::clone(&body),
        });
        Target::HereDocument(body)
    }

    pub(super) fn read_heredocs(&mut self) -> Result<()> {
        for heredoc in std::mem::take(&mut self.heredocs) {
            let text = self.heredoc_text(&heredoc);
            let word = if heredoc.expands { self.expanding_text(&text)? } else { vec![Part::Quoted(text)] };
            heredoc.body.get_or_init(|| word);
        }
        Ok(())
    }

    /// Like bash, takes the end of the text for a missing delimiter.
    fn heredoc_text(&mut self, heredoc: &PendingHeredoc) -> String {
        let mut text = String::new();
        while !self.rest.is_empty() {
            if heredoc.strips_tabs {
                self.take_while(|character| character == '\t');
            }
            // Inside `$(…)`, bash also takes a delimiter that has the closing bracket on its line.
            if self.depth > 0
                && self.rest.strip_prefix(&heredoc.delimiter).is_some_and(|rest| rest.starts_with(')'))
            {
                self.eat(&heredoc.delimiter);
                break;
            }
            let start = text.len();
            self.push_line(&mut text, heredoc.expands);
            if text.get(start..) == Some(&heredoc.delimiter) {
                text.truncate(start);
                break;
            }
            text.push('\n');
        }
        text
    }

    fn push_line(&mut self, text: &mut String, joins_continued: bool) {
        loop {
            let line = self.take_while(|character| character != '\n');
            text.push_str(line);
            let backslashes = line.len() - line.trim_end_matches('\\').len();
            if !self.eat("\n") || !joins_continued || backslashes.is_multiple_of(2) {
                return;
            }
            text.pop();
        }
    }
}

fn unquoted(word: &[Part]) -> Option<String> {
    word.iter()
        .map(|part| match part {
            Part::Bare(text) | Part::Quoted(text) => Some(text.clone()),
            Part::DoubleQuoted(inner) => unquoted(inner),
            _ => None,
        })
        .collect()
}
