use kingsentry_shell::Outcome;

use crate::analysis::Transfer;
use crate::programs::{Args, Call};

#[derive(Debug, Clone, Copy)]
pub(in crate::programs) struct Copying {
    pub(in crate::programs) kind: Transfer,
    /// The destination is the new name, even if it is a folder.
    pub(in crate::programs) is_exact: bool,
    pub(in crate::programs) keeps_existing: bool,
}

pub(super) fn copy(call: &mut Call<'_, '_>) -> Outcome {
    let valued = match call.name {
        "install" => "-t -S -m -o -g --target-directory --suffix --mode --owner --group",
        _ => "-t -S --target-directory --suffix --sparse --no-preserve",
    };
    let args = call.args(valued);
    let is_install = call.name == "install";
    if is_install && args.has("-d --directory") {
        return super::write::mkdir(call);
    }
    // A link keeps nothing of a file that is then emptied or deleted.
    if call.name == "cp" && args.has("-l --link -s --symbolic-link") {
        return link(call);
    }
    let Some((sources, destination)) = sources_and_destination(&args) else { return Outcome::likely("") };
    let copying = Copying {
        kind: if call.name == "mv" { Transfer::Move } else { Transfer::Copy },
        is_exact: call.name == "ditto" || args.has("-T --no-target-directory"),
        // A backup is as good as not overwriting, and a question that nobody answers is a no.
        keeps_existing: args.has("-n --no-clobber")
            || args.is_on("-b --backup")
            || args.value("--update") == Some("none")
            || (args.has("-i --interactive") && call.stdin().is_empty() && !args.has("-f")),
    };
    let takes_folders = call.name != "cp" || args.has_abbreviated("-r -R -a --recursive --archive");
    let is_taken = |source: &&str| takes_folders || !call.is_directory(source);
    let sources: Vec<_> = sources.iter().copied().filter(is_taken).collect();
    if (is_install && args.has("-D")) || call.name == "ditto" {
        call.make_directory(destination.rsplit_once('/').map_or(".", |(folder, _)| folder));
    }
    if copy_all(call, &sources, &destination, copying) { Outcome::likely("") } else { Outcome::printing("") }
}

/// Puts each source at `destination`, or into it if it is a folder.
/// Returns whether nothing can be seen to make that fail.
pub(in crate::programs) fn copy_all(
    call: &mut Call<'_, '_>,
    sources: &[&str],
    destination: &str,
    copying: Copying,
) -> bool {
    let mut is_possible = true;
    for source in sources {
        let to = if copying.is_exact {
            call.path(destination)
        } else {
            placed(call, source, destination, sources.len())
        };
        if !copying.keeps_existing || !call.exists(&to) {
            is_possible &= call.transfer(source, &to, copying.kind);
        }
    }
    is_possible
}

pub(super) fn link(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-t -S --target-directory --suffix");
    let (sources, destination) = sources_and_destination(&args).unwrap_or((&args.operands, "./".to_owned()));
    for source in sources {
        let is_exact = args.has("-n -h -T --no-dereference --no-target-directory");
        let link = if is_exact {
            call.path(&destination)
        } else {
            placed(call, source, &destination, sources.len())
        };
        if args.has("-f --force") || !call.exists(&link) {
            let points_to = if args.has("-s --symbolic --symbolic-link") {
                (*source).to_owned()
            } else {
                call.path(source)
            };
            call.make_link(&link, &points_to);
        }
    }
    Outcome::likely("")
}

fn sources_and_destination<'s, 'a>(args: &'s Args<'a>) -> Option<(&'s [&'a str], String)> {
    match (args.value("-t --target-directory"), args.operands.as_slice()) {
        (Some(folder), sources) => Some((sources, format!("{folder}/"))),
        (None, [sources @ .., last]) if !sources.is_empty() => Some((sources, (*last).to_owned())),
        _ => None,
    }
}

fn placed(call: &Call<'_, '_>, source: &str, destination: &str, sources: usize) -> String {
    let destination = call.path(destination);
    if sources > 1 || destination.ends_with('/') || call.is_directory(&destination) {
        let name = source.trim_end_matches('/').rsplit('/').next().unwrap_or(source);
        format!("{}/{name}", destination.trim_end_matches('/'))
    } else {
        destination
    }
}
