use kingsentry_shell::{Hole, Outcome};

use crate::analysis::Writing;
use crate::patch_actions;
use crate::programs::Call;

pub(super) fn tee(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("");
    let append = args.has("-a --append");
    for path in &args.operands {
        // `sponge` reads all of its input before it opens the file.
        if call.name == "sponge" {
            call.write(path, call.stdin(), if append { Writing::Append } else { Writing::Compose });
        } else {
            call.redirect(path, call.stdin(), append);
        }
    }
    Outcome::likely(if call.name == "tee" || args.operands.is_empty() { call.stdin() } else { "" })
}

pub(super) fn dd(call: &mut Call<'_, '_>) -> Outcome {
    let arguments = call.arguments;
    let operand = |name| arguments.iter().find_map(|argument| argument.strip_prefix(name));
    let content = call.read(operand("if=").unwrap_or("-"));
    let Some(output) = operand("of=") else { return Outcome::likely(content) };
    let how = match operand("if=") {
        _ if operand("oflag=").is_some_and(|flags| flags.contains("append")) => Writing::Append,
        Some(_) => Writing::Replace,
        None => Writing::Compose,
    };
    call.write(output, &content, how);
    Outcome::likely("")
}

pub(super) fn truncate(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-s --size -r --reference -l --length --offset");
    let size = args.value("-s --size").unwrap_or_default();
    // Growing a file, or taking off a final line end, loses nothing.
    let keeps_contents =
        size.starts_with(['+', '>']) || matches!(size, "-1" | "-2") || call.name == "fallocate";
    for path in &args.operands {
        call.write(path, "", if keeps_contents { Writing::Append } else { Writing::Replace });
    }
    Outcome::likely("")
}

pub(super) fn touch(call: &mut Call<'_, '_>) -> Outcome {
    for path in call.args("-d -r -t --date --reference").operands {
        if !call.exists(path) {
            call.write(path, "", Writing::Append);
        }
    }
    Outcome::likely("")
}

pub(super) fn mkdir(call: &mut Call<'_, '_>) -> Outcome {
    for path in call.args("-m --mode -o -g").operands {
        call.make_directory(path);
    }
    Outcome::likely("")
}

pub(super) fn mktemp(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-p --suffix");
    let template = args.operand(0).unwrap_or("tmp");
    let folder = match args.value("-p --tmpdir") {
        Some(folder) => folder,
        None if args.operands.is_empty() || args.has("-t --tmpdir") => "/tmp",
        None => "",
    };
    let template =
        call.path(&if folder.is_empty() { template.to_owned() } else { format!("{folder}/{template}") });
    // Wherever it is, it is new, and so as good as one in /tmp.
    let template = if Hole::any_in(&template) { "/tmp/tmp" } else { &template };
    Outcome::likely(call.make_temporary(template, args.has("-d --directory")) + "\n")
}

/// A CLI's patch tool, which its agent can also call from a shell.
pub(super) fn apply_patch(call: &mut Call<'_, '_>) -> Outcome {
    let patch = call.arguments.first().map_or(call.stdin(), String::as_str);
    for mut action in patch_actions(patch) {
        action.paths_mut().into_iter().for_each(|path| *path = call.path(path));
        call.perform(&action);
    }
    Outcome::unknown()
}
