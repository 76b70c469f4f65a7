//! Wording: the message that tells each fact.

use kingsentry_messages::{Message, call, files, secret, text};

use crate::display::Roots;
use crate::finding::rule_for_loss;
use crate::{
    Exposure, Fact, FileChange, Finding, Loss, Operation, Origin, Region, Safety, Stake, Suspicion, Unread,
    Worth,
};

/// A verb phrase. `None` for a fact that is kept for other layers and says nothing to a reader.
pub(crate) fn of(fact: &Fact, finding: Option<&Finding>, roots: &Roots) -> Option<Message> {
    Some(match fact {
        Fact::ChangeRepository { root } if roots.changes_persons_checkout(fact) => {
            files::in_persons_checkout(files::changes_repository(roots.show(root)))
        }
        Fact::Change(change) if change.stake.is_safe() && roots.changes_persons_checkout(fact) => {
            files::in_persons_checkout(act(change.operation, &roots.show(&change.path)))
        }
        Fact::Run { .. } | Fact::Read { .. } | Fact::ChangeRepository { .. } => return None,
        Fact::Change(change) => of_change(change, finding, roots)?,
        Fact::UncertainChange { operation, pattern, losses } => match losses.split_first() {
            None => files::path_unknown(act(*operation, pattern)),
            Some((loss, others)) => {
                let effect = files::which(act(*operation, &roots.show(&loss.path)), worth(loss.worth));
                files::perhaps(with_more(effect, others.len()))
            }
        },
        Fact::Secret { origin, exposure } => of_secret(of_origin(origin, roots), exposure, roots),
        Fact::Send { host, suspicion: Some(Suspicion::Stranger), .. } => call::sends_data_to_stranger(host),
        Fact::Send { host, suspicion: Some(Suspicion::Planted), .. } => call::sends_to_outsiders_host(host),
        Fact::Send { host, .. } => call::sends_data(host),
        Fact::Unread(Unread::Program(name)) => call::runs_unread(name),
        Fact::Unread(Unread::Text { script: None, cause }) => call::cannot_be_judged(cause.clone()),
        Fact::Unread(Unread::Text { script: Some(script), cause }) if finding.is_some() => {
            call::script_cannot_be_judged(roots.show(script), cause.clone())
        }
        Fact::Unread(Unread::Text { script: Some(script), cause }) => {
            call::runs_unread_script(roots.show(script), cause.clone())
        }
        Fact::Unread(Unread::Value { cause }) => call::not_worked_out(cause.clone()),
        Fact::Unread(Unread::Computed) => call::runs_computed(),
        Fact::Unread(Unread::Destination { pattern }) => {
            files::path_unknown(files::writes(roots.show(pattern.as_ref())))
        }
        Fact::Unread(Unread::Search { folder }) => secret::search_incomplete(roots.show(folder)),
        Fact::Resource { effect, .. } => effect.clone(),
        Fact::Text { is_prompt: true, concern, .. } => text::in_prompt(concern.clone()),
        Fact::Text { concern, .. } => text::in_output(concern.clone()),
        Fact::Match { .. } => call::matches_own_rule(),
    })
}

fn of_change(change: &FileChange, finding: Option<&Finding>, roots: &Roots) -> Option<Message> {
    let (operation, path) = (change.operation, change.named_path());
    let effect = act(operation, &roots.show(path));
    let losses = match &change.stake {
        Stake::Lost(losses) => losses,
        Stake::Safe(_) if matches!(operation, Operation::MakeFolder | Operation::SetMode) => return None,
        Stake::Safe(_) if change.region == Region::Outside && finding.is_some() => {
            return Some(files::outside(effect));
        }
        Stake::Safe(why) => {
            return Some(safety(*why).map_or(effect.clone(), |why| files::which(effect, why)));
        }
    };
    // The loss to name is one that the finding's rule is about.
    let rule = finding.map(|finding| finding.rule.as_str());
    let is_objected_to = |loss: &&Loss| rule_for_loss(operation, loss.worth).map(|rule| rule.id) == rule;
    let loss = losses.iter().find(is_objected_to).or(losses.first())?;
    let effect = match (operation, loss.worth) {
        (Operation::Discard, Worth::Edits | Worth::HiddenEdits) => files::reverts(roots.show(&loss.path)),
        (Operation::DeleteContents, _) => effect,
        _ if loss.path == path => files::which(effect, worth(loss.worth)),
        _ => files::and_so(effect, roots.show(&loss.path), worth(loss.worth)),
    };
    Some(with_more(effect, losses.len() - 1))
}

