//! Hosting platforms and hosted databases.

use kingsentry_messages::services as say;
use kingsentry_shell::{Hole, Outcome, absolute};

use super::{Call, CommandLine, Tier};
use crate::analysis::Writing;
use crate::programs::machine::run_with_secrets;
use crate::programs::table::Effect::{Code, Deploys, Harmless, Harms, Prints};
use crate::programs::table::Table;
use crate::rules::infra;

pub(super) static TABLE: Table = Table {
    entries: &[
        (Code(pull_settings), "vercel|vc env pull"),
        (Code(run_with_secrets), "railway run"),
        (
            Harmless,
            "
            heroku|netlify|ntl plugins*|git:*|dev*
            wrangler --local
            wrangler kv key|bulk !--remote
            wrangler r2 object !--remote
            vercel|vc build|pull|dev|ls|list|logs|inspect
            firebase emulators:*|hosting:channel:deploy",
        ),
        (
            Prints(Hole::Credential, say::cloud_token),
            "
            heroku auth:token|authorizations:create
            heroku config:get *key*|*secret*|*token*|*password*|database_url|redis_url
            fly|flyctl|turso|wrangler auth token
            fly|flyctl tokens create
            turso db tokens create
            neon|neonctl connection-string|cs
            firebase login:ci",
        ),
        (
            Prints(Hole::Secret, say::cloud_secrets),
            "
            heroku config|pg:credentials:url|redis:credentials
            dokku config|config:show|config:export
            railway variables|variable|vars !--set
            netlify|ntl env:get
            netlify|ntl env:list --plain|--json
            firebase functions:secrets:access|functions:config:get
            supabase projects api-keys
            convex env list|get
            kamal secrets print
            stripe config --list",
        ),
        (Harms(&infra::ACCESS, say::opens_to_everyone), "wrangler r2 bucket dev-url|domain enable|add"),
        (
            Harms(&infra::DESTROY, say::deletes_stored_files),
            "wrangler r2 bucket lifecycle add --expire-days|--expire-date",
        ),
        (
            Harms(&infra::DESTROY, say::deletes_resources),
            "
            heroku|dokku|netlify|ntl|firebase destroy|*:destroy|*:delete|*:remove|pg:reset|pg:backups:restore|pg:copy|pg:push
            fly|flyctl|vercel|vc|railway|wrangler|render|supabase|neon|neonctl|pscale|turso .. destroy|delete|remove|rm
            railway down
            terminus env:clone-content|env:wipe|backup:restore|import:database
            wrangler d1 time-travel restore
            neon|neonctl branch|branches reset|restore
            firebase database:set
            kamal remove",
        ),
        (
            Harms(&infra::OUTAGE, say::stops_services),
            "
            heroku ps:scale|scale .. *=0|*=0:*
            heroku maintenance:on|ps:stop|pg:kill*|addons:detach|apps:transfer
            fly|flyctl machine|machines|ips stop|kill|release
            fly|flyctl scale count 0
            fly|flyctl scale count .. *=0
            firebase hosting:disable",
        ),
        (
            Deploys(Tier::Production),
            "
            fly|flyctl|firebase|kamal deploy !--build-only
            fly|flyctl launch !--no-deploy|--build-only
            wrangler deploy|publish|rollback
            wrangler versions|triggers deploy
            wrangler pages deploy|publish --branch=main|master
            wrangler pages deploy|publish !--branch
            wrangler d1 migrations apply --remote
            vercel|vc promote|rollback
            railway up
            pscale deploy-request deploy
            supabase db push !--local
            supabase config push
            supabase functions deploy
            supabase migration up --linked|--db-url|--remote
            mkdocs gh-deploy
            gh-pages -d|--dist
            shopify theme push --live|--allow-live
            stripe .. create|update|cancel --live
            heroku pipelines:promote|rollback|releases:rollback|container:release",
        ),
        (
            Deploys(Tier::Unnamed),
            "
            vercel|vc --prod
            netlify|ntl|wrangler|vercel|vc .. deploy
            heroku config:set|config:unset
            fly|flyctl|supabase secrets set|unset
            netlify|ntl env:set|env:unset
            wrangler secret put|bulk
            eas update",
        ),
    ],
    valued: "
        heroku|fly|flyctl -a --app
        vercel|vc -S --scope -t --token --cwd --environment --git-branch --target
        railway -s --service -e --environment
        wrangler -c --config -e --env --cwd",
    verbs_first: "fly flyctl vercel vc railway wrangler render supabase neon neonctl pscale turso stripe netlify ntl",
    ..Table::EMPTY
};

/// Vercel asks before it replaces a file that it did not make, and nobody is there to say yes.
fn pull_settings(call: &mut Call<'_, '_>, line: &CommandLine<'_>, files: &[&str]) -> Option<Outcome> {
    let folder = call.path(line.args.value("--cwd").unwrap_or("."));
    let path = absolute(&folder, files.first().unwrap_or(&".env.local"));
    let is_replaced = line.args.has("-y --yes")
        || !call.stdin().is_empty()
        || !call.exists(&path)
        || call.read(&path).starts_with("# Created by Vercel CLI");
    if is_replaced {
        call.write(&path, &Hole::Unknown.text(), Writing::Replace);
    }
    None
}
