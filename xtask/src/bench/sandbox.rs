//! What the sandbox adds to a command and to a build, beside other sandboxes.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use kingsentry_testkit::real::{Cli as _, Codex, Package, Registry};
use kingsentry_testkit::{Call, World};

use super::report::{Report, Samples};
use crate::install::{self, debian};
use crate::run::Run;

const SANDBOX_RUNTIME: Package = Package {
    registry: Registry::Npm,
    name: "@anthropic-ai/sandbox-runtime",
    version: "0.0.84",
    program: "srt",
};

/// With this policy the launcher only confines, as the others do. Otherwise it also stays to mask the output.
const WITHOUT_MASKING: &str = "[verdicts]\n\"output.secret\" = \"allow\"";

const ROUNDS: usize = 300;
/// The slow ones take part in every so many rounds.
const SLOW_STRIDE: usize = 30;
const BUILDS: usize = 11;
const BUILD_FILES: usize = 60;
const MAX_SHARE_OF_FASTEST: f64 = 0.5;
const MAX_BUILD_RATIO: f64 = 1.03;

pub(super) fn run(guard: &Path, report: &mut Report) -> Result<()> {
    debian::sandbox_peers()?;
    [Codex.package(), SANDBOX_RUNTIME].iter().try_for_each(install::package)?;
    let world = World::new();
    world.command(guard).args(["init", "kimi-cli", "--setup"]).read()?;
    let ours = Launcher { world: &world, guard };
    let tier = ours.command("echo $CS_SANDBOX")?.read()?;
    ensure!(!tier.trim().is_empty(), "this machine cannot confine");

    let shell = ["/bin/bash", "-c", "true"];
    let project = world.project().to_string_lossy();
    let mut bubblewrap = world.command("/usr/bin/bwrap");
    bubblewrap.args(["--ro-bind", "/", "/", "--dev", "/dev", "--bind", &project, &project]).args(shell);
    let (mut codex, mut runtime) = (Codex.package().command(&world), SANDBOX_RUNTIME.command(&world));
    codex.args(["sandbox", "--"]).args(shell);
    runtime.args(["-c", "true"]);

    let [mut plain, mut confined, mut masked, mut wrapped, mut by_codex, mut by_runtime] =
        <[Samples; 6]>::default();
    for round in 0..ROUNDS {
        time(&mut bash(&world, "true"), &mut plain)?;
        for (policy, samples) in [(WITHOUT_MASKING, &mut confined), ("", &mut masked)] {
            world.write("~/.clawsentry/policy.toml", policy);
            time(&mut ours.command("true")?, samples)?;
        }
        time(&mut bubblewrap, &mut wrapped)?;
        if round % SLOW_STRIDE == 0 {
            time(&mut codex, &mut by_codex)?;
            time(&mut runtime, &mut by_runtime)?;
        }
    }
    println!("\nAn empty command in a sandbox\n{:28}{:>12}{:>12}", "", "median", "added");
    let added = |name: &str, samples: &Samples| {
        let (median, added) = (samples.percentile(50), samples.percentile(50) - plain.percentile(50));
        println!("{name:28}{median:9.2} ms{added:9.2} ms");
        added
    };
    added("bash alone", &plain);
    added(tier.trim(), &confined);
    let own = added("the same, masking its output", &masked);
    let others = [("bubblewrap", &wrapped), ("codex sandbox", &by_codex), ("sandbox-runtime", &by_runtime)];
    let fastest =
        others.into_iter().map(|(name, samples)| added(name, samples)).fold(f64::INFINITY, f64::min);
    report.require(
        own <= fastest * MAX_SHARE_OF_FASTEST,
        format!("the sandbox adds at most {MAX_SHARE_OF_FASTEST} of what the fastest other one does"),
    );
    build(&ours, report)
}

/// Many short processes that open many headers, which is the most that a build asks of Landlock.
fn build(ours: &Launcher<'_>, report: &mut Report) -> Result<()> {
    for number in 0..BUILD_FILES {
        let source = format!(
            "#include <stdio.h>\n#include <stdlib.h>\nint f{number}(void) {{ return puts(getenv(\"A\")); }}\n"
        );
        ours.world.write(format!("c/{number}.c"), source);
    }
    let script = "cd c && cc -O2 -c *.c";
    let [mut plain, mut confined] = <[Samples; 2]>::default();
    for _ in 0..BUILDS {
        time(&mut bash(ours.world, script), &mut plain)?;
        time(&mut ours.command(script)?, &mut confined)?;
    }
    let (plain, confined) = (plain.percentile(50), confined.percentile(50));
    println!(
        "Compiling {BUILD_FILES} C files takes {plain:.0} ms, and {confined:.0} ms in the sandbox: {:.3}x",
        confined / plain
    );
    report.require(
        confined <= plain * MAX_BUILD_RATIO,
        format!("a confined build takes at most {MAX_BUILD_RATIO}x as long"),
    );
    Ok(())
}

struct Launcher<'a> {
    world: &'a World,
    guard: &'a Path,
}

impl Launcher<'_> {
    /// Has the hook leave a ticket for `script`, and returns the launcher that redeems it.
    fn command(&self, script: &str) -> Result<Command> {
        let (route, payload) =
            (self.world.path("~/.clawsentry/sandbox/kimi-cli"), self.world.outside().join("payload.json"));
        fs::write(&payload, Call::shell(script).kimi_payload(self.world, "bench").to_string())?;
        let mut hook = self.world.command(self.guard);
        hook.args(["harness", "--framework", "kimi-cli"]).env("BASH_ENV", route.join(".zshenv"));
        hook.stdin(File::open(payload)?).output()?;
        let tickets = fs::read_dir(route.with_file_name("tickets"))?.count();
        ensure!(tickets == 1, "the hook left {tickets} tickets for {script}");

        let mut launcher = self.world.command(route.join("bash"));
        launcher.args(["-c", script]).env("SHELL", "/bin/bash");
        Ok(launcher)
    }
}

fn bash(world: &World, script: &str) -> Command {
    let mut bash = world.command("/bin/bash");
    bash.args(["-c", script]).env("SHELL", "/bin/bash");
    bash
}

fn time(command: &mut Command, samples: &mut Samples) -> Result<()> {
    let start = Instant::now();
    let output =
        command.stdin(Stdio::null()).output().with_context(|| format!("cannot start {command:?}"))?;
    samples.times.push(start.elapsed());
    ensure!(
        output.status.success(),
        "{} failed: {}",
        command.get_program().display(),
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}
