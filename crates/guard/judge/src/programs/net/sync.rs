//! `scp` and `rsync`, between machines or on this one.

use std::path::Path;

use kingsentry_shell::{Hole, Outcome};

use crate::Entry;
use crate::analysis::{Address, Follow, Resolved, Transfer, Writing};
use crate::places::{file_name, is_excluded};
use crate::programs::files::{Copying, copy_all};
use crate::programs::{Args, Call};
use crate::rules::remote;

const RSYNC_VALUED: &str = "
    -e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from --rsync-path --port
    --chmod --chown --backup-dir --link-dest --timeout --bwlimit --log-file --password-file -B --block-size -T
    --temp-dir -M --remote-option -@ --modify-window --info --debug --suffix --max-size --min-size --max-delete
    --partial-dir --compare-dest --copy-dest --compress-level --usermap --groupmap --out-format --contimeout";

/// The options with which it deletes what only the destination has. macOS's rsync takes their starts too.
const RSYNC_DELETING: &str = "--del --dele*";

/// How many files of a fresh copy are followed one by one. Past this, only those with secrets are.
const MAX_FRESH_FILES: usize = 1_000;

/// The host and path of `[user@]host:path`.
fn remote(operand: &str) -> Option<(&str, &str)> {
    operand.split_once(':').filter(|(host, _)| !host.is_empty() && !host.contains('/'))
}

/// Each way to read the operands. A word that may be a value counts as the destination only where
/// something is at stake, or else the copy that is made up there would pass for a backup.
fn readings<'r, 'a>(call: &Call<'_, '_>, args: &'r Args<'a>) -> Vec<(&'r [&'a str], &'a str)> {
    let mut readings = args.destinations(0);
    let first = readings.next();
    first.into_iter().chain(readings.filter(|(_, to)| remote(to).is_some() || call.exists(to))).collect()
}

pub(super) fn scp(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-c -D -F -i -J -l -o -P -S -X");
    for (sources, destination) in readings(call, &args) {
        let local = exchange(call, sources, destination, &[]);
        copy_all(
            call,
            &local,
            destination,
            Copying { kind: Transfer::Copy, is_exact: false, keeps_existing: false },
        );
    }
    Outcome::unknown()
}

/// Judges uploads and downloads, and returns the sources that are merely copied on this machine.
fn exchange<'s>(
    call: &mut Call<'_, '_>,
    sources: &[&'s str],
    destination: &str,
    excluded: &[&str],
) -> Vec<&'s str> {
    let mut local = Vec::new();
    for source in sources {
        match (remote(source), remote(destination)) {
            (None, None) => local.push(*source),
            (None, Some(_)) => {
                let content = call.read_without(source, excluded);
                call.send(destination, &Hole::derived_from(&content));
            }
            (Some((_, path)), None) => {
                let is_into_folder = destination.ends_with('/') || call.is_directory(destination);
                let name = if is_into_folder { file_name(Path::new(path)) } else { "" };
                call.write(
                    format!("{destination}/{name}").trim_end_matches('/'),
                    &Hole::Unknown.text(),
                    Writing::Replace,
                );
            }
            (Some(_), Some(_)) => {}
        }
    }
    local
}

pub(super) fn rsync(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args(RSYNC_VALUED);
    if !args.has("-n --dry-run --list-only") {
        for (sources, destination) in readings(call, &args) {
            synchronise(call, &args, sources, destination);
        }
    }
    Outcome::unknown()
}

fn synchronise(call: &mut Call<'_, '_>, args: &Args<'_>, sources: &[&str], destination: &str) {
    let mut excluded: Vec<_> = args.values("--exclude").collect();
    // Whatever lists the files to leave out will name the settings too.
    excluded.extend(args.has("--exclude-from -f --filter --files-from").then_some(".env*"));
    let deletes = args.flags().iter().any(|flag| flag.name.fits(RSYNC_DELETING));
    if deletes && let Some((_, path)) = remote(destination) {
        let host = Address::parse(destination).host;
        call.report(
            &remote::FILES,
            destination,
            kingsentry_messages::files::mirrors_with_deletion(path, host),
        );
    }
    let is_pull = remote(destination).is_none() && sources.iter().any(|source| remote(source).is_some());
    if deletes && is_pull {
        call.delete(&format!("{destination}/{}", Hole::Unknown.text()));
    }
    for source in exchange(call, sources, destination, &excluded) {
        let mut mirror = Mirror { args, excluded: &excluded, deletes, fresh_files: 0 };
        let is_contents = source.ends_with('/') || source.ends_with('.');
        let is_renaming =
            !call.is_directory(source) && !destination.ends_with('/') && !call.is_directory(destination);
        let to = if is_contents || is_renaming {
            destination.to_owned()
        } else {
            format!("{destination}/{}", file_name(Path::new(source)))
        };
        match (call.resolve(source, Follow::Links), call.resolve(&to, Follow::Links)) {
            (Some(from), Some(to)) => mirror.run(call, &from, &to),
            _ if deletes => call.delete(&to),
            _ => {}
        }
    }
}

struct Mirror<'m> {
    args: &'m Args<'m>,
    excluded: &'m [&'m str],
    deletes: bool,
    fresh_files: usize,
}

impl Mirror<'_> {
    fn run(&mut self, call: &mut Call<'_, '_>, from: &Resolved, to: &Resolved) {
        let kind = if self.args.has("--remove-source-files") { Transfer::Move } else { Transfer::Copy };
        let excluded = self.excluded;
        let is_kept = |target: &Resolved| is_excluded(Path::new(file_name(&target.real)), excluded);
        let (source, existing) = (call.files().entry(from), call.files().entry(to));
        let is_merge = source == Some(Entry::Directory)
            && (existing == Some(Entry::Directory) || !self.excluded.is_empty());
        if call.files().is_disposable(&to.real) || call.meter().spend(4).is_err() {
            return;
        }
        if source.is_none() && self.deletes {
            // An earlier command may make it, with anything in it.
            return call.delete_file(to);
        }
        if existing.is_none() && kind == Transfer::Copy {
            self.fresh_files += 1;
            if self.fresh_files > MAX_FRESH_FILES && call.secret_files_under(from).is_empty() {
                return;
            }
        }
        if !is_merge || to.real.starts_with(&from.real) {
            if existing.is_none() || !self.args.has("--ignore-existing -b --backup") {
                call.transfer_file(from, to, kind);
            }
            return;
        }
        let children = call.files().children(from);
        let extras = if self.deletes { call.files().children(to) } else { Vec::new() };
        for extra in &extras {
            let is_spared = is_kept(extra) && !self.args.has("--delete-excluded");
            if !is_spared && call.files().entry(&from.join(extra.name())).is_none() {
                call.delete_file(extra);
            }
        }
        for child in children.iter().filter(|child| !is_kept(child)) {
            self.run(call, child, &to.join(child.name()));
        }
    }
}
