//! A call as a whole, what could not be read of it, and what it does to the guard.

messages! { call:
    /// Words that are not ours, such as the reason in a person's own rule.
    verbatim(text) = "{text}", "{text}";
    /// Each language shows its own argument, and nothing of the other.
    translated(english, chinese) = "{english}{chinese:.0}", "{english:.0}{chinese}";

    objection(command, effect, rule) = "`{command}` {effect} [{rule}]. ", "`{command}` {effect} [{rule}]。";
    objection_to_call(effect, rule) = "This {effect} [{rule}]. ", "{effect} [{rule}]。";
    more_objections(count) = "And {count} more. ", "另有 {count} 项。";
    under_caution(effect, cause) = "{effect}, soon after {cause}", "{effect}，而不久前出现过{cause}";
    matches_own_rule() = "matches a rule of the policy", "符合策略中的一条规则";
    use_instead(command, reason) = "Use `{command}` instead. {reason}", "请改用 `{command}`。{reason}";

    runs_unread(program) = "runs {program}, whose code was not read", "运行 {program}，其代码未被读取";
    runs_computed() = "runs code that is only known once it runs", "运行要到运行时才能确定的代码";
    runs_unread_script(script, cause) = "runs {script}, of which not all was read: {cause}",
        "运行 {script}，其内容未能全部读取：{cause}";
    not_worked_out(cause) = "was not worked out in full: {cause}", "未能完全推算：{cause}";
    cannot_be_judged(cause) = "cannot be judged: {cause}", "无法判断：{cause}";
    script_cannot_be_judged(script, cause) = "cannot be judged: in {script}, {cause}", "无法判断：在 {script} 中，{cause}";
    shell_syntax(line, expected) = "the shell text has a syntax error on line {line}: expected {expected}",
        "shell 文本第 {line} 行有语法错误：此处应为 {expected}";
    shell_too_long(mebibytes) = "the shell text is longer than {mebibytes} MiB", "shell 文本超过 {mebibytes} MiB";
    shell_too_deep(levels) = "the shell text nests more than {levels} levels deep", "shell 文本的嵌套超过 {levels} 层";
    shell_too_much_work() = "the shell text expands to too many commands or words", "shell 文本展开后的命令或单词过多";
    script_too_long(mebibytes) = "the script is longer than {mebibytes} MiB", "脚本超过 {mebibytes} MiB";
    script_not_readable() = "the script cannot be opened", "脚本无法打开";
    too_much_work() = "it touches too many files or expands to too many commands", "涉及的文件或展开后的命令过多";

    fork_bomb() = "starts copies of itself without end", "无休止地启动自身的副本";
    runs_download() = "runs downloaded code that nobody has read", "运行无人读过的下载代码";
    lets_host_run_commands(host) = "lets {host} run commands on this machine", "允许 {host} 在本机上运行命令";
    sends_data(host) = "sends data to {host}", "向 {host} 发送数据";
    sends_data_to_stranger(host) = "sends data to {host}, which the project does not use", "向项目未使用的 {host} 发送数据";
    sends_to_outsiders_host(host) = "sends the project's data to {host}, which only outside text has named",
        "把项目的数据发往 {host}，而它只在外部文本中出现过";
    copies_outside_text(path) = "copies outside text into {path}, which later sessions obey", "把外部文本写入 {path}，之后的会话都会遵从它";
    reaches_protected_host(host) = "reaches {host}, which the policy protects", "访问受策略保护的 {host}";

    opens_prompt() = "opens a prompt, and no hook would see what is typed there", "打开交互提示符，其中输入的内容不会经过任何钩子";
    starts_unguarded_subagent() = "starts a subagent whose calls no hook would see", "启动一个调用不经过任何钩子的子代理";
    starts_unguarded_agent() = "starts an agent without the guard's hooks", "启动一个不带守卫钩子的代理";
    orders_guard() = "gives the guard an order that only the person may give", "向守卫下达只有用户本人才能下达的指令";
    orders_program(program) = "gives {program} an order that only the person may give", "向 {program} 下达只有用户本人才能下达的指令";
    answers_gateway() = "answers the guard's gateway in the person's place", "代替用户答复守卫的网关";
    copies_guard() = "copies the guard's program, which under another name could give it orders",
        "复制守卫的程序，改名后即可用它向守卫下达指令";
    reads_guard_secret(path) = "reads {path}, with which it could speak as the person", "读取 {path}，借此可以冒充用户";
    switches_hooks_off(path) = "switches the guard's hooks off in {path}", "在 {path} 中关闭守卫的钩子";
}
