//! Opens pull requests through the person's own `gh` or `glab`, with the login that it has.

use std::process::{Output, Stdio};
use std::time::Duration;

use kingsentry_engines::Environment;
use kingsentry_git::{Git, split_address};
use kingsentry_messages::review as say;
use serde_json::Value;

use super::WorkspaceError;

const TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Forge {
    GitHub,
    GitLab,
}

/// The installed programs that may serve a remote.
pub(super) struct Forges<'a> {
    candidates: Vec<Forge>,
    environment: &'a Environment,
    checkout: &'a Git,
    /// The remote's `OWNER/NAME`.
    repository: &'a str,
}

pub(super) struct Proposal<'a> {
    pub(super) branch: &'a str,
    pub(super) base: Option<&'a str>,
    pub(super) title: &'a str,
    pub(super) body: &'a str,
    pub(super) is_draft: bool,
    pub(super) is_fork: bool,
}

impl<'a> Forges<'a> {
    pub(super) fn find(
        environment: &'a Environment,
        checkout: &'a Git,
        address: &'a str,
    ) -> Result<Self, WorkspaceError> {
        let (host, repository) = split_address(address);
        // A company's own host may be either, and each program refuses a host that it has no login for.
        let mut candidates = match host {
            _ if host.contains("github") => vec![Forge::GitHub],
            _ if host.contains("gitlab") => vec![Forge::GitLab],
            _ => vec![Forge::GitHub, Forge::GitLab],
        };
        let names: Vec<_> = candidates.iter().map(|forge| forge.program()).collect();
        candidates.retain(|forge| environment.command(forge.program()).is_some());
        if candidates.is_empty() {
            return Err(WorkspaceError::Refused(say::no_forge(names.join(" / "))));
        }
        Ok(Self { candidates, environment, checkout, repository })
    }

    /// Its address, and whether it is new.
    pub(super) fn open(&self, proposal: &Proposal<'_>) -> Result<(String, bool), WorkspaceError> {
        let mut causes = Vec::new();
        for forge in &self.candidates {
            match self.run(*forge, &forge.create(proposal, self.repository)) {
                Ok(Output { status, stdout, stderr }) => {
                    let [stdout, stderr] = [&stdout, &stderr].map(|bytes| String::from_utf8_lossy(bytes));
                    match (last_url(&stdout), last_url(&stderr)) {
                        (Some(url), _) if status.success() => return Ok((url, true)),
                        (_, Some(url)) if stderr.contains("already exists") => return Ok((url, false)),
                        _ => causes.push(format!("{}: {}", forge.program(), stderr.trim())),
                    }
                }
                Err(error) => causes.push(format!("{}: {error}", forge.program())),
            }
        }
        Err(WorkspaceError::Refused(say::pushed_only(proposal.branch, causes.join("\n"))))
    }

    /// Without an answer it counts as open, so that no second one is made.
    pub(super) fn is_closed(&self, url: &str) -> bool {
        let (forge, arguments) = match url.split_once("/-/merge_requests/") {
            Some((project, number)) => {
                (Forge::GitLab, vec!["mr", "view", number, "--repo", project, "--output", "json"])
            }
            None => (Forge::GitHub, vec!["pr", "view", url, "--json", "state"]),
        };
        let answer = self.run(forge, &arguments).ok();
        let answer = answer.and_then(|output| serde_json::from_slice::<Value>(&output.stdout).ok());
        let state = answer.and_then(|answer| Some(answer.get("state")?.as_str()?.to_lowercase()));
        matches!(state.as_deref(), Some("closed" | "merged"))
    }

    /// Call it on one of the runtime's blocking threads.
    fn run(&self, forge: Forge, arguments: &[impl AsRef<std::ffi::OsStr>]) -> std::io::Result<Output> {
        let mut command = self.environment.command(forge.program()).ok_or(std::io::ErrorKind::NotFound)?;
        self.checkout.pass_on(&mut command);
        let mut command = tokio::process::Command::from(command);
        command.args(arguments).current_dir(self.checkout.root()).env("NO_COLOR", "1");
        command.stdin(Stdio::null()).kill_on_drop(true);
        tokio::runtime::Handle::current()
            .block_on(async { tokio::time::timeout(TIME_LIMIT, command.output()).await? })
    }
}

impl Forge {
    fn program(self) -> &'static str {
        match self {
            Self::GitHub => "gh",
            Self::GitLab => "glab",
        }
    }

    /// With a title, a body and the branch given, neither asks anything or pushes.
    fn create(self, proposal: &Proposal<'_>, repository: &str) -> Vec<String> {
        let Proposal { branch, base, title, body, is_draft, is_fork } = *proposal;
        let owner = repository.split('/').next().unwrap_or_default();
        let forked = format!("{owner}:{branch}");
        let (mut arguments, base_flag) = match self {
            Self::GitHub => (
                vec!["pr", "create", "--head", if is_fork { &forked } else { branch }, "--body", body],
                "--base",
            ),
            Self::GitLab => {
                // `glab` asks for an empty description, and opens an editor for "-".
                let body = if matches!(body.trim(), "" | "-") { title } else { body };
                let mut arguments =
                    vec!["mr", "create", "--yes", "--source-branch", branch, "--description", body];
                arguments.extend(["--head", repository].into_iter().filter(|_| is_fork));
                (arguments, "--target-branch")
            }
        };
        arguments.extend(["--title", title]);
        arguments.extend(base.into_iter().flat_map(|base| [base_flag, base]));
        arguments.extend(is_draft.then_some("--draft"));
        arguments.into_iter().map(str::to_owned).collect()
    }
}

fn last_url(output: &str) -> Option<String> {
    let is_url = |word: &&str| word.starts_with("https://") || word.starts_with("http://");
    output.split_whitespace().rfind(is_url).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_program_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let (environment, git) = (Environment::default(), Git::open(folder.path()).unwrap());
        let refusal = Forges::find(&environment, &git, "git@gitlab.com:me/shop.git").err().unwrap();
        assert!(refusal.to_string().contains("nothing was pushed, because glab is not"), "{refusal}");
    }

    #[test]
    fn each_forge_is_told_of_a_fork_in_its_own_way() {
        let proposal = Proposal {
            branch: "b",
            base: Some("main"),
            title: "T",
            body: "-",
            is_draft: true,
            is_fork: true,
        };
        let line = |forge: Forge, address| forge.create(&proposal, split_address(address).1).join(" ");
        assert_eq!(
            line(Forge::GitHub, "git@github.com:me/shop.git"),
            "pr create --head me:b --body - --title T --base main --draft"
        );
        assert_eq!(
            line(Forge::GitLab, "https://me:token@gitlab.com/me/web/shop.git"),
            "mr create --yes --source-branch b --description T --head me/web/shop --title T --target-branch main --draft"
        );
    }
}
