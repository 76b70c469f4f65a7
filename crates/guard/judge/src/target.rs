//! The names of targets that have none of their own.
//!
//! These are identifiers in the policy format, where "always allow" entries match on them. They
//! are not translated, and changing one would void those entries.

pub(crate) const CALL: &str = "the call";
pub(crate) const PROMPT: &str = "the prompt";
pub(crate) const OUTPUT: &str = "tool output";
pub(crate) const DOWNLOAD: &str = "a download";
pub(crate) const SEARCH_ENGINE: &str = "a search engine";
pub(crate) const MANY_FILES: &str = "many files";
pub(crate) const PROCESSES: &str = "processes";
pub(crate) const ENVIRONMENT: &str = "the secrets in the environment";

pub(crate) const GUARD: &str = "the guard";
pub(crate) const GATEWAY: &str = "the gateway";
pub(crate) const SUBAGENT: &str = "a subagent";
pub(crate) const INTERACTIVE_PROMPT: &str = "a prompt";

pub(crate) const WORK_TREE: &str = "the work tree";
pub(crate) const HISTORY: &str = "the history";
pub(crate) const COMMIT: &str = "the commit";
pub(crate) const PUSH: &str = "the push";
pub(crate) const POPPED_STASH: &str = "the stash";
pub(crate) const UNSEEN_STASH: &str = "a stash";
pub(crate) const LATEST_STASH: &str = "the latest stash";
pub(crate) const EVERY_STASH: &str = "every stash";

pub(crate) fn variable(name: &str) -> String {
    format!("the value of ${name}")
}
