//! The values of parameters, and the operators that test whether they are set.

use super::Quoting;
use super::fields::Fields;
use super::operator::{change_case, replace, slice, trim};
use crate::error::Result;
use crate::interpret::{Flow, Shell, State};
use crate::limits::{COMPARISONS_PER_STEP, MAX_PATTERN_SUBJECT};
use crate::syntax::{IfUnset, Operator, Parameter, Word};
use crate::{Gap, Hole, Pattern, Status};

/// People print this many characters of a token to see which one is set. That gives nothing away.
const GLIMPSE: i64 = 10;

/// How a parameter's values become fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Scalar,
    /// `$@`
    Members,
    /// `$*`
    Joined,
}

impl Shell<'_> {
    pub(super) fn push_parameter(
        &mut self,
        parameter: &Parameter,
        quoting: Quoting,
        fields: &mut Fields,
        state: &mut State,
    ) -> Result<()> {
        let (mut values, mut shape) = if self.is_zsh() {
            self.select_in_zsh(parameter, quoting, state)?
        } else {
            self.select(parameter, state)?
        };
        if let Operator::IfUnset { action, or_empty, word } = &parameter.operator {
            let is_unset = values.is_empty() || (*or_empty && values.iter().all(String::is_empty));
            match (action, is_unset) {
                (IfUnset::Default, true) | (IfUnset::Nothing, false) if !parameter.flags.is_empty() => {
                    values = vec![self.expand_text(word, state)?];
                }
                (IfUnset::Default, true) | (IfUnset::Nothing, false) => {
                    self.push_value("", quoting, fields)?;
                    let quoting = if quoting == Quoting::Quoted { quoting } else { Quoting::Operand };
                    return self.push_parts(word, quoting, fields, state);
                }
                (IfUnset::Nothing, true) => values.clear(),
                (IfUnset::Assign, true) => {
                    values = vec![self.expand_text(word, state)?];
                    self.assign(&parameter.name, values.clone(), state)?;
                }
                (IfUnset::Fail, true) => {
                    self.expand_text(word, state)?;
                    values = vec![missing(state)];
                }
                // An unknown value may yet be empty, and then the word's substitutions run.
                _ if values.iter().any(|value| Hole::any_in(value)) => _ = self.expand_text(word, state)?,
                _ => {}
            }
        } else {
            let is_variable = !parameter.name.starts_with(|first: char| first.is_ascii_digit());
            if values.is_empty() && shape == Shape::Scalar && state.scope.options.no_unset {
                values.push(missing(state));
            } else if values.is_empty() && is_variable && !matches!(parameter.name.as_str(), "@" | "*") {
                values.extend(state.scope.environment.is_open().then(|| Hole::Unknown.text()));
            }
            (values, shape) = self.apply(parameter, values, shape, state)?;
        }
        if self.is_zsh() {
            return self.push_in_zsh(parameter, (values, shape), quoting, fields, state);
        }
        self.push_values(&values, shape, quoting, fields, state)
    }

    fn push_values(
        &mut self,
        values: &[String],
        shape: Shape,
        quoting: Quoting,
        fields: &mut Fields,
        state: &State,
    ) -> Result<()> {
        if shape == Shape::Scalar || (shape == Shape::Joined && quoting == Quoting::Quoted) {
            let separator: String = state.scope.separators().chars().take(1).collect();
            return self.push_value(&values.join(&separator), quoting, fields);
        }
        for (position, value) in values.iter().enumerate() {
            if position > 0 {
                fields.end_member();
            }
            self.push_value(value, quoting, fields)?;
        }
        Ok(())
    }

    /// The values that the name and subscript pick. None if the parameter is unset.
    fn select(&mut self, parameter: &Parameter, state: &mut State) -> Result<(Vec<String>, Shape)> {
        let index = parameter.index.as_ref().map(|index| self.expand_text(index, state)).transpose()?;
        let mut values = self.values(&parameter.name, state);
        if parameter.indirect {
            values = match values.first() {
                Some(name) if index.is_none() && !Hole::any_in(name) => self.values(name, state),
                _ => vec![Hole::Unknown.text()],
            };
        }
        self.spend_on_values(&values)?;
        let position = match index.as_deref().unwrap_or(&parameter.name) {
            "@" => return Ok((values, Shape::Members)),
            "*" => return Ok((values, Shape::Joined)),
            _ => index.map_or(Some(0), |index| index.trim().parse().ok()),
        };
        let value = match position {
            Some(position) => slice(values, position, Some(1)),
            None => vec![Hole::derived_from(&values.concat())],
        };
        Ok((value, Shape::Scalar))
    }

    fn apply(
        &mut self,
        parameter: &Parameter,
        values: Vec<String>,
        shape: Shape,
        state: &mut State,
    ) -> Result<(Vec<String>, Shape)> {
        let is_known = !values.iter().any(|value| Hole::any_in(value));
        let changed = match &parameter.operator {
            Operator::Plain | Operator::IfUnset { .. } => return Ok((values, shape)),
            Operator::Length => {
                let length =
                    if shape == Shape::Scalar { values.concat().chars().count() } else { values.len() };
                return Ok((
                    vec![if is_known { length.to_string() } else { Hole::Unknown.text() }],
                    Shape::Scalar,
                ));
            }
            Operator::Trim { side, longest, pattern } => {
                let pattern = self.expand_pattern(pattern, state)?;
                self.each(
                    &values,
                    pattern.as_ref(),
                    |length| length,
                    |value, pattern| trim(value, pattern, *side, *longest),
                )
            }
            Operator::Replace { anchor, all, pattern, with } => {
                let (pattern, with) = (self.expand_pattern(pattern, state)?, self.expand_text(with, state)?);
                self.world.meter().spend_on_text(&with)?;
                if with.len() > MAX_PATTERN_SUBJECT {
                    self.world.skipped(Gap::LongValue);
                }
                let pattern = pattern.filter(|_| with.len() <= MAX_PATTERN_SUBJECT);
                let tries = |length: usize| length.pow(2) / 2;
                self.each(&values, pattern.as_ref(), tries, |value, pattern| {
                    replace(value, pattern, &with, *anchor, *all)
                })
            }
            Operator::Case { upper, all } => {
                values.iter().map(|value| change_case(value, *upper, *all)).collect()
            }
            Operator::Slice { offset, length } => {
                let offset = self.number(offset, state)?;
                let length = length.as_ref().map(|length| self.number(length, state)).transpose()?;
                match (offset, length) {
                    (Some(offset), None | Some(Some(_))) if shape != Shape::Scalar => {
                        let zeroth =
                            matches!(parameter.name.as_str(), "@" | "*").then(|| self.values("0", state));
                        slice([zeroth.unwrap_or_default(), values].concat(), offset, length.flatten())
                    }
                    (Some(offset), None | Some(Some(_))) if is_known => {
                        vec![
                            slice(values.concat().chars().collect(), offset, length.flatten())
                                .into_iter()
                                .collect(),
                        ]
                    }
                    (Some(offset @ ..0), None) if offset >= -GLIMPSE => vec![Hole::Unknown.text()],
                    (_, Some(Some(0..=GLIMPSE))) => vec![Hole::Unknown.text()],
                    _ => vec![Hole::derived_from(&values.concat())],
                }
            }
            Operator::Modifiers(word) => {
                let modifiers = self.expand_text(word, state)?;
                values.iter().map(|value| self.modify(value, &modifiers, state)).collect()
            }
            Operator::Other(word) => {
                // This expands the value as a prompt, in which substitutions run.
                let is_prompt = self.expand_text(word, state)? == "@P";
                self.world.skipped(if is_prompt { Gap::Code("${…@P}") } else { Gap::Expansion });
                vec![Hole::derived_from(&values.concat())]
            }
        };
        Ok((changed, shape))
    }

    /// Changes each value by a pattern. One that cannot be changed becomes unknown.
    /// `tries` says how often the pattern is matched, for a value of some length.
    fn each(
        &mut self,
        values: &[String],
        pattern: Option<&Pattern>,
        tries: impl Fn(usize) -> usize,
        change: impl Fn(&str, &Pattern) -> String,
    ) -> Vec<String> {
        let mut changed = |value: &str| {
            let (pattern, length) = (pattern?, value.len());
            if length > MAX_PATTERN_SUBJECT
                || !self
                    .world
                    .meter()
                    .affords(tries(length) * pattern.comparisons(length) / COMPARISONS_PER_STEP)
            {
                self.world.skipped(Gap::LongValue);
                return None;
            }
            // A pattern can swallow a hole whole, though the real text would leave something.
            Some(change(value, pattern)).filter(|result| Hole::any_in(result) || !Hole::any_in(value))
        };
        values.iter().map(|value| changed(value).unwrap_or_else(|| Hole::derived_from(value))).collect()
    }

    fn number(&mut self, word: &Word, state: &mut State) -> Result<Option<i64>> {
        let text = self.expand_text(word, state)?;
        let digits = text.trim_matches([' ', '(', ')']);
        Ok(if digits.is_empty() { Some(0) } else { digits.parse().ok() })
    }
}

/// A parameter that must be set is not. The shell stops, unless unread code may have set it.
fn missing(state: &mut State) -> String {
    if !state.scope.environment.is_open() {
        (state.flow, state.status) = (Flow::Exit, Status::Failure);
    }
    Hole::Unknown.text()
}
