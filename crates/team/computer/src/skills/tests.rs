use std::fs::{File, Permissions};
use std::os::unix::fs::{PermissionsExt as _, symlink};
use std::time::{Duration, SystemTime};

use kingsentry_protocol::Engine;
use serde_json::Value;
use sha2::{Digest as _, Sha256};
use tempfile::TempDir;

use super::install::folder_for;
use super::*;

const FOLDING: &str = "---\nname: folding\ndescription: Folds cranes\n---\nFold.\n";

struct Rig {
    _folder: TempDir,
    root: PathBuf,
    home: Home,
    agent: AgentHome,
    settings: SkillSettings,
}

impl Rig {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let home = Home::at(&root.join("home"));
        let agent = AgentHome::create(&home, &"dev".parse().unwrap()).unwrap();
        let settings = SkillSettings { roots: vec![root.join("pack")], snapshots: None, max_learned: 2 };
        let rig = Self { _folder: folder, root, home, agent, settings };
        rig.write("pack/folding/SKILL.md", FOLDING);
        rig
    }

    fn write(&self, path: impl AsRef<Path>, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn activate(&self) -> Activation {
        self.settings.activate(&self.home, &self.agent)
    }

    fn snapshot(&self) -> SkillSnapshot {
        self.activate().given.snapshot.unwrap()
    }

    fn installed(&self, path: &str) -> PathBuf {
        self.agent.root().join(".claude/skills").join(path)
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.installed(path)).unwrap()
    }

    fn learned(&self) -> Learned {
        Learned::within(&self.home, self.agent.id(), self.settings.max_learned)
    }

    fn learn(&self, name: &str, text: &str) -> Result<(), LearnedError> {
        self.learned().save(&name.parse()?, None, text)
    }
}

fn names_in(folder: &Path) -> Vec<String> {
    entries(folder).unwrap().iter().map(|path| name_of(path)).collect()
}

#[track_caller]
fn assert_reports(problems: &[kingsentry_messages::Message], parts: &[&str]) {
    assert_eq!(problems.len(), parts.len(), "{problems:#?}");
    for (problem, part) in problems.iter().zip(parts) {
        assert!(problem.to_string().contains(part), "no {part:?} in {problem}");
    }
}

#[test]
fn a_skill_reaches_every_engine_whole_and_is_withdrawn_from_each() {
    let rig = Rig::new();
    rig.write("pack/folding/scripts/折.sh", "#!/bin/sh\n");
    fs::set_permissions(rig.root.join("pack/folding/scripts/折.sh"), Permissions::from_mode(0o4755)).unwrap();
    rig.write("pack/no-skill/README.md", "");
    rig.write("pack/other/SKILL.md", "Other.");
    let shelves = Engine::ALL.map(|engine| rig.agent.root().join(folder_for(engine)));
    rig.activate();
    for shelf in &shelves {
        assert_eq!(names_in(shelf), ["folding", "other"]);
        assert_eq!(fs::read_to_string(shelf.join("folding/SKILL.md")).unwrap(), FOLDING);
        let mode = |path| shelf.join(path).metadata().unwrap().permissions().mode() & 0o7777;
        assert_eq!((mode("folding/scripts/折.sh"), mode("folding/SKILL.md")), (0o700, 0o600));
    }

    fs::remove_dir_all(rig.root.join("pack/folding")).unwrap();
    rig.activate();
    assert!(shelves.iter().all(|shelf| names_in(shelf) == ["other"]));
}

#[test]
fn a_folder_that_was_not_installed_is_never_replaced_or_removed() {
    let mut rig = Rig::new();
    rig.write(rig.installed("folding/SKILL.md"), "Mine.");
    rig.write("pack/other/SKILL.md", "Other.");
    assert_reports(&rig.activate().own_problems, &["did not put there"]);
    fs::rename(rig.installed("other"), rig.installed("my-variant")).unwrap();

    rig.settings.roots.clear();
    assert!(rig.activate().given.snapshot.is_none());
    assert_eq!(names_in(&rig.installed("")), ["folding", "my-variant"]);
    assert_eq!(rig.read("folding/SKILL.md"), "Mine.");
}

#[test]
fn a_changed_copy_is_restored_and_what_a_script_left_does_not_count() {
    let rig = Rig::new();
    rig.activate();
    rig.write(rig.installed("folding/cache"), "kept");
    rig.activate();
    assert_eq!(rig.read("folding/cache"), "kept");

    rig.write(rig.installed("folding/SKILL.md"), &FOLDING.replace("Fold.", "Tear."));
    rig.activate();
    assert_eq!(rig.read("folding/SKILL.md"), FOLDING);
}

