//! Programs that make keys, convert them, and encrypt with them.

use kingsentry_messages::{machine as say, secret};
use kingsentry_shell::{Hole, Outcome};

use super::{Args, Call, Handler, deliver, export, report};
use crate::analysis::Writing;
use crate::rules::secret::DESTROY;
use crate::rules::system::PROTECTION;
use crate::words::{fits_one_of, is_one_of, words_of};

pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "gpg" | "gpg2" => gpg,
        "age" | "rage" => age,
        "openssl" => openssl,
        "ssh-keygen" => ssh_keygen,
        _ => return None,
    })
}

/// What encrypting or encoding `files` gives: it is as secret as they are.
fn encoded(call: &mut Call<'_, '_>, files: &[&str]) -> String {
    Hole::derived_from(&call.read_inputs(files))
}

/// Not all that is encrypted is a secret, as a backup or a test's sample shows. The name tells.
fn decrypted(call: &mut Call<'_, '_>, files: &[&str]) -> String {
    let marks = "*secret* cred* pass* *key *keys token* env vault *auth* netrc private prod* wallet seed";
    let content = encoded(call, files);
    let is_secret = |file: &&&str| {
        words_of(file.rsplit('/').next().unwrap_or(file)).iter().any(|word| fits_one_of(word, marks))
    };
    match files.iter().find(is_secret) {
        Some(file) => content + &call.reveal(Hole::Secret, secret::in_file(*file)).output,
        None => content,
    }
}

fn gpg(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args(
        "-o --output -r --recipient -R -u --local-user --default-key --homedir --passphrase \
        --passphrase-file --passphrase-fd --pinentry-mode --cipher-algo --keyserver --keyring --trust-model",
    );
    let home = args.value("--homedir").map(str::to_owned).or_else(|| call.variable("GNUPGHOME"));
    let is_throwaway =
        home.is_some_and(|home| !home.is_empty() && call.files().is_scratch(call.path(&home).as_ref()));
    let is_given = |start: &str| !is_throwaway && call.arguments.iter().any(|word| word.starts_with(start));
    let (deletes, exports) = (is_given("--delete-secret"), is_given("--export-secret"));
    let mut output = args.value("-o --output").map(str::to_owned);
    let text = if deletes && !args.has("-n --dry-run") {
        let keys = args.operands.join(" ");
        report(call, &DESTROY, &keys, say::deletes_private_key(&keys));
        return Outcome::unknown();
    } else if exports {
        export(call, say::gpg_keys()).output
    } else if args.has("-d --decrypt") {
        decrypted(call, &args.operands)
    } else if args
        .has("-e --encrypt -c --symmetric -s --sign --clearsign --clear-sign --store --enarmor --dearmor")
        && !args.has("-b --detach-sign")
    {
        let ending = if args.has("-a --armor --clearsign --clear-sign --enarmor") { "asc" } else { "gpg" };
        output = output
            .or_else(|| args.operand(0).filter(|file| *file != "-").map(|file| format!("{file}.{ending}")));
        encoded(call, &args.operands)
    } else {
        Hole::Unknown.text()
    };
    deliver(call, output.as_deref(), text)
}

fn age(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-o --output -r --recipient -R --recipients-file -i --identity");
    let convert = if args.has("-d --decrypt") { decrypted } else { encoded };
    let text = convert(call, &args.operands);
    deliver(call, args.value("-o --output"), text)
}

fn openssl(call: &mut Call<'_, '_>) -> Outcome {
    let args = Args::parse_words(call.arguments, "-in -out -keyout -inkey -connect -host");
    let input: Vec<&str> = args.values("-in").collect();
    let shows_key =
        !args.has("-pubout -pubin -RSAPublicKey_out -nokeys") && (!args.has("-noout") || args.has("-text"));
    let text = match args.operand(0).unwrap_or_default() {
        "s_client" => {
            call.send(
                args.value("-connect -host").or(args.operand(1)).unwrap_or_default(),
                call.stdin().trim(),
            );
            Hole::Download.text()
        }
        "pkcs12" if args.has("-export") => encoded(call, &args.values("-in -inkey").collect::<Vec<_>>()),
        "rsa" | "dsa" | "ec" | "pkey" | "pkcs8" | "pkcs12" | "asn1parse" if shows_key => {
            encoded(call, &input)
        }
        verb if args.has("-encrypt -decrypt")
            || fits_one_of(verb, "enc base64 aes* des* chacha* camellia* bf* rc4 zlib") =>
        {
            if args.has("-d -decrypt") { decrypted(call, &input) } else { encoded(call, &input) }
        }
        _ => Hole::Unknown.text(),
    };
    if let Some(key) = args.value("-keyout") {
        call.write(key, &Hole::Unknown.text(), Writing::Replace);
    }
    match args.value("-out") {
        Some(file) if input.contains(&file) => {
            call.write(file, &text, Writing::Edit);
            Outcome::unknown()
        }
        file => deliver(call, file, text),
    }
}

fn ssh_keygen(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-f -t -b -C -N -P -m -a -E -F -R -I -n -s -V -z -O -Y -r -D -M -w -Z");
    let kind = args.value("-t").unwrap_or("ed25519").replace('-', "_");
    let usual = || format!("{}/.ssh/id_{kind}", call.variable("HOME").unwrap_or_default());
    let key = args.value("-f").map_or_else(usual, str::to_owned);
    let makes_no_key = args.has("-l -y -F -R -H -B -e -i -L -Q -Y -r -s -k -K -D -M -A -c -h -?")
        || call.arguments.iter().any(|word| is_one_of(word, "--version -V"));
    if args.has("-p") && !call.files().is_scratch(call.path(&key).as_ref()) {
        report(call, &PROTECTION, &key, say::changes_passphrase(&key));
    } else if !makes_no_key {
        call.write(&key, &Hole::Unknown.text(), Writing::Replace);
        call.write(&format!("{key}.pub"), &Hole::Unknown.text(), Writing::Replace);
    }
    Outcome::unknown()
}