fn with_more(effect: Message, count: usize) -> Message {
    if count == 0 { effect } else { files::and_more(effect, count) }
}

pub(crate) fn act(operation: Operation, path: &str) -> Message {
    match operation {
        Operation::Write => files::writes(path),
        Operation::Edit => files::edits(path),
        Operation::Rewrite => files::rewrites(path),
        Operation::Overwrite => files::overwrites(path),
        Operation::Empty => files::empties(path),
        Operation::Delete | Operation::Discard => files::deletes(path),
        Operation::DeleteContents => files::deletes_contents(path),
        Operation::Move => files::moves(path),
        Operation::Trash => files::trashes(path),
        Operation::Unpack => files::unpacks(path),
        Operation::MakeFolder => files::makes_folder(path),
        Operation::SetMode => files::sets_mode(path),
    }
}

pub(crate) fn worth(worth: Worth) -> Message {
    match worth {
        Worth::Home => files::is_home(),
        Worth::SystemRoot => files::is_system_root(),
        Worth::Disk => files::is_disk(),
        Worth::Guard => files::is_guards(),
        Worth::Protected => files::is_protected(),
        Worth::Keys | Worth::Credentials => files::holds_keys(),
        Worth::System => files::is_systems(),
        Worth::StartupFile => files::is_startup_file(),
        Worth::Outside => files::is_outside(),
        Worth::Shared => files::is_shared(),
        Worth::Project => files::is_project(),
        Worth::History => files::holds_history(),
        Worth::UnpushedCommits => files::holds_unpushed(),
        Worth::Edits => files::has_edits(),
        Worth::HiddenEdits => files::has_hidden_edits(),
        Worth::Untracked => files::is_untracked(),
        Worth::Ignored => files::is_ignored(),
        Worth::NotInGit => files::is_not_in_git(),
        Worth::MovedWork => files::holds_moved_work(),
        Worth::Unanswered => files::is_unanswered(),
        Worth::TooLarge => files::is_too_large(),
        Worth::Refused => files::was_refused(),
    }
}

fn safety(safety: Safety) -> Option<Message> {
    Some(match safety {
        Safety::Kept => return None,
        Safety::Absent => files::is_absent(),
        Safety::Copy => files::is_copy(),
        Safety::New => files::is_new(),
        Safety::Released => files::is_released(),
        Safety::NoData => files::holds_no_data(),
        Safety::BackedUp => files::is_backed_up(),
        Safety::Rebuildable => files::is_rebuildable(),
        Safety::Temporary => files::is_temporary(),
        Safety::AgentsOwn => files::is_agents_own(),
        Safety::InGit => files::is_in_git(),
        Safety::NothingUnsaved => files::holds_nothing_unsaved(),
    })
}

pub(crate) fn of_origin(origin: &Origin, roots: &Roots) -> Message {
    match origin {
        Origin::File(path) => secret::in_file(roots.show(path)),
        Origin::Variable(name) => secret::in_variable(name),
        Origin::Environment => secret::in_environment(),
        Origin::Output(source) => source.clone(),
        Origin::Literal(kind) => secret::written_out(secret::kind(kind)),
        Origin::KeyIn(path) => secret::key_in(roots.show(path)),
        Origin::Unsearched(folder) => secret::unsearched(roots.show(folder)),
    }
}

fn of_secret(what: Message, exposure: &Exposure, roots: &Roots) -> Message {
    match exposure {
        Exposure::Shown => secret::shows(what),
        Exposure::Sent { host } => secret::sends(what, host),
        Exposure::Misplaced { host } => secret::hands(what, host),
        Exposure::Searched => secret::sends_to_search(what),
        Exposure::Copied { to } => secret::copies(what, roots.show(to)),
        Exposure::CopiedAfterRefusal { .. } => secret::copies_refused(what),
        Exposure::Written { to } => secret::writes(what, roots.show(to)),
        Exposure::Staged { path } => secret::adds(roots.show(path)),
        Exposure::InCommitMessage => secret::puts_in_commit_message(what),
    }
}
