//! Adds and removes members of a JSON file that may hold comments.
//!
//! Edits splice the text, so every other byte stays, and removing is the exact inverse of adding.
//! A container that loses its last member goes too, unless it was there, empty, before we filled
//! it. JSON has no place to note that, so a space after its opening bracket stands for it.

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged as _;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde::Serialize as _;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::text::{BOM, after, before, line_at, newline_of};
use crate::Fault;

const WAS_EMPTY: &str = " ";
const NO_SUCH_PLACE: Fault = Fault::Unsupported("its hooks are not laid out as the CLI expects");

/// One step of the way from the root to a value.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// The more lenient a reader is, the more files it takes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Leniency {
    pub(crate) comments: bool,
    pub(crate) byte_order_mark: bool,
}

pub(crate) struct Document<'a> {
    mark: &'a str,
    /// Without the byte-order mark.
    text: &'a str,
    /// `None` if the file holds only blanks and comments.
    root: Option<Node<'a>>,
    commas: Vec<usize>,
}

/// An object or an array.
struct Container {
    span: Range<usize>,
    members: Vec<Range<usize>>,
}

impl<'a> Document<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Self, Fault> {
        Self::parse_with(text, &options(true, true))
    }

    fn parse_with(whole: &'a str, options: &ParseOptions) -> Result<Self, Fault> {
        let (mark, text) = whole.strip_prefix(BOM).map_or(("", whole), |text| (BOM, text));
        let parsed = parse_to_ast(text, &CollectOptions { tokens: true, ..Default::default() }, options)
            .map_err(|error| Fault::Syntax { line: error.line_display(), cause: error.kind().to_string() })?;
        let commas = parsed.tokens.iter().flatten().filter(|token| token.token == Token::Comma);
        let commas = commas.map(|comma| comma.range.start).collect();
        let document = Self { mark, text, root: parsed.value, commas };
        match &document.root {
            None | Some(Node::Object(_)) => Ok(document),
            Some(_) => Err(document.fault(&[], "the file must hold one JSON object")),
        }
    }

    /// Why a reader with that `leniency` would reject a text that [`Self::parse`] takes.
    pub(crate) fn rejection(text: &str, leniency: Leniency) -> Option<Fault> {
        if text.starts_with(BOM) && !leniency.byte_order_mark {
            return Some(Fault::Syntax { line: 1, cause: "the file starts with a byte-order mark".into() });
        }
        Document::parse_with(text, &options(leniency.comments, false)).err()
    }

    pub(crate) fn value(&self) -> Value {
        self.root.clone().map_or(Value::Null, Value::from)
    }

    pub(crate) fn fault(&self, path: &[Step<'_>], cause: &str) -> Fault {
        let offset = self.node(path).map_or(0, |node| node.range().start);
        Fault::Syntax { line: line_at(self.text, offset), cause: cause.to_owned() }
    }

    /// The text of a file that did not exist.
    pub(crate) fn new_file(root: &Value) -> String {
        format!("{root:#}\n")
    }

    /// Adds `value` as the last member of the container at `path`, under `key` if that is an object.
    pub(crate) fn with(&self, path: &[Step<'_>], key: Option<&str>, value: &Value) -> Result<String, Fault> {
        let (newline, unit) = (newline_of(self.text), self.indent_unit());
        let Some(Container { span, members }) = self.container(path) else {
            let key = key.filter(|_| path.is_empty()).ok_or(NO_SUCH_PLACE)?;
            let root = pretty(&Value::from_iter([(key, value.clone())]), unit)?.replace('\n', newline);
            return Ok([self.mark, &root, WAS_EMPTY, self.text].concat());
        };
        let closing = self.line_break_at(span.start);
        let line_break = [&closing, unit].concat();
        let label = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        let member = format!("\n{label}{}", pretty(value, unit)?).replace('\n', &line_break);

        let Some(last) = members.last() else {
            let inside = span.start + 1;
            return Ok(self.spliced(&[(inside..inside, &[WAS_EMPTY, &member, &closing].concat())]));
        };
        // Behind any comment on the last member.
        let end = before(self.text, span.end - 1).trim_end().len();
        Ok(match self.comma_in(last.end..span.end) {
            Some(_) => self.spliced(&[(end..end, &(member + ","))]),
            None => self.spliced(&[(last.end..last.end, ","), (end..end, &member)]),
        })
    }

    /// Removes the value at `path`, and each container that was made only for it. `None` if that
    /// is true of the file itself.
    pub(crate) fn without(&self, path: &[Step<'_>]) -> Result<Option<String>, Fault> {
        let Some((_, parent)) = path.split_last() else { return Ok(self.without_root()) };
        let Container { span, members } = self.container(parent).ok_or(NO_SUCH_PLACE)?;
        let end = self.node(path).ok_or(NO_SUCH_PLACE)?.range().end;
        let member = members.iter().find(|member| member.end == end).ok_or(NO_SUCH_PLACE)?;
        let start = before(self.text, member.start).trim_end().len();

        let next = members.iter().find(|next| next.start >= end).map_or(span.end, |next| next.start);
        let previous = members.iter().rfind(|previous| previous.end < end);
        let comma = self.comma_in(end..next).or_else(|| self.comma_in(previous?.end..member.start));
        let mut cuts = vec![(start..end, "")];
        cuts.extend(comma.map(|comma| (comma..comma + 1, "")));
        cuts.sort_by_key(|(cut, _)| cut.start);

        if members.len() == 1 {
            let closing = closing_after(self.text.get(start..end).unwrap_or_default());
            let inside = after(self.text, span.start + 1);
            let was_empty = inside.strip_prefix(WAS_EMPTY).is_some_and(|rest| rest.starts_with(['\r', '\n']));
            let rest = self.text.get(end..span.end - 1).unwrap_or_default();
            let has_comments = start > span.start + 1 || !matches!(rest.trim(), "" | ",");
            if let Some(closing) = closing.filter(|closing| was_empty && rest.starts_with(closing)) {
                cuts = vec![(start..end + closing.len(), "")];
            } else if !has_comments {
                return self.without(parent);
            }
        }
        Ok(Some(self.spliced(&cuts)))
    }

    fn without_root(&self) -> Option<String> {
        let span = self.root.as_ref()?.range();
        let (above, below) = (before(self.text, span.start), after(self.text, span.end));
        match below.strip_prefix(WAS_EMPTY) {
            Some(theirs) if above.is_empty() => Some([self.mark, theirs].concat()),
            _ if above.trim().is_empty() && below.trim().is_empty() => None,
            _ => Some([self.mark, above, "{}", below].concat()),
        }
    }

    /// Of two equal keys the last one counts, as it does for the CLIs.
    fn node(&self, path: &[Step<'_>]) -> Option<&Node<'a>> {
        path.iter().try_fold(self.root.as_ref()?, |node, step| match *step {
            Step::Key(key) => {
                Some(&node.as_object()?.properties.iter().rfind(|member| member.name.as_str() == key)?.value)
            }
            Step::Index(index) => node.as_array()?.elements.get(index),
        })
    }

    fn container(&self, path: &[Step<'_>]) -> Option<Container> {
        let span = |range: jsonc_parser::common::Range| range.start..range.end;
        let node = self.node(path)?;
        let members = match node {
            Node::Object(object) => object.properties.iter().map(|member| span(member.range())).collect(),
            Node::Array(array) => array.elements.iter().map(|element| span(element.range())).collect(),
            _ => return None,
        };
        Some(Container { span: span(node.range()), members })
    }

    fn comma_in(&self, span: Range<usize>) -> Option<usize> {
        self.commas.iter().copied().find(|comma| span.contains(comma))
    }

    /// A new line that is indented like the one that holds `offset`.
    fn line_break_at(&self, offset: usize) -> String {
        let line = before(self.text, offset).rsplit('\n').next().unwrap_or_default();
        [newline_of(self.text), indent_of(line)].concat()
    }

    fn indent_unit(&self) -> &'a str {
        let mut members = self.text.lines().filter(|line| line.trim_start().starts_with('"'));
        members.next().map(indent_of).filter(|unit| !unit.is_empty()).unwrap_or("  ")
    }

    /// `edits` are in order and do not overlap.
    fn spliced(&self, edits: &[(Range<usize>, &str)]) -> String {
        [self.mark, &super::text::spliced(self.text, edits)].concat()
    }
}

fn options(allow_comments: bool, allow_trailing_commas: bool) -> ParseOptions {
    ParseOptions {
        allow_comments,
        allow_trailing_commas,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

/// The line break that [`Document::with`] put after `member`, which starts with one of its own:
/// that one, less the unit by which the member's second line is indented further.
fn closing_after(member: &str) -> Option<String> {
    let mut indents = member.lines().skip(1).map(indent_of);
    let (own, inner) = (indents.next()?, indents.next()?);
    Some([newline_of(member), own.strip_suffix(inner.strip_prefix(own)?)?].concat())
}

fn indent_of(line: &str) -> &str {
    before(line, line.len() - line.trim_start_matches([' ', '\t']).len())
}

fn pretty(value: &Value, unit: &str) -> Result<String, Fault> {
    let mut writer = Serializer::with_formatter(Vec::new(), PrettyFormatter::with_indent(unit.as_bytes()));
    value.serialize(&mut writer).map_err(std::io::Error::from)?;
    Ok(String::from_utf8_lossy(&writer.into_inner()).into_owned())
}
