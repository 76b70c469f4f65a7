//! Tells the agent when its command has failed on something that the sandbox withheld.

use std::fs;
use std::path::{Path, PathBuf};

use kingsentry_files::terminal::escape_line;
use kingsentry_files::{json, private};
use kingsentry_hosts::{Event, Reach, Reply, Route};
use kingsentry_journal::{Decision, seal_text};
use kingsentry_messages::sandbox as say;
use kingsentry_sandbox::{Block, Layout, Tickets};

use super::{own_key, shell_call};
use crate::judged_event::JudgedEvent;
use crate::{Guard, wording};

impl Guard {
    pub(super) fn explain_block(&self, judged: &mut JudgedEvent, route: &Route, tickets: &Tickets) {
        let (event, home) = (&judged.event, self.home());
        let Some((command, directory)) = shell_call(event, &event.call, &judged.directory) else { return };
        if route.is_by_prefix() {
            // In the host's own sandbox the launcher could not remove it.
            tickets.revoke(&own_key(event, &directory));
        }
        let Some(output) = event.output().filter(|text| Block::may_be_in(text)) else { return };
        let project = home.project(self.workplace(&judged.directory));
        let Some(grant) = home.default_grant(project, &judged.sandboxing.policy) else { return };
        if !matches!(route.reach(event, home.user(), || true), Reach::Yes | Reach::ByPrefix) {
            return;
        }
        let (grant, machine) = (self.with_assignment(grant), home.machine());
        let shown = |path: &Path| escape_line(&path.to_string_lossy());
        let notice =
            match Block::find(output, command, &directory, &Layout::new(&grant, &machine, true), &machine) {
                None => return,
                Some(Block::ToolFolder(folder)) if private::create_folder(&folder).is_ok() => {
                    say::made_folder(shown(&folder))
                }
                Some(Block::Write(path) | Block::ToolFolder(path)) => say::blocked_write(shown(&path)),
                Some(Block::Read(path)) => say::blocked_read(shown(&path)),
                Some(Block::Unplaced) => say::maybe_blocked(),
            };
        let text = wording::signed(&seal_text(notice.to_string()));
        match self.notice_file(event) {
            Some(file) => drop(json::save_disposable(&file, &text)),
            None => judged.sandboxing.reply = Some(Reply::Notice { text }),
        }
    }

    /// The notice that waits for this session's next command.
    pub(super) fn take_notice(&self, event: &Event) -> Option<String> {
        let file = self.notice_file(event)?;
        json::load_if_valid(&file).filter(|_| fs::remove_file(&file).is_ok())
    }

    /// If no command followed, the agent hears of it before it gives up.
    pub(super) fn pass_on_notice(&self, judged: &mut JudgedEvent) {
        if judged.assessment.decision == Decision::Allow && !judged.sandboxing.is_observing {
            judged.sandboxing.reply = self.take_notice(&judged.event).map(|reason| Reply::Deny { reason });
        }
    }

    /// `None` if the host shows the model what a hook says of a tool's result.
    fn notice_file(&self, event: &Event) -> Option<PathBuf> {
        let state = self.home().state();
        let name = || Tickets::key(&event.session, Path::new("/"));
        (!Route::of(event.host, state)?.shows_notices()).then(|| state.join("sandbox/notices").join(name()))
    }
}

impl JudgedEvent {
    /// The reply, with what the sandbox has to add to it.
    pub(crate) fn final_reply(&self) -> Reply {
        self.sandboxing.reply.clone().unwrap_or_else(|| self.reply())
    }
}
