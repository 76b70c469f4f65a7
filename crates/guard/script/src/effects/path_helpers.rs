//! Functions that compute paths, and path objects.

use crate::eval::{Arguments, Evaluator, Value};
use crate::library::{self, PathAction};
use crate::{Language, paths};

impl Evaluator<'_> {
    pub(super) fn path_action(&mut self, action: PathAction, arguments: &Arguments) -> Value {
        let first = self.text_at(arguments, 0);
        let parts = self.flattened(&arguments.positional);
        let combined = |start: String, combine: fn(&str, &str) -> String| {
            let parts = parts.iter().map(|part| self.text(part));
            parts.fold(
                start,
                |path, part| if self.budget.spend_on(&path) { combine(&path, &part) } else { path },
            )
        };
        let path = match action {
            PathAction::Join => combined(String::new(), paths::join),
            PathAction::Resolve => combined(String::new(), paths::resolve),
            PathAction::Absolute => combined(self.machine.directory(), paths::resolve),
            PathAction::Object => {
                let path = combined(String::new(), paths::resolve);
                return Value::path(if path.is_empty() { "." } else { &path });
            }
            PathAction::Expand => {
                let base = arguments.positional.get(1).map(|base| self.text(base)).unwrap_or_default();
                paths::resolve(&paths::resolve(&self.machine.directory(), &base), &self.expand_user(&first))
            }
            PathAction::ExpandUser => self.expand_user(&first),
            PathAction::Url => match arguments.positional.get(1).map(|base| self.text(base)) {
                Some(base) if base.starts_with('/') => paths::resolve(&paths::parent(&base), &first),
                Some(base) if !first.contains("://") => paths::join(&base, &first),
                _ => return arguments.at(0),
            },
            PathAction::Parent => paths::parent(&first),
            PathAction::Name => return Value::text(paths::file_name(&first)),
            PathAction::Extension => return extension(&first),
            PathAction::SplitExtension => {
                return self
                    .heap
                    .list(vec![Value::text(paths::split_extension(&first).0), extension(&first)], true);
            }
        };
        let stays_object =
            matches!(arguments.at(0), Value::Path(_)) && !matches!(action, PathAction::Resolve);
        if stays_object { Value::path(&path) } else { Value::text(&path) }
    }

    pub(super) fn expand_user(&self, path: &str) -> String {
        match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => self.home() + rest,
            _ => path.to_owned(),
        }
    }

    pub(crate) fn path_member(&mut self, path: &str, name: &str) -> Option<Value> {
        self.budget.spend_on(path);
        Some(match name {
            "name" => Value::text(paths::file_name(path)),
            "stem" => Value::text(paths::split_extension(paths::file_name(path)).0),
            "suffix" => extension(path),
            "path" => Value::text(path),
            "parent" => Value::path(&paths::parent(path)),
            "parts" => self.method(&Value::text(path), "split", &[Value::text("/")].into()),
            "parents" => {
                let next = |path: &String| (path != "/" && path != ".").then(|| paths::parent(path));
                let parents = std::iter::successors(Some(paths::parent(path)), next).take(8);
                self.heap.list(parents.map(|parent| Value::path(&parent)).collect(), false)
            }
            _ => return None,
        })
    }

    /// Whether a method shows that its owner is a path object, which code that we cannot see has made.
    pub(crate) fn is_path_method(&self, owner: &Value, name: &str) -> bool {
        let is_module = matches!(owner, Value::Foreign(it) if library::knows(Language::Python, &format!("{}.{name}", it.name)));
        self.uses.pathlib
            && !is_module
            && matches!(name, "unlink" | "rmdir" | "write_text" | "write_bytes" | "iterdir" | "rglob")
    }

    pub(crate) fn path_method(&mut self, owner: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
        let language = self.program.language;
        let class = if language == Language::Ruby { "Pathname" } else { "pathlib" };
        let (path, first) = (self.text(owner), self.text_at(arguments, 0));
        let base = if &*path == "." { "" } else { &path };
        Some(match name {
            "glob" => self.glob(&paths::join(base, &first), Value::path),
            "rglob" => self.glob(&paths::join(base, &format!("**/{first}")), Value::path),
            "with_name" => Value::path(&paths::join(&paths::parent(&path), &first)),
            "with_suffix" => Value::path(&format!("{}{first}", paths::split_extension(&path).0)),
            _ => match library::action(language, &format!("{class}.{name}")) {
                Some(action) => self.perform(action, &arguments.after(owner)),
                None => self.text_method(&path, name, arguments)?,
            },
        })
    }
}

/// The end of a name with a hole in it may be any extension.
fn extension(path: &str) -> Value {
    let extension = paths::split_extension(path).1;
    let is_open = extension.is_empty() && kingsentry_shell::Hole::any_in(paths::file_name(path));
    if is_open { Value::unknown() } else { Value::text(extension) }
}
