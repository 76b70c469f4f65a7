use kingsentry_shell::{Hole, Outcome};

use crate::analysis::{Address, Site};
use crate::programs::{Args, Call};

const VALUED: &str = "-b -B -c -D -E -e -F -I -i -J -L -l -m -M -O -o -p -Q -R -S -W -w";

pub(super) fn ssh(call: &mut Call<'_, '_>) -> Outcome {
    let (_, rest) = Args::leading(call.arguments, VALUED);
    let Some((destination, rest)) = rest.split_first() else { return Outcome::unknown() };
    let text = Args::leading(rest, VALUED).1.join(" ");
    let host = Address::parse(destination).host;
    let carried = [call.stdin(), &text].concat();
    if Hole::any_in(&carried) {
        // A token that is set for a remote command is there to be used.
        call.send(destination, &carried.replace(Hole::Credential.as_char(), ""));
    }
    let words = if text.is_empty() { vec!["sh"] } else { vec!["sh", "-c", &text] };
    if Address::parse(destination).is_loopback() {
        let home = crate::bytes::text_of_path(call.files().home()).into_owned();
        return call.run_command(&call.child_in(Some(&home), &words));
    }
    call.run_at(Site::Remote { name: host }, None, &[], &words)
}
