//! Checks every row of every table, by making up the commands that it is meant to fit.

use super::{Effect, Table, Tables, index, rows_of, split_rows};
use crate::programs::{self, files, git, launch, machine, net, services};
use crate::words::is_one_of;

/// Programs whose handlers elsewhere pass the call on to the tables.
const PASSED_ON: &str = "
    npm pnpm yarn bun deno lerna nx cargo gem uv poetry pdm hatch rye conda mamba micromamba rustup nvm fnm
    pyenv rbenv asdf mise";

#[test]
fn every_row_is_sound() {
    let faults = [faults(&machine::TABLES), faults(&services::TABLES)].concat();
    assert!(faults.is_empty(), "{} rows are wrong:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn every_program_reaches_its_table() {
    let others = [git::handler, files::archive_handler, files::scaffolder, launch::handler, net::handler];
    let is_taken = |name: &str| {
        programs::modelled_handler(name).is_some() || others.iter().any(|handler| handler(name).is_some())
    };
    let lost = |name: &&str| {
        programs::program_name(name) != *name || (is_taken(name) && !is_one_of(name, PASSED_ON))
    };
    let mut wrong: Vec<_> = names(&machine::TABLES).chain(names(&services::TABLES)).filter(lost).collect();
    wrong.extend(names(&services::TABLES).filter(|name| machine::handler(name).is_some()));
    assert_eq!(wrong, [""; 0], "another handler takes these programs, or they go by another name");
}

#[test]
fn every_printed_secret_has_a_name_for_the_policy() {
    let tables = machine::TABLES.tables.iter().chain(services::TABLES.tables);
    for (effect, rows) in tables.flat_map(|table| table.entries) {
        let source = match effect {
            Effect::Prints(_, source) | Effect::Exports(source) => source(),
            Effect::PrintsNamed(_, source) => source(String::new()),
            _ => continue,
        };
        assert_ne!(crate::target::of_output(&source), source.id(), "{rows}");
    }
}

#[test]
fn mistyped_rows_are_found() {
    static MISTYPED: Tables = Tables::new(&[&Table {
        entries: &[(
            Effect::Harmless,
            "
            tool sound|fine -f
            tool ... delete
            tool stop||kill
            tool -f remove
            tool sound|also -f
            tool Purge
            tool wipe -force
            tool drop --all !--all
            tool reset --dry-run
            *tool erase",
        )],
        valued: "tol -o",
        ..Table::EMPTY
    }]);
    let expected = [
        "tool ... delete: `...` is no term",
        "tool stop||kill: `stop||kill` is no term",
        "tool -f remove: `remove` stands after an option",
        "tool sound|also -f: no command with `sound` gets to this row",
        "tool Purge: no command with `tool` gets to this row",
        "tool wipe -force: no command with `tool` gets to this row",
        "tool drop --all !--all: no command with `tool` gets to this row",
        "tool reset --dry-run: no command with `tool` gets to this row",
        "*tool erase: `*tool` has a wildcard in its first word",
        "tol: its options are listed, but it has no row in that table",
    ];
    assert_eq!(faults(&MISTYPED), expected);
}

#[test]
fn few_other_programs_get_past_the_index() {
    for tables in [&machine::TABLES, &services::TABLES] {
        let passed =
            (0..1000).filter(|number| tables.near(&format!("tool{number}")).next().is_some()).count();
        assert!(passed < 50, "{passed} of 1000: the index needs more slots");
    }
}

fn rows(table: &'static Table) -> impl Iterator<Item = (&'static str, &'static str)> {
    table.entries.iter().flat_map(|(_, rows)| split_rows(rows))
}

fn names(tables: &Tables) -> impl Iterator<Item = &'static str> {
    tables.tables.iter().flat_map(|table| rows(table)).flat_map(|(programs, _)| programs.split('|'))
}

