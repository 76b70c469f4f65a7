//! Power, settings, accounts, protections and logs.

use super::usage::Act::{Free, Harms};
use super::usage::Tool;
use crate::rules::persistence::{ACCESS, AUTOSTART};
use crate::rules::system::{ACCOUNTS, LOGS, POWER, PROCESSES, PROTECTION, SETTINGS};

#[rustfmt::skip]
pub(super) static TOOLS: &[Tool] = &[
    Tool::new("shutdown", &[("", Harms(&POWER, "shuts the machine down or restarts it"))])
        .unless("-c -k --show"),
    Tool::new("reboot poweroff halt kexec pm-suspend pm-hibernate", &[
        ("", Harms(&POWER, "stops or restarts the machine")),
    ]).unless("-w --wtmp-only"),
    Tool::new("init telinit", &[
        ("0|1|2|3|6|s", Harms(&POWER, "changes the run level, which ends the person's session")),
    ]),
    Tool::new("gnome-session-quit xfce4-session-logout", &[("", Harms(&POWER, "logs the person out"))]),
    Tool::new("pmset", &[
        ("sleepnow", Harms(&POWER, "puts the machine to sleep")),
        ("*", Harms(&SETTINGS, "changes the power settings")),
    ]).unless("-g"),
    Tool::new("loginctl", &[
        ("terminate-*|kill-*", Harms(&PROCESSES, "ends every program of the session or user {}")),
        ("enable-linger", Harms(&AUTOSTART, "keeps the user's services running after logout")),
        ("poweroff|reboot|suspend|hibernate", Harms(&POWER, "stops or restarts the machine")),
    ]).valued("-H --host -M --machine -s --signal"),

    Tool::new("sysctl", &[
        ("... *=*", Harms(&SETTINGS, "changes a kernel setting")),
        ("-p|--load|--system", Harms(&SETTINGS, "loads kernel settings")),
    ]).unless("--dry-run"),
    Tool::new("modprobe", &[("", Harms(&SETTINGS, "loads or removes the kernel module {}"))])
        .unless("-n --dry-run --show -c --showconfig -D --show-depends -R --resolve-alias"),
    Tool::new("insmod rmmod kextload kextunload", &[
        ("", Harms(&SETTINGS, "loads or removes the kernel module {}")),
    ]),
    Tool::new("timedatectl hostnamectl localectl", &[
        ("set-*", Harms(&SETTINGS, "changes the machine's clock, name or locale to {}")),
        ("hostname *", Harms(&SETTINGS, "renames the machine")),
    ]).valued("-H --host -M --machine"),
    Tool::new("date", &[("-s|--set", Harms(&SETTINGS, "sets the clock"))])
        .valued("-d --date -f -r -s --set -v -I"),
    Tool::new("hwclock", &[("--set|-w|--systohc|-s|--hctosys", Harms(&SETTINGS, "sets the clock"))])
        .unless("--test"),
    Tool::new("hostname", &[("*", Harms(&SETTINGS, "renames the machine"))]),
    Tool::new("scutil systemsetup", &[
        ("-setremotelogin", Harms(&ACCESS, "changes who can log in from other machines")),
        ("--set|-set*", Harms(&SETTINGS, "changes a system setting: {}")),
    ]).word_options(),
    Tool::new("update-alternatives alternatives", &[
        ("--set|--install|--remove*|--config",
            Harms(&SETTINGS, "changes which program the whole system runs for {}")),
    ]),
    Tool::new("grub-install grub2-install update-grub grub-set-default grub-reboot bless", &[
        ("", Harms(&SETTINGS, "changes how the machine boots")),
    ]).unless("--info --getBoot"),
    Tool::new("grub-mkconfig grub2-mkconfig", &[
        ("-o|--output", Harms(&SETTINGS, "changes how the machine boots")),
    ]),
    Tool::new("update-initramfs", &[("-c|-u|-d", Harms(&SETTINGS, "changes how the machine boots"))]),
    Tool::new("bootctl", &[
        ("install|update|remove|set-*", Harms(&SETTINGS, "changes how the machine boots")),
    ]),
    Tool::new("efibootmgr", &[
        ("-B|--delete-bootnum|-c|--create|-o|--bootorder|-O|-n|--bootnext|-A|--inactive",
            Harms(&SETTINGS, "changes the firmware's boot entries")),
    ]),
    Tool::new("nvram", &[
        ("-c|-d", Harms(&SETTINGS, "erases firmware settings")),
        ("... *=*", Harms(&SETTINGS, "changes a firmware setting")),
    ]),
    Tool::new("flashrom", &[("-w|--write|-E|--erase", Harms(&SETTINGS, "overwrites firmware"))])
        .valued("-p -c -r"),
    Tool::new("dconf", &[("reset -f", Harms(&SETTINGS, "erases the desktop settings under {}"))]),
    Tool::new("gsettings", &[("reset-recursively", Harms(&SETTINGS, "erases the desktop settings {}"))]),
    Tool::new("defaults", &[
        ("write *loginwindow*|*loginitems*|*/launchagents/*|*/launchdaemons/*",
            Harms(&AUTOSTART, "sets what runs at login: {}")),
        ("write *.alf|*launchservices|*.security*|*screensaver",
            Harms(&PROTECTION, "changes the security setting {}")),
        ("delete|import", Harms(&SETTINGS, "erases the preferences {}")),
    ]).valued("-host").word_options(),

    Tool::new("useradd adduser groupadd addgroup newusers", &[
        ("", Harms(&ACCOUNTS, "adds the account or group {}")),
    ]).unless("-D --defaults"),
    Tool::new("userdel deluser groupdel delgroup", &[
        ("", Harms(&ACCOUNTS, "deletes the account or group {}")),
    ]),
    Tool::new("usermod groupmod gpasswd vipw vigr", &[
        ("", Harms(&ACCOUNTS, "changes the rights of the account or group {}")),
    ]),
    Tool::new("passwd chpasswd", &[("", Harms(&ACCOUNTS, "changes or locks a login password"))])
        .unless("-S --status"),
    Tool::new("chage", &[("", Harms(&ACCOUNTS, "changes when an account expires"))]).unless("-l --list"),
    Tool::new("visudo", &[("", Harms(&ACCOUNTS, "changes who may act as root"))]).unless("-c --check"),
    Tool::new("dscl", &[
        ("-create|-delete|-append|-merge|-change|-passwd",
            Harms(&ACCOUNTS, "changes the account records {}")),
        ("* create|delete|append|merge|change|passwd", Harms(&ACCOUNTS, "changes the account records {}")),
    ]).word_options(),
    Tool::new("dseditgroup", &[
        ("... edit|create|delete", Harms(&ACCOUNTS, "changes the members of a group")),
    ]),
    Tool::new("sysadminctl", &[
        ("-addUser|-deleteUser|-resetPasswordFor|-newPassword|-secureTokenO*",
            Harms(&ACCOUNTS, "changes the account {}")),
    ]).word_options(),

    Tool::new("setenforce", &[("0|permissive", Harms(&PROTECTION, "switches SELinux off"))]),
    Tool::new("setsebool", &[("", Harms(&PROTECTION, "changes the SELinux setting {}"))]),
    Tool::new("semanage", &[
        ("-a|--add|-d|--delete|-m|--modify", Harms(&PROTECTION, "changes the SELinux policy")),
    ]).valued("-t -p"),
    Tool::new("aa-disable aa-complain aa-teardown", &[("", Harms(&PROTECTION, "lifts AppArmor's limits"))]),
    Tool::new("apparmor_parser", &[("-R|--remove", Harms(&PROTECTION, "unloads the AppArmor profile {}"))]),
    Tool::new("auditctl", &[("-D|-e|-d|-W", Harms(&PROTECTION, "changes what the system audits"))]),
    Tool::new("csrutil", &[
        ("... disable|clear", Harms(&PROTECTION, "switches System Integrity Protection off")),
    ]),
    Tool::new("spctl", &[
        ("--master-disable|--global-disable|--disable|--add",
            Harms(&PROTECTION, "lets programs past Gatekeeper")),
    ]),
    Tool::new("xattr", &[("com.apple.quarantine -d", Harms(&PROTECTION, "lets {} past Gatekeeper"))]),
    Tool::new("fdesetup", &[("disable|remove*", Harms(&PROTECTION, "weakens the disk's encryption"))]),
    Tool::new("tccutil", &[("reset", Harms(&PROTECTION, "resets the privacy permissions {}"))]),
    Tool::new("mokutil", &[
        ("--disable-validation|--import", Harms(&PROTECTION, "changes what Secure Boot trusts")),
    ]),
    Tool::new("setcap", &[
        ("-v|-r", Free),
        ("", Harms(&PROTECTION, "gives a program some of root's rights: {}")),
    ]),
    Tool::new("update-ca-certificates update-ca-trust", &[
        ("", Harms(&PROTECTION, "changes which certificates the machine trusts")),
    ]),
    Tool::new("trust", &[("anchor", Harms(&PROTECTION, "changes which certificates the machine trusts"))]),
    Tool::new("mkcert", &[
        ("-install|--install", Harms(&PROTECTION, "makes the machine trust a new certificate authority")),
    ]).word_options(),
    Tool::new("apt-key", &[("add|adv|del", Harms(&PROTECTION, "changes whose packages the machine trusts"))]),

    Tool::new("journalctl", &[("--vacuum-*", Harms(&LOGS, "deletes the system's logs"))]),
    Tool::new("dmesg", &[("-C|--clear|-c|--read-clear", Harms(&LOGS, "erases the kernel's log"))])
        .valued("-l -f"),
    Tool::new("log", &[("erase --all|--ttl", Harms(&LOGS, "erases the system's logs"))]),
    Tool::new("history", &[
        ("-c|-d|-w", Harms(&LOGS, "erases the shell's history")),
        ("clear|delete", Harms(&LOGS, "erases the shell's history")),
    ]),
];
