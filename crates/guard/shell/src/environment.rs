//! Shell variables, as changes laid over the environment that the hook itself was given.

use std::iter;
use std::rc::Rc;

use crate::interpret::Functions;
use crate::table::Table;
use crate::{Hole, World};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Environment {
    /// What a child process notices: the variables that are exported, and those that were unset.
    passed_on: Table<Variable>,
    private: Table<Variable>,
    /// Those that `export -f` hands to child shells.
    pub(crate) functions: Functions,
    /// As after `env -i`.
    cleared: bool,
    /// Code that could not be read may have set any variable.
    open: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Variable {
    /// One for a scalar, and none for a variable that was unset.
    pub(crate) values: Rc<[String]>,
    pub(crate) exported: bool,
    /// In zsh, a subscript picks a member of an array and a character of anything else.
    pub(crate) is_array: bool,
}

impl Variable {
    fn scalar(value: String, exported: bool) -> Self {
        Self { values: Rc::new([value]), exported, is_array: false }
    }
}

impl Environment {
    /// The environment of another machine, of which nothing is known.
    pub fn unknown() -> Self {
        Self { open: true, ..Self::empty() }
    }

    pub fn empty() -> Self {
        Self { cleared: true, ..Self::default() }
    }

    /// The value that a child process would see.
    pub fn get(&self, name: &str, world: &dyn World) -> Option<String> {
        match self.own(name) {
            Some(variable) if variable.exported => variable.values.first().cloned(),
            Some(_) => None,
            None => self.inherited(name, world).or_else(|| self.open.then(|| Hole::Unknown.text())),
        }
    }

    pub fn export(&mut self, name: &str, value: &str) {
        self.put(name, Some(Variable::scalar(value.to_owned(), true)));
    }

    pub fn unset(&mut self, name: &str) {
        self.put(name, Some(Variable::default()));
    }

    /// The variables that the script itself exported, by name. Nothing is done until one is asked for.
    pub fn exports(&self) -> impl Iterator<Item = (&str, &str)> {
        let sorted = iter::once_with(|| {
            let mut entries = self.passed_on.entries();
            entries.sort_unstable_by_key(|&(name, _)| name);
            entries
        });
        sorted.flatten().filter_map(|(name, variable)| Some((name, variable.values.first()?.as_str())))
    }

    /// At least as many as [`Self::exports`] gives, which takes time to list them.
    pub fn most_exports(&self) -> usize {
        self.passed_on.len()
    }

    /// One of [`Self::exports`].
    pub fn export_of(&self, name: &str) -> Option<&str> {
        self.passed_on.get(name)?.values.first().map(String::as_str)
    }

    /// Any variable may be set from here on.
    pub fn open(&mut self) {
        self.open = true;
    }

    pub(crate) fn is_open(&self) -> bool {
        self.open
    }

    /// What a child shell starts with.
    pub(crate) fn inheritance(&self) -> Self {
        Self { private: Table::default(), ..self.clone() }
    }

    pub(crate) fn own(&self, name: &str) -> Option<&Variable> {
        self.private.get(name).or_else(|| self.passed_on.get(name))
    }

    pub(crate) fn inherited(&self, name: &str, world: &dyn World) -> Option<String> {
        if self.cleared { None } else { world.variable(name) }
    }

    pub(crate) fn put(&mut self, name: &str, variable: Option<Variable>) {
        let is_private =
            variable.as_ref().is_some_and(|variable| !variable.exported && !variable.values.is_empty());
        let (private, passed_on) = if is_private { (variable, None) } else { (None, variable) };
        self.private.put(name, private);
        self.passed_on.put(name, passed_on);
    }

    /// Makes unknown whatever differs in `other`, keeping the origins of both values.
    /// Returns how many variables differed.
    pub(crate) fn blur(&mut self, other: &Self) -> usize {
        self.open |= other.open;
        let mut differing = self.private.differences(&other.private);
        differing.extend(self.passed_on.differences(&other.passed_on));
        for name in &differing {
            let both = || self.own(name).into_iter().chain(other.own(name));
            let text: String = both().map(|variable| variable.values.concat()).collect();
            let blurred =
                Variable::scalar(Hole::derived_from(&text), both().any(|variable| variable.exported));
            if self.own(name) != Some(&blurred) {
                self.put(name, Some(blurred));
            }
        }
        differing.len()
    }
}
