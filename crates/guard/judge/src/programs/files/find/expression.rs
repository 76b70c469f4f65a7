//! `find`'s expression, evaluated with three truths: a test that is not modelled may hold.

use kingsentry_shell::{Hole, Pattern};

use crate::Entry;
use crate::words::{fits_one_of, is_one_of};

const MAX_NESTING: usize = 32;

const TESTS_WITH_A_VALUE: &str = "
    -amin -anewer -atime -cmin -cnewer -ctime -mmin -mtime -newer* -size -perm -user -group -uid -gid -links
    -inum -samefile -fstype -lname -ilname -regex -iregex -used -xtype";

#[derive(Debug)]
pub(super) enum Expression<'a> {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    Name {
        pattern: Pattern,
        whole_path: bool,
        any_case: bool,
    },
    Kind(&'a str),
    Empty,
    Prune,
    Always(Option<bool>),
    /// An index into [`Program::actions`].
    Act(usize),
}

#[derive(Debug)]
pub(super) enum Action<'a> {
    Print { end: char },
    Delete,
    Run { words: &'a [String], all_at_once: bool, in_its_folder: bool },
}

#[derive(Debug)]
pub(super) struct Program<'a> {
    pub(super) expression: Expression<'a>,
    pub(super) actions: Vec<Action<'a>>,
    pub(super) depths: std::ops::RangeInclusive<usize>,
    /// How every name that matches must end, if the expression has just one `-name`.
    pub(super) name_end: &'a str,
}

/// A file that `find` comes to. Without an entry it stands for many, of which nothing is known.
pub(super) struct Visit<'v> {
    pub(super) path: &'v str,
    pub(super) entry: Option<&'v Entry>,
    pub(super) actions: Vec<usize>,
    pub(super) is_pruned: bool,
}

impl<'a> Program<'a> {
    pub(super) fn parse(mut words: &'a [String]) -> Self {
        let mut program = Self {
            expression: Expression::Always(None),
            actions: Vec::new(),
            depths: 0..=usize::MAX,
            name_end: "",
        };
        let has_one_way = !words.iter().any(|word| is_one_of(word, "-o -or ! -not ,"));
        let name = words.iter().skip_while(|word| *word != "-name" && *word != "-iname").nth(1);
        if has_one_way && let Some(name) = name {
            program.name_end = name.rsplit(['*', '?', ']']).next().unwrap_or_default();
        }
        let mut parts = Vec::new();
        while !words.is_empty() {
            parts.push(program.alternatives(&mut words, 0));
        }
        if program.actions.is_empty() {
            parts.push(program.act(Action::Print { end: '\n' }));
        }
        program.expression = Expression::All(parts);
        program
    }

    /// Reads up to, and with, a closing bracket.
    fn alternatives(&mut self, words: &mut &'a [String], depth: usize) -> Expression<'a> {
        let (mut any, mut all, mut is_negated) = (Vec::new(), Vec::new(), false);
        while let Some(word) = words.split_off_first() {
            let primary = match word.as_str() {
                ")" => break,
                "-a" | "-and" | "," => continue,
                "-o" | "-or" => {
                    any.push(Expression::All(std::mem::take(&mut all)));
                    continue;
                }
                "!" | "-not" => {
                    is_negated = !is_negated;
                    continue;
                }
                "(" if depth < MAX_NESTING => self.alternatives(words, depth + 1),
                other => self.primary(other, words),
            };
            all.push(if std::mem::take(&mut is_negated) {
                Expression::Not(Box::new(primary))
            } else {
                primary
            });
        }
        any.push(Expression::All(all));
        Expression::Any(any)
    }

    fn primary(&mut self, word: &str, words: &mut &'a [String]) -> Expression<'a> {
        let mut value = || words.split_off_first().map_or("", String::as_str);
        match word {
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-iwholename" => {
                let (text, any_case) = (value(), word.starts_with("-i"));
                let pattern = Pattern::new(&if any_case { text.to_lowercase() } else { text.to_owned() });
                let whole_path = !matches!(word, "-name" | "-iname");
                if Hole::any_in(text) {
                    Expression::Always(None)
                } else {
                    Expression::Name { pattern, whole_path, any_case }
                }
            }
            "-type" => Expression::Kind(value()),
            "-empty" => Expression::Empty,
            "-prune" => Expression::Prune,
            "-maxdepth" | "-mindepth" => {
                let (least, most) = (*self.depths.start(), *self.depths.end());
                self.depths = match (word, value().parse()) {
                    ("-maxdepth", Ok(most)) => least..=most,
                    (_, Ok(least)) => least..=most,
                    _ => least..=most,
                };
                Expression::Always(Some(true))
            }
            "-print" | "-ls" => self.act(Action::Print { end: '\n' }),
            "-print0" => self.act(Action::Print { end: '\0' }),
            "-printf" => {
                value();
                self.act(Action::Print { end: '\n' })
            }
            "-delete" => self.act(Action::Delete),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let length = words.iter().position(|word| word == ";" || word == "+").unwrap_or(words.len());
                let command = words.split_off(..length).unwrap_or_default();
                let all_at_once = words.split_off_first().is_some_and(|end| end == "+");
                self.act(Action::Run { words: command, all_at_once, in_its_folder: word.ends_with("dir") })
            }
            "-depth" | "-xdev" | "-mount" | "-follow" | "-true" | "-noleaf" => Expression::Always(Some(true)),
            _ => {
                if fits_one_of(word, TESTS_WITH_A_VALUE) || word == "-regextype" {
                    value();
                }
                Expression::Always(None)
            }
        }
    }

    fn act(&mut self, action: Action<'a>) -> Expression<'a> {
        self.actions.push(action);
        Expression::Act(self.actions.len() - 1)
    }
}

impl Expression<'_> {
    /// `is_sure` says whether `find` surely gets this far for the file.
    pub(super) fn evaluate(
        &self,
        visit: &mut Visit<'_>,
        actions: &[Action<'_>],
        is_sure: bool,
    ) -> Option<bool> {
        match self {
            Self::All(parts) | Self::Any(parts) => {
                let decisive = matches!(self, Self::Any(_));
                let mut truth = Some(!decisive);
                for part in parts {
                    match part.evaluate(visit, actions, is_sure && truth.is_some()) {
                        Some(found) if found == decisive => return Some(decisive),
                        Some(_) => {}
                        None => truth = None,
                    }
                }
                truth
            }
            Self::Not(inner) => inner.evaluate(visit, actions, is_sure).map(|truth| !truth),
            Self::Name { pattern, whole_path, any_case } => visit.entry.map(|_| {
                let text = if *whole_path {
                    visit.path
                } else {
                    visit.path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
                };
                if *any_case { pattern.matches(&text.to_lowercase()) } else { pattern.matches(text) }
            }),
            Self::Kind(kinds) => visit.entry.map(|entry| match entry {
                Entry::File { .. } => kinds.contains('f'),
                Entry::Directory => kinds.contains('d'),
                Entry::Link { .. } => kinds.contains('l'),
                Entry::Special => kinds.contains(['b', 'c', 'p', 's']),
            }),
            // What is empty has nothing to lose, whatever is done to it.
            Self::Empty => visit.entry.map(|entry| *entry == Entry::File { size: 0 }),
            Self::Prune => {
                visit.is_pruned |= is_sure;
                Some(true)
            }
            Self::Always(truth) => *truth,
            Self::Act(index) => {
                visit.actions.push(*index);
                (!matches!(actions.get(*index), Some(Action::Run { .. }))).then_some(true)
            }
        }
    }
}
