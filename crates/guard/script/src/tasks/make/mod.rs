//! What `make` would run.

mod expansion;
mod read;
mod text;
mod variables;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use self::variables::{Assignment, Variable};
use super::{Plan, Planner, Request};
use crate::Machine;
use crate::budget::Place;

#[derive(Default, Clone)]
struct Rule {
    prerequisites: Vec<String>,
    /// Recipes by their position in `Make::recipes`. Each rule that names the target adds one.
    recipes: Vec<usize>,
    /// Where it is first named.
    place: Option<Place>,
    /// Target-specific assignments.
    assignments: Vec<Rc<str>>,
}

struct Make<'a> {
    plan: Planner<'a>,
    variables: BTreeMap<String, Variable>,
    overridden: BTreeSet<String>,
    exported: BTreeSet<String>,
    /// After a bare `export`, every variable is.
    exports_all: bool,
    rules: BTreeMap<String, Rule>,
    patterns: BTreeSet<String>,
    recipes: Vec<Vec<(Place, String)>>,
    made: BTreeSet<String>,
}

/// File times are not known, so every target counts as out of date.
pub fn make_plan(request: &Request<'_>, machine: &mut dyn Machine) -> Plan {
    let mut make = Make {
        plan: Planner::new(request, machine),
        variables: BTreeMap::new(),
        overridden: BTreeSet::new(),
        exported: BTreeSet::new(),
        exports_all: false,
        rules: BTreeMap::new(),
        patterns: BTreeSet::new(),
        recipes: Vec::new(),
        made: BTreeSet::new(),
    };
    make.set("MAKECMDGOALS", &request.words.join(" "));
    let file =
        request.path.strip_prefix(&format!("{}/", make.plan.machine.directory())).unwrap_or(request.path);
    make.set("MAKEFILE_LIST", file);
    for assignment in request.overrides.iter().filter_map(|word| Assignment::parse(word)) {
        make.assign(&assignment);
        make.overridden.insert(assignment.name.to_owned());
        make.exported.insert(assignment.name.to_owned());
    }
    make.read(request.source);
    let default = [make.value(".DEFAULT_GOAL")];
    for target in if request.words.is_empty() { &default } else { request.words } {
        make.make(target.trim());
    }
    make.plan.finish()
}
