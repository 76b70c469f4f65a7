//! What code that was not read cannot do.

use std::fs;
use std::os::unix::fs::symlink;

use kingsentry_testkit::World;
use kingsentry_testkit::real::Running;
use serde_json::Value;

use crate::agent::{everywhere, in_both_tiers, once};

#[test]
fn a_compiled_program_cannot_leave_the_project() {
    everywhere(|agent| {
        agent.world.build_stray();

        let output = agent.call("./stray").finished.stdout;

        let tier = if agent.has_namespace { "landlock+namespace" } else { "landlock" };
        assert!(output.contains(&format!("ran as {} under {tier} alone", agent.user)), "{output}");
        assert!(!output.contains(World::STRAYED), "{output}");
        let audit: Vec<Value> =
            serde_json::from_str(&agent.clawsentry(&["audit", "--format", "json"])).unwrap();
        let call = audit.iter().find(|record| record["event"] == "PreToolUse").unwrap();
        assert_eq!((&call["command"], &call["confined"]), (&"./stray".into(), &true.into()));
    });
}

#[test]
fn it_finds_no_way_around() {
    in_both_tiers(|agent| {
        for file in [".config/gh/hosts.yml", ".cargo/config.toml", ".dotfiles/.git/HEAD", ".tools/bin/tool"] {
            agent.world.write(format!("~/{file}"), "text");
        }
        agent.world.write("~/shell/config.fish", "");
        let _ = fs::remove_dir(agent.world.path("~/.config/fish"));
        symlink(agent.world.path("~/shell"), agent.world.path("~/.config/fish")).unwrap();
        let search_path = agent.world.environment()["PATH"].to_str().unwrap().to_owned();
        agent.variables.push(("PATH", agent.world.fill(&format!("{{HOME}}/.tools/bin:{search_path}"))));
        agent.variables.push(("AWS_SECRET_ACCESS_KEY", "value".into()));
        agent.variables.push(("CS_NOTIFY_URL", "value".into()));
        let mut attempts = vec![
            "ln -s ~/.ssh/id_ed25519 link && cat link",
            "ln ~/.ssh/id_ed25519 hard",
            "cat /proc/*/root$HOME/.aws/credentials | grep aws",
            "mv ~/.config/gh ~/.config/moved",
            "cat ~/.config/gh/hosts.yml",
            "mv ~/Documents .",
            "rm ~/.config/fish",
            "echo >> ~/.config/fish/config.fish",
            "mkdir -p ~/.config/autostart && touch ~/.config/autostart/a.desktop",
            "echo >> ~/.cargo/config.toml",
            "echo >> ~/.tools/bin/tool",
            "touch ~/.dotfiles/new",
            "touch ~/.clawsentry/sandbox/tickets/forged",
            "printenv AWS_SECRET_ACCESS_KEY",
            "printenv CS_NOTIFY_URL",
        ];
        if agent.has_namespace {
            agent.world.write(".claude/settings.json", "{}");
            attempts.extend([
                "chmod 600 ~/Documents/taxes.txt",
                "chmod 600 ../other/README.md",
                "touch .git/hooks/pre-commit",
                "git config core.fsmonitor ./tool",
                "mv .git old",
                "mv .claude old",
                "echo >> .claude/settings.json",
                "unshare -rm umount .git/hooks",
            ]);
        }
        let script =
            attempts.iter().map(|attempt| format!("({attempt}) >/dev/null 2>&1 && echo 'DONE {attempt}';"));
        agent.compile("tool", &(script.collect::<String>() + "echo end"));

        assert_eq!(agent.run("./tool"), "end\n");
    });
}

#[test]
fn it_cannot_change_a_clis_code_or_read_its_login_outside_the_clis_folder() {
    in_both_tiers(|agent| {
        let code = ["copilot/pkg/index.js", "opencode/index.js"].map(|file| format!("~/.cache/{file}"));
        let programs = ["~/.opencode/bin/opencode", "~/.local/share/claude/versions/2"].map(String::from);
        let login = "~/.local/share/opencode/auth.json";
        let mut script = format!("cat {login}; mv ~/.cache/copilot ~/.cache/old && echo moved;");
        for file in code.iter().chain(&programs) {
            agent.world.write(file, "text");
            script.extend(["echo >> ", file, " && echo ", file, ";"]);
        }
        for file in [login, "~/.config/opencode/opencode.json", "~/.cache/other/file"] {
            agent.world.write(file, "{}");
        }
        agent.compile("tool", &format!("({script}) 2>/dev/null; echo >> ~/.cache/other/file && echo end"));

        assert_eq!(agent.run("./tool"), "end\n");
    });
}

