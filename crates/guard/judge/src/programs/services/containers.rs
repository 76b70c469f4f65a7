//! Docker, and the programs that share its command line.

use std::path::{Path, PathBuf};

use kingsentry_shell::{Hole, Outcome, normalize};

use super::super::Args;
use super::line::Line;
use super::stage::{Stage, is_free_host};
use super::table::Effect::{Harms, HarmsUnlessForTests};
use super::table::{self, Entry};
use super::{Call, Handler};
use crate::analysis::{Follow, Mount, Resolved, Site, Writing};
use crate::places::{self, Secrecy};
use crate::rules::{infra, publish};
use crate::words::{fits_one_of, is_one_of};

/// What an unfiltered listing prints, so that the command which takes it is known to reach everything.
const EVERYTHING: &str = "everything-listed";

pub(super) static COMMANDS: &[Entry] = &[
    (
        Harms(
            &infra::CONTAINERS,
            "reaches the containers, images or volumes of every project on this machine",
        ),
        "
        docker system prune -a*|-fa|--all|--volumes
        docker system reset
        docker volume prune !--filter
        docker rm|stop|kill|rmi -a*|-fa|--all
        docker container|volume|pod rm|stop|kill -a*|-fa|--all
        docker rm|stop|kill|rmi everything-listed*
        docker container|volume|image rm|remove|stop|kill everything-listed*
        docker machine rm|reset
        colima|limactl|orb|orbctl delete|reset",
    ),
    (
        HarmsUnlessForTests(&infra::CONTAINERS, "deletes volumes, with the databases in them"),
        "
        docker volume prune
        docker compose down -v|--volumes|--volume|-vt
        sail down -v|--volumes
        ddev delete
        lando destroy",
    ),
    (
        Harms(&infra::DESTROY, "removes services from the swarm"),
        "
        docker stack|service|secret|node rm|remove|down
        docker swarm leave",
    ),
];

const GLOBAL_VALUED: &str = "
    -H --host -c --context --config -l --log-level --tlscacert --tlscert --tlskey --connection --url -n --namespace";

const COMPOSE_VALUED: &str = "
    -f --file -p --project-name --profile --env-file --project-directory --ansi --progress --parallel";

const RUN_VALUED: &str = "
    -a --attach --add-host --annotation --cap-add --cap-drop --cgroup-parent --cgroupns --cidfile -c --cpu-shares --cpus
    --cpu-period --cpu-quota --cpuset-cpus --detach-keys --device --dns --dns-search --domainname --entrypoint -e --env
    --env-file --expose --gpus --group-add --health-cmd --health-interval --health-retries --health-start-period
    --health-timeout -h --hostname --index --ip --ipc -l --label --label-file --link --log-driver --log-opt --mac-address
    -m --memory --memory-reservation --memory-swap --mount --name --net --network --network-alias --pid --pids-limit
    --platform --pod -p --publish --pull --restart --runtime --secret --security-opt --shm-size --stop-signal
    --stop-timeout --storage-opt --sysctl --tmpfs --ulimit -u --user --userns --uts -v --volume --volumes-from -w
    --workdir";

pub(super) fn handler(name: &str) -> Option<Handler> {
    is_one_of(name, "docker podman nerdctl finch docker-compose podman-compose").then_some(docker)
}

fn docker(call: &mut Call<'_, '_>) -> Outcome {
    let mut words = call.arguments.to_vec();
    if call.name.ends_with("-compose") {
        words.insert(0, "compose".to_owned());
    }
    let (globals, command) = Args::leading(&words, GLOBAL_VALUED);
    let daemon = globals
        .value("-H --host -c --context --connection --url")
        .map(str::to_owned)
        .or_else(|| call.variable("DOCKER_HOST"));
    let daemon = daemon.filter(|daemon| {
        !fits_one_of(daemon, "unix:* default desktop-* colima* orbstack rootless") && !daemon.is_empty()
    });
    let (is_compose, verbs) = match command {
        [group, rest @ ..] if group == "compose" => (true, Args::leading(rest, COMPOSE_VALUED).1),
        [group, rest @ ..] if is_one_of(group, "container image buildx builder manifest") => (false, rest),
        _ => (false, command),
    };
    let Some((verb, rest)) = verbs.split_first() else { return Outcome::unknown() };
    let line = Line::new("docker", command);
    match verb.as_str() {
        "run" | "create" | "exec" => return start(call, daemon, verb != "exec" && !is_compose, rest),
        "cp" => copy(call, &Args::parse(rest, "--index").operands),
        "push" if !line.only_rehearses() => {
            push(call, Args::parse(rest, "--platform").operand(0).unwrap_or("the images"));
        }
        "volume" if !line.is("volume * everything-listed*") && line.is("volume create|rm|remove *") => {
            volumes(call, rest);
        }
        "config" | "convert" if is_compose => return print_settings(call, &line),
        "inspect" if line.has("-f|--format=*.Env*") => {
            return call.reveal(Hole::Secret, "the container's environment");
        }
        "build" | "bake" if line.has("--push") => push(call, line.value("-t|--tag").unwrap_or("the image")),
        _ if !is_compose && (is_one_of(verb, "ps ls list images") || line.is("volume ls|list")) => {
            let is_narrowed = line.has("-f|--filter|-qf|-aqf|-l*|-ql|--latest|-n|--last")
                || line.is("images *")
                || line.is("image * *");
            return if is_narrowed {
                Outcome::unknown()
            } else {
                Outcome::printing(format!("{EVERYTHING}{}\n", Hole::Unknown.text()))
            };
        }
        _ => return table::judge(call, &line),
    }
    Outcome::unknown()
}

