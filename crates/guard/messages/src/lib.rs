//! Every sentence of the guard, in English and Simplified Chinese.
//!
//! Code that has something to say makes a [`Message`], which is an id and arguments. It becomes
//! text only where somebody reads it, in that reader's language. Ids are stored in the journal, so
//! a message whose arguments change gets a new name.

#[macro_use]
mod catalogue;
mod language;
mod message;

pub use language::Language;
pub use message::{Argument, Message};

families! {
    advice,
    approval,
    call,
    explain,
    files,
    git,
    hooks,
    jobs,
    label,
    machine,
    masking,
    notify,
    remark,
    replay,
    review,
    script,
    sandbox,
    secret,
    services,
    shell,
    text,
    title,
    undo,
    uninstall,
}
