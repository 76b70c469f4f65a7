//! `chmod`, `chown` and their kin.

use kingsentry_messages::files as say;
use kingsentry_shell::Outcome;

use crate::analysis::{Follow, Location, Resolved};
use crate::programs::Call;
use crate::rules::system;
use crate::{Operation, Safety, Stake, Target, Worth, places};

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
        match call.files().locate(&call.path(path), Follow::Links) {
            Location::Here(target) => judge(call, &target, mode, recursive),
            Location::Away(path) if recursive && path.iter().count() <= 2 => {
                let target = format!("{}:{}", call.site().name(), path.display());
                call.report(&system::PERMISSIONS, &target, say::sets_every_mode(&target));
            }
            _ => {}
        }
    }
    Outcome::likely("")
}

/// `mode` is `None` for a change of owner or attributes.
fn judge(call: &mut Call<'_, '_>, file: &Resolved, mode: Option<Mode>, recursive: bool) {
    let files = call.files();
    let (path, shown) = (&file.real, files.show(&file.real));
    let Mode { lets_others_read, lets_others_write, locks_owner_out, sets_user } = mode.unwrap_or_default();
    let in_project = files.is_in_project(path);
    let is_secret = files.secrecy(file).is_some();
    let is_private = mode.is_some() && !lets_others_read && !lets_others_write && !locks_owner_out;
    let belongs_to_system = places::is_system(path) && !path.starts_with(files.home());
    let holds_much = files.home().starts_with(path);
    let is_drastic = lets_others_write || locks_owner_out;
    let harm = if sets_user && files.entry(file) != Some(crate::Entry::Directory) {
        Some(say::sets_user(shown))
    } else if files.guarded_place(file, !holds_much).is_some() && (recursive || !is_private) {
        return call.change(Operation::SetMode, file, Stake::lost(path, Worth::Guard));
    } else if is_secret && (lets_others_write || (lets_others_read && !in_project)) {
        Some(say::opens_secrets(shown))
    } else if in_project {
        let is_everything = recursive && (path == files.project() || path.ends_with(".git"));
        (is_everything && is_drastic).then(|| say::sets_every_mode(shown))
    } else if (files.is_scratch(path) && !files.is_temporary_root(path)) || (is_secret && is_private) {
        None
    } else {
        let is_wide = recursive || holds_much || is_drastic || mode.is_none() || belongs_to_system;
        is_wide.then(|| say::outside(say::sets_mode(shown)))
    };
    call.change(Operation::SetMode, file, Stake::Safe(Safety::Kept));
    if let Some(effect) = harm {
        call.report(&system::PERMISSIONS, Target::Path(path.clone()), effect);
    }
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
