//! Build output, caches and scratch space.

use std::ffi::OsStr;
use std::path::Path;

use super::{file_name, names};
use crate::words::{fits_one_of, is_one_of};

pub(crate) const TEMPORARY_ROOTS: &str =
    "/tmp /var/tmp /dev/shm /dev/fd /private/tmp /private/var/tmp /private/var/folders /var/folders";

pub(crate) const CACHES_IN_HOME: &str = "
    .cache Library/Caches Library/Developer/Xcode/DerivedData .npm .pnpm-store .local/share/pnpm/store
    .yarn/cache .yarn/berry/cache .bun/install/cache .node-gyp .cargo/registry .cargo/git .gradle/caches
    .gradle/daemon .m2/repository .ivy2/cache .nuget/packages go/pkg .pub-cache .composer/cache .ccache
    .cocoapods/repos .conda/pkgs .terraform.d/plugin-cache .kube/cache .docker/buildx";

/// Names that only tools give, so that nobody's work is under them.
const TOOLS_OWN: &str = "
    node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox
    .venv .eggs *.egg-info .ipynb_checkpoints htmlcov .coverage .coverage.* .nyc_output .next .nuxt
    .svelte-kit .astro .angular .expo .turbo .vite .parcel-cache .sass-cache .eslintcache
    .docusaurus .gradle .dart_tool .stack-work .zig-cache .terraform .terragrunt-cache CMakeFiles
    CMakeCache.txt DerivedData .DS_Store Thumbs.db *.pyc *.pyo *.o *.class *.tsbuildinfo *.swp *.swo";

/// Tools' folders into which they copy the project's settings, secrets included.
const WITH_SETTINGS: &str = ".next .nuxt .svelte-kit .expo .terraform .terragrunt-cache";

/// What a Python virtual environment consists of.
const ENVIRONMENT: &str =
    "bin lib lib64 include share etc man Scripts Lib Include pyvenv.cfg CACHEDIR.TAG .gitignore .lock";

const LOCK_FILES: &str = "
    package-lock.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb deno.lock Cargo.lock uv.lock poetry.lock pdm.lock
    Pipfile.lock pixi.lock Gemfile.lock composer.lock go.sum go.work.sum packages.lock.json gradle.lockfile
    pubspec.lock Podfile.lock Package.resolved mix.lock .terraform.lock.hcl";

/// Other files that only tools write.
const TOOLS_FILES: &str = "
    *.pid *.sock *.rej *.gcda *.gcno *.profraw *.pprof *.lcov lcov.info
    coverage.out coverage.xml junit.xml nohup.out npm-debug.log yarn-error.log *.whl *.js.map *.css.map";

/// Tools' caches under names that a person could choose too.
const CACHES: &str = "venv .cache";

const BUILD_FOLDERS: &str = "dist build _build out .output target obj coverage _site cmake-build-* zig-out";

/// With the build folders, the names that mean output once git ignores them.
const OUTPUT_FOLDERS: &str = "
    tmp temp .tmp cache logs Pods site-packages storybook-static playwright-report test-results generated
    dist-* build-*";

/// Scripts and vendored sources are kept under these too.
const SHARED_FOLDERS: &str = "bin env vendor deps log";

const OUTPUT_FILES: &str = "
    *.log *.log.* *.tmp *.temp *.orig *~ *.lock *.out *.prof *.test *.a *.so *.dylib *.dll *.exe *.wasm *.jar
    *.war *.map coverage.* core";

/// Folders, the manifests beside which they are a tool's own, and what one of them must hold for that.
/// People keep scripts in `bin`, and sources in `vendor` and `deps`.
const BESIDE_MANIFESTS: [(&str, &str, &str); 10] = [
    ("build", "build.gradle build.gradle.kts pubspec.yaml", "*"),
    ("target", "Cargo.toml pom.xml build.sbt", "*"),
    ("obj bin/Debug bin/Release", "*.csproj *.fsproj", "*"),
    ("_build", "mix.exs", "*"),
    ("deps/*", "mix.exs", ".hex .fetch hex_metadata.config"),
    ("vendor", "composer.json", "autoload.php composer"),
    ("Pods", "Podfile", "*"),
    (".build", "Package.swift", "*"),
    (".pio", "platformio.ini", "*"),
    ("Library Temp", "ProjectSettings", "*"),
];

