//! Conditionals and loops.

use super::state::joint_status;
use super::{Flow, Shell, State, split};
use crate::error::Result;
use crate::limits::{MAX_ROUNDS, UNCOUNTED_ROUNDS};
use crate::syntax::{Compound, Connector, List, Word};
use crate::{Gap, Hole, Status};

impl Shell<'_> {
    pub(super) fn compound(&mut self, compound: &Compound, states: Vec<State>) -> Result<Vec<State>> {
        match compound {
            Compound::Group(list) => self.list(list, states),
            Compound::Subshell(list) => self.each_state(states, |shell, state| {
                let done = shell.list(list, vec![state.clone()])?;
                Ok(vec![state.with(joint_status(&done))])
            }),
            Compound::If { arms, otherwise } => self.conditional(arms, otherwise, states),
            Compound::While { until, condition, body } => self.while_loop(*until, condition, body, states),
            Compound::For { names, items, body } => {
                self.each_state(states, |shell, state| shell.for_loop(names, items, body, state))
            }
            Compound::Case { subject, arms, falls_through } => {
                self.each_state(states, |shell, state| shell.case(subject, arms, *falls_through, state))
            }
            Compound::Test(words) => self.each_state(states, |shell, mut state| {
                let words: Result<Vec<_>> =
                    words.iter().map(|word| shell.expand_text(word, &mut state)).collect();
                let status = shell.test(&words?, &state);
                Ok(vec![state.with(status)])
            }),
            Compound::Arithmetic(expression) => self.each_state(states, |shell, mut state| {
                shell.expand_arithmetic(expression, &mut state)?;
                Ok(vec![state.with(Status::Unknown)])
            }),
        }
    }

    /// The states in which `condition` holds, and all others.
    fn decide(&mut self, condition: &List, states: Vec<State>) -> Result<(Vec<State>, Vec<State>)> {
        let tested = self.testing(|shell| shell.list(condition, states))?;
        let (failed, mut passed) = split(tested, Connector::Or);
        let stopped = passed.extract_if(.., |state| !state.goes_on()).chain(failed).collect();
        Ok((passed, stopped))
    }

    fn conditional(
        &mut self,
        arms: &[(List, List)],
        otherwise: &List,
        mut states: Vec<State>,
    ) -> Result<Vec<State>> {
        let outside = self.world.meter().open_branches();
        let mut done = Vec::new();
        for (condition, body) in arms {
            let (passed, others) = self.decide(condition, states)?;
            if others.iter().any(State::goes_on) && !passed.is_empty() {
                done.extend(self.maybe(|shell| {
                    if matches!(condition.as_slice(), [only] if only.rest.is_empty() && only.first.is_plain())
                    {
                        shell.world.meter().await_success();
                    }
                    shell.list(body, passed)
                })?);
                self.world.meter().open_branch();
            } else {
                done.extend(self.list(body, passed)?);
            }
            states = others;
        }
        let untaken =
            states.into_iter().map(|state| if state.goes_on() { state.with(Status::Likely) } else { state });
        done.extend(self.list(otherwise, untaken.collect())?);
        self.world.meter().close_branches(outside);
        Ok(self.merge(done))
    }

    fn while_loop(
        &mut self,
        until: bool,
        condition: &List,
        body: &List,
        mut states: Vec<State>,
    ) -> Result<Vec<State>> {
        let mut done = Vec::new();
        let mut uncounted = 0;
        let allowance = self.world.meter().steps_left();
        for round in 0..=MAX_ROUNDS {
            // Fewer rounds can be too many where each is long, as with a loop over lines in one over files.
            let is_costly = self.world.meter().steps_left() < allowance / 2 && !self.input.rest().is_empty();
            if round == MAX_ROUNDS || is_costly {
                self.world.skipped(Gap::LongLoop);
                self.input.collapse();
            }
            let (progress, before) = (self.progress(&states), states.clone());
            let (passed, others) = self.decide(condition, states)?;
            let (failed, stopped): (Vec<_>, Vec<_>) = others.into_iter().partition(State::goes_on);
            let (entering, leaving) = if until { (failed, passed) } else { (passed, failed) };
            done.extend(stopped.into_iter().chain(leaving));
            states = self.maybe(|shell| shell.round(body, entering, &mut done))?;
            uncounted += usize::from(self.progress(&states) >= progress);
            if states.is_empty() || uncounted == UNCOUNTED_ROUNDS {
                if states.iter().any(|state| before.iter().all(|earlier| earlier.scope != state.scope)) {
                    self.world.skipped(Gap::OpenLoop);
                }
                break;
            }
        }
        done.extend(states);
        Ok(self.after_loop(done))
    }

    /// Shrinks while a loop works through its input or its arguments.
    fn progress(&self, states: &[State]) -> usize {
        self.input.rest().len() + states.iter().map(|state| state.scope.arguments.len()).max().unwrap_or(0)
    }

    fn for_loop(
        &mut self,
        names: &[String],
        items: &[Word],
        body: &List,
        mut state: State,
    ) -> Result<Vec<State>> {
        let (items, most) = (self.expand_words(items, &mut state)?, MAX_ROUNDS * names.len());
        if items.len() > most {
            self.world.skipped(Gap::LongLoop);
        }
        let items = Hole::at_most(most, items);
        let (mut states, mut done) = (vec![state], Vec::new());
        for (round, items) in items.chunks(names.len().max(1)).enumerate() {
            // One item stands for all that were cut, under every name.
            let missing = items.first().filter(|_| round == MAX_ROUNDS).cloned().unwrap_or_default();
            for (position, name) in names.iter().enumerate() {
                for state in &mut states {
                    self.assign(name, vec![items.get(position).unwrap_or(&missing).clone()], state)?;
                }
            }
            states = self.round(body, states, &mut done)?;
        }
        done.extend(states);
        Ok(self.after_loop(done))
    }

    /// Runs a loop's body once. Returns the states that go round again, and adds the others to `done`.
    fn round(&mut self, body: &List, states: Vec<State>, done: &mut Vec<State>) -> Result<Vec<State>> {
        self.loops += 1;
        let again = self.list(body, states);
        self.loops -= 1;
        let mut again = again?;
        done.extend(again.extract_if(.., |state| !matches!(state.flow, Flow::Onward | Flow::Continue)));
        *done = self.merge(std::mem::take(done));
        Ok(self.merge(again.into_iter().map(|state| State { flow: Flow::Onward, ..state }).collect()))
    }

    fn case(
        &mut self,
        subject: &Word,
        arms: &[(Vec<Word>, List)],
        falls_through: bool,
        mut state: State,
    ) -> Result<Vec<State>> {
        let subject = self.expand_text(subject, &mut state)?;
        let is_known = !Hole::any_in(&subject) && !falls_through;
        let mut done = Vec::new();
        for (patterns, body) in arms {
            let mut matches = Some(false);
            for pattern in patterns {
                let pattern = self.expand_pattern(pattern, &mut state)?;
                let meter = self.world.meter();
                let usable = pattern.filter(|pattern| is_known && meter.affords(pattern.cost(&subject)));
                match usable.map(|pattern| pattern.matches(&subject)) {
                    Some(false) => {}
                    found => matches = found.or(matches.filter(|&earlier| earlier)),
                }
            }
            match matches {
                Some(true) if done.is_empty() => return self.list(body, vec![state]),
                Some(false) => {}
                _ => done.extend(self.maybe(|shell| shell.list(body, vec![state.clone()]))?),
            }
        }
        done.push(state.with(Status::Likely));
        Ok(self.merge(done))
    }

    fn after_loop(&mut self, states: Vec<State>) -> Vec<State> {
        let leave = |state: State| match state.flow {
            Flow::Onward | Flow::Break => State { flow: Flow::Onward, status: Status::Unknown, ..state },
            _ => state,
        };
        self.merge(states.into_iter().map(leave).collect())
    }
}
