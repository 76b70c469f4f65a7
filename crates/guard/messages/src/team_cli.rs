//! What `king-ai` prints for people.

messages! { team_cli:
    // Any command.
    stopping() = "Stopping. Press Ctrl-C again to leave at once.", "正在停止。再按一次 Ctrl-C 可立即退出。";
    cannot_use_folder(folder) = "cannot use the folder {folder}", "无法使用文件夹 {folder}";
    message_too_long(most) = "a message holds {most} KiB at most", "一条消息最多 {most} KiB";
    not_utf8() = "the text is not UTF-8", "文本不是 UTF-8 编码";
    for_agents() = "this command is for an agent inside a turn; to talk to one, use `king-ai chat`",
        "此命令供智能体在一轮工作中使用；要与智能体对话，请用 `king-ai chat`";

    // `up` and `server`.
    paired_elsewhere(server) =
        "this home is paired with {server}; run `king-ai agent computer`, or give `up` a home of its own with KING_AI_CONFIG_DIR",
        "此主目录已与 {server} 配对；请运行 `king-ai agent computer`，或用 KING_AI_CONFIG_DIR 为 `up` 另设一个主目录";
    up(summary, link) = "{summary}\nChat:      {link}", "{summary}\n对话：     {link}";
    logs_in_with(address, variable) = "{address}/\nThe owner logs in with {variable}.",
        "{address}/\n所有者用 {variable} 登录。";
    serving(link) = "Chat: {link}\nPair a computer from the page's list of computers.",
        "对话：{link}\n请在页面的电脑列表中配对一台电脑。";
    database_gone(file) = "{file} is gone, so this server starts with no conversations",
        "{file} 已不存在，因此此服务器启动后没有任何对话";
    has_login(address) =
        "{address}/\nThe owner has a login already. If it is lost, `king-ai people renew owner` gives a new one.",
        "{address}/\n所有者已有登录链接。如果丢失了，可以用 `king-ai people renew owner` 续发。";

    // `chat`.
    working_in(place) = "Working in {place}", "工作位置：{place}";
    masked(kinds) =
        "a secret ({kinds}) was taken out of your message; put it in an ignored file, and name that instead",
        "你消息中的机密（{kinds}）已被移除；请把它放进被忽略的文件，再写明该文件";
    waiting(cause) = "Waiting: {cause}.", "等待中：{cause}。";
    stopped() = "the turn was stopped", "本轮已被停止";
    card_waits(input) = "A card in the page waits for your approval of: {input}",
        "页面上有一张卡片等你批准：{input}";
    guard_asks(input, reason) = "\nThe guard asks about: {input}\n{reason}", "\n守卫询问：{input}\n{reason}";
    no_longer_waits() = "\nThat call no longer waits.", "\n那次调用已不再等待。";
    trying_again(failure) = "{failure} Trying once more.", "{failure}正在重试。";
    refused(reason) = "refused: {reason}", "已拒绝：{reason}";
    approve() = "Approve? [y]es, [N]o: ", "批准吗？[y] 批准，[N] 拒绝：";
    approve_or_always() = "Approve? [y]es, [a]lways, [N]o: ", "批准吗？[y] 批准，[a] 始终允许，[N] 拒绝：";

    // `doctor`, and the daemon's state.
    trying_engines() = "Trying each engine with one small turn. This can take a minute or two.",
        "正在让每个引擎试运行一小轮，可能需要一两分钟。";
    checks_interrupted() = "the checks were interrupted", "检查被中断";
    no_engine_passed() = "no engine passed; one is enough", "没有引擎通过检查；有一个通过即可";
    ready_engines(engines) = "Ready: {engines}", "已就绪：{engines}";
    passed(check, finding) = "  ok    {check:8} {finding}", "  通过  {check:8} {finding}";
    check_failed(check, cause) = "  FAIL  {check:8} {cause}", "  失败  {check:8} {cause}";
    fix(fix) = "        fix:     {fix}", "        解决办法：{fix}";
    service_state(state, path) = "Service:   {state}, in {path}\n", "服务：     {state}，位于 {path}";
    no_daemon(home) = "no daemon is running in {home}; start `king-ai up` or `king-ai agent computer`",
        "{home} 中没有正在运行的守护进程；请启动 `king-ai up` 或 `king-ai agent computer`";
    daemon(process) = "Daemon:    running as process {process}\n", "守护进程： 正在运行，进程号 {process}";
    starting() = "It is starting, or waiting for its server; see --logs.\n",
        "它正在启动，或正在等待服务器；详见 --logs。";
    vitals(version, started, heartbeat, server, folders) =
        "Version:   {version}\nStarted:   {started}\nHeartbeat: {heartbeat}\nServer:    {server}\nWorkspace: {folders}",
        "版本：     {version}\n启动时间： {started}\n心跳：     {heartbeat}\n服务器：   {server}\n工作区：   {folders}";
    engine(engine, state) = "Engine:    {engine}: {state}", "引擎：     {engine}：{state}";
    budget(tokens) = "Budget:    {tokens} tokens a day for each agent without its own",
        "预算：     未单独设置预算的智能体每天 {tokens} 个 token";
    at_work(agents) = "At work:   {agents}", "工作中：   {agents}";
    warning(warning) = "Warning:   {warning}", "警告：     {warning}";
    ready() = "ready", "已就绪";
    nobody() = "nobody", "无";
    cannot_read(path) = "cannot read {path}", "无法读取 {path}";
    empty_log(path) = "No daemon has written to {path} yet.", "还没有守护进程写入过 {path}。";
    stopped_process(process) = "Stopped process {process}, which ran this computer's agents. Their unfinished work goes on at the next start.",
        "已停止运行本机智能体的进程 {process}。未完成的工作会在下次启动时继续。";
    the_team() = "the team", "king-ai 团队";
    not_serving(home) = "no server is running in {home}; start one with `king-ai up`",
        "{home} 中没有正在运行的服务器；请用 `king-ai up` 启动";
    served_elsewhere(home, server) =
        "no server is running in {home}; it is paired with {server}, so use that page, or run this where that server runs",
        "{home} 中没有正在运行的服务器；它已与 {server} 配对，请使用那里的页面，或在该服务器所在的机器上运行此命令";
    nothing_to_stop(home) = "No daemon is running in {home}.", "{home} 中没有正在运行的守护进程。";
    cannot_stop(process) = "cannot stop process {process}", "无法停止进程 {process}";

    // `agent computer`.
    paired(server) = "Paired with {server}.", "已与 {server} 配对。";
    not_paired() = "this computer is not paired; get a link from the page and pass it with --pair",
        "这台电脑尚未配对；请从页面获取链接，并用 --pair 传入";
    paired_with_other(server) =
        "this computer is paired with {server}, and shows its token to no other server; use --pair to move it",
        "这台电脑已与 {server} 配对，不会向其他服务器出示令牌；要迁移请使用 --pair";
    service_not_paired() =
        "this computer is not paired; run `king-ai up` once, or add --pair with a link from the page",
        "这台电脑尚未配对；请先运行一次 `king-ai up`，或加上 --pair 和页面上的链接";
    service_installed(path, folder) = "Service:   {path}\nWorkspace: {folder}",
        "服务：     {path}\n工作区：   {folder}";
    chat_link(server, token) = "Chat:      {server}/?token={token}", "对话：     {server}/?token={token}";
    secrets_withheld(variables) =
        "A service's file holds no secret, so the service does not get {variables}. Log the engines in with their own commands, or give the service manager these variables yourself.",
        "服务文件中不存放机密，因此服务得不到 {variables}。请用各引擎自己的命令登录，或自行把这些变量交给服务管理器。";
    no_service() = "No service is installed for this home.", "此主目录没有安装服务。";
    service_removed(path) = "Stopped the service and removed {path}.", "已停止服务并移除 {path}。";
    install_service() = "no service is installed for this home; add one with --install-service",
        "此主目录没有安装服务；请用 --install-service 添加";
    service_started() = "The service has been started; see --status and --logs.",
        "服务已启动；详见 --status 和 --logs。";
    taken_over() = "An agent's next conversation in a worktree takes over the one prepared for it.",
        "智能体下一个使用工作树的对话，会接手为它准备的那一个。";
    no_worktrees() = "There are no worktrees to remove.", "没有可移除的工作树。";
    worktree_ready(path, branch) = "Ready: {path} on {branch}", "已就绪：{path}，分支 {branch}";
    worktree_in_use(path) = "In use by a conversation: {path}", "正被对话使用：{path}";
    cannot_create(path, cause) = "Cannot create {path}: {cause}", "无法创建 {path}：{cause}";
    dry_run() = "Nothing was changed. Add --yes to do this.", "未作任何更改。加上 --yes 即可执行。";
    worktrees_failed(failed, count) = "{failed} of {count} worktrees cannot be created",
        "{count} 个工作树中有 {failed} 个无法创建";
    created() = "Created", "已创建";
    would_create() = "Would create", "将创建";
    removed() = "Removed", "已移除";
    would_remove() = "Would remove", "将移除";
    kept() = "Kept", "已保留";
    would_keep() = "Would keep", "将保留";
    new_branch() = "new", "新";
    existing_branch() = "existing", "现有";
    creation(verb, path, kind, branch) = "{verb} {path} on the {kind} branch {branch}",
        "{verb} {path}，使用{kind}分支 {branch}";
    removal(verb, path, branch) = "{verb} {path}; the branch {branch} stays",
        "{verb} {path}；分支 {branch} 会保留";
    keeping(verb, path, branch, cause) = "{verb} {path} on {branch}: {cause}",
        "{verb} {path}（分支 {branch}）：{cause}";

    // `usage`.
    budgets() = "\nBudgets today", "\n今日预算";
    no_usage(day) = "No tokens were used since {day} (UTC).", "自 {day}（UTC）以来没有使用 token。";
    running_low() = ", running low", "，即将用完";
    exhausted() = ", stopped until midnight UTC or a raise", "，已停止，直到 UTC 零点或预算提高";
    budget_source(computer) = " (KING_AI_TOKEN_BUDGET on {computer})",
        "（来自 {computer} 上的 KING_AI_TOKEN_BUDGET）";
    day() = "Day (UTC)", "日期（UTC）";
    agent() = "Agent", "智能体";
    input() = "Input", "输入";
    output() = "Output", "输出";
    counted() = "Counted", "计入预算";
    cached() = "From cache", "来自缓存";
    total() = "Total", "合计";
    budget_used(agent, spent, limit, state, source) = "{agent}: {spent} of {limit}{state}{source}",
        "{agent}：已用 {spent}，上限 {limit}{state}{source}";

    // `schedule`.
    no_schedules() = "Nothing is scheduled. Add something with `king-ai schedule add`.",
        "还没有日程。可以用 `king-ai schedule add` 添加。";
    no_such_schedule(id) = "there is no schedule `{id}`; see `king-ai schedule list`",
        "不存在日程 `{id}`；请查看 `king-ai schedule list`";
    removed_item(name) = "Removed {name}.", "已移除 {name}。";
    unknown_zone(name) = "`{name}` is not a known time zone; use a name such as Asia/Shanghai or UTC",
        "`{name}` 不是已知的时区；请使用 Asia/Shanghai 或 UTC 这样的名称";
    nameless_zone() = "this machine's time zone has no name; give one with --time-zone",
        "本机的时区没有名称；请用 --time-zone 指定";
    not_a_time(typed) = "`{typed}` is not a time; write it like \"2027-01-05 09:00\", \"09:00\" or \"90m\"",
        "`{typed}` 不是时间；请写成 \"2027-01-05 09:00\"、\"09:00\" 或 \"90m\" 这样的形式";
    once() = "once", "仅一次";
    no_further_run() = "no further run", "不再运行";
    blocked(time, blocker) = "due {time}, but will not run while {blocker}",
        "应于 {time} 运行，但目前不会运行：{blocker}";
    next(time) = "next {time}", "下次 {time}";
    works_in(place) = "works in {place}", "工作位置：{place}";
    unfinished() = "not finished yet", "尚未结束";
    done() = "done", "已完成";
    failed() = "failed", "失败";
    was_stopped() = "stopped", "已停止";
    skipped() = "skipped", "已跳过";
    last_run(time, outcome) = "last due {time}: {outcome}", "上次 {time}：{outcome}";
    schedule(id, rhythm, next) = "{id}  {rhythm}, {next}", "{id}  {rhythm}，{next}";
    scheduled_prompt(agent, title, prompt, more) = "@{agent} in \"{title}\": {prompt}{more}",
        "“{title}”中的 @{agent}：{prompt}{more}";

    // `skill`.
    skill_saved(name) = "Saved {name}. It is installed at the next turn.", "已保存 {name}，将在下一轮安装。";
    no_skills() = "No skills have been saved.", "还没有保存任何技能。";
    whose_skills() = "outside a turn, say whose skills with --agent",
        "在一轮工作之外，请用 --agent 指明是谁的技能";

    // `people`.
    no_server(home) = "no server has run in {home}; for one on PostgreSQL, pass --database-url",
        "{home} 中没有运行过服务器；如果服务器使用 PostgreSQL，请传入 --database-url";
    unset_login(variable) =
        "change or unset {variable}, or the next server to start makes it the owner's login again",
        "请更改或取消设置 {variable}，否则下一个启动的服务器又会把它设为所有者的登录令牌";
    no_tenant(tenant) = "there is no tenant `{tenant}`", "不存在租户 `{tenant}`";
    login_revoked(name) =
        "{name} can no longer log in. Their turns stop, and their schedules are suspended. Computers that they paired stay paired.",
        "{name} 已无法登录。其发起的工作会停止，其日程会暂停；由其配对的电脑保持配对。";
    the_owner() = "the owner", "所有者";
    a_member() = "a member", "成员";
    new_login(name, what, tenant, database) =
        "{name} is {what} of the tenant `{tenant}` in {database}. This link is shown only once:",
        "{name} 是{database}中租户 `{tenant}` 的{what}。此链接只显示一次：";

    // `export` and `import`.
    export_to_terminal() = "an export is not for a terminal; name a file, or use a pipe",
        "导出内容不适合输出到终端；请指定文件，或使用管道";
    cannot_export(file) = "cannot export to {file}", "无法导出到 {file}";
    exported(contents) = "Exported {contents}.", "已导出。{contents}。";
    file_exists() = "it exists; choose another name, or replace an earlier export with --force",
        "它已存在；请换一个名称，或用 --force 替换之前的导出文件";
    not_an_export() = "it exists, and --force replaces only an earlier export",
        "它已存在，而 --force 只能替换之前的导出文件";
    is_a_folder() = "it is a folder", "它是一个文件夹";
    interrupted() = "it was interrupted", "操作被中断";
    nothing_imported(file) = "nothing was imported from {file}", "没有从 {file} 导入任何内容";
    imported(contents) = "Imported {contents}.", "已导入。{contents}。";
}
