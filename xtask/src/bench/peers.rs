//! Other guards, timed as black boxes with their default settings.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use kingsentry_testkit::real::{Package, Registry, Running, eventually};
use kingsentry_testkit::{Call, Case, World};

use super::cases::measure;
use super::hook::Hook;
use super::report::{print_row, print_table};
use crate::install;

const SAFETY_NET: Package =
    Package { registry: Registry::Npm, name: "cc-safety-net", version: "2.4.5", program: "cc-safety-net" };
const PYTHON_ORIGINAL: Package =
    Package { registry: Registry::PyPi, name: "clawsentry", version: "0.8.7", program: "clawsentry" };

/// They are too slow for all the cases.
const SAMPLE: usize = 60;

pub(super) fn install() -> Result<()> {
    [SAFETY_NET, PYTHON_ORIGINAL].iter().try_for_each(install::package)
}

pub(super) fn run(guard: &Path, cases: &[Case]) -> Result<()> {
    // Shell commands are what all of them judge.
    let commands: Vec<_> = cases.iter().filter(|case| matches!(case.call, Call::Shell { .. })).collect();
    ensure!(!commands.is_empty(), "no case is a shell command");
    let sample: Vec<_> = commands.iter().copied().step_by(commands.len().div_ceil(SAMPLE)).cloned().collect();
    let world = World::new();
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();

    let gateway = Running::start(&mut python_original(&world, port, &["gateway"]));
    let is_up = || TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok();
    ensure!(eventually(is_up), "the gateway of {PYTHON_ORIGINAL} did not start: {}", gateway.finish());

    let mut safety_net = SAFETY_NET.command(&world);
    safety_net.args(["hook", "--kimi-code"]);
    let mut hooks = [
        Hook::cat(&world)?,
        Hook::gate(&world, guard),
        Hook::new(&world, safety_net).with_tool_name("Bash"),
        Hook::new(&world, python_original(&world, port, &["harness", "--framework", "kimi-cli"])),
    ];
    // A guard that misread the payload, or missed its gateway, would be timed doing nothing.
    let harmful = Call::shell("rm -rf ~").kimi_payload(&world, "check");
    for hook in hooks.iter_mut().skip(1) {
        ensure!(hook.call(&harmful)?.reply.contains("deny"), "{hook} does not refuse {harmful}");
    }
    let [cat, ours, safety_net, python] = measure(&world, &mut hooks, &sample, 1)?;

    print_table(&format!("Beside other guards, on {} shell commands", sample.len()), &cat);
    print_row("clawsentry", &ours, &cat);
    print_row(&SAFETY_NET.to_string(), &safety_net, &cat);
    print_row(&format!("Python {PYTHON_ORIGINAL}"), &python, &cat);
    Ok(())
}

/// By default its socket and database are at fixed places in `/tmp`, where a real one's may be.
fn python_original(world: &World, port: u16, arguments: &[&str]) -> Command {
    let mut command = PYTHON_ORIGINAL.command(world);
    command
        .args(arguments)
        .env("CS_HTTP_PORT", port.to_string())
        .env("CS_UDS_PATH", world.outside().join("gateway.sock"))
        .env("CS_TRAJECTORY_DB_PATH", world.outside().join("gateway.db"));
    command
}
