//! The files that a git command's path arguments pick.

use std::path::{Path, PathBuf};

use kingsentry_shell::{Hole, Pattern};

use crate::analysis::Follow;
use crate::bytes::text_of_path;
use crate::programs::Call;

#[derive(Debug)]
pub(super) struct Pathspecs {
    included: Vec<Pathspec>,
    excluded: Vec<Pathspec>,
}

#[derive(Debug)]
struct Pathspec {
    /// Everything that matches is at or under this.
    base: PathBuf,
    /// Over the whole path, since git's `*` also matches a slash.
    pattern: Option<Pattern>,
}

impl Pathspecs {
    pub(super) fn everything_in(folder: &Path) -> Self {
        Self { included: vec![Pathspec { base: folder.to_owned(), pattern: None }], excluded: Vec::new() }
    }

    /// Without any that includes something, they start from the current folder.
    pub(super) fn parse(call: &mut Call<'_, '_>, root: &Path, texts: &[&str]) -> Self {
        let (mut included, mut excluded) = (Vec::new(), Vec::new());
        for text in texts {
            match [":!", ":^", ":(exclude)"].iter().find_map(|sign| text.strip_prefix(sign)) {
                Some(rest) => excluded.push(Pathspec::new(call, root, rest)),
                None => included.push(Pathspec::new(call, root, text)),
            }
        }
        if included.is_empty() {
            included.push(Pathspec::new(call, root, "."));
        }
        Self { included, excluded }
    }

    pub(super) fn bases(&self) -> impl Iterator<Item = &Path> {
        self.included.iter().map(|spec| spec.base.as_path())
    }

    /// Whether each takes in all that is under its base.
    pub(super) fn are_plain(&self) -> bool {
        self.excluded.is_empty() && self.included.iter().all(|spec| spec.pattern.is_none())
    }

    pub(super) fn pick(&self, path: &Path) -> bool {
        self.included.iter().any(|spec| spec.matches(path))
            && !self.excluded.iter().any(|spec| spec.matches(path))
    }
}

impl Pathspec {
    fn new(call: &mut Call<'_, '_>, root: &Path, text: &str) -> Self {
        if Hole::any_in(text) {
            call.listings().miss();
        }
        let (folder, text) = match text.strip_prefix(":/").or_else(|| text.strip_prefix(":(top)")) {
            Some(rest) => (text_of_path(root).into_owned(), rest),
            // Other magic is not worked out, and may pick anything.
            None if text.starts_with(":(")
                && !text.starts_with(":(glob)")
                && !text.starts_with(":(literal)") =>
            {
                (text_of_path(root).into_owned(), "*")
            }
            None if text.starts_with(Hole::is_hole) => (text_of_path(root).into_owned(), text),
            None => (call.path("."), text.trim_start_matches(":(glob)").trim_start_matches(":(literal)")),
        };
        let text = text.replace(Hole::is_hole, "*");
        let (fixed, wild) = match text.find(['*', '?', '[']) {
            Some(at) => {
                text.split_at(text.get(..at).and_then(|start| start.rfind('/')).map_or(0, |slash| slash + 1))
            }
            None => (text.as_str(), ""),
        };
        let path = kingsentry_shell::absolute(&folder, if fixed.is_empty() { "." } else { fixed });
        let base = call.resolve(&path, Follow::Nothing).map_or_else(|| root.to_owned(), |target| target.real);
        // A file may really be called `[id].js`.
        let literal = base.join(crate::bytes::path_of(wild));
        if wild.is_empty() || call.files().existed(&literal) {
            return Self { base: literal.components().collect(), pattern: None };
        }
        let pattern = Pattern::new(&format!("{}/{wild}", Pattern::escape(&text_of_path(&base))));
        Self { base, pattern: Some(pattern) }
    }

    fn matches(&self, path: &Path) -> bool {
        path.starts_with(&self.base)
            && self
                .pattern
                .as_ref()
                .is_none_or(|pattern| path.ancestors().any(|path| pattern.matches(&text_of_path(path))))
    }
}
