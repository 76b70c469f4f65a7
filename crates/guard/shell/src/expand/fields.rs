//! The fields that a word expands to, and the splitting of unquoted values into them.

use std::ops::Range;

use crate::Pattern;

#[derive(Debug, Default)]
pub(super) struct Field {
    pub(super) text: String,
    /// The stretches in which wildcards are live.
    unquoted: Vec<Range<usize>>,
}

impl Field {
    pub(super) fn has_unquoted(&self, signs: &[char]) -> bool {
        let mut stretches = self.unquoted.iter().filter_map(|range| self.text.get(range.clone()));
        stretches.any(|text| text.contains(signs))
    }

    pub(super) fn to_pattern(&self) -> String {
        let stretch = |range: Range<usize>| self.text.get(range).unwrap_or_default();
        let mut pattern = String::new();
        let mut done = 0;
        for range in &self.unquoted {
            pattern += &Pattern::escape(stretch(done..range.start));
            pattern += stretch(range.clone());
            done = range.end;
        }
        pattern + &Pattern::escape(stretch(done..self.text.len()))
    }
}

#[derive(Debug, Default)]
pub(super) struct Fields {
    done: Vec<Field>,
    current: Option<Field>,
    /// The characters of `IFS`, or `None` where a word stays whole, as in an assignment.
    separators: Option<String>,
    /// White space has just ended a field, so another separator next to it adds no empty one.
    after_space: bool,
}

impl Fields {
    pub(super) fn splitting_at(separators: String) -> Self {
        Self { separators: Some(separators), ..Self::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.done.len()
    }

    pub(super) fn push_quoted(&mut self, text: &str) {
        self.current.get_or_insert_default().text.push_str(text);
    }

    pub(super) fn push_unquoted(&mut self, text: &str) {
        if !text.is_empty() {
            let field = self.current.get_or_insert_default();
            field.unquoted.push(field.text.len()..field.text.len() + text.len());
            field.text.push_str(text);
        }
    }

    /// Adds text that makes no field if it is empty. With `globs`, its wildcards are live.
    pub(super) fn push_expanded(&mut self, text: &str, globs: bool) {
        if globs || text.is_empty() { self.push_unquoted(text) } else { self.push_quoted(text) }
    }

    /// Adds the value of an unquoted expansion, stopping once there are `most` fields.
    pub(super) fn push_split(&mut self, value: &str, globs: bool, most: usize) {
        let separators = self.separators.clone().unwrap_or_default();
        let is_separator = |character| separators.contains(character);
        for piece in value.split_inclusive(is_separator) {
            if self.done.len() >= most {
                return;
            }
            let text = piece.strip_suffix(is_separator);
            self.push_expanded(text.unwrap_or(piece), globs);
            if text.is_none() {
                continue;
            }
            let is_space = piece.ends_with([' ', '\t', '\n']);
            if let Some(field) = self.current.take() {
                self.done.push(field);
                self.after_space = is_space;
            } else if !is_space && !std::mem::take(&mut self.after_space) {
                self.done.push(Field::default());
            }
        }
    }

    /// Parts two members of a list such as `"$@"`.
    pub(super) fn end_member(&mut self) {
        match self.separators {
            Some(_) => self.done.extend(self.current.take()),
            None => self.push_quoted(" "),
        }
    }

    pub(super) fn finish(mut self) -> Vec<Field> {
        self.done.extend(self.current);
        self.done
    }

    pub(super) fn into_whole(self) -> Field {
        self.current.unwrap_or_default()
    }
}
