//! A small fixed machine that writes down what it is told.

use std::collections::BTreeMap;
use std::path::Path;

use kingsentry_shell::{
    Command, Dialect, Error, Gap, Hole, Meter, Outcome, Presence, World, follow, normalize,
};

pub(crate) const FILES: [&str; 7] =
    [".hidden", "a.txt", "ab.rs", "b c.txt", "sub/.dot", "sub/a.txt", "sub/deep/z.rs"];

pub(crate) struct Recorder {
    root: String,
    meter: Meter,
    written: BTreeMap<String, String>,
    pub(crate) commands: Vec<Command>,
    pub(crate) gaps: Vec<Gap>,
}

impl Recorder {
    /// Follows `source` in `root`, which holds [`FILES`] and is also the home.
    pub(crate) fn run(root: &str, source: &str) -> (Self, Outcome, Option<Error>) {
        Self::run_as(Dialect::Bash, root, source)
    }

    pub(crate) fn run_as(dialect: Dialect, root: &str, source: &str) -> (Self, Outcome, Option<Error>) {
        let mut recorder = Self {
            root: root.to_owned(),
            meter: Meter::default(),
            written: BTreeMap::new(),
            commands: Vec::new(),
            gaps: Vec::new(),
        };
        let start =
            Command { words: vec!["bash".to_owned()], directory: root.into(), dialect, ..Command::default() };
        let (outcome, fault) = follow(&mut recorder, source, &start);
        (recorder, outcome, fault)
    }

    fn files_under(&self, path: &str) -> impl Iterator<Item = String> {
        let path = normalize(Path::new(path));
        FILES.into_iter().filter_map(move |file| {
            Some(Path::new(&self.root).join(file).strip_prefix(&path).ok()?.to_string_lossy().into_owned())
        })
    }
}

impl World for Recorder {
    fn meter(&mut self) -> &mut Meter {
        &mut self.meter
    }

    fn variable(&self, name: &str) -> Option<String> {
        (name == "HOME").then(|| self.root.clone())
    }

    fn presence(&mut self, path: &str) -> Presence {
        match self.files_under(path).next() {
            Some(rest) if rest.is_empty() => Presence::File,
            Some(_) => Presence::Directory,
            None => Presence::Absent,
        }
    }

    fn list(&mut self, directory: &str) -> Vec<String> {
        let first_name = |rest: String| rest.split('/').next().map(str::to_owned);
        let mut names: Vec<_> = self.files_under(directory).filter_map(first_name).collect();
        names.dedup();
        names
    }

    fn read(&mut self, path: &str) -> String {
        self.written.get(path).cloned().unwrap_or_else(|| Hole::Unknown.text())
    }

    fn truncate(&mut self, path: &str) {
        self.written.insert(path.to_owned(), String::new());
    }

    fn write(&mut self, path: &str, content: &str, _append: bool) {
        self.written.entry(path.to_owned()).or_default().push_str(content);
    }

    fn print(&mut self, _text: &str) {}

    fn enter_script(&mut self, path: &str) -> String {
        self.read(path)
    }

    fn leave_script(&mut self, _fault: Option<Error>) {}

    fn skipped(&mut self, gap: Gap) {
        self.gaps.push(gap);
    }

    fn run(&mut self, command: &Command) -> Outcome {
        self.commands.push(command.clone());
        if command.words == ["cat"] { Outcome::printing(&*command.stdin) } else { Outcome::unknown() }
    }
}
