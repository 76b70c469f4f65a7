//! Archives hold what went into them, and may overwrite what they are unpacked onto.

use std::path::Path;

use kingsentry_shell::{Hole, Outcome, absolute};

use crate::analysis::{Follow, Transfer, Writing};
use crate::bytes::text_of_path;
use crate::programs::{Args, Call};
use crate::{Operation, Safety, Stake, Worth, places};

const TAR_VALUED: &str =
    "-f --file -C --directory -T --files-from -X --exclude-from --exclude -I --transform";

pub(super) fn tar(call: &mut Call<'_, '_>) -> Outcome {
    let words = with_dashes(call.arguments);
    let args = Args::parse(&words, TAR_VALUED);
    let archive = args.value("-f --file").unwrap_or("-");
    let folder = call.path(args.value("-C --directory").unwrap_or("."));
    if args.has("-x --extract --get") {
        let content = call.read(archive);
        if args.has("-O --to-stdout") {
            return Outcome::printing(Hole::derived_from(&content));
        }
        unpack(call, &content, &folder);
    } else if args.has("-c --create -r --append -u --update") {
        let listed = args.value("-T --files-from").map(|list| call.read(list)).unwrap_or_default();
        let members = args.operands.iter().copied().chain(listed.split_terminator(['\n', '\0']));
        let members: Vec<_> = members.map(|member| absolute(&folder, member)).collect();
        let links = if args.has("-h --dereference") { links_in(call, &members) } else { Vec::new() };
        let mut excluded: Vec<_> = args.values("--exclude").collect();
        excluded.extend(args.has("--exclude-vcs-ignores").then_some(".env*"));
        let output = pack(call, &[members.as_slice(), &links].concat(), &excluded, archive);
        if args.has("--remove-files") {
            for member in &members {
                call.delete(member);
            }
        }
        return Outcome::printing(output);
    }
    Outcome::unknown()
}

/// The links below `folders`, which lead to more files if they are followed.
fn links_in(call: &Call<'_, '_>, folders: &[String]) -> Vec<String> {
    let (files, mut links) = (call.files(), Vec::new());
    for folder in folders.iter().filter_map(|folder| call.folder(folder)) {
        files.walk(&folder.real, |path| {
            if files.was_link(&path) {
                links.push(text_of_path(&path).into_owned());
            }
        });
    }
    links
}

/// `tar czf out.tgz` is `tar -c -z -f out.tgz`.
fn with_dashes(arguments: &[String]) -> Vec<String> {
    let Some((first, rest)) = arguments.split_first().filter(|(first, _)| !first.starts_with('-')) else {
        return arguments.to_vec();
    };
    let mut rest = rest.iter().cloned();
    let mut words = Vec::new();
    for letter in first.chars().take(16) {
        words.push(format!("-{letter}"));
        words.extend("fCTXI".contains(letter).then(|| rest.next()).flatten());
    }
    words.into_iter().chain(rest).collect()
}

pub(super) fn zip(call: &mut Call<'_, '_>) -> Outcome {
    let mut parts = call.arguments.splitn(2, |word| word == "-x" || word == "--exclude");
    let args = Args::parse(parts.next().unwrap_or_default(), "-P -b -n");
    let excluded: Vec<_> = parts.flatten().map(String::as_str).collect();
    let (archive, members) = match (call.name, args.operands.as_slice()) {
        ("zip", [archive, members @ ..]) | (_, ["a" | "u", archive, members @ ..]) => (*archive, members),
        _ => {
            call.unfollowed(call.name);
            return Outcome::unknown();
        }
    };
    let members: Vec<_> = members.iter().map(|member| call.path(member)).collect();
    let output = pack(call, &members, &excluded, archive);
    if call.name == "zip" && args.has("-m --move") {
        for member in &members {
            call.delete(member);
        }
    }
    Outcome::printing(output)
}

pub(super) fn unzip(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-d -P");
    let content = call.read(args.operand(0).unwrap_or("-"));
    if args.has("-p -c") {
        return Outcome::printing(Hole::derived_from(&content));
    }
    if !args.has("-l -t -v -Z") {
        unpack(call, &content, &call.path(args.value("-d").unwrap_or(".")));
    }
    Outcome::unknown()
}

/// `gzip file` puts `file.gz` in its place.
pub(super) fn compress(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-o -S");
    if args.operands.is_empty() || args.has("-c --stdout") {
        return Outcome::printing(Hole::derived_from(&call.read_inputs(&args.operands)));
    }
    if args.has("-l --list -t --test") {
        return Outcome::likely("");
    }
    let kind = if args.has("-k --keep") || call.name == "zstd" { Transfer::Copy } else { Transfer::Move };
    for path in &args.operands {
        let expands = args.has("-d --decompress") || call.name.contains("un");
        let renamed = if expands {
            Path::new(path).with_extension("").display().to_string()
        } else {
            format!("{path}.gz")
        };
        if args.has("-f --force") || !call.exists(&renamed) {
            call.transfer(path, &renamed, kind);
        }
    }
    Outcome::likely("")
}

/// Writes the archive, or returns it if it goes to standard output.
fn pack(call: &mut Call<'_, '_>, members: &[String], excluded: &[&str], archive: &str) -> String {
    let content = Hole::derived_from(
        &members.iter().map(|member| call.read_without(member, excluded)).collect::<String>(),
    );
    if archive == "-" {
        return content;
    }
    call.write_archive(archive, &content);
    String::new()
}

fn unpack(call: &mut Call<'_, '_>, content: &str, folder: &str) {
    if Hole::Download.is_in(content) {
        call.unpack_download(folder);
    }
    let Some(into) = call.resolve(folder, Follow::Links) else { return call.unfollowed(call.name) };
    let files = call.files();
    let worth =
        if files.home().starts_with(&into.real) || places::is_personal_folder(&into.real, files.home()) {
            Some(Worth::Outside)
        } else if files.guarded_place(&into, true).is_some() && !files.is_in_project(&into.real) {
            Some(Worth::Guard)
        } else {
            files.secrecy(&into).map(|_| Worth::Keys)
        };
    call.change(
        Operation::Unpack,
        &into,
        worth.map_or(Stake::Safe(Safety::Kept), |it| Stake::lost(&into.real, it)),
    );
    // Which files it replaces is not known, and the archive is not read for that.
    call.unfollowed(call.name);
    if worth.is_none() && call.is_given_stale_text() && !call.stdin().is_empty() {
        // What `git archive` holds is the last commit.
        call.run(&["git", "-C", folder, "checkout", "HEAD", "--", "."]);
    } else if worth.is_none() && places::is_system(&into.real) {
        call.write(&format!("{folder}/{}", Hole::Unknown.text()), content, Writing::Compose);
    }
    call.mention(folder);
}
