//! All that a program's handler may ask and do.
//!
//! It asks through [`Call::files`] and [`Call::work`], which change nothing. Each other method is
//! something that a program does, and notes the facts of it. Paths given as text may be relative.

use kingsentry_messages::Message;
use kingsentry_shell::{Command, GlobOptions, Hole, Meter, Outcome, Presence, World, absolute};

use super::{
    Address, Analysis, Draft, Files, Follow, Listings, Payload, Resolved, Site, Transfer, Work, Writing,
};
use crate::{
    Action, Exposure, Fact, Operation, Origin, Policy, Rule, Stake, Suspicion, Target, Unread, sentence,
};

/// One run of a program.
pub(crate) struct Call<'c, 'a> {
    analysis: &'c mut Analysis<'a>,
    pub(crate) command: &'c Command,
    /// The program's name, without its folder or version.
    pub(crate) name: &'c str,
    pub(crate) arguments: &'c [String],
}

/// Its circumstances.
impl<'c, 'a> Call<'c, 'a> {
    pub(super) fn new(analysis: &'c mut Analysis<'a>, command: &'c Command) -> Self {
        let (name, arguments) =
            command.words.split_first().map_or(("", &[][..]), |(name, rest)| (name, rest));
        Self { analysis, command, name, arguments }
    }

    /// The same run, seen under another name or from another directory.
    pub(crate) fn with<'w>(
        &'w mut self,
        command: &'w Command,
        name: &'w str,
        arguments: &'w [String],
    ) -> Call<'w, 'a> {
        Call { analysis: self.analysis, command, name, arguments }
    }

    pub(crate) fn files(&self) -> &Files<'a> {
        &self.analysis.files
    }

    pub(crate) fn work(&self) -> Work<'_, 'a> {
        self.analysis.work()
    }

    pub(crate) fn draft(&mut self) -> &mut Draft {
        &mut self.analysis.draft
    }

    pub(crate) fn listings(&mut self) -> &mut Listings {
        &mut self.analysis.listings
    }

    pub(crate) fn meter(&self) -> &Meter {
        &self.files().meter
    }

    pub(crate) fn site(&self) -> &Site {
        &self.files().site
    }

    pub(crate) fn policy(&self) -> &'a Policy {
        self.files().request.policy
    }

    pub(crate) fn path(&self, path: &str) -> String {
        absolute(&self.command.directory, path)
    }

    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        self.variable_of(self.command, name)
    }

    pub(crate) fn variable_of(&self, command: &Command, name: &str) -> Option<String> {
        command.environment.get(name, self.analysis)
    }

    /// Whether the command was given a variable such as `PROD_DATABASE_URL`, whatever its value says.
    pub(crate) fn has_production_variable(&self) -> bool {
        self.analysis.has_production_variable.get()
    }

    /// The names in the environment that the call starts with.
    pub(crate) fn variable_names(&self) -> Vec<String> {
        self.files().request.probe.variable_names()
    }

    pub(crate) fn presence(&mut self, path: &str) -> Presence {
        self.analysis.presence(&self.path(path))
    }

    pub(crate) fn glob(&mut self, directory: &str, pattern: &str, options: GlobOptions) -> Vec<String> {
        kingsentry_shell::glob(self.analysis, directory, pattern, options)
    }
}

/// What it does beyond the files.
impl Call<'_, '_> {
    pub(crate) fn note_fact(&mut self, fact: Fact) {
        self.analysis.note(fact);
    }

    /// `effect` is a verb phrase that says what would be lost: "drops the table orders".
    pub(crate) fn report(&mut self, harm: &'static Rule, target: impl Into<Target>, effect: Message) {
        self.analysis.report(harm, target, effect);
    }

    /// As [`Self::report`], for what does no harm.
    pub(crate) fn note(&mut self, target: impl Into<Target>, effect: Message) {
        self.note_fact(Fact::Resource { harm: None, target: target.into(), effect });
    }

    /// Makes something such as a database, under a name that tells it from all others.
    pub(crate) fn create(&mut self, resource: String) {
        let Analysis { files, creations, .. } = self.analysis;
        files.meter.charge(creations.len() / 8);
        creations.push((resource, files.meter.now()));
    }

    /// Tools act on another cluster or account from here on.
    pub(crate) fn forget_creations(&mut self) {
        self.analysis.creations.clear();
    }

    /// Whether this call has surely made `resource`. Had it been there before, that would have failed.
    pub(crate) fn has_created(&self, resource: &str) -> bool {
        let mut creations = self.analysis.creations.iter();
        !Hole::any_in(resource)
            && creations.any(|(made, at)| made == resource && self.meter().follows_success_at(*at))
    }

