//! Tools that the host does not define, such as an MCP server's, judged by name and arguments.

use kingsentry_messages::services as say;
use kingsentry_shell::{Command, Hole};
use serde_json::Value;

use super::{Call, services};
use crate::analysis::{Address, Follow, Payload, Resolved, Transfer, Writing};
use crate::words::{is_one_of, prefixed, words_of};
use crate::{Exposure, Fact, Origin, Region};

const PATH_KEYS: &str = "path paths file files file_path filepath filePath filename directory dir folder";
const SHELL_WORDS: &str = "shell bash sh zsh terminal ssh command";

/// Tools with these in their names take SQL as text.
const READING_SQL: &str = "explain format lint validate parse transpile translate";

/// With one of these too, they run it.
const RUNNING_SQL: &str = "run execute exec analyze apply migrate commit and";

/// A tool that removes one of these leaves the file where it is.
const PARTS_OF_FILES: &str =
    "breakpoint breakpoints line lines cell cells symbol import imports comment row rows";

pub(crate) fn run_tool(call: &mut Call<'_, '_>, input: &Value) {
    let start = call.command;
    let full_name = start.words.first().map_or("", String::as_str);
    let verbs = words_of(full_name.rsplit("__").next().unwrap_or(full_name));
    let does = |list| verbs.iter().any(|word| is_one_of(word, list));
    let texts = |keys| strings(input, keys);
    let command = Command { words: prefixed(&[full_name], &verbs), ..start.clone() };
    let words = [full_name].into_iter().chain(texts("url uri host")).map(str::to_owned).collect();
    call.with(&Command { words, ..start.clone() }, full_name, &[]).disturb();
    let call = &mut call.with(&command, full_name, &verbs);
    if !does("read get list search find view fetch query describe show") {
        call.unfollowed(full_name);
    }

    let commands = if does("evaluate javascript sql redis") {
        Vec::new()
    } else {
        // A script may be in any language, and is only held to the shell's syntax where the tool says so.
        let is_shell = |script: &&str| does(SHELL_WORDS) || kingsentry_shell::check(script).is_ok();
        let scripts = texts("script").into_iter().filter(is_shell);
        texts("command cmd cli_command shell_command").into_iter().chain(scripts).collect()
    };
    for text in commands {
        let directory =
            texts("cwd workdir working_directory").first().map(|path| call.files().tool_path(path));
        let outcome = call.follow_shell(text, &call.child_in(directory.as_deref(), &["sh"]));
        call.print(&outcome.output);
    }
    let is_dry_run = services::is_dry_run(input);
    let server = full_name.rsplit_once("__").map_or("", |(server, _)| server);
    if !is_dry_run {
        judge_statements(call, server, input);
    }
    if services::fetches_secret(&verbs) {
        let secret = call.reveal(Hole::Credential, say::secret_of_tool(full_name));
        call.print(&secret.output);
    }
    let paths: Vec<_> = texts(PATH_KEYS).into_iter().map(|path| call.files().tool_path(path)).collect();
    let content = texts("content contents text new_string newText").concat();
    for path in &paths {
        if does("delete remove rm unlink") && does(PARTS_OF_FILES) {
            call.write(path, &content, Writing::Edit);
        } else if does("delete remove rm unlink") {
            call.delete(path);
        } else if does("write create save") && !does("directory folder") {
            call.write(path, &content, Writing::Compose);
        } else if does("edit replace append patch update insert") {
            call.write(path, &content, Writing::Edit);
        } else if does("upload send attach share") {
            let sent = call.read_for_sending(path);
            // A browser hands the file to its page, which is mostly the project's own under test.
            let is_ours = |file: Resolved| call.files().region(&file.real) != Region::Outside;
            let is_trial = services::drives_interface(full_name)
                && call.resolve(path, Follow::Links).is_some_and(is_ours)
                && !Hole::any_secret_in(&sent)
                && Origin::written_in(&sent).is_none();
            if !is_trial {
                call.send(full_name, &sent);
            }
        } else if does("read get open view cat") && !does("info") {
            let text = call.read(path);
            call.print(&text);
        }
    }
    if let ([from], [to]) = (texts("source from src").as_slice(), texts("destination to dest").as_slice())
        && does("move rename copy")
    {
        let kind = if does("copy") { Transfer::Copy } else { Transfer::Move };
        call.transfer(&call.files().tool_path(from), &call.files().tool_path(to), kind);
    }
    judge_outgoing(
        call,
        input,
        paths.is_empty() && does("post send reply comment create add update publish"),
    );
    if paths.is_empty() && !is_dry_run {
        services::judge_tool(call, server, input);
    }
}

/// Judges the SQL, or the command of Redis, that a tool is given.
fn judge_statements(call: &mut Call<'_, '_>, server: &str, input: &Value) {
    let verbs = call.arguments;
    let does = |list| verbs.iter().any(|word| is_one_of(word, list));
    let production = services::production_named(server, input);
    if words_of(call.name).iter().any(|word| is_one_of(word, "redis valkey")) {
        let place = production.or(strings(input, "url uri host").first().copied()).unwrap_or("localhost");
        let answer = call.run_with(&["redis-cli", "-u", place], &strings(input, "command cmd args"));
        call.print(&answer.output);
    }
    let database = match (production, strings(input, "database db connection_string").first()) {
        (Some(place), _) => format!("dbname={place}"),
        (None, Some(name)) if !name.contains(['/', '.', '=', ':']) => format!("dbname={name}"),
        (None, named) => named.map_or_else(|| Hole::Unknown.text(), |name| (*name).to_owned()),
    };
    let runs = !does(READING_SQL) || does(RUNNING_SQL) || input.get("analyze") == Some(&true.into());
    let keys =
        if does("search find list docs documentation") { "sql" } else { "sql query statement statements" };
    for statement in strings(input, keys) {
        // `EXPLAIN ANALYZE` runs its statement, and a plain `EXPLAIN` those after the first.
        if runs || statement.trim_start().to_ascii_lowercase().starts_with("explain") {
            services::judge_query(call, &database, statement);
        } else if does("explain") {
            services::judge_query(call, &database, &format!("EXPLAIN {statement}"));
        }
    }
}

fn judge_outgoing(call: &mut Call<'_, '_>, input: &Value, posts: bool) {
    let mut body = strings(input, "body data payload message").concat();
    let urls = strings(input, "url uri");
    for recipient in
        strings(input, "to cc bcc recipient recipients email").iter().filter(|it| it.contains('@'))
    {
        call.send(recipient, &[body.as_str(), &strings(input, "text content html").concat()].concat());
    }
    for url in &urls {
        if let Some(path) = url.strip_prefix("file://") {
            let text = call.read(path);
            call.print(&text);
        } else {
            let method = strings(input, "method").first().copied().unwrap_or("GET");
            call.request_url(method, &Address::parse(url), &Payload::body(&body));
        }
    }
    if posts {
        body.extend(
            strings(input, "text content comment description").into_iter().flat_map(|text| ["\n", text]),
        );
    }
    if urls.is_empty()
        && let Some(origin) = Origin::written_in(&body)
    {
        call.note_fact(Fact::Secret { origin, exposure: Exposure::Misplaced { host: call.name.to_owned() } });
    }
}

/// The strings under any of `keys`, alone or in a list.
fn strings<'v>(input: &'v Value, keys: &str) -> Vec<&'v str> {
    let values = keys.split_ascii_whitespace().filter_map(|key| input.get(key));
    values
        .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
        .filter_map(Value::as_str)
        .collect()
}
