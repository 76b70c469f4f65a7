//! Reading, writing and listing files.

use std::collections::BTreeMap;
use std::rc::Rc;

use kingsentry_shell::Hole;

use super::network::is_url;
use super::streams::{Sink, Stream};
use crate::eval::{Arguments, Evaluator, Value};
use crate::library::{FileAction, Output, Shell};
use crate::{Language, paths};

impl Evaluator<'_> {
    pub(super) fn file_action(&mut self, action: FileAction, arguments: &Arguments) -> Value {
        let path = match arguments.values().next() {
            Some(Value::Number(0)) => "/dev/stdin".into(),
            Some(Value::Number(1 | 2)) => "/dev/stdout".into(),
            Some(Value::Stream(id)) if matches!(action, FileAction::Write | FileAction::Append) => {
                return self.method(&Value::Stream(*id), "write", &arguments.rest());
            }
            Some(path) => self.text(path),
            None => ".".into(),
        };
        if !self.budget.spend_on_effect() {
            return Value::unknown();
        }
        let result = match action {
            FileAction::Open(default) => return self.open_with(&path, default, arguments),
            FileAction::OpenPerl => self.open_perl(&path, arguments),
            FileAction::Read => Value::Text(self.read(&path)),
            FileAction::ReadLines => {
                let content = Value::Text(self.read(&path));
                self.method(&content, "readlines", &[].into())
            }
            FileAction::Write | FileAction::Append => {
                let mode =
                    self.option(&arguments.rest().rest(), &["flag", "mode"]).map(|mode| self.text(&mode));
                let append = matches!(action, FileAction::Append)
                    || mode.is_some_and(|mode| mode.starts_with('a'))
                    || matches!(arguments.at(2), Value::Foreign(flag) if flag.name == "FILE_APPEND");
                self.write(&path, &self.text_at(arguments, 1), append);
                Value::unknown()
            }
            FileAction::Truncate => {
                self.machine.write(&path, "", false);
                Value::unknown()
            }
            FileAction::Remove(template) => {
                let is_recursive = self.option(arguments, &["recursive"]).is_some();
                return self.command(if is_recursive { "rm -rf -- $1" } else { template }, arguments);
            }
            FileAction::Exists | FileAction::IsKind => {
                self.flush_file(&path);
                self.machine
                    .exists(&path)
                    .filter(|exists| !exists || matches!(action, FileAction::Exists))
                    .into()
            }
            FileAction::Glob => self.glob(&path, Value::text),
            FileAction::Names => self.names(&path, arguments),
            FileAction::Children => self.glob(&paths::join(&path, "*"), Value::path),
            FileAction::Descendants => self.glob(&paths::join(&path, "**/*"), Value::text),
            FileAction::Walk => self.walk(&path),
            FileAction::ChangeDirectory => return self.change_directory(&path, arguments),
            FileAction::TemporaryPath => Value::text(&self.machine.temporary_path()),
            FileAction::TemporaryFile | FileAction::TemporaryPair => {
                let path: Rc<str> = self.machine.temporary_path().into();
                let file = self
                    .open_stream(Stream::new(Sink::File { path: path.clone(), append: true }, path.clone()));
                if let FileAction::TemporaryPair = action {
                    self.heap.list(vec![file, Value::Text(path)], true)
                } else {
                    file
                }
            }
        };
        self.answer(result, arguments)
    }

    pub(super) fn read(&mut self, path: &str) -> Rc<str> {
        if matches!(path, "/dev/stdin" | "php://stdin") {
            return self.program.stdin.into();
        }
        if is_url(path) {
            let answer = self.request("GET", path, "", "");
            return self.text(&answer);
        }
        self.flush_file(path);
        self.paths_read.insert(path.to_owned());
        let content = Value::text(&self.machine.read(path));
        self.text(&content)
    }

    pub(super) fn write(&mut self, path: &str, content: &str, append: bool) {
        if !self.budget.spend_on_effect() {
            return;
        }
        if matches!(path, "/dev/stdout" | "/dev/stderr") {
            return self.machine.print(content);
        }
        // An edit that comes out empty is more likely our misreading than the program's intent.
        if content.is_empty() && self.paths_read.contains(path) {
            return self.machine.write(path, &Hole::Unknown.text(), append);
        }
        self.machine.write(path, content, append);
    }

    fn open_with(&mut self, path: &Rc<str>, default: &str, arguments: &Arguments) -> Value {
        let given = arguments.positional.get(1).filter(|mode| matches!(mode, Value::Text(_))).cloned();
        let mode = self
            .option(arguments, &["mode", "flags"])
            .filter(|mode| matches!(mode, Value::Text(_)))
            .or(given);
        let file = self.open(path, mode.as_ref().and_then(Value::known_text).unwrap_or(default));
        let first_inside = self.streams.len().saturating_sub(1);
        let result = self.answer(file, arguments);
        if arguments.callback().is_some() {
            self.close_streams_from(first_inside);
        }
        result
    }

    fn open(&mut self, path: &Rc<str>, mode: &str) -> Value {
        let file = |append| Sink::File { path: path.clone(), append };
        let stream = match mode.trim_start_matches(['b', 't']).chars().next() {
            Some('w') => Stream::new(file(false), Hole::Unknown.text().into()),
            Some('a' | 'x') => Stream::new(file(true), Hole::Unknown.text().into()),
            _ => Stream::new(if mode.contains('+') { file(true) } else { Sink::Nowhere }, self.read(path)),
        };
        self.open_stream(stream)
    }

    fn open_perl(&mut self, first: &str, arguments: &Arguments) -> Value {
        let has_name = arguments.positional.len() > 1;
        if first.starts_with(['|', '-']) && has_name {
            return self.process(Shell::IfSingle, Output::Captured, &arguments.rest());
        }
        if let Some(command) = first.strip_prefix('|').or_else(|| first.strip_suffix('|')) {
            return self.process(Shell::Always, Output::Captured, &[Value::text(command)].into());
        }
        let mode = match first.as_bytes() {
            [b'>', b'>', ..] => "a",
            [b'>', ..] => "w",
            [b'+', ..] => "r+",
            _ => "r",
        };
        let path = if has_name {
            self.text_at(arguments, 1)
        } else {
            first.trim_start_matches(['<', '>', '+', ' ']).into()
        };
        self.open(&path, mode)
    }

    fn change_directory(&mut self, path: &str, arguments: &Arguments) -> Value {
        self.close_streams_from(0);
        let before = self.machine.directory();
        self.machine.change_directory(path);
        let result = self.answer(Value::unknown(), arguments);
        if arguments.callback().is_some() {
            self.machine.change_directory(&before);
        }
        result
    }

    fn matching(&mut self, pattern: &str) -> Vec<String> {
        if Hole::any_in(pattern) {
            return vec![pattern.replace("**/", "").replace('*', &Hole::Unknown.text())];
        }
        self.flush_written();
        let found = self.machine.glob(pattern);
        self.budget.spend(found.len() / 4);
        found
    }

    pub(super) fn glob(&mut self, pattern: &str, value: fn(&str) -> Value) -> Value {
        // Perl's glob alone expands a tilde.
        let pattern = if self.program.language == Language::Perl {
            self.expand_user(pattern)
        } else {
            pattern.to_owned()
        };
        let found = self.matching(&pattern).iter().map(|path| value(path)).collect();
        self.heap.list(found, !Hole::any_in(&pattern))
    }

    fn names(&mut self, folder: &str, arguments: &Arguments) -> Value {
        let patterns: &[_] =
            if self.option(arguments, &["recursive"]).is_some() { &["**/*"] } else { &["*", ".*"] };
        let prefix = paths::join(folder, "/");
        let mut names = Vec::new();
        for pattern in patterns {
            let found = self.matching(&paths::join(folder, pattern));
            names.extend(found.iter().map(|path| path.strip_prefix(&prefix).unwrap_or(path).to_owned()));
        }
        names.retain(|name| {
            !(matches!(name.as_str(), "." | "..") || name.starts_with('.') && Hole::any_in(name))
        });
        names.sort_unstable();
        names.dedup();
        self.heap.list(names.iter().map(|name| Value::text(name)).collect(), !Hole::any_in(folder))
    }

    /// Python's `os.walk`. A path counts as a folder if something is in it.
    fn walk(&mut self, top: &str) -> Value {
        let mut folders: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for path in self.matching(&paths::join(top, "**/*")) {
            folders.entry(paths::parent(&path)).or_default().push(path);
        }
        let mut triples = Vec::new();
        for (folder, children) in &folders {
            let mut names = |are_folders| {
                let wanted = children.iter().filter(|child| folders.contains_key(*child) == are_folders);
                self.heap.list(wanted.map(|child| Value::text(paths::file_name(child))).collect(), false)
            };
            let triple = vec![Value::text(folder), names(true), names(false)];
            triples.push(self.heap.list(triple, true));
        }
        self.heap.list(triples, false)
    }
}
