//! Values, and the text that each one stands for.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use kingsentry_shell::Hole;

use super::Evaluator;
use crate::Language;
use crate::budget::MAX_TEXT;
use crate::syntax::Function;

#[derive(Clone)]
pub(crate) enum Value {
    Nothing,
    Bool(bool),
    Number(i64),
    /// Anything unknown is text too: a hole.
    Text(Rc<str>),
    /// A path object, whose methods act on files.
    Path(Rc<str>),
    Pattern(Rc<str>),
    List(ListId),
    Map(MapId),
    /// With the scope that it was made in.
    Function(Rc<Function>, usize),
    Foreign(Rc<Foreign>),
    Stream(usize),
    Environment,
    /// The variables in this text of a `.env` file.
    Dotenv(Rc<str>),
}

/// Something from outside the program, known by how the program reached it.
#[derive(Default)]
pub(crate) struct Foreign {
    /// Such as `sqlite3.connect(_).cursor()`, where `(_)` marks a call with arguments.
    pub(crate) name: String,
    /// The first text that it was given: a host, a service or a database.
    pub(crate) subject: RefCell<Option<Rc<str>>>,
    /// The holes of all that it was given.
    pub(crate) origins: RefCell<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ListId(usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct MapId(usize);

#[derive(Default)]
pub(crate) struct List {
    pub(crate) items: Vec<Value>,
    /// These are all the items, and each is really there.
    pub(crate) is_exact: bool,
}

pub(crate) type Fields = BTreeMap<Rc<str>, Value>;

/// Containers live here and not in values, so that cycles and deep nesting cost nothing to drop.
#[derive(Default)]
pub(crate) struct Heap {
    lists: Vec<List>,
    maps: Vec<Fields>,
}

impl Heap {
    pub(crate) fn list(&mut self, items: Vec<Value>, is_exact: bool) -> Value {
        self.lists.push(List { items, is_exact });
        Value::List(ListId(self.lists.len() - 1))
    }

    pub(crate) fn map(&mut self, fields: Fields) -> Value {
        self.maps.push(fields);
        Value::Map(MapId(self.maps.len() - 1))
    }

    pub(crate) fn items(&self, list: ListId) -> &[Value] {
        self.lists.get(list.0).map_or(&[], |list| &list.items)
    }

    pub(crate) fn is_exact(&self, list: ListId) -> bool {
        self.lists.get(list.0).is_some_and(|list| list.is_exact)
    }

    pub(crate) fn edit<T>(&mut self, list: ListId, edit: impl FnOnce(&mut Vec<Value>) -> T) -> Option<T> {
        let list = self.lists.get_mut(list.0)?;
        list.is_exact = false;
        Some(edit(&mut list.items))
    }

    pub(crate) fn fields(&self, map: MapId) -> impl Iterator<Item = (&Rc<str>, &Value)> {
        self.maps.get(map.0).into_iter().flatten()
    }

    pub(crate) fn field(&self, map: MapId, key: &str) -> Option<&Value> {
        self.maps.get(map.0)?.get(key)
    }

    pub(crate) fn set_field(&mut self, map: MapId, key: Rc<str>, value: Value) {
        if let Some(fields) = self.maps.get_mut(map.0) {
            fields.insert(key, value);
        }
    }
}

impl Value {
    pub(crate) fn hole(hole: Hole) -> Self {
        Self::Text(Rc::from(&*hole.as_char().encode_utf8(&mut [0; 4])))
    }

    pub(crate) fn unknown() -> Self {
        Self::hole(Hole::Unknown)
    }

    pub(crate) fn text(text: &str) -> Self {
        if text.len() > MAX_TEXT { Self::derived(text) } else { Self::Text(text.into()) }
    }

    pub(crate) fn path(path: &str) -> Self {
        if path.len() > MAX_TEXT { Self::derived(path) } else { Self::Path(path.into()) }
    }

    pub(crate) fn derived(source: &str) -> Self {
        Self::Text(Hole::derived_from(source).into())
    }

    pub(crate) fn foreign(name: &str) -> Self {
        Self::Foreign(Rc::new(Foreign { name: name.to_owned(), ..Foreign::default() }))
    }

    pub(crate) fn is_function(&self) -> bool {
        matches!(self, Self::Function(..))
    }

    /// The text, if it has no holes.
    pub(crate) fn known_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Path(text) if !Hole::any_in(text) => Some(text),
            _ => None,
        }
    }
}

