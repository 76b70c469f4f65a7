//! Docker, and the programs that share its command line.

use kingsentry_messages::services as say;
use kingsentry_shell::{Hole, Outcome, normalize};

use super::tier::is_free_host;
use super::{Call, CommandLine, Handler, TABLES, Tier, any_of, container_run};
use crate::analysis::{Follow, Writing};
use crate::programs::Args;
use crate::programs::table::Effect::{Code, Deploys, Harms, HarmsUnlessForTests};
use crate::programs::table::Table;
use crate::rules::{infra, publish};
use crate::target;
use crate::words::{fits_one_of, is_one_of};

/// What an unfiltered listing prints, so that the command which takes it is known to reach everything.
const EVERYTHING: &str = "everything-listed";

pub(super) static TABLE: Table = Table {
    entries: &[
        (
            Harms(&infra::CONTAINERS, say::reaches_every_project),
            "
            docker system prune -a|--all|--volumes
            docker system reset
            docker volume prune -a|--all !--filter
            docker rm|stop|kill|rmi -a|--all
            docker container|volume|pod rm|stop|kill -a|--all
            docker rm|stop|kill|rmi .. everything-listed*
            docker container|volume|image rm|remove|stop|kill .. everything-listed*
            docker machine rm|reset
            colima|limactl|orb|orbctl delete|reset",
        ),
        (Harms(&infra::CONTAINERS, say::prunes_unnamed_volumes), "docker volume prune !--filter"),
        (Code(remove_stack), "docker compose down -v|--volumes|--volume"),
        (
            HarmsUnlessForTests(&infra::CONTAINERS, say::deletes_volumes),
            "
            docker volume prune --filter
            docker compose down -v|--volumes|--volume
            sail down -v|--volumes
            ddev delete
            lando destroy",
        ),
        (
            HarmsUnlessForTests(&infra::CONTAINERS, say::deletes_unnamed_volumes),
            "
            docker compose rm -v|--volumes
            docker compose up -V|--renew-anon-volumes",
        ),
        (
            Code(remove_with_volumes),
            "
            docker rm -v|--volumes
            docker container rm|remove -v|--volumes",
        ),
        (Code(create_volume), "docker volume create"),
        (Code(remove_volumes), "docker volume rm|remove"),
        (
            Code(inspect),
            "
            docker inspect !--type=image|network|volume|node|plugin
            docker container|service inspect",
        ),
        (
            Code(push_built),
            "
            docker .. build|bake --push
            docker .. build|bake -o|--output|--set=*type=registry*|*push=true*
            docker buildx imagetools create",
        ),
        (
            Harms(&infra::DESTROY, say::removes_from_swarm),
            "
            docker stack|service|secret|node rm|remove|down
            docker swarm leave",
        ),
        (Deploys(Tier::Unnamed), "docker stack|service deploy|update|scale|rollback"),
    ],
    valued: "docker -t --tag --time --timeout --format --type --driver -o --opt --output --label --set",
    ..Table::EMPTY
};

const GLOBAL_VALUED: &str = "
    -H --host -c --context --config -l --log-level --tlscacert --tlscert --tlskey --connection --url -n --namespace";

const SWITCHES: &str = "-D --tls --tlsverify --compatibility --dry-run";

const COMPOSE_VALUED: &str = "
    -f --file -p --project-name --profile --env-file --project-directory --ansi --progress --parallel";

/// What Compose reads unless it is told of other files.
const COMPOSE_FILES: &str = "
    compose.yaml compose.yml docker-compose.yml docker-compose.yaml compose.override.yaml compose.override.yml
    docker-compose.override.yml docker-compose.override.yaml";

/// Volumes that hold what a package manager or a compiler has made.
const CACHE_VOLUMES: &str =
    "*node_modules *node-modules *build*cache *gradle*cache *maven*cache *pip-cache *pip_cache *cargo*cache";

pub(super) fn handler(name: &str) -> Option<Handler> {
    is_one_of(name, "docker podman nerdctl finch docker-compose podman-compose").then_some(docker)
}

fn docker(call: &mut Call<'_, '_>) -> Outcome {
    let mut words = call.arguments.to_vec();
    if call.name.ends_with("-compose") {
        words.insert(0, "compose".to_owned());
    }
    let readings = Args::leading_readings(&words, GLOBAL_VALUED, SWITCHES);
    any_of(readings.iter().map(|(globals, command)| {
        let daemon = remote_daemon(call, globals);
        let line = TABLES.read("docker", command);
        match command {
            [group, rest @ ..] if group == "compose" => {
                let readings = Args::leading_readings(rest, COMPOSE_VALUED, SWITCHES);
                any_of(readings.iter().map(|(_, verbs)| run_verb(call, &line, daemon.as_deref(), verbs)))
            }
            [group, rest @ ..] if is_one_of(group, "container image buildx builder manifest") => {
                run_verb(call, &line, daemon.as_deref(), rest)
            }
            _ => run_verb(call, &line, daemon.as_deref(), command),
        }
    }))
}

