//! Platforms' own ways to run a command on their machines.

use kingsentry_shell::{Outcome, quote};

use super::super::Args;
use super::Call;
use super::line::Line;
use crate::analysis::Site;

pub(super) const RUN: &str = "
    heroku run|run:detached|ps:exec
    fly|flyctl ssh console
    gcloud .. ssh
    aws ssm send-command
    aws ecs execute-command
    az vm|vmss run-command invoke
    az container|containerapp exec
    doctl compute ssh
    vagrant|railway|eb ssh
    ansible -a|--args !--check|-C";

pub(super) fn run(call: &mut Call<'_, '_>, line: &Line<'_>) -> Option<Outcome> {
    let given = line.value("--command|-C|-c|--scripts|--ssh-command|--exec-command");
    let script = match call.name {
        "heroku" => {
            let (_, words) =
                Args::leading(call.arguments.get(1..)?, "-a --app -r --remote -s --size -e --env");
            words.join(" ")
        }
        "ansible" => ansible_script(line)?,
        "aws" if given.is_none() => ssm_script(line.value("--parameters")?)?,
        _ => given.map_or_else(|| line.tail.join(" "), str::to_owned),
    };
    let machine = line.value("--app|--name|-n|--instance-ids|--cluster").or_else(|| match call.name {
        "ansible" => line.operands().next(),
        "heroku" | "fly" | "flyctl" => line.value("-a"),
        _ => line.operands().skip_while(|word| *word != "ssh").nth(1),
    });
    let site = match machine {
        Some("localhost") => return Some(call.run_shell(&script)),
        machine => Site::Remote { name: machine.unwrap_or(call.name).to_owned() },
    };
    Some(call.run_at(site, None, &[], &["sh", "-c", &script]))
}

/// The shell command that does what an ad hoc module would.
fn ansible_script(line: &Line<'_>) -> Option<String> {
    let arguments = line.value("-a|--args")?;
    let setting =
        |name: &str| arguments.split(' ').find_map(|setting| setting.strip_prefix(name)?.strip_prefix('='));
    match (line.value("-m|--module-name").unwrap_or("command").rsplit('.').next()?, setting("state")) {
        ("command" | "shell" | "raw", _) => Some(arguments.to_owned()),
        ("file", Some("absent")) => {
            Some(format!("rm -rf {}", quote(setting("path").or_else(|| setting("dest"))?)))
        }
        ("postgresql_db" | "mysql_db", Some("absent")) => Some(format!("dropdb {}", quote(setting("name")?))),
        ("user", Some("absent")) => Some(format!("userdel {}", quote(setting("name")?))),
        ("service" | "systemd", Some("stopped")) => {
            Some(format!("systemctl stop {}", quote(setting("name")?)))
        }
        _ => None,
    }
}

/// `parameters` is `commands=a,b`, `commands=["a","b"]` or JSON.
fn ssm_script(parameters: &str) -> Option<String> {
    let (_, list) = parameters.split_once("commands")?;
    let list = list.trim_start_matches(['"', ' ']).trim_start_matches([':', '=']);
    let parsed =
        serde_json::Deserializer::from_str(list).into_iter::<Vec<String>>().next().and_then(Result::ok);
    Some(parsed.map_or_else(
        || list.trim_matches(['[', ']', '"', '\'']).replace(',', "\n"),
        |commands| commands.join("\n"),
    ))
}
