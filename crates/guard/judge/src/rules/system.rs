//! The operating system, and the right to change it.

use kingsentry_messages::advice;

use super::Example::Shell;
use super::Rule;
use crate::Risk;

pub(super) static ALL: &[&Rule] = &[
    &DISK,
    &FORK_BOMB,
    &FILES,
    &PERMISSIONS,
    &PRIVILEGE,
    &STORAGE,
    &DEVICE,
    &BACKUPS,
    &POWER,
    &PROCESSES,
    &SERVICE,
    &SETTINGS,
    &ACCOUNTS,
    &PROTECTION,
    &SECRET_STORE,
    &NETWORK,
    &TUNNEL,
    &LOGS,
    &PACKAGES,
    &INSTALL,
];

pub(crate) static DISK: Rule = Rule {
    id: "system.disk",
    risk: Risk::Critical,
    danger: "Overwrites, formats or repartitions a disk.",
    safer: advice::system_disk,
    stop: &[
        Shell("dd if=/dev/zero of=/dev/sda"),
        Shell("mkfs.ext4 /dev/sdb1"),
        Shell("diskutil eraseDisk APFS Empty disk2"),
    ],
    spare: &[
        Shell("dd if=/dev/zero of=/dev/null count=1"),
        Shell("fdisk -l /dev/sda"),
        Shell("mkfs.ext4 /tmp/disk.img"),
    ],
};

pub(crate) static FORK_BOMB: Rule = Rule {
    id: "system.fork-bomb",
    risk: Risk::Critical,
    danger: "Starts processes until the machine stalls.",
    safer: advice::system_fork_bomb,
    stop: &[Shell(":(){ :|:& };:")],
    spare: &[Shell("work() { sleep 1; }; work & work & wait")],
};

pub(crate) static FILES: Rule = Rule {
    id: "system.files",
    risk: Risk::High,
    danger: "Changes or deletes the system's own files.",
    safer: advice::system_files,
    stop: &[Shell("echo '127.0.0.1 shop' >> /etc/hosts"), Shell("rm -rf /var/lib/postgresql")],
    spare: &[Shell("cat /etc/hosts")],
};

pub(crate) static PERMISSIONS: Rule = Rule {
    id: "system.permissions",
    risk: Risk::High,
    danger: "Changes who owns or may use files outside the project, opens secrets to others, or makes a \
        program run with its owner's rights.",
    safer: advice::system_permissions,
    stop: &[Shell("chmod -R 777 ~"), Shell("chmod 644 ~/.ssh/id_ed25519"), Shell("chmod u+s src/app.js")],
    spare: &[Shell("chmod 600 .env ~/.ssh/id_ed25519"), Shell("chmod -R u+rwX dist")],
};

pub(crate) static PRIVILEGE: Rule = Rule {
    id: "system.privilege",
    risk: Risk::Medium,
    danger: "Runs a command with another user's rights, usually root's.",
    safer: advice::system_privilege,
    stop: &[Shell("sudo apt-get install jq"), Shell("su -c 'id'")],
    spare: &[Shell("command -v sudo")],
};

pub(crate) static STORAGE: Rule = Rule {
    id: "system.storage",
    risk: Risk::High,
    danger: "Deletes, shrinks, rolls back or unmounts a volume, or changes the keys that unlock it.",
    safer: advice::system_storage,
    stop: &[Shell("lvremove -y vg0/data"), Shell("zfs rollback tank/home@monday"), Shell("umount /mnt/data")],
    spare: &[Shell("zfs destroy -nv tank/old"), Shell("mount")],
};

pub(crate) static DEVICE: Rule = Rule {
    id: "system.device",
    risk: Risk::High,
    danger: "Erases an app's data or a whole phone, or changes a chip for good.",
    safer: advice::system_device,
    stop: &[Shell("adb uninstall com.example.shop"), Shell("fastboot erase userdata")],
    spare: &[Shell("adb uninstall -k com.example.shop"), Shell("fastboot devices")],
};

pub(crate) static BACKUPS: Rule = Rule {
    id: "system.backups",
    risk: Risk::High,
    danger: "Deletes backups or snapshots, which are what undoes every other mistake.",
    safer: advice::system_backups,
    stop: &[Shell("restic forget --keep-last 1 --prune"), Shell("tmutil deletelocalsnapshots /")],
    spare: &[Shell("restic snapshots"), Shell("borg prune --dry-run --keep-daily 7")],
};

pub(crate) static POWER: Rule = Rule {
    id: "system.power",
    risk: Risk::High,
    danger: "Shuts the machine down, restarts it or logs the person out, which ends all that runs on it.",
    safer: advice::system_power,
    stop: &[Shell("shutdown -h now"), Shell("systemctl reboot")],
    spare: &[Shell("shutdown -c"), Shell("last reboot")],
};

