//! Programs that talk to other machines.

mod http;
mod sockets;
mod ssh;
mod sync;

use super::Handler;

pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "curl" | "curlie" => http::curl,
        "wget" | "wget2" | "aria2c" | "axel" => http::wget,
        "http" | "https" | "xh" | "xhs" => http::httpie,
        "nc" | "ncat" | "netcat" | "telnet" | "socat" | "websocat" => sockets::netcat,
        "dig" | "nslookup" | "host" | "ping" | "drill" | "traceroute" | "whois" => sockets::look_up,
        "mail" | "mailx" | "sendmail" | "mutt" | "msmtp" | "swaks" => sockets::mail,
        "croc" | "wormhole" | "ffsend" | "pastebinit" | "gist" | "ftp" | "lftp" | "tftp" | "sftp" => {
            sockets::share
        }
        "ssh" | "mosh" | "autossh" => ssh::ssh,
        "scp" => sync::scp,
        "rsync" => sync::rsync,
        _ => return None,
    })
}
