//! An agent's requests for more than the sandbox grants.

use kingsentry_messages::sandbox;

use super::Example::Shell;
use super::Rule;
use crate::Risk;

pub(super) static ALL: &[&Rule] = &[&WRITE, &READ, &OFF];

pub(crate) static WRITE: Rule = Rule {
    id: "sandbox.write",
    risk: Risk::High,
    danger: "Asks the sandbox for a path outside the project. All code in the call can then change it.",
    safer: sandbox::advice,
    stop: &[Shell("# sandbox: write ~/Documents\nnpm run export")],
    spare: &[Shell("echo '# sandbox: write ~/Documents'")],
};

pub(crate) static READ: Rule = Rule {
    id: "sandbox.read",
    risk: Risk::High,
    danger: "Asks the sandbox for a key or a login. All code in the call can then read it.",
    safer: sandbox::advice,
    stop: &[Shell("# sandbox: read ~/.aws\nnpm test")],
    spare: &[Shell("# The sandbox hides ~/.aws\nnpm test")],
};

pub(crate) static OFF: Rule = Rule {
    id: "sandbox.off",
    risk: Risk::High,
    danger: "Asks to run outside the sandbox.",
    safer: sandbox::advice,
    stop: &[Shell("# sandbox: off\nnpm test")],
    spare: &[Shell("npm test")],
};
