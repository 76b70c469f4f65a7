//! The sandbox: requests for more, what an agent is told of a block, and how the sandbox stands.

messages! { sandbox:
    asks_to_write(path) = "asks that its commands may change {path}, which the sandbox keeps read-only",
        "请求允许其命令修改 {path}，该路径在沙箱中是只读的";
    asks_to_read(path) = "asks that its commands may read {path}, which the sandbox hides",
        "请求允许其命令读取 {path}，该路径在沙箱中是隐藏的";
    asks_to_leave() = "asks to run outside the sandbox, with all of your rights", "请求在沙箱之外、以你的全部权限运行";
    asks_for_guard(path) = "asks for {path}, which belongs to the guard", "请求访问 {path}，该路径属于防护程序";
    advice() = "If the work can be done inside the project or a temporary folder, do it there.",
        "如果可以在项目或临时目录中完成，请在那里完成。";

    blocked_write(path) =
        "The sandbox kept this command from changing {path}. Prefer the project or a temporary folder. If a plain \
         command such as git, cp or mkdir needs it, run that in a call of its own. Otherwise run the command again \
         with the first line `# sandbox: write {path}`, and the user is asked.",
        "沙箱阻止了此命令修改 {path}。请优先使用项目或临时目录。如果是 git、cp、mkdir 等普通命令需要它，请单独调用该命令。\
         否则请在命令的第一行加上 `# sandbox: write {path}` 后重新运行，届时会询问用户。";
    blocked_read(path) =
        "The sandbox hides {path} from this command. A program such as git, gh, aws or docker gets its own login \
         when the call runs no other code, so run it in a call of its own. Otherwise run the command again with \
         the first line `# sandbox: read {path}`, and the user is asked.",
        "沙箱对此命令隐藏了 {path}。当一次调用不运行其他代码时，git、gh、aws、docker 等程序可以获得各自的登录凭据，因此请单独调用。\
         否则请在命令的第一行加上 `# sandbox: read {path}` 后重新运行，届时会询问用户。";
    maybe_blocked() =
        "This command ran in a sandbox, which may be why it failed: only the project, temporary folders and tools' \
         caches are writable, and keys are hidden. To ask the user for more, run it again with the first line \
         `# sandbox: write PATH`, `# sandbox: read PATH` or `# sandbox: off`. End a new folder's path with `/`.",
        "此命令在沙箱中运行，这可能是它失败的原因：只有项目、临时目录和工具缓存可写，密钥被隐藏。如需向用户申请更多权限，\
         请在第一行加上 `# sandbox: write PATH`、`# sandbox: read PATH` 或 `# sandbox: off` 后重新运行。新目录的路径请以 `/` 结尾。";
    needs_own_call(program) =
        "This call is in the sandbox, where `{program}` may not work. If it fails, run it in a call of its own, or ask the user with the first line `# sandbox: off`.",
        "此调用处于沙箱中，`{program}` 在其中可能无法工作。如果失败，请单独调用它，或在第一行加上 `# sandbox: off` 向用户申请。";
    made_folder(path) = "The sandbox kept this command from making {path}. The folder is there now, so run the command again.",
        "沙箱阻止了此命令创建 {path}。该目录现已创建，请重新运行命令。";

    diverted(file) = "{file} sets CLAUDE_CODE_SHELL, which would take this command past the sandbox. The user must remove that setting.",
        "{file} 设置了 CLAUDE_CODE_SHELL，这会使命令绕过沙箱。用户必须删除该设置。";
    required() = "The strict preset runs commands only in the sandbox, and this system cannot provide one.",
        "strict 预设只允许在沙箱中运行命令，而此系统无法提供沙箱。";
    unavailable() = "This system cannot provide the sandbox, so commands are judged but not confined. `clawsentry doctor` says more.",
        "此系统无法提供沙箱，因此命令会被判断，但不受隔离。详情见 `clawsentry doctor`。";
    no_ticket(cause) = "The sandbox could not be prepared for this command: {cause}.", "无法为此命令准备沙箱：{cause}。";
    ticket_gone() = "its ticket has been used or has expired", "其凭证已被使用或已过期";
    not_started(cause) = "The command was not run, because the sandbox failed: {cause}.", "沙箱出错，命令未运行：{cause}。";

    untested_tier(tier) = "{tier}, which is untested", "{tier}，尚未经过测试";
    is_on(tier) = "on ({tier}); a forbidden write and read were refused", "已开启（{tier}）；被禁止的写入和读取均被拒绝";
    is_on_with_run(tier, program) =
        "on only with `clawsentry run -- {program}` ({tier}); a forbidden write and read were refused",
        "仅在使用 `clawsentry run -- {program}` 时开启（{tier}）；被禁止的写入和读取均被拒绝";
    is_not_set_up(framework) = "not set up; `clawsentry init {framework} --setup` does that",
        "尚未设置；可运行 `clawsentry init {framework} --setup`";
    is_off_by_policy() = "off, as your policy says", "已按你的策略关闭";
    is_unavailable() = "not available; it needs Linux 5.19 or later with Landlock", "不可用；需要带 Landlock 的 Linux 5.19 或更高版本";
    has_failed(cause) = "BROKEN: {cause}", "已损坏：{cause}";
}
