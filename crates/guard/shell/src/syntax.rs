//! The syntax tree. Sequences are flat, so only real nesting makes it deep.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

pub(crate) type List = Vec<Chain>;

/// Pipelines joined by `&&` and `||`.
#[derive(Debug)]
pub(crate) struct Chain {
    pub(crate) first: Pipeline,
    pub(crate) rest: Vec<(Connector, Pipeline)>,
    pub(crate) background: bool,
}

impl Chain {
    pub(crate) fn of(node: Node) -> Self {
        Self { first: Pipeline { negated: false, stages: vec![node] }, rest: Vec::new(), background: false }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Connector {
    And,
    Or,
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    pub(crate) negated: bool,
    pub(crate) stages: Vec<Node>,
}

impl Pipeline {
    /// Whether its status is that of one simple command.
    pub(crate) fn is_plain(&self) -> bool {
        !self.negated && matches!(self.stages.as_slice(), [Node::Simple(_)])
    }
}

#[derive(Debug)]
pub(crate) enum Node {
    Simple(Simple),
    Compound(Box<Compound>, Vec<Redirect>),
    Function { name: String, body: Rc<Node> },
}

impl From<Compound> for Node {
    fn from(compound: Compound) -> Self {
        Self::Compound(Box::new(compound), Vec::new())
    }
}

#[derive(Debug, Default)]
pub(crate) struct Simple {
    pub(crate) assignments: Vec<Assignment>,
    pub(crate) words: Vec<Word>,
    /// The assignments among the arguments of `export`, `local` and their kin.
    pub(crate) declared: Vec<Assignment>,
    pub(crate) redirects: Vec<Redirect>,
    pub(crate) span: Option<Range<usize>>,
}

impl Simple {
    /// `< file` and nothing else.
    pub(crate) fn is_bare_input(&self) -> bool {
        matches!(self.redirects.as_slice(), [Redirect { descriptor: 0, target: Target::Read(_) }])
            && self.words.is_empty()
            && self.assignments.is_empty()
    }
}

#[derive(Debug)]
pub(crate) enum Compound {
    Group(List),
    Subshell(List),
    If {
        arms: Vec<(List, List)>,
        otherwise: List,
    },
    While {
        until: bool,
        condition: List,
        body: List,
    },
    For {
        /// Zsh takes several, and as many items in each round.
        names: Vec<String>,
        items: Vec<Word>,
        body: List,
    },
    Case {
        subject: Word,
        arms: Vec<(Vec<Word>, List)>,
        falls_through: bool,
    },
    /// `[[ … ]]`, with its operators as words.
    Test(Vec<Word>),
    /// `(( … ))`
    Arithmetic(Word),
}

#[derive(Debug)]
pub(crate) struct Assignment {
    pub(crate) name: String,
    pub(crate) index: Option<Word>,
    pub(crate) append: bool,
    pub(crate) value: Assigned,
}

impl Assignment {
    pub(crate) fn makes_array(&self) -> bool {
        self.index.is_some() || matches!(self.value, Assigned::Array(_))
    }
}

#[derive(Debug)]
pub(crate) enum Assigned {
    Scalar(Word),
    Array(Vec<Word>),
}

#[derive(Debug)]
pub(crate) struct Redirect {
    pub(crate) descriptor: u32,
    pub(crate) target: Target,
}

#[derive(Debug)]
pub(crate) enum Target {
    Read(Word),
    Write {
        path: Word,
        append: bool,
    },
    /// `<>`
    ReadWrite(Word),
    /// `>&` and `<&`
    Duplicate(Word),
    HereString(Word),
    /// The body follows on later lines, so it is filled in after the command is read.
    HereDocument(Rc<OnceCell<Word>>),
}

pub(crate) type Word = Vec<Part>;

#[derive(Debug, Clone)]
pub(crate) enum Part {
    /// Text in which braces, tildes and wildcards are live.
    Bare(String),
    Quoted(String),
    DoubleQuoted(Rc<Word>),
    Parameter(Rc<Parameter>),
    Substitution(Rc<List>),
    /// `<(…)`
    ProcessOutput(Rc<List>),
    /// `>(…)`
    ProcessInput(Rc<List>),
    /// Arithmetic or a regular expression: its value is unknown, but substitutions in it run.
    Opaque(Rc<Word>),
    /// The inside of bash's `!(…)` and its kin, whose matches are unknown.
    ExtendedWildcard(Rc<Word>),
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    pub(crate) index: Option<Word>,
    /// `${!name}`
    pub(crate) indirect: bool,
    pub(crate) operator: Operator,
    pub(crate) flags: Vec<Flag>,
    /// The expansion that zsh takes in place of a name: `${$(pwd):t}`.
    pub(crate) inner: Option<Word>,
}

impl Parameter {
    pub(crate) fn named(name: &str) -> Self {
        let (name, operator) = (name.to_owned(), Operator::Plain);
        Self { name, index: None, indirect: false, operator, flags: Vec::new(), inner: None }
    }
}

/// What zsh lets stand before a parameter's name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Flag {
    /// An array's members stay apart in quotes.
    Members,
    Split(String),
    Join(String),
    Case {
        upper: bool,
    },
    SplitIntoWords,
    Glob,
    IsSet,
    /// The value is expanded once more, and its substitutions run.
    Evaluate,
    Other,
}

#[derive(Debug)]
pub(crate) enum Operator {
    Plain,
    Length,
    /// With `or_empty`, the colon forms, an empty value counts as unset.
    IfUnset {
        action: IfUnset,
        or_empty: bool,
        word: Word,
    },
    Trim {
        side: Side,
        longest: bool,
        pattern: Word,
    },
    Replace {
        anchor: Option<Side>,
        all: bool,
        pattern: Word,
        with: Word,
    },
    Slice {
        offset: Word,
        length: Option<Word>,
    },
    Case {
        upper: bool,
        all: bool,
    },
    /// Zsh's `:h`, `:t` and their kin, without the first colon.
    Modifiers(Word),
    Other(Word),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum IfUnset {
    Default,
    Assign,
    Fail,
    /// `+`: the word if the parameter is set, and otherwise nothing.
    Nothing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Start,
    End,
}

/// The text of a word that has no quotes or expansions.
pub(crate) fn bare_text(word: &[Part]) -> Option<&str> {
    if let [Part::Bare(text)] = word { Some(text) } else { None }
}

pub(crate) fn is_name(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with(|first: char| first.is_ascii_digit())
        && text.chars().all(is_name_char)
}

pub(crate) fn is_name_char(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
