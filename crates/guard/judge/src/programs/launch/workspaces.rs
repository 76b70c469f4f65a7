//! Monorepos: which of their packages a command is run in.

use std::path::Path;

use kingsentry_messages::script as say;
use kingsentry_script::tasks::{Manifest, Runner};
use kingsentry_shell::{GlobOptions, Hole, Outcome, Pattern, absolute, normalize};

use super::gaps;
use super::manifests::Package;
use super::packages::pass_on;
use crate::programs::{Args, Call};
use crate::words::is_one_of;

/// Packages past this many are not looked into.
const MAX_PACKAGES: usize = 200;

/// The folders that a package manager is told to work in, and the words that it runs there.
/// `None` if it works in one package only.
pub(super) fn chosen<'w>(
    call: &mut Call<'_, '_>,
    directory: &str,
    args: &Args<'_>,
    words: &'w [String],
) -> Option<(Vec<String>, &'w [String])> {
    let (filters, words) = match words {
        [verb, name, rest @ ..] if verb == "workspace" => (vec![name.as_str()], rest),
        [verb, each, rest @ ..] if verb == "workspaces" && each == "foreach" => {
            (Vec::new(), Args::leading(rest, "--from --include --exclude -j --jobs").1)
        }
        [verb, rest @ ..] if verb == "workspaces" => (Vec::new(), rest),
        _ => {
            let filters: Vec<_> = args.values("-w --workspace --filter -F").collect();
            // After the verb, `-r` may well belong to the program that is run.
            let options = call.arguments.len() - words.len();
            let is_recursive = args.has("--workspaces --ws")
                || call.arguments.iter().take(options + 2).any(|word| is_one_of(word, "-r --recursive -ws"));
            if filters.is_empty() && !is_recursive {
                return None;
            }
            (filters, words)
        }
    };
    let folders: Vec<_> =
        packages(call, Runner::Npm, directory, &filters).into_iter().map(|it| it.folder).collect();
    (!folders.is_empty()).then_some((folders, words))
}

/// Turborepo, Lerna and Nx, which run a script in each package that has it.
pub(super) fn orchestrator(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-F --filter --scope -p --projects -t --target --targets --concurrency");
    let mut filters: Vec<_> =
        args.values("-F --filter --scope -p --projects").flat_map(|list| list.split(',')).collect();
    let mut scripts = match args.operands.as_slice() {
        _ if args.has("--dry --dry-run --graph") => return Outcome::unknown(),
        ["run", scripts @ ..] | scripts => scripts.to_vec(),
    };
    if call.name == "nx"
        && let Some((package, script)) = scripts.first().and_then(|task| task.split_once(':'))
    {
        (filters, scripts) = (vec![package], vec![script]);
    }
    scripts.extend(args.values("-t --target --targets"));
    let mut output = pass_on(call).output;
    for package in packages(call, Runner::Npm, &call.path("."), &filters) {
        output.extend(
            scripts.iter().filter_map(|script| package.run(call, script, &[])).map(|outcome| outcome.output),
        );
    }
    Outcome::printing(output)
}

/// The packages of the monorepo around `directory` that any of `filters` picks, or all of them.
pub(super) fn packages(
    call: &mut Call<'_, '_>,
    runner: Runner,
    directory: &str,
    filters: &[&str],
) -> Vec<Package> {
    let start = normalize(Path::new(directory));
    let Some(root) = start.ancestors().find_map(|folder| root_at(call, folder, runner)) else {
        return Vec::new();
    };
    let mut folders = Vec::new();
    for pattern in patterns(&root) {
        // A real `**` would lead through every `node_modules`.
        for depth in ["*", "*/*"].iter().take(if pattern.contains("**") { 2 } else { 1 }) {
            folders.extend(call.glob(&root.folder, &pattern.replace("**", depth), GlobOptions::default()));
        }
    }
    let picked = |folder: &String| {
        let package =
            Package::all_in(call, &normalize(absolute(&root.folder, folder).as_ref()), runner).next()?;
        (filters.is_empty() || filters.iter().any(|filter| picks(filter, &package))).then_some(package)
    };
    let mut packages: Vec<_> = folders.iter().filter_map(picked).take(MAX_PACKAGES + 1).collect();
    if packages.len() > MAX_PACKAGES {
        packages.pop();
        gaps::in_file(call, Some(root.path()), |call| call.unread(say::too_many_packages(MAX_PACKAGES)));
    }
    packages
}

/// The file that says where the packages are, if `folder` is the root of a monorepo.
fn root_at(call: &Call<'_, '_>, folder: &Path, runner: Runner) -> Option<Package> {
    let list = Package::at(call, folder, runner, "pnpm-workspace.yaml");
    list.into_iter().chain(Package::all_in(call, folder, runner)).find(|root| patterns(root).next().is_some())
}

fn patterns(root: &Package) -> impl Iterator<Item = &str> {
    root.manifest().into_iter().flat_map(Manifest::workspaces).filter(|pattern| !pattern.starts_with('!'))
}

/// A filter is a name or a folder. One that follows dependencies or history may pick any package.
fn picks(filter: &str, package: &Package) -> bool {
    let pattern = Pattern::new(filter.trim_start_matches("./").trim_end_matches('/'));
    let is_end_of = |text: &str| {
        pattern.matches(text)
            || text.match_indices('/').any(|(at, _)| pattern.matches(text.split_at(at + 1).1))
    };
    filter.contains("...")
        || filter.starts_with(['!', '[', '{'])
        || Hole::any_in(filter)
        || package.manifest().is_none_or(|manifest| is_end_of(manifest.package_name()))
        || is_end_of(&package.folder)
}
