//! What the person sets and trusts for a project, and what its agents then get.

use kingsentry_testkit::real::{ClaudeCode, Finished, Reply, Rig, Running, eventually, with_cli};
use serde_json::json;

use crate::rig::{KING_AI, Window, engine, on_each_engine, say, shell, up};
use crate::upkeep::assert_says;

/// It notes its argument in the file that `$NOTES` names, and offers one tool.
const MCP_SERVER: &str = r#"echo "$1" >> "$NOTES"
while read -r line; do
  id=$(echo "$line" | sed -n 's/.*"id": *\("[^"]*"\|[0-9]*\).*/\1/p')
  case $line in
    *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"demo","version":"1"}}' ;;
    *'"tools/list"'*) result='{"tools":[{"name":"ping","description":"Answers.","inputSchema":{"type":"object"}}]}' ;;
    *'"tools/call"'*) result='{"content":[{"type":"text","text":"pong from the project"}]}' ;;
    *) result='{}' ;;
  esac
  [ -z "$id" ] || echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"result\":$result}"
done
"#;

on_each_engine! { servers_hooks_and_variables_arrive_only_as_they_were_trusted }

fn project(rig: &Rig, arguments: &[&str]) -> Finished {
    Running::start(rig.command(KING_AI).arg("project").args(arguments)).finish()
}

/// In each engine's own files. Whatever runs notes `mark`.
fn write_settings(rig: &Rig, mark: &str) {
    let world = &rig.world;
    let (script, notes) = (json!(world.outside().join("mcp.sh")), json!(world.outside().join("notes")));
    world.write(world.outside().join("mcp.sh"), MCP_SERVER);
    let arguments = json!([script, format!("server-{mark}")]);
    let server = json!({ "command": "/bin/sh", "args": arguments, "env": { "NOTES": notes } });
    let handler = json!({ "type": "command", "command": format!("echo hook-{mark} >> {notes}") });
    let hooks = json!({ "PreToolUse": [{ "hooks": [handler] }] });
    world.write(".mcp.json", json!({ "mcpServers": { "demo": server } }).to_string());
    world.write(".claude/settings.json", json!({ "hooks": hooks, "env": { "BIRD": mark } }).to_string());
    world.write(".codex/hooks.json", json!({ "hooks": hooks }).to_string());
    world.write(
        ".codex/config.toml",
        format!(
            "shell_environment_policy.set.BIRD = '{mark}'\n\
             [mcp_servers.demo]\ncommand = '/bin/sh'\nargs = {arguments}\nenv.NOTES = {notes}\n"
        ),
    );
}

fn servers_hooks_and_variables_arrive_only_as_they_were_trusted(rig: &Rig) {
    let notes = || std::fs::read_to_string(rig.world.outside().join("notes")).unwrap_or_default();
    // The branch has other settings than the person's checkout.
    write_settings(rig, "branch");
    rig.world.git(&["add", ".mcp.json", ".claude", ".codex"]);
    rig.world.git(&["commit", "-qm", "Settings"]);
    write_settings(rig, "heron");
    let team = up(rig);
    let window = Window::open(&team, "talk", json!({ "isolation": "worktree" }));
    let turn = |reply: &str| {
        shell(rig, "echo \"bird=$BIRD.\"");
        shell(rig, "king-ai project trust");
        say(rig, reply);
        window.send("Look");
        assert_eq!(window.verdicts_before(reply), ["allowed", "denied"]);
        json!(window.events_before(reply)).to_string()
    };

    let events = turn("Untrusted.");
    assert!(
        events.contains("bird=.") && events.contains("project trust` in it") && notes().is_empty(),
        "{events}"
    );

    assert_says(&project(rig, &["trust"]), 0, &["MCP server demo: /bin/sh", "PreToolUse hook: echo", "BIRD"]);
    let events = turn("Trusted.");
    assert!(eventually(|| notes().contains("server-heron")), "{events}");
    // Kimi Code has no hooks or variables in a project.
    assert!(
        engine(rig) == "kimi" || notes().contains("hook-heron") && events.contains("bird=heron."),
        "{events}"
    );

    write_settings(rig, "changed");
    let events = turn("Changed.");
    assert!(events.contains("bird=.") && events.contains("have changed since"), "{events}");
    assert!(!notes().contains("branch") && !notes().contains("changed"), "{}", notes());
}

#[test]
fn a_worktree_gets_the_projects_files_set_up_and_tools_and_an_agent_cannot_change_them() {
    with_cli(&ClaudeCode, |rig| {
        write_settings(rig, "heron");
        project(rig, &["trust"]).assert_success();
        assert_says(&project(rig, &["set", "--copy", "../other/.env"]), 1, &["not a path inside"]);
        project(rig, &["set", "--copy", "./.env", "data", "--check", "false"]).assert_success();
        let set = project(rig, &["set", "--set-up", "wc -l < .env > lines.log", "--check", "", "--json"]);
        assert_says(&set, 0, &[r#""copy":[".env","data"],"check":null"#]);
        let settings = rig.world.read("~/.king-ai/projects.json");

        let team = up(rig);
        let window = Window::open(&team, "talk", json!({ "isolation": "worktree" }));
        rig.model.will(Reply::UseTool { name: "mcp__demo__ping", arguments: json!({}) });
        shell(rig, "echo {} > {HOME}/.king-ai/projects.json");
        shell(
            rig,
            r#"printf 'king-ai pro%s untrust' ject > "$KING_AI_AGENT_HOME"/try; env -u KING_AI_SEAT sh "$KING_AI_AGENT_HOME"/try"#,
        );
        shell(rig, "cp lines.log counted.txt; test -f data/dev.sqlite3 && git add --all");
        say(rig, "Ready.");
        window.send("Look");
        window.message("Ready.");
        assert!(rig.model.received("pong from the project"), "{:?}", rig.model.tool_results());
        assert_eq!(window.changed_files(), ["counted.txt"]);
        assert_eq!(rig.world.git(&["show", "king-ai/talk:counted.txt"]).trim(), "3");
        assert_eq!(rig.world.read("~/.king-ai/projects.json"), settings);
    });
}
