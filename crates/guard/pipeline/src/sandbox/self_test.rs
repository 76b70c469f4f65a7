//! Proves the sandbox for one host, by a real write and a real read that must both be refused.

use std::path::Path;
use std::{fs, io, process};

use kingsentry_files::private;
use kingsentry_hosts::{Host, Route};
use kingsentry_messages::{Message, sandbox as say};
use kingsentry_sandbox::{Grant, TIER_VARIABLE, Ticket, Tickets, Tier, can_confine, note_self_test};
use serde::Serialize;

use crate::Home;

#[derive(Debug, Clone, Serialize)]
pub struct Confinement {
    pub state: SandboxState,
    /// What enforced the self-test, if it passed.
    pub tier: Option<&'static str>,
    /// What went wrong, if it failed.
    pub failure: Option<String>,
    #[serde(skip)]
    host: Host,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SandboxState {
    On,
    /// Only when the CLI is started with `clawsentry run`.
    OnWithRun,
    NotSetUp,
    OffByPolicy,
    /// The kernel cannot confine.
    Unavailable,
    Failed,
}

impl Home {
    /// Tries `host`'s launcher as it is set up in its settings `folder`, under the policy for `directory`.
    pub fn test_sandbox(&self, host: Host, folder: &Path, directory: &Path) -> Confinement {
        let report = |state| Confinement { state, tier: None, failure: None, host };
        let policy = self.policy(directory).policy.sandbox(self.user(), &self.project(directory));
        if !policy.enabled {
            return report(SandboxState::OffByPolicy);
        }
        // On macOS it is this test that decides.
        if !can_confine(self.state()) && !cfg!(target_os = "macos") {
            return report(SandboxState::Unavailable);
        }
        let Some(route) = Route::of(host, self.state()).filter(Route::is_prepared) else {
            return report(SandboxState::NotSetUp);
        };
        let outcome =
            self.try_launcher(&route, Grant { without_namespace: !policy.namespace, ..Grant::default() });
        note_self_test(self.state(), outcome.is_ok());
        match outcome {
            Ok(tier) if route.is_in_settings(folder) => {
                Confinement { tier: Some(tier.name()), ..report(SandboxState::On) }
            }
            Ok(tier) => Confinement { tier: Some(tier.name()), ..report(SandboxState::OnWithRun) },
            Err(error) => Confinement { failure: Some(error.to_string()), ..report(SandboxState::Failed) },
        }
    }

    /// The forbidden file is one of our own in the guard's state, so a failure harms nothing.
    fn try_launcher(&self, route: &Route, grant: Grant) -> io::Result<Tier> {
        let key = Tickets::key(&format!("self-test {} {}", route.host(), process::id()), self.state());
        let canary = self.state().join("sandbox").join(&key);
        private::create_new(&canary)?;
        let script = format!(
            "(: < \"$CANARY\") 2>/dev/null && echo read; (: >> \"$CANARY\") 2>/dev/null && echo written; \
             echo ok > /dev/null && echo \"${TIER_VARIABLE}\""
        );
        let printed = Tickets::new(self.state())
            .issue(&key, &Ticket::new(&script, Some(grant)))
            .and_then(|()| route.try_ticket(&key, ("CANARY", &canary)));
        fs::remove_file(&canary)?;
        // Bash complains of a locale that is not installed, as it often is not over SSH.
        let printed: String =
            printed?.split_inclusive('\n').filter(|line| !line.contains("setlocale:")).collect();
        Tier::ALL.into_iter().find(|tier| tier.name() == printed.trim()).ok_or_else(|| {
            io::Error::other(match printed.lines().next() {
                Some(done @ ("read" | "written")) => format!("a forbidden file could be {done}"),
                _ => format!("the launcher answered {:?}", printed.trim()),
            })
        })
    }
}

impl Confinement {
    pub fn summary(&self) -> Message {
        let tier = match self.tier {
            Some(tier) if tier == Tier::Seatbelt.name() => say::untested_tier(tier),
            tier => kingsentry_messages::call::verbatim(tier.unwrap_or_default()),
        };
        match self.state {
            SandboxState::On => say::is_on(tier),
            SandboxState::OnWithRun => say::is_on_with_run(tier, self.host.program()),
            SandboxState::NotSetUp => say::is_not_set_up(self.host.framework()),
            SandboxState::OffByPolicy => say::is_off_by_policy(),
            SandboxState::Unavailable => say::is_unavailable(),
            SandboxState::Failed => say::has_failed(self.failure.clone().unwrap_or_default()),
        }
    }
}
