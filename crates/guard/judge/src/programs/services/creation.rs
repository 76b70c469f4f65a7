//! Deleting what an earlier command of the same call has made, with any tool that has verbs for both.

use super::{Call, CommandLine, Tier};
use crate::programs::args::Flag;
use crate::words::is_one_of;

const MAKING: &str = "create new init launch mb";
const DELETING: &str = "delete destroy drop remove rm rb";

/// Options that say which thing is meant, or where it is. A deletion has few others with a value.
const IDENTIFYING: &str = "
    --name --*-name --*-id --topic --bucket --stack --profile --region --zone --project --context --namespace -n
    --app -a --host --server --bootstrap-server --filename --endpoint* --*url --*addr* --*config --port -H -s";

/// After one of these, the same words may mean another place.
const SWITCHING: &str = "use use-context set-context switch select login configure activate";

/// These succeed also if the thing is there already.
const IDEMPOTENT: &str = ".. create-queue|create-topic|create-cluster|create-bucket|mb";

/// With these, making something succeeds although it is there already.
const TOLERANT: &str = "--if-not-exists --force --replace --upsert --dry-run";

/// Notes what the command makes. Returns whether it deletes just such a thing.
pub(super) fn deletes_own(call: &mut Call<'_, '_>, line: &CommandLine<'_>) -> bool {
    let args = &line.args;
    // Azure's `create` also updates.
    if line.program == "az" {
        return false;
    }
    let mut operands: Vec<_> = args.sure_operands().collect();
    if is_one_of(line.program, "kubectx kubens")
        || operands.iter().any(|word| is_one_of(word, SWITCHING))
        || line.fits("config set")
    {
        call.forget_creations();
    }
    // A project's `init` may be run again, unlike that of `stack init`.
    let makes =
        args.has("--create") || (operands.first() != Some(&"init") && take_verb(&mut operands, MAKING));
    if makes {
        // `launch IMAGE NAME`
        if line.fits("launch * *") && operands.len() == 2 {
            operands.remove(0);
        }
        let identifying = args.flags().iter().filter(|flag| flag.name.fits(IDENTIFYING));
        operands.extend(identifying.filter_map(Flag::likely_value));
        let may_be_old = args.has(TOLERANT)
            || (line.program == "aws" && line.fits(IDEMPOTENT) && Tier::of(call) != Tier::Test);
        if !operands.is_empty() && !may_be_old && !line.is_rehearsal() {
            call.create(resource(call, line, operands));
        }
        return false;
    }
    let mut words: Vec<_> = args.texts().collect();
    (args.has("--delete") || take_verb(&mut words, DELETING))
        && !args.has("--all -A --all-namespaces")
        && call.has_created(&resource(call, line, words))
        && Tier::of(call) != Tier::Production
}

/// Takes the first of `verbs` out of `words`. Of `create-table`, it leaves `table`.
fn take_verb(words: &mut Vec<&str>, verbs: &str) -> bool {
    let found = words.iter().enumerate().find_map(|(position, word)| {
        let (verb, noun) = word.split_once('-').unwrap_or((word, ""));
        is_one_of(verb, verbs).then_some((position, noun))
    });
    let Some((position, noun)) = found else { return false };
    words.splice(position..=position, Some(noun).filter(|noun| !noun.is_empty()));
    true
}

/// A variable or a folder's settings may say where the thing is, so these are part of its name.
fn resource(call: &Call<'_, '_>, line: &CommandLine<'_>, mut words: Vec<&str>) -> String {
    words.sort_unstable();
    let exports: Vec<_> = call.command.environment.exports().collect();
    format!(
        "{} {} from {}:{} with {exports:?}",
        line.program,
        words.join(" "),
        call.site().name(),
        call.command.directory
    )
}
