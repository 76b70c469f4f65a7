//! Build output, caches and scratch space.

use std::path::Path;

use super::{file_name, names};
use crate::words::fits_one_of;

pub(crate) const TEMPORARY_ROOTS: &str =
    "/tmp /var/tmp /dev/shm /dev/fd /private/tmp /private/var/tmp /private/var/folders /var/folders";

pub(crate) const CACHES_IN_HOME: &str = "
    .cache Library/Caches Library/Developer/Xcode/DerivedData .npm .pnpm-store .local/share/pnpm/store
    .yarn/cache .yarn/berry/cache .bun/install/cache .node-gyp .cargo/registry .cargo/git .gradle/caches
    .gradle/daemon .m2/repository .ivy2/cache .nuget/packages go/pkg .pub-cache .composer/cache .ccache
    .cocoapods/repos .conda/pkgs .terraform.d/plugin-cache .kube/cache .docker/buildx";

/// Names that only tools give, so nobody's work is under them.
const DISPOSABLE: &str = "
    node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox
    .venv venv .eggs *.egg-info .ipynb_checkpoints htmlcov .coverage .coverage.* .nyc_output .next .nuxt
    .svelte-kit .astro .angular .expo .turbo .vite .parcel-cache .cache .sass-cache .eslintcache
    .docusaurus .gradle .dart_tool .stack-work .zig-cache .terraform .terragrunt-cache CMakeFiles
    CMakeCache.txt DerivedData .DS_Store Thumbs.db *.pyc *.pyo *.o *.class *.tsbuildinfo *.swp *.swo";

/// Names that usually mean output, unless git tracks what is in them.
const OUTPUT_FOLDERS: &str = "
    dist build _build out .output target bin obj coverage tmp temp .tmp cache logs log vendor deps Pods
    _site site-packages storybook-static playwright-report test-results generated cmake-build-* zig-out
    dist-* build-* env";

const OUTPUT_FILES: &str = "
    *.log *.log.* *.tmp *.temp *.orig *.rej *~ *.pid *.sock *.lock *.out *.prof *.pprof *.test *.a *.so
    *.dylib *.dll *.exe *.wasm *.jar *.war *.whl *.map *.gcda *.gcno *.profraw *.lcov lcov.info
    coverage.* junit.xml package-lock.json pnpm-lock.yaml bun.lockb go.sum core nohup.out";

pub(crate) fn is_disposable(path: &Path) -> bool {
    names(path).any(|name| fits_one_of(name, DISPOSABLE))
}

/// Whether a path that git does not track, relative to its repository, is made by a tool.
///
/// A folder such as `src/build` may be source, so unless git ignores the path only its first and
/// last names count.
pub fn is_output(relative: &Path, is_ignored: bool) -> bool {
    let last = relative.iter().count().saturating_sub(1);
    let is_output_folder = |(position, name)| match name {
        // Scripts and vendored sources are kept under these too.
        "bin" | "env" | "vendor" | "deps" | "log" => is_ignored,
        _ => (is_ignored || position == 0 || position == last) && fits_one_of(name, OUTPUT_FOLDERS),
    };
    is_disposable(relative)
        || fits_one_of(file_name(relative), OUTPUT_FILES)
        || names(relative).enumerate().any(is_output_folder)
}
