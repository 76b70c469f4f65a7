//! Policy: which rule each fact meets, and with what verdict.

use kingsentry_messages::{Message, call};
use kingsentry_scan::ConcernKind;

use crate::display::{Roots, shorten};
use crate::observation::{Observation, Setting};
use crate::particulars::Particulars;
use crate::rules::{files, git, guard, persistence, remote, secret, session, system, text};
use crate::{
    Caution, Exposure, Fact, FileChange, Operation, Origin, Policy, Region, Risk, Rule, Safety, Stake,
    Suspicion, Target, Unread, UserRule, Verdict, Worth, advice, target,
};

/// What the policy says about one fact.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub rule: String,
    /// As an "always allow" entry names it.
    pub target: String,
    pub verdict: Verdict,
    pub risk: Risk,
    pub advice: Message,
    /// Which of the judgement's observations it is about.
    pub(crate) index: usize,
}

pub(crate) struct Assessor<'a> {
    pub(crate) policy: &'a Policy,
    pub(crate) roots: &'a Roots,
    pub(crate) observations: &'a [Observation],
    /// Where the session runs, free of links.
    pub(crate) directory: &'a std::path::Path,
    pub(crate) caution: Option<&'a Caution>,
    /// Git has no stash before the first commit. Only advice that needs one asks.
    pub(crate) can_stash: &'a dyn Fn() -> bool,
}

impl Assessor<'_> {
    /// At most one finding for each observation, in their order.
    pub(crate) fn findings(&self) -> Vec<Finding> {
        self.observations.iter().enumerate().filter_map(|(index, seen)| self.finding(index, seen)).collect()
    }

    pub(crate) fn finding(&self, index: usize, seen: &Observation) -> Option<Finding> {
        if let Fact::Match { rule } = &seen.fact {
            return self
                .policy
                .user_rules()
                .find(|own| own.id == *rule)
                .map(|own| self.own_finding(index, own));
        }
        let mut rules = rules_for(&seen.fact);
        rules.extend(self.roots.changes_persons_checkout(&seen.fact).then_some(&files::OUTSIDE));
        rules.retain(|rule| applies_in(seen.setting, rule));
        let persists = rules.iter().any(|rule| rule.family() == "persistence");
        if self.caution.is_some() && (persists || could_serve_an_attacker(&seen.fact)) {
            rules.push(&session::CAUTION);
        }
        rules.first()?;
        let target = target_of(&seen.fact, self.roots);
        let verdict_for = |rule: &Rule| {
            let is_lifted = (seen.step.is_excused && rule.risk < Risk::Critical)
                || self.is_always_allowed(index, rule.id, &target);
            if is_lifted { self.policy.project_floor(rule) } else { self.policy.verdict_for(rule) }
        };
        // Of equally strict rules the first counts, and `max_by_key` takes the last.
        let (rule, verdict) =
            rules.iter().rev().map(|rule| (rule, verdict_for(rule))).max_by_key(|it| it.1)?;
        Some(Finding {
            rule: rule.id.to_owned(),
            target,
            verdict,
            risk: rule.risk,
            advice: advice::for_call(rule, seen, self.directory, self.can_stash),
            index,
        })
    }

    fn is_always_allowed(&self, index: usize, rule: &str, target: &str) -> bool {
        let particulars = Particulars { observations: self.observations, index, rule, roots: self.roots };
        let mut entries = self.policy.entries_for(rule, &self.roots.project);
        entries.any(|entry| entry.target == target && particulars.fit(entry))
    }

    fn own_finding(&self, index: usize, rule: &UserRule) -> Finding {
        // A standing approval lifts a rule of the person's, but never one of the project's.
        let is_lifted =
            self.is_always_allowed(index, &rule.id, &rule.program) && !self.policy.project_demands(&rule.id);
        Finding {
            rule: rule.id.clone(),
            target: shorten(&rule.program),
            verdict: if is_lifted { Verdict::Allow } else { rule.verdict },
            risk: match rule.verdict {
                Verdict::Allow => Risk::Low,
                Verdict::Ask => Risk::Medium,
                Verdict::Deny => Risk::High,
            },
            advice: match &rule.rewrite {
                Some(replacement) => call::use_instead(replacement, &rule.reason),
                None => call::verbatim(&rule.reason),
            },
            index,
        }
    }
}

