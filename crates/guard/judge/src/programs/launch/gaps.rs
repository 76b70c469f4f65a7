//! Tells the judge what was not read of a program or a task file.

use kingsentry_messages::{call as say_of_call, script as say};
use kingsentry_script::{Cause, Gap};
use kingsentry_shell::MAX_SOURCE_BYTES;

use crate::programs::Call;
use crate::{Fact, Unread};

pub(super) fn report(call: &mut Call<'_, '_>, gaps: &[Gap]) {
    for Gap { cause, file, line } in gaps {
        let cause = match cause {
            Cause::Import(name) => {
                call.unfollowed(name);
                continue;
            }
            Cause::Computed | Cause::Repetition | Cause::Alternatives => {
                call.note_fact(Fact::Unread(Unread::Computed));
                continue;
            }
            Cause::Syntax => say::syntax(*line),
            Cause::Construct(name) => say::construct(name.as_str(), *line),
            Cause::Size => say_of_call::script_too_long(MAX_SOURCE_BYTES >> 20),
            Cause::Nesting => say::too_deep(*line),
            Cause::Steps => say::too_many_steps(*line),
        };
        in_file(call, file.as_deref(), |call| call.unread(cause));
    }
}

/// Does `work` as part of `file`, since who wrote a file decides whether a doubt in it asks.
pub(super) fn in_file<T>(
    call: &mut Call<'_, '_>,
    file: Option<&str>,
    work: impl FnOnce(&mut Call<'_, '_>) -> T,
) -> T {
    let Some(file) = file else { return work(call) };
    call.open_script(file);
    let result = work(call);
    call.close_script();
    result
}
