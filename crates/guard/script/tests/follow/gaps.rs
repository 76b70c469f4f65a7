//! What is not read is reported, with its cause and line.

use kingsentry_script::Language::{JavaScript, Perl, Php, Python, Ruby};

use crate::recorder::{run, spelled};

#[test]
fn each_gap_has_its_cause_and_line() {
    let cases = [
        (Python, "import os, json\nos.remove('a')", "rm -- a", ""),
        (Python, "os.remove('a')\nx = ) 1\nos.remove('b')", "rm -- a | rm -- b", "Syntax@2"),
        (
            Python,
            "\nimport numpy.linalg\nfrom . import mine",
            "",
            r#"Import("numpy.linalg")@2 Import(".")@3"#,
        ),
        (Python, "def unused():\n  import mine", "", ""),
        (Python, "\nexec('\\n\\n\\n)')", "", "Syntax@2"),
        (Python, "\nexec(input())", "evaluate …", "Computed@2"),
        (
            Python,
            "x = \u{FDD0}\n\u{FDD1}\nos.remove(x)",
            "evaluate <Download> | rm -- …",
            "Computed@1 Computed@2",
        ),
        (Python, "{'a': exit}[input()]()", "", "Computed@1"),
        (Python, "def f():\n  f()\nf()", "", "Repetition@2"),
        (Python, "p = 'notes'\nif input():\n  p = 'dist'", "", "Alternatives@3"),
        (JavaScript, "fs.rmSync('a')\nlet = = 1", "rm -- a", "Syntax@2"),
        (
            JavaScript,
            "import 'node:fs'\nimport type {T} from 't'\nexport * from './mine.js'",
            "",
            r#"Import("./mine.js")@3"#,
        ),
        (JavaScript, "\nawait import(process.stdin.name)", "", "Computed@2"),
        (JavaScript, "\nwith (fs) rmSync('a')", "", r#"Construct("with_statement")@2"#),
        (Ruby, "require 'json'\nrequire_relative 'mine'\nputs ]", "", r#"Syntax@3 Import("mine")@2"#),
        (Perl, "use strict;\nuse Mine;\nprint 'a", "", r#"Syntax@3 Import("Mine")@2"#),
        (Php, "<?php\nrequire_once 'mine.php';\nf(", "", r#"Syntax@3 Import("mine.php")@2"#),
    ];
    for (language, source, events, gaps) in cases {
        let actual = run(language, source);
        assert_eq!((actual.0.as_str(), spelled(&actual.1).as_str()), (events, gaps), "{source}");
    }
}

#[test]
fn imports_do_not_crowd_out_what_cannot_be_read() {
    let imports = (0..100).map(|number| format!("import m{number}\n")).collect::<Vec<_>>().concat();
    let (_, gaps) = run(Python, &format!("{imports}exec(')')"));
    assert!(gaps.len() < 40 && spelled(&gaps).ends_with("Syntax@101"), "{gaps:?}");
}
