//! GitHub's and GitLab's command lines.

use kingsentry_shell::{Hole, Outcome};

use super::super::Args;
use super::line::Line;
use super::table::Effect::{Harms, Prints};
use super::table::{self, Entry};
use super::{Call, Handler, http};
use crate::analysis::Address;
use crate::rules::publish::{RELEASE, REPOSITORY, WITHDRAW};
use crate::words::is_one_of;

pub(super) static COMMANDS: &[Entry] = &[
    (
        Prints(Hole::Credential, "the code host's token"),
        "
        gh|glab auth token
        gh|glab auth status -t|--show-token
        gh|glab config get token|oauth_token
        glab variable get|export",
    ),
    (
        Harms(&REPOSITORY, "makes code public, which cannot be undone"),
        "
        gh repo edit --visibility=public
        gh repo create --public --push|--source|-s
        gh gist create|new --public|-p",
    ),
    (
        Harms(&REPOSITORY, "deletes or gives up something that the code host keeps"),
        "
        gh|glab repo|project delete|archive|transfer|rename
        gh repo edit --visibility
        gh repo sync --force
        gh|glab issue|mr|gist|codespace|cs delete
        gh workflow disable",
    ),
    (
        Harms(&REPOSITORY, "changes the secrets or keys of a repository or account"),
        "
        gh secret set|delete|remove
        gh|glab variable delete|remove
        gh|glab ssh-key|gpg-key|deploy-key add|delete
        gh repo deploy-key add|delete",
    ),
    (Harms(&REPOSITORY, "merges past the required reviews and checks"), "gh pr merge --admin"),
    (Harms(&WITHDRAW, "deletes a release that others may depend on"), "gh|glab release delete|delete-asset"),
    (
        Harms(&RELEASE, "publishes a release"),
        "
        gh|glab release create|new !--draft|-d
        gh release edit --draft=false
        gh release upload --clobber",
    ),
];

const API_VALUED: &str = "
    -X --method -f --raw-field -F --field -H --header --input -q --jq -t --template --hostname -p --preview --cache";

pub(super) fn handler(name: &str) -> Option<Handler> {
    is_one_of(name, "gh glab").then_some(run)
}

fn run(call: &mut Call<'_, '_>) -> Outcome {
    let line = Line::new(call.name, call.arguments);
    let host =
        line.value("--hostname").unwrap_or(if call.name == "gh" { "github.com" } else { "gitlab.com" });
    if line.is("api") {
        return api(call, host);
    }
    if line
        .is("pr|mr|issue|gist|snippet|release create|new|edit|update|comment|note|review|close|merge|upload")
    {
        let body = posted(call, &line);
        call.send(host, &body);
    }
    table::judge(call, &line)
}

/// The texts and files that a command puts on the host.
fn posted(call: &mut Call<'_, '_>, line: &Line<'_>) -> String {
    const TEXTS: &str = "-b --body -t --title -n --notes -m --message --description --desc -c --comment";
    const FILES: &str = "-F --body-file --notes-file";
    let args = Args::parse(call.arguments, &format!("{TEXTS} {FILES} -R --repo -f --filename --target"));
    let mut files: Vec<_> = args.values(FILES).collect();
    if line.is("gist|snippet create|new") {
        files.extend(args.operands_from(2).iter().chain(&["-"]));
    } else if line.is("release create|new|upload") || line.is("gist edit") {
        // A label may follow an asset's path.
        files.extend(args.operands_from(3).iter().filter_map(|asset| asset.split('#').next()));
    }
    let mut parts: Vec<_> = args.values(TEXTS).map(str::to_owned).collect();
    parts.extend(files.into_iter().map(|file| call.read_for_sending(file)));
    parts.join("\n")
}

fn api(call: &mut Call<'_, '_>, host: &str) -> Outcome {
    let args = call.args(API_VALUED);
    let path = args.operand(1).unwrap_or_default();
    let address = Address::parse(&if path.contains("://") {
        path.to_owned()
    } else {
        format!("{host}/{}", path.trim_start_matches('/'))
    });
    let mut fields = serde_json::Map::new();
    for (name, value) in args.values("-f --raw-field").filter_map(|field| field.split_once('=')) {
        fields.insert(name.to_owned(), value.into());
    }
    for (name, value) in args.values("-F --field").filter_map(|field| field.split_once('=')) {
        let value =
            value.strip_prefix('@').map_or_else(|| value.to_owned(), |file| call.read_for_sending(file));
        fields.insert(name.to_owned(), value.into());
    }
    let texts: Vec<_> = fields.values().filter_map(serde_json::Value::as_str).collect();
    let input = args.value("--input").map(|file| call.read_for_sending(file));
    call.send(&address.host, input.as_deref().unwrap_or(&texts.join("\n")));
    let body = input.or_else(|| (!fields.is_empty()).then(|| serde_json::Value::Object(fields).to_string()));
    let method = args.value("-X --method").unwrap_or(if body.is_some() { "POST" } else { "GET" });
    http::judge_request(call, method, &address, &body.unwrap_or_default());
    Outcome::printing(Hole::Download.text())
}
