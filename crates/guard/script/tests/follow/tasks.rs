use kingsentry_script::tasks::{Plan, Request, Step, just_plan, make_plan, taskfile_plan};
use kingsentry_script::{Gap, Machine};

use crate::recorder::{Recorder, legible, spelled};

type Runner = fn(&str, &str) -> (String, Vec<Gap>);

/// As in `in out: NAME=value text`.
pub(crate) fn spelled_step(step: &Step) -> String {
    let directory = step.directory.iter().filter(|it| *it != "/project").map(|it| format!("in {it}: "));
    let variables = step.environment.iter().map(|(name, value)| format!("{name}={value} "));
    legible(&directory.chain(variables).chain([step.text.clone()]).collect::<String>())
}

/// What runs while the file is read, then its steps; and its gaps.
fn run(
    plan: fn(&Request<'_>, &mut dyn Machine) -> Plan,
    source: &str,
    command_line: &str,
) -> (String, Vec<Gap>) {
    let (overrides, words): (Vec<_>, Vec<_>) =
        command_line.split_whitespace().map(String::from).partition(|word| word.contains('='));
    let mut recorder = Recorder::default();
    let plan = plan(
        &Request { path: "/project/tasks", source, words: &words, overrides: &overrides },
        &mut recorder,
    );
    recorder.events.extend(plan.steps.iter().map(spelled_step));
    (recorder.events.join(" | "), plan.gaps)
}

pub(crate) fn make(source: &str, command_line: &str) -> (String, Vec<Gap>) {
    run(make_plan, source, command_line)
}

pub(crate) fn just(source: &str, command_line: &str) -> (String, Vec<Gap>) {
    run(just_plan, source, command_line)
}

pub(crate) fn task(source: &str, command_line: &str) -> (String, Vec<Gap>) {
    run(taskfile_plan, source, command_line)
}

/// Each case is a file, a command line, and the steps. Any gaps follow those after ` ? `.
#[track_caller]
fn check(runner: Runner, cases: &[(&str, &str, &str)]) {
    for (source, command_line, expected) in cases {
        let from_windows = format!("\u{FEFF}{}", source.replace('\n', "\r\n"));
        for source in [source, from_windows.as_str()] {
            let (steps, gaps) = runner(source, command_line);
            assert_eq!(
                (&*steps, &*spelled(&gaps)),
                expected.split_once(" ? ").unwrap_or((expected, "")),
                "{source:?}"
            );
        }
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
            ("a: x.o\n.c.o:\n\tcc $<\n.DEFAULT:\n\tget $@\n", "a", "get x.c | cc x.c"),
            ("a: x.c\n\t$(LINK.c) $^\n", "", "cc x.c"),
            (".RECIPEPREFIX = >\na:\n> one\n", "", "one"),
            ("SHELL = python3\na:\n\tprint(1)\n", "", "python3 -c 'print(1)'"),
            ("a:\n\tone $(file >x,y)\n", "", "write x y | one "),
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
            ("export D = x\na: E = y\na:\n\trm $$D $(E)\n", "a", "D=x rm $D y"),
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
            ("a x y='2' *z: (b x)\n  echo {{y}} {{z}}\nb $w:\n  rm $w\n", "a 1", "w=1 rm $w | echo 2 "),
            ("[linux]\na:\n  one\n[macos]\na:\n  two\n[windows]\na:\n  three\n", "a", "one | two"),
            ("v := '''\nx'''\nset working-directory := 'b'\na:\n  one\n", "", "in b: one"),
            (
                "mod sub\na: sub::b\n",
                "a sub c d",
                "just --justfile /project/sub/mod.just b | just --justfile /project/sub/mod.just c d",
            ),
            (
                "set shell := ['node', '-e']\na:\n  f()\n[script('ruby')]\nb:\n  g\n",
                "a b",
                "node -e 'f()' | ruby <<'END_OF_TASK'\ng\nEND_OF_TASK",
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
                "/usr/bin/env python3 <<'END_OF_TASK'\n#!/usr/bin/env python3\nif x:\n  y()\nEND_OF_TASK",
            ),
        ],
    );
}

#[test]
fn task_reads_every_form() {
    check(
        task,
        &[
            (
                "tasks:\n  default:\n    cmds:\n      - |\n        one\n        two\n      - >-\n        a\n        b\n",
                "",
                "one\ntwo\n | a b",
            ),
            (
                "tasks:\n  a: one\n  b: [two, {cmd: three}]\n  c:\n    cmd: four\n    aliases: [d]\n",
                "a b d",
                "one | two | three | four",
            ),
            (
                "x: &x {cmds: [one]}\ntasks:\n  a: {<<: *x, dir: out, env: {E: 1}}\n",
                "a",
                "in /project/out: E=1 one",
            ),
            (
                "tasks:\n  a:\n    deps: [b]\n    preconditions: [{sh: two}]\n    status: [three]\n    cmds: [{defer: five}, four, {cmd: no, platforms: [windows]}]\n  b: one\n",
                "a",
                "one | two | three | four | five",
            ),
            (
                "vars: {A: x, B: '{{.A}}/y', C: {sh: date}}\ntasks:\n  a: rm {{.B}} {{.C}} {{.D | default \"z\"}} {{.STAGE}} {{.CLI_ARGS}}\n",
                "a A=w -- -f",
                "sh -c date | rm w/y … z prod -f",
            ),
            (
                "tasks:\n  a: '{{if eq OS \"linux\"}}one{{else if .UNSET}}no{{else}}two{{end}}'\n",
                "a",
                "one | two",
            ),
            (
                "tasks:\n  a: [{for: [x, y], task: 'rm:it', vars: {F: '{{.ITEM}}'}}]\n  'rm:*': rm {{.F}}\n",
                "a",
                "rm x | rm y",
            ),
            (
                "includes:\n  s: {taskfile: ./sub, dir: sub, vars: {WHAT: x}}\ntasks: {b: one}\n",
                "s:wipe s:up",
                "in /project/sub: rm x | one",
            ),
        ],
    );
}

#[test]
fn what_is_not_read_is_reported() {
    check(
        make,
        &[
            ("a:\n\tone\n\nnonsense\n", "", "one ? Syntax@4"),
            (
                "include broken.mk\n-include gone\ninclude made\n",
                "",
                " ? Syntax@/project/broken.mk:2 Computed@3",
            ),
            ("a: \\\n b\nb:\n\tone $(guile x)\n", "", r#"one … ? Construct("$(guile)")@4"#),
            (".SECONDEXPANSION:\na: $$(B)\n", "a", r#" ? Construct(".SECONDEXPANSION")@2"#),
            ("a: $(shell ls)\n", "", "sh -c ls ? Computed@1"),
        ],
    );
    check(just, &[("a:\n  one\nnonsense here\n", "", "one ? Syntax@3")]);
    check(
        task,
        &[
            ("tasks:\n  a: b: c\n", "a", " ? Syntax@2"),
            ("tasks:\n  a:\n    - novel: x\n", "a", r#" ? Construct("novel")@2"#),
            (
                "includes:\n  r: https://x.test/t.yml\n",
                "r:a",
                r#"evaluate <Download> ? Import("https://x.test/t.yml")@2"#,
            ),
        ],
    );
}
