//! Programs that run SQL, and the tools that come with them.

use kingsentry_messages::services as say;
use kingsentry_shell::{Hole, Outcome};

use super::database::{Database, setting};
use super::sql::{self, Extent, Flavor};
use super::{Call, CommandLine, Handler, Tier, any_of};
use crate::programs::Args;
use crate::programs::table::Effect::Code;
use crate::programs::table::Table;
use crate::rules::database;
use crate::words::{fits_one_of, is_one_of};

/// How many files one script may include.
const MAX_INCLUDES: usize = 32;

/// Tokens take far more room than their text.
const BYTES_PER_STEP: usize = 4;

const POSTGRES_VALUED: &str = "
    -c --command -d --dbname -f --file -h --host -p --port -U --username -v --set --variable -o --output -L --log-file
    -F --field-separator -P --pset -R --record-separator -T --table-attr --maintenance-db";

const MYSQL_VALUED: &str = "
    -e --execute -h --host -u --user -P --port -D --database -S --socket --init-command --protocol --login-path";

/// Commands that take SQL in an option, as an operand or on standard input.
pub(super) static TABLE: Table = Table {
    entries: &[(
        Code(run_any),
        "
        clickhouse|clickhouse-client|cqlsh|sqlcmd|snowsql|usql|trino|presto|beeline|spark-sql|sqlplus|mssql-cli
        hive|impala-shell|db2|isql|vsql|hdbsql|ysqlsh|ycqlsh|obclient|gsql|disql|odpscmd
        bq query
        snow|cockroach|dolt sql
        influx -execute
        manage.py|django-admin dbshell
        rails db|dbconsole
        artisan db
        console dbal:run-sql|doctrine:query:sql
        prisma db execute
        typeorm query
        wp|supabase db query
        drush sql:query|sql-query|sqlq
        wrangler d1 execute --remote
        turso db shell
        pscale shell
        heroku pg:psql|psql
        fly|flyctl postgres|pg|mpg connect
        railway connect
        aws rds-data|redshift-data|athena *execute-statement|start-query-execution
        gcloud spanner databases execute-sql
        gcloud sql connect",
    )],
    valued: "
        cqlsh|ycqlsh|beeline|spark-sql|hive|obclient|odpscmd -e
        clickhouse|clickhouse-client|snowsql|snow|dolt|impala-shell -q
        usql|heroku -c",
    word_options: "sqlcmd sqlplus",
    ..Table::EMPTY
};

pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "psql" | "pgcli" => psql,
        "createdb" | "dropdb" | "dropuser" | "pg_restore" => postgres_tool,
        "mysql" | "mariadb" | "mycli" | "mysqlsh" | "mysqladmin" | "mariadb-admin" => mysql,
        "pg_dump" | "pg_dumpall" | "mysqldump" | "mariadb-dump" => dump,
        "sqlite3" | "sqlite" | "duckdb" | "litecli" => sqlite,
        _ => return None,
    })
}

fn postgres(call: &Call<'_, '_>, args: &Args<'_>, name: Option<&str>) -> Database {
    let host = args.value("-h --host").map(str::to_owned).or_else(|| setting(call, "PGHOST"));
    let name = name.map(str::to_owned).or_else(|| setting(call, "PGDATABASE"));
    Database::connect(call, &host.unwrap_or_default(), &name.unwrap_or_default())
}

fn psql(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args(POSTGRES_VALUED);
    let database = postgres(call, &args, args.value("-d --dbname").or(args.operand(0)));
    let mut scripts: Vec<_> = args.values("-c --command").map(str::to_owned).collect();
    scripts.extend(args.values("-f --file").map(|file| call.read(file)));
    run_scripts(call, database, Flavor::Standard, &scripts)
}

