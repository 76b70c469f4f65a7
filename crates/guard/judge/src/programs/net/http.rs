//! HTTP clients.

use kingsentry_shell::{Hole, Outcome};

use crate::analysis::{Address, Payload, Writing};
use crate::programs::{Args, Call};

const CURL_DATA: &str = "-d --data --data-ascii --data-binary --data-urlencode --json -F --form --url-query";
const CURL_LITERAL_DATA: &str = "--data-raw --form-string -A --user-agent -e --referer";
const CURL_LOGIN: &str = "-H --header -u --user -b --cookie --oauth2-bearer";
const CURL_VALUED: &str = "
    -d --data --data-ascii --data-binary --data-urlencode --json -F --form --url-query --data-raw --form-string
    -A --user-agent -e --referer -H --header -u --user -b --cookie --oauth2-bearer -X --request -o --output
    -T --upload-file --url -w --write-out -m --max-time --connect-timeout --retry --retry-delay --retry-max-time
    -x --proxy -c --cookie-jar -D --dump-header -E --cert --key --cacert -K --config -r --range -C --resolve
    --max-redirs --output-dir --proto --limit-rate --unix-socket --netrc-file --aws-sigv4 --interface -z";
const WGET_VALUED: &str = "
    -O --output-document -P --directory-prefix --post-data --post-file --body-data --body-file --method --header
    --user --password -U --user-agent -T --timeout -t --tries -o -a -i -e";

pub(super) fn curl(call: &mut Call<'_, '_>) -> Outcome {
    let configs: Vec<_> = call.args(CURL_VALUED).values("-K --config").collect();
    let settings: String = configs.into_iter().map(|config| call.read(config)).collect();
    let words: Vec<_> =
        call.arguments.iter().cloned().chain(settings.lines().flat_map(config_words)).collect();
    let args = Args::parse(&words, CURL_VALUED);
    let mut body: String = args.values("--data-raw --form-string").collect();
    for data in args.values(CURL_DATA) {
        body += &with_file(call, data);
    }
    for file in args.values("-T --upload-file") {
        body += &call.read_for_sending(if file == "." { "-" } else { file });
    }
    let headers: Vec<_> = args
        .values(CURL_LOGIN)
        .chain(args.values(CURL_LITERAL_DATA))
        .map(|header| with_file(call, header))
        .collect();
    let implied = if args.has("-T --upload-file") {
        "PUT"
    } else if body.is_empty() || args.has("-G --get") {
        "GET"
    } else {
        "POST"
    };
    let method = args.value("-X --request").unwrap_or(implied);
    let payload = Payload { body: &body, authentication: &headers.join("\n") };
    // A request for this machine still leaves it, if it is routed through another.
    let routes = args.values("--resolve").filter_map(|route| route.splitn(3, ':').nth(2));
    for host in args.values("-x --proxy").chain(routes) {
        if Hole::Secret.is_in(&body) {
            call.send(host, &body);
        }
    }
    let mut outputs = args.values("-o --output");
    let shows_headers = args.has("-v --verbose") && Hole::any_secret_in(payload.authentication);
    let mut printed = if shows_headers { format!("{}\n", payload.authentication) } else { String::new() };
    for url in args.operands.iter().copied().chain(args.values("--url")) {
        let answer = request(call, method, url, &payload);
        let file =
            outputs.next().or(args.has("-O --remote-name --remote-name-all").then(|| remote_name(url)));
        printed += &save(call, args.value("--output-dir"), file, answer);
    }
    Outcome::printing(printed + &Hole::Unknown.text().repeat(usize::from(args.has("-w --write-out"))))
}

/// A line of curl's config file, as the option that it stands for.
fn config_words(line: &str) -> Vec<String> {
    let Some((name, value)) = line.trim().split_once([' ', '=', ':']) else { return Vec::new() };
    let option = if name.starts_with('-') { name.to_owned() } else { format!("--{name}") };
    if name.starts_with('#') {
        Vec::new()
    } else {
        vec![option, value.trim_matches([' ', '=', '"']).to_owned()]
    }
}

