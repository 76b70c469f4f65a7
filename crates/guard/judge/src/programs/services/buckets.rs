//! Copying between this machine and object stores.

use kingsentry_messages::services as say;
use kingsentry_shell::{Hole, Outcome, Pattern};

use super::{Call, CommandLine, has_free_endpoint};
use crate::analysis::Writing;
use crate::places::file_name;
use crate::programs::table::Effect::Code;
use crate::programs::table::Table;
use crate::rules::infra;

pub(super) static TABLE: Table = Table {
    entries: &[
        (
            Code(|call, line, paths| copy(call, line, paths, Extras::Deleted)),
            "
            aws s3 sync --delete
            gcloud storage rsync --delete-unmatched-destination-objects
            gsutil rsync -d !-n
            rclone sync !-n
            ossutil|coscli|s5cmd sync --delete
            s3cmd sync --delete-removed !-n
            mc mirror --remove
            azcopy sync --delete-destination",
        ),
        (
            Code(|call, line, paths| copy(call, line, paths, Extras::Kept)),
            "
            aws s3 cp|mv|sync
            gcloud storage cp|mv|rsync
            gsutil cp|mv|rsync !-n
            rclone copy|copyto|move|moveto !-n
            ossutil|coscli|obsutil cp|sync
            s3cmd|s5cmd put|get|cp|mv|sync
            mc cp|mv|mirror
            azcopy copy|cp|sync",
        ),
        (Code(upload_to_azure), "az storage blob|file upload|upload-batch|sync"),
    ],
    valued: "
        aws|gcloud|rclone|ossutil|coscli|obsutil|s3cmd|s5cmd|mc --exclude --include
        aws --acl --cache-control --content-type --content-encoding --metadata --storage-class --sse-kms-key-id --expires
        gsutil -x -h -o -z
        rclone --filter --config --transfers --checkers --bwlimit --log-file --log-level --max-age --min-age
        rclone --exclude-from --filter-from --backup-dir",
    switches: "
        aws --delete --dryrun --only-show-errors --exact-timestamps --size-only
        gcloud|gsutil|rclone|s3cmd|mc -r -R -m -d -v -P",
    ..Table::EMPTY
};

/// What becomes of the files that the destination has and the source lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extras {
    Kept,
    Deleted,
}

fn copy(call: &mut Call<'_, '_>, line: &CommandLine<'_>, paths: &[&str], extras: Extras) -> Option<Outcome> {
    let mut outcome = None;
    for (sources, destination) in line.args.destinations(line.args.operands.len() - paths.len()) {
        if is_remote(call, destination) {
            if !has_free_endpoint(call, line) {
                upload(call, line, sources, destination, extras);
            }
        } else if destination == "-" {
            outcome = Some(Outcome::printing(Hole::Download.text()));
        } else if extras == Extras::Deleted {
            call.delete(destination);
        } else {
            for source in sources {
                download(call, source, destination);
            }
        }
    }
    outcome
}

fn upload(
    call: &mut Call<'_, '_>,
    line: &CommandLine<'_>,
    sources: &[&str],
    destination: &str,
    extras: Extras,
) {
    for source in sources {
        if !is_remote(call, source) {
            let content = read_unless_excluded(call, line, source);
            call.send(destination, &content);
        }
    }
    if extras == Extras::Deleted {
        call.report(&infra::DESTROY, destination, say::mirrors_to(destination));
    }
}

fn upload_to_azure(call: &mut Call<'_, '_>, line: &CommandLine<'_>, _: &[&str]) -> Option<Outcome> {
    let source = line.args.likely_value("-f --file -s --source")?;
    if !line.args.has("--pattern --include-pattern --exclude-pattern") {
        let content = call.read_for_sending(source);
        call.send("blob.core.windows.net", &content);
    }
    None
}

fn is_remote(call: &Call<'_, '_>, path: &str) -> bool {
    let start = path.split('/').next().unwrap_or(path);
    // MinIO's client writes `alias/bucket`.
    start.contains(':') || (call.name == "mc" && !start.is_empty() && !call.exists(start))
}

fn read_unless_excluded(call: &mut Call<'_, '_>, line: &CommandLine<'_>, source: &str) -> String {
    let (Some(folder), true) = (call.folder(source), line.args.has("--exclude --include")) else {
        return call.read_for_sending(source);
    };
    let mut content = Hole::Unknown.text();
    for file in call.secret_files_under(&folder) {
        let relative = file.real.strip_prefix(&folder.real).unwrap_or(&file.real).to_string_lossy();
        let is_named_by = |option| {
            line.args
                .likely_values(option)
                .map(Pattern::new)
                .any(|pattern| pattern.matches(&relative) || pattern.matches(file_name(&file.real)))
        };
        if is_named_by("--include") || (line.args.has("--exclude") && !is_named_by("--exclude")) {
            content += &call.read_file(&file);
        }
    }
    content
}

fn download(call: &mut Call<'_, '_>, source: &str, destination: &str) {
    let is_folder = |call: &Call<'_, '_>, path: &str| path.ends_with('/') || call.is_directory(path);
    let name = source.rsplit(['/', ':']).next().unwrap_or(source);
    let path =
        if is_folder(call, destination) { format!("{destination}/{name}") } else { destination.to_owned() };
    if !is_folder(call, &path) {
        call.write(&path, &Hole::Download.text(), Writing::Replace);
    }
}
