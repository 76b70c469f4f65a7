use kingsentry_script::{Gap, Language, Machine, Program, follow};
use kingsentry_shell::Hole;

const FILES: [(&str, &str); 9] = [
    ("notes.txt", "one\ntwo\n"),
    ("list.txt", "a.o\nb.o\n"),
    ("common.mk", "OUT := dist\n"),
    ("broken.mk", "\nnonsense\n"),
    ("/project/sub/mod.just", ""),
    ("/project/sub/Taskfile.yml", "tasks: {wipe: 'rm {{.WHAT}}', up: [{task: ':b'}]}"),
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

    fn source(&mut self, path: &str) -> String {
        self.read(path)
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

    fn call_service(&mut self, service: &kingsentry_script::ServiceCall<'_>) {
        self.record(&format!("call {} {}", service.library, service.method));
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

/// As in `Syntax@3`.
pub(crate) fn spelled(gaps: &[Gap]) -> String {
    let spell = |gap: &Gap| {
        format!(
            "{:?}@{}{}",
            gap.cause,
            gap.file.as_ref().map_or(String::new(), |it| format!("{it}:")),
            gap.line
        )
    };
    legible(&gaps.iter().map(spell).collect::<Vec<_>>().join(" "))
}

/// What the program does when it is at `path` in `/project`, is given `first` and is piped a download.
pub(crate) fn run_at(path: &str, language: Language, source: &str) -> (String, Vec<Gap>) {
    let mut recorder = Recorder::default();
    let (arguments, stdin) = (["first".to_owned()], Hole::Download.text());
    let program = Program {
        language,
        source,
        path: Some(path),
        arguments: &arguments,
        stdin: &stdin,
        prints_value: false,
    };
    let gaps = follow(&program, &mut recorder);
    (recorder.events.join(" | "), gaps)
}

pub(crate) fn run(language: Language, source: &str) -> (String, Vec<Gap>) {
    run_at("tools/x", language, source)
}

/// Each case is a program that can be read whole, and its events, which are parted by ` | `.
#[track_caller]
pub(crate) fn check(language: Language, cases: &[(&str, &str)]) {
    let outcomes = cases.iter().map(|(source, expected)| (source, expected, run(language, source)));
    let wrong = outcomes.filter(|(_, expected, (events, gaps))| {
        events != **expected || gaps.iter().any(|gap| gap.cause.is_unreadable())
    });
    let wrong: Vec<_> = wrong
        .map(|(source, expected, actual)| format!("{source}\n  expected {expected:?}\n  got {actual:?}"))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}