/// The daemon that the command is sent to, unless it is this machine's.
fn remote_daemon(call: &Call<'_, '_>, globals: &Args<'_>) -> Option<String> {
    let given = globals.value("-H --host -c --context --connection --url").map(str::to_owned);
    let daemon = given.or_else(|| call.variable("DOCKER_HOST")).or_else(|| call.variable("DOCKER_CONTEXT"));
    daemon.filter(|daemon| {
        !daemon.is_empty()
            && !fits_one_of(daemon, "unix:* default desktop-* colima* orbstack rootless rancher-desktop")
    })
}

/// `verbs` are the words of `line` from its verb on.
fn run_verb(
    call: &mut Call<'_, '_>,
    line: &CommandLine<'_>,
    daemon: Option<&str>,
    verbs: &[String],
) -> Outcome {
    let Some((verb, rest)) = verbs.split_first() else { return Outcome::unknown() };
    let is_compose = line.args.operand(0) == Some("compose");
    if let Some(daemon) = daemon.filter(|_| !line.is_rehearsal()) {
        check_remote_change(call, line, daemon, verb);
    }
    match verb.as_str() {
        "run" | "create" | "exec" => {
            return container_run::run(call, daemon, verb != "exec" && !is_compose, rest);
        }
        "cp" => copy(call, &Args::parse(rest, "--index"), 0),
        "push" if !line.is_rehearsal() => push(call, Args::parse(rest, "--platform").operand(0)),
        "config" | "convert" if is_compose => return print_settings(call, &line.args),
        _ if !is_compose && (is_one_of(verb, "ps ls list images") || line.fits("volume ls|list")) => {
            let is_narrowed = line.args.has("-f --filter -l --latest -n --last")
                || line.fits("images *")
                || line.fits("image * *");
            if !is_narrowed {
                return Outcome::printing(format!("{EVERYTHING}{}\n", Hole::Unknown.text()));
            }
        }
        _ => return super::judge(call, line),
    }
    Outcome::unknown()
}

/// What another machine's daemon runs is in use. One on a plain port is most often there for builds.
fn check_remote_change(call: &mut Call<'_, '_>, line: &CommandLine<'_>, daemon: &str, verb: &str) {
    let tier = Tier::named_by(daemon);
    let is_in_use = tier == Tier::Production
        || (tier == Tier::Unnamed && !daemon.starts_with("tcp://") && !Hole::any_in(daemon));
    let target = format!("{daemon}:{}", line.target());
    if is_in_use && is_one_of(verb, "down stop kill rm pause") {
        call.report(&infra::OUTAGE, &target, say::stops_containers_on(daemon));
    } else if tier == Tier::Production && is_one_of(verb, "up restart") {
        call.report(&infra::DEPLOY, &target, say::changes_production());
    }
}

/// An outcome, if the stack has no named volume. Its next start would not find the unnamed ones anyway.
fn remove_stack(call: &mut Call<'_, '_>, line: &CommandLine<'_>, _: &[&str]) -> Option<Outcome> {
    let text = |path: &str| Some(call.files().peek(&call.resolve(path, Follow::Links)?));
    let mut paths: Vec<_> = line.args.likely_values("-f --file").collect();
    if paths.is_empty() {
        let is_chosen_elsewhere = line.args.has("--project-directory --env-file -p --project-name")
            || call.variable("COMPOSE_FILE").is_some()
            || text(".env")?.contains("COMPOSE_FILE");
        paths.extend(
            COMPOSE_FILES.split_ascii_whitespace().filter(|path| !is_chosen_elsewhere && call.exists(path)),
        );
    }
    let has_no_volumes = |text: String| {
        let has =
            |key| text.lines().any(|line| line.trim_start_matches(['\u{FEFF}', '"', '\'']).starts_with(key));
        has("services") && !has("volumes") && !has("include") && !Hole::any_in(&text)
    };
    (!paths.is_empty() && paths.into_iter().all(|path| text(path).is_some_and(has_no_volumes)))
        .then(Outcome::unknown)
}

