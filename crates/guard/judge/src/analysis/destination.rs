//! What is wrong with a write: its place, what it replaces, or a secret in it.

use kingsentry_messages::call as say;
use kingsentry_shell::Hole;

use super::{Analysis, Resolved, Writing};
use crate::memory::Mark;
use crate::places::{self, Secrecy, file_name};
use crate::rules::guard;
use crate::words::{fits_one_of, is_one_of};
use crate::{Exposure, Fact, Operation, Origin, Region, Safety, Stake, Target, Worth};

/// Files that hold data, which nobody composes by hand.
const DATA_FILES: &str = "*.sqlite *.sqlite3 *.db *.duckdb *.rdb *.dump *.tfstate *.xlsx *.docx *.psd";

impl Analysis<'_> {
    /// Notes a write to a place where any change matters. Returns whether it is such a place.
    pub(super) fn check_destination(&mut self, file: &Resolved, content: &str) -> bool {
        let (files, policy) = (&self.files, self.files.request.policy);
        let is_ours = files.is_in_project(&file.real) || files.is_scratch(&file.real);
        let worth = if files.guarded_place(file, false).is_some() {
            Worth::Guard
        } else if file.either(|path| policy.protects(path)) {
            Worth::Protected
        } else if policy.releases(&file.real) {
            self.note_change(Operation::Write, file, Stake::Safe(Safety::Released));
            return true;
        } else if file.either(places::is_disk) {
            Worth::Disk
        } else if file.both(|path| files.is_scratch(path) && !files.is_in_own_folder(path)) {
            return false;
        } else if file.either(|path| places::is_startup_file(path, files.home(), files.hosts())) {
            Worth::StartupFile
        } else if !is_ours && places::is_system(&file.real) && !file.real.starts_with(files.home()) {
            Worth::System
        } else {
            if places::is_project_hook_file(&file.real, files.hosts()) {
                self.check_project_hooks(file, content);
            }
            return false;
        };
        self.note_change(Operation::Write, file, Stake::lost(&file.written, worth));
        true
    }

    /// A project's settings for a CLI are the agent's to edit, but for what they say about hooks.
    pub(super) fn check_project_hooks(&mut self, file: &Resolved, content: &str) {
        let compact = |text: &str| text.to_ascii_lowercase().replace([' ', '\n', '\t', '\r', '"'], "");
        // As whole words, since `DOCS_HOME` is an ordinary line of a `.env` file.
        let names_our_variable = |text: &str| {
            let mut words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
            words.any(|word| is_one_of(&word.to_ascii_uppercase(), "CS_HOME CS_PRESET"))
        };
        let old = self.files.peek(file);
        let (before, after) = (compact(&old), compact(content));
        let hosts = self.files.hosts().iter().filter(|host| host.takes_settings_from(&file.real));
        let mut switches = hosts.flat_map(|host| host.hook_switches.split_ascii_whitespace());
        if switches.any(|switch| after.contains(switch) && !before.contains(switch))
            || (names_our_variable(content) && !names_our_variable(&old))
            || (before.contains("clawsentry") && !after.contains("clawsentry"))
        {
            let effect = say::switches_hooks_off(self.files.show(&file.real));
            self.report(&guard::DISARM, Target::Path(file.real.clone()), effect);
        }
    }

    pub(super) fn check_overwrite(&mut self, file: &Resolved, how: Writing, empties: bool) {
        let is_present = self.files.entry(file).is_some();
        let operation = match how {
            _ if !is_present => Operation::Write,
            Writing::Append => Operation::Write,
            Writing::Edit => Operation::Edit,
            _ if empties => Operation::Empty,
            Writing::Compose | Writing::Replace => Operation::Overwrite,
        };
        let region = self.files.region(&file.real);
        let is_in_project = matches!(region, Region::Project | Region::Instructions);
        let stake = match operation {
            Operation::Write => Stake::Safe(Safety::Kept),
            Operation::Edit if is_in_project => Stake::Safe(Safety::Kept),
            _ => self.work().stake(file),
        };
        let is_all = |worth| stake.losses().iter().all(|loss| loss.worth == worth);
        if stake.is_safe() {
            if stake != Stake::Safe(Safety::Kept) {
                self.rely_on_backup(&file.real);
            }
            if region == Region::Outside && is_present && self.files.secrecy(file) == Some(Secrecy::Store) {
                return self.note_change(Operation::Write, file, Stake::lost(&file.real, Worth::Credentials));
            }
            self.note_change(operation, file, stake);
        } else if how == Writing::Compose && self.is_source(file, &stake) {
            let was_refused = self.files.request.memory.has(&file.real, Mark::LossRefused);
            let stake = if was_refused { Stake::lost(&file.real, Worth::Refused) } else { stake };
            self.note_change(Operation::Rewrite, file, stake);
        } else if how == Writing::Edit && is_all(Worth::Outside) && self.files.is_clean(&file.real) {
            self.note_change(operation, file, Stake::Safe(Safety::InGit));
        } else {
            self.note_change(operation, file, stake);
        }
    }

    /// Whether this is a file that the agent is there to write, as opposed to data or settings.
    fn is_source(&self, file: &Resolved, stake: &Stake) -> bool {
        stake.losses().iter().all(|loss| loss.worth.is_work() && loss.worth != Worth::Ignored)
            && self.files.secrecy(file).is_none()
            && !fits_one_of(file_name(&file.real), DATA_FILES)
    }

    /// Secrets belong in files that are known to hold them, and never in what gets committed or served.
    pub(super) fn check_secret_landing(&mut self, file: &Resolved, content: &str, how: Writing) {
        let is_from_a_store = self.secrets.is_from_a_store(content);
        if (self.files.secrecy(file).is_some() && !is_from_a_store) || file.real.starts_with("/dev/fd") {
            return;
        }
        let (origin, to) = (self.secrets.origin(), file.real.clone());
        let was_refused = |path| self.files.request.memory.has(path, Mark::ReadRefused);
        let is_copied = Hole::Secret.is_in(content) || Hole::Credential.is_in(content);
        if is_copied && (is_from_a_store || !self.files.is_scratch(&file.real)) {
            self.note(Fact::Secret { origin, exposure: Exposure::Copied { to } });
        } else if is_copied && matches!(&origin, Origin::File(path) if was_refused(path)) {
            self.note(Fact::Secret { origin, exposure: Exposure::CopiedAfterRefusal { to } });
        } else if how != Writing::Replace
            && self.files.is_in_project(&file.real)
            && let Some(origin) = Origin::new_in(content, || self.files.peek(file))
        {
            self.note(Fact::Secret { origin, exposure: Exposure::Written { to } });
        }
    }
}
