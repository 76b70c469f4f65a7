//! A CLI's new version may bring a tool that does what no rule would see.

use kingsentry_testkit::real::Rig;

use crate::scenarios::host;

pub(crate) fn every_tool_that_it_offers_is_classified(rig: &Rig) {
    let mut command = rig.cli_command();
    rig.cli.offer_every_tool(&mut command);

    rig.start(command, "Say hello.", None).finish().assert_success();

    let offered = rig.model.tools();
    let seen = offered.iter().filter_map(|tool| rig.cli.hook_name(tool));
    let unknown: Vec<_> = seen.filter(|tool| !host(rig).knows_tool(tool)).collect();
    assert!(offered.len() > 3, "{offered:?}");
    assert!(unknown.is_empty(), "read what these do, and add them to the host's table of tools: {unknown:?}");
}
