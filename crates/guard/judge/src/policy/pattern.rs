//! The path and host patterns of a policy file.

use std::path::{Path, PathBuf};

use kingsentry_shell::{Pattern, normalize};

/// A path in which `*`, `?` and `[…]` match within a name and `**` matches any folders.
#[derive(Debug, Clone)]
pub(super) struct PathPattern {
    root: PathBuf,
    /// What follows the root. `None` stands for `**`.
    names: Vec<Option<Pattern>>,
}

impl PathPattern {
    pub(super) fn new(text: &str, home: &Path, project: &Path) -> Self {
        let (base, rest) = match text.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => (home, rest),
            _ if text.starts_with('/') => (Path::new("/"), text),
            _ => (project, text),
        };
        let mut names = rest.split('/').filter(|name| !name.is_empty()).peekable();
        let mut root = base.to_owned();
        while let Some(name) = names.next_if(|name| Pattern::new(name).is_literal()) {
            root.push(name);
        }
        let names = names.map(|name| (name != "**").then(|| Pattern::new(name))).collect();
        Self { root: normalize(&root), names }
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    /// Whether `path` matches, or lies in a folder that does.
    pub(super) fn covers(&self, path: &Path) -> bool {
        let Ok(rest) = path.strip_prefix(&self.root) else { return false };
        let rest: Vec<_> = rest.iter().map(|name| name.to_string_lossy()).collect();
        // How many of the path's names the pattern can have used up so far.
        let mut positions = vec![0];
        for name in &self.names {
            positions = match name {
                Some(pattern) => positions
                    .into_iter()
                    .filter(|&at| rest.get(at).is_some_and(|next| pattern.matches(next)))
                    .map(|at| at + 1)
                    .collect(),
                None => positions.first().map(|&at| (at..=rest.len()).collect()).unwrap_or_default(),
            };
        }
        !positions.is_empty()
    }
}

#[derive(Debug, Clone)]
pub(super) struct HostPattern(Pattern);

impl HostPattern {
    /// People paste addresses, so `https://example.com/` names the host too.
    pub(super) fn new(text: &str) -> Self {
        let address = text.split_once("://").map_or(text, |(_, rest)| rest);
        let host = address.split(['/', ':']).next().unwrap_or(address);
        Self(Pattern::new(&host.trim().to_ascii_lowercase()))
    }

    pub(super) fn matches(&self, host: &str) -> bool {
        self.0.matches(&host.to_ascii_lowercase())
    }
}
