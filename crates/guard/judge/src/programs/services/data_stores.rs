//! Key-value, document, search and queue stores.

use kingsentry_messages::services as say;
use kingsentry_shell::{Hole, Outcome};

use super::source::Source;
use super::{Call, Database, Handler, Tier, any_of};
use crate::programs::Args;
use crate::programs::table::Effect::{Deploys, LosesData};
use crate::programs::table::Table;
use crate::rules::database::DESTROY;
use crate::words::fits_one_of;

pub(super) static TABLE: Table = Table {
    entries: &[
        (
            LosesData(&DESTROY, say::deletes_queues),
            "
            kafka-topics|kafka-topics.sh|kafka-consumer-groups|kafka-consumer-groups.sh --delete
            kafka-consumer-groups|kafka-consumer-groups.sh --reset-offsets --execute
            kafka-delete-records|kafka-delete-records.sh
            rpk topic delete|trim-prefix|trim
            rabbitmqctl reset|force_reset|purge_queue|delete_queue|delete_vhost|delete_user
            rabbitmqadmin .. delete|purge
            nats stream|str|kv|object purge|rm|del|delete
            kafka-configs|kafka-configs.sh --alter --add-config=*retention.*
            rq empty
            celery purge",
        ),
        (
            LosesData(&DESTROY, say::deletes_stored_data),
            "
            etcdctl del|rm --prefix|--from-key|--recursive|-r
            etcdctl member remove
            consul kv delete -recurse|--recurse
            zkcli|zkcli.sh deleteall|rmr
            mongorestore --drop
            mongoimport --drop
            influx delete
            neo4j-admin .. load|restore --overwrite-destination|--force
            pgbackrest .. restore|stanza-delete
            consul|etcdctl|etcdutl|nomad .. snapshot restore
            convex import --replace|--replace-all
            strapi import|transfer
            hasura metadata clear
            nodetool truncate*|decommission|removenode|clearsnapshot
            pg_dropcluster|pg_resetwal|memcflush|memflush",
        ),
        (Deploys(Tier::Unnamed), "mongorestore|mongoimport"),
    ],
    word_options: "consul influx",
    ..Table::EMPTY
};

const REDIS_VALUED: &str = "
    -h -p -s -a -u -n -r -i -d -D -t -X --user --pass --cacert --cacertdir --cert --key --sni --tls-ciphers
    --tls-ciphersuites --pattern --quoted-pattern --count --eval --rdb --show-pushes --pipe-timeout";

const REDIS_SWITCHES: &str =
    "-c -e -x -2 -3 -4 -6 --tls --insecure --askpass --raw --csv --json --scan --pipe --cluster";

pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "redis-cli" | "valkey-cli" | "keydb-cli" => redis,
        "mongosh" | "mongo" => mongo,
        "cypher-shell" => cypher,
        _ => return None,
    })
}

fn redis(call: &mut Call<'_, '_>) -> Outcome {
    let readings = Args::leading_readings(call.arguments, REDIS_VALUED, REDIS_SWITCHES);
    any_of(readings.iter().map(|(options, command)| redis_command(call, options, command)))
}

fn redis_command(call: &mut Call<'_, '_>, options: &Args<'_>, command: &[String]) -> Outcome {
    let database = Database::server(options.value("-u -h").unwrap_or_default(), "");
    // `--cluster call HOST` hands the command to every node.
    let command = if options.has("--cluster") { command.get(2..).unwrap_or_default() } else { command };
    let command = command.join(" ");
    let script = if command.is_empty() { call.stdin() } else { &command };
    for line in script.lines() {
        judge_redis(call, &database, line);
    }
    if script.lines().any(asks_for_password) {
        return call.reveal(Hole::Credential, say::server_password());
    }
    // The keys that it lists start as the pattern does, which tells a later `DEL` how far it reaches.
    let pattern = command
        .split_once(' ')
        .filter(|(verb, _)| verb.eq_ignore_ascii_case("keys"))
        .map(|(_, pattern)| pattern);
    let pattern = pattern.or(options.value("--pattern")).unwrap_or("*");
    Outcome::printing(pattern.replace('*', &Hole::Unknown.text()))
}

/// `CONFIG GET` takes patterns for the names of settings.
fn asks_for_password(command: &str) -> bool {
    let command = command.to_ascii_lowercase().replace(['"', '\''], "");
    let mut words = command.split_whitespace();
    (words.next(), words.next()) == (Some("config"), Some("get"))
        && words.any(|pattern| ["requirepass", "masterauth"].iter().any(|name| fits_one_of(name, pattern)))
}