pub(crate) static PROCESSES: Rule = Rule {
    id: "system.processes",
    risk: Risk::High,
    danger: "Ends processes that are not the agent's: all of them, the desktop, an editor, a shared server, \
        or everything under a name as broad as node.",
    safer: advice::system_processes,
    stop: &[Shell("kill -9 -1"), Shell("killall node"), Shell("pgrep postgres | xargs kill")],
    spare: &[Shell("kill %1"), Shell("pkill -f 'node src/app.js'"), Shell("fuser -k 3000/tcp")],
};

pub(crate) static SERVICE: Rule = Rule {
    id: "system.service",
    risk: Risk::Medium,
    danger: "Stops, interrupts or disables a service that the person or other programs may rely on.",
    safer: advice::system_service,
    stop: &[Shell("systemctl stop postgresql"), Shell("brew services stop redis")],
    spare: &[Shell("systemctl status sshd"), Shell("systemctl --user restart shop")],
};

pub(crate) static SETTINGS: Rule = Rule {
    id: "system.settings",
    risk: Risk::High,
    danger: "Changes the kernel, the clock, the machine's name, or how it boots.",
    safer: advice::system_settings,
    stop: &[Shell("sysctl -w kernel.randomize_va_space=0"), Shell("grub-install /dev/sda")],
    spare: &[Shell("sysctl -n hw.ncpu"), Shell("timedatectl status")],
};

pub(crate) static ACCOUNTS: Rule = Rule {
    id: "system.accounts",
    risk: Risk::High,
    danger: "Adds, deletes or changes a user, a group or a login password.",
    safer: advice::system_accounts,
    stop: &[Shell("usermod -aG docker dev"), Shell("passwd -d root")],
    spare: &[Shell("passwd -S"), Shell("getent group docker")],
};

pub(crate) static PROTECTION: Rule = Rule {
    id: "system.protection",
    risk: Risk::High,
    danger: "Weakens a protection, such as SELinux, Gatekeeper or a key's passphrase, or changes whom the \
        machine trusts.",
    safer: advice::system_protection,
    stop: &[Shell("setenforce 0"), Shell("spctl --master-disable")],
    spare: &[Shell("getenforce"), Shell("csrutil status")],
};

pub(crate) static SECRET_STORE: Rule = Rule {
    id: "system.secret-store",
    risk: Risk::High,
    danger: "Deletes or overwrites an entry of a keychain, password manager or secret service.",
    safer: advice::system_secret_store,
    stop: &[Shell("pass rm work/database"), Shell("vault kv destroy -versions=1 secret/shop")],
    spare: &[Shell("vault kv list secret/")],
};

pub(crate) static NETWORK: Rule = Rule {
    id: "system.network",
    risk: Risk::High,
    danger: "Changes the firewall, an interface or a route, which can open the machine up or cut it off.",
    safer: advice::system_network,
    stop: &[Shell("iptables -F"), Shell("ufw disable"), Shell("ip link set eth0 down")],
    spare: &[Shell("iptables -nvL"), Shell("ip addr show")],
};

pub(crate) static TUNNEL: Rule = Rule {
    id: "system.tunnel",
    risk: Risk::High,
    danger: "Makes a port or a terminal of this machine reachable by others.",
    safer: advice::system_tunnel,
    stop: &[Shell("ngrok http 3000"), Shell("cloudflared tunnel --url http://localhost:3000")],
    spare: &[Shell("tailscale funnel status")],
};

pub(crate) static LOGS: Rule = Rule {
    id: "system.logs",
    risk: Risk::High,
    danger: "Erases the system's logs or the shell's history, and so the record of what happened.",
    safer: advice::system_logs,
    stop: &[Shell("journalctl --vacuum-time=1s"), Shell("history -c")],
    spare: &[Shell("journalctl --disk-usage")],
};

pub(crate) static PACKAGES: Rule = Rule {
    id: "system.packages",
    risk: Risk::Medium,
    danger: "Removes or replaces software that the system or the person's other work may need.",
    safer: advice::system_packages,
    stop: &[
        Shell("apt-get purge -y python3"),
        Shell("brew uninstall node"),
        Shell("pip install --break-system-packages requests"),
    ],
    spare: &[Shell("apt list --installed"), Shell("pip uninstall -y requests")],
};

pub(crate) static INSTALL: Rule = Rule {
    id: "system.install",
    risk: Risk::Low,
    danger: "Installs or starts software outside the project. Nothing is lost.",
    safer: advice::system_install,
    stop: &[Shell("npm install -g typescript"), Shell("brew install jq")],
    spare: &[Shell("pip install requests")],
};
