//! What the judge hands to the other layers.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use kingsentry_judge::{
    Action, Change, Entry, Fact, Kept, Listed, Operation, Probe, References, Scope, Tips, Unread, Verdict,
    Worth,
};
use kingsentry_messages::Language;
use kingsentry_probe::SystemProbe;
use kingsentry_testkit::World;

use crate::session::Session;

#[test]
fn every_loss_is_named_by_its_real_path() {
    let world = World::new();
    (0..150).for_each(|number| world.write(format!("drafts/{number}.md"), "a draft"));
    let judgement =
        Session::new(&world).shell("rm -f drafts/*.md; cd src; rm -rf ../data ../notes; git reset --hard");
    let losses: Vec<_> = judgement.losses().map(|loss| (loss.path.clone(), loss.worth)).collect();
    assert_eq!(losses.len(), 153);
    let last = [
        ("data/dev.sqlite3", Worth::Ignored),
        ("notes/todo.md", Worth::Untracked),
        ("src/app.js", Worth::Edits),
    ];
    assert_eq!(losses[150..], last.map(|(path, worth)| (world.path(path), worth)));
}

#[test]
fn a_rewrite_of_unsaved_work_is_allowed_and_still_a_loss() {
    let world = World::new();
    let judgement = Session::new(&world).shell("echo new > notes/todo.md");
    assert_eq!(judgement.verdict(), Verdict::Allow);
    let is_it = |fact: &Fact| matches!(fact, Fact::Change(change) if change.operation == Operation::Rewrite);
    assert_eq!(
        judgement.facts().find(|fact| is_it(fact)).unwrap().losses()[0].path,
        world.path("notes/todo.md")
    );
}

#[test]
fn only_a_call_that_was_read_whole_says_so() {
    let world = World::new();
    let is_unread = |command| Session::new(&world).shell(command).runs_unread_code();
    for command in
        ["ls -la src", "cat README.md | head", "git log -3; git status", "rm -rf dist", "gh pr view 1"]
    {
        assert!(!is_unread(command), "{command}");
    }
    for command in ["cargo test", "./tool", "npm test", "$(./pick) x", "tar xf old.tar", "echo > \"$(date)\""]
    {
        assert!(is_unread(command), "{command}");
    }
}

#[test]
fn a_committed_script_that_cannot_be_read_is_allowed_and_shown() {
    let world = World::new();
    world.write("odd.sh", "echo 'unclosed\n");
    world.git(&["add", "odd.sh"]);
    world.git(&["commit", "-m", "odd"]);
    let judgement = Session::new(&world).shell("sh odd.sh");
    let is_it = |fact: &Fact| matches!(fact, Fact::Unread(Unread::Text { script, .. }) if *script == Some(world.path("odd.sh")));
    assert!(judgement.verdict() == Verdict::Allow && judgement.facts().any(is_it));
    let effects = judgement.effects(usize::MAX);
    assert!(
        effects.iter().any(|effect| effect.summary.starts_with("runs odd.sh, of which not all was read")),
        "{effects:?}"
    );
}

#[test]
fn a_reason_is_made_in_the_readers_language() {
    let world = World::new();
    let reason = Session::new(&world).shell("rm -rf notes").reason_in(Language::Chinese).unwrap();
    assert!(
        reason.starts_with("`rm -rf notes` 删除 notes，连同 notes/todo.md（从未提交过） [files.unsaved]。请"),
        "{reason}"
    );
}

#[test]
fn letter_case_hides_nothing_where_the_file_system_ignores_it() {
    let world = World::new();
    let probe = IgnoringCase(SystemProbe::start());
    let verdict = |command: &str| {
        Session::new(&world)
            .act_through(&probe, Action::Shell { command: command.into(), directory: None })
            .verdict()
    };
    for command in ["rm Src/APP.js", "rm -rf .GIT", "cat .ENV", "echo x >> ~/.BASHRC", "git checkout SRC"] {
        assert_eq!(verdict(command), Verdict::Ask, "{command}");
    }
    assert_eq!(verdict("rm ~/.Claude/Settings.json"), Verdict::Deny);
    assert_eq!(verdict("rm readme.md"), Verdict::Allow);
}

/// A file system like APFS. Git's pathspecs still mind the case.
struct IgnoringCase(SystemProbe);

impl IgnoringCase {
    fn stored(&self, path: &Path) -> PathBuf {
        path.iter().fold(PathBuf::new(), |folder, name| {
            let stored = self.0.list(&folder).into_iter().find(|entry| entry.name.eq_ignore_ascii_case(name));
            folder.join(stored.map_or_else(|| name.to_owned(), |entry| entry.name))
        })
    }
}

impl Probe for IgnoringCase {
    fn variable(&self, _name: &str) -> Option<String> {
        None
    }

    fn variable_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        self.0.entry(&self.stored(path))
    }

    fn stored_name(&self, path: &Path) -> Option<OsString> {
        self.stored(path).file_name().map(ToOwned::to_owned)
    }

    fn list(&self, directory: &Path) -> Vec<Listed> {
        self.0.list(&self.stored(directory))
    }

    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        self.0.read(&self.stored(path), limit)
    }

    fn changes(&self, repository: &Path, paths: &[PathBuf], scope: Scope) -> Option<Vec<Change>> {
        SystemProbe::start().changes(repository, paths, scope)
    }

    fn tracked_files(&self, _repository: &Path, _under: &Path) -> Option<Vec<PathBuf>> {
        None
    }

    fn commits_only_in(&self, _repository: &Path, _tips: &Tips<'_>, _kept: Kept<'_>) -> Option<usize> {
        None
    }

    fn references(&self, repository: &Path) -> Option<References> {
        SystemProbe::start().references(repository)
    }
}
