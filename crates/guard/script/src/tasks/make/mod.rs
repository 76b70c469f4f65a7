//! What `make` would run.

mod expansion;
mod read;
mod text;
mod variables;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use self::variables::{Assignment, Variable};
use super::MakeRequest;
use crate::budget::Budget;
use crate::{LimitReached, Machine};

#[derive(Default, Clone)]
struct Rule {
    prerequisites: Vec<String>,
    /// Recipes by their position in `Make::recipes`. Each rule that names the target adds one.
    recipes: Vec<usize>,
    /// Target-specific assignments.
    assignments: Vec<Rc<str>>,
}

struct Make<'a> {
    machine: &'a mut dyn Machine,
    budget: Budget,
    variables: BTreeMap<String, Variable>,
    overridden: BTreeSet<String>,
    exported: BTreeSet<String>,
    rules: BTreeMap<String, Rule>,
    patterns: BTreeSet<String>,
    recipes: Vec<Vec<String>>,
    made: BTreeSet<String>,
    lines: Vec<String>,
}

/// The shell lines that `make` would run, in order, each in a shell of its own.
///
/// File times are not known, so every target counts as out of date.
pub fn make_recipes(
    request: &MakeRequest<'_>,
    machine: &mut dyn Machine,
) -> Result<Vec<String>, LimitReached> {
    let mut make = Make {
        machine,
        budget: Budget::default(),
        variables: BTreeMap::new(),
        overridden: BTreeSet::new(),
        exported: BTreeSet::new(),
        rules: BTreeMap::new(),
        patterns: BTreeSet::new(),
        recipes: Vec::new(),
        made: BTreeSet::new(),
        lines: Vec::new(),
    };
    make.set("MAKECMDGOALS", &request.targets.join(" "));
    for assignment in request.overrides.iter().filter_map(|word| Assignment::parse(word)) {
        make.assign(&assignment);
        make.overridden.insert(assignment.name.to_owned());
        make.exported.insert(assignment.name.to_owned());
    }
    make.read(request.source);
    let default = [make.value(".DEFAULT_GOAL")];
    for target in if request.targets.is_empty() { &default } else { request.targets } {
        make.make(target.trim());
    }
    make.budget.settle(make.machine).map(|()| make.lines)
}
