//! The database commands of frameworks and migration tools.

use kingsentry_messages::services as say;
use kingsentry_shell::{Hole, Outcome};

use super::{Call, CommandLine, Database};
use crate::analysis::Follow;
use crate::bytes::text_of_path;
use crate::programs::table::Effect::{Code, Harmless, LosesData, Migrates, Prints};
use crate::programs::table::Table;
use crate::rules::database::RESET;
use crate::words::{prefixed, words_of};

pub(super) static TABLE: Table = Table {
    entries: &[
        (Code(run_rake_tasks), "rake|rails"),
        (Code(run_lane), "fastlane !--list"),
        (Code(run_invoke_tasks), "invoke|inv !-l|--list|-R"),
        (Code(reset_shadow_database), "prisma migrate diff --shadow-database-url"),
        (
            Harmless,
            "
            alembic|flask --sql
            manage.py|django-admin migrate --plan|--fake|--check
            manage.py|django-admin sqlflush|test|makemigrations|startapp
            console|doctrine|doctrine-migrations --dump-sql|--write-sql
            console|doctrine *:database:drop|*:schema:drop|d:d:d|d:s:d !--force|-f
            mikro-orm schema:drop|schema:fresh !--run|-r
            liquibase .. *sql
            console cache:clear
            artisan config:clear|route:clear|view:clear|event:clear
            wp cache|transient|rewrite
            drizzle-kit drop
            dotnet ef migrations remove !--force|-f
            wrangler d1 --local",
        ),
        (
            LosesData(&RESET, say::resets_database),
            "
            rails|rake .. db:drop*|db:reset*|db:purge*|db:truncate_all|db:migrate:reset|db:seed:replant
            rails|rake .. db:schema:load*|db:structure:load|db:fixtures:load
            manage.py|django-admin flush|reset_db|reset_schema
            artisan migrate:fresh|migrate:refresh|migrate:reset|db:wipe
            console|doctrine *:database:drop|*:schema:drop|d:d:d|d:s:d --force|-f
            console *:fixtures:load|d:f:l !--append
            prisma migrate reset
            prisma db push --force-reset|--accept-data-loss
            drizzle-kit push* --force
            sequelize|sequelize-cli db:drop|db:migrate:undo:all|db:seed:undo:all
            typeorm|typeorm-ts-node-commonjs|typeorm-ts-node-esm|mikro-orm schema:drop|schema:fresh|migration:fresh
            ace migration:fresh|migration:refresh|migration:reset|db:wipe|db:truncate
            mix .. ecto.drop|ecto.reset|ash.reset|ash_postgres.drop
            flyway .. clean
            liquibase .. drop-all|dropall
            mvn|mvnw .. flyway:clean|liquibase:dropall
            gradle|gradlew .. *flywayclean|dropall
            diesel|sqlx database|db reset|drop
            cargo sqlx database|db reset|drop
            sea-orm-cli migrate fresh|refresh|reset
            goose|migrate|dbmate|db-migrate .. reset|drop
            atlas schema clean
            dotnet ef database drop
            dotnet-ef database drop
            supabase db reset
            supabase stop --no-backup
            wp db reset|drop|clean|import
            wp site empty
            drush sql:drop|sql-drop|sql:sync|sql-sync|site:install|si
            yii migrate/fresh
            spark migrate:refresh
            magento setup:uninstall
            buffalo|soda .. reset|drop",
        ),
        (
            LosesData(&RESET, say::undoes_migrations),
            "
            rails|rake .. db:rollback*|db:migrate:down*|db:migrate:redo*
            rails|rake .. db:migrate version=0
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
            Migrates,
            "
            rails|rake .. db:migrate|db:seed|db:setup
            manage.py|django-admin|artisan|flyway migrate|loaddata|db:seed
            prisma migrate deploy|dev
            dbt run|build|seed --full-refresh
            dbt run|build|seed|snapshot|run-operation -t|--target
            wp search-replace
            sqlpackage .. *action:publish|*a:publish
            atlas schema|migrate apply
            knex|sequelize|sequelize-cli|mix migrate:latest|seed:run|db:migrate|ecto.migrate
            prisma db push|seed
            drizzle-kit push|migrate
            alembic|aerich upgrade
            flask db upgrade
            liquibase .. update
            mvn|mvnw .. flyway:migrate|liquibase:update
            gradle|gradlew .. *flywaymigrate
            console|doctrine-migrations *migrations:migrate|d:m:m
            console|doctrine *:schema:update --force|-f
            rails|rake|mix *purge*|*prune*|*delete*|*cleanup*|*backfill*|*anonymize*
            manage.py|django-admin|artisan *cleanup*|*backfill*|*anonymize*|key:generate
            pt-archiver|pt-online-schema-change --purge|--execute
            goose|migrate|dbmate|sql-migrate .. up
            diesel|sqlx migration|migrate run
            dotnet ef database update
            dotnet-ef database update",
        ),
        (
            Prints(Hole::Secret, say::application_secrets),
            "
            rails credentials:show|credentials:fetch|encrypted:show
            artisan config:show database*|services*|mail*|filesystems*|app|app.key
            console secrets:list -r|--reveal
            console secrets:reveal|debug:dotenv
            manage.py|django-admin diffsettings|print_settings
            dotnet user-secrets list
            wp config list
            wp config get *password|*_key|*_salt
            drush sql:connect|sql-connect",
        ),
    ],
    valued: "
        alembic -c --config -n --name -x
        mix --only --exclude --include
        rails|rake -e -f -r -C -T -D -W",
    word_options: "flyway liquibase goose migrate sql-migrate dotnet-ef",
    ..Table::EMPTY
};

