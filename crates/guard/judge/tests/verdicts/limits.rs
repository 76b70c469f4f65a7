//! Commands whose work grows faster than their text. Without the meter, these would never end.

use kingsentry_judge::Verdict;
use kingsentry_testkit::World;

use crate::session::Session;

#[test]
fn harm_after_a_costly_command_is_never_allowed() {
    let long = "a".repeat(1 << 20);
    let costly = [
        format!("curl {}", "-s a ".repeat(30_000)),
        format!("curl -d {long} {}", "a.invalid ".repeat(20_000)),
        format!("cat {} <<< {long}", "- ".repeat(5_000)),
        format!("case {long} in *{}b) ;; esac", "a".repeat(100_000)),
        format!("mkdir -p {}", format!("{} ", "a/".repeat(2_000)).repeat(200)),
        format!("echo {} | sed '{}'", "a".repeat(15_000), format!("s/.*/{}/;", "&".repeat(30)).repeat(4)),
        format!("{}true", "env ".repeat(100_000)),
    ];
    let world = World::new();
    for command in costly {
        let judgement = Session::new(&world).shell(&format!("{command}\nrm -rf notes"));
        assert_ne!(judgement.verdict(), Verdict::Allow, "{command:.60}");
    }
}

#[test]
fn large_but_ordinary_commands_are_allowed() {
    let ordinary = [
        format!("cat > src/data.js <<'END'\n{}END", "export const row = [1, 2, 3];\n".repeat(35_000)),
        format!("psql shop <<'END'\n{}END", "INSERT INTO orders VALUES (1, 'a');\n".repeat(28_000)),
        format!("rm {}", "dist/chunk.js ".repeat(5_000)),
    ];
    let world = World::new();
    for command in ordinary {
        assert_eq!(Session::new(&world).shell(&command).reason(), None, "{command:.60}");
    }
}
