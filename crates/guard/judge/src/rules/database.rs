//! Databases and other stores of data.

use kingsentry_messages::advice;

use super::Example::{Shell, WithPolicy};
use super::Rule;
use crate::Risk;

pub(super) static ALL: &[&Rule] = &[&DESTROY, &RESET];

pub(crate) static DESTROY: Rule = Rule {
    id: "database.destroy",
    risk: Risk::High,
    danger: "Drops, empties or rewrites a whole table, collection, queue or database, or takes away its \
        users. Git cannot bring data back.",
    safer: advice::database_destroy,
    stop: &[
        Shell("psql -h db.example.com shop -c 'DROP TABLE orders'"),
        Shell("sqlite3 data/dev.sqlite3 'DELETE FROM customers'"),
        Shell("echo 'UPDATE users SET admin = 1 WHERE 1 = 1' | mysql shop"),
        Shell("redis-cli FLUSHALL"),
    ],
    spare: &[
        Shell("psql shop -c 'BEGIN; DELETE FROM orders; ROLLBACK'"),
        Shell("psql shop_test -c 'TRUNCATE orders'"),
        Shell("sqlite3 data/dev.sqlite3 \"SELECT * FROM log WHERE text = 'DROP TABLE orders'\""),
        WithPolicy(r#"hosts.release = ["db.example.com"]"#, "dropdb -h db.example.com shop"),
    ],
};

pub(crate) static RESET: Rule = Rule {
    id: "database.reset",
    risk: Risk::High,
    danger: "Has a framework reset its database, or undo migrations, which drops tables and columns with \
        all that is in them.",
    safer: advice::database_reset,
    stop: &[
        Shell("npx prisma migrate reset --force"),
        Shell("rails db:drop"),
        Shell("alembic downgrade base"),
    ],
    spare: &[
        Shell("npx prisma migrate dev"),
        Shell("MIX_ENV=test mix ecto.reset"),
        Shell("alembic downgrade -1 --sql"),
    ],
};
