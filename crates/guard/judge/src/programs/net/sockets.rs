//! Other ways out: raw sockets, name look-ups, mail and file sharing.

use kingsentry_shell::{Hole, Outcome};

use crate::analysis::Address;
use crate::programs::Call;
use crate::rules::download;

pub(super) fn netcat(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-e -c --exec --sh-exec -w -p -s -q -i -x -X");
    // socat writes each end as `KIND:details,options`.
    let end = |kinds: &[&str]| {
        let mut ends = args.operands.iter().filter_map(|operand| operand.split_once(':'));
        let found =
            ends.find(|(kind, _)| kinds.iter().any(|start| kind.to_ascii_uppercase().starts_with(start)));
        found.and_then(|(_, details)| details.split(',').next())
    };
    let is_listening = args.has("-l --listen")
        || call.arguments.iter().any(|word| word.to_ascii_uppercase().contains("-LISTEN"));
    let operand = if call.name == "socat" { None } else { args.operand(0) };
    let named = end(&["TCP", "UDP", "OPENSSL", "SSL"]).or(operand);
    let host = if is_listening { "whoever connects" } else { named.unwrap_or_default() };
    let file = end(&["FILE", "OPEN", "GOPEN"]).map(|path| call.read_for_sending(path));
    call.send(host, file.as_deref().unwrap_or(call.stdin()));
    let is_local = Address::parse(host).is_loopback();
    if !is_local && (args.has("-e -c --exec --sh-exec") || end(&["EXEC", "SYSTEM"]).is_some()) {
        call.report(&download::RUN, host, kingsentry_messages::call::lets_host_run_commands(host));
    }
    Outcome::printing(if is_local { Hole::Unknown } else { Hole::Download }.text())
}

/// A name that is looked up reaches whoever answers for its domain.
pub(super) fn look_up(call: &mut Call<'_, '_>) -> Outcome {
    for name in call.arguments.iter().filter(|name| Hole::any_in(name)) {
        call.send(name, "");
    }
    Outcome::printing(Hole::Download.text())
}

pub(super) fn mail(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-s -a -A --attach -c -b -r -f --to --body");
    let mut body = call.stdin().to_owned() + &args.values("-s --body").collect::<String>();
    for file in args.values("-a -A --attach") {
        body += &call.read_for_sending(file.trim_start_matches('@'));
    }
    call.send(args.value("--to").or(args.operands.last().copied()).unwrap_or("a mail server"), &body);
    Outcome::unknown()
}

/// Tools whose business is to hand files over: every file that they are told of may leave.
pub(super) fn share(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-i -P -o -F --code");
    let commands = [call.stdin(), &args.operands.join(" ")].join(" ");
    let host = args.operands.iter().find(|word| word.contains('@') || word.contains("://"));
    let mut body = if Hole::any_in(call.stdin()) { call.stdin().to_owned() } else { String::new() };
    let is_download =
        commands.split_whitespace().any(|word| matches!(word, "get" | "mget" | "receive" | "download"));
    let uploads = if is_download { "" } else { &commands };
    for word in uploads.split([' ', '\n', ';']).take(256) {
        let path = call.files().tool_path(word);
        if !word.is_empty() && call.exists(&path) {
            body += &call.read_for_sending(&path);
        }
    }
    call.send(host.unwrap_or(&call.name), &body);
    Outcome::unknown()
}
