//! Project chores, run as `cargo xtask`.

mod bench;
mod dist;
mod generate;
mod install;
mod postgres;
mod run;
mod suite;
mod test;
mod train;
mod web;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// Project chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Set up what is missing, then check format, lints and generated files, and run all tests.
    Test,
    /// Only install the pinned coding CLIs and the pages' tools, so that `cargo test` finds them.
    Install,
    /// Time the hook beside `cat`, and fail if it misses a target.
    Bench(bench::Options),
    /// Run a command, such as `cargo test -p kingsentry-server`, beside a throw-away PostgreSQL.
    Postgres {
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<String>,
    },
    /// Make the release archive and the packages for npm, Python and Debian, in `target/dist`.
    Dist {
        /// Build nothing, and pack the programs in this folder for the systems that they run on.
        #[arg(long, value_name = "FOLDER")]
        from: Option<PathBuf>,
    },
    /// Write the files that are made from the code.
    Generate {
        /// Write nothing, and fail if a file is out of date.
        #[arg(long)]
        check: bool,
    },
    /// Train the classifier of hostile wording on the cases in `xtask/training`.
    Train {
        /// Write nothing, and fail if the weights are not what the cases give.
        #[arg(long)]
        check: bool,
    },
}

fn main() -> ExitCode {
    let outcome = match Chore::parse() {
        Chore::Test => test::everything(),
        Chore::Install => install::every_cli().and_then(|()| web::install_packages()),
        Chore::Bench(options) => bench::run(&options),
        Chore::Postgres { command } => postgres::beside(&command),
        Chore::Train { check } => {
            if check {
                train::check()
            } else {
                train::write()
            }
        }
        Chore::Dist { from } => dist::release(from.as_deref()),
        Chore::Generate { check } => run::build_programs("dev")
            .and_then(|programs| if check { generate::check(&programs) } else { generate::write(&programs) }),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