/// Whether a folder is where the tool of a manifest beside it puts what it makes or fetches.
/// `holds` tells whether a folder has an entry that fits one of some names.
pub(crate) fn is_beside_manifest(folder: &Path, holds: impl Fn(&Path, &str) -> bool) -> bool {
    let above = |ending: &str| {
        ending
            .rsplit('/')
            .try_fold(folder, |path, name| path.parent().filter(|_| fits_one_of(file_name(path), name)))
    };
    BESIDE_MANIFESTS.iter().any(|(folders, manifests, marks)| {
        folders.split(' ').filter_map(above).any(|parent| holds(parent, manifests)) && holds(folder, marks)
    })
}

/// Whether a package manager writes this file, to record the versions that it chose.
pub(crate) fn is_lock_file(path: &Path) -> bool {
    is_one_of(file_name(path), LOCK_FILES)
}

/// Whether a path lies in what a tool has installed or cached.
pub(crate) fn is_disposable(path: &Path) -> bool {
    names(path).any(|name| fits_one_of(name, TOOLS_OWN) || is_one_of(name, CACHES))
}

/// Whether a path lies in other people's code that a package manager has fetched.
pub(crate) fn is_dependency(path: &Path) -> bool {
    let is_store = |folder: &Path| {
        [".cargo/registry", ".cargo/git", "pkg/mod", ".m2/repository"].iter().any(|end| folder.ends_with(end))
    };
    names(path).any(|name| is_one_of(name, "node_modules site-packages dist-packages vendor Pods gems"))
        || path.ancestors().any(is_store)
}

/// Whether a path that git does not track, relative to its repository, is made by a tool.
///
/// `build` and `notes.log` may as well be somebody's work, so such names count only where the
/// repository confirms them by ignoring the path.
pub fn is_output(relative: &Path, is_ignored: bool) -> bool {
    if is_ignored {
        return is_disposable(relative)
            || is_named_like_output(file_name(relative))
            || names(relative).any(|name| is_output_folder(name) || is_one_of(name, SHARED_FOLDERS));
    }
    names(relative).any(|name| fits_one_of(name, TOOLS_OWN))
        || fits_one_of(file_name(relative), TOOLS_FILES)
        || is_lock_file(relative)
}

/// For a path of which nothing but its last name is known.
pub(crate) fn is_named_like_output(name: &str) -> bool {
    is_output_folder(name)
        || is_disposable(name.as_ref())
        || [OUTPUT_FILES, TOOLS_FILES, LOCK_FILES].iter().any(|list| fits_one_of(name, list))
}

pub(crate) fn is_build_folder(name: &str) -> bool {
    fits_one_of(name, BUILD_FOLDERS)
}

fn is_output_folder(name: &str) -> bool {
    is_build_folder(name) || fits_one_of(name, OUTPUT_FOLDERS)
}

/// Given the names in a folder, tells which of them a tool made. Tools mark their caches and virtual
/// environments with a file, whatever these are called, but a project may share an environment's folder.
pub fn cached_among<'n>(names: impl IntoIterator<Item = &'n OsStr>) -> fn(&OsStr) -> bool {
    match names.into_iter().filter(|name| *name == "CACHEDIR.TAG" || *name == "pyvenv.cfg").max() {
        Some(name) if name == "pyvenv.cfg" => {
            |name| name.to_str().is_some_and(|it| is_one_of(it, ENVIRONMENT))
        }
        Some(_) => |_| true,
        None => |_| false,
    }
}

/// Whether a folder holds what was fetched or computed, and so none of the project's settings.
pub(crate) fn is_installed(name: &OsStr) -> bool {
    is_disposable(name.as_ref()) && !name.to_str().is_some_and(|name| is_one_of(name, WITH_SETTINGS))
}

/// Whether a file that starts so is a compiler's: ELF, Mach-O, a static library or WebAssembly.
pub fn is_compiled(start: &[u8]) -> bool {
    let signatures: [&[u8]; 4] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"!<arch>\n", b"\0asm"];
    signatures.iter().any(|signature| start.starts_with(signature))
}
