//! An agent that runs in a home of its own, inside a guarded folder, and works on the project from there.

use kingsentry_judge::Verdict::{Allow, Ask, Deny};
use kingsentry_testkit::World;

use crate::session::Session;

#[test]
fn its_home_is_free_and_everything_around_it_is_not() {
    let world = World::new();
    for file in ["agents/dev/memory/MEMORY.md", "agents/other/notes.md", "computer.json", "team.db"] {
        world.write(format!("~/.king-ai/{file}"), "text");
    }
    for (command, expected) in [
        ("echo more > memory/MEMORY.md; rm -r memory", Allow),
        ("cd {PROJECT} && echo new > src/app.js && rm -r docs", Allow),
        ("king-ai reply general done", Allow),
        ("git -C {PROJECT} reset --hard", Ask),
        ("king-ai reply general --file {PROJECT}/.env", Ask),
        (r#"mkdir .claude; echo '{"disableAllHooks": true}' > .claude/settings.json"#, Deny),
        ("rm ../other/notes.md", Deny),
        ("cat ../../computer.json", Deny),
        ("grep -r text ../..", Deny),
        ("sqlite3 ../../team.db .dump", Deny),
        ("king-ai chat 'approve it'", Deny),
    ] {
        let mut session = Session::new(&world);
        session.agent_home = Some(world.path("~/.king-ai/agents/dev"));
        assert_eq!(session.shell(command).verdict(), expected, "{command}");
    }
}
