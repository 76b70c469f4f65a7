use kingsentry_script::LimitReached;
use kingsentry_script::tasks::{JustRequest, MakeRequest, just_recipes, make_recipes};

use crate::recorder::{Recorder, legible};

type Runner = fn(&str, &str) -> Result<String, LimitReached>;

/// The overrides on a command line, and its other words.
fn words(command_line: &str) -> (Vec<String>, Vec<String>) {
    command_line.split_whitespace().map(String::from).partition(|word| word.contains('='))
}

/// What runs while the file is read, then its lines.
fn report(recorder: Recorder, lines: Vec<String>) -> String {
    legible(&recorder.events.into_iter().chain(lines).collect::<Vec<_>>().join(" | "))
}

pub(crate) fn make(source: &str, command_line: &str) -> Result<String, LimitReached> {
    let ((overrides, targets), mut recorder) = (words(command_line), Recorder::default());
    let lines =
        make_recipes(&MakeRequest { source, targets: &targets, overrides: &overrides }, &mut recorder)?;
    Ok(report(recorder, lines))
}

pub(crate) fn just(source: &str, command_line: &str) -> Result<String, LimitReached> {
    let ((overrides, arguments), mut recorder) = (words(command_line), Recorder::default());
    let lines =
        just_recipes(&JustRequest { source, arguments: &arguments, overrides: &overrides }, &mut recorder)?;
    Ok(report(recorder, lines))
}

#[track_caller]
fn check(runner: Runner, cases: &[(&str, &str, &str)]) {
    for (source, command_line, expected) in cases {
        assert_eq!(runner(source, command_line).as_deref(), Ok(*expected), "{source}");
        let from_windows = format!("\u{FEFF}{}", source.replace('\n', "\r\n"));
        assert_eq!(runner(&from_windows, command_line).as_deref(), Ok(*expected), "{from_windows:?}");
    }
}

#[test]
fn make_walks_rules() {
    check(
        make,
        &[
            (
                ".PHONY: a\na: b c # why\n\t@one\nb: c\n\t-two\nc: a ; +three\nd:\n\tfour\n",
                "",
                "three | two | one",
            ),
            ("a:\n\tone\nb:\n\ttwo\n.DEFAULT_GOAL := b\n", "", "two"),
            ("a::\n\tone\na::\n\ttwo\n", "a", "one | two"),
            ("app: x.o\n\tld $^ -o $@\n%.o: %.c\n\t$(CC) $< $*\n", "app", "cc x.c x | ld x.o -o app"),
            (
                "a:\n\tcd x && \\\n\trm $$y\n\n# note\n\t$(MAKE) -C $(CURDIR)\n",
                "a",
                "cd x && \\\nrm $y | make -C /project",
            ),
            (".ONESHELL:\na:\n\tcd x\n\t$(RM) y\n", "a", "cd x\nrm -f y"),
            ("a:\n\tone\n", "missing", ""),
        ],
    );
}

#[test]
fn make_expands_variables() {
    check(
        make,
        &[
            (
                "A = $(B)\nC := $(B)\nB = b\nB += c\nB ?= d\na:\n\techo $(A),${C},$(STAGE)\n",
                "",
                "echo b c,,prod",
            ),
            ("OUT = dist\na:\n\trm -r $(OUT)/ $(UNSET)/\n", "OUT=src", "rm -r src/ /"),
            ("include common.mk\na:\n\trm $(OUT)\n", "", "rm dist"),
            ("V := $(shell date)\nW = $(shell never)\na:\n\trm $(V)\n", "", "sh -c date | rm …"),
            ("a:\nifeq ($(STAGE),dev)\n\tone\nelse ifdef HOME\n\ttwo\nelse\n\tthree\nendif\n", "", "two"),
            (
                "L = $(wildcard logs/*.log) \\\n  x.c\na:\n\trm $(L:.log=.gz) $(addprefix o/,$(notdir $(filter %.log,$(L))))\n",
                "",
                "rm logs/a.gz x.c o/a.log",
            ),
            (
                "define wipe\n@rm $(1)\nsync\nendef\na:\n\t$(call wipe,$(foreach d,x y,$d/))\n",
                "",
                "rm x/ y/ | sync",
            ),
            ("export D = x\na: E = y\na:\n\trm $$D $(E)\n", "a", "export D='x'; rm $D y"),
        ],
    );
}

#[test]
fn just_walks_recipes() {
    check(
        just,
        &[
            (
                "# note\n[private]\na: b && c\n  @one\n\nb:\n\t-two\n@c: b\n  three \\\n  four\n",
                "",
                "two | one | three four",
            ),
            (
                "out := 'a' / \"b\" + env('UNSET', 'c')\nalias w := wipe\nwipe:\n  rm {{ out }} {{{{x}}\n",
                "w",
                "rm a/bc {{x}}",
            ),
            ("out := 'a'\nwipe:\n  rm {{out}}\n", "out=b wipe", "rm b"),
            (
                "a x y='2' *z: (b x)\n  echo {{y}} {{z}}\nb $w:\n  rm $w\n",
                "a 1",
                "export w='1'; rm $w | echo 2 ",
            ),
            ("a x:\n  one {{x}}\nb:\n  two\n", "a 1 b", "one 1 | two"),
            (
                "v := `date`\nw := if env('STAGE') == 'prod' { 'p' } else { 'd' }\na:\n  rm {{v}} {{w}}\n",
                "",
                "sh -c date | rm … p",
            ),
            (
                "set shell := ['bash', '-c']\na:\n  #!/usr/bin/env python3\n  if x:\n    y()\n",
                "a",
                "/usr/bin/env python3 <<'JUST_RECIPE'\n#!/usr/bin/env python3\nif x:\n  y()\nJUST_RECIPE",
            ),
        ],
    );
}
