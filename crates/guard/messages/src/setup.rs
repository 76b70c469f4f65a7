//! Putting the guard into a coding CLI: `clawsentry init`, `start` and `run`.

messages! { setup:
    left_alone() = "the config file was left as it is", "配置文件保持原样";
    works_through(cli, path) = "The guard works through hooks in {cli}'s config, {path}.",
        "守卫通过 {cli} 配置中的钩子工作，配置位于 {path}。";
    choices(cli) =
        "Nothing was changed. Run one of these:\n\n  clawsentry init {cli} --setup --dry-run   show the change\n  clawsentry init {cli} --setup             make it\n  clawsentry init {cli} --uninstall         undo it",
        "未作任何更改。请运行以下命令之一：\n\n  clawsentry init {cli} --setup --dry-run   预览改动\n  clawsentry init {cli} --setup             执行改动\n  clawsentry init {cli} --uninstall         撤销改动";
    cannot_name_program() = "cannot name this program in a hook", "无法在钩子中指明本程序";
    cannot_copy(path) = "cannot copy this program to {path}", "无法把本程序复制到 {path}";
    added(files, cli) = "Added the guard's hooks to {files}. They take effect when {cli} next starts.",
        "已把守卫的钩子添加到 {files}，将在 {cli} 下次启动时生效。";
    up_to_date(path) = "The guard's hooks in {path} are up to date.", "{path} 中守卫的钩子已是最新。";
    copy_kept(path) = "A copy of this program is kept at {path}, in case this one goes.",
        "已在 {path} 保留本程序的副本，以防当前这份丢失。";
    hindrance(cause, fix) = "warning: {cause} {fix}", "警告：{cause}{fix}";
    would_copy(path) = "Set-up would also copy this program to {path}.", "安装时还会把本程序复制到 {path}。";
    obstacle(obstacle) = "warning: {obstacle}", "警告：{obstacle}";
    no_hooks(path) = "The guard has no hooks in {path}.", "{path} 中没有守卫的钩子。";
    removed(files) = "Removed the guard's hooks from {files}.", "已从 {files} 中移除守卫的钩子。";
    cannot_remove_launcher() = "cannot remove the sandbox's launcher", "无法移除沙箱的启动器";
    and(first, second) = "{first} and {second}", "{first} 和 {second}";
    dry_run() = "Dry run: nothing was written.", "这只是预演，没有写入任何内容。";
    would_stay(path) = "{path} would stay as it is.", "{path} 将保持不变。";

    // The sandbox and its alias.
    no_sandbox(folder) = "cannot set up the sandbox in {folder}", "无法在 {folder} 中设置沙箱";
    sandbox(state) = "Sandbox: {state}.", "沙箱：{state}。";
    has_alias(file, name) = "An alias in {file} starts `{name}` that way.",
        "{file} 中的别名会以这种方式启动 `{name}`。";
    ask_alias(name, file) = "Start plain `{name}` that way? This adds an alias to {file}.",
        "要让直接输入的 `{name}` 也以这种方式启动吗？这会在 {file} 中添加一个别名。";
    added_alias(file, name) = "Added an alias to {file}, so that `{name}` starts that way in new terminals.",
        "已在 {file} 中添加别名，新终端中的 `{name}` 将以这种方式启动。";
    how_to_alias(name, cli) =
        "To have plain `{name}` start that way, run `clawsentry init {cli} --setup --alias`.",
        "要让直接输入的 `{name}` 也以这种方式启动，请运行 `clawsentry init {cli} --setup --alias`。";
    cannot_read(path) = "cannot read {path}", "无法读取 {path}";

    // `start`.
    started(link) = "\nThe gateway is running; `clawsentry stop` ends it.\nDashboard: {link}",
        "\n网关正在运行；运行 `clawsentry stop` 可停止它。\n控制台：{link}";
    no_cli() = "No supported coding CLI is on PATH. Install one, then run this again:\n",
        "PATH 上没有受支持的编程 CLI。请安装一个，然后再次运行此命令：\n";
    try_explain() = "\nTo see the guard judge a command meanwhile: clawsentry explain 'git reset --hard'",
        "\n在此之前，可以先看看守卫如何判定命令：clawsentry explain 'git reset --hard'";
    ask_to_guard(cli, path) = "Guard {cli}? This adds hooks to {path}.",
        "要保护 {cli} 吗？这会在 {path} 中添加钩子。";

    // `run`.
    no_cli_named() = "no CLI was named", "没有指定 CLI";
    cannot_find(name) = "cannot find {name}; check its spelling, and that it is installed and on PATH",
        "找不到 {name}；请检查拼写，并确认它已安装且在 PATH 中";
    unknown_cli(name) =
        "{name} is not a coding CLI that the guard knows; if it is one, name it with --framework",
        "{name} 不是守卫认识的编程 CLI；如果它确实是，请用 --framework 指明";
    not_a_cli(name) = "{name} is not a coding CLI", "{name} 不是编程 CLI";
    cannot_prepare_state() = "cannot prepare the guard's state folder", "无法准备守卫的状态文件夹";
    needs_set_up(title, cli) =
        "{title} takes hooks only from its settings; run `clawsentry init {cli} --setup` first",
        "{title} 只从自己的设置中读取钩子；请先运行 `clawsentry init {cli} --setup`";
    cannot_start(program) = "cannot start {program}", "无法启动 {program}";

    // a3s-code.
    a3s_has_no_settings() =
        "a3s-code has no hook settings, so nothing was changed. Name the guard where you open a session:",
        "a3s-code 没有钩子设置，因此未作任何更改。请在打开会话的地方指定守卫：";
    a3s_with_gateway() = "That needs no gateway. To use a running one, with the token from its login link:",
        "这种方式不需要网关。如需使用正在运行的网关，请带上它的登录链接中的令牌：";
    a3s_limits() =
        "If a3s-code cannot reach the gateway, it goes on unguarded, so prefer the first.\nUse a3s-code 3.1.0: version 5 and later have no AHP.",
        "a3s-code 连不上网关时会在没有防护的情况下继续运行，因此建议使用第一种方式。\n请使用 a3s-code 3.1.0：版本 5 及以后不再支持 AHP。";
}