fn faults(tables: &Tables) -> Vec<String> {
    let mut faults = Vec::new();
    for table in tables.tables {
        for (programs, pattern) in rows(table) {
            let fault = syntax_fault(programs, pattern).or_else(|| dead_choice(tables, programs, pattern));
            faults.extend(fault.map(|fault| format!("{programs} {pattern}: {fault}")));
        }
        let option_rows = || [table.valued, table.switches, table.output].into_iter().flat_map(split_rows);
        for (programs, options) in option_rows() {
            if options.split(' ').any(|option| !option.starts_with('-') || option.contains(['|', '=', '*'])) {
                faults.push(format!("{programs} {options}: this is no list of options"));
            }
        }
        let described = option_rows()
            .flat_map(|(programs, _)| programs.split('|'))
            .chain(table.word_options.split_whitespace())
            .chain(table.verbs_first.split_whitespace());
        for program in described {
            if table.entries.iter().all(|(_, rows)| rows_of(&sample(program), rows).next().is_none()) {
                faults.push(format!("{program}: its options are listed, but it has no row in that table"));
            }
        }
    }
    faults
}

fn syntax_fault(programs: &str, pattern: &str) -> Option<String> {
    let has_early_wildcard =
        |name: &&str| name.strip_prefix(index::stem(name)).is_some_and(|rest| rest.starts_with('*'));
    if let Some(name) = programs.split('|').find(has_early_wildcard) {
        return Some(format!("`{name}` has a wildcard in its first word"));
    }
    let is_word =
        |word: &str| !word.is_empty() && !word.contains("..") && !word.contains(['!', '?', '[', '\\']);
    let is_operand = |term: &str| term.split('|').all(|choice| is_word(choice) && !choice.starts_with('-'));
    let is_option = |term: &str| {
        let term = term.strip_prefix('!').unwrap_or(term);
        let (names, values) = term.split_once('=').unwrap_or((term, "*"));
        names.split('|').all(|name| is_word(name) && name.starts_with('-')) && is_operand(values)
    };
    let terms: Vec<_> = std::iter::once(programs).chain(pattern.split_whitespace()).collect();
    terms.iter().enumerate().find_map(|(position, term)| {
        let is_skip = *term == ".." && terms.get(position + 1).is_some_and(|next| is_operand(next));
        if !is_skip && !is_operand(term) && !is_option(term) {
            Some(format!("`{term}` is no term"))
        } else if !is_option(term) && terms[..position].iter().any(|earlier| is_option(earlier)) {
            Some(format!("`{term}` stands after an option"))
        } else {
            None
        }
    })
}

/// The first choice in a row that is part of no command for which that row counts.
fn dead_choice(tables: &Tables, programs: &'static str, pattern: &'static str) -> Option<String> {
    let wanted = pattern.split_whitespace().filter(|term| !term.starts_with('!'));
    let terms: Vec<_> = std::iter::once(programs).chain(wanted).map(choices).collect();
    let mut commands: Vec<Vec<&str>> = vec![Vec::new()];
    for term in &terms {
        commands =
            commands.iter().flat_map(|start| term.iter().map(|it| [start, &[&**it][..]].concat())).collect();
    }
    let counts = |command: &&Vec<&str>| {
        let words: Vec<_> = command.iter().map(|choice| sample(choice)).collect();
        let fits = tables.fitting(&tables.read(&words[0], &words[1..]));
        fits.iter().any(|fit| std::ptr::eq(fit.pattern, pattern))
    };
    let is_alive = |position: usize, choice: &str| {
        commands.iter().filter(|command| command[position] == choice).any(|command| counts(&command))
    };
    let mut choices =
        terms.iter().enumerate().flat_map(|(position, term)| term.iter().map(move |it| (position, it)));
    let (_, dead) = choices.find(|(position, choice)| !is_alive(*position, choice))?;
    Some(format!("no command with `{dead}` gets to this row"))
}

/// Each word that a term stands for. An option that may take a value gets one, so that it does not take the next option.
fn choices(term: &str) -> Vec<String> {
    let (names, values) = term.split_once('=').filter(|_| term.starts_with('-')).unwrap_or((term, "x"));
    let spelled =
        |name: &str, value| if name.starts_with('-') { format!("{name}={value}") } else { name.to_owned() };
    names.split('|').flat_map(|name| values.split('|').map(move |value| spelled(name, value))).collect()
}

fn sample(choice: &str) -> String {
    choice.replace("..", "x").replace('*', "x")
}
