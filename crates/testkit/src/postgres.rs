//! A throw-away PostgreSQL server on loopback.

use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::{MetadataExt as _, chown};
use std::os::unix::process::CommandExt as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use tempfile::TempDir;

/// Debian keeps each version's programs here, off `PATH`.
const DEBIAN_VERSIONS: &str = "/usr/lib/postgresql";
/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65_534;

/// It is stopped, and its files are removed, when this is dropped.
#[derive(Debug)]
pub struct Postgres {
    programs: PathBuf,
    folder: TempDir,
    user: Option<u32>,
    port: u16,
    password: String,
    options: String,
}

impl Postgres {
    /// Holds the [`url`](Self::url) of a server that tests share.
    pub const URL_VARIABLE: &str = "KING_AI_TEST_POSTGRES";
    /// Names the folder of `initdb` and `pg_ctl`, for a test that needs a server of its own.
    pub const PROGRAMS_VARIABLE: &str = "KING_AI_TEST_POSTGRES_PROGRAMS";

    /// The folder of this machine's server programs.
    pub fn installed() -> Option<PathBuf> {
        let named = env::var_os(Self::PROGRAMS_VARIABLE).map(PathBuf::from);
        let path = env::var_os("PATH").unwrap_or_default();
        let versions = fs::read_dir(DEBIAN_VERSIONS).into_iter().flatten().flatten();
        let debian = versions.map(|version| version.path().join("bin"));
        let has_server =
            |folder: &PathBuf| ["initdb", "pg_ctl"].iter().all(|program| folder.join(program).is_file());
        named.into_iter().chain(env::split_paths(&path)).chain(debian).find(has_server)
    }

    /// `options` go on the server's command line. Without any, it has PostgreSQL's default settings.
    pub fn start(programs: &Path, options: &str) -> io::Result<Self> {
        let folder = TempDir::new()?;
        let user = (folder.path().metadata()?.uid() == 0).then_some(NOBODY);
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        // Other users of the machine can reach the port.
        let mut random = [0; 16];
        io::Read::read_exact(&mut fs::File::open("/dev/urandom")?, &mut random)?;
        let password = u128::from_be_bytes(random).to_string();
        let options = format!("-h 127.0.0.1 -p {port} -k '' {options}");
        let postgres = Self { programs: programs.to_owned(), folder, user, port, password, options };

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
        postgres.run("initdb", &cluster)?;
        postgres.resume()?;
        Ok(postgres)
    }

    /// Without a database's name.
    pub fn url(&self) -> String {
        format!("postgres://test:{}@127.0.0.1:{}", self.password, self.port)
    }

    pub fn programs(&self) -> &Path {
        &self.programs
    }

    /// Of the process that the server's others are children of.
    pub fn process_id(&self) -> io::Result<u32> {
        let record = fs::read_to_string(self.folder.path().join("data/postmaster.pid"))?;
        record.lines().next().unwrap_or_default().parse().map_err(io::Error::other)
    }

    /// Ends it without a checkpoint, so that its next start has to recover.
    pub fn crash(&self) -> io::Result<()> {
        self.run("pg_ctl", &["stop", "--wait", "--mode=immediate"])
    }

    /// Starts it on the same files and port.
    pub fn resume(&self) -> io::Result<()> {
        self.run("pg_ctl", &["start", "--wait", "--timeout=300", "--log=log", "-o", &self.options])
    }

    fn run(&self, program: &str, arguments: &[&str]) -> io::Result<()> {
        let mut command = Command::new(self.programs.join(program));
        command.args(arguments).env_clear().env("LC_ALL", "C").env("PGDATA", "data");
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        let output = command.output()?;
        if output.status.success() {
            return Ok(());
        }
        let log = fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
        Err(io::Error::other(format!("{program} failed: {}{log}", String::from_utf8_lossy(&output.stderr))))
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = self.crash();
    }
}