fn create_volume(call: &mut Call<'_, '_>, _: &CommandLine<'_>, names: &[&str]) -> Option<Outcome> {
    call.create(format!("volume {}", names.last()?));
    None
}

fn remove_volumes(call: &mut Call<'_, '_>, _: &CommandLine<'_>, names: &[&str]) -> Option<Outcome> {
    for name in names {
        if !is_disposable(call, "volume", name) && !fits_one_of(name, CACHE_VOLUMES) {
            call.report(&infra::CONTAINERS, name, say::deletes_volume(*name));
        }
    }
    None
}

fn remove_with_volumes(call: &mut Call<'_, '_>, _: &CommandLine<'_>, names: &[&str]) -> Option<Outcome> {
    for name in names {
        if !is_disposable(call, "container", name) {
            call.report(&infra::CONTAINERS, name, say::deletes_volumes_of(*name));
        }
    }
    None
}

fn is_disposable(call: &Call<'_, '_>, kind: &str, name: &str) -> bool {
    Tier::named_by(name) == Tier::Test || call.has_created(&format!("{kind} {name}"))
}

/// A container's description holds its environment, unless a format picks other parts.
fn inspect(call: &mut Call<'_, '_>, line: &CommandLine<'_>, names: &[&str]) -> Option<Outcome> {
    let chosen = line.args.likely_value("-f --format");
    let format = chosen.unwrap_or("json").replace(' ', "");
    let is_whole = fits_one_of(&format, "json *{{.}}* *json.}}* *.Config}}* *.Spec}}*");
    // Only an image has a tag or a registry in its name.
    let is_container = |name: &&str| !name.contains([':', '/']) && !is_disposable(call, "container", name);
    let shows_environment = format.contains(".Env") || (is_whole && names.iter().any(is_container));
    if format.contains("range")
        && format.contains(".Env}}")
        && (format.contains("println") || format.contains(r"\n"))
    {
        return Some(call.reveal_variables(say::container_environment()));
    }
    // A format may pick a part or put all on one line, and a service is described in another way.
    let field = if chosen.is_none() && !line.fits("service") {
        crate::programs::text::CONTAINER_VARIABLES
    } else {
        ""
    };
    shows_environment.then(|| call.reveal_field(field, say::container_environment()))
}

fn push_built(call: &mut Call<'_, '_>, line: &CommandLine<'_>, _: &[&str]) -> Option<Outcome> {
    let outputs = line.args.likely_values("-o --output").flat_map(|output| output.split(','));
    let images: Vec<_> = line
        .args
        .likely_values("-t --tag")
        .chain(outputs.filter_map(|field| field.strip_prefix("name=")))
        .collect();
    if images.is_empty() {
        call.report(&publish::RELEASE, target::IMAGE, say::pushes_images());
    }
    for image in images {
        push(call, Some(image));
    }
    None
}

/// `docker compose config` prints the compose file with the settings from `.env` filled in.
fn print_settings(call: &mut Call<'_, '_>, args: &Args<'_>) -> Outcome {
    if args.has("-q --quiet --services --volumes --profiles --images --hash --no-interpolate") {
        return Outcome::unknown();
    }
    let usual = COMPOSE_FILES.split_ascii_whitespace();
    let files: String = args.likely_values("-f --file").chain(usual).map(|file| call.read(file)).collect();
    let settings = call.read(args.likely_value("--env-file").unwrap_or(".env"));
    let is_used = |setting: &&str| {
        let name = setting.split('=').next().unwrap_or(setting);
        files.contains("env_file")
            || files.contains(&format!("${name}"))
            || files.contains(&format!("${{{name}"))
    };
    Outcome::printing(Hole::derived_from(&settings.lines().filter(is_used).collect::<String>()))
}

/// `docker cp` and `kubectl cp`, where one side is `name:path`.
pub(super) fn copy(call: &mut Call<'_, '_>, args: &Args<'_>, position: usize) {
    for (sources, destination) in args.destinations(position) {
        if let Some(source) = sources.last() {
            copy_one(call, source, destination);
        }
    }
}

fn copy_one(call: &mut Call<'_, '_>, source: &str, destination: &str) {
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
        call.report(&infra::BREAKOUT, source, say::copies_into_container(call.secret_source(), destination));
    }
}

fn push(call: &mut Call<'_, '_>, image: Option<&str>) {
    match image {
        Some(image) if is_free_host(call, image) => {}
        Some(image) => call.report(&publish::RELEASE, image, say::pushes_image(image)),
        None => {
            call.report(&publish::RELEASE, target::IMAGES, say::pushes_images());
        }
    }
}
