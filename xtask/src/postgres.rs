//! A throw-away PostgreSQL for the tests: the machine's own programs, or else conda-forge's.

use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::{MetadataExt as _, chown};
use std::os::unix::process::CommandExt as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::install::from_conda_forge;
use crate::run::Run;

/// Tells the tests where the server is.
pub(crate) const VARIABLE: &str = "KING_AI_TEST_POSTGRES";

/// Debian keeps each version's programs here, off `PATH`.
const DEBIAN_VERSIONS: &str = "/usr/lib/postgresql";
/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65_534;

/// It is stopped, and its files are removed, when this is dropped.
pub(crate) struct Postgres {
    programs: PathBuf,
    folder: TempDir,
    user: Option<u32>,
    port: u16,
    password: String,
}

impl Postgres {
    pub(crate) fn start() -> Result<Self> {
        let programs = match installed() {
            Some(programs) => programs,
            None => from_conda_forge("postgresql=17")
                .context("it needs initdb on PATH, or micromamba to get it")?
                .join("bin"),
        };
        let folder = TempDir::new()?;
        let user = (folder.path().metadata()?.uid() == 0).then_some(NOBODY);
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        // Other users of the machine can reach the port.
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(anyhow::Error::msg)?;
        let postgres =
            Self { programs, folder, user, port, password: u128::from_be_bytes(random).to_string() };

        let password_file = postgres.folder.path().join("password");
        fs::write(&password_file, &postgres.password)?;
        for path in [postgres.folder.path(), &password_file] {
            chown(path, user, user)?;
        }
        let cluster = [
            "--username=test",
            "--pwfile=password",
            "--auth=password",
            "--encoding=UTF8",
            "--no-locale",
            "--no-sync",
        ];
        postgres.command("initdb").args(cluster).read()?;
        let settings = format!("-h 127.0.0.1 -p {port} -k '' -F -N 400");
        let started =
            postgres.command("pg_ctl").args(["start", "--wait", "--log=log", "-o", &settings]).read();
        started
            .with_context(|| fs::read_to_string(postgres.folder.path().join("log")).unwrap_or_default())?;
        Ok(postgres)
    }

    /// Without a database's name.
    pub(crate) fn url(&self) -> String {
        format!("postgres://test:{}@127.0.0.1:{}", self.password, self.port)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command.env_clear().env("LC_ALL", "C").env("PGDATA", "data");
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.command("pg_ctl").args(["stop", "--wait", "--mode=immediate"]).works();
    }
}

/// Runs a command, such as one crate's tests, beside a PostgreSQL of its own.
pub(crate) fn beside(command: &[String]) -> Result<()> {
    let (program, arguments) = command.split_first().context("no command was given")?;
    let postgres = Postgres::start()?;
    Command::new(program).args(arguments).env(VARIABLE, postgres.url()).run()
}

fn installed() -> Option<PathBuf> {
    let debian = fs::read_dir(DEBIAN_VERSIONS)
        .into_iter()
        .flatten()
        .flatten()
        .map(|version| version.path().join("bin"));
    let has_server =
        |folder: &Path| ["initdb", "pg_ctl"].iter().all(|program| folder.join(program).is_file());
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).chain(debian).find(|folder| has_server(folder))
}
