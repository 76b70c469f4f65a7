//! Keeps a prompt from acting by itself.
//!
//! Engines run a prompt that starts with `/` as a command. Claude Code and Grok also paste in any
//! file that it names as `@path`, with no tool call that the guard could judge.

use std::path::Path;

pub(crate) fn without_command(text: &str) -> String {
    if text.trim_start().starts_with('/') { format!("Message:\n{text}") } else { text.to_owned() }
}

/// Also spells out each `@` that could name a file, seen from `directory`. Others, such as
/// `@reviewer` and `@types/node`, stay as they are.
pub fn without_command_or_files(text: &str, directory: &Path) -> String {
    let text = without_command(text);
    let mut parts = text.rsplit('@').peekable();
    let (mut backwards, mut climbs) = (Vec::new(), false);
    while let Some(after) = parts.next() {
        backwards.push(after);
        let Some(before) = parts.peek() else { break };
        // Grok looks past blanks, and a path may run on through a further `@`.
        let path = after.trim_start();
        let word = path.split_once([' ', '\t', '\n']).map(|(word, _)| word);
        climbs = word.map_or_else(|| climbs || path.contains(".."), |word| word.contains(".."));
        let is_address = before.ends_with(|last: char| last.is_ascii_alphanumeric());
        backwards.push(if !is_address && (climbs || may_be_file(path, directory)) { "(at)" } else { "@" });
    }
    backwards.into_iter().rev().collect()
}

fn may_be_file(path: &str, directory: &Path) -> bool {
    let directory = if path.starts_with('/') { Path::new("/") } else { directory };
    let ends_name = |character: char| character.is_whitespace() || "/:#".contains(character);
    let first = path.trim_start_matches('/').split(ends_name).next().unwrap_or_default();
    let exists = |name: &str| !name.is_empty() && directory.join(name).exists();
    path.starts_with(['~', '"'])
        || exists(first)
        || exists(first.trim_end_matches(|last: char| !last.is_ascii_alphanumeric()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_could_act_is_changed() {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join("notes.md"), "").unwrap();
        let inert = |text: &str| without_command_or_files(text, home.path());

        for path in [
            "notes.md",
            "notes.md,",
            "notes.md#L1",
            "~/x",
            "/etc/hosts",
            "./x",
            "no/../../x",
            "a@b/../../x",
            " \n/etc/hosts",
            "\"a b\"",
        ] {
            assert_eq!(inert(&format!("看。@{path} now")), format!("看。(at){path} now"));
        }
        for text in ["@reviewer: see @types/node", "git@notes.md", "import '@/components/Button'", "a @ b"] {
            assert_eq!(inert(text), text);
        }
        assert_eq!(inert(" /clear"), "Message:\n /clear");
    }
}
