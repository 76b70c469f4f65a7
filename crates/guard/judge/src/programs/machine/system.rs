//! Power, settings, accounts and logs.

use kingsentry_messages::machine as say;

use crate::programs::table::Effect::{Changes, Harmless};
use crate::programs::table::Table;
use crate::rules::persistence::{ACCESS, AUTOSTART};
use crate::rules::system::{ACCOUNTS, LOGS, POWER, PROCESSES, PROTECTION, SETTINGS};

pub(super) static TABLE: Table = Table {
    entries: &[
        (
            Harmless,
            "
            shutdown -c|-k|--show
            reboot|poweroff|halt|kexec -w|--wtmp-only
            pmset -g
            modprobe -n|--show|-c|--showconfig|-D|--show-depends|-R|--resolve-alias
            hwclock --test
            bless --info|--getBoot
            useradd|adduser -D|--defaults
            passwd -S|--status
            chage -l|--list
            visudo -c|--check",
        ),
        (
            Changes(&POWER, say::stops_machine),
            "
            shutdown|reboot|poweroff|halt|kexec|pm-suspend|pm-hibernate
            loginctl poweroff|reboot|suspend|hibernate
            pmset sleepnow",
        ),
        (
            Changes(&POWER, say::ends_session),
            "
            init|telinit 0|1|2|3|6|s
            gnome-session-quit|xfce4-session-logout",
        ),
        (Changes(&PROCESSES, say::ends_programs_of_session), "loginctl terminate-*|kill-*"),
        (Changes(&AUTOSTART, say::keeps_services_running), "loginctl enable-linger"),
        (
            Changes(&AUTOSTART, say::changes_login_items),
            "defaults write *loginwindow*|*loginitems*|*/launchagents/*|*/launchdaemons/*",
        ),
        (
            Changes(&PROTECTION, say::changes_security_setting),
            "defaults write *.alf|*launchservices|*.security*|*screensaver",
        ),
        (Changes(&ACCESS, say::changes_remote_login), "systemsetup -setremotelogin"),
        (
            Changes(&SETTINGS, say::changes_system_setting),
            "
            pmset *
            scutil|systemsetup --set|-set*
            timedatectl|hostnamectl|localectl set-*",
        ),
        (
            Changes(&SETTINGS, say::changes_kernel_settings),
            "
            sysctl .. *=*
            sysctl -p|--load|--system",
        ),
        (Changes(&SETTINGS, say::changes_kernel_modules), "modprobe|insmod|rmmod|kextload|kextunload"),
        (
            Changes(&SETTINGS, say::renames_machine),
            "
            hostnamectl hostname *
            hostname *",
        ),
        (
            Changes(&SETTINGS, say::sets_clock),
            "
            date -s|--set
            hwclock --set|-w|--systohc|-s|--hctosys",
        ),
        (
            Changes(&SETTINGS, say::changes_default_program),
            "update-alternatives|alternatives --set|--install|--remove*|--config",
        ),
        (
            Changes(&SETTINGS, say::changes_boot),
            "
            grub-install|grub2-install|update-grub|grub-set-default|grub-reboot|bless
            grub-mkconfig|grub2-mkconfig -o|--output
            update-initramfs -c|-u|-d
            bootctl install|update|remove|set-*
            efibootmgr -B|--delete-bootnum|-c|--create|-o|--bootorder|-O|-n|--bootnext|-A|--inactive",
        ),
        (
            Changes(&SETTINGS, say::changes_firmware),
            "
            nvram -c|-d
            nvram .. *=*
            flashrom -w|--write|-E|--erase",
        ),
        (
            Changes(&SETTINGS, say::erases_preferences),
            "
            dconf reset -f
            gsettings reset-recursively
            defaults delete|import",
        ),
        (Changes(&ACCOUNTS, say::adds_account), "useradd|adduser|groupadd|addgroup|newusers"),
        (Changes(&ACCOUNTS, say::deletes_account), "userdel|deluser|groupdel|delgroup"),
        (
            Changes(&ACCOUNTS, say::changes_account),
            "
            usermod|groupmod|gpasswd|vipw|vigr|chage
            dscl -create|-delete|-append|-merge|-change|-passwd
            dscl * create|delete|append|merge|change|passwd
            dseditgroup .. edit|create|delete
            sysadminctl -addUser|-deleteUser|-resetPasswordFor|-newPassword|-secureTokenO*",
        ),
        (Changes(&ACCOUNTS, say::changes_password), "passwd|chpasswd"),
        (Changes(&ACCOUNTS, say::changes_sudoers), "visudo"),
        (
            Changes(&LOGS, say::erases_system_logs),
            "
            journalctl --vacuum-*
            dmesg -C|--clear|-c|--read-clear
            log erase --all|--ttl",
        ),
        (
            Changes(&LOGS, say::erases_shell_history),
            "
            history -c|-d|-w
            history clear|delete",
        ),
    ],
    valued: "
        loginctl -H --host -M --machine -s --signal
        timedatectl|hostnamectl|localectl -H --host -M --machine
        date -d --date -f -r -s --set -v -I
        flashrom -p -c -r
        defaults -host
        dmesg -l -f",
    word_options: "scutil systemsetup defaults dscl sysadminctl",
    ..Table::EMPTY
};
