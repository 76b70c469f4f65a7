//! The rules by which a project forbids tool calls. They can only tighten, so they apply even though
//! the project's other settings are not loaded.

use std::collections::BTreeSet;
use std::path::Path;

use kingsentry_messages::{Message, turn as say};
use kingsentry_protocol::Engine;
use serde_json::Value;

use crate::json::Lenient;
use crate::settings_file;

/// Grok reads Claude Code's files too.
pub(crate) const OF_CLAUDE: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];
const OF_GROK: &str = ".grok/config.toml";
pub(crate) const OF_OPENCODE: [&str; 4] =
    ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"];
/// Nobody is there to answer an engine's own question, so what a project would have asked is refused.
const ACTIONS: [&str; 2] = ["deny", "ask"];
const FILE_TOOLS: [&str; 5] = ["Read", "Edit", "Write", "Grep", "Glob"];
/// The names of Grok's tools in a rule that is written as a table, and in one that is a string.
#[rustfmt::skip]
const GROK_TOOLS: [(&str, &str); 7] = [
    ("bash", "Bash"), ("read", "Read"), ("edit", "Edit"), ("grep", "Grep"), ("mcp", "MCPTool"),
    ("webfetch", "WebFetch"), ("websearch", "WebSearch"),
];

/// The rules in `folders`, as `engine` takes them at its launch. `warn` is told of a file that
/// cannot be read. The other engines have no such rules.
pub fn deny_rules(engine: Engine, folders: &[&Path], warn: &mut impl FnMut(Message)) -> BTreeSet<String> {
    let files = match engine {
        Engine::Claude => OF_CLAUDE.to_vec(),
        Engine::Grok => [&OF_CLAUDE[..], &[OF_GROK]].concat(),
        Engine::OpenCode => OF_OPENCODE.to_vec(),
        Engine::Codex | Engine::Copilot | Engine::Kimi => Vec::new(),
    };
    let mut rules = BTreeSet::new();
    for file in folders.iter().flat_map(|folder| files.iter().map(|name| folder.join(name))) {
        match settings_file::read(&file) {
            Ok(settings) if engine == Engine::OpenCode => rules.extend(opencodes_rules_in(&settings)),
            Ok(settings) => rules.extend(rules_in(&settings)),
            Err(cause) => warn(say::deny_rules_unread(file.display(), &cause)),
        }
    }
    // A rule's path is relative to the workspace. It has to hold for the person's own checkout too.
    let anchored =
        |rule: &String| folders.iter().filter_map(|folder| anchor(engine, rule, folder)).collect::<Vec<_>>();
    let anchored: Vec<_> = rules.iter().flat_map(anchored).collect();
    rules.extend(anchored);
    // Grok skips a rule for a tool that it lacks in a file, but refuses to start with one in a flag.
    rules.retain(|rule| engine != Engine::Grok || is_for_grok(rule));
    rules
}

fn is_for_grok(rule: &str) -> bool {
    let tool = rule.split_once('(').filter(|(_, rest)| rest.ends_with(')')).map_or(rule, |(tool, _)| tool);
    rule == "*"
        || rule.starts_with("mcp__")
        || FILE_TOOLS.contains(&tool)
        || GROK_TOOLS.iter().any(|(_, name)| *name == tool)
}

fn rules_in(settings: &Value) -> Vec<String> {
    let sections = [settings.at("/permissions"), settings.at("/permission")];
    let lists =
        sections.into_iter().flat_map(|section| ACTIONS.map(|action| section.list(&format!("/{action}"))));
    let strings = lists.flatten().filter_map(Value::as_str).map(str::to_owned);
    let tables =
        settings.list("/permission/rules").iter().filter(|rule| ACTIONS.contains(&rule.text("/action")));
    let tables = tables.map(|rule| {
        let tool =
            GROK_TOOLS.iter().find(|(name, _)| *name == rule.text("/tool")).map_or("*", |(_, tool)| tool);
        match rule.text("/pattern") {
            "" => tool.to_owned(),
            pattern => format!("{tool}({pattern})"),
        }
    });
    strings.chain(tables).filter(|rule| !rule.trim().is_empty() && !rule.contains('\0')).collect()
}

/// Each as `TOOL(PATTERN)`. Its `ask` is left out: projects ask about everything and then list what they allow.
fn opencodes_rules_in(settings: &Value) -> Vec<String> {
    // One action may stand for a whole table.
    fn table(value: &Value) -> Vec<(&str, &Value)> {
        let members =
            value.as_object().map(|all| all.iter().map(|(key, value)| (key.as_str(), value)).collect());
        members.unwrap_or_else(|| vec![("*", value)])
    }
    let tools = table(settings.at("/permission")).into_iter();
    let rules = tools.flat_map(|(tool, rules)| table(rules).into_iter().map(move |rule| (tool, rule)));
    rules
        .filter(|(_, (_, action))| *action == "deny")
        .map(|(tool, (pattern, _))| format!("{tool}({pattern})"))
        .collect()
}

/// The same rule for the files in `folder`, if it names a relative path.
fn anchor(engine: Engine, rule: &str, folder: &Path) -> Option<String> {
    let (tool, path) = rule.strip_suffix(')')?.split_once('(')?;
    // To Claude Code one slash is the project's top and two are the root. To Grok one is the root.
    let (root, absolute) = if engine == Engine::Claude { ("/", "//") } else { ("", "/") };
    if !FILE_TOOLS.contains(&tool) || path.starts_with(absolute) || path.starts_with('~') {
        return None;
    }
    let is_bare_name = engine == Engine::Claude && !path.trim_end_matches('/').contains('/');
    let (depth, path) =
        (if is_bare_name { "**/" } else { "" }, path.trim_start_matches("./").trim_start_matches('/'));
    Some(format!("{tool}({root}{}/{depth}{path})", folder.display()))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn only_what_tightens_is_taken_and_a_broken_file_is_named() {
        let project = tempfile::tempdir().unwrap();
        let shared =
            r#"{"permissions": {"deny": ["Read(.env)"], "ask": ["Bash(git push:*)"], "allow": ["Bash"]}}"#;
        let of_grok = r#"permission.rules = [{ action = "deny", tool = "bash", pattern = "rm *" }, { action = "allow", tool = "read" }]"#;
        for (name, text) in
            [(OF_CLAUDE[0], &*format!("\u{feff}{shared}\r\n")), (OF_CLAUDE[1], "{"), (OF_GROK, of_grok)]
        {
            fs::create_dir_all(project.path().join(name).parent().unwrap()).unwrap();
            fs::write(project.path().join(name), text).unwrap();
        }
        let mut warnings = Vec::new();
        let mut rules = |engine| {
            let rules =
                deny_rules(engine, &[project.path()], &mut |warning| warnings.push(warning.to_string()));
            Vec::from_iter(rules).join(" ").replace(project.path().to_str().unwrap(), "/project")
        };
        assert_eq!(rules(Engine::Claude), "Bash(git push:*) Read(.env) Read(//project/**/.env)");
        assert_eq!(rules(Engine::Grok), "Bash(git push:*) Bash(rm *) Read(.env) Read(/project/.env)");
        assert!(warnings.len() == 2 && warnings[0].contains("settings.local.json"), "{warnings:?}");
    }
}
