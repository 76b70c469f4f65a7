//! Runs the steps that a task runner's file gives.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use kingsentry_script::tasks::Plan;
use kingsentry_shell::{Hole, Outcome, absolute};

use super::gaps;
use crate::programs::Call;
use crate::{Fact, Unread};

/// Lists the tasks that are running, for those that they start. No shell can spell this name.
const RUNNING: &str = "<running tasks>";

/// A task may start itself once with other variables set. More often than that, it would never end.
const MAX_REENTRIES: usize = 2;

/// One run of a task file.
#[derive(Hash)]
pub(super) struct Invocation<'a> {
    pub(super) path: &'a str,
    pub(super) directory: &'a str,
    pub(super) words: &'a [String],
}

impl Invocation<'_> {
    /// `plan` is given the file's text.
    pub(super) fn run(
        &self,
        call: &mut Call<'_, '_>,
        plan: impl FnOnce(&mut Call<'_, '_>, &str) -> Plan,
    ) -> Outcome {
        let running = call.variable(RUNNING).unwrap_or_default();
        let mark = format!("{:x};", BuildHasherDefault::<DefaultHasher>::new().hash_one(self));
        if running.matches(&mark).count() >= MAX_REENTRIES {
            call.note_fact(Fact::Unread(Unread::Computed));
            return Outcome::unknown();
        }
        let running = running + &mark;
        let source = call.open_script(self.path);
        let plan = plan(call, &source);
        let mut output = String::new();
        for steps in plan.steps.chunk_by(|step, next| step.file == next.file) {
            gaps::in_file(call, steps.first().and_then(|step| step.file.as_deref()), |call| {
                for step in steps {
                    let directory = absolute(self.directory, step.directory.as_deref().unwrap_or("."));
                    let mut start = call.child_in(Some(&directory), &["sh"]);
                    start.environment.export(RUNNING, &running);
                    for (name, value) in &*step.environment {
                        start.environment.export(name, value);
                    }
                    output += &call.follow_shell(&step.text, &start).output;
                }
            });
        }
        gaps::report(call, &plan.gaps);
        call.close_script();
        Outcome::printing(Hole::derived_from(&output))
    }
}
