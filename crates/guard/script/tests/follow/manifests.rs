use kingsentry_script::tasks::Manifest;
use kingsentry_script::tasks::Runner::{Composer, Deno, Hatch, Mise, Npm, Pdm, Poe};

use crate::recorder::spelled;
use crate::tasks::spelled_step;

#[test]
fn the_task_a_is_read_in_each_shape() {
    let cases = [
        (Npm, "json", "\u{FEFF}{\"scripts\": {\"posta\": \"two\", \"a\": \"one\"}}", "one x | two", ""),
        (
            Npm,
            "json",
            r#"{"config": {"out": "d"}, "scripts": {"a": "one"}}"#,
            "npm_package_config_out=d one x",
            "",
        ),
        (Npm, "json", "{\n\"scripts\": ]", "", "Syntax@2"),
        (
            Deno,
            "jsonc",
            r#"{/* why */ "tasks": {"a": {"command": "one", "dependencies": ["b"]},}}"#,
            "deno task b | one x",
            "",
        ),
        (
            Composer,
            "json",
            r#"{"scripts": {"a": ["@php one", "@b", "My::hook"]}}"#,
            "php one x | composer run b x",
            r#"Import("My::hook")@1"#,
        ),
        (
            Pdm,
            "toml",
            "[tool.pdm.scripts]\npre_a = {cmd = ['one', 'b c']}\na = {shell = 'two {args} y', working_dir = 'd'}",
            "one 'b c' | in d: two x y",
            "",
        ),
        (
            Poe,
            "toml",
            "[tool.poe.tasks]\na = ['b', {shell = 'f()', interpreter = 'python'}]",
            "poe b | python <<'END_OF_TASK'\nf()\nEND_OF_TASK",
            "",
        ),
        (Poe, "toml", "[tool.poe.tasks]\na = {expr = 'f()'}", "", r#"Construct("expr")@2"#),
        (Poe, "yaml", "tasks:\n  a: {cmd: rm $p, args: [p]}", "p=… rm $p x", ""),
        (
            Mise,
            "toml",
            "[tasks.b]\nalias = 'a'\ndepends = ['c']\nrun = 'rm {{vars.d}}'",
            "mise run c | rm … x",
            "",
        ),
        (Mise, "toml", "\n[tasks", "", "Syntax@2"),
        (
            Hatch,
            "toml",
            "[envs.default.scripts]\na = ['b', '- one {args:y}']\nb = 'two'",
            "hatch run b | one x",
            "",
        ),
    ];
    for (runner, extension, source, steps, gaps) in cases {
        let actual = match Manifest::parse(runner, &format!("file.{extension}"), source.to_owned()) {
            Ok(manifest) => {
                let plan = manifest.plan("a", &["x".to_owned()]);
                (plan.steps.iter().map(spelled_step).collect::<Vec<_>>().join(" | "), spelled(&plan.gaps))
            }
            Err(gap) => (String::new(), spelled(&[gap])),
        };
        assert_eq!(actual, (steps.to_owned(), gaps.to_owned()), "{source}");
    }
}

#[test]
fn json_cannot_nest_without_end() {
    assert!(Manifest::parse(Npm, "package.json", "[".repeat(50_000)).is_err());
}
