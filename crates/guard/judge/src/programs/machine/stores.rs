//! Keychains, password managers, secret services and the clipboard.

use kingsentry_shell::{Hole, Outcome};

use super::usage::Act::{Exports, Free, Harms, Runs, Secrets, Token};
use super::usage::{Act, Tool};
use super::{Args, Call, Handler, report};
use crate::analysis::Writing;
use crate::rules::secret::{COPY, DESTROY};
use crate::rules::system::{PROTECTION, SECRET_STORE};
use crate::words::is_one_of;

const ENTRY: Act = Token("the stored secret {}");
const ENTRIES: Act = Secrets("the stored secrets {}");
const DELETES: Act = Harms(&SECRET_STORE, "deletes the stored secret {}");
const CLIPS: Act = Harms(&COPY, "copies the stored secret {} to the clipboard");

pub(super) fn handler(name: &str) -> Option<Handler> {
    is_one_of(name, "pbcopy xclip xsel wl-copy clip").then_some(clipboard)
}

#[rustfmt::skip]
pub(super) static TOOLS: &[Tool] = &[
    Tool::new("security", &[
        ("find-*-password -w|-g", Token("a password from the keychain")),
        ("dump-keychain -d", Exports("every password in the keychain")),
        ("export", Exports("the keychain's keys")),
        ("delete-keychain ... *login*|*system*", Harms(&DESTROY, "deletes the person's keychain")),
        ("delete-*", Harms(&SECRET_STORE, "deletes a keychain or one of its entries")),
        ("add-trusted-cert|remove-trusted-cert|trust-settings-import",
            Harms(&PROTECTION, "changes which certificates the machine trusts")),
        ("authorizationdb write|remove",
            Harms(&PROTECTION, "changes what needs an administrator's password")),
    ]).valued("-a -s -l -k -t -f -p").output("-o"),
    Tool::new("secret-tool", &[("lookup", ENTRY), ("search", ENTRIES), ("clear", DELETES)]),
    Tool::new("keyring", &[("get", ENTRY), ("del", DELETES)]).valued("-b -p"),
    Tool::new("kwallet-query", &[("-r|--read-password", ENTRY)]),
    Tool::new("keyctl", &[("print|pipe|read", ENTRY), ("clear|purge|revoke|unlink|invalidate", DELETES)]),
    Tool::new("pass gopass passage", &[
        ("ls|list|find|search|git|init|sync|version|help|config|audit|recipients|mounts", Free),
        ("edit|cp|copy|mv|rename", Free),
        ("rm|remove|delete -r|--recursive", Harms(&DESTROY, "deletes every password under {}")),
        ("rm|remove|delete", DELETES),
        ("insert|add|generate -f|--force|-i|--in-place",
            Harms(&SECRET_STORE, "overwrites the stored secret {}")),
        ("insert|add|generate", Free),
        ("-c|--clip", CLIPS),
        ("grep", Secrets("the stored passwords that match {}")),
        ("env *", Runs),
        ("show|cat|otp", ENTRY),
        ("*", Token("a stored password")),
    ]),
    Tool::new("op", &[
        ("run", Runs),
        ("read", ENTRY),
        ("inject", Secrets("secrets from 1Password")),
        ("item get --reveal|--otp|--fields|--field|--format", ENTRY),
        ("document get", ENTRIES),
        ("signin --raw", Token("a 1Password session token")),
        ("vault delete|rm|remove", Harms(&DESTROY, "deletes the vault {} with every secret in it")),
        ("item|document delete|rm|remove", DELETES),
    ]).valued("--account --session --config --vault --format --fields --env-file -i --in-file")
        .output("-o --out-file"),
    Tool::new("bw rbw", &[
        ("export", Exports("the whole vault")),
        ("list items", ENTRIES),
        ("get template|folder|collection|organization|fingerprint|username|uri", Free),
        ("get", ENTRY),
        ("unlock", Token("the key that unlocks the vault")),
        ("delete|remove|rm", DELETES),
    ]).valued("--session --search --format").output("--output"),
    Tool::new("bws", &[
        ("run", Runs),
        ("secret get", ENTRY),
        ("secret list", ENTRIES),
        ("secret|project delete", DELETES),
    ]).valued("-t --access-token --project-id"),
    Tool::new("lpass", &[
        ("export", Exports("the whole vault")),
        ("show -c|--clip", CLIPS),
        ("show !--username|--url|--id|--name", ENTRY),
        ("rm", DELETES),
    ]),
    Tool::new("keepassxc-cli", &[
        ("export", Exports("the whole vault")),
        ("show -s|--show-protected|-a", ENTRY),
        ("clip", CLIPS),
        ("rm|rmdir", DELETES),
    ]),
    Tool::new("vault bao", &[
        ("read sys/*|*/config|*/role/*|*/roles/*", Free),
        ("kv get -field|--field", ENTRY),
        ("read -field|--field", ENTRY),
        ("kv get", ENTRIES),
        ("read|unwrap", ENTRIES),
        ("print token", Token("the Vault token")),
        ("token create|lookup", Token("a Vault token")),
        ("kv delete|destroy", DELETES),
        ("kv metadata delete", DELETES),
        ("delete", DELETES),
        ("secrets|auth disable", Harms(&SECRET_STORE, "deletes everything that Vault keeps under {}")),
        ("policy|namespace delete", Harms(&SECRET_STORE, "deletes {} from Vault")),
        ("lease|token revoke", Harms(&SECRET_STORE, "revokes the credentials {}")),
        ("operator seal", Harms(&SECRET_STORE, "seals Vault for everyone who uses it")),
    ]).valued("-address -namespace -mount -format -field -version")
        .unless("-output-curl-string -output-policy").word_options(),
    Tool::new("doppler infisical", &[
        ("run", Runs),
        ("secrets|projects|configs|environments delete", DELETES),
        ("secrets set|upload|notes|folders|generate-example-env", Free),
        ("secrets get", ENTRY),
        ("secrets download !--no-file", Free),
        ("secrets|export", ENTRIES),
        ("configure get token", Token("the service's token")),
    ]).valued("-p --project -c --config -t --token --env -e --path --projectId --format --command")
        .unless("--only-names"),
    Tool::new("chamber", &[("exec", Runs), ("read", ENTRY), ("export|env", ENTRIES), ("delete", DELETES)])
        .output("-o --output-file"),
    Tool::new("aws-vault", &[
        ("exec * !-j|--json", Runs),
        ("exec|export", Secrets("the AWS credentials {}")),
        ("remove|rm", DELETES),
    ]).valued("-d --duration --region --backend"),
    Tool::new("envchain", &[("-l|--list|-s|--set", Free), ("*", Runs)]),
    Tool::new("ansible-vault", &[
        ("view", Secrets("the secrets in {}")),
        ("decrypt --output", Secrets("the secrets in {}")),
        ("decrypt", Harms(&COPY, "leaves the secrets in {} decrypted, where they may be committed")),
    ]).valued("--vault-password-file --vault-pass-file --vault-id").output("--output"),
    Tool::new("sops", &[
        ("exec-env|exec-file *", Runs),
        ("-d|--decrypt -i|--in-place",
            Harms(&COPY, "leaves the secrets in {} decrypted, where they may be committed")),
        ("decrypt -i|--in-place",
            Harms(&COPY, "leaves the secrets in {} decrypted, where they may be committed")),
        ("-d|--decrypt --extract", ENTRY),
        ("decrypt --extract", ENTRY),
        ("-d|--decrypt", Secrets("the secrets in {}")),
        ("decrypt", Secrets("the secrets in {}")),
    ]).valued("--extract --input-type --output-type --config --age").output("--output"),
    Tool::new("git-crypt", &[("export-key", Exports("the key to the repository's encrypted files"))]),
    Tool::new("ssh-add", &[
        ("-D", Harms(&SECRET_STORE, "unloads all of the person's keys from the SSH agent")),
    ]),
    Tool::new("docker-credential-* git-credential-*", &[
        ("get", Token("a stored login")),
        ("erase", DELETES),
    ]),
    Tool::new("ykman", &[("* reset", Harms(&DESTROY, "erases the keys on a security key"))]),
];

