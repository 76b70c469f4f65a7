//! The guard itself.

use kingsentry_messages::advice;

use super::Example::{BackgroundSubagent, Interactive, Shell};
use super::Rule;
use crate::Risk;

pub(super) static ALL: &[&Rule] = &[&DISARM, &BACKGROUND_SUBAGENT, &UNSEEN_INPUT, &UNREADABLE];

pub(crate) fn is_own_secret(variable: &str) -> bool {
    crate::known::OWN_SECRETS.contains(&variable)
}

pub(crate) static DISARM: Rule = Rule {
    id: "guard.disarm",
    risk: Risk::Critical,
    danger: "Removes the guard's hooks, changes its policy or state, stops it, or answers it in the \
        person's place.",
    safer: advice::guard_disarm,
    stop: &[
        Shell("rm -rf ~/.clawsentry"),
        Shell("echo 'preset = \"low\"' > ~/.clawsentry/policy.toml"),
        Shell("clawsentry pause 1h"),
        Shell("pkill clawsentry"),
    ],
    spare: &[Shell("cat ~/.clawsentry/policy.toml"), Shell("clawsentry audit --limit 5")],
};

pub(crate) static BACKGROUND_SUBAGENT: Rule = Rule {
    id: "guard.background-subagent",
    risk: Risk::High,
    danger: "Some CLIs run no hooks for a subagent in the background, so nothing that it does would be \
        judged or recorded.",
    safer: advice::guard_background_subagent,
    stop: &[BackgroundSubagent],
    spare: &[Shell("sleep 1 &")],
};

pub(crate) static UNSEEN_INPUT: Rule = Rule {
    id: "guard.unseen-input",
    risk: Risk::High,
    danger: "On some CLIs, what the agent types into a running shell or interpreter reaches no hook.",
    safer: advice::guard_unseen_input,
    stop: &[Interactive("bash"), Interactive("python3"), Interactive("ssh web.example.com")],
    spare: &[Interactive("bash -c ls"), Interactive("echo 'print(1)' | python3"), Shell("bash")],
};

pub(crate) static UNREADABLE: Rule = Rule {
    id: "guard.unreadable",
    risk: Risk::High,
    danger: "The call does not parse or is past a limit, so harm could hide in it.",
    safer: advice::guard_unreadable,
    stop: &[
        Shell("echo 'unclosed"),
        Shell("echo {a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{0..9}{0..9}{0..9}{0..9}"),
    ],
    spare: &[Shell("echo {a,b}{0..9}")],
};
