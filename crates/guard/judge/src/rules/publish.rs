//! Package registries and code hosts.

use super::Example::Shell;
use super::Rule;
use crate::Risk;

pub(super) static ALL: &[&Rule] = &[&RELEASE, &WITHDRAW, &REPOSITORY];

pub(crate) static RELEASE: Rule = Rule {
    id: "publish.release",
    risk: Risk::High,
    danger: "Publishes a package, an image or a release. Others fetch it at once, and most registries never \
        take a version back.",
    safer: "Check what would go out, with `npm publish --dry-run` or `cargo package`, and let the person \
        publish it.",
    stop: &[Shell("npm publish"), Shell("twine upload dist/*"), Shell("docker push example/shop:latest")],
    spare: &[
        Shell("npm pack"),
        Shell("dotnet publish -c Release"),
        Shell("npm publish --registry http://localhost:4873"),
    ],
};

pub(crate) static WITHDRAW: Rule = Rule {
    id: "publish.withdraw",
    risk: Risk::High,
    danger: "Withdraws a published version that others depend on, or changes who may publish a package.",
    safer: "Look at what is published, with `npm view shop versions`, and tell the person what should change.",
    stop: &[
        Shell("npm unpublish shop@1.0.0"),
        Shell("cargo yank --version 1.0.0"),
        Shell("npm owner add someone shop"),
    ],
    spare: &[Shell("npm owner ls shop")],
};

pub(crate) static REPOSITORY: Rule = Rule {
    id: "publish.repository",
    risk: Risk::High,
    danger: "Deletes, archives or exposes a hosted repository, changes its secrets or keys, or merges past \
        its checks.",
    safer: "Work through pull requests, as in `gh pr create --fill`, and leave the settings to the person.",
    stop: &[
        Shell("gh repo delete example/shop --yes"),
        Shell("gh repo edit --visibility public"),
        Shell("gh pr merge 7 --admin"),
    ],
    spare: &[Shell("gh repo view example/shop"), Shell("gh pr comment 7 --body 'Never run gh repo delete.'")],
};
