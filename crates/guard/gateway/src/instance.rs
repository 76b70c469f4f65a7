//! How local commands find the gateway of a state folder, and its token.
//!
//! The guard keeps agents from reading any file of its own that has `token` in its name.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write as _};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process;

use kingsentry_files::{json, lock, private};
use kingsentry_journal::Version;
use kingsentry_pipeline::Home;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

const TOKEN_FILE: &str = "auth-token";
const RUNNING_FILE: &str = "gateway-token.json";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A gateway that is running.
#[derive(Clone, Serialize, Deserialize)]
pub struct Running {
    version: Version,
    pub pid: NonZeroU32,
    /// Where a program on this machine reaches it.
    pub address: SocketAddr,
    pub token: String,
}

/// The right to be the state folder's one gateway.
pub(crate) struct InstanceLock {
    _lock: File,
}

/// While this lives, the gateway can be found.
pub(crate) struct RunningFile {
    file: PathBuf,
    _lock: File,
}

impl Running {
    /// Goes by a lock that only the living process holds, so a process id is never a stale one.
    pub fn find(home: &Home) -> Option<Self> {
        let file = File::open(home.state().join(RUNNING_FILE)).ok().filter(lock::is_held)?;
        serde_json::from_str(&io::read_to_string(file).ok()?).ok()
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn login_link(&self) -> String {
        self.url() + &login_path(&self.token)
    }

    pub(crate) fn here(mut address: SocketAddr, token: String) -> io::Result<Self> {
        if address.ip().is_unspecified() {
            address.set_ip(IpAddr::V4(Ipv4Addr::LOCALHOST));
        }
        let pid = NonZeroU32::new(process::id()).ok_or(ErrorKind::InvalidData)?;
        Ok(Self { version: Version, pid, address, token })
    }

    pub(crate) fn announce(&self, home: &Home) -> io::Result<RunningFile> {
        let file = home.state().join(RUNNING_FILE);
        json::save_unsynced(&file, self)?;
        Ok(RunningFile { _lock: lock::acquire(&file)?, file })
    }
}

impl InstanceLock {
    pub(crate) fn take(home: &Home) -> io::Result<Self> {
        home.create()?;
        private::secure_folder(&home.journal().folder())?;
        Ok(Self { _lock: lock::acquire(&home.state().join("gateway.lock"))? })
    }
}

impl Drop for RunningFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.file);
    }
}

/// The token that was made the first time.
pub(crate) fn lasting_token(home: &Home, _only_gateway: &InstanceLock) -> io::Result<String> {
    let file = home.state().join(TOKEN_FILE);
    match fs::read_to_string(&file) {
        Ok(token) if !token.trim().is_empty() => Ok(token.trim().to_owned()),
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => {
            let token = new_secret()?;
            writeln!(private::options().write(true).create(true).truncate(true).open(file)?, "{token}")?;
            Ok(token)
        }
    }
}

pub(crate) fn new_secret() -> io::Result<String> {
    let mut secret = String::new();
    for byte in private::random::<24>()? {
        let _ = write!(secret, "{byte:02x}");
    }
    Ok(secret)
}

pub(crate) fn login_path(token: &str) -> String {
    format!("/ui?token={}", utf8_percent_encode(token, ESCAPED))
}
