//! What the commands of a table's entry do.

use kingsentry_messages::{Message, machine as say};
use kingsentry_shell::{Hole, Outcome};

use super::CommandLine;
use crate::Rule;
use crate::programs::services::{self, Database, Tier};
use crate::programs::{Call, machine};

#[derive(Clone, Copy)]
pub(in crate::programs) enum Effect {
    /// It only looks like one of the entries after it.
    Harmless,
    /// Harms something that a service keeps. The message says what is lost.
    Harms(&'static Rule, fn() -> Message),
    /// The same, for something that may have been made for tests.
    HarmsUnlessForTests(&'static Rule, fn() -> Message),
    /// The same, for a database that the command or the project's settings name.
    LosesData(&'static Rule, fn() -> Message),
    /// Changes what runs, in this tier unless it names another.
    Deploys(Tier),
    /// Changes a database's schema or rows, which matters in production.
    Migrates,
    /// Changes the machine that it runs on. The operands after the row's are the target.
    Changes(&'static Rule, fn() -> Message),
    /// Writes over the devices or the image file among the operands. The message takes a device.
    Formats(fn(Message) -> Message),
    /// Its output is a secret, which the message names.
    Prints(Hole, fn() -> Message),
    /// The same, where the operands after the row's say which one.
    PrintsNamed(Hole, fn(String) -> Message),
    /// Takes private keys or a whole vault out of its protection, wherever they then go.
    Exports(fn() -> Message),
    /// Code judges it, and is given the operands after the row's. If that gives no outcome, the
    /// next row that fits counts too.
    Code(fn(&mut Call<'_, '_>, &CommandLine<'_>, &[&str]) -> Option<Outcome>),
}

impl Effect {
    /// `rest` are the operands after the row's, and `file` takes the place of standard output.
    pub(super) fn apply(
        self,
        call: &mut Call<'_, '_>,
        line: &CommandLine<'_>,
        rest: &[&str],
        file: Option<&str>,
    ) -> Option<Outcome> {
        let secret = match self {
            Self::Code(judge) => return judge(call, line, rest),
            Self::Prints(hole, source) if !services::has_free_endpoint(call, line) => {
                call.reveal(hole, source())
            }
            Self::PrintsNamed(hole, source) => {
                let source = if rest.is_empty() { say::unnamed_secrets() } else { source(rest.join(" ")) };
                call.reveal(hole, source)
            }
            Self::Exports(source) => machine::export(call, source()),
            _ => {
                self.report(call, line, rest);
                return Some(Outcome::unknown());
            }
        };
        Some(machine::deliver(call, file, secret.output))
    }

    fn report(self, call: &mut Call<'_, '_>, line: &CommandLine<'_>, rest: &[&str]) {
        match self {
            Self::LosesData(rule, loss) => Database::of_tool(call, line).lose(call, rule, loss()),
            Self::Formats(loss) => machine::format(call, loss, rest),
            Self::Changes(rule, change) if rest.is_empty() => {
                machine::report(call, rule, call.name, change());
            }
            Self::Changes(rule, change) => {
                let target = rest.join(" ");
                machine::report(call, rule, &target, say::with_target(change(), &target));
            }
            _ if services::has_free_endpoint(call, line) => {}
            Self::HarmsUnlessForTests(..) if Tier::of(call) == Tier::Test => {}
            Self::Harms(rule, loss) | Self::HarmsUnlessForTests(rule, loss) => {
                call.report(rule, line.target(), loss());
            }
            Self::Migrates if Database::of_tool(call, line).is_production(call) => {
                services::change_production(call, line);
            }
            Self::Migrates => services::deploy(call, line, Tier::Unnamed),
            Self::Deploys(usual) => services::deploy(call, line, usual),
            Self::Harmless | Self::Prints(..) | Self::PrintsNamed(..) | Self::Exports(_) | Self::Code(_) => {}
        }
    }
}
