//! Programs that take a password by a short flag or by position.

use std::ops::Range;

use super::Candidate;
use super::text::{is_one_of, is_word_byte, rest, run_end, skip_blanks, slice};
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
        "machine" => &[("password", Password)],
        "IDENTIFIED" | "identified" => &[("BY", Sql)],
        "USER" | "ROLE" | "user" | "role" => &[("PASSWORD", Sql)],
        _ => return None,
    })
}

pub(super) fn detect(text: &str, words: &[Range<usize>], found: &mut Vec<Candidate>) {
    let (mut at, mut flags): (usize, Flags) = (0, &[]);
    for word in words {
        if word.start < at {
            continue;
        }
        if !flags.is_empty() && ends_command(slice(text, at..word.start)) {
            flags = &[];
        }
        at = word.end;
        let name = slice(text, word.clone());
        if let Some((start, takes)) =
            flags.iter().find_map(|&(flag, takes)| Some((value_start(text, word, flag, takes)?, takes)))
        {
            let value = Value::read(text, start, b";&|)");
            at = at.max(value.range.end);
            found.extend(password(text, &value, takes));
            // What follows belongs to the program that `sshpass` runs, whose `-p` is a port.
            if flags.len() == 1 {
                flags = &[];
            }
        } else if let Some(value) = first_argument(text, name, at) {
            found.extend(password(text, &value, Takes::Password));
        } else if let Some(next) = flags_of(name)
            && rest(text, at).starts_with(' ')
        {
            // These count only where no other program is being read.
            let is_common_word = is_one_of(name, &["user", "role", "login", "secret", "http"]);
            if !is_common_word || flags.iter().all(|&(_, takes)| takes == Takes::Sql) {
                flags = next;
            }
        }
    }
}

/// The password that `program` takes with no flag before it.
fn first_argument(text: &str, program: &str, program_end: usize) -> Option<Value> {
    let start = || Some(skip_blanks(text, program_end)).filter(|&start| start > program_end);
    match program {
        "echo" => piped_password(text, program_end),
        "ConvertTo-SecureString" => Some(Value::read(text, start()?, b";|)")).filter(|it| it.quote.is_some()),
        // Oracle's `user/password@database`.
        "sqlplus" | "sqlldr" | "expdp" | "impdp" => {
            let user_end = run_end(text, start()?, is_word_byte);
            let value =
                rest(text, user_end).starts_with('/').then(|| Value::read(text, user_end + 1, b"@"))?;
            rest(text, value.range.end).starts_with('@').then_some(value)
        }
        _ => None,
    }
}

/// The word in `echo WORD | sudo -S …`.
fn piped_password(text: &str, echo_end: usize) -> Option<Value> {
    const REACH: usize = 256;
    const READERS: &[&str] =
        &["sudo -S", "--password-stdin", "--with-token", "chpasswd", "passwd --stdin", "secret set"];
    let text = slice(text, 0..text.floor_char_boundary(echo_end + REACH));
    let start = skip_blanks(text, echo_end);
    let value = Value::read(
        text,
        if rest(text, start).starts_with("-n ") { start + "-n ".len() } else { start },
        b";&|",
    );
    let piped = rest(text, value.range.end).trim_start_matches(['"', '\'', ' ']).strip_prefix('|')?;
    let reader = piped.split(['\n', ';', '&', '|']).next()?;
    READERS.iter().any(|sign| reader.contains(sign)).then_some(value)
}

fn ends_command(gap: &str) -> bool {
    gap.contains(['\n', '|']) || gap.contains("&&")
}

/// Where the value starts, if `word` is this flag.
fn value_start(text: &str, word: &Range<usize>, flag: &str, takes: Takes) -> Option<usize> {
    if takes == Takes::Sql {
        let start =
            slice(text, word.clone()).eq_ignore_ascii_case(flag).then(|| skip_blanks(text, word.end))?;
        return rest(text, start).starts_with(['\'', '"']).then_some(start);
    }
    let flag_end = word.start + flag.len();
    let is_short = flag.len() == 2;
    match rest(text, word.start).strip_prefix(flag)?.as_bytes().first()? {
        b' ' | b'\t' => (takes != Takes::Joined).then(|| skip_blanks(text, flag_end)),
        b'=' if !is_short => Some(flag_end + 1),
        _ => is_short.then_some(flag_end),
    }
}

fn password(text: &str, value: &Value, takes: Takes) -> Option<Candidate> {
    let given = slice(text, value.range.clone());
    let password = if takes == Takes::Login { given.split_once(':')?.1 } else { given };
    (!is_reference(password) && (takes == Takes::Login || value.is_literal(text))).then(|| Candidate {
        kind: "password",
        range: value.range.end - password.len()..value.range.end,
        live: is_chosen_password(password) && !password.contains(['=', '/', '.']),
    })
}
