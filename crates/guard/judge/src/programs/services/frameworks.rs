//! The database commands of frameworks and migration tools.

use super::Call;
use super::database::Database;
use super::line::Line;
use super::stage::Stage;
use super::stores::bare_code;
use super::table::Effect::{Deploys, Harmless, LosesData};
use super::table::Entry;
use crate::rules::database::{DESTROY, RESET};

pub(super) static COMMANDS: &[Entry] = &[
    (
        Harmless,
        "
        alembic|flask --sql
        manage.py|django-admin migrate --plan|--fake|--check
        manage.py|django-admin sqlflush|test|makemigrations|startapp
        console|doctrine|doctrine-migrations --dump-sql|--write-sql
        console|doctrine *:database:drop|*:schema:drop|d:d:d|d:s:d !--force|-f
        mikro-orm schema:drop|schema:fresh !--run|-r
        liquibase .. *-sql|*SQL
        drizzle-kit drop
        dotnet ef migrations remove !--force|-f
        wrangler d1 --local",
    ),
    (
        LosesData(&RESET, "drops or empties every table"),
        "
        rails|rake .. db:drop*|db:reset*|db:purge*|db:truncate_all|db:migrate:reset|db:seed:replant
        rails|rake .. db:schema:load*|db:structure:load
        manage.py|django-admin flush|reset_db|reset_schema
        artisan migrate:fresh|migrate:refresh|migrate:reset|db:wipe
        console|doctrine *:database:drop|*:schema:drop|d:d:d|d:s:d
        console *:fixtures:load|d:f:l !--append
        prisma migrate reset
        prisma db push --force-reset|--accept-data-loss
        drizzle-kit push* --force
        sequelize|sequelize-cli db:drop|db:migrate:undo:all|db:seed:undo:all
        typeorm|typeorm-ts-node-commonjs|typeorm-ts-node-esm|mikro-orm schema:drop|schema:fresh|migration:fresh
        ace migration:fresh|migration:refresh|migration:reset|db:wipe|db:truncate
        mix .. ecto.drop|ecto.reset|ash.reset|ash_postgres.drop
        flyway .. clean
        liquibase .. drop-all|dropAll
        mvn|mvnw .. flyway:clean|liquibase:dropAll
        gradle|gradlew .. *flywayClean|dropAll
        diesel|sqlx database|db reset|drop
        cargo sqlx database|db reset|drop
        sea-orm-cli migrate fresh|refresh|reset
        goose|migrate|dbmate|db-migrate .. reset|drop
        atlas schema clean
        dotnet ef database drop
        dotnet-ef database drop
        supabase db reset
        supabase stop --no-backup
        wp db reset|drop|clean
        wp site empty
        drush sql:drop|sql-drop|site:install|si
        yii migrate/fresh
        spark migrate:refresh
        magento setup:uninstall
        buffalo|soda .. reset|drop",
    ),
    (
        LosesData(&RESET, "undoes migrations, which drops their tables and columns"),
        "
        rails|rake .. db:rollback*|db:migrate:down*|db:migrate:redo*
        rails|rake db:migrate VERSION=0
        manage.py|django-admin migrate * zero
        artisan migrate:rollback
        console|doctrine-migrations *migrate|d:m:m first|prev|0
        console|doctrine-migrations *execute --down
        alembic|aerich downgrade
        flask db downgrade
        knex migrate:rollback|migrate:down
        sequelize|sequelize-cli db:migrate:undo
        typeorm|typeorm-ts-node-commonjs|typeorm-ts-node-esm|mikro-orm migration:revert|migration:down
        ace migration:rollback
        mix .. ecto.rollback
        flyway .. undo
        liquibase .. rollback*
        diesel|sqlx migration|migrate revert|redo
        cargo sqlx migrate revert
        goose|migrate|dbmate|db-migrate|sql-migrate|node-pg-migrate|migrate-mongo .. down|down-to|redo|rollback
        atlas|sea-orm-cli|supabase migrate|migration down
        sqitch revert|rebase
        yoyo|phinx rollback
        yii migrate/down|migrate/redo
        spark migrate:rollback
        piccolo migrations backwards
        hasura migrate apply --down
        dotnet ef database update 0
        dotnet-ef database update 0",
    ),
    (
        Deploys(Stage::Unnamed),
        "
        rails|rake .. db:migrate|db:seed|db:setup
        manage.py|django-admin|artisan|flyway migrate|loaddata|db:seed
        prisma migrate deploy|dev
        dbt run|build|seed --full-refresh
        atlas schema|migrate apply
        knex|sequelize|sequelize-cli|mix migrate:latest|seed:run|db:migrate|ecto.migrate",
    ),
];

/// Commands that run code with the application's models loaded.
pub(super) const CONSOLES: &str = "
    manage.py|django-admin|flask shell|shell_plus
    rails runner|r|console|c
    artisan tinker";

pub(super) fn run_console(call: &mut Call<'_, '_>, line: &Line<'_>) {
    const WHOLESALE: &str =
        ".objects.all().delete( .drop_all( .query.delete( ::truncate( )->truncate( ::query()->delete(";
    let code = line
        .words()
        .chain(line.values("--*"))
        .chain([call.stdin()])
        .map(bare_code)
        .collect::<Vec<_>>()
        .join(";");
    // `Order.delete_all`, as opposed to `Order.where(…).delete_all` or `user.orders.delete_all`.
    let is_on_model = |before: &str| {
        let receiver = before.trim_end_matches(".all").trim_end_matches(".unscoped");
        receiver
            .rsplit(|character: char| !character.is_alphanumeric())
            .next()
            .is_some_and(|name| name.contains(char::is_uppercase))
    };
    let clears_model =
        |method| code.match_indices(method).any(|(at, _)| code.get(..at).is_some_and(is_on_model));
    if WHOLESALE.split(' ').any(|call| code.contains(call))
        || [".delete_all", ".destroy_all", ".update_all"].into_iter().any(clears_model)
    {
        Database::of_tool(call, line).lose(call, &DESTROY, "deletes or overwrites every row of a model");
    }
}
