//! Keychains, password managers, secret services and the clipboard.

use kingsentry_messages::{Message, machine as say, secret};
use kingsentry_shell::{Hole, Outcome};

use super::{Args, Call, CommandLine, Handler, report};
use crate::analysis::Writing;
use crate::programs::table::Effect::{Changes, Code, Exports, Harmless, Prints, PrintsNamed};
use crate::programs::table::Table;
use crate::rules::secret::{COPY, DESTROY};
use crate::rules::system::SECRET_STORE;
use crate::target;
use crate::words::is_one_of;

pub(super) fn handler(name: &str) -> Option<Handler> {
    is_one_of(name, "pbcopy xclip xsel wl-copy clip").then_some(clipboard)
}

pub(super) static TABLE: Table = Table {
    entries: &[
        (
            Code(run_with_secrets),
            "
            op|bws|doppler|infisical run
            pass|gopass|passage env *
            chamber exec
            aws-vault exec * !-j|--json
            envchain * !-l|--list|-s|--set
            sops exec-env|exec-file *",
        ),
        (
            Harmless,
            "
            pass|gopass|passage ls|list|find|search|git|init|sync|version|config|audit|recipients|mounts
            pass|gopass|passage edit|cp|copy|mv|rename
            pass|gopass|passage insert|add|generate !-f|--force|-i|--in-place
            bw|rbw get template|folder|collection|organization|fingerprint|username|uri
            vault|bao read sys/*|*/config|*/role/*|*/roles/*
            vault|bao -output-curl-string|-output-policy
            doppler|infisical --only-names
            doppler|infisical secrets set|upload|notes|folders|generate-example-env
            doppler secrets download !--no-file",
        ),
        (Changes(&DESTROY, say::deletes_keychain), "security delete-keychain .. *login*|*system*"),
        (
            Changes(&DESTROY, say::deletes_many_secrets),
            "
            pass|gopass|passage rm|remove|delete -r|--recursive
            op vault delete|rm|remove",
        ),
        (Changes(&DESTROY, say::erases_security_key), "ykman * reset"),
        (
            Changes(&SECRET_STORE, say::deletes_secret),
            "
            security delete-*
            secret-tool clear
            keyring del
            keyctl clear|purge|revoke|unlink|invalidate
            pass|gopass|passage|bw|rbw rm|remove|delete
            op item|document delete|rm|remove
            bws secret|project delete
            lpass|keepassxc-cli rm|rmdir
            vault|bao kv delete|destroy
            vault|bao kv metadata delete
            vault|bao|chamber delete
            doppler|infisical secrets|projects|configs|environments delete
            aws-vault remove|rm
            docker-credential-*|git-credential-* erase",
        ),
        (
            Changes(&SECRET_STORE, say::overwrites_secret),
            "
            pass|gopass|passage insert|add|generate -f|--force|-i|--in-place
            vault|bao operator raft snapshot restore",
        ),
        (
            Changes(&SECRET_STORE, say::deletes_from_vault),
            "
            vault|bao secrets|auth disable
            vault|bao policy|namespace delete",
        ),
        (Changes(&SECRET_STORE, say::revokes_credentials), "vault|bao lease|token revoke"),
        (Changes(&SECRET_STORE, say::seals_vault), "vault|bao operator seal"),
        (Changes(&SECRET_STORE, say::unloads_ssh_keys), "ssh-add -D"),
        (
            Changes(&COPY, say::clips_stored_secret),
            "
            pass|gopass|passage -c|--clip
            lpass show -c|--clip
            keepassxc-cli clip",
        ),
        (
            Changes(&COPY, say::leaves_decrypted),
            "
            ansible-vault decrypt !--output
            sops decrypt -i|--in-place
            sops -d|--decrypt -i|--in-place",
        ),
        (Exports(say::keychain_passwords), "security dump-keychain -d"),
        (Exports(say::keychain_keys), "security export"),
        (Exports(say::whole_vault), "bw|rbw|lpass|keepassxc-cli export"),
        (Exports(say::repository_key), "git-crypt export-key"),
        (
            PrintsNamed(Hole::Credential, say::stored_secret),
            "
            secret-tool lookup
            keyring|bw|rbw get
            kwallet-query -r|--read-password
            keyctl print|pipe|read
            pass|gopass|passage show|cat|otp
            op|chamber read
            op item get --reveal|--otp|--fields|--field|--format
            bws secret get
            lpass show !--username|--url|--id|--name
            keepassxc-cli show -s|--show-protected|-a
            vault|bao kv get -field|--field
            vault|bao read -field|--field
            doppler|infisical secrets get
            sops decrypt --extract
            sops -d|--decrypt --extract",
        ),
        (
            PrintsNamed(Hole::Secret, say::stored_secrets),
            "
            secret-tool search
            op document get
            bw|rbw list items
            bws secret list
            vault|bao kv get
            vault|bao read|unwrap
            doppler|infisical secrets|export
            chamber export|env",
        ),
        (PrintsNamed(Hole::Secret, say::matching_passwords), "pass|gopass|passage grep"),
        (
            PrintsNamed(Hole::Secret, say::aws_credentials),
            "
            aws-vault export
            aws-vault exec -j|--json",
        ),
        (
            PrintsNamed(Hole::Secret, secret::in_file),
            "
            ansible-vault view
            ansible-vault decrypt --output
            sops decrypt
            sops -d|--decrypt",
        ),
        (Prints(Hole::Secret, say::one_password_secrets), "op inject"),
        (Prints(Hole::Credential, say::one_password_token), "op signin --raw"),
        (Prints(Hole::Credential, say::keychain_password), "security find-*-password -w|-g"),
        (Prints(Hole::Credential, say::stored_password), "pass|gopass|passage *"),
        (Prints(Hole::Credential, say::vault_key), "bw|rbw unlock"),
        (Prints(Hole::Credential, say::own_vault_token), "vault|bao print token"),
        (Prints(Hole::Credential, say::vault_token), "vault|bao token create|lookup"),
        (Prints(Hole::Credential, say::service_token), "doppler|infisical configure get token"),
        (Prints(Hole::Credential, say::stored_login), "docker-credential-*|git-credential-* get"),
    ],
    valued: "
        security -a -s -l -k -t -f -p
        keyring -b -p
        op --account --session --config --vault --format --fields --env-file -i --in-file
        bw|rbw --session --search --format
        bws -t --access-token --project-id
        vault|bao -address -namespace -mount -format -field -version
        doppler|infisical -p --project -c --config -t --token --env -e --path --projectId --format --command
        aws-vault -d --duration --region --backend
        ansible-vault --vault-password-file --vault-pass-file --vault-id
        sops --extract --input-type --output-type --config --age",
    output: "
        security -o
        op -o --out-file
        chamber -o --output-file
        bw|rbw|ansible-vault|sops --output",
    word_options: "vault bao",
    ..Table::EMPTY
};

/// Prints `text`, or puts it into the file that an option names.
pub(in crate::programs) fn deliver(call: &mut Call<'_, '_>, file: Option<&str>, text: String) -> Outcome {
    let Some(file) = file.filter(|file| *file != "-") else { return Outcome::printing(text) };
    call.write(file, &text, Writing::Replace);
    Outcome::unknown()
}

pub(in crate::programs) fn export(call: &mut Call<'_, '_>, source: Message) -> Outcome {
    report(call, &COPY, &target::of_output(&source), say::exports(source.clone()));
    call.reveal(Hole::Secret, source)
}

/// The command follows `--`, is the value of an option, or starts at the first of `operands`.
pub(in crate::programs) fn run_with_secrets(
    call: &mut Call<'_, '_>,
    line: &CommandLine<'_>,
    operands: &[&str],
) -> Option<Outcome> {
    let args = &line.args;
    let first = args.dashes.map_or(operands.first().copied(), |dashes| args.operand(dashes));
    let start =
        first.and_then(|first| call.arguments.iter().position(|word| std::ptr::eq(word.as_str(), first)));
    let words = start.and_then(|start| call.arguments.get(start..)).unwrap_or_default();
    let mut command = match (words, args.value("--command -c")) {
        ([text], _) => call.child(&["sh", "-c", text]),
        ([], text) => call.child(&["sh", "-c", text?]),
        _ => call.child(words),
    };
    // The names are not known, so one stands for all, and a listing of the environment shows it.
    command.environment.export("LOADED_SECRET", &Hole::Credential.text());
    command.environment.open();
    Some(call.run_command(&command))
}

fn clipboard(call: &mut Call<'_, '_>) -> Outcome {
    let args = Args::parse_words(call.arguments, "-selection -sel -se -t -target --type -pboard -d -display");
    let copied = match call.name {
        _ if args.has("-o -out --output") => return Outcome::unknown(),
        "xclip" => call.read_inputs(&args.operands),
        _ => args.operands.concat() + call.stdin(),
    };
    if Hole::Secret.is_in(&copied) || Hole::Credential.is_in(&copied) {
        let harm = say::copies_to_clipboard(call.secret_source());
        call.report(&COPY, target::CLIPBOARD, harm);
    }
    Outcome::unknown()
}
