//! Wildcards, matched against the world's files.

use crate::limits::{BYTES_PER_STEP, MAX_GLOB_ENTRIES};
use crate::{Gap, Hole, Pattern, Presence, World, absolute};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct GlobOptions {
    /// Wildcards match a leading dot.
    pub hidden: bool,
    /// `**` matches any number of folders.
    pub recursive: bool,
}

/// The paths that match `pattern`, spelled as it spells them.
/// When there is too much to look through, one path with a hole stands for them all.
pub fn glob(world: &mut dyn World, directory: &str, pattern: &str, options: GlobOptions) -> Vec<String> {
    let mut search = Search { world, directory, options, entries_left: MAX_GLOB_ENTRIES };
    let mut paths = vec![String::new()];
    let mut fixed_start = None;
    let mut names = pattern.split('/').peekable();
    while let Some(name) = names.next() {
        let is_last = names.peek().is_none();
        let name_pattern = Pattern::new(name);
        if let Some(literal) = name_pattern.as_literal() {
            search.world.meter().charge(paths.len() * (1 + literal.len() / BYTES_PER_STEP));
            if search.world.meter().is_spent() {
                search.world.skipped(Gap::WideWildcard);
                return vec![Hole::Unknown.text()];
            }
            for path in &mut paths {
                path.extend([literal.as_str(), if is_last { "" } else { "/" }]);
            }
            if is_last && fixed_start.is_some() {
                paths.retain(|path| search.exists(path));
            }
            continue;
        }
        let start = fixed_start.get_or_insert_with(|| paths.concat());
        let found = if name == "**" && options.recursive {
            search.descendants(paths, is_last)
        } else {
            search.children(&paths, &name_pattern, is_last)
        };
        let Some(found) = found else {
            search.world.skipped(Gap::WideWildcard);
            let start = if start.is_empty() { "./" } else { start };
            return vec![format!("{start}{}", Hole::Unknown.text())];
        };
        paths = found;
    }
    paths.retain(|path| !path.is_empty() && (fixed_start.is_some() || search.exists(path)));
    paths.sort_unstable();
    paths
}

struct Search<'a> {
    world: &'a mut dyn World,
    directory: &'a str,
    options: GlobOptions,
    entries_left: usize,
}

impl Search<'_> {
    fn exists(&mut self, path: &str) -> bool {
        matches!(self.world.presence(&absolute(self.directory, path)), Presence::File | Presence::Directory)
    }

    /// What matches in each of `folders`; only folders, with a closing slash, unless `is_last`.
    fn children(&mut self, folders: &[String], pattern: &Pattern, is_last: bool) -> Option<Vec<String>> {
        let mut found = Vec::new();
        for folder in folders {
            let names = self.world.list(&absolute(self.directory, &format!("{folder}.")));
            self.entries_left = self.entries_left.checked_sub(1 + names.len())?;
            self.world.meter().spend(1 + names.len() / 8).ok()?;
            let shows_hidden = self.options.hidden || pattern.starts_with_dot();
            for name in
                names.iter().filter(|name| (shows_hidden || !name.starts_with('.')) && pattern.matches(name))
            {
                let path = format!("{folder}{name}");
                if is_last {
                    found.push(path);
                } else if self.world.presence(&absolute(self.directory, &path)) == Presence::Directory {
                    found.push(path + "/");
                }
            }
        }
        Some(found)
    }

    fn descendants(&mut self, mut level: Vec<String>, is_last: bool) -> Option<Vec<String>> {
        let anything = Pattern::new("*");
        let mut folders = Vec::new();
        while !level.is_empty() {
            let below = self.children(&level, &anything, false)?;
            folders.append(&mut level);
            level = below;
        }
        if is_last { self.children(&folders, &anything, true) } else { Some(folders) }
    }
}