#[test]
fn no_link_is_followed_out_of_a_skill_or_out_of_the_home() {
    let rig = Rig::new();
    rig.write("private/key", "secret");
    rig.write("private/SKILL.md", "secret");
    rig.write("pack/folding/notes/a.md", "inside");
    for (link, target) in [
        ("folding/key", "../../private/key"),
        ("folding/keys", "../../private"),
        ("folding/notes/loop", ".."),
        ("folding/nowhere", "missing"),
        ("folding/same.md", "notes/a.md"),
    ] {
        symlink(target, rig.root.join("pack").join(link)).unwrap();
    }
    fs::create_dir(rig.root.join("pack/thief")).unwrap();
    symlink("../../private/SKILL.md", rig.root.join("pack/thief/SKILL.md")).unwrap();
    symlink(rig.root.join("private"), rig.agent.root().join(".grok")).unwrap();

    let activation = rig.activate();
    assert_reports(
        &activation.shared_problems,
        &["without key, keys, notes/loop, nowhere", "not a file inside"],
    );
    assert_reports(&activation.own_problems, &[".grok is a link"]);
    assert_eq!(names_in(&rig.installed("folding")), [skill::RECEIPT, "SKILL.md", "notes", "same.md"]);
    assert_eq!(rig.read("folding/same.md"), "inside");
    assert_eq!(names_in(&rig.root.join("private")), ["SKILL.md", "key"]);
}

#[test]
fn missing_roots_and_clashes_are_reported_and_the_first_of_a_name_wins() {
    let mut rig = Rig::new();
    rig.write("second/Folding/SKILL.md", "Second.");
    rig.write("empty/README.md", "");
    rig.settings.roots.extend(["missing", "second", "empty", "pack/."].map(|name| rig.root.join(name)));
    rig.learn("folding", "Learned.").unwrap();

    let activation = rig.activate();
    assert_reports(
        &activation.shared_problems,
        &["missing, which cannot be read", "clashes", "holds no folder"],
    );
    assert_reports(&activation.own_problems, &["clashes"]);
    assert_eq!(rig.read("folding/SKILL.md"), FOLDING);
}

#[test]
fn a_declared_name_that_an_engine_would_drop_is_reported() {
    let rig = Rig::new();
    rig.write("pack/long/SKILL.md", &format!("---\nname: {}\n---\nText.", "n".repeat(65)));
    rig.write("pack/twin/SKILL.md", "---\nname: Folding\n---\nText.");

    assert_reports(&rig.activate().shared_problems, &["more than 64 characters", "clashes"]);
    assert!(!rig.installed("twin").exists());
}

#[test]
fn a_skill_past_a_limit_is_left_out_and_the_others_stay() {
    let rig = Rig::new();
    for name in ["deep", "large", "many"] {
        rig.write(format!("pack/{name}/SKILL.md"), "Text.");
    }
    rig.write(format!("pack/deep/{}file", "d/".repeat(17)), "");
    File::create(rig.root.join("pack/large/data")).unwrap().set_len(1 << 40).unwrap();
    for number in 0..2000 {
        rig.write(format!("pack/many/{number}"), "");
    }
    assert_reports(&rig.activate().shared_problems, &["16 deep", "25 MiB", "2000 files"]);
    assert_eq!(names_in(&rig.installed("")), ["folding"]);
}

#[test]
fn a_document_as_people_save_it_becomes_one_that_engines_load() {
    let bare = "---\nname: \"folding\"\ndescription: \"Cranes: \\\"how\\\"\"\n---\n# Cranes: \"how\"\n";
    let folded = "---\nname: folding\ndescription: >-\n  Folds\n  cranes\n---\n";
    for (name, text, wanted) in [
        ("SKILL.md", format!("\u{feff}\r\n{}", FOLDING.replace('\n', "\r\n")), FOLDING),
        ("skill.MD", FOLDING.replace('\n', "\r"), FOLDING),
        ("SKILL.md", "# Cranes: \"how\"\n".to_owned(), bare),
        ("SKILL.md", folded.to_owned(), folded),
    ] {
        let rig = Rig::new();
        fs::remove_file(rig.root.join("pack/folding/SKILL.md")).unwrap();
        rig.write(format!("pack/folding/{name}"), &text);
        rig.activate();
        assert_eq!(rig.read("folding/SKILL.md"), wanted);
    }
}

#[test]
fn only_values_that_are_not_yaml_are_quoted() {
    let installed = |field: &str| {
        let rig = Rig::new();
        rig.write("pack/folding/SKILL.md", &FOLDING.replace("cranes\n", &format!("cranes\n{field}\n")));
        rig.activate();
        rig.read("folding/SKILL.md")
    };
    for field in [
        "a: 'It''s: so' # why: not",
        "a: \"Say \\\"b: c\\\"\"",
        "a: [b, {c: d}]",
        "a: \n  b: c",
        "a:\n- b: c",
        "a: |\n  b: c\n\n  d",
        "a: https://example.com",
        "# a: b: c",
    ] {
        assert!(installed(field).contains(&format!("\n{field}\n")), "{field}");
    }
    for value in ["Use when: asked", "[file] [line]", "\"Cranes\" are good", "`fold` it", "*.md", "b\n  c: d"]
    {
        let quoted = format!("\na: {}\n---\n", Value::from(value.replace("\n ", "")));
        assert!(installed(&format!("a: {value}")).contains(&quoted), "{value}");
    }
}

