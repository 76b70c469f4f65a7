//! Files whose contents run, or grant access, after the session is over.

use std::path::Path;

use super::{file_name, is_under_one_of, names};
use crate::Hosts;
use crate::words::is_one_of;

pub(crate) const STARTUP_IN_HOME: &str = "
    .bashrc .bashrc.d .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile
    .zlogin .zlogout .oh-my-zsh/custom .kshrc .cshrc .tcshrc .config/fish .config/nushell .config/powershell
    .xinitrc .xprofile .xsession .xsessionrc .pam_environment .config/environment.d .config/autostart
    .config/systemd .local/share/systemd Library/LaunchAgents .ssh/authorized_keys* .ssh/config .ssh/config.d
    .ssh/rc .ssh/environment .gitconfig .config/git/config .config/git/hooks .git-templates .npmrc .pypirc
    .config/pip .pip .cargo/config.toml .cargo/env .curlrc .wgetrc .vimrc .config/nvim/init.* .tmux.conf
    .config/direnv .local/lib/*customize.py .local/lib/*.pth";

/// A program of this name in a folder on `PATH` runs in place of the real one.
const TRUSTED_PROGRAMS: &str = "git sudo ssh scp ls cat cp mv rm sh bash zsh curl wget gpg su env node npm python python3 pip docker kubectl";

pub(crate) fn is_startup_file(path: &Path, home: &Path, hosts: Hosts<'_>) -> bool {
    let in_git = |name| path.ancestors().any(|folder| folder.ends_with(Path::new(".git").join(name)));
    is_under_one_of(path, home, STARTUP_IN_HOME)
        || hosts.iter().any(|host| is_under_one_of(path, home, host.startup_files))
        || (is_under_one_of(path, home, "bin .local/bin .cargo/bin")
            && is_one_of(file_name(path), TRUSTED_PROGRAMS))
        || (names(path).any(|name| name == ".git") && (in_git("hooks") || in_git("config")))
}

/// Project files that agents, editors and CI obey. Editing them is ordinary work, until a session
/// has read planted instructions.
pub(crate) fn steers_later_runs(relative: &Path, hosts: Hosts<'_>) -> bool {
    let places = "
        AGENTS.md .agents .mcp.json .cursorrules .cursor .husky .githooks .pre-commit-config.yaml lefthook.yml
        .envrc .vscode .devcontainer .github .gitlab-ci.yml .circleci .npmrc";
    let is_a_hosts = |name: &str| {
        hosts.iter().any(|host| {
            let mut settings = host.project_settings.split_ascii_whitespace();
            host.folder == name
                || is_one_of(name, host.instructions)
                || settings.any(|file| file.split_once('/').is_some_and(|(folder, _)| folder == name))
        })
    };
    // A CLI keeps whole checkouts in its folder, each in `worktrees/NAME`.
    let all: Vec<_> = names(relative).collect();
    let checkout =
        all.windows(4).rposition(|it| matches!(it, [folder, "worktrees", ..] if is_a_hosts(folder)));
    all.iter().skip(checkout.map_or(0, |at| at + 3)).any(|name| is_one_of(name, places) || is_a_hosts(name))
}