    /// `destination` is a URL or a host.
    pub(crate) fn send(&mut self, destination: &str, body: &str) {
        self.analysis.send(&Address::parse(destination), &Payload::body(body));
    }

    /// Sends the project to a place that its settings name, which says nothing against it unless outside text did first.
    pub(crate) fn publish_to(&mut self, url: &str) {
        if self.analysis.names_outsiders_host(url) && !self.policy().releases_host(&Address::parse(url).host)
        {
            let host = Address::parse(url).host;
            self.note_fact(Fact::Send { host, has_body: true, suspicion: Some(Suspicion::Planted) });
        }
    }

    /// An HTTP request, whatever it asks for. Returns what it answers.
    pub(crate) fn contact(&mut self, method: &str, address: &Address, payload: &Payload<'_>) -> String {
        self.analysis.contact(method, address, payload)
    }
}

/// What it does to files.
impl Call<'_, '_> {
    /// A file's text, with holes for what is secret or unknown. `-` is standard input.
    pub(crate) fn read(&mut self, path: &str) -> String {
        match path {
            "-" | "/dev/stdin" | "/dev/fd/0" => self.copy_stdin(),
            _ => self.analysis.read(&self.path(path)),
        }
    }

    pub(crate) fn read_file(&mut self, file: &Resolved) -> String {
        self.analysis.read_file(file)
    }

    /// As [`Self::read`], but a folder yields the secrets that are in it.
    pub(crate) fn read_tree(&mut self, path: &str) -> String {
        self.analysis.read_tree(&self.path(path))
    }

    /// For a file or folder that is about to leave the machine, less the names that `excluded` match.
    pub(crate) fn read_without(&mut self, path: &str, excluded: &[&str]) -> String {
        match path {
            "-" | "/dev/stdin" => self.copy_stdin(),
            _ => self.analysis.read_for_sending(&self.path(path), excluded),
        }
    }

    /// The files below `folder` that may hold secrets.
    pub(crate) fn secret_files_under(&mut self, folder: &Resolved) -> Vec<Resolved> {
        self.analysis.secret_files_under(folder)
    }

    pub(crate) fn write(&mut self, path: &str, content: &str, how: Writing) {
        self.analysis.write(&self.path(path), content, how);
    }

    /// Writes its input to a file as `>` would.
    pub(crate) fn redirect(&mut self, path: &str, content: &str, append: bool) {
        self.analysis.redirect(&self.path(path), content, append);
    }

    pub(crate) fn write_archive(&mut self, path: &str, content: &str) {
        self.analysis.write_archive(&self.path(path), content);
    }

    /// Deletes a file, or a folder with all that is in it.
    pub(crate) fn delete(&mut self, path: &str) {
        self.analysis.delete(&self.path(path), true);
    }

    pub(crate) fn delete_file(&mut self, file: &Resolved) {
        self.analysis.delete_file(file);
    }

    /// Deletes a file, and leaves a folder alone.
    pub(crate) fn unlink(&mut self, path: &str) {
        self.analysis.delete(&self.path(path), false);
    }

    /// For a change that has no method of its own here.
    pub(crate) fn change(&mut self, operation: Operation, file: &Resolved, stake: Stake) {
        if stake.is_safe() {
            self.analysis.rely_on_backup(&file.real);
        }
        self.analysis.note_change(operation, file, stake);
    }

    /// Removes a path in a way that git can undo, so that only places which must not go matter.
    pub(crate) fn remove_tracked(&mut self, path: &str) {
        let Some(file) = self.files().resolve(&self.path(path), Follow::Nothing) else { return };
        if let Some(stake) = self.work().stake_by_name(&file) {
            self.change(Operation::Delete, &file, stake);
        }
    }

    /// Puts what is at `from` at `to`. Returns whether nothing can be seen to make that fail.
    pub(crate) fn transfer(&mut self, from: &str, to: &str, kind: Transfer) -> bool {
        self.analysis.transfer(&self.path(from), &self.path(to), kind)
    }

    pub(crate) fn transfer_file(&mut self, from: &Resolved, to: &Resolved, kind: Transfer) {
        self.analysis.transfer_file(from, to, kind);
    }

    pub(crate) fn make_directory(&mut self, path: &str) {
        self.analysis.make_directory(&self.path(path));
    }

    /// A path that nothing else has, as `mktemp` makes one.
    pub(crate) fn make_temporary(&mut self, template: &str, is_directory: bool) -> String {
        self.analysis.make_temporary(template, is_directory)
    }

    pub(crate) fn make_link(&mut self, link: &str, points_to: &str) {
        self.analysis.make_link(&self.path(link), points_to);
    }

    /// A program that is not modelled is told of this path, and so may read or write it.
    pub(crate) fn mention(&mut self, path: &str) {
        self.analysis.mention(&self.path(path));
    }

