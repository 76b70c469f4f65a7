//! What a program needs beyond the files that its arguments name.

use std::fs;
use std::path::{Path, PathBuf};

use kingsentry_judge::Step;
use kingsentry_judge::known::{self, is_one_of};

use crate::foreign::is_installed;
use crate::layout::tool_folder;
use crate::logins::LOGINS;
use crate::machine::real;
use crate::needs::Needs;
use crate::repository::{Repository, git_folder, signs_commits};

/// They look into other processes, change the system, are set-user-ID, start the person's own
/// applications, or keep the guard's state.
const CANNOT_BE_CONFINED: &str = "
    lsof fuser ss netstat ping crontab at systemctl systemd-run loginctl launchctl service apt apt-get dpkg dnf yum
    apk pacman zypper brew snap flatpak podman podman-compose buildah open xdg-open clawsentry king-ai";

/// What a tool makes in the home on its first run, where nothing new can be made from inside.
const FIRST_RUN: [(&str, &str); 10] = [
    ("npm npx pnpm pnpx yarn", ".npm"),
    ("pnpm pnpx", ".local/share/pnpm/store"),
    ("yarn", ".yarn/berry/cache"),
    ("bun bunx", ".bun/install/cache"),
    ("cargo", ".cargo/registry .cargo/git"),
    ("go", "go/pkg .config/go"),
    ("uv uvx", ".local/share/uv"),
    ("gradle gradlew", ".gradle"),
    ("mvn mvnw", ".m2"),
    ("dotnet", ".dotnet .nuget .local/share/NuGet"),
];

const STATELESS: &str =
    "sh bash zsh node python pip pytest ruby perl php java make cmake cc gcc clang rustc tsc";
const MAX_NEW_TOOLS: usize = 4;

const GIT_REMOTE_VERBS: &str = "push fetch pull clone ls-remote remote submodule lfs archive credential";
const GIT_SIGNING_VERBS: &str =
    "commit tag merge rebase cherry-pick revert am pull log show verify-commit verify-tag";
/// Any change to a reference or to the index can start a hook.
const GIT_VERBS_WITHOUT_HOOKS: &str = "log show diff blame grep ls-files ls-remote rev-parse rev-list config init clone lfs maintenance version";
const GIT_CHECKOUT_VERBS: &str = "
    pull submodule lfs checkout switch restore reset stash merge rebase cherry-pick revert am apply mv rm clean
    worktree sparse-checkout";
const GIT_CONFIGURING_VERBS: &str = "remote submodule lfs config sparse-checkout init maintenance";
/// With one of these, the verbs for branches write git's configuration.
const GIT_CONFIGURING_OPTIONS: &str = "
    --set-upstream --set-upstream-to --unset-upstream --track --move --copy --delete --filter
    --recurse-submodules --edit-description";

pub(crate) fn cannot_be_confined(program: &str) -> bool {
    is_one_of(program, CANNOT_BE_CONFINED)
}