impl From<Option<bool>> for Value {
    fn from(truth: Option<bool>) -> Self {
        truth.map_or_else(Self::unknown, Self::Bool)
    }
}

/// Containers nested deeper than this are not spelled out.
const MAX_SPELLED_DEPTH: usize = 8;

impl Evaluator<'_> {
    /// What printing or sending `value` would reveal.
    pub(crate) fn text(&self, value: &Value) -> Rc<str> {
        if let Value::Text(text) | Value::Path(text) = value {
            return if self.budget.spend_on(text) { text.clone() } else { Hole::Unknown.text().into() };
        }
        let mut text = String::new();
        self.spell(value, &mut Vec::new(), &mut text);
        text.into()
    }

    pub(crate) fn joined<'v>(&self, values: impl IntoIterator<Item = &'v Value>, separator: &str) -> String {
        let texts =
            values.into_iter().take_while(|_| self.budget.spend_on(separator)).map(|it| self.text(it));
        texts.collect::<Vec<_>>().join(separator)
    }

    /// An unknown value that comes from all of `values`.
    pub(crate) fn derived<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> Value {
        Value::derived(&self.joined(values, ""))
    }

    fn spell<'v>(&'v self, value: &'v Value, within: &mut Vec<&'v Value>, text: &mut String) {
        let is_cycle = within.iter().any(|outer| match (outer, value) {
            (Value::List(outer), Value::List(inner)) => outer == inner,
            (Value::Map(outer), Value::Map(inner)) => outer == inner,
            _ => false,
        });
        if is_cycle || within.len() == MAX_SPELLED_DEPTH || !self.budget.spend(1) {
            return text.push(Hole::Unknown.as_char());
        }
        let mut push = |part: &str| {
            self.budget.spend_on(part);
            text.push_str(part);
        };
        match value {
            Value::Nothing => push(match self.program.language {
                Language::Python => "None",
                Language::JavaScript => "undefined",
                Language::Ruby | Language::Perl | Language::Php => "",
            }),
            Value::Bool(truth) => push(&truth.to_string()),
            Value::Number(number) => push(&number.to_string()),
            Value::Text(part) | Value::Path(part) | Value::Pattern(part) | Value::Dotenv(part) => push(part),
            Value::Function(..) => push(&Hole::Unknown.text()),
            Value::Foreign(foreign) => push(&Hole::derived_from(&foreign.origins.borrow())),
            Value::Stream(stream) => push(self.streams.get(*stream).map_or("", |stream| &stream.content)),
            Value::Environment => push(&Hole::Environment.text()),
            Value::List(list) => {
                within.push(value);
                for (position, item) in self.heap.items(*list).iter().enumerate() {
                    text.push_str(if position == 0 { "" } else { " " });
                    self.spell(item, within, text);
                }
                within.pop();
            }
            Value::Map(map) => {
                within.push(value);
                text.push('{');
                let fields = self.heap.fields(*map).take_while(|(key, _)| self.budget.spend_on(key));
                for (position, (key, field)) in fields.enumerate() {
                    text.extend([if position == 0 { "\"" } else { ", \"" }, key, "\": \""]);
                    self.spell(field, within, text);
                    text.push('"');
                }
                text.push('}');
                within.pop();
            }
        }
    }

    pub(crate) fn truth(&self, value: &Value) -> Option<bool> {
        let language = self.program.language;
        match value {
            Value::Nothing => Some(false),
            Value::Bool(truth) => Some(*truth),
            Value::Number(number) => Some(*number != 0 || language == Language::Ruby),
            Value::Text(text) if self.budget.spend_on(text) && !Hole::any_in(text) => {
                Some(!text.is_empty() || language == Language::Ruby)
            }
            Value::List(list) if self.heap.is_exact(*list) => Some(
                !self.heap.items(*list).is_empty()
                    || matches!(language, Language::Ruby | Language::JavaScript),
            ),
            _ => None,
        }
    }

    /// A value that stands for either of two.
    pub(super) fn either(&self, first: Value, second: Value) -> Value {
        match (&first, &second) {
            (Value::Text(one), Value::Text(other)) if self.budget.spend_on(one) && one == other => first,
            (Value::Text(_), Value::Text(_))
            | (Value::Bool(_) | Value::Number(_), _)
            | (_, Value::Bool(_)) => self.derived([&first, &second]),
            (Value::Nothing, _) => second,
            _ => first,
        }
    }
}
