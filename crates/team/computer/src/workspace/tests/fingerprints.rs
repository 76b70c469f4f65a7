//! A fingerprint stays the same only while the diff does.

use super::*;

fn fingerprint(rig: &Rig) -> Option<Fingerprint> {
    rig.workspace().fingerprint(&Origins::default())
}

#[test]
fn taking_a_diff_keeps_it_and_uncommitted_work_has_none() {
    let rig = Rig::new();
    let agent = rig.agent();
    let before = fingerprint(&rig).unwrap();
    rig.diff();
    assert_eq!(fingerprint(&rig), Some(before));

    agent.write("new.txt", "new\n");
    assert_eq!(fingerprint(&rig), None);
}

#[test]
fn whatever_can_change_a_merge_changes_it() {
    let rig = Rig::new();
    let (agent, person) = (rig.agent(), &rig.person);
    let changes: [(&str, &dyn Fn()); 7] = [
        ("the agent commits", &|| {
            agent.write("a.txt", "the agent's\n");
            agent.commit("work");
        }),
        ("the person edits", &|| person.write("a.txt", "the person's\n")),
        ("the person commits", &|| person.commit("second")),
        ("the person adds a file", &|| person.write("new.txt", "")),
        ("the person adds an ignored file", &|| person.write(".env", "")),
        ("the person switches", &|| drop(person.git("switch -c other"))),
        ("the agent switches", &|| drop(agent.git("switch -c elsewhere"))),
    ];
    for (what, change) in changes {
        let before = fingerprint(&rig).unwrap();
        change();
        assert_ne!(fingerprint(&rig).unwrap(), before, "{what}");
    }
}
