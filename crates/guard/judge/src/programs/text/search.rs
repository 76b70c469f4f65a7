//! `grep` and its kin. A search shows a secret only if a line that holds one matches.

use std::cell::LazyCell;
use std::path::Path;

use kingsentry_scan::is_secret_name;
use kingsentry_shell::{Hole, Outcome, Pattern, absolute};
use regex_lite::{Regex, RegexBuilder};

use super::MAX_FILTERED_BYTES;
use super::environment::finds_only_settings;
use crate::analysis::Resolved;
use crate::places::file_name;
use crate::programs::{Args, Call, machine};

const GREP_VALUED: &str = "
    -e --regexp -f --file -m --max-count -A -B -C --after-context --before-context --context --include
    --exclude --exclude-dir -d -D";
const RIPGREP_VALUED: &str = "
    -e --regexp -f --file -m --max-count -A -B -C --after-context --before-context --context -g --glob --iglob
    -t --type -T --type-not -r --replace -j -M --max-columns -d --max-depth --sort --color --pre -G";

pub(super) fn grep(call: &mut Call<'_, '_>) -> Outcome {
    let is_grep = call.name.ends_with("grep");
    let args = call.args(if is_grep { GREP_VALUED } else { RIPGREP_VALUED });
    let mut patterns: Vec<_> = args.values("-e --regexp").collect();
    let is_first_a_pattern = patterns.is_empty() && !args.has("-f --file --files");
    if is_first_a_pattern {
        patterns.extend(args.operand(0));
    }
    let is_recursive = if is_grep { args.has("-r -R --recursive") } else { call.stdin().is_empty() };
    let paths = match args.operands_from(usize::from(is_first_a_pattern)) {
        [] if is_recursive => &["."],
        paths => paths,
    };
    if args.has("-q --quiet --silent -c --count") {
        return Outcome::unknown();
    }
    if args.has("-l --files-with-matches --files --files-without-match") || (is_grep && args.has("-L")) {
        return Outcome::printing(paths.iter().map(|path| any_file_in(call, path)).collect::<String>());
    }
    if paths.is_empty()
        && !args.has("-v --invert-match")
        && let Some(found) = machine::search_processes(call, call.stdin(), &patterns.join("|"))
    {
        return found;
    }
    let matcher = LazyCell::new(|| Matcher::new(call.name, &args, &patterns));
    if paths.is_empty() {
        let text = call.stdin();
        let is_worth_it =
            (text.len() <= MAX_FILTERED_BYTES && text.chars().count() != 1) || Hole::any_secret_in(text);
        return Outcome::printing(if is_worth_it {
            matcher.filter(call, text)
        } else {
            Hole::derived_from(text)
        });
    }
    let mut text = String::new();
    for path in paths {
        let path = absolute(&call.command.directory, path);
        // The first file that gives a secret away is the one to name.
        let mut gives_away = |call: &Call<'_, '_>, content: &str| {
            let shown = if Hole::any_in(content) { matcher.filter(call, content) } else { String::new() };
            text += &shown;
            Hole::any_secret_in(&shown)
        };
        let is_leak = match call.folder(&path) {
            Some(folder) if is_recursive => {
                searched_files(call, &folder, &args, is_grep).iter().any(|file| {
                    let content = call.read_file(file);
                    gives_away(call, &content)
                })
            }
            Some(_) => false,
            None => {
                let content = call.read(&path);
                gives_away(call, &content)
            }
        };
        if is_leak {
            return Outcome::printing(text);
        }
    }
    Outcome::printing(text + &Hole::Unknown.text())
}

fn any_file_in(call: &Call<'_, '_>, path: &str) -> String {
    if call.is_directory(path) { format!("{path}/{}\n", Hole::Unknown.text()) } else { format!("{path}\n") }
}

/// The files in a folder that may hold secrets, and that the search would enter.
fn searched_files(
    call: &mut Call<'_, '_>,
    folder: &Resolved,
    args: &Args<'_>,
    is_grep: bool,
) -> Vec<Resolved> {
    if !is_grep && args.has("-t --type") {
        return Vec::new();
    }
    let globs = || args.values("--include -g --glob --iglob");
    let wanted: Vec<_> = globs().filter(|glob| !glob.starts_with('!')).collect();
    let unwanted: Vec<_> = args
        .values("--exclude --exclude-dir")
        .chain(globs().filter_map(|glob| glob.strip_prefix('!')))
        .collect();
    let is_named = |file: &Resolved| wanted.iter().any(|glob| fits(glob, file_name(&file.real)));
    let unrestricted = args.has("-u --unrestricted");
    let mut files = call.secret_files_under(folder);
    files.retain(|file| {
        let relative = file.real.strip_prefix(&folder.real).unwrap_or(&file.real);
        let is_hidden = relative.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        let sees_hidden = unrestricted || args.has("--hidden -.");
        let sees_ignored = unrestricted || args.has("--no-ignore --no-ignore-vcs");
        let is_found =
            || (sees_hidden || !is_hidden) && (sees_ignored || !call.files().is_ignored(&file.real));
        (is_grep || is_named(file) || is_found())
            && (wanted.is_empty() || is_named(file))
            && !crate::places::is_excluded(relative, &unwanted)
    });
    files
}