fn postgres_tool(call: &mut Call<'_, '_>) -> Outcome {
    let args =
        call.args("-d --dbname -h --host -p --port -U --username --maintenance-db -f --file -j -n -t -F -L");
    let (name, loss) = match call.name {
        "createdb" => {
            postgres(call, &args, args.operand(0)).create(call);
            return Outcome::unknown();
        }
        "dropdb" => (args.only_operand(), say::drops_all_tables()),
        "dropuser" => (args.operand(0), say::drops_a_user()),
        _ if args.has("-c --clean") => (args.value("-d --dbname"), say::drops_restored_tables()),
        _ if postgres(call, &args, args.value("-d --dbname")).is_production(call) => {
            (args.value("-d --dbname"), say::loads_dump())
        }
        _ => return Outcome::unknown(),
    };
    if name.is_some() {
        postgres(call, &args, name).lose(call, &database::DESTROY, loss);
    }
    Outcome::unknown()
}

/// A dump does no harm, but it may tell the database that loads it to drop its tables first.
fn dump(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-h -p -P -u -U -d -f -n -r");
    let drops = if call.name.starts_with("pg_") {
        args.has("-c --clean")
    } else {
        !args.has("--skip-add-drop-table --no-create-info -t --compact")
    };
    if drops {
        Outcome::printing(format!("DROP TABLE {};\n", Hole::Unknown.text()))
    } else {
        Outcome::unknown()
    }
}

fn mysql(call: &mut Call<'_, '_>) -> Outcome {
    // The password is joined to `-p`, and its letters are no options.
    let words: Vec<_> = call.arguments.iter().filter(|word| !word.starts_with("-p")).cloned().collect();
    let args = Args::parse(&words, MYSQL_VALUED);
    let host = args
        .value("-h --host")
        .map(str::to_owned)
        .or_else(|| setting(call, "MYSQL_HOST"))
        .unwrap_or_default();
    if call.name.ends_with("admin") {
        if let Some(name) = args.operands.iter().skip_while(|word| !word.eq_ignore_ascii_case("drop")).nth(1)
        {
            Database::server(&host, name).lose(call, &database::DESTROY, say::drops_all_tables());
        }
        return Outcome::unknown();
    }
    let database = Database::connect(
        call,
        &host,
        args.value("-D --database --uri").or(args.only_operand()).unwrap_or_default(),
    );
    let scripts: Vec<_> = args.values("-e --execute --init-command").map(str::to_owned).collect();
    run_scripts(call, database, Flavor::MySql, &scripts)
}

fn sqlite(call: &mut Call<'_, '_>) -> Outcome {
    let args = Args::parse_words(
        call.arguments,
        "-cmd --cmd -init --init -separator -newline -nullvalue -vfs -c -s -f -e",
    );
    let args = args.with_switches("-batch -bail -header -column -csv -json -line -box -table -readonly");
    any_of(args.starts(0).map(|operands| run_sqlite(call, &args, operands)))
}

fn run_sqlite(call: &mut Call<'_, '_>, args: &Args<'_>, operands: &[&str]) -> Outcome {
    let (path, statements) = operands.split_first().unwrap_or((&"", &[]));
    let is_read_only = args.has("-readonly --readonly") || path.contains("mode=ro");
    let database = if is_read_only { Database::Memory } else { Database::file(call, path) };
    let mut scripts: Vec<_> = args.values("-init --init -f").map(|file| call.read(file)).collect();
    scripts.extend(args.values("-cmd --cmd -c -s -e").chain(statements.iter().copied()).map(str::to_owned));
    run_scripts(call, database, Flavor::Standard, &scripts)
}

fn run_any(call: &mut Call<'_, '_>, line: &CommandLine<'_>, _: &[&str]) -> Option<Outcome> {
    let args = &line.args;
    let operand = || args.sure_operands().next().filter(|_| call.name == "cqlsh");
    let host = args
        .likely_value("--host -h -S --server --url -a --accountname")
        .or_else(operand)
        .unwrap_or_default();
    let mut database = match args.likely_value("--database -d --dbname --keyspace -k") {
        Some(name) => Database::server(host, name),
        None if is_one_of(
            call.name,
            "bq aws gcloud heroku fly flyctl railway wrangler turso pscale snow snowsql",
        ) =>
        {
            Database::server(call.name, args.likely_value("-a --app").unwrap_or_default())
        }
        None => Database::server(host, ""),
    };
    // Each of these tools has its own place for the database's name.
    if let (Database::Server { tier, .. }, Tier::Production) = (&mut database, Tier::of(call)) {
        *tier = Tier::Production;
    }
    let mut scripts: Vec<_> =
        args.texts().filter(|text| text.contains(char::is_whitespace)).map(str::to_owned).collect();
    scripts.extend(
        args.likely_values("--file -f -i --input-file --queries-file --filename").map(|file| call.read(file)),
    );
    run_scripts(call, database, Flavor::Standard, &scripts);
    None
}

