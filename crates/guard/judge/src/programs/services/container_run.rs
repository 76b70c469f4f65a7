//! Running a command in a container, and what the container is given of this machine.

use std::path::{Path, PathBuf};

use kingsentry_messages::{Message, services as say};
use kingsentry_shell::{Hole, Outcome, normalize};

use super::{Call, TABLES, any_of};
use crate::analysis::{Follow, Mount, Resolved, Site};
use crate::places::{self, Secrecy};
use crate::programs::{Args, is_known};
use crate::rules::infra;
use crate::words::{fits_one_of, is_one_of};

const VALUED: &str = "
    -a --attach --add-host --annotation --cap-add --cap-drop --cgroup-parent --cgroupns --cidfile -c --cpu-shares --cpus
    --cpu-period --cpu-quota --cpuset-cpus --detach-keys --device --dns --dns-search --domainname --entrypoint -e --env
    --env-file --expose --gpus --group-add --health-cmd --health-interval --health-retries --health-start-period
    --health-timeout -h --hostname --index --ip --ipc -l --label --label-file --link --log-driver --log-opt --mac-address
    -m --memory --memory-reservation --memory-swap --mount --name --net --network --network-alias --pid --pids-limit
    --platform --pod -p --publish --pull --restart --runtime --secret --security-opt --shm-size --stop-signal
    --stop-timeout --storage-opt --sysctl --tmpfs --ulimit -u --user --userns --uts -v --volume --volumes-from -w
    --workdir --volume-driver --cpuset-mems";

const SWITCHES: &str = "
    -d --detach -i --interactive -t --tty -T -P --publish-all -q --rm --init --privileged --read-only
    --oom-kill-disable --sig-proxy --service-ports --use-aliases --build --remove-orphans --replace";

/// `words` follow `docker run` or `docker exec`. `daemon` is another machine's.
pub(super) fn run(call: &mut Call<'_, '_>, daemon: Option<&str>, is_new: bool, words: &[String]) -> Outcome {
    let readings = Args::leading_readings(words, VALUED, SWITCHES);
    any_of(readings.iter().map(|(options, words)| start(call, daemon, is_new, options, words)))
}

fn start(
    call: &mut Call<'_, '_>,
    daemon: Option<&str>,
    is_new: bool,
    options: &Args<'_>,
    words: &[String],
) -> Outcome {
    let Some((name, command)) = words.split_first() else { return Outcome::unknown() };
    if let Some(container) = options.value("--name").filter(|_| is_new) {
        call.create(format!("container {container}"));
        if !options.has("-v --volume --mount --volumes-from") {
            call.create(format!("empty container {container}"));
        }
    }
    let mounts: Vec<_> = options.values("-v --volume --mount").filter_map(|text| mount(call, text)).collect();
    let has_all_rights = options.is_on("--privileged")
        || options.value("--pid") == Some("host")
        || options
            .values("--cap-add")
            .any(|right| fits_one_of(&right.to_ascii_uppercase(), "ALL *SYS_ADMIN *SYS_MODULE"))
        || options
            .values("--device")
            .any(|device| places::is_disk(Path::new(device.split(':').next().unwrap_or(device))));
    if has_all_rights {
        call.report(&infra::BREAKOUT, name, say::gives_root_rights(name));
    }
    for outside in mounts.iter().filter_map(|mount| mount.outside.as_deref()) {
        check_mount(call, name, outside);
    }
    // The image of a tool, such as `hashicorp/terraform`, starts that tool.
    let tool = name
        .rsplit('/')
        .next()
        .and_then(|image| image.split([':', '@']).next())
        .map(|image| image.trim_end_matches("-cli"));
    let starts_tool = |tool: &&str| {
        is_new && TABLES.lists(tool) && command.first().is_some_and(|first| !is_known(call, first))
    };
    let program =
        options.value("--entrypoint").or(tool.filter(starts_tool)).filter(|program| !program.is_empty());
    let command: Vec<_> = program
        .into_iter()
        .chain(command.iter().map(String::as_str).skip_while(|word| *word == "--"))
        .collect();
    let is_disposable = if is_new {
        !options.has("--volumes-from")
    } else {
        call.has_created(&format!("empty container {name}"))
    };
    let site = match daemon {
        Some(name) => Site::Remote { name: name.to_owned() },
        None => Site::Container { name: name.clone(), mounts, is_disposable },
    };
    let variables: Vec<_> = options.values("-e --env").collect();
    if command.is_empty() {
        Outcome::unknown()
    } else {
        call.run_at(site, options.value("-w --workdir"), &variables, &command)
    }
}

/// `text` is `source:target:options`, or `type=bind,source=…,target=…`.
fn mount(call: &Call<'_, '_>, text: &str) -> Option<Mount> {
    let field = |names| {
        text.split(',').filter_map(|field| field.split_once('=')).find(|(name, _)| is_one_of(name, names))
    };
    let (source, target) = if let Some((_, target)) = field("target dst destination") {
        (field("source src")?.1, target)
    } else {
        let mut parts = text.split(':');
        (parts.next()?, parts.next()?)
    };
    let is_path = source.starts_with(['/', '.']) || source.starts_with(Hole::is_hole);
    Some(Mount {
        inside: PathBuf::from(target),
        outside: is_path.then(|| normalize(call.path(source).as_ref())),
    })
}

fn check_mount(call: &mut Call<'_, '_>, container: &str, outside: &Path) {
    let target = call
        .resolve(&outside.to_string_lossy(), Follow::Links)
        .unwrap_or_else(|| Resolved::at(outside.to_owned()));
    let danger: fn(String, String) -> Message =
        if fits_one_of(places::file_name(outside), "docker.sock podman.sock containerd.sock") {
            say::mounts_socket
        } else if target.either(|path| call.files().home().starts_with(path) || places::is_system_root(path))
        {
            say::mounts_system
        } else if !call.files().is_in_project(&target.real)
            && (call.files().secrecy(&target) == Some(Secrecy::Store)
                || call.files().stores().any(|store| store.starts_with(&target.real)))
        {
            say::mounts_keys
        } else {
            return;
        };
    let shown = call.files().show(outside);
    call.report(&infra::BREAKOUT, &shown, danger(shown.clone(), container.to_owned()));
}
