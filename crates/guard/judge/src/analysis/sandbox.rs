//! A command's requests to the sandbox, which are comments on its first lines.

use kingsentry_messages::sandbox as say;

use super::{Analysis, Follow};
use crate::rules::{guard, sandbox};
use crate::{Target, target};

impl Analysis<'_> {
    /// Notes each `# sandbox: write PATH`, `# sandbox: read PATH` and `# sandbox: off`.
    pub(super) fn note_sandbox_requests(&mut self, command: &str) {
        let comments = command.trim_start().lines().map_while(|line| line.trim().strip_prefix('#'));
        for request in comments.filter_map(|comment| comment.trim().strip_prefix("sandbox:")) {
            if request.trim() == "off" {
                self.report(&sandbox::OFF, target::CALL, say::asks_to_leave());
            }
            let Some((verb, path)) = request.trim().split_once(' ') else { continue };
            let written = path.trim().trim_matches(['\'', '"']);
            let path = self.files.tool_path(written);
            let Some(file) = self.files.resolve(&path, Follow::Links) else { continue };
            // The final slash tells the sandbox to make a folder and not a file.
            let path = if written.ends_with('/') { file.real.join("") } else { file.real.clone() };
            let (shown, path) = (self.files.show(&file.real), Target::Path(path));
            match verb {
                "read" | "write" if self.files.guarded_place(&file, true).is_some() => {
                    self.report(&guard::DISARM, path, say::asks_for_guard(shown));
                }
                "read" => self.report(&sandbox::READ, path, say::asks_to_read(shown)),
                "write" => self.report(&sandbox::WRITE, path, say::asks_to_write(shown)),
                _ => {}
            }
        }
    }
}
