//! Wildcards in zsh: `**/`, alternatives such as `*.(js|ts)`, ranges of numbers and qualifiers.

use super::fields::Field;
use super::{GlobOptions, glob};
use crate::error::Result;
use crate::interpret::{Shell, State};
use crate::limits::MAX_SEQUENCE;
use crate::{Gap, Hole, Pattern, Presence, absolute};

/// The qualifiers that are worked out. Any other only narrows the matches, so all of them are kept.
const QUALIFIERS: [char; 4] = ['.', '/', 'N', 'D'];

impl Shell<'_> {
    /// The words that `field` becomes, or `None` if it stays as it is.
    pub(super) fn zsh_matches(&mut self, field: &Field, state: &State) -> Result<Option<Vec<String>>> {
        let options = state.scope.options;
        let is_extended = options.extended_glob && field.has_unquoted(&['^', '~', '#']);
        if !is_extended && !field.has_unquoted(&['*', '?', '[', '(', '<']) {
            return Ok(None);
        }
        self.spend_on_pattern(&field.text)?;
        let whole = field.to_pattern();
        let (pattern, qualifiers) = split_qualifiers(&whole);
        let runs_code = qualifiers.contains('e')
            || qualifiers.split('+').skip(1).any(|name| name.starts_with(char::is_alphabetic));
        if runs_code {
            self.world.skipped(Gap::Code("*(e:…:)"));
        }
        if Hole::any_in(&field.text) {
            return Ok(None);
        }
        let patterns =
            alternatives(pattern).filter(|_| !is_extended && !runs_code && !qualifiers.contains(':'));
        let Some(patterns) = patterns else {
            self.world.skipped(Gap::Expansion);
            let fixed = field.text.split(['*', '?', '[', '(', '<', '^', '~', '#']).next().unwrap_or_default();
            let folder = fixed
                .rsplit_once('/')
                .filter(|_| !qualifiers.contains(':'))
                .map_or(".", |(folder, _)| folder);
            return Ok(Some(vec![format!("{folder}/{}", Hole::Unknown.text())]));
        };
        let is_exact = qualifiers.chars().all(|qualifier| QUALIFIERS.contains(&qualifier));
        if !is_exact || field.has_unquoted(&['<']) {
            self.world.skipped(Gap::Expansion);
        }
        let search = GlobOptions { hidden: options.glob.hidden || qualifiers.contains('D'), recursive: true };
        let directory = &state.scope.directory;
        let mut matches = Vec::new();
        for pattern in patterns {
            if qualifiers.is_empty() && pattern == whole && Pattern::new(&pattern).is_literal() {
                return Ok(None);
            }
            matches.extend(glob(self.world, directory, &as_in_bash(&pattern), search));
        }
        for (qualifier, unwanted) in [('.', Presence::Directory), ('/', Presence::File)] {
            if is_exact && qualifiers.contains(qualifier) {
                matches.retain(|path| self.world.presence(&absolute(directory, path)) != unwanted);
            }
        }
        matches.sort_unstable();
        matches.dedup();
        Ok((!matches.is_empty() || options.null_glob || qualifiers.contains('N')).then_some(matches))
    }

    /// `=name` is the path of that program.
    pub(super) fn program_path(&mut self, name: &str, state: &State) -> String {
        let folders = self.scalar("PATH", state).unwrap_or_default();
        let mut paths =
            folders.split(':').filter(|_| !name.contains('/')).map(|folder| absolute(folder, name));
        let is_program = |path: &String| {
            self.world.meter().spend(1).is_ok() && self.world.presence(path) == Presence::File
        };
        paths.find(is_program).unwrap_or_else(|| name.to_owned())
    }
}

/// The places of the signs that no backslash quotes.
fn signs(pattern: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_quoted = false;
    pattern.char_indices().filter(move |&(_, sign)| {
        let was_quoted = is_quoted;
        is_quoted = !was_quoted && sign == '\\';
        !was_quoted
    })
}

/// Brackets at the end hold qualifiers, unless they hold alternatives.
fn split_qualifiers(pattern: &str) -> (&str, &str) {
    let brackets: Vec<_> = signs(pattern).filter(|(_, sign)| matches!(sign, '(' | '|' | ')')).collect();
    match *brackets.as_slice() {
        [.., (start @ 1.., '('), (end, ')')] if end + 1 == pattern.len() => {
            let qualifiers = pattern.get(start + 1..end).unwrap_or_default();
            (pattern.get(..start).unwrap_or_default(), qualifiers.strip_prefix("#q").unwrap_or(qualifiers))
        }
        _ => (pattern, ""),
    }
}

/// Patterns without groups or ranges that together match at least what `pattern` does.
fn alternatives(pattern: &str) -> Option<Vec<String>> {
    let (mut pending, mut done) = (vec![pattern.to_owned()], Vec::new());
    for _ in 0..2 * MAX_SEQUENCE {
        let Some(pattern) = pending.pop() else { return Some(done) };
        // The last group to open holds no other.
        let Some((start, opening)) = signs(&pattern).filter(|(_, sign)| matches!(sign, '(' | '<')).last()
        else {
            done.push(pattern);
            continue;
        };
        let (before, group) = (pattern.get(..start)?, pattern.get(start + 1..)?);
        let (end, _) = signs(group).find(|&(_, sign)| sign == if opening == '(' { ')' } else { '>' })?;
        let (inside, after) = (group.get(..end)?, group.get(end + 1..)?);
        if inside.starts_with('#') || inside.contains("\\|") {
            return None;
        }
        let members = if opening == '(' { inside } else { "[0-9]*" }.split('|');
        pending.extend(members.take(2 * MAX_SEQUENCE).map(|member| [before, member, after].concat()));
    }
    None
}

/// In zsh, `**` recurses only before a slash, and `***/` also follows links.
fn as_in_bash(pattern: &str) -> String {
    let pattern = pattern.replace("***/", "**/");
    pattern.strip_suffix("**").map_or_else(|| pattern.clone(), |start| format!("{start}*"))
}
