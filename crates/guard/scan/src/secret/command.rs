//! Programs that take a password by a short flag or by position.

use super::Candidate;
use super::text::{is_one_of, next_word, rest, skip_blanks, slice};
use super::value::{Value, is_chosen_password, is_reference};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    /// `-pSECRET` only; after a blank comes something else.
    Joined,
    /// `-p SECRET`, `-pSECRET` or `--flag=SECRET`.
    Password,
    /// `-u user:SECRET`.
    Login,
    /// A keyword in either case, then a quoted string.
    Sql,
}

type Flags = &'static [(&'static str, Takes)];

fn flags_of(program: &str) -> Option<Flags> {
    use Takes::{Joined, Login, Password, Sql};
    Some(match program {
        "mysql" | "mysqldump" | "mysqladmin" | "mysqlimport" | "mariadb" | "mariadb-dump" | "7z" | "rar"
        | "unrar" => &[("-p", Joined)],
        "sshpass" | "login" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "cqlsh" => {
            &[("-p", Password)]
        }
        "curl" => &[
            ("-u", Login),
            ("-su", Login),
            ("--user", Login),
            ("--proxy-user", Login),
            ("-b", Password),
            ("--cookie", Password),
            ("--oauth2-bearer", Password),
        ],
        "http" | "xh" => &[("--auth", Login), ("-a", Login)],
        "redis-cli" | "valkey-cli" => &[("-a", Password), ("--pass", Password), ("AUTH", Password)],
        "sqlcmd" | "zip" | "unzip" | "mosquitto_pub" | "mosquitto_sub" | "ipmitool" => &[("-P", Password)],
        "ldapsearch" | "ldapadd" | "ldapmodify" | "add-generic-password" => &[("-w", Password)],
        "openssl" => &[("-k", Password), ("-pass", Password), ("-passin", Password), ("-passout", Password)],
        "secret" => &[("--body", Password), ("-b", Password), ("--value", Password)],
        "IDENTIFIED" | "identified" => &[("BY", Sql)],
        "USER" | "ROLE" | "user" | "role" => &[("PASSWORD", Sql)],
        _ => return None,
    })
}

pub(super) fn detect(text: &str, found: &mut Vec<Candidate>) {
    let (mut at, mut flags): (usize, Flags) = (0, &[]);
    while let Some(word) = next_word(text, at) {
        let gap = slice(text, at..word.start);
        if !flags.is_empty() && (gap.contains(['\n', '|']) || gap.contains("&&")) {
            flags = &[];
        }
        at = word.end;
        let name = slice(text, word.clone());
        let value = flags.iter().find_map(|&(flag, takes)| {
            let flag_end = word.start + flag.len();
            if takes == Takes::Sql {
                let value = name
                    .eq_ignore_ascii_case(flag)
                    .then(|| Value::read(text, skip_blanks(text, at), b";"))?;
                return value.quote.map(|_| (value, takes));
            }
            let is_short = flag.len() == 2 && flag.starts_with('-');
            let start = match rest(text, word.start).strip_prefix(flag)?.as_bytes().first()? {
                b' ' | b'\t' if takes == Takes::Joined => return None,
                b' ' | b'\t' => skip_blanks(text, flag_end),
                b'=' if !is_short => flag_end + 1,
                _ if is_short => flag_end,
                _ => return None,
            };
            Some((Value::read(text, start, b";&|)"), takes))
        });
        if let Some((value, takes)) = value {
            at = at.max(value.range.end);
            found.extend(password(text, &value, takes));
            // What follows belongs to the program that `sshpass` runs, whose `-p` is a port.
            if flags.len() == 1 {
                flags = &[];
            }
        } else if let Some(next) = flags_of(name).filter(|_| rest(text, at).starts_with(' ')) {
            // These are programs or verbs only where no other program is being read.
            if flags.iter().all(|&(_, takes)| takes == Takes::Sql)
                || !is_one_of(name, &["user", "role", "login", "secret", "http"])
            {
                flags = next;
            }
        }
    }
}

fn password(text: &str, value: &Value, takes: Takes) -> Option<Candidate> {
    let given = slice(text, value.range.clone());
    let password = if takes == Takes::Login { given.split_once(':')?.1 } else { given };
    (value.is_literal(text) || takes == Takes::Login).then_some(())?;
    (!is_reference(password)).then(|| Candidate {
        kind: "password",
        range: value.range.end - password.len()..value.range.end,
        live: is_chosen_password(password) && !password.contains(['=', '/', '.']),
    })
}
