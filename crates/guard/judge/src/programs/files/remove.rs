use kingsentry_shell::{GlobOptions, Outcome};

use crate::analysis::Follow;
use crate::programs::Call;
use crate::{Operation, Safety, Stake};

pub(super) fn rm(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args(if call.name == "shred" { "-n -s --iterations --size" } else { "" });
    let recursive = args.has_abbreviated("-r -R --recursive");
    for operand in &args.operands {
        if call.name == "shred" && operand.starts_with("/dev/") {
            call.write(operand, "", crate::analysis::Writing::Replace);
        } else if recursive {
            call.delete(operand);
        } else {
            call.unlink(operand);
        }
    }
    Outcome::likely("")
}

/// Node's removers expand wildcards themselves.
pub(super) fn rimraf(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("--cwd");
    if args.has("-d --dry-run") {
        return Outcome::likely("");
    }
    for pattern in &args.operands {
        // Their braces are the shell's.
        if pattern.contains('{') && pattern.chars().all(|it| it.is_alphanumeric() || "{},*?./_-".contains(it))
        {
            call.run_shell(&format!("shopt -s globstar; rm -rf -- {pattern}"));
            continue;
        }
        let options = GlobOptions { hidden: false, recursive: true };
        let matches = call.glob(&call.command.directory, pattern, options);
        if matches.is_empty() {
            call.delete(pattern);
        }
        for path in matches {
            call.delete(&path);
        }
    }
    Outcome::likely("")
}

/// A project's files can be fetched back from the bin. Anything else is still missed where it was.
pub(super) fn trash(call: &mut Call<'_, '_>) -> Outcome {
    for operand in call.args("").operands {
        let Some(target) = call.resolve(operand, Follow::Nothing) else { continue };
        let stake = Some(call.work().stake(&target)).filter(|stake| !stake.is_only_work());
        call.change(Operation::Trash, &target, stake.unwrap_or(Stake::Safe(Safety::Kept)));
    }
    Outcome::likely("")
}

pub(super) fn gio(call: &mut Call<'_, '_>) -> Outcome {
    let Some((verb, rest)) = call.arguments.split_first() else { return Outcome::unknown() };
    let program = match verb.as_str() {
        "trash" | "cat" => verb,
        "remove" => "rm",
        "move" => "mv",
        "copy" => "cp",
        _ => return Outcome::unknown(),
    };
    call.run_with(&[program], rest)
}

/// Tools that are told to empty a folder before they fill it.
pub(super) fn clear_first(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-p --python --prompt -t --template --outDir");
    let folder = match call.name {
        "venv" | "virtualenv" if args.has("--clear") => args.operand(0),
        "create-vite" if args.has("--overwrite") => args.operand(0),
        "vite" if args.has("--emptyOutDir") => args.value("--outDir"),
        _ => None,
    };
    if let Some(folder) = folder {
        call.delete(folder);
    }
    crate::programs::unknown::run(call)
}