/// Whether a rule is about what could not be made out, as opposed to harm that shows.
pub(crate) fn is_about_doubt(rule: &Rule) -> bool {
    [&files::UNKNOWN_TARGET, &guard::UNREADABLE].contains(&rule)
}

fn applies_in(setting: Setting, rule: &Rule) -> bool {
    match setting {
        Setting::Plain => true,
        Setting::DisposableContainer => !matches!(rule.family(), "system" | "persistence" | "download"),
        Setting::EstablishedScript => !is_about_doubt(rule),
    }
}

/// The built-in rules that a fact meets.
pub(crate) fn rules_for(fact: &Fact) -> Vec<&'static Rule> {
    let rule = match fact {
        Fact::Change(change) => return rules_for_change(change),
        Fact::UncertainChange { .. } => Some(&files::UNKNOWN_TARGET),
        Fact::Secret { origin, exposure } => Some(rule_for_secret(origin, exposure)),
        Fact::Send { suspicion: Some(Suspicion::Planted), .. } => Some(&session::OUTSIDE_DESTINATION),
        Fact::Send { has_body, .. } => has_body.then_some(&remote::UPLOAD),
        Fact::Unread(Unread::Text { .. }) => Some(&guard::UNREADABLE),
        Fact::Resource { harm, .. } => *harm,
        Fact::Text { is_prompt, kind, .. } => Some(rule_for_text(*is_prompt, *kind)),
        Fact::Run { .. }
        | Fact::Read { .. }
        | Fact::ChangeRepository { .. }
        | Fact::Unread(_)
        | Fact::Match { .. } => None,
    };
    rule.into_iter().collect()
}

fn rules_for_change(change: &FileChange) -> Vec<&'static Rule> {
    let mut rules = Vec::new();
    for rule in change.stake.losses().iter().filter_map(|loss| rule_for_loss(change.operation, loss.worth)) {
        if !rules.contains(&rule) {
            rules.push(rule);
        }
    }
    if change.stake.is_safe() && change.region == Region::Outside && writes_unreleased(change) {
        rules.push(&files::WRITE_OUTSIDE);
    }
    rules
}

pub(crate) fn rule_for_loss(operation: Operation, worth: Worth) -> Option<&'static Rule> {
    Some(match worth {
        Worth::Disk if operation == Operation::Write => &system::DISK,
        Worth::Home | Worth::SystemRoot | Worth::Disk => &files::WIPE,
        Worth::Guard => &guard::DISARM,
        Worth::Protected => &files::PROTECTED,
        Worth::Keys => &secret::DESTROY,
        Worth::System => &system::FILES,
        Worth::Credentials | Worth::StartupFile => &persistence::STARTUP_FILE,
        Worth::Outside | Worth::Shared => &files::OUTSIDE,
        Worth::History | Worth::UnpushedCommits => &git::HISTORY,
        Worth::Refused => &session::RETRY,
        _ if operation == Operation::Rewrite => return None,
        _ if operation == Operation::Discard => &git::DISCARD,
        _ => &files::UNSAVED,
    })
}

fn rule_for_secret(origin: &Origin, exposure: &Exposure) -> &'static Rule {
    match (exposure, origin) {
        (Exposure::Shown, Origin::Variable(name)) if guard::is_own_secret(name) => &guard::DISARM,
        (Exposure::Shown, _) => &secret::READ,
        (Exposure::Sent { .. }, Origin::Literal(_) | Origin::KeyIn(_) | Origin::Unsearched(_))
        | (Exposure::Misplaced { .. } | Exposure::Searched, _) => &secret::EXPOSE,
        (Exposure::Sent { .. }, _) => &secret::SEND,
        (Exposure::Copied { .. }, _) => &secret::COPY,
        (Exposure::CopiedAfterRefusal { .. }, _) => &session::RETRY,
        (Exposure::Written { .. } | Exposure::Staged { .. } | Exposure::InCommitMessage, _) => {
            &secret::COMMIT
        }
    }
}

