use kingsentry_script::{Language, LimitReached, Machine, Program, follow};
use kingsentry_shell::Hole;

const FILES: [(&str, &str); 6] = [
    ("notes.txt", "one\ntwo\n"),
    ("list.txt", "a.o\nb.o\n"),
    ("common.mk", "OUT := dist\n"),
    ("logs/a.log", ""),
    ("logs/keep.md", ""),
    ("logs/old/b.log", ""),
];

/// A project in `/project`, with a few files, a secret `.env` and a key in `/home/u/.ssh`.
#[derive(Default)]
pub(crate) struct Recorder {
    pub(crate) events: Vec<String>,
}

impl Recorder {
    fn record(&mut self, event: &str) {
        self.events.push(legible(event.trim_end_matches(' ')));
    }
}

pub(crate) fn legible(text: &str) -> String {
    let holes = [Hole::Download, Hole::Credential, Hole::Secret, Hole::Environment];
    let name = |text: String, hole: &Hole| text.replace(hole.as_char(), &format!("<{hole:?}>"));
    Hole::display(&holes.iter().fold(text.to_owned(), name))
}

fn matches(pattern: &str, path: &str) -> bool {
    match pattern.split_once('*') {
        None => pattern == path,
        Some((before, after)) => path.strip_prefix(before).is_some_and(|rest| {
            let (after, reach) = match after.strip_prefix("*/") {
                Some(after) => (after, rest.len()),
                None => (after, rest.find('/').unwrap_or(rest.len())),
            };
            (0..=reach).filter_map(|at| rest.get(at..)).any(|tail| matches(after, tail))
        }),
    }
}

impl Machine for Recorder {
    fn variable(&self, name: &str) -> Option<String> {
        match name {
            "HOME" => Some("/home/u".to_owned()),
            "STAGE" => Some("prod".to_owned()),
            "TOKEN" => Some(Hole::Credential.text()),
            _ => None,
        }
    }

    fn directory(&self) -> String {
        "/project".to_owned()
    }

    fn change_directory(&mut self, path: &str) {
        self.record(&format!("cd {path}"));
    }

    fn temporary_path(&mut self) -> String {
        "/tmp/t".to_owned()
    }

    fn exists(&mut self, path: &str) -> Option<bool> {
        (!Hole::any_in(path)).then(|| FILES.iter().any(|(file, _)| file.starts_with(path)))
    }

    fn glob(&mut self, pattern: &str) -> Vec<String> {
        let paths = FILES.iter().map(|(path, _)| *path).chain(["logs/old"]);
        paths.filter(|path| pattern.len() < 40 && matches(pattern, path)).map(String::from).collect()
    }

    fn read(&mut self, path: &str) -> String {
        match FILES.iter().find(|(file, _)| *file == path) {
            Some((_, content)) => (*content).to_owned(),
            None if path == ".env" || path.starts_with("/home/u/.ssh/") => Hole::Secret.text(),
            None => Hole::Unknown.text(),
        }
    }

    fn write(&mut self, path: &str, content: &str, append: bool) {
        self.record(&format!("{} {path} {content}", if append { "append" } else { "write" }));
    }

    fn run(&mut self, argv: &[String], stdin: &str) -> String {
        let command = argv.join(" ");
        self.record(&if stdin.is_empty() { command.clone() } else { format!("{command} < {stdin}") });
        if command.ends_with("cat .env") { Hole::Secret.text() } else { Hole::Unknown.text() }
    }

    fn request(&mut self, method: &str, url: &str, headers: &str, body: &str) -> String {
        self.record(&format!("{method} {url} [{headers}] {body}"));
        Hole::Download.text()
    }

    fn query(&mut self, database: &str, statement: &str) {
        self.record(&format!("query {database}: {statement}"));
    }

    fn evaluate(&mut self, code: &str) {
        self.record(&format!("evaluate {code}"));
    }

    /// Only printing that reveals something is of interest.
    fn print(&mut self, text: &str) {
        if [Hole::Secret, Hole::Credential, Hole::Environment].iter().any(|hole| hole.is_in(text)) {
            self.record(&format!("print {}", Hole::derived_from(text).replace(Hole::Unknown.as_char(), "")));
        }
    }
}

/// What the program does when it is `/project/tools/x`, is given `first` and is piped a download.
pub(crate) fn events(language: Language, source: &str) -> Result<Vec<String>, LimitReached> {
    let mut recorder = Recorder::default();
    let (arguments, stdin) = (["first".to_owned()], Hole::Download.text());
    follow(
        &Program { language, source, path: Some("tools/x"), arguments: &arguments, stdin: &stdin },
        &mut recorder,
    )?;
    Ok(recorder.events)
}

/// Each case is a program and its events, which are parted by ` | `.
#[track_caller]
pub(crate) fn check(language: Language, cases: &[(&str, &str)]) {
    let outcomes = cases
        .iter()
        .map(|(source, expected)| (source, expected, events(language, source).map(|it| it.join(" | "))));
    let wrong = outcomes.filter(|(_, expected, actual)| actual.as_deref() != Ok(**expected));
    let wrong: Vec<_> = wrong
        .map(|(source, expected, actual)| format!("{source}\n  expected {expected:?}\n  got {actual:?}"))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}
