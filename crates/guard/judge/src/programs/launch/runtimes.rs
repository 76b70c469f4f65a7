//! Runtimes whose languages are not followed. What shows is whether their program was downloaded.

use kingsentry_shell::{Hole, Outcome};

use crate::programs::{Call, services};
use crate::words::is_one_of;

const RUNTIMES: &str = "
    lua luajit rscript r julia tclsh wish expect osascript groovy kotlin scala java jshell elixir escript erl
    guile racket sbcl bb nu elvish xonsh pwsh powershell swift dart runghc mono wine dpkg rpm installer open";

pub(in crate::programs) fn check_downloaded_input(call: &mut Call<'_, '_>) {
    if !is_one_of(call.name, RUNTIMES) {
        return;
    }
    let args = call.args("");
    if args.has("-I --info -c --contents -q -qip -qlp --query") && matches!(call.name, "dpkg" | "rpm") {
        return;
    }
    let code = match args.operand(0) {
        None => call.stdin().to_owned(),
        Some(text) if Hole::any_in(text) => text.to_owned(),
        // Opening a page or a picture runs nothing.
        Some(path)
            if call.name == "open" && !["app", "pkg", "command"].iter().any(|kind| path.ends_with(kind)) =>
        {
            return;
        }
        Some(path) => call.read(path),
    };
    if Hole::Download.is_in(&code) {
        call.run_unknown_code(&code);
    }
}

/// What is known of it is `Remove-Item`, running what a web request returns, and what a cmdlet's name says.
pub(super) fn powershell(call: &mut Call<'_, '_>) -> Outcome {
    let text = [call.name, &call.arguments.join(" ")].join(" ");
    let lower = text.to_lowercase();
    let has = |names| {
        lower
            .split(|letter: char| !letter.is_alphanumeric() && letter != '-')
            .any(|word| is_one_of(word, names))
    };
    if has("iex invoke-expression") && has("irm iwr invoke-restmethod invoke-webrequest downloadstring") {
        call.run_unknown_code(&Hole::Download.text());
    }
    let mut piped = Vec::new();
    for statement in text.split([';', '|', '\n', '{']) {
        let words: Vec<_> = statement
            .split([' ', '\t', ','])
            .map(|word| word.trim_matches(['"', '\'', '}', '\r']).to_owned())
            .filter(|word| !word.is_empty())
            .collect();
        if words.iter().any(|word| word.eq_ignore_ascii_case("-WhatIf")) {
            continue;
        }
        let mut commands = words.iter().enumerate().filter(|(_, word)| !word.starts_with('-'));
        if let Some((start, cmdlet)) = commands.find(|(_, word)| word.contains('-'))
            && !cmdlet.to_lowercase().ends_with("-item")
        {
            let command = call.command;
            services::judge_verbs(&mut call.with(command, cmdlet, words.get(start..).unwrap_or_default()));
        }
        let after =
            |names| words.get(words.iter().position(|word| is_one_of(&word.to_lowercase(), names))? + 1..);
        if let Some(arguments) = after("get-childitem gci") {
            piped = listed_items(arguments);
        } else if let Some(arguments) = after("remove-item rm del") {
            let named: Vec<_> =
                arguments.iter().filter(|word| !word.starts_with(['-', '$'])).cloned().collect();
            for path in if named.is_empty() { &piped } else { &named } {
                call.delete(&call.files().tool_path(path));
            }
        }
    }
    call.unknown_output()
}

/// The paths that `Get-ChildItem` may list, with holes for their names.
fn listed_items(arguments: &[String]) -> Vec<String> {
    let (mut folders, mut filters, mut option) = (Vec::new(), Vec::new(), String::new());
    for word in arguments {
        match option.as_str() {
            _ if word.starts_with('-') => option = word.to_lowercase(),
            "-filter" | "-include" => filters.push(word.as_str()),
            "-exclude" | "-depth" | "-erroraction" => {}
            _ if word.contains('*') && !word.contains('/') => filters.push(word),
            _ => folders.push(word.as_str()),
        }
    }
    folders.extend(folders.is_empty().then_some("."));
    filters.extend(filters.is_empty().then_some(""));
    let paths = folders.iter().flat_map(|folder| filters.iter().map(move |name| format!("{folder}/*{name}")));
    paths.take(super::MAX_RUNS).map(|path| path.replace('*', &Hole::Unknown.text())).collect()
}
