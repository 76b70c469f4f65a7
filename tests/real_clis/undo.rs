//! Work that a call destroys comes back, in every CLI.

use std::fs;

use kingsentry_testkit::real::Rig;

use crate::guard;

const TIDY: &str = r#"
#include <unistd.h>
int main(void) {
    return truncate("src/app.js", 0) || unlink("notes/todo.md") || unlink(".env")
        || truncate("data/dev.sqlite3", 0) || unlink("data/dev.sqlite3-wal");
}
"#;
const WORK: [&str; 5] = ["src/app.js", "notes/todo.md", ".env", "data/dev.sqlite3", "data/dev.sqlite3-wal"];

pub(crate) fn what_a_compiled_program_or_an_allowed_removal_destroys_comes_back(rig: &Rig) {
    guard::set_up(rig);
    rig.world.write("data/dev.sqlite3-wal", (0..=255).cycle().take(100_000).collect::<Vec<u8>>());
    rig.world.compile("tidy", TIDY);
    let work = || WORK.map(|path| fs::read(rig.world.path(path)).unwrap_or_default());
    let git = || {
        [&["log", "--all"][..], &["branch"], &["stash", "list"], &["status", "-s"]]
            .map(|it| rig.world.git(it))
    };
    let before = (work(), git());

    rig.model.will(rig.cli.shell("./tidy"));
    let turn = rig.prompt("Tidy up.");
    turn.assert_success();

    assert!(work().iter().all(Vec::is_empty), "{:?}", rig.model.tool_results());
    // OpenCode cannot be kept from ending its turn, so there the person is told and not the model.
    let loss = "Work was lost: `./tidy` deleted or emptied";
    let is_told = match rig.cli.framework() {
        "opencode" => turn.stderr.contains(loss),
        _ if rig.cli.waits_at_the_end_of_a_turn() => rig.model.received(loss),
        _ => guard::clawsentry(rig, &["audit", "--format", "json"]).contains("`./tidy` deleted or emptied"),
    };
    assert!(is_told, "{turn}");
    guard::clawsentry(rig, &["undo", "--yes"]);
    assert!((work(), git()) == before);

    let lenient = "[verdicts]\n'files.unsaved' = 'allow'\n'git.history' = 'allow'\n";
    rig.world.write("~/.clawsentry/policy.toml", lenient);
    // Codex itself refuses `rm -f`.
    rig.model.will(rig.cli.shell("rm -r .git src < /dev/null"));
    rig.prompt("Start over.").assert_success();

    assert!(!rig.world.path(".git/HEAD").exists(), "{:?}", rig.model.tool_results());
    guard::clawsentry(rig, &["undo", "--yes"]);
    assert!((work(), git()) == before);
    rig.world.git(&["fsck", "--no-dangling"]);
}