/// Follows the files that define the tasks. What those depend on is not followed.
fn run_rake_tasks(call: &mut Call<'_, '_>, _: &CommandLine<'_>, tasks: &[&str]) -> Option<Outcome> {
    let names: Vec<_> = tasks.iter().filter_map(|task| task.split('[').next()?.rsplit(':').next()).collect();
    let mut files = call.folder("lib/tasks").map(|folder| call.files().children(&folder)).unwrap_or_default();
    files.extend(call.resolve("Rakefile", Follow::Links));
    for file in files {
        let text = call.files().peek(&file);
        let mut defined = text.split("task ").skip(1).filter_map(|rest| {
            rest.trim_start_matches([':', '"', '\''])
                .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                .next()
        });
        if defined.any(|name| names.contains(&name)) {
            call.run(&prefixed(&["ruby", &text_of_path(&file.real)], tasks));
        }
    }
    None
}

/// A lane's shell commands run in fastlane's folder. The lanes that it calls are not followed.
fn run_lane(call: &mut Call<'_, '_>, _: &CommandLine<'_>, words: &[&str]) -> Option<Outcome> {
    let file = call.resolve("fastlane/Fastfile", Follow::Links)?;
    let text = call.files().peek(&file);
    if words.iter().any(|lane| text.contains(&format!("lane :{lane} "))) {
        call.run_command(&call.child_in(Some("fastlane"), &prefixed(&["ruby", &file.text()], words)));
    }
    None
}

fn run_invoke_tasks(call: &mut Call<'_, '_>, _: &CommandLine<'_>, tasks: &[&str]) -> Option<Outcome> {
    call.exists("tasks.py").then(|| call.run_with(&["python", "tasks.py"], tasks))
}

/// Prisma empties the shadow database before it replays the migrations in it.
fn reset_shadow_database(call: &mut Call<'_, '_>, line: &CommandLine<'_>, _: &[&str]) -> Option<Outcome> {
    let url = line.args.likely_value("--shadow-database-url").unwrap_or_default();
    let name = url.split('?').next()?.rsplit('/').next()?;
    if !words_of(name).iter().any(|word| word.starts_with("shadow")) {
        Database::connect(call, "", url).lose(call, &RESET, say::resets_shadow_database());
    }
    None
}
