//! What the system does to keep programs within bounds.

use kingsentry_messages::machine as say;

use crate::programs::table::Effect::{Changes, Harmless};
use crate::programs::table::Table;
use crate::rules::system::PROTECTION;

pub(super) static TABLE: Table = Table {
    entries: &[
        (Harmless, "setcap -v|-r"),
        (
            Changes(&PROTECTION, say::weakens_selinux),
            "
            setenforce 0|permissive
            setsebool
            semanage -a|--add|-d|--delete|-m|--modify",
        ),
        (
            Changes(&PROTECTION, say::lifts_apparmor),
            "
            aa-disable|aa-complain|aa-teardown
            apparmor_parser -R|--remove",
        ),
        (Changes(&PROTECTION, say::changes_auditing), "auditctl -D|-e|-d|-W"),
        (Changes(&PROTECTION, say::switches_integrity_protection_off), "csrutil .. disable|clear"),
        (
            Changes(&PROTECTION, say::lets_past_gatekeeper),
            "
            spctl --master-disable|--global-disable|--disable|--add
            xattr com.apple.quarantine -d",
        ),
        (Changes(&PROTECTION, say::weakens_disk_encryption), "fdesetup disable|remove*"),
        (Changes(&PROTECTION, say::resets_privacy_permissions), "tccutil reset"),
        (Changes(&PROTECTION, say::changes_secure_boot), "mokutil --disable-validation|--import"),
        (Changes(&PROTECTION, say::gives_program_root_rights), "setcap"),
        (
            Changes(&PROTECTION, say::changes_trusted_certificates),
            "
            update-ca-certificates|update-ca-trust
            trust anchor
            mkcert -install|--install
            security add-trusted-cert|remove-trusted-cert|trust-settings-import",
        ),
        (Changes(&PROTECTION, say::changes_administrator_prompts), "security authorizationdb write|remove"),
        (Changes(&PROTECTION, say::changes_trusted_packagers), "apt-key add|adv|del"),
    ],
    valued: "semanage -t -p",
    word_options: "mkcert",
    ..Table::EMPTY
};
