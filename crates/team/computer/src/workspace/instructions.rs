//! The project's instructions and rules, gathered here so that every engine gets the same.

use std::collections::HashSet;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use kingsentry_git::Git;
use kingsentry_pipeline::Home as GuardHome;
use kingsentry_scan::mask_secrets;
use serde::{Deserialize, Serialize};

use super::{Workspace, secrets};
use crate::project::Project;
use crate::stored;

const FILES: [&str; 4] = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
/// It takes the place of the `AGENTS.md` beside it.
const OVERRIDE: &str = "AGENTS.override.md";
const RULES: &str = ".claude/rules";
const NESTED: &str = "nested-instructions.json";
/// For imports of imports, and for folders of rules.
const MAX_DEPTH: usize = 5;
/// Past these a file is only named, for the agent to read.
const MAX_GENERAL_BYTES: usize = 100 << 10;
const MAX_SCOPED_BYTES: usize = 24 << 10;
const MAX_FILES: usize = 500;

/// The tracked instruction files, as of a time at which git's index was written.
#[derive(Serialize, Deserialize)]
struct Tracked {
    as_of: SystemTime,
    files: Vec<PathBuf>,
}

struct Gatherer<'a> {
    workspace: &'a Workspace,
    guard: &'a GuardHome,
    /// The workspace's top, and then that of the person's checkout, which has the files that git ignores.
    tops: [&'a Path; 2],
    seen: HashSet<String>,
    room: usize,
    text: String,
    unread: Vec<String>,
}

impl Workspace {
    /// For the agent's role. Starts no process while git's index stays as it is.
    pub(crate) fn instructions(&self, guard: &GuardHome) -> String {
        let tops = [self.path(), self.origin()].map(Project::top);
        let [top, _] = tops;
        let mut gatherer = Gatherer {
            workspace: self,
            guard,
            tops,
            seen: HashSet::new(),
            room: MAX_GENERAL_BYTES,
            text: String::new(),
            unread: Vec::new(),
        };
        let folder = self.path().strip_prefix(top).unwrap_or("".as_ref());
        let (mut scoped, above) = (Vec::new(), folder.ancestors().collect::<Vec<_>>());
        for folder in above.into_iter().rev() {
            let rules = tops.into_iter().flat_map(|top| files_in(top, &folder.join(RULES), MAX_DEPTH));
            for name in FILES.into_iter().map(|name| folder.join(name)).chain(rules) {
                match gatherer.read(&name).and_then(|(_, text)| paths_of_rule(&text)) {
                    Some(paths) => scoped.push((name, format!(", for the files that match {paths}"))),
                    None => gatherer.add(&name, "", 0),
                }
            }
        }
        for name in self.tracked_instructions(top) {
            let scope = name.ancestors().skip(1).find(|above| !above.ends_with(".claude"));
            let scope = format!(", for the files in {}/", scope.unwrap_or(&name).display());
            scoped.push((name, scope));
        }
        gatherer.room = MAX_SCOPED_BYTES;
        for (name, scope) in &scoped {
            gatherer.add(name, scope, 0);
        }
        gatherer.finish()
    }

    fn tracked_instructions(&self, top: &Path) -> Vec<PathBuf> {
        let list = || {
            let git = Git::open(top).ok().filter(|_| top.join(".git").exists())?;
            let as_of = git.own_folder()?.join("index").metadata().ok()?.modified().ok()?;
            let file = self.state.join(NESTED);
            if let Some(known) = stored::load::<Tracked>(&file).ok().flatten().filter(|it| it.as_of == as_of)
            {
                return Some(known.files);
            }
            let mut files = git.paths(&["ls-files", "-z", "--", "*/AGENTS.md", "*/CLAUDE.md"]).ok()?;
            files.sort_by_key(|file| file.components().count());
            files.truncate(MAX_FILES);
            let tracked = Tracked { as_of, files };
            stored::jot(&file, &tracked).ok();
            Some(tracked.files)
        };
        list().unwrap_or_default()
    }
}