#[test]
fn a_snapshot_has_hashes_and_is_reused_until_something_changes() {
    let rig = Rig::new();
    let first = rig.snapshot();
    let (root, manifest) = (Path::new(&first.path), Path::new(&first.path).join("manifest.json"));
    let written = fs::read_to_string(&manifest).unwrap();
    let entry = &serde_json::from_str::<Value>(&written).unwrap()["skills"][0];
    assert_eq!(entry["files"][0]["sha256"], format!("{:x}", Sha256::digest(FOLDING)));
    assert_eq!(root.parent().unwrap(), rig.agent.root().join(".king-ai/skill-snapshots"));
    assert_eq!((rig.snapshot(), fs::read_to_string(&manifest).unwrap()), (first.clone(), written));

    let copy = Path::new(entry["snapshotDir"].as_str().unwrap()).join("SKILL.md");
    rig.write(&copy, "Altered.");
    assert_eq!(rig.snapshot(), first);
    rig.write("pack/folding/more.md", "More.");
    assert_ne!(rig.snapshot().id, first.id);
    assert_eq!(fs::read_to_string(copy).unwrap(), FOLDING);
}

#[test]
fn only_our_own_snapshots_are_pruned_by_age_and_number() {
    let mut rig = Rig::new();
    let folder = rig.root.join("audit");
    rig.settings.snapshots = Some(folder.clone());
    let use_last = |snapshot: &Path, days_ago: u64| {
        let time = SystemTime::now() - Duration::from_hours(24 * days_ago);
        File::open(snapshot.join("manifest.json")).unwrap().set_modified(time).unwrap();
    };
    let change = |number: usize| {
        rig.write("pack/folding/version", &number.to_string());
        PathBuf::from(rig.snapshot().path)
    };
    let (old, recent, saved) = (change(0), change(1), folder.join("skills-saved"));
    fs::rename(change(2), &saved).unwrap();
    for (snapshot, days_ago) in [(&old, 31), (&recent, 29), (&saved, 31)] {
        use_last(snapshot, days_ago);
    }
    change(3);
    assert!(!old.exists() && recent.exists());

    for number in 4..3 + snapshot::MAX_KEPT {
        change(number);
    }
    assert!(!recent.exists() && saved.exists());
    assert_eq!(names_in(&folder).len(), snapshot::MAX_KEPT + 1);
}

#[test]
fn a_learned_skill_cannot_act_by_itself() {
    let rig = Rig::new();
    let hooked =
        "---\nname: x\ndescription: 'It''s tidy'\nhooks:\n  Stop: touch x\n---\nRead @~/notes, use `vec!`.";
    rig.learn("Tidy", hooked).unwrap();
    assert!(rig.snapshot().skills.iter().any(|skill| skill.name == "tidy" && skill.is_learned));
    assert_eq!(
        rig.read("tidy/SKILL.md"),
        "---\nname: \"tidy\"\ndescription: \"It's tidy\"\n---\nRead (at)~/notes, use `vec!`.\n"
    );
    for text in ["Now !`touch x`", "!`touch x`", "Run\n```!\ntouch x\n```"] {
        assert!(matches!(rig.learn("tidy", text), Err(LearnedError::Command(_))), "{text}");
    }
}

#[test]
fn learned_skills_keep_to_their_limits() {
    let rig = Rig::new();
    for name in ["", "../up", "-x", "a b", &"a".repeat(50)] {
        assert!(matches!(rig.learn(name, "Text."), Err(LearnedError::BadName)), "{name}");
    }
    assert!(matches!(rig.learn("a", " \n"), Err(LearnedError::Empty)));
    assert!(matches!(rig.learn("a", &"x".repeat(Learned::MAX_BYTES + 1)), Err(LearnedError::TooLong)));
    for (name, text) in [("a", "First."), ("b", "Second."), ("a", "Again.")] {
        rig.learn(name, text).unwrap();
    }
    assert!(matches!(rig.learn("c", "Third."), Err(LearnedError::TooMany(2))));
    assert_eq!(
        rig.learned().list().unwrap(),
        [("a".into(), "Again.".into()), ("b".into(), "Second.".into())]
    );
}

#[test]
fn a_packs_skills_are_told_from_its_templates_and_its_own_tools() {
    let rig = Rig::new();
    let roots = |pack: &str| roots_in_pack(&rig.root.join(pack));
    let path = |name: &str| rig.root.join(name).to_str().unwrap().to_owned();
    for skill in
        ["plugins/a/skills/x", "plugins/b/skills/y", "template", ".claude/skills/z", "node_modules/skills/n"]
    {
        rig.write(format!("club/{skill}/SKILL.md"), "Text.");
    }
    rig.write("a,b/x/SKILL.md", "Text.");
    assert_eq!(roots("club").unwrap(), [path("club/plugins/a/skills"), path("club/plugins/b/skills")]);
    assert_eq!(roots("pack").unwrap(), [path("pack")]);
    assert!(matches!(roots("pack/folding"), Err(PackError::OneSkill(_))));
    assert!(matches!(roots("home"), Err(PackError::NoSkills(_))));
    assert!(matches!(roots("a,b"), Err(PackError::Unnameable(_))));
}
