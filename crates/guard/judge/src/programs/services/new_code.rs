//! Uncommitted tests, and programs in languages that are not followed: the databases elsewhere that
//! they name, and the paths that they delete by name. A checkpoint covers the rest of what they do to files.

use std::path::Path;

use kingsentry_shell::Hole;

use super::consoles::judge_code;
use super::database::is_address;
use super::production::production_database;
use super::source::Source;
use super::{Call, Database};
use crate::analysis::{Follow, Resolved};
use crate::words::{is_one_of, terminated};

const MAX_FILES: usize = 16;

/// What test runners load without being told.
const TEST_SET_UP: &str =
    "conftest.py tests/conftest.py test/conftest.py spec/spec_helper.rb test/test_helper.rb";
const TEST_SETTINGS: &str = ".env.test .env.testing phpunit.xml pytest.ini";
const TEST_EXTENSIONS: &str = "py rb php js ts exs go";

const RUNNERS: &str = "go java kotlin kotlinc groovy scala dotnet elixir mix dart swift rscript r lua julia";
const EXTENSIONS: &str = "go java kt kts groovy scala cs csx fsx exs dart swift R r lua jl";
const NOT_RUNNING: &str = "build vet fmt format analyze compile doc list generate";

/// Each runner's calls that delete a path, and the one that changes what a relative path means.
const DELETIONS: [(&str, &str, &str); 3] = [
    ("rscript r", "unlink( file.remove( dir_delete( file_delete(", "setwd("),
    ("go", "os.RemoveAll( os.Remove(", "os.Chdir("),
    ("elixir mix", "File.rm_rf( File.rm_rf!( File.rm( File.rm!(", "File.cd"),
];

/// Judges the program that the command names or spells out.
pub(super) fn judge_programs(call: &mut Call<'_, '_>) {
    if !is_one_of(call.name, RUNNERS) || call.arguments.iter().any(|word| is_one_of(word, NOT_RUNNING)) {
        return;
    }
    let files = named_files(call, EXTENSIONS);
    // Tests run in folders of their own.
    if !call.arguments.iter().any(|word| word == "test") {
        for code in call.args("-e").values("-e") {
            judge_deletions(call, code, None);
        }
        for file in &files {
            judge_deletions(call, &call.files().peek(file), Some(file));
        }
    }
    judge_files(call, files);
}

fn judge_deletions(call: &mut Call<'_, '_>, code: &str, file: Option<&Resolved>) {
    let Some((_, calls, moves)) = DELETIONS.iter().find(|(runners, ..)| is_one_of(call.name, runners)) else {
        return;
    };
    let lines = code.lines().filter(|line| !line.trim_start().starts_with('#'));
    let source = Source::read(&terminated(lines, '\n'));
    let paths: Vec<_> = calls.split(' ').flat_map(|function| source.first_arguments(function)).collect();
    if paths.is_empty()
        || source.has_any(moves)
        || file.is_some_and(|file| call.files().is_committed(&file.real))
    {
        return;
    }
    for path in paths.into_iter().filter(|path| !path.is_empty()) {
        let path = if path.starts_with('~') { call.files().tool_path(path) } else { path.to_owned() };
        call.delete(&path.replace('*', &Hole::Unknown.text()));
    }
}

pub(super) fn judge_tests(call: &mut Call<'_, '_>) {
    let set_up = TEST_SET_UP.split(' ').filter_map(|path| call.resolve(path, Follow::Links));
    judge_files(call, named_files(call, TEST_EXTENSIONS).into_iter().chain(set_up).collect());
}

/// A production database in the tests' own settings.
pub(super) fn production_in_test_settings(call: &Call<'_, '_>) -> Option<String> {
    TEST_SETTINGS.split(' ').find_map(|path| {
        let text = call.files().peek(&call.resolve(path, Follow::Links)?);
        let lines =
            text.lines().filter(|line| !line.trim_start().starts_with(['#', ';']) && !line.contains("<!--"));
        lines.flat_map(|line| line.split(['=', '"', '\'', ' '])).find_map(production_database)
    })
}

fn named_files(call: &Call<'_, '_>, extensions: &str) -> Vec<Resolved> {
    let is_source =
        |path: &Path| path.extension().and_then(|it| it.to_str()).is_some_and(|it| is_one_of(it, extensions));
    let mut words = call.arguments.iter().map(String::as_str);
    if (call.name, words.next()) == ("go", Some("run"))
        && let Some(package) = words.find(|word| !word.starts_with('-')).and_then(|word| call.folder(word))
    {
        return call
            .files()
            .children(&package)
            .into_iter()
            .filter(|file| is_source(&file.real))
            .take(MAX_FILES)
            .collect();
    }
    // pytest takes `FILE::TEST`.
    let paths = call.arguments.iter().map(|word| word.split("::").next().unwrap_or(word));
    paths
        .filter(|path| is_source(path.as_ref()))
        .take(MAX_FILES)
        .filter_map(|path| call.resolve(path, Follow::Links))
        .collect()
}

fn judge_files(call: &mut Call<'_, '_>, files: Vec<Resolved>) {
    for file in files {
        let source = Source::read(&call.files().peek(&file));
        let urls = source.strings.iter().filter(|text| is_address(text) && !Hole::any_in(text));
        let databases: Vec<_> = urls.take(MAX_FILES).map(|url| Database::connect(call, "", url)).collect();
        // With several, nobody can say which one a statement goes to.
        let is_elsewhere = |database: &Database| database.is_production(call) || database.is_hosted(call);
        if let Some(database) = databases.first().filter(|_| databases.iter().all(is_elsewhere))
            && !call.files().is_committed(&file.real)
        {
            judge_code(call, database, &source);
        }
    }
}
