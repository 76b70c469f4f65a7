//! The launcher masks what a command prints, and changes nothing else about it.

use std::io::{BufRead as _, BufReader};
use std::process::Stdio;

use kingsentry_testkit::real::eventually;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::agent::{Agent, once};

const MASK: &str = "[withheld-by-clawsentry:DB_PASSWORD]";

fn with_password(test: impl Fn(&mut Agent) + Sync) {
    once(|agent| {
        agent.world.write("services/api/.env", "DB_PASSWORD=marlinspike\n");
        test(agent);
    });
}

#[test]
fn a_secret_is_masked_in_pieces_among_other_bytes_and_from_a_job_that_outlives_the_command() {
    with_password(|agent| {
        let command = r"printf 'a marlin'; sleep 0.1; printf 'spike\377\n'; echo b marlinspike >&2;
            printf end; (while test -e /proc/$$; do sleep 0.1; done; echo late marlinspike) & exit 7";
        let script = agent.announce(command).unwrap();

        let output = agent.command("bash").args(["-c", &script]).output().unwrap();

        let expected = [b"a ", MASK.as_bytes(), b"\xff\nendlate ", MASK.as_bytes(), b"\n"].concat();
        assert_eq!((output.status.code(), output.stdout), (Some(7), expected));
        assert!(output.stderr.starts_with(format!("b {MASK}\n").as_bytes()));
    });
}

#[test]
fn files_and_pipes_get_the_real_value_and_long_output_comes_whole() {
    with_password(|agent| {
        agent.run("echo marlinspike | cat > copy.txt");
        assert_eq!(agent.world.read("copy.txt"), "marlinspike\n");

        let script = agent.announce("seq 100000").unwrap();
        assert!(agent.shell(&script).stdout.lines().eq((1..=100_000).map(|number| number.to_string())));
    });
}

#[test]
fn what_the_person_lets_the_agent_read_is_not_masked() {
    with_password(|agent| {
        agent.get_approval("cat services/api/.env", &[]);
        assert_eq!(agent.run("cat services/api/.env"), "DB_PASSWORD=marlinspike\n");

        agent.set_policy("[verdicts]\n'output.secret' = 'allow'\n");
        assert_eq!(agent.run("echo marlinspike"), "marlinspike\n");
    });
}

#[test]
fn a_signal_for_the_launcher_reaches_the_shell() {
    with_password(|agent| {
        for (signal, last_words) in [(Signal::SIGTERM, Some("ending")), (Signal::SIGKILL, None)] {
            let command =
                "trap 'echo ending; exit' TERM; echo $PPID $$; for _ in {1..600}; do sleep 0.1; done";
            let script = agent.announce(command).unwrap();
            let mut host =
                agent.command("bash").args(["-c", &script]).stdout(Stdio::piped()).spawn().unwrap();
            let mut lines = BufReader::new(host.stdout.take().unwrap()).lines().map(Result::unwrap);
            let ids: Vec<_> =
                lines.next().unwrap().split(' ').map(|id| Pid::from_raw(id.parse().unwrap())).collect();

            kill(ids[0], signal).unwrap();

            assert_eq!(lines.next().as_deref(), last_words);
            host.wait().unwrap();
            let state = || std::fs::read_to_string(format!("/proc/{}/stat", ids[1])).unwrap_or_default();
            assert!(eventually(|| state().is_empty() || state().contains(") Z ")));
        }
    });
}
