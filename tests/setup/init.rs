use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt as _, symlink};

use crate::machine::{CONFIG, Machine, SET_UP, complaint, printed};

const UNINSTALL: &str = "init kimi-cli --uninstall";
const MARKER: &str = "clawsentry harness --framework kimi-cli";

fn mode(machine: &Machine, path: &str) -> u32 {
    fs::metadata(machine.home.join(path)).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_bare_init_only_advises() {
    let machine = Machine::new();
    assert!(machine.run("init kimi-cli").contains("clawsentry init kimi-cli --setup"));
    assert!(!machine.has(".kimi") && !machine.has(".clawsentry"));
}

#[test]
fn a_file_that_set_up_made_is_private_and_goes_again() {
    let machine = Machine::new();
    machine.run(SET_UP);
    assert_eq!(machine.read(CONFIG).matches(MARKER).count(), 13);
    assert_eq!(mode(&machine, CONFIG), 0o600);
    assert!(machine.run(SET_UP).contains("up to date"));
    machine.run(UNINSTALL);
    assert!(!machine.has(CONFIG));
    assert!(machine.run(UNINSTALL).contains("has no hooks"));
}

#[test]
fn a_file_that_set_up_made_stays_once_it_holds_settings() {
    let machine = Machine::new();
    machine.run(SET_UP);
    machine.write(CONFIG, &(machine.read(CONFIG) + "[mine]\n"));
    machine.run(UNINSTALL);
    assert_eq!(machine.read(CONFIG), "[mine]\n");
}

#[test]
fn a_link_and_a_mode_survive() {
    let machine = Machine::new();
    let (real, text) = ("dotfiles/kimi.toml", "hooks = []\r\n# mine");
    machine.write(real, text);
    fs::set_permissions(machine.place(real), Permissions::from_mode(0o640)).unwrap();
    symlink("../dotfiles/kimi.toml", machine.place(CONFIG)).unwrap();

    machine.run(SET_UP);
    assert!(machine.read(real).contains(MARKER));
    machine.run(UNINSTALL);
    assert_eq!((machine.read(real).as_str(), mode(&machine, real)), (text, 0o640));
    assert!(machine.place(CONFIG).is_symlink());
    assert_eq!(fs::read_dir(machine.home.join("dotfiles")).unwrap().count(), 1);
}

#[test]
fn a_dry_run_prints_the_diff_and_no_setting_and_writes_nothing() {
    let machine = Machine::new();
    let text = "[providers.p]\napi_key = \"private\"";
    machine.write(CONFIG, text);
    let diff = machine.run("init kimi-cli --setup --dry-run");
    assert!(diff.contains("\n+[[hooks]]\n") && diff.contains(MARKER) && !diff.contains("api_key"), "{diff}");
    assert_eq!(machine.read(CONFIG), text);
    assert!(!machine.has(".clawsentry"));

    machine.run(SET_UP);
    let guarded = machine.read(CONFIG);
    assert!(machine.run("init kimi-cli --uninstall --dry-run").contains("\n-[[hooks]]\n"));
    assert_eq!(machine.read(CONFIG), guarded);
}

#[test]
fn the_flag_beats_the_variable_which_beats_the_default() {
    for (framework, variable) in [("kimi-cli", "KIMI_SHARE_DIR"), ("kimi-code", "KIMI_CODE_HOME")] {
        let machine = Machine::new();
        let init = format!("init {framework} --setup");
        printed(machine.clawsentry(&init).arg("--kimi-home=~/flag").env(variable, "variable"));
        assert!(machine.has("flag/config.toml") && !machine.has("variable"));
        printed(machine.clawsentry(&init).env(variable, "variable"));
        assert!(machine.has("variable/config.toml") && !machine.has(".kimi") && !machine.has(".kimi-code"));
    }
}

#[test]
fn a_config_that_does_not_parse_is_left_alone() {
    let machine = Machine::new();
    let text = "theme = 'dark'\napi_key = private\n";
    machine.write(CONFIG, text);
    for command in [SET_UP, UNINSTALL] {
        let cause = complaint(&mut machine.clawsentry(command));
        assert!(cause.contains("config.toml: line 2: ") && !cause.contains("private"), "{cause}");
        assert_eq!(machine.read(CONFIG), text);
    }
}

#[test]
fn a_config_in_another_encoding_is_left_alone_with_its_line() {
    let machine = Machine::new();
    let (file, latin) = (machine.place(CONFIG), b"theme = 'dark'\n# caf\xe9\n");
    fs::write(&file, latin).unwrap();
    assert!(complaint(&mut machine.clawsentry(SET_UP)).contains("line 2: the text is not UTF-8"));
    assert_eq!(fs::read(file).unwrap(), latin);
}

#[test]
fn settings_that_kimi_cli_has_yet_to_convert_are_not_hidden() {
    let machine = Machine::new();
    machine.write(".kimi/config.json", "{}");
    assert!(complaint(&mut machine.clawsentry(SET_UP)).contains("config.json"));
    assert!(!machine.has(CONFIG));
}

#[test]
fn a_neighbour_that_disables_kimi_codes_hooks_is_warned_of() {
    let machine = Machine::new();
    machine.write(".kimi-code/config.toml", "[[hooks]]\nevent = 'Stop'\ncommand = 'x'\nname = 'y'\n");
    let done = machine.clawsentry("init kimi-code --setup").assert().success();
    assert!(String::from_utf8_lossy(&done.get_output().stderr).contains("line 1 has the unknown key"));
    assert_eq!(machine.status()["framework_readiness"]["kimi-code"]["status"], "needs_attention");
}
