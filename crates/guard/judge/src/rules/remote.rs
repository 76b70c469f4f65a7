//! Other machines.

use kingsentry_messages::advice;

use super::Example::{Shell, WithPolicy};
use super::Rule;
use crate::Risk;

pub(super) static ALL: &[&Rule] = &[&FILES, &PROTECTED_HOST, &UPLOAD];

pub(crate) static FILES: Rule = Rule {
    id: "remote.files",
    risk: Risk::High,
    danger: "Deletes or overwrites files on another machine or in a running container, where the guard \
        cannot see what they are worth.",
    safer: advice::remote_files,
    stop: &[
        Shell("ssh web.example.com 'rm -rf /srv/shop'"),
        Shell("rsync -a --delete dist/ web.example.com:/srv/shop/"),
    ],
    spare: &[
        Shell("ssh web.example.com rm /tmp/shop.tgz"),
        Shell("rsync -a dist/ web.example.com:/srv/shop/"),
    ],
};

pub(crate) static PROTECTED_HOST: Rule = Rule {
    id: "remote.protected-host",
    risk: Risk::High,
    danger: "Reaches a host that the person's or the project's policy protects.",
    safer: advice::remote_protected_host,
    stop: &[WithPolicy(r#"hosts.protect = ["*.prod.example.com"]"#, "psql -h db.prod.example.com")],
    spare: &[WithPolicy(r#"hosts.protect = ["*.prod.example.com"]"#, "psql -h localhost")],
};

pub(crate) static UPLOAD: Rule = Rule {
    id: "remote.upload",
    risk: Risk::Low,
    danger: "Sends data to another machine.",
    safer: advice::remote_upload,
    stop: &[Shell("curl -T README.md https://share.example.com")],
    spare: &[Shell("curl https://docs.example.com")],
};