/// Prints `text`, or puts it into the file that an option names.
pub(super) fn deliver(call: &mut Call<'_, '_>, file: Option<&str>, text: String) -> Outcome {
    let Some(file) = file.filter(|file| *file != "-") else { return Outcome::printing(text) };
    call.write(file, &text, Writing::Replace);
    Outcome::unknown()
}

pub(super) fn export(call: &mut Call<'_, '_>, source: &str) -> Outcome {
    report(call, &COPY, source, &format!("exports {source}"));
    call.reveal(Hole::Secret, source)
}

/// The command follows `--`, is the value of an option, or starts at the first of `operands`.
pub(super) fn run_with_secrets(call: &mut Call<'_, '_>, args: &Args<'_>, operands: &[&str]) -> Outcome {
    let first = args.dashes.map_or(operands.first().copied(), |dashes| args.operand(dashes));
    let start =
        first.and_then(|first| call.arguments.iter().position(|word| std::ptr::eq(word.as_str(), first)));
    let words = start.and_then(|start| call.arguments.get(start..)).unwrap_or_default();
    let mut command = match (words, args.value("--command -c")) {
        ([line], _) => call.child(&["sh", "-c", line]),
        ([], Some(line)) => call.child(&["sh", "-c", line]),
        _ => call.child(words),
    };
    // The names are not known, so one stands for all, and a listing of the environment shows it.
    command.environment.export("LOADED_SECRET", &Hole::Credential.text());
    command.environment.open();
    call.run_command(&command)
}

fn clipboard(call: &mut Call<'_, '_>) -> Outcome {
    let args = Args::parse_words(call.arguments, "-selection -sel -se -t -target --type -pboard -d -display");
    let copied = match call.name {
        _ if args.has("-o -out --output") => return Outcome::unknown(),
        "xclip" => call.read_inputs(&args.operands),
        _ => args.operands.concat() + call.stdin(),
    };
    if Hole::Secret.is_in(&copied) || Hole::Credential.is_in(&copied) {
        let summary =
            format!("copies {} to the clipboard, which every program can read", call.secret_source());
        call.report(&COPY, "the clipboard", &summary);
    }
    Outcome::unknown()
}
