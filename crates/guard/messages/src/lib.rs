//! Every sentence of the guard, in English and Simplified Chinese.
//!
//! Code that has something to say makes a [`Message`], which is an id and arguments. It becomes
//! text only where somebody reads it, in that reader's language. Ids are stored in the journal, so
//! a message whose arguments change gets a new name.

#[macro_use]
mod catalogue;
#[cfg(feature = "help")]
pub mod help;
mod language;
mod message;

pub use language::Language;
pub use message::{Argument, Message};

families! {
    advice,
    approval,
    call,
    computer,
    database,
    explain,
    files,
    git,
    guard_cli,
    hooks,
    jobs,
    label,
    machine,
    masking,
    notify,
    refusal,
    remark,
    replay,
    review,
    sandbox,
    script,
    secret,
    service,
    services,
    setup,
    shell,
    status,
    team_cli,
    text,
    title,
    turn,
    undo,
    uninstall,
    workspace,
}
