//! Programs that print paths, which other commands then act on.

use std::path::Path;

use kingsentry_shell::{Hole, Outcome};

use crate::analysis::Follow;
use crate::bytes::text_of_path;
use crate::programs::Call;
use crate::words::terminated;

pub(super) fn ls(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-I --ignore");
    if args.has("-l -g -o -n -R -s -i") || !call.listings().are_made() {
        return Outcome::unknown();
    }
    let mut names = Vec::new();
    for path in args.operands.iter().copied().chain(args.operands.is_empty().then_some(".")) {
        match call.resolve(path, Follow::Links) {
            Some(folder) if call.is_directory(path) && !args.has("-d") => {
                let children = call.files().children(&folder);
                let all = children.iter().map(|child| text_of_path(child.name()).into_owned());
                names.extend(
                    all.filter(|name| args.has("-a -A --all --almost-all") || !name.starts_with('.')),
                );
            }
            Some(target) if call.files().entry(&target).is_none() => {}
            Some(_) => names.push(path.to_owned()),
            None => names.push(Hole::Unknown.text()),
        }
    }
    Outcome::printing(terminated(names, '\n'))
}

pub(super) fn path_part(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-s --suffix --relative-to");
    let (Some(path), false) = (args.operand(0), args.has("--relative-to -a")) else {
        return Outcome::unknown();
    };
    let part = match call.name {
        "basename" => {
            let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or(path);
            args.operand(1)
                .or(args.value("-s --suffix"))
                .and_then(|suffix| name.strip_suffix(suffix))
                .unwrap_or(name)
                .to_owned()
        }
        "dirname" => match Path::new(path).parent().and_then(Path::to_str) {
            Some("") if Hole::any_in(path) => Hole::derived_from(path),
            Some("") => ".".to_owned(),
            parent => parent.unwrap_or("/").to_owned(),
        },
        _ => match call.resolve(path, Follow::Links) {
            Some(target) => target.text(),
            None => call.path(path),
        },
    };
    Outcome::likely(part + "\n")
}

/// Where a program is does not matter, only that `$(which rm)` is still `rm`.
pub(super) fn which(call: &mut Call<'_, '_>) -> Outcome {
    let place = |name: &&str| match *name {
        "clawsentry" => format!("{}/.cargo/bin/{name}\n", call.files().home().display()),
        _ => format!("/usr/bin/{name}\n"),
    };
    Outcome::printing(call.args("").operands.iter().map(place).collect::<String>())
}
