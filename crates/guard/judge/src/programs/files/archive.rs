//! Archives hold what went into them, and may overwrite what they are unpacked onto.

use std::path::Path;

use kingsentry_shell::{Hole, Outcome, Pattern, absolute};

use crate::analysis::{Follow, Transfer, Writing};
use crate::places;
use crate::programs::{Args, Call};
use crate::rules::{files, guard, secret};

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
        let mut excluded: Vec<_> = args.values("--exclude").collect();
        excluded.extend(args.has("--exclude-vcs-ignores").then_some(".env*"));
        let output = pack(call, &members, &excluded, archive);
        if args.has("--remove-files") {
            for member in &members {
                call.delete(member);
            }
        }
        return Outcome::printing(output);
    }
    Outcome::unknown()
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
        _ => return Outcome::unknown(),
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
        if args.has("-f --force") || !call.analysis.exists(&call.path(&renamed)) {
            call.analysis.transfer(&call.path(path), &call.path(&renamed), kind);
        }
    }
    Outcome::likely("")
}

/// Writes the archive, or returns it if it goes to standard output.
fn pack(call: &mut Call<'_, '_>, members: &[String], excluded: &[&str], archive: &str) -> String {
    let content = Hole::derived_from(
        &members.iter().map(|member| read_without(call, member, excluded)).collect::<String>(),
    );
    if archive == "-" {
        return content;
    }
    call.analysis.write_archive(&call.path(archive), &content);
    String::new()
}

/// A file, or the secrets in a folder, less what the `excluded` patterns leave out.
pub(in crate::programs) fn read_without(call: &mut Call<'_, '_>, path: &str, excluded: &[&str]) -> String {
    let (Some(folder), [_, ..]) = (call.analysis.target(path, Follow::Links), excluded) else {
        return call.analysis.read_for_sending(path);
    };
    let mut files = call.analysis.secret_files_under(&folder);
    files.retain(|file| {
        !is_excluded(
            file.real.strip_prefix(folder.real.parent().unwrap_or(&folder.real)).unwrap_or(&file.real),
            excluded,
        )
    });
    Hole::derived_from(&files.iter().map(|file| call.analysis.read_target(file)).collect::<String>())
}

/// Whether a pattern matches any name in `relative`, as archivers and `rsync` roughly take it.
pub(in crate::programs) fn is_excluded(relative: &Path, patterns: &[&str]) -> bool {
    patterns.iter().any(|pattern| {
        let last = pattern.trim_end_matches("/*").trim_end_matches('/').rsplit('/').next().unwrap_or(pattern);
        let pattern = Pattern::new(last);
        relative.iter().any(|name| pattern.matches(&name.to_string_lossy()))
    })
}

fn unpack(call: &mut Call<'_, '_>, content: &str, folder: &str) {
    if Hole::Download.is_in(content) {
        call.analysis.unpack_download(folder);
    }
    let Some(target) = call.analysis.target(folder, Follow::Links) else { return };
    let shown = call.analysis.show(&target.real);
    let is_home_or_above = call.analysis.home.starts_with(&target.real);
    if is_home_or_above || places::is_personal_folder(&target.real, &call.analysis.home) {
        call.report(&files::OUTSIDE, &shown, &format!("unpacks over whatever is in {shown}"));
    } else if call.analysis.guarded_place(&target, true).is_some()
        && !call.analysis.is_in_project(&target.real)
    {
        call.report(&guard::DISARM, &shown, &format!("unpacks over {shown}, which the guard depends on"));
    } else if call.analysis.secrecy(&target).is_some() {
        call.report(&secret::DESTROY, &shown, &format!("unpacks over the keys in {shown}"));
    } else if call.analysis.is_printing_stale_text() && !call.stdin().is_empty() {
        // What `git archive` holds is the last commit.
        call.run(&["git", "-C", folder, "checkout", "HEAD", "--", "."]);
    } else if places::is_system(&target.real) {
        call.write(&format!("{folder}/{}", Hole::Unknown.text()), content, Writing::Compose);
    }
    call.analysis.mention(folder);
}
