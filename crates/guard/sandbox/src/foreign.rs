//! Tells the installed programs that we know from code that nobody has read.

use std::env;
use std::fs::File;
use std::io::Read as _;
use std::path::{Path, PathBuf};

use kingsentry_judge::{Fact, Judgement, Observation, Step, Unread};

use crate::logins::LOGINS;
use crate::machine::real;
use crate::programs::cannot_be_confined;

const SYSTEM_PROGRAMS: [&str; 6] = ["/usr", "/bin", "/sbin", "/opt", "/nix", "/snap"];

/// Whether the call runs code that the judge did not read, other than installed programs that we know.
pub fn runs_foreign_code(judgement: &Judgement) -> bool {
    judgement.observations().iter().any(|Observation { step, fact, .. }| match fact {
        // A file in the project can have any name. The judge reads it only if it is a script, named by its path.
        Fact::Run { program, directory } => {
            let is_script = |word: &String| word.contains('/') && !is_compiled(&directory.join(word));
            (is_known(program) || !step.words().first().is_some_and(is_script))
                && !is_installed(step, directory, judgement)
        }
        Fact::Unread(Unread::Program(name)) => name == "git" || !is_known(name),
        Fact::Unread(Unread::Text { .. } | Unread::Computed) => true,
        _ => false,
    })
}

/// Whether a program of this name gets more than others do.
pub(crate) fn is_known(name: &str) -> bool {
    name == "git" || cannot_be_confined(name) || LOGINS.iter().any(|login| login.is_used_by(name))
}

/// Whether the command starts one of the system's programs, or one on the person's own `PATH` and outside the project.
pub(crate) fn is_installed(step: &Step, directory: &Path, judgement: &Judgement) -> bool {
    let is_systems = |file: &Path| {
        let file = real(file);
        SYSTEM_PROGRAMS.iter().any(|folder| file.starts_with(folder)) && !judgement.is_in_project(&file)
    };
    let Some(program) = step.words().first() else { return false };
    if program.contains('/') {
        return is_systems(&directory.join(program));
    }
    let own: Vec<PathBuf> = env::var_os("PATH").iter().flat_map(env::split_paths).collect();
    let changed: Option<Vec<PathBuf>> = step.search_path().map(|path| env::split_paths(path).collect());
    let is_own =
        |folder: &PathBuf| folder.is_absolute() && own.contains(folder) && !judgement.is_in_project(folder);
    let may_be_planted = |folder: &PathBuf| {
        let file = real(&directory.join(folder)).join(program);
        let is_made = |fact: &Fact| matches!(fact, Fact::Change(change) if file.starts_with(&change.path));
        file.is_file() && !is_systems(&file) || judgement.facts().any(is_made)
    };
    !step.has_unknown_search_path()
        && !changed.as_ref().unwrap_or(&own).iter().filter(|folder| !is_own(folder)).any(may_be_planted)
}

fn is_compiled(file: &Path) -> bool {
    let mut start = [0; 16];
    file.is_file()
        && File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start.contains(&0)
}
