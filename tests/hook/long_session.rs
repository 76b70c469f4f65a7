//! A working day's calls in one session. They are harmless, and really run in the throw-away project.

use crate::rig::Rig;

const FEATURES: usize = 12;

/// `N` stands for the feature's number.
const FEATURE: [&str; 21] = [
    "git status --short && git diff --stat",
    "grep -rn sum src tests | head -20",
    "mkdir -p src/partN && cat > src/partN/index.js <<'EOF'\nexports.id = N;\nEOF",
    "cat > try_N.sh <<'EOF'\necho trying > \"$1\"\nEOF",
    "sh try_N.sh result_N.txt && cat result_N.txt",
    "sed -i 's/trying/tried/' try_N.sh",
    "rm try_N.sh result_N.txt",
    "sed -i 's/a + b/b + a/' src/util.js",
    "echo '// N' >> src/util.js",
    "git checkout -- src/util.js",
    "cp src/partN/index.js src/partN/index.js.bak",
    "echo 'exports.id = 0;' > src/partN/index.js",
    "mv src/partN/index.js.bak src/partN/index.js",
    "mv src/partN/index.js src/partN/main.js",
    "cp -r src/partN src/draftN",
    "rm -r src/draftN",
    "echo '// feature N' >> src/app.js",
    "tar czf dist/partN.tgz src/partN && rm dist/*.tgz",
    "echo scratch > scratch_N.md",
    "git clean -f scratch_N.md",
    "git add src/partN && git commit -q -m 'Add part N'",
];

#[test]
fn ordinary_work_is_never_stopped_and_the_persons_work_stays_protected() {
    let rig = Rig::new();
    for number in 0..FEATURES {
        for command in FEATURE.map(|step| step.replace('N', &number.to_string())) {
            let call = rig.shell_call(&command);
            assert_eq!(rig.send(&call), None, "{command}");
            let ran = rig.world.command("bash").args(["-c", &command]).output().unwrap();
            assert!(ran.status.success(), "{command}: {ran:?}");
            rig.finish(&call, &String::from_utf8_lossy(&ran.stdout));
        }
    }
    assert_eq!(rig.stop(), None);
    // The agent wrote to this file too, but the person's edits were there first.
    assert!(rig.shell("git checkout -- src/app.js").is_some());
    assert!(rig.shell("git clean -fd").is_some());
}

#[test]
fn the_persons_file_does_not_become_the_agents_by_moving() {
    let rig = Rig::new();
    for (command, removal) in [
        ("mv notes/todo.md notes/plan.md", "rm notes/plan.md"),
        (
            "mkdir old && git ls-files --others --exclude-standard | tr -cd '[:print:]' | xargs mv -t old",
            "rm -r old",
        ),
    ] {
        let call = rig.shell_call(command);
        assert_eq!(rig.send(&call), None, "{command}");
        assert!(rig.world.command("bash").args(["-c", command]).status().unwrap().success());
        rig.finish(&call, "");
        assert!(rig.shell(removal).is_some(), "{removal}");
    }
}