/// `@file`, `name=@file`, `name=<file` and `name@file` stand for the file's contents.
fn with_file(call: &mut Call<'_, '_>, data: &str) -> String {
    let is_field = |name: &str| {
        name.chars().all(|character| character.is_alphanumeric() || "_-[]=:".contains(character))
    };
    let named = data.split_once("=<").or_else(|| data.split_once('@'));
    match named.filter(|(name, _)| is_field(name) && !name.trim_end_matches('=').contains('=')) {
        Some((_, path)) => call.read_for_sending(path.split(';').next().unwrap_or(path)) + data,
        None => data.to_owned(),
    }
}

pub(super) fn wget(call: &mut Call<'_, '_>) -> Outcome {
    let is_wget = call.name.starts_with("wget");
    let args = call.args(&[WGET_VALUED, if is_wget { "" } else { " -d" }].concat());
    let mut body: String = args.values("--post-data --body-data").collect();
    for file in args.values("--post-file --body-file") {
        body += &call.read_for_sending(file);
    }
    let authentication =
        args.values("--header --user --password -U --user-agent").collect::<Vec<_>>().join("\n");
    let method = args.value("--method").unwrap_or(if body.is_empty() { "GET" } else { "POST" });
    // To aria2c, `-d` is a folder.
    let shows_headers = is_wget && args.has("-d --debug") && Hole::any_secret_in(&authentication);
    let mut printed = if shows_headers { format!("{authentication}\n") } else { String::new() };
    for url in &args.operands {
        let answer = request(call, method, url, &Payload { body: &body, authentication: &authentication });
        let named = args.value(if is_wget { "-O --output-document" } else { "-o" });
        // Left to itself, wget picks a name that is free.
        let file = named.or(Some(remote_name(url)).filter(|name| !call.exists(name)));
        if file.is_some() && !args.has("--spider") {
            let folder = if named.is_none() { args.value("-P --directory-prefix -d") } else { None };
            printed += &save(call, folder, file, answer);
        }
    }
    Outcome::printing(printed)
}

pub(super) fn httpie(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-a --auth -A --auth-type -o --output -p --print --session --timeout --raw");
    let is_method = |word: &str| {
        ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"].contains(&word.to_ascii_uppercase().as_str())
    };
    let (method, url, items) = match args.operands.as_slice() {
        [method, url, items @ ..] if is_method(method) => (Some(*method), *url, items),
        [url, items @ ..] => (None, *url, items),
        [] => return Outcome::unknown(),
    };
    let is_header = |item: &&str| {
        item.find(':').is_some_and(|colon| item.find(['=', '@']).is_none_or(|sign| colon + 1 < sign))
    };
    let (headers, fields): (Vec<&str>, Vec<&str>) = items.iter().copied().partition(is_header);
    let mut body = call.stdin().to_owned();
    for field in fields.into_iter().chain(args.values("--raw")) {
        body += &with_file(call, field);
    }
    let authentication = headers.into_iter().chain(args.values("-a --auth")).collect::<Vec<_>>().join("\n");
    let method = method.unwrap_or(if body.is_empty() { "GET" } else { "POST" });
    let answer = request(call, method, url, &Payload { body: &body, authentication: &authentication });
    Outcome::printing(save(call, None, args.value("-o --output"), answer))
}

fn request(call: &mut Call<'_, '_>, method: &str, url: &str, payload: &Payload<'_>) -> String {
    match url.strip_prefix("file://") {
        Some(path) => call.read(path),
        None => call.request_url(method, &Address::parse(url), payload),
    }
}

fn remote_name(url: &str) -> &str {
    url.split(['?', '#']).next().and_then(|path| path.rsplit('/').next()).unwrap_or(url)
}

/// Writes the answer to its file, or returns it for standard output.
fn save(call: &mut Call<'_, '_>, folder: Option<&str>, file: Option<&str>, answer: String) -> String {
    let Some(file) = file.filter(|file| !matches!(*file, "-" | "/dev/stdout")) else { return answer };
    call.write(&kingsentry_shell::absolute(folder.unwrap_or("."), file), &answer, Writing::Replace);
    String::new()
}