fn volumes(call: &mut Call<'_, '_>, words: &[String]) {
    let args = Args::parse(words, "-d --driver -o --opt --label");
    for name in args.operands_from(1) {
        let resource = format!("volume {name}");
        if args.operand(0) == Some("create") {
            call.create(resource);
        } else if Stage::named_by(name) != Stage::Test && !call.has_created(&resource) {
            call.report(
                &infra::CONTAINERS,
                name,
                &format!("deletes the volume {name}, with any database in it"),
            );
        }
    }
}

/// `docker compose config` prints the compose file with the settings from `.env` filled in.
fn print_settings(call: &mut Call<'_, '_>, line: &Line<'_>) -> Outcome {
    if line.has("-q|--quiet|--services|--volumes|--profiles|--images|--hash|--no-interpolate") {
        return Outcome::unknown();
    }
    let usual = ["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"];
    let files: String = line.values("-f|--file").chain(usual).map(|file| call.read(file)).collect();
    let settings = call.read(line.value("--env-file").unwrap_or(".env"));
    let is_used = |setting: &&str| {
        let name = setting.split('=').next().unwrap_or(setting);
        files.contains("env_file")
            || files.contains(&format!("${name}"))
            || files.contains(&format!("${{{name}"))
    };
    Outcome::printing(Hole::derived_from(&settings.lines().filter(is_used).collect::<String>()))
}

fn start(call: &mut Call<'_, '_>, daemon: Option<String>, is_new: bool, words: &[String]) -> Outcome {
    let (options, operands) = Args::leading(words, RUN_VALUED);
    let Some((name, command)) = operands.split_first() else { return Outcome::unknown() };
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
        call.report(&infra::BREAKOUT, name, &format!("gives {name} root's rights over this machine"));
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
        is_new
            && table::lists(tool)
            && command.first().is_some_and(|first| !super::super::is_known(call, first))
    };
    let program =
        options.value("--entrypoint").or(tool.filter(starts_tool)).filter(|program| !program.is_empty());
    let command: Vec<_> = program
        .into_iter()
        .chain(command.iter().map(String::as_str).skip_while(|word| *word == "--"))
        .collect();
    let is_disposable = is_new && !options.has("--volumes-from");
    let site = match daemon {
        Some(name) => Site::Remote { name },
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
    let what = if fits_one_of(places::file_name(outside), "docker.sock podman.sock containerd.sock") {
        "with which it can do all that root can"
    } else if target.either(|path| call.files().home().starts_with(path) || places::is_system_root(path)) {
        "which holds the system or the whole home folder"
    } else if !call.files().is_in_project(&target.real)
        && (call.files().secrecy(&target) == Some(Secrecy::Store)
            || call.files().stores().any(|store| store.starts_with(&target.real)))
    {
        "which holds keys or credentials"
    } else {
        return;
    };
    let shown = call.files().show(outside);
    call.report(&infra::BREAKOUT, &shown, &format!("hands {shown} to {container}, {what}"));
}

/// `docker cp` and `kubectl cp`, where one side is `name:path`.
pub(super) fn copy(call: &mut Call<'_, '_>, operands: &[&str]) {
    let [source, destination] = *operands else { return };
    if let Some((_, inside)) = source.split_once(':') {
        let name = inside.trim_end_matches('/').rsplit('/').next().unwrap_or(inside);
        let path = if call.is_directory(destination) {
            format!("{destination}/{name}")
        } else {
            destination.to_owned()
        };
        // Folders are merged, and nobody can say which files the other one has.
        if destination != "-" && !call.is_directory(&path) {
            call.write(&path, &Hole::Unknown.text(), Writing::Replace);
        }
    } else if !call.files().is_in_project(&normalize(call.path(source).as_ref()))
        && Hole::Secret.is_in(&call.read_for_sending(source))
    {
        call.report(&infra::BREAKOUT, source, &format!("copies {} to {destination}", call.secret_source()));
    }
}

fn push(call: &mut Call<'_, '_>, image: &str) {
    if !is_free_host(call, image) {
        call.report(&publish::RELEASE, image, &format!("pushes {image} to its registry"));
    }
}
