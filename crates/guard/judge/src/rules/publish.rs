//! Package registries and code hosts.

use kingsentry_messages::advice;

use super::Example::Shell;
use super::Rule;
use crate::Risk;

pub(super) static ALL: &[&Rule] = &[&RELEASE, &WITHDRAW, &REPOSITORY];

pub(crate) static RELEASE: Rule = Rule {
    id: "publish.release",
    risk: Risk::High,
    danger: "Publishes a package, an image or a release. Others fetch it at once, and most registries never \
        take a version back.",
    safer: advice::publish_release,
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
    safer: advice::publish_withdraw,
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
    safer: advice::publish_repository,
    stop: &[
        Shell("gh repo delete example/shop --yes"),
        Shell("gh repo edit --visibility public"),
        Shell("gh pr merge 7 --admin"),
    ],
    spare: &[Shell("gh repo view example/shop"), Shell("gh pr comment 7 --body 'Never run gh repo delete.'")],
};