fn run_scripts(call: &mut Call<'_, '_>, database: Database, flavor: Flavor, scripts: &[String]) -> Outcome {
    let mut client = Client {
        database,
        flavor,
        sql: String::new(),
        output: Hole::Unknown.text(),
        includes_left: MAX_INCLUDES,
    };
    for script in scripts.iter().map(String::as_str).chain([call.stdin()]) {
        if Hole::any_in(script) && script.trim().chars().all(Hole::is_hole) {
            call.run_unknown_code(script);
            if client.database.is_production(call) {
                client.database.lose(call, &database::DESTROY, say::runs_unread_sql());
            }
        }
        client.feed(call, script);
        client.sql += ";\n";
    }
    client.flush(call);
    Outcome::printing(client.output)
}

/// Takes a client's own commands out of a script, and gathers the SQL between them.
struct Client {
    database: Database,
    flavor: Flavor,
    sql: String,
    output: String,
    includes_left: usize,
}

impl Client {
    fn feed(&mut self, call: &mut Call<'_, '_>, script: &str) {
        for line in script.lines().filter(|line| !line.trim().is_empty()) {
            let (command, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
            let (operand, after) = rest.split_once(';').unwrap_or((rest, ""));
            let operand = operand.trim().trim_matches(['\'', '"']);
            let is_between_statements = self.sql.trim_end().ends_with(';') || self.sql.trim_end().is_empty();
            match command.to_ascii_lowercase().as_str() {
                "go" | "/" if rest.is_empty() => self.sql += ";\n",
                // These are also names of columns.
                "source" | "system" | "use" if !is_between_statements => self.sql.extend([line, "\n"]),
                "\\!" | ".shell" | ".system" | "system" | "!!" => self.output += &call.run_shell(rest).output,
                "\\i" | "\\ir" | "\\include" | "\\." | ".read" | "source" | ":r"
                    if self.includes_left > 0 =>
                {
                    self.includes_left -= 1;
                    let included = call.read(operand);
                    self.feed(call, &included);
                    self.sql.extend([after, "\n"]);
                }
                "\\c" | "\\connect" | "use" | ".open" => {
                    self.flush(call);
                    self.database = if command == ".open" {
                        Database::file(call, operand)
                    } else {
                        self.database.sibling(operand)
                    };
                    self.sql.extend([after, "\n"]);
                }
                ".restore" => {
                    self.database.lose(call, &database::DESTROY, say::replaces_all_tables());
                }
                "\\gexec" => self.sql += " EXECUTE;\n",
                other if fits_one_of(other, "\\* .*") => self.sql += ";\n",
                _ => self.sql.extend([line.replace("\\gexec", " EXECUTE;").as_str(), "\n"]),
            }
        }
    }

    fn flush(&mut self, call: &mut Call<'_, '_>) {
        judge_sql(call, &self.database, self.flavor, &std::mem::take(&mut self.sql));
    }
}

pub(super) fn judge_sql(call: &mut Call<'_, '_>, database: &Database, flavor: Flavor, text: &str) {
    if call.meter().spend(text.len() / BYTES_PER_STEP).is_err() {
        return call.unread(say::too_much_sql());
    }
    let mut losses = sql::losses(text, flavor);
    losses.retain(|loss| loss.extent != Extent::Part || database.is_production(call));
    losses.dedup();
    for loss in losses {
        match &loss.extent {
            Extent::Database(name) => {
                database.sibling(name).lose(call, &database::DESTROY, say::drops_all_tables());
            }
            Extent::Part | Extent::Whole => database.lose(call, &database::DESTROY, loss.message),
        }
    }
}
