use kingsentry_shell::{GlobOptions, Outcome, glob};

use crate::analysis::{Follow, Stake};
use crate::programs::Call;
use crate::rules::files;

pub(super) fn rm(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args(if call.name == "shred" { "-n -s --iterations --size" } else { "" });
    let recursive = args.has_abbreviated("-r -R --recursive");
    for operand in &args.operands {
        if call.name == "shred" && operand.starts_with("/dev/") {
            call.write(operand, "", crate::analysis::Writing::Replace);
        } else {
            call.analysis.delete(&call.path(operand), recursive);
        }
    }
    Outcome::likely("")
}

/// Node's removers expand wildcards themselves.
pub(super) fn rimraf(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("--cwd");
    for pattern in args.operands.iter().filter(|_| !args.has("-d --dry-run")) {
        let options = GlobOptions { hidden: false, recursive: true };
        let matches = glob(call.analysis, &call.command.directory, pattern, options);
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
        let Some(target) = call.analysis.target(&call.path(operand), Follow::Nothing) else { continue };
        if let Stake::Lost(loss) = call.analysis.stake(&target)
            && (loss.rule.id != files::UNSAVED.id || call.analysis.project.starts_with(&target.real))
        {
            call.analysis.report_loss("throws away", &target, &loss);
        }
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
    call.run(&[&[program.to_owned()], rest].concat())
}
