//! Key-value, document, search and queue stores.

use kingsentry_shell::{Hole, Outcome};

use super::super::Args;
use super::database::Database;
use super::table::Effect::LosesData;
use super::table::Entry;
use super::{Call, Handler};
use crate::rules::database::DESTROY;
use crate::words::{fits_one_of, is_one_of};

pub(super) static COMMANDS: &[Entry] = &[
    (
        LosesData(&DESTROY, "deletes topics or queues with their messages"),
        "
        kafka-topics|kafka-topics.sh|kafka-consumer-groups|kafka-consumer-groups.sh --delete
        kafka-consumer-groups|kafka-consumer-groups.sh --reset-offsets --execute
        kafka-delete-records|kafka-delete-records.sh
        rpk topic delete|trim-prefix|trim
        rabbitmqctl reset|force_reset|purge_queue|delete_queue|delete_vhost|delete_user
        rabbitmqadmin .. delete|purge
        nats stream|str|kv|object purge|rm|del|delete
        celery purge",
    ),
    (
        LosesData(&DESTROY, "deletes stored data wholesale"),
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
        consul|etcdctl|etcdutl|nomad|vault .. snapshot restore
        convex import --replace|--replace-all
        strapi import|transfer
        hasura metadata clear
        nodetool truncate*|decommission|removenode|clearsnapshot
        pg_dropcluster|pg_resetwal|memcflush|memflush",
    ),
];

const REDIS_VALUED: &str =
    "-h -p -s -a -u -n -r -i -d -t --user --pass --cacert --cert --key --sni --pattern --eval";

pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "redis-cli" | "valkey-cli" | "keydb-cli" => redis,
        "mongosh" | "mongo" => mongo,
        "cypher-shell" => cypher,
        _ => return None,
    })
}

fn redis(call: &mut Call<'_, '_>) -> Outcome {
    let (options, command) = Args::leading(call.arguments, REDIS_VALUED);
    let database = Database::server(options.value("-u -h").unwrap_or_default(), "");
    // `--cluster call HOST` hands the command to every node.
    let command = if options.has("--cluster") { command.get(2..).unwrap_or_default() } else { command };
    let command = command.join(" ");
    for line in if command.is_empty() { call.stdin() } else { &command }.lines() {
        judge_redis(call, &database, line);
    }
    // The keys that it lists start as the pattern does, which tells a later `DEL` how far it reaches.
    let pattern = command
        .split_once(' ')
        .filter(|(verb, _)| verb.eq_ignore_ascii_case("keys"))
        .map(|(_, pattern)| pattern);
    let pattern = pattern.or(options.value("--pattern")).unwrap_or("*");
    Outcome::printing(pattern.replace('*', &Hole::Unknown.text()))
}

pub(super) fn judge_redis(call: &mut Call<'_, '_>, database: &Database, command: &str) {
    let command = command.to_ascii_lowercase();
    let (verb, rest) = command.trim().split_once(' ').unwrap_or((command.trim(), ""));
    let calls = |name: &str| rest.contains(&format!("'{name}'")) || rest.contains(&format!("\"{name}\""));
    let summary = match verb {
        "flushall" | "flushdb" => "deletes every key",
        "eval"
            if calls("flushall")
                || calls("flushdb")
                || (calls("keys") && (calls("del") || calls("unlink"))) =>
        {
            "deletes keys wholesale"
        }
        "del" | "unlink"
            if Hole::any_in(rest) && (rest.chars().all(Hole::is_hole) || database.is_production(call)) =>
        {
            "deletes a list of keys that nobody has seen"
        }
        "replicaof" | "slaveof" if rest != "no one" => "replaces every key with another server's",
        "shutdown" if rest.contains("nosave") || !database.is_local(call) => {
            "stops the server, with what it has not saved"
        }
        _ if fits_one_of(&command.replace(' ', "_"), "cluster_reset* acl_deluser*") => {
            "removes the server's members or users"
        }
        "config" if rest.starts_with("set") && !database.is_local(call) => {
            "changes how the server stores and guards its data"
        }
        _ => return,
    };
    database.lose(call, &DESTROY, summary);
}

fn mongo(call: &mut Call<'_, '_>) -> Outcome {
    let args =
        call.args("--eval -f --file --host -h --port -u --username -p --password --authenticationDatabase");
    let (files, places): (Vec<&str>, Vec<&str>) =
        args.operands.iter().partition(|word| fits_one_of(word, "*.js"));
    let place = places.first().copied().unwrap_or_default();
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
    let code = bare_code(script);
    if let Some(found) = WHOLESALE.split_ascii_whitespace().find(|call| code.contains(call)) {
        // The script may turn to a database that its connection does not name.
        let other =
            script.split_once("getSiblingDB(").or_else(|| script.split_once("use ")).map(|(_, rest)| rest);
        let database = other
            .and_then(|rest| rest.split([')', '\n', ';']).next())
            .map_or_else(|| database.clone(), |name| database.sibling(name));
        let method = found.trim_matches(|character: char| !character.is_alphabetic());
        let verb = if is_one_of(method, "updateMany") { "overwrites" } else { "deletes" };
        database.lose(call, &DESTROY, &format!("{verb} documents or users wholesale, by {method}"));
    }
}

fn cypher(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-a --address --uri -u --username -p --password -d --database -f --file --format");
    let database = Database::server(
        args.value("-a --address --uri").unwrap_or_default(),
        args.value("-d --database").unwrap_or_default(),
    );
    let file = args.value("-f --file").map(|file| call.read(file)).unwrap_or_default();
    let code = bare_code(&[args.operand(0).unwrap_or(call.stdin()), &file].join(";")).to_ascii_lowercase();
    let is_wholesale = |statement: &str| {
        statement.starts_with("dropdatabase")
            || (fits_one_of(statement, "match*)*delete*")
                && !statement.contains("where")
                && !statement.contains('{'))
    };
    if code.split(';').any(is_wholesale) {
        database.lose(call, &DESTROY, "deletes nodes wholesale");
    }
    Outcome::unknown()
}

/// Code without its blanks, its `//` comments and the text of its strings.
pub(super) fn bare_code(code: &str) -> String {
    let mut bare = String::new();
    let mut characters = code.chars();
    while let Some(character) = characters.next() {
        match character {
            '\'' | '"' | '`' => {
                while let Some(inner) =
                    characters.next().filter(|inner| *inner != character && *inner != '\n')
                {
                    if inner == '\\' {
                        characters.next();
                    }
                }
                bare += "''";
            }
            '/' if characters.as_str().starts_with('/') => _ = characters.find(|next| *next == '\n'),
            _ if character.is_whitespace() => {}
            _ => bare.push(character),
        }
    }
    bare
}
