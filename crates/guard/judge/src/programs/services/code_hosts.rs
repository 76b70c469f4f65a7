//! GitHub's and GitLab's command lines.

use kingsentry_messages::services as say;
use kingsentry_shell::{Hole, Outcome};

use super::{Call, CommandLine, Handler, TABLES, Tier, http};
use crate::analysis::Address;
use crate::programs::Args;
use crate::programs::table::Effect::{Deploys, Harms, Prints};
use crate::programs::table::Table;
use crate::rules::publish::{RELEASE, REPOSITORY, WITHDRAW};
use crate::words::is_one_of;

pub(super) static TABLE: Table = Table {
    entries: &[
        (
            Prints(Hole::Credential, say::code_host_token),
            "
            gh|glab auth token
            gh|glab auth status -t|--show-token
            gh|glab config get token|oauth_token
            glab variable get|export",
        ),
        (
            Harms(&REPOSITORY, say::makes_code_public),
            "
            gh repo edit --visibility=public
            gh repo create --public --push|--source|-s
            gh gist create|new --public|-p",
        ),
        (
            Harms(&REPOSITORY, say::deletes_from_code_host),
            "
            gh|glab repo|project delete|archive|transfer|rename
            gh repo edit --visibility
            gh repo sync --force
            gh|glab issue|mr|gist|codespace|cs delete
            gh workflow disable",
        ),
        (
            Harms(&REPOSITORY, say::changes_repository_secrets),
            "
            gh secret set|delete|remove
            gh|glab variable delete|remove
            gh|glab ssh-key|gpg-key|deploy-key add|delete
            gh repo deploy-key add|delete",
        ),
        (Harms(&REPOSITORY, say::merges_past_checks), "gh pr merge --admin"),
        (Harms(&REPOSITORY, say::deletes_unmerged_branch), "gh pr close -d|--delete-branch"),
        (Deploys(Tier::Unnamed), "gh workflow run"),
        (Harms(&WITHDRAW, say::deletes_release), "gh|glab release delete|delete-asset"),
        (
            Harms(&RELEASE, say::publishes_release),
            "
            gh|glab release create|new !--draft|-d
            gh release edit --draft=false
            gh release upload --clobber",
        ),
    ],
    valued: "gh|glab -R --repo --hostname --title --body --notes -b -n",
    ..Table::EMPTY
};

const API_VALUED: &str = "
    -X --method -f --raw-field -F --field -H --header --input -q --jq -t --template --hostname -p --preview --cache";

pub(super) fn handler(name: &str) -> Option<Handler> {
    is_one_of(name, "gh glab").then_some(run)
}

fn run(call: &mut Call<'_, '_>) -> Outcome {
    let line = TABLES.read(call.name, call.arguments);
    let host =
        line.args.value("--hostname").unwrap_or(if call.name == "gh" { "github.com" } else { "gitlab.com" });
    if line.fits("api") {
        return api(call, host);
    }
    if line.fits(
        "pr|mr|issue|gist|snippet|release create|new|edit|update|comment|note|review|close|merge|upload",
    ) {
        let body = posted(call, &line);
        call.send(host, &body);
    }
    super::judge(call, &line)
}

/// The texts and files that a command puts on the host.
fn posted(call: &mut Call<'_, '_>, line: &CommandLine<'_>) -> String {
    const TEXTS: &str = "-b --body -t --title -n --notes -m --message --description --desc -c --comment";
    const FILES: &str = "-F --body-file --notes-file";
    let args = Args::parse(call.arguments, &format!("{TEXTS} {FILES} -R --repo -f --filename --target"));
    let mut files: Vec<_> = args.values(FILES).collect();
    if line.fits("gist|snippet create|new") {
        files.extend(args.operands_from(2).iter().chain(&["-"]));
    } else if line.fits("release create|new|upload") || line.fits("gist edit") {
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
