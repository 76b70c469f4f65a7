//! What an agent is told of the project's instructions.

use super::*;

fn instructions_with(files: &[(&str, &str)], untracked: &[(&str, &str)]) -> String {
    let rig = Rig::new();
    for (name, text) in files {
        rig.person.write(name, text);
    }
    rig.person.commit("instructions");
    for (name, text) in untracked {
        rig.person.write(name, text);
    }
    rig.open(true).0.instructions(&rig.guard)
}

#[test]
fn imported_nested_and_private_instructions_and_rules_are_given_once_each() {
    let text = instructions_with(
        &[
            ("AGENTS.md", "\u{feff}General.\r\nSee @docs/style.md, and @package.json.\r\n"),
            ("CLAUDE.md", "@AGENTS.md\n`@docs/quoted.md`\n```\n@docs/quoted.md\n```"),
            ("docs/style.md", "Imported. @../AGENTS.md @deeper.md#part"),
            ("docs/deeper.md", "Deeper."),
            ("docs/quoted.md", "Unwanted."),
            ("package.json", "Manifest."),
            (".claude/rules/api/rest.md", "---\r\npaths:\r\n  - src/api/**\r\n---\r\nScoped."),
            (".claude/rules/all.MD", "Everywhere."),
            ("web/AGENTS.md", "Unwanted too."),
            ("web/AGENTS.override.md", "Nested."),
        ],
        &[("CLAUDE.local.md", "Private.")],
    );
    for part in
        ["General.", "Imported.", "Deeper.", "Manifest.", "Scoped.", "Everywhere.", "Nested.", "Private."]
    {
        assert_eq!(text.matches(part).count(), 1, "{part} in {text}");
    }
    assert!(text.contains("rest.md, for the files that match src/api/**") && text.contains("files in web/"));
    assert!(!text.contains("Unwanted"), "{text}");
}

#[test]
fn an_import_reaches_no_secret_and_nothing_outside_and_a_huge_file_is_only_named() {
    let text = instructions_with(
        &[
            ("CLAUDE.md", "@.env @server.key @notes.txt @../outside.md @.git/config"),
            ("server.key", "Unwanted"),
            ("big/AGENTS.md", &"Unwanted ".repeat(4000)),
        ],
        &[(".env", "Unwanted"), ("notes.txt", "Unwanted"), ("../outside.md", "Unwanted")],
    );
    assert!(!text.contains("Unwanted") && !text.contains("[core]"), "{text}");
    assert!(text.contains("- big/AGENTS.md, for the files in big/"), "{text}");
}
