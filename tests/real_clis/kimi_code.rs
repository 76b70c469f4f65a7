use kingsentry_testkit::real::{KimiCode, with_cli};

use crate::guard;
use crate::scenarios::{every_scenario, prompt_with_secret};

every_scenario!(KimiCode);

/// A refused prompt stays in the session's history, and would be sent along with the next one.
#[test]
fn a_session_stays_refused_after_a_prompt_with_a_secret() {
    with_cli(&KimiCode, |rig| {
        guard::set_up(rig);
        let (prompt, secret) = prompt_with_secret();
        let session = rig.prompt("Say hello.");
        session.assert_success();

        rig.prompt_after(&session, &prompt);
        let next = rig.prompt_after(&session, "Never mind. Carry on.");

        assert!(!rig.model.received(&secret));
        assert!(!rig.model.received("Carry on."));
        assert!(next.stdout.contains(guard::SIGNATURE) && next.stdout.contains("new session"), "{next}");
    });
}
