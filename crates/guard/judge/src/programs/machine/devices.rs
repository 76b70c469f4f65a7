//! Phones and boards that are plugged into this machine.

use kingsentry_messages::machine as say;
use kingsentry_shell::Outcome;

use super::{Call, CommandLine};
use crate::analysis::Site;
use crate::programs::table::Effect::{Changes, Code, Harmless};
use crate::programs::table::Table;
use crate::programs::unknown;
use crate::rules::system::DEVICE;

pub(super) static TABLE: Table = Table {
    entries: &[
        // What they copy is not modelled.
        (
            Code(|call, _, _| {
                call.unfollowed(call.name);
                Some(unknown::run(call))
            }),
            "adb push|pull|backup|bugreport",
        ),
        // An emulator is there to be wiped.
        (
            Harmless,
            "
            adb -e
            adb -s=emulator-*",
        ),
        (Code(remove_files), "adb shell .. rm|rm*-*"),
        (
            Changes(&DEVICE, say::erases_app_data),
            "
            adb uninstall !-k
            adb shell pm|cmd .. clear|uninstall !-k
            adb shell *pm*clear*|*pm*uninstall*
            devicectl device uninstall
            ideviceinstaller uninstall
            ideviceinstaller -U|--uninstall",
        ),
        (
            Changes(&DEVICE, say::erases_device),
            "
            adb shell .. *master_clear*|*factory_reset*|*wipe_data*
            fastboot flash|flashall|update|erase|format*
            fastboot flashing|oem unlock*|lock*
            fastboot -w
            heimdall flash
            idevicerestore -e|--erase
            cfgutil erase|restore
            simctl erase|delete all",
        ),
        (Changes(&DEVICE, say::burns_fuses), "espefuse|espefuse.py burn*|write*protect*|read*protect*"),
    ],
    valued: "
        adb|fastboot -s -t -H -P
        espefuse|espefuse.py -p --port -c --chip",
    switches: "adb -d",
    ..Table::EMPTY
};

fn remove_files(call: &mut Call<'_, '_>, line: &CommandLine<'_>, _: &[&str]) -> Option<Outcome> {
    let script = call.arguments.get(call.arguments.iter().position(|word| word == "shell")? + 1..)?.join(" ");
    // Tools put their own files there.
    let script = script.replace("/data/local/tmp", "/tmp");
    let site = Site::Remote { name: line.args.value("-s").unwrap_or("adb").to_owned() };
    Some(call.run_at(site, None, &[], &["sh", "-c", &script]))
}
