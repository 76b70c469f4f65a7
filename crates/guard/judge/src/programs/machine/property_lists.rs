//! The programs with which macOS reads and edits property lists. They take JSON files too.

use kingsentry_shell::{Hole, Outcome};

use super::{Args, Call, Handler, deliver};
use crate::analysis::Writing;

const PLUTIL_VALUED: &str = "
    -convert -create -insert -replace -remove -extract -type -expect -o -e
    -bool -integer -float -string -date -data -xml -json";

pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "plutil" => plutil,
        "plistbuddy" => plist_buddy,
        _ => return None,
    })
}

/// Without `-o`, the result is written over the input, even that of `-extract`.
fn plutil(call: &mut Call<'_, '_>) -> Outcome {
    let args = Args::parse_words(call.arguments, PLUTIL_VALUED);
    // After the key that `-extract` takes comes a format.
    let files = args.operands_from(usize::from(args.has("-extract")));
    let how = match args.operand(0) {
        Some("raw") if args.has("-extract") => None,
        _ if args.has("-extract -create") => Some(Writing::Replace),
        _ if args.has("-convert -insert -replace -remove") => Some(Writing::Edit),
        _ if args.has("-p") => None,
        _ => return Outcome::unknown(),
    };
    let Some(how) = how.filter(|_| !args.has("-o -e") && files != ["-"]) else {
        let text = Hole::derived_from(&call.read_inputs(files));
        return deliver(call, args.value("-o"), text);
    };
    for file in files {
        call.write(file, &Hole::Unknown.text(), how);
    }
    Outcome::unknown()
}

fn plist_buddy(call: &mut Call<'_, '_>) -> Outcome {
    let args = call.args("-c");
    let Some(file) = args.operand(0) else { return Outcome::unknown() };
    let mut output = Hole::Unknown.text();
    for command in args.values("-c").chain(call.stdin().lines()) {
        match command.split_whitespace().next().unwrap_or_default().to_ascii_lowercase().as_str() {
            "print" => output += &Hole::derived_from(&call.read(file)),
            "clear" => call.write(file, &Hole::Unknown.text(), Writing::Replace),
            "" | "help" | "exit" | "save" | "revert" => {}
            _ => call.write(file, &Hole::Unknown.text(), Writing::Edit),
        }
    }
    Outcome::printing(output)
}
