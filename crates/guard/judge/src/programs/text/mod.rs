//! Programs that only read: what they print, and whether a secret survives in it.

mod awk;
mod environment;
mod filters;
mod names;
mod search;
mod sed;

pub(super) use environment::{CONTAINER_VARIABLES, print_environment, unseen_variables};
use kingsentry_shell::{Outcome, printed_by};

use super::Handler;
use crate::words::is_one_of;

/// Longer input is not filtered line by line, unless it holds a secret.
const MAX_FILTERED_BYTES: usize = 16 << 10;

/// These show nothing of what files hold, and change nothing that matters.
const INERT: &str = "
    wc stat file du df test [ true false : sleep wait cal uname id whoami groups hostid uptime nproc free
    tree eza exa lsd cksum sum md5 md5sum shasum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum b3sum
    cmp rmdir sync tty stty tput clear locale getconf ulimit umask alias unalias hash jobs man info
    tldr help apropos whatis whereis shellcheck cloc tokei expr bc top pwd cd getfacl lsattr namei";

/// These print what they are given, more or less changed.
const PRINTERS: &str = "
    nl tac less more most bat batcat strings od hexdump hd column fold fmt paste join comm pr expand unexpand
    iconv dos2unix unix2dos envsubst base32 basenc uuencode zcat bzcat xzcat zstdcat zless pv diff sdiff
    colordiff delta difft xmllint xq view pygmentize glow shuf look";

pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "cat" => filters::cat,
        "head" | "tail" => filters::head,
        "sort" | "uniq" => filters::sort,
        "cut" => filters::cut,
        "split" => filters::split,
        "tr" => filters::tr,
        "rev" | "base64" | "xxd" => filters::recode,
        "jq" | "yq" | "gojq" | "jaq" | "dasel" => filters::jq,
        "grep" | "egrep" | "fgrep" | "zgrep" | "rg" | "ag" | "ack" => search::grep,
        "sed" => sed::sed,
        "sd" => sed::sd,
        "awk" | "mawk" | "nawk" => awk::awk,
        "printenv" => environment::printenv,
        "ls" => names::ls,
        "basename" | "dirname" | "realpath" | "readlink" => names::path_part,
        "which" | "command" | "type" => names::which,
        "echo" | "printf" => {
            |call| Outcome::likely(printed_by(call.name, call.arguments).unwrap_or_default())
        }
        "yes" => |call| Outcome::likely(call.arguments.first().map_or("y", String::as_str).to_owned() + "\n"),
        _ if is_one_of(name, PRINTERS) => filters::print_changed,
        _ if is_one_of(name, INERT) => |_| Outcome::unknown(),
        _ => return None,
    })
}
