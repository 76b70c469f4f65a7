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
    for statement in text.split([';', '|', '\n', '{']) {
        let words: Vec<_> = statement
            .split_whitespace()
            .map(|word| word.trim_matches(['"', '\'', ',', '}']).to_owned())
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
        let words = words.iter().filter(|word| !word.is_empty());
        let paths = words.skip_while(|word| !is_one_of(&word.to_lowercase(), "remove-item rm del")).skip(1);
        for path in paths.filter(|word| !word.starts_with('-')) {
            call.delete(&call.files().tool_path(path));
        }
    }
    call.unknown_output()
}
