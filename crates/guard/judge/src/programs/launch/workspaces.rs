//! Monorepos: which of their packages a command is run in.

use std::path::Path;

use kingsentry_shell::{GlobOptions, Hole, Outcome, Pattern, absolute, normalize};

use super::manifests::Manifest;
use super::packages::pass_on;
use crate::analysis::Resolved;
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
            let is_recursive = args.has("--workspaces --ws")
                || call.arguments.iter().take(2).any(|word| is_one_of(word, "-r --recursive -ws"));
            if filters.is_empty() && !is_recursive {
                return None;
            }
            (filters, words)
        }
    };
    let folders: Vec<_> =
        packages(call, directory, &filters).iter().map(|package| package.folder().to_owned()).collect();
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
    for package in packages(call, &call.path("."), &filters) {
        output.extend(
            scripts.iter().filter_map(|script| package.run(call, script, &[])).map(|outcome| outcome.output),
        );
    }
    Outcome::printing(output)
}

/// The packages of the monorepo around `directory` that any of `filters` picks, or all of them.
fn packages(call: &mut Call<'_, '_>, directory: &str, filters: &[&str]) -> Vec<Manifest> {
    let start = normalize(Path::new(directory));
    let Some((root, patterns)) =
        start.ancestors().find_map(|folder| Some((folder, patterns_in(call, folder)?)))
    else {
        return Vec::new();
    };
    let root = root.to_string_lossy();
    let mut folders = Vec::new();
    for pattern in patterns.iter().filter(|pattern| !pattern.starts_with('!')) {
        // A real `**` would lead through every `node_modules`.
        for depth in ["*", "*/*"].iter().take(if pattern.contains("**") { 2 } else { 1 }) {
            folders.extend(call.glob(&root, &pattern.replace("**", depth), GlobOptions::default()));
        }
    }
    let picked = |folder: &String| {
        let package = Manifest::at(call, &normalize(absolute(&root, folder).as_ref()), "npm")?;
        (filters.is_empty() || filters.iter().any(|filter| picks(filter, &package))).then_some(package)
    };
    folders.iter().take(MAX_PACKAGES).filter_map(picked).collect()
}

/// Where the packages are, if `folder` is the root of a monorepo.
fn patterns_in(call: &Call<'_, '_>, folder: &Path) -> Option<Vec<String>> {
    let list = call.files().peek(&Resolved::at(folder.join("pnpm-workspace.yaml")));
    let items = list.lines().filter_map(|line| line.trim().strip_prefix("- "));
    let mut patterns: Vec<_> = items.map(|item| item.trim().trim_matches(['"', '\'']).to_owned()).collect();
    if patterns.is_empty() {
        patterns = Manifest::at(call, folder, "npm")?.workspaces;
    }
    (!patterns.is_empty()).then_some(patterns)
}

/// A filter is a name or a folder. One that follows dependencies or history may pick any package.
fn picks(filter: &str, package: &Manifest) -> bool {
    let pattern = Pattern::new(filter.trim_start_matches("./").trim_end_matches('/'));
    let is_end_of = |text: &str| {
        pattern.matches(text)
            || text.match_indices('/').any(|(at, _)| pattern.matches(text.split_at(at + 1).1))
    };
    filter.contains("...")
        || filter.starts_with(['!', '[', '{'])
        || Hole::any_in(filter)
        || is_end_of(&package.name)
        || is_end_of(package.folder())
}