    /// What appears in `folder` from now on came from a download.
    pub(crate) fn unpack_download(&mut self, folder: &str) {
        self.analysis.unpack_download(&self.path(folder));
    }

    /// Does what a file tool would.
    pub(crate) fn perform(&mut self, action: &Action) {
        self.analysis.perform(action);
    }

    fn copy_stdin(&self) -> String {
        let stdin = &*self.command.stdin;
        self.meter().spend_on_text(stdin).map_or_else(|_| Hole::Unknown.text(), |()| stdin.to_owned())
    }
}

/// What it prints, and secrets.
impl Call<'_, '_> {
    /// Text reaches the model.
    pub(crate) fn print(&mut self, text: &str) {
        self.analysis.print(text);
    }

    /// Output that is a secret. It is only reported if it reaches the model, a file or the network.
    /// `source` is a noun phrase: "a cloud account's token".
    pub(crate) fn reveal(&mut self, hole: Hole, source: Message) -> Outcome {
        Outcome::printing(self.analysis.reveal(hole, Origin::Output(source)))
    }

    /// What stands for the secrets in a listing of the environment.
    pub(crate) fn reveal_environment(&mut self) -> String {
        self.analysis.reveal(Hole::Environment, Origin::Environment)
    }

    /// The latest secret goes somewhere.
    pub(crate) fn expose(&mut self, exposure: Exposure) {
        self.note_fact(Fact::Secret { origin: self.analysis.secrets.origin(), exposure });
    }

    /// Names the latest secret.
    pub(crate) fn secret_source(&self) -> Message {
        sentence::of_origin(&self.analysis.secrets.origin(), &self.files().roots)
    }

    /// Whether `text` holds the person's own keys, as opposed to a project's settings.
    pub(crate) fn is_from_a_store(&self, text: &str) -> bool {
        self.analysis.secrets.is_from_a_store(text)
    }

    /// Whether `test` holds for the real text behind a masked line.
    pub(crate) fn any_masked(&self, line: &str, test: impl Fn(&str) -> bool) -> bool {
        self.analysis.secrets.any_masked(line, self.meter(), test)
    }

    /// It prints what was stored before, as `git show` does, and nothing that the agent made.
    pub(crate) fn print_stale_text(&mut self) {
        self.analysis.redirects.is_stale = true;
    }

    pub(crate) fn is_given_stale_text(&self) -> bool {
        self.analysis.redirects.is_stale
    }

    /// Whether a file holds what was there before, as opposed to something that the agent has made.
    pub(crate) fn is_stored(&self, file: &Resolved) -> bool {
        self.analysis.is_stored(file)
    }
}

/// The code that it runs.
impl Call<'_, '_> {
    pub(crate) fn run_command(&mut self, command: &Command) -> Outcome {
        self.analysis.run_command(command)
    }

    /// Runs a command on another machine or in a container.
    pub(crate) fn run_on(&mut self, site: Site, command: &Command) -> Outcome {
        let outer = std::mem::replace(&mut self.analysis.files.site, site);
        let outcome = self.run_command(command);
        self.analysis.files.site = outer;
        outcome
    }

    pub(crate) fn follow_shell(&mut self, source: &str, start: &Command) -> Outcome {
        self.analysis.follow_shell(source, start)
    }

    /// The text of a script, which is followed until [`Self::close_script`].
    pub(crate) fn open_script(&mut self, path: &str) -> String {
        self.analysis.open_script(&self.path(path))
    }

    pub(crate) fn close_script(&mut self) {
        self.analysis.close_script();
    }

    /// Some of the current script, or else of the call's own text, could not be followed.
    /// That asks, unless the script is committed or installed.
    pub(crate) fn unread(&mut self, cause: Message) {
        self.analysis.note_unread(cause);
    }

    /// Code runs that is never read: a compiled program, a library, an import. That is allowed.
    pub(crate) fn unfollowed(&mut self, name: &str) {
        self.note_fact(Fact::Unread(Unread::Program(name.to_owned())));
    }

    /// Text with holes is run as code.
    pub(crate) fn run_unknown_code(&mut self, code: &str) {
        self.analysis.run_unknown_code(code);
    }

    /// It will run whatever is typed into it.
    pub(crate) fn await_commands(&mut self) {
        self.analysis.await_commands();
    }

    /// Whether something came from a host that the policy releases, which the person lets a shell run.
    pub(crate) fn has_trusted_download(&self) -> bool {
        self.analysis.scripts.has_trusted_download
    }

    /// It may have changed files, and used any file or host that it was given.
    pub(crate) fn disturb(&mut self) {
        self.analysis.disturb(self.command);
    }
}