/// Whether a search's glob, which may have one `{a,b}`, takes this name.
fn fits(glob: &str, name: &str) -> bool {
    let glob = file_name(Path::new(glob));
    let (start, rest) = glob.split_once('{').unwrap_or((glob, "}"));
    let (choices, end) = rest.split_once('}').unwrap_or((rest, ""));
    choices.split(',').any(|choice| Pattern::new(&[start, choice, end].concat()).matches(name))
}

/// A pattern of `grep` or `sed`. `None` if it is beyond what can be compiled here.
pub(super) fn compile(pattern: &str, is_basic: bool, any_case: bool) -> Option<Regex> {
    if Hole::any_in(pattern) || pattern.len() > MAX_FILTERED_BYTES {
        return None;
    }
    let mut translated = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        let is_swapped = |character| is_basic && "|(){}+?".contains(character);
        match (character, if character == '\\' { characters.next() } else { None }) {
            ('\\', Some('<' | '>')) => translated += r"\b",
            ('\\', Some(next)) if is_swapped(next) => translated.push(next),
            ('\\', next) => translated.extend(['\\'].into_iter().chain(next)),
            _ if is_swapped(character) => translated.extend(['\\', character]),
            _ => translated.push(character),
        }
    }
    RegexBuilder::new(&translated).case_insensitive(any_case).size_limit(1 << 16).build().ok()
}

/// The most steps that a search of `text` takes. A count in braces multiplies the pattern.
pub(super) fn search_cost(regex: &Regex, text: &str) -> usize {
    let states = if regex.as_str().contains('{') { 512 } else { regex.as_str().len() };
    8 + states * text.len() / 64
}

#[expect(clippy::struct_excessive_bools, reason = "these are the search's own independent switches")]
struct Matcher {
    /// `None` may match anything.
    regex: Option<Regex>,
    inverted: bool,
    only_matching: bool,
    shows_neighbours: bool,
    looks_for_secrets: bool,
}

impl Matcher {
    fn new(program: &str, args: &Args<'_>, patterns: &[&str]) -> Self {
        let is_fixed = program == "fgrep" || args.has("-F --fixed-strings");
        let is_basic = matches!(program, "grep" | "zgrep")
            && !is_fixed
            && !args.has("-E --extended-regexp -P --perl-regexp");
        let escaped = patterns
            .iter()
            .map(|pattern| if is_fixed { regex_lite::escape(pattern) } else { (*pattern).to_owned() });
        let pattern = escaped.collect::<Vec<_>>().join(if is_basic { r"\|" } else { "|" });
        let mut names = pattern.split(|character: char| !character.is_alphanumeric() && character != '_');
        Self {
            regex: if args.has("-f --file") {
                None
            } else {
                compile(&pattern, is_basic, args.has("-i --ignore-case -S --smart-case"))
            },
            inverted: args.has("-v --invert-match"),
            only_matching: args.has("-o --only-matching"),
            shows_neighbours: args.has("-A -B -C --after-context --before-context --context"),
            looks_for_secrets: names
                .any(|name| is_secret_name(name) || is_secret_name(&format!("api_{name}"))),
        }
    }

    fn filter(&self, call: &Call<'_, '_>, text: &str) -> String {
        let affordable = self.regex.as_ref().filter(|regex| call.meter().affords(search_cost(regex, text)));
        let Some(regex) = affordable else { return text.to_owned() };
        let lines = text.split_inclusive(['\n', '\0']);
        let shown: String = lines.filter_map(|line| self.shown(call, regex, line)).collect();
        if self.shows_neighbours && !shown.is_empty() { text.to_owned() } else { shown }
    }

    fn shown(&self, call: &Call<'_, '_>, regex: &Regex, line: &str) -> Option<String> {
        let body = line.trim_end_matches(['\n', '\0']);
        let matches = |text: &str| regex.is_match(text) != self.inverted;
        if Hole::Environment.is_in(line) && !self.inverted {
            // What is not set here may be set where the command runs.
            return self.looks_for_secrets.then(|| Hole::Credential.text());
        }
        if Hole::Secret.is_in(line)
            && !self.inverted
            && finds_only_settings(line, regex.as_str(), self.shows_neighbours)
        {
            return (!self.shows_neighbours).then(|| Hole::Unknown.text() + "\n");
        }
        if Hole::Secret.is_in(line) && self.only_matching {
            let name_length = body.find(Hole::is_hole).unwrap_or(0);
            let reaches_value = |real: &str| regex.find_iter(real).any(|found| found.end() > name_length);
            return call.any_masked(body, reaches_value).then(|| line.to_owned());
        }
        let is_shown = if Hole::Secret.is_in(line) {
            call.any_masked(body, matches)
        } else {
            matches(body) || Hole::Unknown.is_in(line) || Hole::Download.is_in(line)
        };
        let shows_part = self.only_matching && !self.inverted && !Hole::Download.is_in(line);
        is_shown.then(|| match regex.find(body) {
            Some(found) if shows_part => format!("{}\n", found.as_str()),
            _ => line.to_owned(),
        })
    }
}
