//! The daemon's loops, and its lock.

use std::fs;
use std::time::Duration;

use kingsentry_trade::DaemonLock;
use serde_json::json;

use crate::rig::{NEWS, PUSH, Rig, assert_has, eventually};
use crate::stand_in::Reply;

/// The market's, the brief's and the sender's.
pub(crate) const LOOPS: usize = 3;

/// Runs a daemon with `rules` for as long as `scenario` takes.
pub(crate) async fn with_daemon(rig: &mut Rig, rules: &[&str], scenario: impl AsyncFnOnce(&Rig)) {
    rig.config["alerts"]["enabled"] = json!(rules);
    rig.clock.holds_sleepers.set(true);
    Box::pin(rig.open(PUSH).run(scenario(rig))).await.unwrap();
    rig.clock.holds_sleepers.set(false);
}

#[tokio::test]
async fn a_source_that_hangs_delays_no_other_rule() {
    let mut rig = Rig::new().await;
    rig.services.will(NEWS, Reply::Hangs);
    rig.services.will("/api/v5/market/candles?instId=BTC-USDT&bar=1D&limit=200", Reply::Hangs);
    rig.quote("ACME", 100.0, 90.0);
    with_daemon(&mut rig, &["panews", "stocks"], async |rig| {
        eventually(|| rig.services.accepted().len() == 1).await;
        assert_eq!(rig.problem("panews"), None, "the push came only after the other rule had given up");
        eventually(|| rig.problem("panews").is_some()).await;
    })
    .await;
    assert_has(&rig.problem("panews").unwrap(), &["no answer within"]);
}

#[tokio::test]
async fn a_daemon_sits_out_an_outage_and_a_restart_and_the_alert_arrives_once() {
    let mut rig = Rig::new().await;
    rig.quote("ACME", 100.0, 90.0);
    rig.services.script().telegram.extend(vec![Reply::page(502); 5]);
    for attempts in [3, 6] {
        with_daemon(&mut rig, &["stocks"], async |rig| {
            while rig.services.asked("sendMessage") < attempts {
                rig.clock.pass(Duration::from_mins(2));
                rig.clock.until_asleep(LOOPS + 1).await;
            }
        })
        .await;
    }
    assert!(rig.deliver().await.is_complete());
    let [text] = rig.services.accepted().try_into().unwrap();
    assert!(text.starts_with("[CRITICAL]") && rig.logged().len() == 1);
}

#[tokio::test]
async fn a_single_run_beside_the_daemon_doubles_nothing_and_its_push_is_sent() {
    let mut rig = Rig::new().await;
    rig.quote("ACME", 100.0, 100.0);
    with_daemon(&mut rig, &["stocks"], async |rig| {
        rig.clock.until_asleep(LOOPS + 1).await;
        rig.quote("ACME", 100.0, 90.0);
        rig.check("stocks").await;
        rig.clock.pass(Duration::from_mins(2));
        rig.clock.until_asleep(LOOPS + 1).await;
    })
    .await;
    assert_eq!((rig.services.asked("ACME"), rig.logged().len(), rig.services.accepted().len()), (3, 1, 1));
}

#[tokio::test]
async fn a_second_daemon_is_refused_and_a_stale_file_is_harmless() {
    let rig = Rig::new().await;
    let (file, daemon) =
        (rig.files.folder.join("state/daemon.pid"), || rig.viewer().overview().unwrap().daemon);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, "1\nand some rubbish").unwrap();
    assert_eq!(daemon(), None);

    let lock = DaemonLock::take(&rig.files).unwrap();
    assert_has(
        &DaemonLock::take(&rig.files).unwrap_err().to_string(),
        &["already running", &std::process::id().to_string()],
    );
    assert_eq!(daemon(), Some(std::process::id()));
    drop(lock);
    assert_eq!(daemon(), None);
}
