//! Finds the manifest that defines a task, and runs it.

use std::path::Path;

use kingsentry_script::tasks::{Manifest, Plan, Runner};
use kingsentry_script::{Cause, Gap};
use kingsentry_shell::{Hole, Outcome, Pattern, normalize};

use super::options::Options;
use super::packages::pass_on;
use super::plans::Invocation;
use crate::analysis::Follow;
use crate::places::file_name;
use crate::programs::{Call, either};
use crate::words::prefixed;

const POE: Options = Options::new("-C --directory --root -e --executor", "-q -v --ansi");

/// A manifest on the disk.
pub(super) struct Package {
    path: String,
    /// Where its tasks run.
    pub(super) folder: String,
    manifest: Result<Manifest, Gap>,
}

impl Package {
    pub(super) fn at(call: &Call<'_, '_>, folder: &Path, runner: Runner, file: &str) -> Option<Self> {
        let path = folder.join(file).to_string_lossy().into_owned();
        call.exists(&path).then_some(())?;
        let text = call.files().peek_whole(&call.resolve(&path, Follow::Links)?);
        call.meter().spend(16 + text.len() / 64).ok()?;
        // What an earlier command has made of the file is unknown, but need not be wrong.
        let is_partial = Hole::any_in(&text);
        let manifest = Manifest::parse(runner, &path, text);
        let manifest =
            manifest.map_err(|gap| if is_partial { Gap { cause: Cause::Computed, ..gap } } else { gap });
        Some(Self { path, folder: folder.to_string_lossy().into_owned(), manifest })
    }

    pub(super) fn all_in(call: &Call<'_, '_>, folder: &Path, runner: Runner) -> impl Iterator<Item = Self> {
        runner.files().iter().filter_map(move |file| Self::at(call, folder, runner, file))
    }

    /// The manifest that may define the task `name`, in `directory` or above it, or else the nearest.
    pub(super) fn nearest(call: &Call<'_, '_>, directory: &str, runner: Runner, name: &str) -> Option<Self> {
        let start = normalize(Path::new(&call.path(directory)));
        let mut packages = start.ancestors().flat_map(|folder| Self::all_in(call, folder, runner));
        let first = packages.next()?;
        let looks_further =
            matches!(runner, Runner::Deno | Runner::Hatch | Runner::Mise | Runner::Pixi | Runner::Poe);
        if first.may_define(name) || !looks_further {
            return Some(first);
        }
        packages.find(|package| package.may_define(name)).or(Some(first))
    }

    pub(super) fn path(&self) -> &str {
        &self.path
    }

    pub(super) fn manifest(&self) -> Option<&Manifest> {
        self.manifest.as_ref().ok()
    }

    fn may_define(&self, name: &str) -> bool {
        self.manifest().is_none_or(|manifest| manifest.has_task(name))
    }

    /// Runs a task between its hooks. `None` if the manifest is not known to have such a task.
    pub(super) fn run(&self, call: &mut Call<'_, '_>, name: &str, arguments: &[String]) -> Option<Outcome> {
        let plan = match &self.manifest {
            Ok(manifest) => manifest.plan(name, arguments),
            Err(gap) => Plan { steps: Vec::new(), gaps: vec![gap.clone()] },
        };
        if plan.steps.is_empty() && plan.gaps.is_empty() {
            return None;
        }
        let words = prefixed(&[name], arguments);
        let outcome =
            Invocation { path: &self.path, directory: &self.folder, words: &words }.run(call, |_, _| plan);
        self.manifest()?.has_task(name).then_some(outcome)
    }

    /// Runs each task whose name fits `pattern`.
    pub(super) fn run_matching(
        &self,
        call: &mut Call<'_, '_>,
        pattern: &str,
        arguments: &[String],
    ) -> Option<Outcome> {
        let Some(manifest) = self.manifest().filter(|_| pattern.contains('*')) else {
            return self.run(call, pattern, arguments);
        };
        let pattern = Pattern::new(pattern);
        either(
            manifest
                .task_names()
                .filter(|name| pattern.matches(name))
                .filter_map(|name| self.run(call, name, arguments)),
        )
    }
}

/// Runs the task that `words` start with. `None` if there is none.
pub(super) fn run_task(
    call: &mut Call<'_, '_>,
    runner: Runner,
    directory: &str,
    words: &[String],
) -> Option<Outcome> {
    let (name, arguments) = words.split_first()?;
    Package::nearest(call, directory, runner, name)?.run_matching(call, name, arguments)
}

pub(super) fn poe(call: &mut Call<'_, '_>) -> Outcome {
    POE.run_each(call, call.arguments, |call, args, words| {
        if args.has("-d --dry-run") {
            return Outcome::unknown();
        }
        run_task(call, Runner::Poe, args.value("-C --directory --root").unwrap_or("."), words)
            .unwrap_or_else(|| pass_on(call))
    })
}

/// Follows the environments that `-e` names, or else what all have in common.
pub(super) fn tox(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-e -c --conf");
    let only_looks = args.has("-n --notest -l -a --listenvs --showconfig --version -h")
        || matches!(args.operand(0), Some("list" | "l" | "config" | "c" | "depends" | "devenv"));
    let package = match args.value("-c --conf") {
        _ if only_looks => None,
        Some(file) if !call.is_directory(file) => {
            let path = normalize(Path::new(&call.path(file)));
            path.parent().and_then(|folder| Package::at(call, folder, Runner::Tox, file_name(&path)))
        }
        folder => Package::nearest(call, folder.unwrap_or("."), Runner::Tox, ""),
    };
    let names = args.values("-e").flat_map(|names| names.split(',')).chain((!args.has("-e")).then_some("py"));
    either(names.filter_map(|name| package.as_ref()?.run(call, name, &prefixed(&[], args.tail()))))
        .unwrap_or_else(Outcome::unknown)
}