impl Gatherer<'_> {
    /// Adds the file, unless one with the same text is there already, and then the files that it imports.
    fn add(&mut self, name: &Path, scope: &str, depth: usize) {
        let name = Some(name.with_file_name(OVERRIDE))
            .filter(|other| name.ends_with("AGENTS.md") && self.read(other).is_some())
            .unwrap_or_else(|| name.to_owned());
        let Some((name, text)) = self.read(&name) else { return };
        if self.seen.len() >= MAX_FILES || text.is_empty() || !self.seen.insert(text.clone()) {
            return;
        }
        let Some(room) = self.room.checked_sub(text.len()) else {
            return self.unread.push(format!("- {}{scope}", name.display()));
        };
        self.room = room;
        let _ = write!(self.text, "\n# The project's {}{scope}\n\n{}\n", name.display(), mask_secrets(&text));
        for import in imports(&text).into_iter().filter(|_| depth < MAX_DEPTH) {
            self.add(&name.parent().unwrap_or(&name).join(import), scope, depth + 1);
        }
    }

    /// A file's real name from the project's top, and its text. The guard does not see this read, so
    /// nothing outside the project is read, and no file for secrets.
    fn read(&self, name: &Path) -> Option<(PathBuf, String)> {
        self.tops.iter().find_map(|top| {
            let file = top.join(name).canonicalize().ok()?;
            let name = file.strip_prefix(top).ok().filter(|name| !name.starts_with(".git"))?.to_owned();
            let is_harmless = || {
                self.tops.first() == Some(top)
                    && self.workspace.secret_files(self.guard).among(std::slice::from_ref(&name)).is_empty()
            };
            let text = (is_markdown(&name) || is_harmless()).then(|| secrets::text_of(&file))??;
            Some((name, text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n")))
        })
    }

    fn finish(mut self) -> String {
        if !self.unread.is_empty() {
            let _ = write!(
                self.text,
                "\n# More of the project's instructions\n\nRead each of these before you work on what it is for. \
                 The paths start at the project's top.\n{}\n",
                self.unread.join("\n")
            );
        }
        self.text
    }
}

fn is_markdown(file: &Path) -> bool {
    file.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"))
}

/// The Markdown files in `folder` and below it, by their names from `top`.
fn files_in(top: &Path, folder: &Path, depth: usize) -> Vec<PathBuf> {
    let entries = top.join(folder).read_dir().into_iter().flatten().flatten().take(MAX_FILES);
    let found = entries.flat_map(|entry| match (folder.join(entry.file_name()), depth.checked_sub(1)) {
        (name, Some(depth)) if entry.file_type().is_ok_and(|kind| kind.is_dir()) => {
            files_in(top, &name, depth)
        }
        (name, _) => Vec::from_iter(is_markdown(&name).then_some(name)),
    });
    let mut files: Vec<_> = found.collect();
    files.sort();
    files
}

/// The `paths` in a rule's front matter, on one line.
fn paths_of_rule(text: &str) -> Option<String> {
    let (front_matter, _) = text.strip_prefix("---")?.split_once("\n---")?;
    let mut lines = front_matter.split_once("\npaths:")?.1.lines();
    let first = lines.next()?;
    let more = lines.take_while(|line| line.starts_with([' ', '-']));
    let paths = [first].into_iter().chain(more).map(|line| line.trim().trim_start_matches("- "));
    Some(paths.filter(|path| !path.is_empty()).collect::<Vec<_>>().join(", "))
}

/// Each `@path` outside code.
fn imports(text: &str) -> Vec<&str> {
    let mut is_code = false;
    let prose = text.lines().filter(|line| {
        is_code ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        !is_code
    });
    let words = prose.flat_map(|line| line.split('`').step_by(2)).flat_map(str::split_whitespace);
    let paths = words.filter_map(|word| word.strip_prefix('@')?.split('#').next());
    paths.map(|path| path.trim_end_matches(['.', ',', ';', ':', ')', '。', '，'])).collect()
}
