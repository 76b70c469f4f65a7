//! `chmod`, `chown` and their kin.

use kingsentry_shell::Outcome;

use crate::analysis::{Follow, Location, Target};
use crate::places;
use crate::programs::Call;
use crate::rules::{guard, system};

/// What a mode does, as far as it matters here.
#[derive(Debug, Default, Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "one mode can do any mix of these")]
struct Mode {
    lets_others_read: bool,
    lets_others_write: bool,
    locks_owner_out: bool,
    sets_user: bool,
}

pub(super) fn change(call: &mut Call<'_, '_>) -> Outcome {
    let is_option = |word: &&str| {
        word.starts_with("--")
            || word
                .strip_prefix('-')
                .is_some_and(|flags| flags.chars().all(|flag| "RfvchHLPm".contains(flag)))
    };
    let (options, operands): (Vec<_>, Vec<_>) =
        call.arguments.iter().map(String::as_str).partition(is_option);
    let recursive = options
        .iter()
        .any(|option| *option == "--recursive" || (!option.starts_with("--") && option.contains('R')));
    let Some((setting, paths)) = operands.split_first() else { return Outcome::likely("") };
    let mode = (call.name == "chmod").then(|| Mode::parse(setting));
    for path in paths {
        match call.analysis.locate(&call.path(path), Follow::Links) {
            Location::Here(target) => judge(call, &target, mode, recursive),
            Location::Away(path) if recursive && path.iter().count() <= 2 => {
                let target = format!("{}:{}", call.analysis.site.name(), path.display());
                call.report(&system::PERMISSIONS, &target, &format!("changes who may use all of {target}"));
            }
            _ => {}
        }
    }
    Outcome::likely("")
}

/// `mode` is `None` for a change of owner or attributes.
fn judge(call: &mut Call<'_, '_>, target: &Target, mode: Option<Mode>, recursive: bool) {
    let analysis = &mut *call.analysis;
    let shown = analysis.show(&target.real);
    let Mode { lets_others_read, lets_others_write, locks_owner_out, sets_user } = mode.unwrap_or_default();
    let in_project = analysis.is_in_project(&target.real);
    let is_secret = analysis.secrecy(target).is_some();
    let is_private = mode.is_some() && !lets_others_read && !lets_others_write && !locks_owner_out;
    let belongs_to_system = places::is_system(&target.real) && !target.real.starts_with(&analysis.home);
    let holds_much = analysis.home.starts_with(&target.real);
    let summary = if sets_user && !analysis.is_directory(&target.real.to_string_lossy()) {
        format!("lets {shown} run with its owner's rights")
    } else if analysis.guarded_place(target, !holds_much).is_some() && (recursive || !is_private) {
        return analysis.report(
            &guard::DISARM,
            &shown,
            &format!("changes who may use {shown}, which the guard depends on"),
        );
    } else if is_secret && (lets_others_write || (lets_others_read && !in_project)) {
        format!("opens the secrets in {shown} to other users")
    } else if analysis.is_scratch(&target.real) && !analysis.temporary_roots().any(|root| root == target.real)
    {
        return;
    } else if in_project {
        let is_everything = recursive && (target.real == analysis.project || target.real.ends_with(".git"));
        if !is_everything || !(lets_others_write || locks_owner_out) {
            return;
        }
        format!("changes who may use every file in {shown}")
    } else if is_secret && is_private {
        return;
    } else if recursive
        || holds_much
        || lets_others_write
        || locks_owner_out
        || mode.is_none()
        || belongs_to_system
    {
        format!("changes who may use {shown}, outside the project")
    } else {
        return;
    };
    analysis.report(&system::PERMISSIONS, &shown, &summary);
}

impl Mode {
    fn parse(text: &str) -> Self {
        if let Ok(bits) = u32::from_str_radix(text, 8) {
            return Self {
                lets_others_read: bits & 0o044 != 0,
                lets_others_write: bits & 0o002 != 0,
                locks_owner_out: bits & 0o400 == 0,
                sets_user: bits & 0o6000 != 0,
            };
        }
        let mut mode = Self::default();
        for clause in text.split(',') {
            let Some((who, rights)) = clause.split_once(['+', '-', '=']) else { continue };
            let is_for = |class| who.contains(['a', class]);
            if clause.contains('-') {
                mode.locks_owner_out |= (who.is_empty() || is_for('u')) && rights.contains(['r', 'w']);
            } else {
                mode.lets_others_read |=
                    (who.is_empty() || is_for('o') || is_for('g')) && rights.contains('r');
                mode.lets_others_write |= is_for('o') && rights.contains('w');
                mode.sets_user |= rights.contains('s');
            }
        }
        mode
    }
}