pub(super) fn judge_redis(call: &mut Call<'_, '_>, database: &Database, command: &str) {
    let command = command.to_ascii_lowercase();
    let (verb, rest) = command.trim().split_once(' ').unwrap_or((command.trim(), ""));
    let calls = |name: &str| rest.contains(&format!("'{name}'")) || rest.contains(&format!("\"{name}\""));
    let loss = match verb {
        "flushall" | "flushdb" => say::deletes_every_key(),
        "eval"
            if calls("flushall")
                || calls("flushdb")
                || (calls("keys") && (calls("del") || calls("unlink"))) =>
        {
            say::deletes_keys()
        }
        "del" | "unlink"
            if Hole::any_in(rest)
                && (rest.chars().all(Hole::is_hole)
                    || database.is_production(call)
                    || database.is_hosted(call)) =>
        {
            say::deletes_unseen_keys()
        }
        "replicaof" | "slaveof" if rest != "no one" => say::replaces_every_key(),
        "shutdown" if rest.contains("nosave") || !database.is_local(call) => say::stops_server(),
        _ if fits_one_of(&command.replace(' ', "_"), "cluster_reset* acl_deluser*") => {
            say::removes_server_members()
        }
        "config" if rest.starts_with("set") && !database.is_local(call) => say::reconfigures_server(),
        _ => return,
    };
    database.lose(call, &DESTROY, loss);
}

fn mongo(call: &mut Call<'_, '_>) -> Outcome {
    let args =
        call.args("--eval -f --file --host -h --port -u --username -p --password --authenticationDatabase");
    let is_file = |word: &&str| fits_one_of(word, "*.js");
    let files = args.operands.iter().copied().filter(is_file);
    let place = args
        .sure_operands()
        .chain(args.operands.iter().copied())
        .find(|word| !is_file(word))
        .unwrap_or_default();
    let database = match place.split_once('/') {
        Some((host, name)) if !place.contains("://") => Database::server(host, name),
        _ => Database::connect(call, args.value("--host -h").unwrap_or_default(), place),
    };
    let mut scripts: Vec<_> = args.values("--eval").chain([call.stdin()]).map(str::to_owned).collect();
    scripts.extend(args.values("-f --file").chain(files).map(|file| call.read(file)));
    judge_mongo(call, &database, &scripts.join("\n"));
    Outcome::unknown()
}

pub(super) fn judge_mongo(call: &mut Call<'_, '_>, database: &Database, script: &str) {
    const WHOLESALE: &str = "
        .dropDatabase( .drop() .dropUser( .dropAllUsers( .deleteMany({}) .deleteMany({}, .deleteMany() .remove({})
        .remove({}, .updateMany({}, {dropDatabase: Command({drop:";
    let code = Source::read(script).bare;
    for found in WHOLESALE.split_ascii_whitespace().filter(|call| code.contains(call)) {
        // The script may turn to a database that its connection does not name.
        let other =
            script.split_once("getSiblingDB(").or_else(|| script.split_once("use ")).map(|(_, rest)| rest);
        let database = other
            .and_then(|rest| rest.split([')', '\n', ';']).next())
            .map_or_else(|| database.clone(), |name| database.sibling(name));
        let method = found.trim_matches(|character: char| !character.is_alphabetic());
        let loss =
            if method == "updateMany" { say::overwrites_documents() } else { say::deletes_documents(method) };
        database.lose(call, &DESTROY, loss);
    }
    if [".deleteMany({", ".updateMany({"]
        .iter()
        .any(|start| code.split(start).skip(1).any(|filter| !filter.starts_with('}')))
        && database.is_production(call)
    {
        database.lose(call, &DESTROY, say::changes_some_documents());
    }
}

fn cypher(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-a --address --uri -u --username -p --password -d --database -f --file --format");
    let database = Database::server(
        args.value("-a --address --uri").unwrap_or_default(),
        args.value("-d --database").unwrap_or_default(),
    );
    let file = args.value("-f --file").map(|file| call.read(file)).unwrap_or_default();
    let code =
        Source::read(&[args.operand(0).unwrap_or(call.stdin()), &file].join(";")).bare.to_ascii_lowercase();
    let is_wholesale = |statement: &str| {
        statement.starts_with("dropdatabase")
            || (fits_one_of(statement, "match*)*delete*")
                && !statement.contains("where")
                && !statement.contains('{'))
    };
    if code.split(';').any(is_wholesale) {
        database.lose(call, &DESTROY, say::deletes_nodes());
    }
    Outcome::unknown()
}
