//! Turns words into the strings that a program would get, in bash's order: braces, tildes,
//! parameters and substitutions, splitting, wildcards.

mod brace;
mod fields;
mod glob;
mod operator;
mod parameter;
mod zsh_glob;
mod zsh_parameter;

use fields::{Field, Fields};
pub use glob::{GlobOptions, glob};

use crate::error::{Error, Result};
use crate::interpret::{Shell, State};
use crate::limits::{BYTES_PER_STEP, MAX_BRACKET_CHARS, MAX_FIELDS};
use crate::syntax::{Part, Word, is_name, is_name_char};
use crate::{Gap, Hole, Pattern};

/// How the text that is written in a word is treated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Quoting {
    Unquoted,
    /// The word of an unquoted `${x:-word}`, which is split like a value.
    Operand,
    Quoted,
}

impl Shell<'_> {
    pub(crate) fn expand_words(&mut self, words: &[Word], state: &mut State) -> Result<Vec<String>> {
        let mut expanded = Vec::with_capacity(words.len());
        for word in words {
            let bounded = if self.is_zsh() { self.with_bounds(word, state)? } else { None };
            for word in brace::expand_braces(bounded.as_ref().unwrap_or(word), self.world)?.iter() {
                let mut fields = Fields::splitting_at(state.scope.separators());
                self.push_parts(word, Quoting::Unquoted, &mut fields, state)?;
                for field in fields.finish() {
                    self.world.meter().spend(1)?;
                    self.push_matches(field, &mut expanded, state)?;
                }
            }
        }
        Ok(expanded)
    }

    /// Zsh expands the bounds of `{1..$n}` before the braces. `None` if `word` has no such sequence.
    fn with_bounds(&mut self, word: &Word, state: &mut State) -> Result<Option<Word>> {
        let bare = |at: Option<usize>| match word.get(at?) {
            Some(Part::Bare(text)) => Some(text.as_str()),
            _ => None,
        };
        let is_bound = |at: usize| {
            let (before, after) =
                (bare(at.checked_sub(1)).unwrap_or_default(), bare(Some(at + 1)).unwrap_or_default());
            (before.ends_with("..") && after.starts_with(['}', '.']))
                || (before.ends_with('{') && after.starts_with(".."))
        };
        if !(0..word.len()).any(is_bound) {
            return Ok(None);
        }
        let mut bounded = word.clone();
        for (_, part) in bounded.iter_mut().enumerate().filter(|(at, _)| is_bound(*at)) {
            *part = Part::Bare(self.expand_text(std::slice::from_ref(part), state)?);
        }
        Ok(Some(bounded))
    }

    /// Expands a word that is neither split nor matched against files.
    pub(crate) fn expand_text(&mut self, word: &[Part], state: &mut State) -> Result<String> {
        Ok(self.expand_whole(word, state)?.text)
    }

    /// `None` if the pattern is not fully known.
    pub(crate) fn expand_pattern(&mut self, word: &[Part], state: &mut State) -> Result<Option<Pattern>> {
        let field = self.expand_whole(word, state)?;
        self.spend_on_pattern(&field.text)?;
        let is_known = !(Hole::any_in(&field.text) || (self.is_zsh() && field.has_unquoted(&['(', '<'])));
        Ok(is_known.then(|| Pattern::new(&field.to_pattern())))
    }

    /// Arithmetic is not computed, so the variables that it may change become unknown.
    pub(crate) fn expand_arithmetic(&mut self, word: &[Part], state: &mut State) -> Result<()> {
        let expression = self.expand_text(word, state)?;
        self.forget_assigned(&expression, state)
    }

    pub(crate) fn forget_assigned(&mut self, expression: &str, state: &mut State) -> Result<()> {
        if ["=", "++", "--"].iter().any(|operator| expression.contains(operator)) {
            for name in expression.split(|character| !is_name_char(character)).filter(|name| is_name(name)) {
                self.assign(name, vec![Hole::Unknown.text()], state)?;
            }
        }
        Ok(())
    }

    fn expand_whole(&mut self, word: &[Part], state: &mut State) -> Result<Field> {
        let mut fields = Fields::default();
        self.push_parts(word, Quoting::Unquoted, &mut fields, state)?;
        Ok(fields.into_whole())
    }

    fn push_parts(
        &mut self,
        parts: &[Part],
        quoting: Quoting,
        fields: &mut Fields,
        state: &mut State,
    ) -> Result<()> {
        for (position, part) in parts.iter().enumerate() {
            match part {
                Part::Bare(text) => {
                    self.world.meter().spend_on_text(text)?;
                    let rest = if position == 0 {
                        self.push_tilde(text, parts.len() == 1, fields, state)
                    } else {
                        text
                    };
                    match quoting {
                        Quoting::Operand if !self.is_zsh() => self.push_value(rest, quoting, fields)?,
                        _ => fields.push_unquoted(rest),
                    }
                }
                Part::Quoted(text) => self.push_value(text, Quoting::Quoted, fields)?,
                Part::DoubleQuoted(inner) if inner.is_empty() => fields.push_quoted(""),
                Part::DoubleQuoted(inner) => self.push_parts(inner, Quoting::Quoted, fields, state)?,
                Part::Parameter(parameter) => self.push_parameter(parameter, quoting, fields, state)?,
                Part::Substitution(list) => {
                    let output = self.substitute(list, state)?;
                    let output = output.trim_end_matches('\n');
                    if self.is_zsh() && quoting != Quoting::Quoted {
                        self.push_text(output, true, state.scope.options.globs_values, fields)?;
                    } else {
                        self.push_value(output, quoting, fields)?;
                    }
                }
                Part::ProcessOutput(list) => fields.push_quoted(&self.pipe_from(list, state)?),
                Part::ProcessInput(list) => fields.push_quoted(&self.pipe_into(list)),
                Part::Opaque(inner) | Part::ExtendedWildcard(inner) => {
                    if matches!(part, Part::ExtendedWildcard(_)) {
                        self.world.skipped(Gap::Expansion);
                    }
                    self.expand_arithmetic(inner, state)?;
                    fields.push_quoted(&Hole::Unknown.text());
                }
            }
        }
        Ok(())
    }

    fn push_value(&mut self, value: &str, quoting: Quoting, fields: &mut Fields) -> Result<()> {
        if quoting == Quoting::Quoted {
            fields.push_quoted("");
        }
        self.push_text(value, quoting != Quoting::Quoted, quoting != Quoting::Quoted, fields)
    }

    fn push_text(&mut self, text: &str, splits: bool, globs: bool, fields: &mut Fields) -> Result<()> {
        self.world.meter().spend_on_text(text)?;
        if splits {
            fields.push_split(text, globs, MAX_FIELDS);
        } else {
            fields.push_expanded(text, globs);
        }
        if fields.len() < MAX_FIELDS { Ok(()) } else { Err(Error::TooMuchWork) }
    }

    /// Expands a tilde at the start of a word or after `NAME=`, and returns the text that follows.
    fn push_tilde<'t>(
        &mut self,
        text: &'t str,
        ends_word: bool,
        fields: &mut Fields,
        state: &State,
    ) -> &'t str {
        let Some((before, after)) = text.split_once('~') else { return text };
        let (user, rest) = after.split_at(after.find('/').unwrap_or(after.len()));
        let is_at_start =
            before.is_empty() || (!self.is_zsh() && before.strip_suffix('=').is_some_and(is_name));
        if !is_at_start || (rest.is_empty() && !ends_word) {
            return text;
        }
        let folder = match user {
            "" => self.home(state),
            "+" => state.scope.directory.to_string(),
            "-" => self.scalar("OLDPWD", state).unwrap_or_else(|| Hole::Unknown.text()),
            _ if self.world.variable("USER").as_deref() == Some(user) => {
                self.world.variable("HOME").unwrap_or_default()
            }
            "root" => "/root".to_owned(),
            _ if is_name(user) => format!("/home/{user}"),
            _ => return text,
        };
        fields.push_unquoted(before);
        fields.push_quoted(&folder);
        rest
    }

    fn push_matches(&mut self, field: Field, expanded: &mut Vec<String>, state: &State) -> Result<()> {
        let options = state.scope.options;
        if self.is_zsh() {
            let program = field.text.strip_prefix('=').filter(|name| name.starts_with(is_name_char));
            let words = match program.filter(|_| field.has_unquoted(&['='])) {
                Some(name) => Some(vec![self.program_path(name, state)]),
                None if options.no_glob => None,
                None => self.zsh_matches(&field, state)?,
            };
            expanded.extend(words.unwrap_or_else(|| vec![field.text]));
            return Ok(());
        }
        if field.has_unquoted(&['*', '?', '[']) && !options.no_glob && !Hole::any_in(&field.text) {
            self.spend_on_pattern(&field.text)?;
            let pattern = field.to_pattern();
            if !Pattern::new(&pattern).is_literal() {
                let matches = glob(self.world, &state.scope.directory, &pattern, options.glob);
                if !matches.is_empty() || options.null_glob {
                    expanded.extend(matches);
                    return Ok(());
                }
            }
        }
        expanded.push(field.text);
        Ok(())
    }

    /// Each bracket is read ahead for its end.
    fn spend_on_pattern(&mut self, text: &str) -> Result<()> {
        if text.split('[').skip(1).any(|inside| inside.find(']').is_some_and(|end| end >= MAX_BRACKET_CHARS))
        {
            self.world.skipped(Gap::LongValue);
        }
        self.world.meter().spend(text.len() + 4 * text.matches('[').count())
    }

    /// Pays for copying `values`.
    pub(crate) fn spend_on_values(&mut self, values: &[String]) -> Result<()> {
        let bytes: usize = values.iter().map(String::len).sum();
        self.world.meter().spend(values.len() / 8 + bytes / BYTES_PER_STEP)
    }
}
