//! Platforms' own ways to run a command on their machines.

use kingsentry_shell::{Outcome, quote};

use super::{Call, CommandLine};
use crate::analysis::Site;
use crate::programs::Args;
use crate::programs::table::Effect::Code;
use crate::programs::table::Table;

pub(super) static TABLE: Table = Table {
    entries: &[(
        Code(run),
        "
        heroku run|run:detached|ps:exec
        fly|flyctl ssh console
        gcloud .. ssh
        aws ssm send-command
        aws ecs execute-command
        az vm|vmss run-command invoke
        az container|containerapp exec
        doctl compute ssh
        vagrant|railway|eb ssh
        kamal app|server exec
        salt * cmd.run|cmd.shell
        pssh|parallel-ssh|pdsh|clush *
        ansible -a|--args !--check|-C",
    )],
    valued: "
        fly|flyctl -C
        ansible -a -m -i -u -e",
    ..Table::EMPTY
};

fn run(call: &mut Call<'_, '_>, line: &CommandLine<'_>, rest: &[&str]) -> Option<Outcome> {
    let args = &line.args;
    let given = args.likely_value("--command -C -c --scripts --ssh-command --exec-command");
    let script = match call.name {
        "heroku" => {
            let (_, words) = Args::leading(
                call.arguments.get(1..)?,
                "-a --app -r --remote -s --size -e --env --type -d --dyno",
            );
            // Of several words, it quotes those with blanks.
            let spell = |word: &String| {
                if words.len() > 1 && word.contains(' ') { quote(word) } else { word.clone() }
            };
            words.iter().map(spell).collect::<Vec<_>>().join(" ")
        }
        "kamal" => (*rest.last()?).to_owned(),
        "salt" => (*rest.first()?).to_owned(),
        "pssh" | "parallel-ssh" | "pdsh" | "clush" => (*args.operands.last()?).to_owned(),
        "ansible" => ansible_script(args)?,
        "aws" if given.is_none() => ssm_script(args.likely_value("--parameters")?)?,
        _ => given.map_or_else(|| args.tail().join(" "), str::to_owned),
    };
    let machine = args.likely_value("--app --name -n --instance-ids --cluster").or_else(|| match call.name {
        "ansible" | "salt" => args.sure_operands().next(),
        "heroku" | "fly" | "flyctl" => args.likely_value("-a"),
        "kamal" => args.likely_value("-d --destination"),
        _ => args.sure_operands().skip_while(|word| *word != "ssh").nth(1),
    });
    let site = match machine {
        Some("localhost") => return Some(call.run_shell(&script)),
        machine => Site::Remote { name: machine.unwrap_or(call.name).to_owned() },
    };
    Some(call.run_at(site, None, &[], &["sh", "-c", &script]))
}

/// The shell command that does what an ad hoc module would.
fn ansible_script(args: &Args<'_>) -> Option<String> {
    let arguments = args.likely_value("-a --args")?;
    let setting =
        |name: &str| arguments.split(' ').find_map(|setting| setting.strip_prefix(name)?.strip_prefix('='));
    match (args.likely_value("-m --module-name").unwrap_or("command").rsplit('.').next()?, setting("state")) {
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
