//! A computer of the team: reaching its server, its settings, its skills and its doctor.

messages! { computer:
    // Reaching the server.
    malformed_address() =
        "the server's address must look like https://HOST or http://127.0.0.1:PORT, without a name or password",
        "服务器地址必须形如 https://HOST 或 http://127.0.0.1:PORT，且不带用户名或密码";
    unencrypted(server, variable) =
        "{server} is plain HTTP to another machine, where anyone on the way could read the token and give orders to your agents; use https, or on a network that you trust pass --allow-http or set {variable}=1",
        "{server} 是连往另一台机器的明文 HTTP，途中任何人都能读到令牌并向你的智能体下达指令；请使用 https，或在可信的网络中加上 --allow-http 或设置 {variable}=1";
    no_http(cause) = "cannot set up HTTP: {cause}", "无法初始化 HTTP：{cause}";
    unreachable(server, cause) = "cannot reach {server}: {cause}", "无法连接 {server}：{cause}";
    stranger(server, status) =
        "{server} answered {status}, and not as a king-ai server of this version would",
        "{server} 返回了 {status}，而且不像是此版本的 king-ai 服务器的响应";
    unreadable_answer(server, version) =
        "{server} gave an answer that this king-ai ({version}) cannot read; is it a king-ai server of the same version?",
        "此 king-ai（{version}）无法读取 {server} 的响应；它是同一版本的 king-ai 服务器吗？";
    pairing_failed(cause) = "pairing failed: {cause}", "配对失败：{cause}";
    revoked(cause) =
        "the server no longer accepts this computer ({cause}); get a new link from the page and pass it with --pair",
        "服务器不再接受这台电脑（{cause}）；请从页面获取新链接，并用 --pair 传入";
    no_engine(engines) = "none found; install one of {engines}", "未找到；请安装其中之一：{engines}";
    summary(folders, engine) = "Workspace: {folders}\nEngine:    {engine}",
        "工作区：   {folders}\n引擎：     {engine}";
    sentences(first, second) = "{first} {second}", "{first}{second}";

    // Its home and settings.
    no_home() = "HOME does not name a home folder", "HOME 没有指向主目录";
    cannot_use(folder, cause) = "cannot use {folder}: {cause}", "无法使用 {folder}：{cause}";
    already_running(role, folder) =
        "another king-ai {role} is already running in {folder}; stop it, or set KING_AI_CONFIG_DIR",
        "{folder} 中已有另一个 king-ai {role} 在运行；请先停止它，或设置 KING_AI_CONFIG_DIR";
    not_a_switch(name, text) = "{name} is {text}; it must be 1 or 0", "{name} 的值是 {text}；它必须是 1 或 0";
    not_a_number(name, text, unit) = "{name} is {text}; it must be a whole number of {unit}",
        "{name} 的值是 {text}；它必须是整数（单位：{unit}）";
    no_current_folder(cause) = "cannot tell the current folder: {cause}", "无法确定当前文件夹：{cause}";
    not_a_folder(variable, entry) = "{variable} names {entry}, which is not a folder.",
        "{variable} 中的 {entry} 不是文件夹。";
    more_warnings() = "The daemon's log has more warnings about skills.",
        "守护进程的日志中还有更多关于技能的警告。";

    // Skills.
    own_skills_unreadable(cause) = "Its own skills cannot be read: {cause}.",
        "无法读取它自己的技能：{cause}。";
    first_skills_only(most) = "Only the first {most} of its own skills are installed.",
        "只安装了它自己的前 {most} 个技能。";
    holds_no_skill(document) =
        "holds no folder with a {document}; `king-ai skill env PATH` finds the right one",
        "其中没有含 {document} 的文件夹；`king-ai skill env PATH` 可以找到正确的位置";
    is_unreadable(cause) = "cannot be read: {cause}", "它无法读取：{cause}";
    bad_skill_root(variable, folder, cause) = "{variable} names {folder}, which {cause}.",
        "{variable} 指向 {folder}，但{cause}。";
    skill_left_out(folder, cause) = "The skill {folder} is left out: {cause}.",
        "技能 {folder} 未被采用：{cause}。";
    name_clashes(other) = "its name clashes with {other}", "它的名称与 {other} 冲突";
    too_many_skills(most, size) =
        "an agent has at most {most} skills, of {size} MiB in all, so later ones are left out too",
        "一个智能体最多有 {most} 个技能，合计不超过 {size} MiB，因此后面的也不会被采用";
    installed_without(skill, files) =
        "The skill {skill} is installed without {files}: only its own files are copied, and no link out of it is followed.",
        "技能 {skill} 已安装，但不含 {files}：只复制它自己的文件，不跟随指向外部的链接。";
    skills_not_removed(folder, cause) = "Withdrawn skills could not be removed from {folder}: {cause}.",
        "无法从 {folder} 中移除已撤回的技能：{cause}。";
    skill_not_installed(skill, folder, cause) = "The skill {skill} is not installed in {folder}: {cause}.",
        "技能 {skill} 未能安装到 {folder}：{cause}。";
    foreign_folder() = "its name clashes with a folder that king-ai did not put there",
        "它的名称与一个并非 king-ai 创建的文件夹冲突";
    no_snapshot(cause) = "The snapshot of its skills could not be written: {cause}.",
        "无法写入它的技能快照：{cause}。";
    of_agent(agent, problem) = "@{agent}: {problem}", "@{agent}：{problem}";
    skill_too_large(most) = "it holds more than {most} MiB", "它超过了 {most} MiB";
    too_many_entries(most) = "it holds more than {most} files and folders",
        "它含有的文件和文件夹超过了 {most} 个";
    too_deep(most) = "its folders are more than {most} deep", "它的文件夹嵌套超过了 {most} 层";
    document_elsewhere(document) = "its {document} is not a file inside it",
        "它的 {document} 不是它内部的文件";
    document_not_text(document) = "its {document} is not UTF-8 text", "它的 {document} 不是 UTF-8 文本";
    name_too_long(most) = "its name has more than {most} characters", "它的名称超过了 {most} 个字符";
    cannot_read(path, cause) = "cannot read {path}: {cause}", "无法读取 {path}：{cause}";
    empty_pack(path, document, depth) =
        "{path} holds no folder with a {document}, down to {depth} folders below it",
        "{path} 及其下 {depth} 层之内没有含 {document} 的文件夹";
    single_skill(path) = "{path} is one skill; name the folder that holds it",
        "{path} 是单个技能；请指定包含它的文件夹";
    too_many_folders(path, most) = "{path} holds more than {most} folders; name the pack's own",
        "{path} 中的文件夹超过了 {most} 个；请指定技能包自己的文件夹";
    unusable_path(variable, path) =
        "{variable} cannot name {path}: move it to a plain path without `:` or `,`",
        "{variable} 无法指向 {path}：请把它移到不含 `:` 或 `,` 的普通路径";
    bad_skill_name(most) =
        "a skill's name is 1 to {most} letters, digits or `-`, and starts with a letter or digit",
        "技能名称由 1 到 {most} 个字母、数字或 `-` 组成，且以字母或数字开头";
    no_instructions() = "the skill has no instructions", "该技能没有任何指令";
    skill_too_long(most) = "a skill holds {most} KiB at most", "一个技能最多 {most} KiB";
    description_too_long(most) = "a description has {most} characters at most", "描述最多 {most} 个字符";
    too_many_learned(most, variable) = "an agent keeps {most} skills at most ({variable}); remove one first",
        "一个智能体最多保存 {most} 个技能（{variable}）；请先移除一个";
    runs_unguarded(mark) =
        "an engine would run what follows {mark} unguarded; write the command as a step to take",
        "引擎会在没有守卫的情况下运行 {mark} 之后的内容；请把命令写成需要执行的步骤";
    no_such_skill(name) = "there is no skill {name} of this agent's own; `king-ai skill list` shows them",
        "此智能体没有名为 {name} 的技能；`king-ai skill list` 可以列出它的技能";
    cannot_use_skills(cause) = "cannot use the agent's skills: {cause}", "无法使用智能体的技能：{cause}";

    // Prepared worktrees.
    no_repository() =
        "no folder that this computer offers is in a git repository; run this in one, or set KING_AI_WORKSPACES",
        "这台电脑提供的文件夹都不在 git 仓库中；请在仓库中运行此命令，或设置 KING_AI_WORKSPACES";
    worktree_busy() = "an agent is at work in a worktree; try again when its turn has ended",
        "有智能体正在工作树中工作；请等它本轮结束后再试";

    // The doctor.
    how_to_pair() =
        "Get a link from the page's list of computers, and run `king-ai agent computer --pair LINK`.",
        "请从页面的电脑列表获取链接，然后运行 `king-ai agent computer --pair LINK`。";
    turn_hooks_on() = "Remove what turns hooks off from the engine's settings, and upgrade the engine.",
        "请从引擎的设置中去掉关闭钩子的内容，并升级引擎。";
    found() = "found", "已找到";
    make_writable(folder) = "Make {folder} writable.", "请让 {folder} 可写。";
    model_answered() = "the model answered", "模型已回答";
    went_through() = "What agents are forbidden went through.", "禁止智能体做的事被放行了。";
    stop_observing() =
        "Remove `observe = true` from your policy. If it is not there, upgrade the engine, and see what the guard said with `clawsentry audit`.",
        "请从你的策略中去掉 `observe = true`。如果没有这一项，请升级引擎，并用 `clawsentry audit` 查看守卫的判定。";
    refused(what) = "it refused {what}", "它拒绝了{what}";
    forbidden_write() = "a forbidden write", "一次被禁止的写入";
    prompt_with_key() = "a prompt that held a made-up key", "一条含有虚构密钥的提示词";
    did_not_finish(time) = "It did not finish in {time}.", "它没有在 {time} 内完成。";
    not_paired() = "This computer is not paired.", "这台电脑尚未配对。";
    run_again() = "Run this again.", "请再运行一次。";
    run_up() = "Run `king-ai up`.", "请运行 `king-ai up`。";
    start_server() = "Start `king-ai server` there, and check the network and the proxy on the way.",
        "请在那里启动 `king-ai server`，并检查沿途的网络和代理。";
    check_address() = "Check the address, and install the same version of king-ai on both machines.",
        "请检查地址，并在两台机器上安装同一版本的 king-ai。";
    accepted() = "it accepts this computer", "它接受这台电脑";
    or_run_up() = "Or run `king-ai up`, which pairs itself.", "或者运行 `king-ai up`，它会自行配对。";
}
