//! What keeps a coding CLI from calling the guard, and the fix.

messages! { hooks:
    guarded(cli) = "{cli} is guarded.", "{cli} 已受防护。";
    needs_attention(cli) = "{cli} has the guard's hooks, but they need attention.", "{cli} 装有守卫的钩子，但需要处理。";
    unguarded(cli) = "{cli} is not guarded.", "{cli} 未受防护。";
    not_on_path(cli) = "{cli} is not guarded, and was not found on PATH.", "{cli} 未受防护，且不在 PATH 中。";
    nothing_to_do() = "No action required.", "无需处理。";
    then(first, second) = "{first} {second}", "{first}{second}";

    set_up(cli) = "Run `clawsentry init {cli} --setup`.", "运行 `clawsentry init {cli} --setup`。";
    correct(file) = "Correct {file}.", "请修正 {file}。";
    outdated(events) = "Hooks are missing or out of date for {events}.", "以下事件的钩子缺失或已过时：{events}。";
    other_version(found, ours) = "The hook runs {found}, but this is {ours}.", "钩子运行的是 {found}，而当前版本是 {ours}。";
    switched_off(key, file) = "`{key}` in {file} switches hooks off.", "{file} 中的 `{key}` 关闭了钩子。";
    remove_key(key, file) = "Remove `{key}` from {file}.", "请从 {file} 中删除 `{key}`。";
    variable(name) = "The variable {name} switches hooks off.", "环境变量 {name} 关闭了钩子。";
    unset(name) = "Unset {name}.", "请取消设置 {name}。";
    disabled(file) = "The guard's hooks are disabled in {file}.", "守卫的钩子在 {file} 中被禁用。";
    remove_from_disabled(name, file) = "Remove \"{name}\" from `hooksConfig.disabled` in {file}.",
        "请从 {file} 的 `hooksConfig.disabled` 中删除“{name}”。";
    delete_lines(name, file) = "Delete the lines that start with `{name}` from {file}.", "请从 {file} 中删除以 `{name}` 开头的行。";
    gemini_distrusts(folder) = "Gemini CLI does not trust {folder}, and runs no hooks there.", "Gemini CLI 不信任 {folder}，在那里不会运行钩子。";
    trust_in_gemini(folder, file) = "Start Gemini CLI there and trust the folder, or set {folder} to \"TRUST_FOLDER\" in {file}.",
        "请在该目录启动 Gemini CLI 并信任它，或在 {file} 中把 {folder} 设为 \"TRUST_FOLDER\"。";
    codex_distrusts(events) = "Codex does not trust, or has disabled, the guard's hooks for {events}.",
        "Codex 不信任或已禁用以下事件的守卫钩子：{events}。";

    program_missing() = "The hook's program is missing, so calls run unguarded.", "钩子的程序不见了，调用将不受防护。";
    program_broken(status) = "The hook's program is broken, or is the Python clawsentry ({status}).",
        "钩子的程序已损坏，或者是 Python 版的 clawsentry（{status}）。";
    program_silent(seconds) = "The hook's program did not answer within {seconds} seconds.", "钩子的程序在 {seconds} 秒内没有应答。";
    garbled() = "The hook printed something that the CLI would not take for an answer.", "钩子输出的内容不是 CLI 能接受的答复。";
    cannot_start(cause) = "The hook cannot be started: {cause}.", "无法启动钩子：{cause}。";

    /// The cause is a parser's or the system's.
    unreadable(cause) = "{cause}", "无法使用配置文件：{cause}";
    rejects_file(cli, fault) = "{cli} rejects the whole file, for {fault}.", "{cli} 会拒绝整个文件：{fault}。";
    codex_rejects_key(key) = "Codex rejects the whole file, for the unknown key {key}.", "文件含有未知的键 {key}，Codex 会拒绝整个文件。";
    stops_kimi_cli(line, flaw) = "The hook on line {line} {flaw}. Kimi CLI will not start until you correct it.",
        "第 {line} 行的钩子{flaw}。修正之前，Kimi CLI 无法启动。";
    stops_kimi_code(line, flaw) =
        "The hook on line {line} {flaw}. Kimi Code runs no hooks at all, the guard included, until you correct it.",
        "第 {line} 行的钩子{flaw}。修正之前，Kimi Code 不会运行任何钩子，包括守卫。";
    not_a_table() = "is not a table", "不是一个表";
    lacks_key(key) = "has no `{key}`", "缺少 `{key}`";
    bad_timeout() = "has a `timeout` that is not 1 to 600", "的 `timeout` 不在 1 到 600 之间";
    unknown_key(key) = "has the unknown key {key}", "含有未知的键 {key}";
    not_a_string(key) = "has a `{key}` that is not a string", "的 `{key}` 不是字符串";
    unknown_event(name) = "has the unknown event {name}", "含有未知的事件 {name}";
    empty_command() = "has an empty `command`", "的 `command` 为空";

    no_cli() = "No supported coding CLI is on PATH, so nothing is guarded.", "PATH 中没有受支持的编程 CLI，因此没有任何东西受到防护。";
    see_start() = "Run `clawsentry start` to see how to install one.", "运行 `clawsentry start` 查看安装方法。";
    no_hooks(cli) = "{cli} has none of the guard's hooks.", "{cli} 没有安装守卫的任何钩子。";
    sandbox_fails() = "The sandbox does not work.", "沙箱无法工作。";
    broken_policy(problem) = "A policy is broken and is not applied: {problem}", "有一份策略已损坏，没有生效：{problem}";
    paused(until) = "The guard is paused until {until}.", "守卫已暂停至 {until}。";
    resume() = "Run `clawsentry resume`.", "运行 `clawsentry resume`。";
    only_observes() = "Your policy only observes: calls are recorded, and none is refused.", "你的策略处于仅观察模式：只记录调用，不做拦截。";
    cannot_record(folder, cause) = "Nothing can be recorded in {folder}: {cause}.", "无法在 {folder} 中写入记录：{cause}。";
    make_writable(folder) = "Make {folder} a folder that you can write to.", "请确保 {folder} 是你可以写入的文件夹。";
    lets_through(command) = "The hook lets through `{command}`.", "钩子放行了 `{command}`。";
    refuses(command) = "The hook refuses `{command}`.", "钩子拒绝了 `{command}`。";
    else_policy(file) = "If that changes nothing, the cause is in {file}.", "如果没有变化，原因在 {file} 中。";
}
