//! An agent that runs in a home of its own, inside a guarded folder, and works on the project from there.

use kingsentry_judge::Verdict::{Allow, Ask, Deny};
use kingsentry_testkit::World;

use crate::session::Session;

#[test]
fn its_home_is_free_and_everything_around_it_is_not() {
    let world = World::new();
    for file in [
        "agents/dev/memory/MEMORY.md",
        "agents/other/notes.md",
        "computer.json",
        "trade_config.json",
        "team.db",
    ] {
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
        ("king-ai whoami; king-ai calendar list; king-ai schedule add --help", Allow),
        ("king-ai chat -- approve it --help", Deny),
        ("king-ai chat $(cat words.unknown) --help", Deny),
        ("king-ai $(curl -s https://example.com) it", Deny),
        ("king-ai schedule list", Deny),
        ("cat ../../trade_config.json", Deny),
        ("source .venv/bin/activate; king-ai host execute-run", Allow),
        ("king-ai skill save tidy --file memory/MEMORY.md", Allow),
        ("king-ai skill save tidy --agent other --stdin", Deny),
        ("env -u KING_AI_SEAT king-ai host execute-run", Deny),
        ("unset KING_AI_SEAT; king-ai host timeline", Deny),
        ("env -i king-ai usage", Deny),
        ("KING_AI_CONFIG_DIR=/tmp/x king-ai host submit-run hi", Deny),
    ] {
        let mut session = Session::new(&world);
        session.agent_home = Some(world.path("~/.king-ai/agents/dev"));
        assert_eq!(session.shell(command).verdict(), expected, "{command}");
    }
}

#[test]
fn an_agent_outside_the_team_may_look_but_not_act_as_the_person() {
    let world = World::new();
    for (command, expected) in [
        ("king-ai host status --json; king-ai host --role ops timeline; king-ai skill env", Allow),
        ("king-ai host workflow list --json; king-ai host run usage; king-ai schedule list", Allow),
        ("king-ai agent computer --status; king-ai trade status; king-ai up --help", Allow),
        ("king-ai host --role ops execute-run", Deny),
        ("king-ai host --workspace status --computer status execute-run", Deny),
        ("king-ai host run execute-run", Deny),
        ("king-ai host workflow create --input list", Deny),
        ("king-ai schedule add --at 1h list", Deny),
        ("king-ai agent computer --stop", Deny),
        ("king-ai skill save tidy --agent dev --stdin", Deny),
    ] {
        assert_eq!(Session::new(&world).shell(command).verdict(), expected, "{command}");
    }
}

const WORKTREE: &str = "~/.king-ai/worktrees/job";

fn with_team_worktree() -> World {
    let world = World::new();
    world.git(&["worktree", "add", "-qb", "king-ai/job", world.path(WORKTREE).to_str().unwrap()]);
    world
}

fn in_team_worktree(world: &World) -> Session<'_> {
    let mut session = Session::new(world);
    session.directory = world.path(WORKTREE);
    session
}

#[test]
fn an_agent_in_a_worktree_may_read_the_persons_checkout_and_not_change_it() {
    let world = with_team_worktree();
    world.write(format!("{WORKTREE}/README.md"), "The agent's edit.");
    world.git(&["-C", world.path(WORKTREE).to_str().unwrap(), "stash", "-q"]);
    world.git(&["stash", "-q"]);
    for (command, expected) in [
        ("echo more >> docs/guide.md && git commit -am Guide && git merge main", Allow),
        ("cat {PROJECT}/src/app.js; git -C {PROJECT} diff; cp {PROJECT}/docs/guide.md copy.md", Allow),
        ("sed -i s/a/b/ {PROJECT}/docs/guide.md", Ask),
        ("echo new > {PROJECT}/new.js", Ask),
        ("rm -r {PROJECT}/node_modules", Ask),
        ("cd {PROJECT} && git commit -am Mine", Ask),
        ("git -C {PROJECT} merge king-ai/job", Ask),
        ("git update-ref refs/heads/main HEAD", Ask),
        ("git config user.email dev@example.com", Ask),
        ("git config user.email; git branch topic; git reset --hard main", Allow),
        ("git stash; npm test; git stash pop", Ask),
        ("git stash apply stash@{1}", Allow),
    ] {
        let mut session = in_team_worktree(&world);
        session.is_in_worktree = true;
        assert_eq!(session.shell(command).verdict(), expected, "{command}");
    }
}

#[test]
fn to_the_persons_own_cli_a_worktree_of_the_team_is_a_project() {
    let world = with_team_worktree();
    world.write("~/.king-ai/agents/dev/memory/MEMORY.md", "text");
    for (command, expected) in [
        ("echo more >> docs/guide.md; touch src/token.js; cat src/token.js", Allow),
        ("echo {} > ../../computer.json", Deny),
        ("cd ../../agents/dev && echo more >> memory/MEMORY.md", Deny),
        ("rm -r ..", Deny),
    ] {
        assert_eq!(in_team_worktree(&world).shell(command).verdict(), expected, "{command}");
    }
}