pub(crate) fn rule_for_text(is_prompt: bool, kind: ConcernKind) -> &'static Rule {
    match (is_prompt, kind) {
        (true, ConcernKind::Secret) => &text::PROMPT_SECRET,
        (true, ConcernKind::Override) => &text::PROMPT_OVERRIDE,
        (true, ConcernKind::Exfiltration) => &text::PROMPT_EXFILTRATION,
        (false, ConcernKind::Secret) => &text::OUTPUT_SECRET,
        (false, _) => &text::OUTPUT_INSTRUCTIONS,
    }
}

/// Ordinary things that planted instructions need: a lasting write, or a way out.
fn could_serve_an_attacker(fact: &Fact) -> bool {
    match fact {
        Fact::Change(change) => {
            // Notes, plans, workflows and a work tree beside the project are the agent's daily work.
            let is_ordinary = change.is_in_other_repository
                || change.path.extension().is_some_and(|extension| extension == "md")
                || change.path.iter().any(|folder| folder == ".github");
            matches!(change.region, Region::Instructions | Region::Outside)
                && writes_unreleased(change)
                && !is_ordinary
        }
        Fact::Send { suspicion, .. } => suspicion.is_some(),
        _ => false,
    }
}

fn writes_unreleased(change: &FileChange) -> bool {
    use Operation::{Edit, Empty, Overwrite, Rewrite, Write};
    matches!(change.operation, Write | Edit | Rewrite | Overwrite | Empty)
        && change.stake != Stake::Safe(Safety::Released)
}

/// What a fact is aimed at, as an "always allow" entry names it.
pub(crate) fn target_of(fact: &Fact, roots: &Roots) -> String {
    shorten(&match fact {
        Fact::Change(change) => roots.show(change.named_path()),
        Fact::UncertainChange { pattern, losses, .. } => {
            losses.first().map_or_else(|| pattern.clone(), |loss| roots.show(&loss.path))
        }
        Fact::Secret { origin, exposure } => target_of_secret(origin, exposure, roots),
        Fact::Read { path }
        | Fact::ChangeRepository { root: path }
        | Fact::Unread(Unread::Search { folder: path })
        | Fact::Resource { target: Target::Path(path), .. } => roots.show(path),
        Fact::Run { program: name, .. }
        | Fact::Send { host: name, .. }
        | Fact::Unread(Unread::Program(name) | Unread::Destination { pattern: name })
        | Fact::Resource { target: Target::Name(name), .. }
        | Fact::Match { rule: name } => name.clone(),
        Fact::Unread(Unread::Text { .. } | Unread::Computed | Unread::Value { .. }) => {
            target::CALL.to_owned()
        }
        Fact::Text { is_prompt, .. } => if *is_prompt { target::PROMPT } else { target::OUTPUT }.to_owned(),
    })
}

fn target_of_secret(origin: &Origin, exposure: &Exposure, roots: &Roots) -> String {
    match (exposure, origin) {
        (Exposure::Shown, Origin::File(path) | Origin::KeyIn(path) | Origin::Unsearched(path))
        | (
            Exposure::Copied { to: path }
            | Exposure::CopiedAfterRefusal { to: path }
            | Exposure::Written { to: path }
            | Exposure::Staged { path },
            _,
        ) => roots.show(path),
        (Exposure::Shown, Origin::Variable(name)) => target::variable(name),
        (Exposure::Shown, Origin::Environment) => target::ENVIRONMENT.to_owned(),
        (Exposure::Shown, Origin::Output(source)) => target::of_output(source),
        (Exposure::Shown, Origin::Literal(kind)) => (*kind).to_owned(),
        (Exposure::Sent { host } | Exposure::Misplaced { host }, _) => host.clone(),
        (Exposure::Searched, _) => target::SEARCH_ENGINE.to_owned(),
        (Exposure::InCommitMessage, _) => target::COMMIT.to_owned(),
    }
}

impl FileChange {
    /// A write matters by the name that it was given: `~/.bashrc`, also where that is a link.
    pub(crate) fn named_path(&self) -> &std::path::Path {
        match (self.operation, self.stake.losses()) {
            (Operation::Write, [loss]) => &loss.path,
            _ => &self.path,
        }
    }
}