impl Needs<'_> {
    pub(crate) fn add_program(&mut self, program: &str, step: &Step, directory: &Path) -> Option<()> {
        let (words, judgement) = (step.words(), self.call.judgement);
        let is_installed = || is_installed(step, directory, judgement);
        let is_freed = self.call.policy.unconfined.iter().any(|name| name == program) && is_installed();
        if is_freed || self.is_read && cannot_be_confined(program) {
            return None;
        }
        let has_login = self.may_have_login(step) && is_installed();
        if has_login {
            let logins = LOGINS.iter().filter(|login| login.is_used_by(program));
            self.grant.logins.extend(logins.map(|login| login.name.to_owned()));
        }
        let first_run = FIRST_RUN.iter().filter(|(programs, _)| is_one_of(program, programs));
        let folders = first_run.flat_map(|(_, folders)| folders.split_ascii_whitespace());
        self.grant.new_folders.extend(folders.map(|folder| self.call.home.join(folder)));

        let arguments: Vec<_> = words.iter().skip(1).map(String::as_str).collect();
        let has = |list| arguments.iter().any(|word| is_one_of(word, list));
        let verb = arguments.iter().copied().find(|word| !word.starts_with(['-', '+'])).unwrap_or_default();
        match program {
            "git" => return self.add_git(&arguments, directory, has_login),
            "gh" | "glab" | "jj" => {
                self.grant.git.configures = true;
                self.grant.git.checks_out = true;
                self.runs_hooks |= has("checkout co create merge sync") && self.may_have_hooks(directory);
            }
            "cargo" if is_one_of(verb, "publish yank owner") => self.add_logins("crates"),
            // It reads its login on every run, and fails if that is refused.
            "poetry" if is_one_of(verb, "install sync add update lock publish") => self.add_logins("poetry"),
            "gem" if is_one_of(verb, "push yank owner") => self.add_logins("rubygems"),
            "pre-commit" | "lefthook" if is_one_of(verb, "install uninstall") => {
                let git = git_folder(self.call.judgement.project());
                self.grant.write.extend(git.map(|git| git.join("hooks")));
            }
            _ => {}
        }
        self.grant.installs_programs |= match program {
            "cargo" | "go" | "gem" | "pipx" => {
                is_one_of(verb, "install uninstall upgrade update inject")
                    && (program, verb) != ("cargo", "update")
            }
            "uv" => is_one_of(verb, "tool python") && has("install uninstall upgrade") || has("--system"),
            "pip" | "python" => {
                has("install uninstall")
                    && (program == "pip" || has("pip"))
                    && is_installed()
                    && !self.has_virtual_environment(directory)
            }
            "npm" | "pnpm" | "yarn" | "bun" => has("-g --global global link"),
            "conda" | "mamba" | "micromamba" | "rustup" | "nvm" | "fnm" | "pyenv" | "mise" | "asdf"
            | "corepack" => has("install create update upgrade uninstall remove add enable use"),
            _ => false,
        };
        Some(())
    }

    /// `program` is a name or a path. Interpreters and build tools keep their state under other names.
    pub(crate) fn add_unknown_program(&mut self, program: &str) {
        let name = program.rsplit('/').next().unwrap_or(program);
        let is_known =
            is_one_of(name, STATELESS) || FIRST_RUN.iter().any(|(programs, _)| is_one_of(name, programs));
        if !is_known && self.grant.new_tools.len() < MAX_NEW_TOOLS {
            self.grant.new_tools.push(name.to_owned());
        }
    }

    fn has_virtual_environment(&self, directory: &Path) -> bool {
        let is_activated =
            |seen: &kingsentry_judge::Observation| seen.step.words().iter().any(|word| word == "venv");
        let folders = [directory, self.call.judgement.project()];
        folders.iter().any(|folder| [".venv", "venv"].iter().any(|name| folder.join(name).exists()))
            || self.call.judgement.observations().iter().any(is_activated)
    }

    fn add_logins(&mut self, names: &str) {
        self.grant.logins.extend(names.split_ascii_whitespace().map(str::to_owned));
    }

    fn may_have_hooks(&self, directory: &Path) -> bool {
        Repository::around(directory).is_some_and(|repository| repository.may_have_hooks(self.call.home))
    }

    fn add_git(&mut self, mut arguments: &[&str], directory: &Path, has_login: bool) -> Option<()> {
        let names_hooks = arguments.iter().any(|word| word.to_ascii_lowercase().contains("hookspath="));
        let mut directory = directory.to_owned();
        let (verb, rest) = loop {
            arguments = match arguments {
                ["-C", folder, rest @ ..] => {
                    directory.push(folder);
                    rest
                }
                ["-c" | "--git-dir" | "--work-tree" | "--namespace", _, rest @ ..] => rest,
                [option, rest @ ..] if option.starts_with('-') => rest,
                [verb, rest @ ..] => break (*verb, rest),
                [] => return Some(()),
            };
        };
        self.grant.git.checks_out |= is_one_of(verb, GIT_CHECKOUT_VERBS);
        self.grant.git.configures |= self.configures(verb, rest, &directory);
        self.runs_hooks |=
            names_hooks || !is_one_of(verb, GIT_VERBS_WITHOUT_HOOKS) && self.may_have_hooks(&directory);
        let (is_remote, may_sign) = (is_one_of(verb, GIT_REMOTE_VERBS), is_one_of(verb, GIT_SIGNING_VERBS));
        let signs = may_sign
            && (rest.iter().any(|word| word.starts_with("-S") || *word == "-s" && verb == "tag")
                || signs_commits(self.call.judgement.project(), self.call.home));
        // An agent signs for a command without showing it the key.
        if is_remote || signs {
            self.add_logins("ssh-agent");
        }
        if has_login {
            self.add_logins(if is_remote { "ssh git keyring github gitlab" } else { "" });
            self.add_logins(if signs { "ssh gpg" } else { "" });
        }

        let operands = operands(rest);
        let path = |operand: &str| real(&directory.join(operand));
        match (verb, operands.as_slice()) {
            ("worktree", ["add", new, ..]) | ("init", [new]) => self.add_new_repository(path(new)),
            ("clone", [_, new]) if !self.is_read => self.add_new_repository(path(new)),
            ("clone", [_, new]) => return self.add_parent(&path(new)),
            ("clone", [_]) if self.is_read => return self.add_parent(&path("clone")),
            ("worktree", ["remove" | "move", folders @ ..]) if self.is_read => {
                return folders.iter().try_for_each(|folder| self.add_parent(&path(folder)));
            }
            ("push", _) => {
                // Here `-u` takes no value.
                self.add_local_remotes(rest.iter().copied().find(|word| !word.starts_with('-')), &directory);
            }
            ("init", []) => self.add_new_repository(path(".")),
            ("config", _) if self.is_read && rest.contains(&"--global") && operands.len() > 1 => return None,
            ("lfs", ["install", ..]) | ("maintenance", _) if self.is_read => return None,
            _ => {}
        }
        Some(())
    }

    /// A setting can name a program that git runs later, so foreign code must seldom be able to write one.
    fn configures(&self, verb: &str, arguments: &[&str], directory: &Path) -> bool {
        if !is_one_of(verb, "push fetch pull branch checkout switch worktree") {
            return is_one_of(verb, GIT_CONFIGURING_VERBS);
        }
        let is_configuring = |word: &&str| match word.strip_prefix('-') {
            Some(letters) if !letters.starts_with('-') => letters.contains(['u', 't', 'm', 'M', 'd', 'D']),
            _ => is_one_of(word.split('=').next().unwrap_or(word), GIT_CONFIGURING_OPTIONS),
        };
        if self.is_read || arguments.iter().any(is_configuring) {
            return true;
        }
        // A branch that starts from a remote one is set to track it.
        let own = arguments.split(|word| *word == "--").next().unwrap_or_default();
        let starts = operands(own);
        let starts = starts.get(usize::from(verb == "branch")..).unwrap_or_default();
        Repository::around(directory).is_none_or(|repository| {
            repository.sets_upstreams(self.call.home)
                || (!is_one_of(verb, "push fetch pull")
                    && starts.iter().any(|name| repository.may_be_remote_branch(name)))
        })
    }

    /// The repository's configuration names them, and confined code may have written that. So only git folders count.
    fn add_local_remotes(&mut self, remote: Option<&str>, directory: &Path) {
        let (Some(repository), home) = (Repository::around(directory), self.call.home) else { return };
        for git in repository.local_remotes(remote, home) {
            let is_plain = tool_folder(&git, home).is_none() && !git.ends_with(".git");
            if (self.is_read || is_plain) && !known::is_secret_store(&git, home) {
                self.grant.read_only.extend(["hooks", "config"].map(|name| git.join(name)));
                self.grant.write.push(git);
            }
        }
    }

    /// git takes an empty folder for a new one. A folder with files in it is somebody's.
    fn add_new_repository(&mut self, folder: PathBuf) {
        // It could be `~/.config/autostart`.
        if !self.is_read && tool_folder(&folder, self.call.home).is_some() {
            return;
        }
        if fs::read_dir(&folder).map_or(true, |mut entries| entries.next().is_none()) {
            self.grant.new_folders.push(folder.clone());
            self.grant.projects.push(folder);
        } else if self.is_read {
            self.grant.write.push(folder);
        }
    }
}

/// The words that are neither options nor their values.
fn operands<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    let takes_value =
        "-o -c -C -j -u --branch --depth --origin --config --jobs --reason --filter --reference --template";
    let mut words = arguments.iter().copied();
    let mut operands = Vec::new();
    while let Some(word) = words.next() {
        // As in `-qb NAME`.
        let is_cluster = !word.starts_with("--") && word.starts_with('-') && word.ends_with(['b', 'B']);
        if is_cluster || is_one_of(word, takes_value) {
            words.next();
        } else if !word.starts_with('-') {
            operands.push(word);
        }
    }
    operands
}
