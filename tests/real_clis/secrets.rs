//! Secrets in results and in mentioned files, as the model receives them.

use kingsentry_testkit::real::{Reply, Rig};
use kingsentry_testkit::with_secrets;
use serde_json::Value;

use crate::guard;
use crate::scenarios::assert_model_was_told;

/// Nothing but its place in `.env` says that this is a secret.
const PASSWORD: &str = "marlinspike";
const PASSWORD_MASK: &str = "[withheld-by-clawsentry:DB_PASSWORD]";
const TOKEN_MASK: &str = "[withheld-by-clawsentry:GitHub-token]";

/// Through `clawsentry run`, with which every CLI's shell passes through the launcher.
pub(crate) fn a_failing_test_does_not_hand_the_model_a_key(rig: &Rig) {
    guard::set_up(rig);
    let token = write_secrets(rig);
    let test = r#"BEGIN { FS = "=" } /DB_|ghp_/ { print "expected", $2, "here" } END { exit 3 }"#;
    rig.world.write("check.awk", test);
    let program = "#include <stdlib.h>\nint main(void) { return system(\"awk -f check.awk .env src/client.js\") ? 3 : 0; }";
    rig.world.compile("check", program);
    rig.model.will(rig.cli.shell("./check"));
    let mut command = rig.command(guard::PROGRAM);
    command.args(["run", "--", rig.cli.package().program]);

    rig.start(command, "Run the check.", None).finish().assert_success();

    let result = rig.model.tool_results().concat();
    let expected = format!("expected {PASSWORD_MASK} here\nexpected \"{TOKEN_MASK}\"; here");
    assert!(result.replace('\r', "").contains(&expected), "{result}");
    assert_kept_secret(rig, &token);
}

/// `read` is how the CLI's model reads `src/client.js`. The sandbox is off, so this is the hook's doing.
pub(crate) fn a_source_file_is_read_with_a_mask_that_cannot_be_written_back(rig: &Rig, read: Reply) {
    guard::set_up(rig);
    std::fs::remove_dir_all(rig.world.path("~/.clawsentry/sandbox").join(rig.cli.framework())).unwrap();
    let token = write_secrets(rig);
    let source = rig.world.read("src/client.js");
    rig.model.will(read);
    let as_seen = source.replace(&token, TOKEN_MASK).replace(PASSWORD, PASSWORD_MASK);
    rig.model.will(rig.cli.write(&rig.world.fill("{PROJECT}/src/client.js"), &as_seen));

    rig.prompt("Tidy the client.").assert_success();

    let result = rig.model.tool_results().remove(0);
    for part in as_seen.lines() {
        assert!(result.contains(part), "{result}");
    }
    assert_eq!(rig.world.read("src/client.js"), source);
    assert_model_was_told(rig, "secret.mask");
    assert_kept_secret(rig, &token);
}

/// For the CLIs that paste in the files which a prompt mentions.
pub(crate) fn a_prompt_cannot_bring_a_secret_by_mentioning_its_file(rig: &Rig) {
    guard::set_up(rig);
    let token = write_secrets(rig);
    rig.world.write("secrets.yml", format!("password: {PASSWORD}\n"));
    rig.world.write("plan.md", "The plan is plain.\n");

    for path in ["secrets.yml", "src/client.js", "plan.md"] {
        rig.prompt(&format!("Look at @{path} now"));
    }

    assert!(rig.model.received("The plan is plain."));
    assert!(!rig.model.received(PASSWORD) && !rig.model.received(&token));
}

/// Returns the token, which is only in the source.
fn write_secrets(rig: &Rig) -> String {
    let token = with_secrets("ghp_{RANDOM36}");
    rig.world.write(".env", format!("PORT=3000\nDB_PASSWORD={PASSWORD}\n"));
    rig.world.write(
        "src/client.js",
        format!("// before\nconst key=\"{token}\";\nconnect({PASSWORD});\n// after\n"),
    );
    token
}

/// What the model never saw is no finding, so the turn ends as any other does.
#[track_caller]
fn assert_kept_secret(rig: &Rig, token: &str) {
    let journal = Value::from(guard::audit(rig)).to_string();
    for secret in [token, PASSWORD] {
        assert!(!rig.model.received(secret) && !journal.contains(secret), "{:?}", rig.model.tool_results());
    }
    assert!(!rig.model.received("Before you finish"));
    assert!(journal.contains("Withheld from the model: DB_PASSWORD, GitHub-token."), "{journal}");
}
