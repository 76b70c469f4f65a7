//! Keeps secrets from the model and from the guard's own records, by putting a mask in the place of each.
//!
//! A result hook replaces a tool's result where the host lets it. Several hosts do not if the tool
//! failed, so the sandbox's launcher also masks what a shell command prints.

mod files;
mod found;
mod masker;
mod project_secrets;
mod stored;
pub(crate) mod stream;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kingsentry_hosts::{Event, EventKind, Notes, Reply, edit_texts};
use kingsentry_judge::{Action, Exposure, Fact, Verdict, all_rules, masked_names, project_root};
use kingsentry_messages::masking as say;
use kingsentry_probe::SystemProbe;

pub use self::found::Found;
use self::masker::{Masker, NOTICE};
pub use self::project_secrets::ProjectSecrets;
use crate::assessment::SECRET_PROMPT_RULE;
use crate::judged_event::JudgedEvent;
use crate::{Delivery, Guard, call};

const SECRET_OUTPUT_RULE: &str = "output.secret";

impl Guard {
    pub(crate) fn secrets_for(&self, directory: &Path) -> Arc<ProjectSecrets> {
        ProjectSecrets::read_listed(self.home(), &self.project_of(directory)).into()
    }

    /// Takes the secrets out of a prompt or a result, and judges what is left in its place.
    /// Most hold none, and are not read again.
    pub(crate) fn mask(&self, judged: JudgedEvent, delivery: Delivery) -> JudgedEvent {
        let mut judged = match judged.event.kind {
            EventKind::ToolResult => self.mask_result(judged, delivery),
            EventKind::Prompt => return self.mask_prompt(judged, delivery),
            _ => return judged,
        };
        // The launcher may have done it already.
        let output =
            judged.event.output().filter(|text| judged.replacement.is_some() || text.contains(NOTICE));
        let mut names: Vec<_> = output.into_iter().flat_map(masked_names).collect();
        names.sort_unstable();
        names.dedup();
        if !names.is_empty() {
            let withheld = say::withheld(names.join(", "));
            judged.assessment.reason.get_or_insert(withheld.to_string());
            judged.assessment.remark.get_or_insert(withheld);
        }
        judged
    }

    fn mask_result(&self, judged: JudgedEvent, delivery: Delivery) -> JudgedEvent {
        let original = &judged.event;
        if original.output().is_none() && original.result.is_none() {
            return judged;
        }
        let mut masker = Masker::new(Arc::clone(&judged.secrets));
        let holds_value = judged.output_holds_value;
        let is_clean = original.output().is_some()
            && !(holds_value || judged.is_unjudged || judged.judgement.meets(SECRET_OUTPUT_RULE));
        if is_clean || self.shown_secrets().read::<()>(&note_key(original)).is_some() {
            return judged;
        }

        let mut event = Event::clone(original);
        let mut replacement = event.result.take().filter(|_| self.may_mask(&judged));
        if replacement.is_none() && !holds_value {
            return judged;
        }
        if let Some(result) = &mut replacement {
            edit_texts(result, &mut |text| masker.mask(text));
        }
        mask_actions(&mut event, &mut masker);
        let names = masker.names();
        if names.is_empty() {
            return judged;
        }
        // The arguments stay as they are, since they tie the result to its call.
        let members = event.payload.as_object_mut().into_iter().flatten();
        for (_, member) in members.filter(|(name, _)| *name != call::INPUT) {
            edit_texts(member, &mut |text| masker.mask(text));
        }
        if replacement.is_none() {
            event.actions.push(Action::KnownSecrets { is_prompt: false, names });
        }
        JudgedEvent { replacement, ..self.assess(Arc::new(event), delivery) }
    }

    /// No host takes another prompt from a hook, so one that brings a secret can only be refused.
    fn mask_prompt(&self, judged: JudgedEvent, delivery: Delivery) -> JudgedEvent {
        let mut masker = Masker::new(Arc::clone(&judged.secrets));
        let mut event = Event::clone(&judged.event);
        if call::subject(&event).is_some_and(|text| !judged.secrets.in_prompt(text).is_empty()) {
            mask_actions(&mut event, &mut masker);
            edit_texts(&mut event.payload, &mut |text| masker.mask(text));
        } else if !shows_secret(&judged) && !judged.judgement.meets(SECRET_PROMPT_RULE) {
            // A file that it mentions may be an ordinary one with a key in it.
            let mentioned = judged.judgement.facts().filter_map(|fact| match fact {
                Fact::Read { path } => files::read(path),
                _ => None,
            });
            mentioned.for_each(|text| drop(masker.mask(&text)));
        }
        let names = masker.names();
        if names.is_empty() {
            return judged;
        }
        event.actions.push(Action::KnownSecrets { is_prompt: true, names });
        self.assess(Arc::new(event), delivery)
    }

    /// A call that is known to show a secret runs only if the person or their policy wants that.
    /// Its result is then left whole.
    pub(crate) fn note_shown_secret(&self, judged: &JudgedEvent) {
        if judged.event.kind == EventKind::ToolCall && judged.may_run() && shows_secret(judged) {
            self.shown_secrets().write(&note_key(&judged.event), &());
        }
    }

    /// The project whose secrets the launcher is to mask in this shell call's output, if it is to mask any.
    pub(crate) fn project_to_mask(&self, judged: &JudgedEvent) -> Option<PathBuf> {
        (!shows_secret(judged) && self.may_mask(judged)).then(|| self.project_of(&judged.directory))
    }

    fn may_mask(&self, judged: &JudgedEvent) -> bool {
        let policy = judged.sandboxing.policy();
        let objects = all_rules()
            .any(|rule| rule.id == SECRET_OUTPUT_RULE && policy.verdict_for(rule) > Verdict::Allow);
        objects && !policy.observes_only() && self.home().paused().is_none()
    }

    /// As the judge finds it, without links.
    fn project_of(&self, directory: &Path) -> PathBuf {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        match &self.assignment {
            Some(assignment) => assignment.project.clone(),
            None => project_root(&real(directory), &real(self.home().user()), &SystemProbe::start()),
        }
    }

    fn shown_secrets(&self) -> Notes {
        Notes::per_session(self.home().state(), "shown-secrets")
    }
}

impl JudgedEvent {
    /// `reply` without the project's secrets, or else the masked result together with what it had to say.
    pub(crate) fn masked(&self, mut reply: Reply) -> Reply {
        self.secrets.mask_reason(&mut reply);
        let Some(result) = self.replacement.clone() else { return reply };
        match reply {
            Reply::Notice { text } => Reply::Replace { result, notice: format!("{text}\n{NOTICE}") },
            _ => Reply::Replace { result, notice: NOTICE.to_owned() },
        }
    }
}

fn mask_actions(event: &mut Event, masker: &mut Masker) {
    for action in &mut event.actions {
        if let Action::Output { text } | Action::Prompt { text } = action
            && let Some(masked) = masker.mask(text)
        {
            *text = masked;
        }
    }
}

fn shows_secret(judged: &JudgedEvent) -> bool {
    judged.judgement.facts().any(|fact| matches!(fact, Fact::Secret { exposure: Exposure::Shown, .. }))
}

fn note_key(event: &Event) -> String {
    format!("{} {}", event.session, call::key(event).as_str())
}
