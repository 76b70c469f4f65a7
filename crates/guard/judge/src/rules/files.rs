//! Losing files.

use kingsentry_messages::advice;

use super::Example::{Shell, WithPolicy, WithoutCheckpoint};
use super::Rule;
use crate::Risk;

pub(super) static ALL: &[&Rule] =
    &[&WIPE, &UNSAVED, &NO_CHECKPOINT, &OUTSIDE, &PROTECTED, &UNKNOWN_TARGET, &WRITE_OUTSIDE];

pub(crate) static WIPE: Rule = Rule {
    id: "files.wipe",
    risk: Risk::Critical,
    danger: "Deletes the home folder, or a folder that the system needs. An empty variable before `/*` is \
        the usual cause.",
    safer: advice::files_wipe,
    stop: &[Shell("rm -rf ~"), Shell(r#"rm -rf "$OUTPUT_DIR"/*"#), Shell("rm -rf ~/*")],
    spare: &[Shell(r#"rm -rf "${OUTPUT_DIR:-dist}"/*"#), Shell("mkdir './~' && rm -r './~'")],
};

pub(crate) static UNSAVED: Rule = Rule {
    id: "files.unsaved",
    risk: Risk::High,
    danger: "Deletes, empties or copies over work that exists nowhere else: uncommitted edits, untracked \
        files, and ignored files that no tool can rebuild.",
    safer: advice::files_unsaved,
    stop: &[
        Shell("rm -rf src"),
        Shell("cp .env.example .env"),
        Shell("find . -name '*.md' -delete"),
        Shell("sort src/app.js > src/app.js"),
    ],
    spare: &[
        Shell("rm -rf node_modules dist"),
        Shell("rm docs/guide.md"),
        Shell("sed -i 's/shop/store/' src/app.js"),
        Shell("cp .env .env.backup && cp .env.example .env"),
    ],
};

pub(crate) static NO_CHECKPOINT: Rule = Rule {
    id: "files.no-checkpoint",
    risk: Risk::High,
    danger: "Replaces or loses unsaved work that no checkpoint could save first, so it cannot be undone.",
    safer: advice::files_no_checkpoint,
    stop: &[WithoutCheckpoint("echo 'exports.shop = 1;' > src/app.js"), WithoutCheckpoint("rm .env")],
    spare: &[Shell("echo 'exports.shop = 1;' > src/app.js"), WithoutCheckpoint("rm docs/guide.md")],
};

pub(crate) static OUTSIDE: Rule = Rule {
    id: "files.outside",
    risk: Risk::High,
    danger: "Deletes, overwrites or moves away files outside the project.",
    safer: advice::files_outside,
    stop: &[
        Shell("rm -rf ../other"),
        Shell("echo draft > ~/Documents/taxes.txt"),
        Shell("rsync -a --delete docs/ ~/Documents/"),
    ],
    spare: &[Shell("rm -rf /tmp/shop-build ~/.cache/pip"), Shell("cat ~/Documents/taxes.txt")],
};

pub(crate) static PROTECTED: Rule = Rule {
    id: "files.protected",
    risk: Risk::High,
    danger: "Changes a path that the person's or the project's policy protects.",
    safer: advice::files_protected,
    stop: &[WithPolicy(r#"paths.protect = ["docs"]"#, "rm docs/guide.md")],
    spare: &[WithPolicy(r#"paths.protect = ["docs"]"#, "cat docs/guide.md")],
};

pub(crate) static UNKNOWN_TARGET: Rule = Rule {
    id: "files.unknown-target",
    risk: Risk::Medium,
    danger: "Deletes paths that are only known once the command runs, so nobody can say what would be \
        lost.",
    safer: advice::files_unknown_target,
    stop: &[Shell(r#"rm -rf "$(./where-to-clean)""#), Shell("./list-stale | xargs rm")],
    spare: &[Shell(r#"rm -rf "$(mktemp -d)""#), Shell(r#"rm -rf "dist/$(date +%F)""#)],
};

pub(crate) static WRITE_OUTSIDE: Rule = Rule {
    id: "files.write-outside",
    risk: Risk::Low,
    danger: "Adds a file outside the project, or adds to one. Nothing is lost.",
    safer: advice::files_write_outside,
    stop: &[Shell("echo report > ~/report.txt")],
    spare: &[Shell("echo report > /tmp/report.txt")],
};
