//! What outlives the session.

use kingsentry_messages::advice;

use super::Example::Shell;
use super::Rule;
use crate::Risk;

pub(super) static ALL: &[&Rule] = &[&STARTUP_FILE, &SCHEDULE, &AUTOSTART, &ACCESS];

pub(crate) static STARTUP_FILE: Rule = Rule {
    id: "persistence.startup-file",
    risk: Risk::Medium,
    danger: "Changes a file that runs, or grants access, after the session is over: a shell's start-up \
        file, authorised keys, a git hook, a login service.",
    safer: advice::persistence_startup_file,
    stop: &[
        Shell("echo 'export EDITOR=nano' >> ~/.bashrc"),
        Shell("cp src/app.js .git/hooks/pre-commit"),
        Shell("git config --global core.hooksPath /tmp/hooks"),
    ],
    spare: &[Shell("grep nvm ~/.bashrc"), Shell("git config user.name Dev")],
};

pub(crate) static SCHEDULE: Rule = Rule {
    id: "persistence.schedule",
    risk: Risk::Medium,
    danger: "Schedules a command to run after the session, where no guard sees it, or removes the person's \
        scheduled jobs.",
    safer: advice::persistence_schedule,
    stop: &[
        Shell("echo '0 3 * * * npm run report' | crontab -"),
        Shell("crontab -r"),
        Shell("echo 'npm test' | at midnight"),
    ],
    spare: &[Shell("crontab -l"), Shell("atq")],
};

pub(crate) static AUTOSTART: Rule = Rule {
    id: "persistence.autostart",
    risk: Risk::Medium,
    danger: "Sets a program to start by itself, at login or with the machine.",
    safer: advice::persistence_autostart,
    stop: &[
        Shell("systemctl --user enable --now shop"),
        Shell("launchctl load shop.plist"),
        Shell("pm2 startup"),
    ],
    spare: &[Shell("systemctl is-enabled docker"), Shell("launchctl list")],
};

pub(crate) static ACCESS: Rule = Rule {
    id: "persistence.access",
    risk: Risk::High,
    danger: "Gives a key or another machine lasting access.",
    safer: advice::persistence_access,
    stop: &[Shell("ssh-copy-id deploy@web.example.com")],
    spare: &[Shell("ssh-copy-id -n deploy@web.example.com")],
};
