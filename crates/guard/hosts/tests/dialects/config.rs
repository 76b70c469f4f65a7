use std::fs;
use std::path::Path;

use kingsentry_hosts::{Change, Config, Host, Launcher};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::HOSTS;

/// A host's settings folder.
pub(crate) struct Folder(pub(crate) Host, pub(crate) TempDir);

impl Folder {
    pub(crate) fn with(host: Host, text: &str) -> Self {
        let folder = Self(host, tempfile::tempdir().unwrap());
        let file = host.config_path(folder.1.path());
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
        folder
    }

    pub(crate) fn config(&self) -> Config {
        Config::read(self.0, self.1.path()).unwrap()
    }

    pub(crate) fn text(&self) -> String {
        fs::read_to_string(self.0.config_path(self.1.path())).unwrap()
    }

    pub(crate) fn settings(&self) -> String {
        fs::read_to_string(self.1.path().join("config.toml")).unwrap()
    }

    pub(crate) fn write_settings(&self, text: &str) {
        fs::write(self.1.path().join("config.toml"), text).unwrap();
    }

    pub(crate) fn install(&self, program: &str) -> Vec<Change> {
        let launcher =
            Launcher::new(Path::new(program), Path::new(program), Path::new("/state"), false).unwrap();
        apply(self.config().install(&launcher).unwrap())
    }

    pub(crate) fn uninstall(&self) {
        apply(self.config().uninstall().unwrap());
    }
}

/// Without waiting for the disk.
fn apply(changes: Vec<Change>) -> Vec<Change> {
    for Change { path, after, .. } in changes.iter().filter(|change| !change.is_empty()) {
        after.as_ref().map_or_else(|| fs::remove_file(path), |text| fs::write(path, text)).unwrap();
    }
    changes
}

fn hook(command: &str) -> Value {
    json!({ "type": "command", "command": command })
}

#[test]
fn the_python_originals_entries_are_ours_and_their_neighbours_are_not() {
    for (host, command) in [
        (Host::ClaudeCode, "clawsentry-harness --framework claude-code"),
        (Host::Codex, "clawsentry harness --framework codex --async"),
        (Host::GeminiCli, "sh -c 'PATH=\"${HOME}/bin\"; clawsentry harness --framework gemini-cli || true'"),
    ] {
        let mixed = json!({ "hooks": {
            "Old": [{ "matcher": "", "hooks": [hook(command)] }],
            "SessionStart": [{ "hooks": [hook(command), hook("mine")] }],
        } });
        let folder = Folder::with(host, &format!("{mixed:#}"));
        assert_eq!(folder.config().installed().unwrap().commands.len(), 2);

        folder.install("/bin/clawsentry");
        assert!(folder.config().installed().unwrap().commands.iter().all(|ours| ours.contains("'/bin'")));

        folder.uninstall();
        assert_eq!(
            folder.text(),
            format!("{:#}", json!({ "hooks": { "SessionStart": [{ "hooks": [hook("mine")] }] } }))
        );
    }
}

#[test]
fn a_file_of_the_wrong_shape_is_refused_with_its_line() {
    let launcher =
        Launcher::new("/bin/clawsentry".as_ref(), "/bin/clawsentry".as_ref(), "/s".as_ref(), false);
    let launcher = launcher.unwrap();
    for text in [
        "\n[]",
        "{\n\"hooks\": []}",
        "{\"hooks\": {\n\"SessionEnd\": 1}}",
        "{\"a\": 1\n\"b\" 2}",
        "\n{'a': 1}",
    ] {
        for host in HOSTS {
            let error = Folder::with(host, text).config().install(&launcher).unwrap_err().to_string();
            assert!(error.contains(": line "), "{error}");
        }
    }
}

#[test]
fn a_codex_hook_that_moves_up_stays_trusted() {
    let folder = Folder::with(Host::Codex, "{}");
    folder.write_settings("model = 'm'\n");
    folder.install("/bin/clawsentry");
    let mut hooks: Value = serde_json::from_str(&folder.text()).unwrap();
    hooks["hooks"]["Stop"].as_array_mut().unwrap().push(json!({ "hooks": [hook("mine")] }));
    let file = Host::Codex.config_path(folder.1.path());
    fs::write(&file, hooks.to_string()).unwrap();
    let trust =
        |index| format!("\n[hooks.state.\"{}:stop:{index}:0\"]\ntrusted_hash = \"mine\"\n", file.display());
    folder.write_settings(&(folder.settings() + &trust(1)));

    folder.install("/moved/clawsentry");
    assert!(folder.settings().contains(&trust(0)), "{}", folder.settings());

    folder.uninstall();
    assert_eq!(folder.settings(), format!("model = 'm'\n{}", trust(0)));
}
