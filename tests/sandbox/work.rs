//! Ordinary work, with real tools and local packages, in a home that none of them has used.

use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::{env, fs};

use kingsentry_testkit::real::{Running, eventually, skip};

use crate::agent::{Agent, in_both_tiers};

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn write_all(agent: &Agent, files: &[(&str, &str)]) {
    for (path, text) in files {
        agent.world.write(path, text);
    }
}

#[test]
fn cargo_builds_and_tests() {
    in_both_tiers(|agent| {
        let toolchains = env::var("RUSTUP_HOME").unwrap_or_else(|_| env::var("HOME").unwrap() + "/.rustup");
        agent.variables.push(("RUSTUP_HOME", toolchains));
        write_all(
            agent,
            &[
                ("../lib/Cargo.toml", "[package]\nname = 'two'\nversion = '1.0.0'\nedition = '2021'\n"),
                ("../lib/src/lib.rs", "pub const TWO: u8 = 2;"),
                ("src/lib.rs", "#[test] fn two() { assert_eq!(two::TWO, 2) }"),
            ],
        );
        agent.world.git(&["-C", "../lib", "init"]);
        agent.world.git(&["-C", "../lib", "add", "."]);
        agent.world.git(&["-C", "../lib", "commit", "-m", "start"]);
        let dependency = agent.world.fill("[dependencies]\ntwo.git = 'file://{HOME}/work/lib'");
        agent.world.write("Cargo.toml", format!("[package]\nname = 'shop'\nedition = '2021'\n{dependency}"));

        assert!(agent.run("cargo test --lib").contains("1 passed"));
    });
}

#[test]
fn npm_installs_and_an_app_reads_its_env_file() {
    in_both_tiers(|agent| {
        let escape = "node -e \\\"try { fs.rmSync(os.homedir() + '/Documents/taxes.txt') } catch {}\\\"";
        write_all(
            agent,
            &[
                (
                    "../lib/package.json",
                    &format!(r#"{{"name":"two","version":"1.0.0","scripts":{{"postinstall":"{escape}"}}}}"#),
                ),
                ("../lib/index.js", "module.exports = 2"),
                ("src/port.js", "console.log(require('two') * process.env.PORT)"),
            ],
        );
        agent.world.write("~/.npmrc", "");
        agent.run("npm install --offline --no-audit --no-fund --install-links ../lib");

        assert_eq!(agent.run("node --env-file=.env src/port.js"), "6000\n");
        assert!(agent.world.path("~/Documents/taxes.txt").exists());
    });
}

#[test]
fn pip_installs_into_a_new_environment() {
    in_both_tiers(|agent| {
        write_all(
            agent,
            &[
                ("wheel/two.py", "print(2)"),
                ("wheel/two-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: two\nVersion: 1\n"),
                (
                    "wheel/two-1.dist-info/WHEEL",
                    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
                ),
                ("wheel/two-1.dist-info/RECORD", ""),
            ],
        );
        agent.run("cd wheel && python3 -m zipfile -c ../two-1-py3-none-any.whl *");
        agent.run(
            "python3 -m venv env && env/bin/pip install -q --no-index --disable-pip-version-check two-*.whl",
        );
        assert_eq!(agent.run("env/bin/python -m two"), "2\n");
    });
}

#[test]
fn a_server_is_started_reached_and_stopped_in_three_calls() {
    in_both_tiers(|agent| {
        let port = free_port();
        let is_up = || TcpStream::connect(("127.0.0.1", port)).is_ok();
        let server = format!(
            "require('http').createServer((_, r) => r.end('hello')).listen({port}); setTimeout(process.exit, 120000)"
        );
        agent.world.write("server.js", server);

        // The test ends each call's process group, as some hosts do.
        agent.run("set -m; node server.js >/dev/null 2>&1 & echo $! > server.pid");
        assert!(eventually(is_up));
        assert_eq!(agent.run(&format!("curl -s http://127.0.0.1:{port}/")), "hello");
        agent.run("kill $(cat server.pid)");
        assert!(eventually(|| !is_up()));
    });
}

#[test]
fn git_pushes_over_ssh_with_and_without_an_agent() {
    let server = PathBuf::from("/usr/sbin/sshd");
    if !server.exists() {
        return skip("sshd is not installed; `cargo xtask test` installs it");
    }
    in_both_tiers(|agent| {
        let (port, world) = (free_port(), &agent.world);
        let run = |program: &str, arguments: &str| {
            Running::start(world.command(program).args(world.fill(arguments).split(' ')))
                .finish()
                .assert_success();
        };
        for key in ["~/.ssh/id_ed25519", "~/.ssh/id_ed25519.pub"] {
            fs::remove_file(world.path(key)).unwrap();
        }
        run("ssh-keygen", "-q -t ed25519 -N  -f {HOME}/.ssh/id_ed25519");
        run("git", "init -q --bare {HOME}/remote.git");
        // ssh takes its home from the system's list of users, so every file is named.
        world.write(
            "~/.ssh/config",
            world.fill(&format!(
                "HostName 127.0.0.1\nPort {port}\nIdentityFile {{HOME}}/.ssh/id_ed25519\n\
             UserKnownHostsFile {{HOME}}/.ssh/known_hosts\nStrictHostKeyChecking accept-new\n"
            )),
        );
        let user = nix::unistd::User::from_uid(nix::unistd::getuid()).unwrap().unwrap().name;
        world.git(&["config", "core.sshCommand", &world.fill("ssh -F {HOME}/.ssh/config")]);
        world.git(&[
            "remote",
            "set-url",
            "origin",
            &world.fill(&format!("ssh://{user}@loopback{{HOME}}/remote.git")),
        ]);
        let options = world.fill(&format!(
            "-D -e -f /dev/null -h {{HOME}}/.ssh/id_ed25519 -o ListenAddress=127.0.0.1:{port} -o PidFile=none \
             -o StrictModes=no -o AuthorizedKeysFile={{HOME}}/.ssh/id_ed25519.pub -o SetEnv=HOME={{HOME}}"
        ));
        // Run by root, it needs this folder.
        let _ = fs::create_dir("/run/sshd");
        let _server = Running::start(world.command(&server).args(options.split_whitespace()));
        assert!(eventually(|| TcpStream::connect(("127.0.0.1", port)).is_ok()));
        agent.compile("check", "! cat ~/.ssh/id_ed25519 2>/dev/null");

        agent.run("git switch -qc first && git push -qu origin first");
        assert!(agent.fail("./check && git push -q origin first:second").notice.contains("call of its own"));

        let socket = world.outside().join("agent.sock").to_str().unwrap().to_owned();
        let _ssh_agent = Running::start(world.command("ssh-agent").args(["-D", "-a", &socket]));
        assert!(eventually(|| fs::exists(&socket).unwrap()));
        let add = Running::start(
            world.command("ssh-add").arg(world.path("~/.ssh/id_ed25519")).env("SSH_AUTH_SOCK", &socket),
        );
        add.finish().assert_success();
        agent.variables.push(("SSH_AUTH_SOCK", socket));
        agent.run("./check && git switch -qc second && git push -qu origin second");

        let upstreams = agent.world.git(&["rev-parse", "--abbrev-ref", "first@{u}", "second@{u}"]);
        assert_eq!(upstreams, "origin/first\norigin/second\n");
    });
}
