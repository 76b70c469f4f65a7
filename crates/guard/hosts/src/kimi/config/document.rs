//! Adds and removes entries of a TOML file's `hooks` array.
//!
//! Edits splice the text, so every other byte stays, and removing is the exact inverse of adding.
//! Each result is parsed again and refused unless it means what was intended.

use std::ops::Range;

use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::Fault;
use crate::config::text::{
    after, before, block_around, is_unterminated, line_at, newline_of, next_line, strip_line_end,
};

const KEY: &str = "hooks";
/// How the Python ClawSentry starts the comment that it puts after each of its blocks.
const ORIGINAL_COMMENT: &str = "# ClawSentry Kimi ";
const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct NewHook<'a> {
    pub(super) event: &'a str,
    pub(super) command: &'a str,
    pub(super) timeout: u64,
}

impl<'a> NewHook<'a> {
    /// `None` unless the hook has these fields and matches everything.
    pub(super) fn from_value(hook: &'a Value) -> Option<Self> {
        // Kimi CLI fills in an empty matcher when it rewrites the file.
        hook.get("matcher").is_none_or(|matcher| matcher == "").then_some(())?;
        Some(Self {
            event: hook.get("event")?.as_str()?,
            command: hook.get("command")?.as_str()?,
            timeout: hook.get("timeout")?.as_u64()?,
        })
    }

    fn fields(self) -> [String; 3] {
        // A JSON string is a TOML string too.
        let Self { event, command, timeout } = self;
        [("event", Value::from(event)), ("command", command.into()), ("timeout", timeout.into())]
            .map(|(key, value)| format!("{key} = {value}"))
    }
}

pub(super) struct Document<'a> {
    original: &'a str,
    /// The original, with its last line ended.
    text: String,
    /// As the file's first line ends.
    newline: &'static str,
    /// Everything but the hooks.
    settings: Value,
    hooks: Vec<(Range<usize>, Value)>,
    /// Where the array's contents start, if it is written `hooks = [...]` and not as `[[hooks]]`.
    inline_start: Option<usize>,
}

impl<'a> Document<'a> {
    pub(super) fn parse(original: &'a str) -> Result<Self, Fault> {
        let newline = newline_of(original);
        let text = [original, if is_unterminated(original) { newline } else { "" }].concat();

        let fault =
            |offset, cause: &str| Fault::Syntax { line: line_at(original, offset), cause: cause.into() };
        // The parser's own message quotes the line, which may hold an API key.
        let invalid = |error: toml::de::Error| fault(error.span().unwrap_or_default().start, error.message());
        let table = DeTable::parse(&text).map_err(invalid)?;
        let mut settings: serde_json::Map<_, _> = toml::from_str(&text).map_err(invalid)?;

        let (hooks, inline_start) = match (table.get_ref().get(KEY), settings.remove(KEY)) {
            (Some(array), Some(Value::Array(values))) => {
                let spans = array.get_ref().as_array().into_iter().flatten().map(extent);
                let is_inline = before(&text, array.span().start).trim_end_matches(BLANKS).ends_with('=');
                (spans.zip(values).collect(), is_inline.then(|| array.span().start + "[".len()))
            }
            (Some(other), _) => {
                return Err(fault(other.span().start, "`hooks` must be a list, such as `[[hooks]]` blocks"));
            }
            (None, _) => (Vec::new(), None),
        };
        Ok(Self { original, text, newline, settings: settings.into(), hooks, inline_start })
    }

    pub(super) fn hooks(&self) -> impl Iterator<Item = &Value> {
        self.hooks.iter().map(|(_, hook)| hook)
    }

    /// The line on which each hook starts.
    pub(super) fn lines(&self) -> impl Iterator<Item = usize> {
        self.hooks.iter().scan((0, 1), |(offset, line), (span, _)| {
            *line += self.text.get(*offset..span.start)?.matches('\n').count();
            *offset = span.start;
            Some(*line)
        })
    }

    pub(super) fn with(&self, new: &[NewHook<'_>]) -> Result<String, Fault> {
        let newline = self.newline;
        let mut text = self.text.clone();
        if let Some(start) = self.inline_start {
            // `[[hooks]]` beside `hooks = []` would be a duplicate key.
            let lines: Vec<_> =
                new.iter().map(|hook| format!("  {{ {} }},", hook.fields().join(", "))).collect();
            text.insert_str(start, &[newline, &lines.join(newline), newline].concat());
        } else {
            for hook in new {
                text.extend([newline, "[[hooks]]", newline, &hook.fields().join(newline), newline]);
            }
        }
        self.checked(text, |edited| {
            let is_old = |hook: &&Value| NewHook::from_value(hook).is_none_or(|hook| !new.contains(&hook));
            edited.hooks.len() == self.hooks.len() + new.len()
                && edited.hooks().filter(is_old).eq(self.hooks())
        })
    }

    pub(super) fn without(&self, is_doomed: impl Fn(&Value) -> bool) -> Result<String, Fault> {
        let mut text = String::with_capacity(self.text.len());
        let mut kept_from = 0;
        for (span, _) in self.hooks.iter().filter(|(_, hook)| is_doomed(hook)) {
            let gap = match self.inline_start {
                Some(array_start) => self.around_element(span, array_start),
                None => self.around_block(span),
            };
            text.extend(self.text.get(kept_from..gap.start));
            kept_from = gap.end;
        }
        text.push_str(after(&self.text, kept_from));
        self.checked(text, |edited| edited.hooks().eq(self.hooks().filter(|hook| !is_doomed(hook))))
    }

    /// A block's lines, with one blank line before them and the Python original's comment after.
    fn around_block(&self, span: &Range<usize>) -> Range<usize> {
        let block = block_around(&self.text, span);
        let below = after(&self.text, block.end);
        let below = if below.starts_with(ORIGINAL_COMMENT) { next_line(below) } else { below };
        block.start..self.text.len() - below.len()
    }

    /// An element and its comma. With them go its line if it has one to itself, and the line break
    /// that opens the array if it comes first.
    fn around_element(&self, span: &Range<usize>, array_start: usize) -> Range<usize> {
        let above = before(&self.text, span.start).trim_end_matches(BLANKS);
        let below = after(&self.text, span.end);
        let below = below.trim_start().strip_prefix(',').unwrap_or(below);
        let next = below.trim_start_matches(BLANKS);
        let (start, below) = match strip_line_end(above) {
            Some(opening) if next.starts_with(['\r', '\n']) => {
                (if opening.len() == array_start { array_start } else { above.len() }, next_line(next))
            }
            _ => (span.start, next),
        };
        start..self.text.len() - below.len()
    }

    fn checked(
        &self,
        mut text: String,
        has_right_hooks: impl Fn(&Document<'_>) -> bool,
    ) -> Result<String, Fault> {
        if is_unterminated(self.original) {
            text.truncate(strip_line_end(&text).unwrap_or(&text).len());
        }
        if Document::parse(&text)
            .is_ok_and(|edited| edited.settings == self.settings && has_right_hooks(&edited))
        {
            return Ok(text);
        }
        Err(Fault::Unsupported("the guard's hooks are entangled with other settings; remove them by hand"))
    }
}

/// The parser's span of a `[[hooks]]` block covers only its header.
fn extent(hook: &Spanned<DeValue<'_>>) -> Range<usize> {
    let values = hook.get_ref().as_table().into_iter().flat_map(|table| table.values());
    hook.span().start..values.map(|value| value.span().end).fold(hook.span().end, usize::max)
}
