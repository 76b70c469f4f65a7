//! Copying between this machine and object stores.

use kingsentry_shell::{Hole, Outcome, Pattern};

use super::Call;
use super::line::Line;
use super::stage::has_free_endpoint;
use crate::analysis::Writing;
use crate::places::file_name;
use crate::rules::infra;
use crate::words::is_one_of;

pub(super) const COPY: &str = "
    aws s3 cp|mv|sync
    gcloud storage cp|mv|rsync
    gsutil cp|mv|rsync !-n
    rclone copy|copyto|move|moveto|sync !-n
    ossutil|coscli|obsutil cp|sync
    s3cmd|s5cmd put|get|cp|mv|sync
    mc cp|mv|mirror
    azcopy copy|cp|sync";

/// Commands that remove from the destination what the source lacks.
const MIRROR: &str = "
    aws|s5cmd --delete
    gcloud --delete-unmatched-destination-objects
    gsutil rsync -d|-rd|-dr
    rclone sync
    s3cmd --delete-removed
    mc --remove
    azcopy --delete-destination";

const VALUED: &str = "
    --exclude --include -x --filter --acl --profile --region --endpoint-url --cache-control --content-type
    --content-encoding --metadata --storage-class --sse --sse-kms-key-id --expires --grants --project -h -o -z --config
    --transfers --checkers --bwlimit --log-file --log-level --max-age --min-age --exclude-from --filter-from --backup-dir";

pub(super) fn copy(call: &mut Call<'_, '_>, line: &Line<'_>) -> Option<Outcome> {
    let args = call.args(VALUED);
    let is_verb = |word: &&str| is_one_of(word, "cp mv sync rsync copy copyto move moveto put get mirror");
    let paths = args.operands_from(args.operands.iter().position(is_verb)? + 1);
    let (destination, sources) = paths.split_last()?;
    if line.only_rehearses() {
        return None;
    }
    let mirrors = line.is_in(MIRROR);
    if is_remote(call, destination) {
        if has_free_endpoint(call, line) {
            return None;
        }
        for source in sources {
            if !is_remote(call, source) {
                let content = read_unless_excluded(call, line, source);
                call.send(destination, &content);
            }
        }
        if mirrors {
            call.report(
                &infra::DESTROY,
                destination,
                &format!("deletes whatever {destination} has and the source lacks"),
            );
        }
    } else if *destination == "-" {
        return Some(Outcome::printing(Hole::Download.text()));
    } else if mirrors {
        call.delete(destination);
    } else {
        for source in sources {
            download(call, source, destination);
        }
    }
    None
}

fn is_remote(call: &Call<'_, '_>, path: &str) -> bool {
    let start = path.split('/').next().unwrap_or(path);
    // MinIO's client writes `alias/bucket`.
    start.contains(':') || (call.name == "mc" && !start.is_empty() && !call.exists(start))
}

fn read_unless_excluded(call: &mut Call<'_, '_>, line: &Line<'_>, source: &str) -> String {
    let (Some(folder), true) = (call.folder(source), line.has("--exclude|--include")) else {
        return call.read_for_sending(source);
    };
    let mut content = Hole::Unknown.text();
    for file in call.secret_files_under(&folder) {
        let relative = file.real.strip_prefix(&folder.real).unwrap_or(&file.real).to_string_lossy();
        let is_named_by = |option| {
            line.values(option)
                .map(Pattern::new)
                .any(|pattern| pattern.matches(&relative) || pattern.matches(file_name(&file.real)))
        };
        if is_named_by("--include") || (line.has("--exclude") && !is_named_by("--exclude")) {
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