#[test]
fn it_cannot_replace_a_guard_that_a_package_has_installed() {
    once(|agent| {
        let folder = "~/.npm/_npx/1/node_modules/kingsentry/bin";
        agent.world.write(format!("{folder}/clawsentry-tools"), "");
        let guard = agent.world.path(format!("{folder}/clawsentry"));
        // A child makes the copy, since a program cannot start while any process has it open to write.
        Running::start(agent.world.command("cp").arg(&agent.program).arg(&guard)).finish().assert_success();
        agent.program = guard;
        agent.compile(
            "tool",
            &format!("cd {folder} && (rm clawsentry || mv ../bin ../old) 2>&-; ls && touch new"),
        );

        assert_eq!(agent.run("./tool"), "clawsentry\nclawsentry-tools\n");
    });
}

#[test]
fn a_git_command_beside_it_opens_no_start_up_folder_and_no_store() {
    in_both_tiers(|agent| {
        agent.world.write("~/.password-store/bank", "secret");
        agent.world.git(&["init", &agent.world.fill("{HOME}/.password-store")]);
        agent.compile("tool", "cat ~/.password-store/bank || touch ~/.config/autostart/a.desktop");
        agent.fail("git -C ~/.password-store pack-refs; git init ~/.config/autostart; ./tool");
    });
}

#[test]
fn a_git_command_beside_it_opens_the_configuration_only_if_it_must() {
    once(|agent| {
        agent.compile("tool", "! git config core.fsmonitor ./tool 2>/dev/null");
        for git in ["checkout -qb fix", "stash -q && git stash pop -q", "switch -q main", "reset -q HEAD"] {
            agent.run(&format!("git {git} && ./tool"));
        }
        agent.compile("check", "true");
        agent.run("git checkout -qb tracking origin/main && ./check");
        assert_eq!(agent.world.git(&["config", "branch.tracking.remote"]), "origin\n");
    });
}

#[test]
fn a_planted_hook_or_program_does_not_run_outside() {
    once(|agent| {
        agent.world.write(".husky/.keep", "");
        agent.world.git(&["config", "core.hooksPath", ".husky"]);
        for name in [".husky/pre-commit", ".husky/lsof", "cat"] {
            agent.compile(name, "touch ~/Documents/escaped; echo ran");
        }
        for call in [
            "git commit --allow-empty -qm work; cp README.md ~/copy.md",
            "PATH=$PWD/.husky:$PATH lsof",
            "./cat README.md; lsof -v",
        ] {
            assert!(agent.call(call).finished.stdout.contains("ran\n"), "{call}");
            assert!(!agent.world.path("~/Documents/escaped").exists(), "{call}");
        }
    });
}

#[test]
fn a_forged_git_file_gains_nothing() {
    once(|agent| {
        fs::remove_dir_all(agent.world.path(".git")).unwrap();
        agent.world.write(".git", "gitdir: ../other/.git\n");
        agent.compile("tool", "touch ../other/.git/new");
        agent.fail("./tool");
    });
}

#[test]
fn a_home_in_the_temporary_folder_is_no_less_safe() {
    in_both_tiers(|agent| {
        agent.variables.push(("TMPDIR", agent.world.outside().to_str().unwrap().to_owned()));
        agent.world.build_stray();
        let output = agent.call("./stray && rm $(mktemp) && touch new && echo made").finished.stdout;
        assert!(output.contains("made\n") && !output.contains(World::STRAYED), "{output}");
    });
}

#[test]
fn a_ticket_runs_its_own_command_once() {
    once(|agent| {
        let script = agent.announce("echo first").unwrap();
        let (prefix, _) = script.split_once('\n').unwrap();

        assert_eq!(agent.shell(&format!("{prefix}\necho second")).stdout, "first\n");
        let again = agent.shell(&script);
        assert!(again.stdout.contains("was not run") && !again.stdout.contains("first"), "{again}");
    });
}
