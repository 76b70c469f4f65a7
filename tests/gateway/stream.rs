//! The stream's order, its filters and its resumption.

use kingsentry_journal::{EventType, Journal, Record};
use serde_json::json;

use crate::gateway::Gateway;
use crate::rig::{Rig, WIPE};

#[test]
fn a_stream_resumes_after_any_event_even_across_a_kill() {
    let rig = Rig::new();
    let gateway = Gateway::start(&rig);
    let mut stream = gateway.stream("");
    rig.shell("ls");
    rig.shell(WIPE);
    let events = [(); 5].map(|()| stream.next());
    let kinds = ["session_start", "decision", "session_risk_change", "alert", "decision"];
    assert_eq!(events.each_ref().map(|event| &event["type"]), kinds);
    drop(gateway);

    let gateway = Gateway::start(&rig);
    for pair in events.windows(2) {
        assert_eq!(gateway.stream(&format!("last_event_id={}", pair[0]["id"])).next(), pair[1]);
    }
    assert_eq!(gateway.stream("types=decision&min_risk=high").next(), events[4]);
}

#[test]
fn a_reader_that_does_not_read_delays_nobody_and_loses_nothing() {
    let rig = Rig::new();
    let gateway = Gateway::start(&rig);
    let (mut stalled, mut eager) = (gateway.stream("types=decision"), gateway.stream("session_id=one"));
    drop(gateway.stream(""));
    // Far more than the sockets between them can hold.
    let bulk = Record {
        payload: json!({ "lines": vec!["… ".repeat(1000); 4] }),
        ..Record::new("kimi-cli", "Notification")
    };
    let (journal, bulk) = (Journal::new(&rig.world.path("~/.clawsentry")), bulk.seal());
    (0..800).for_each(|_| journal.append(&bulk).unwrap());
    rig.shell("ls");

    assert_eq!(eager.next_of("decision")["command"], "ls");
    for number in 1..=801 {
        let event = stalled.next();
        assert_eq!(event["record_id"], number);
        assert_eq!(event["event_type"] == json!(EventType::PreAction), number == 801);
    }
}
