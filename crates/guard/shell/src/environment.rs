//! Shell variables, as changes laid over the environment that the hook itself was given.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::interpret::Functions;
use crate::{Hole, World};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Environment {
    variables: Rc<BTreeMap<Rc<str>, Variable>>,
    /// Those that `export -f` hands to child shells.
    pub(crate) functions: Functions,
    /// As after `env -i`.
    cleared: bool,
    /// Code that could not be read may have set any variable.
    open: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Variable {
    /// One for a scalar, and none for a variable that was unset.
    pub(crate) values: Rc<[String]>,
    pub(crate) exported: bool,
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
        match self.variables.get(name) {
            Some(variable) if variable.exported => variable.values.first().cloned(),
            Some(_) => None,
            None => self.inherited(name, world).or_else(|| self.open.then(|| Hole::Unknown.text())),
        }
    }

    pub fn export(&mut self, name: &str, value: &str) {
        self.put(name, Some(Variable { values: Rc::new([value.to_owned()]), exported: true }));
    }

    pub fn unset(&mut self, name: &str) {
        self.put(name, Some(Variable { values: Rc::new([]), exported: false }));
    }

    /// The variables that the script itself exported.
    pub fn exports(&self) -> impl Iterator<Item = (&str, &str)> {
        let exported = self.variables.iter().filter(|(_, variable)| variable.exported);
        exported.filter_map(|(name, variable)| Some((&**name, variable.values.first()?.as_str())))
    }

    /// Any variable may be set from here on.
    pub fn open(&mut self) {
        self.open = true;
    }

    pub(crate) fn is_open(&self) -> bool {
        self.open
    }

    pub(crate) fn len(&self) -> usize {
        self.variables.len()
    }

    /// What a child shell starts with.
    pub(crate) fn inheritance(&self) -> Self {
        let mut child = self.clone();
        let is_hidden = |variable: &Variable| !variable.exported && !variable.values.is_empty();
        if self.variables.values().any(is_hidden) {
            Rc::make_mut(&mut child.variables).retain(|_, variable| !is_hidden(variable));
        }
        child
    }

    pub(crate) fn own(&self, name: &str) -> Option<&Variable> {
        self.variables.get(name)
    }

    pub(crate) fn inherited(&self, name: &str, world: &dyn World) -> Option<String> {
        if self.cleared { None } else { world.variable(name) }
    }

    pub(crate) fn put(&mut self, name: &str, variable: Option<Variable>) {
        let variables = Rc::make_mut(&mut self.variables);
        match variable {
            Some(variable) => variables.insert(name.into(), variable),
            None => variables.remove(name),
        };
    }

    /// Makes unknown whatever differs in `other`, keeping the origins of both values.
    pub(crate) fn blur(&mut self, other: &Self) {
        self.open |= other.open;
        let names = self.variables.keys().chain(other.variables.keys());
        let differing: Vec<_> = names.filter(|name| self.own(name) != other.own(name)).cloned().collect();
        for name in differing {
            let both = || self.own(&name).into_iter().chain(other.own(&name));
            let text: String = both().map(|variable| variable.values.concat()).collect();
            let exported = both().any(|variable| variable.exported);
            self.put(&name, Some(Variable { values: Rc::new([Hole::derived_from(&text)]), exported }));
        }
    }
}
