//! Applies the person's rewriting rules to a command, and judges what comes of it.

use crate::analysis::{Analysis, Edit};
use crate::{Action, Judgement, Request, Rewrite};

/// `None` if there is nothing to rewrite, or a match cannot be rewritten where it stands.
pub(crate) fn judge_rewritten(request: Request<'_>, edits: &[Edit]) -> Option<Judgement> {
    let [Action::Shell { command, .. } | Action::InteractiveShell { command, .. }] = request.actions else {
        return None;
    };
    let rule_of = |edit: &Edit| request.policy.user_rules().find(|rule| rule.id == edit.rule);
    let first = rule_of(edits.first()?)?;
    let mut edits: Vec<_> =
        edits.iter().map(|edit| edit.span.clone().zip(rule_of(edit))).collect::<Option<_>>()?;
    edits.sort_by_key(|(span, _)| span.start);
    edits.dedup_by_key(|(span, _)| span.start);
    let (mut rewritten, mut done) = (String::new(), 0);
    for (span, rule) in edits {
        rewritten += command.get(done..span.start)?;
        done = span.end;
        rewritten += &rule.rewritten(command.get(span)?)?;
    }
    rewritten += command.get(done..)?;

    let mut actions = request.actions.to_vec();
    if let [Action::Shell { command, .. } | Action::InteractiveShell { command, .. }] = actions.as_mut_slice()
    {
        command.clone_from(&rewritten);
    }
    let mut analysis = Analysis::of(Request { actions: &actions, ..request });
    // A rule may well match its own result, as `rm` to `rm -i` does.
    analysis.forget_rewriting_matches();
    let mut judgement = analysis.into_judgement();
    judgement.rewrite =
        Some(Rewrite { rule: first.id.clone(), reason: first.reason.clone(), command: rewritten });
    Some(judgement)
}
