//! Parameters in zsh. A value stays one word, an array needs no subscript, and subscripts start at one.

use std::path::Path;

use super::Quoting;
use super::fields::Fields;
use super::operator::{change_case, slice};
use super::parameter::Shape;
use crate::error::Result;
use crate::interpret::{Shell, State};
use crate::syntax::{Flag, Operator, Parameter};
use crate::{Gap, Hole, absolute, normalize};

impl Shell<'_> {
    /// The values that the name and subscript pick. None if the parameter is unset.
    pub(super) fn select_in_zsh(
        &mut self,
        parameter: &Parameter,
        quoting: Quoting,
        state: &mut State,
    ) -> Result<(Vec<String>, Shape)> {
        let name = if parameter.name == "argv" { "*" } else { &parameter.name };
        let (values, is_array) = if let Some(inner) = &parameter.inner {
            let mut fields = Fields::splitting_at(state.scope.separators());
            self.push_parts(inner, quoting, &mut fields, state)?;
            let values: Vec<_> = fields.finish().into_iter().map(|field| field.text).collect();
            let is_array = values.len() != 1;
            (values, is_array)
        } else {
            let is_array = state.scope.environment.own(name).is_some_and(|variable| variable.is_array);
            (self.values(name, state), is_array || matches!(name, "@" | "*"))
        };
        self.spend_on_values(&values)?;
        let index = parameter.index.as_ref().map(|index| self.expand_text(index, state)).transpose()?;
        let list = if name == "@" || parameter.flags.contains(&Flag::Members) {
            Shape::Members
        } else {
            Shape::Joined
        };
        let (values, shape) = match index.as_deref() {
            Some("@") if is_array || values.is_empty() => (values, Shape::Members),
            None | Some("@" | "*") => (values, if is_array { list } else { Shape::Scalar }),
            Some(index) => match subscript(index) {
                Some((offset, length)) if is_array => {
                    (slice(values, offset, length), if index.contains(',') { list } else { Shape::Scalar })
                }
                Some(_) if values.is_empty() => (values, Shape::Scalar),
                Some((offset, length)) if !Hole::any_in(&values.concat()) => {
                    let characters = slice(values.concat().chars().collect(), offset, length);
                    (vec![characters.into_iter().collect()], Shape::Scalar)
                }
                _ => (vec![Hole::derived_from(&values.concat())], Shape::Scalar),
            },
        };
        if parameter.flags.contains(&Flag::IsSet) {
            let may_be_set =
                state.scope.environment.is_open() || values.iter().any(|value| Hole::any_in(value));
            let is_set =
                if may_be_set { Hole::Unknown.text() } else { u8::from(!values.is_empty()).to_string() };
            return Ok((vec![is_set], Shape::Scalar));
        }
        // In quotes, an operator works on the joined text.
        let keeps_members = matches!(parameter.operator, Operator::Length | Operator::Slice { .. });
        if shape == Shape::Joined && quoting == Quoting::Quoted && !values.is_empty() && !keeps_members {
            return Ok((vec![values.join(&joint(parameter, state))], Shape::Scalar));
        }
        Ok((values, shape))
    }

    pub(super) fn push_in_zsh(
        &mut self,
        parameter: &Parameter,
        (mut values, shape): (Vec<String>, Shape),
        quoting: Quoting,
        fields: &mut Fields,
        state: &State,
    ) -> Result<()> {
        let has = |flag| parameter.flags.contains(&flag);
        let joins = parameter.flags.iter().any(|flag| matches!(flag, Flag::Join(_) | Flag::Split(_)));
        if joins || shape == Shape::Scalar || (shape == Shape::Joined && quoting == Quoting::Quoted) {
            values = vec![values.join(&joint(parameter, state))];
        }
        for flag in &parameter.flags {
            self.spend_on_values(&values)?;
            match flag {
                Flag::Split(separator) => {
                    let pieces = values.iter().flat_map(|value| value.split(separator.as_str()));
                    values =
                        self.collect_values(pieces.filter(|piece| has(Flag::Members) || !piece.is_empty()))?;
                }
                Flag::Case { upper } => {
                    values = values.iter().map(|value| change_case(value, *upper, true)).collect();
                }
                Flag::Evaluate | Flag::Other => {
                    let text = values.concat();
                    let runs = *flag == Flag::Evaluate && (text.contains(['`', '(']) || Hole::any_in(&text));
                    self.world.skipped(if runs { Gap::Code("${(e)…}") } else { Gap::Expansion });
                    values = vec![Hole::derived_from(&text)];
                }
                _ => {}
            }
        }
        let (options, is_unquoted) = (state.scope.options, quoting != Quoting::Quoted);
        let splits = has(Flag::SplitIntoWords) || (is_unquoted && options.splits_values);
        let globs = is_unquoted && (has(Flag::Glob) || options.globs_values);
        for (position, value) in values.iter().enumerate() {
            if position > 0 {
                fields.end_member();
            }
            if !is_unquoted {
                fields.push_quoted("");
            }
            self.push_text(value, splits, globs, fields)?;
        }
        Ok(())
    }

    /// Applies modifiers such as the `A:h` of `${0:A:h}`.
    pub(super) fn modify(&mut self, value: &str, modifiers: &str, state: &State) -> String {
        let modified = modifiers.split(':').try_fold(value.to_owned(), |text, modifier| {
            self.world.meter().spend_on_text(&text).ok()?;
            modified(&text, modifier, &state.scope.directory)
        });
        modified.unwrap_or_else(|| {
            self.world.skipped(Gap::Expansion);
            Hole::derived_from(value)
        })
    }
}

fn modified(text: &str, modifier: &str, directory: &str) -> Option<String> {
    let trimmed = text.trim_end_matches('/');
    let extension = text.rsplit_once('.').filter(|(_, extension)| !extension.contains('/'));
    Some(match modifier {
        "a" | "A" | "P" => normalize(Path::new(&absolute(directory, text))).to_string_lossy().into_owned(),
        _ if Hole::any_in(text) => Hole::derived_from(text),
        "h" => match trimmed.rsplit_once('/').map(|(folder, _)| folder.trim_end_matches('/')) {
            Some("") | None if text.starts_with('/') => "/",
            folder => folder.unwrap_or("."),
        }
        .to_owned(),
        "t" => trimmed.rsplit('/').next().unwrap_or_default().to_owned(),
        "r" => extension.map_or(text, |(root, _)| root).to_owned(),
        "e" => extension.map_or("", |(_, extension)| extension).to_owned(),
        "l" | "u" => change_case(text, modifier == "u", true),
        _ => return None,
    })
}

/// `2`, `-1` or `2,-2` as an offset and a length for [`slice`].
fn subscript(index: &str) -> Option<(i64, Option<i64>)> {
    let (first, last) = index.split_once(',').unwrap_or((index, index));
    let (first, last) =
        (i64::from(first.trim().parse::<i32>().ok()?), i64::from(last.trim().parse::<i32>().ok()?));
    let offset = if first > 0 { first - 1 } else { first };
    match last {
        -1 => Some((offset, None)),
        ..0 => Some((offset, Some(last + 1))),
        _ => (offset >= 0).then(|| (offset, Some((last - offset).max(0)))),
    }
}

/// What stands between the members of an array that becomes one word.
fn joint(parameter: &Parameter, state: &State) -> String {
    let given = parameter
        .flags
        .iter()
        .find_map(|flag| if let Flag::Join(text) = flag { Some(text.clone()) } else { None });
    given.unwrap_or_else(|| state.scope.separators().chars().take(1).collect())
}
