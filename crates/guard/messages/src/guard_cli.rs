//! What the guard's other commands print for people.

messages! { guard_cli:
    // Any command.
    no_current_directory() = "cannot find the current directory", "找不到当前目录";
    not_a_duration() = "give a length of time with its unit, such as 90s, 30m, 1h30m or 7d",
        "请给出带单位的时长，例如 90s、30m、1h30m 或 7d";

    // `pause`, `resume` and `release`.
    paused(until) = "Paused until {until}. Calls are recorded, and none is stopped.",
        "已暂停，直到 {until}。期间的调用只记录，不拦截。";
    how_to_resume() = "`clawsentry resume` ends the pause early.",
        "运行 `clawsentry resume` 可提前结束暂停。";
    cannot_resume() = "cannot end the pause", "无法结束暂停";
    resumed() = "The pause is over.", "暂停已结束。";
    not_paused() = "The guard was not paused.", "守卫并未暂停。";
    not_under_caution(name) =
        "no session `{name}` is under caution; `clawsentry status` lists those that are",
        "没有处于警戒中的会话 `{name}`；`clawsentry status` 会列出处于警戒中的会话";
    several_sessions(name) = "`{name}` fits several sessions; give the whole id",
        "`{name}` 匹配多个会话；请给出完整的 ID";
    cannot_release() = "cannot release the session", "无法解除该会话的警戒";
    released(session) = "Session {session} is no longer under caution.", "会话 {session} 已解除警戒。";
    cannot_write_journal(cause) = "cannot write the journal: {cause}", "无法写入日志：{cause}";
    pause_length(hours) = "a pause lasts from one second to {hours} hours",
        "暂停的时长须在 1 秒到 {hours} 小时之间";
    cannot_store_pause(path) = "cannot store the pause in {path}", "无法把暂停状态存入 {path}";

    // `audit`.
    newest(limit) = "these are the newest {limit}; `--limit 0` lists all",
        "以上是最新的 {limit} 条；`--limit 0` 可列出全部";
    cannot_read(path) = "cannot read {path}", "无法读取 {path}";
    no_records() = "No records.", "没有记录。";
    audit_header() =
        "TIME                 SESSION   EVENT               TOOL       DECISION           RISK      COMMAND",
        "时间                 会话      事件                工具       判定               风险      命令";
    totals(records, sessions) = "Records:  {records}\nSessions: {sessions}",
        "记录：{records}\n会话：{sessions}";
    by(group) = "\nBy {group}:", "\n按{group}：";
    decision() = "decision", "判定";
    risk() = "risk", "风险";
    host() = "host", "编程 CLI";
    event() = "event", "事件";
    tool() = "tool", "工具";
    rule() = "rule", "规则";

    // `rules`.
    does_not_match() = "does not match", "没有匹配";
    does_not_spare() = "does not spare", "没有放过";
    failed_example(rule, fault, command) = "rule `{rule}` {fault} `{command}`",
        "规则 `{rule}` {fault} `{command}`";
    error(fault) = "error: {fault}", "错误：{fault}";
    read(path) = "Read {path}", "已读取 {path}";
    no_policy(path) = "There is no policy file. Yours would be {path}.",
        "没有策略文件。你的策略文件应位于 {path}。";
    lint_totals(rules, examples, errors) = "Rules: {rules}. Examples: {examples}. Errors: {errors}.",
        "规则：{rules}。示例：{examples}。错误：{errors}。";
    no_file(path) = "there is no file {path}", "不存在文件 {path}";
    not_used(problem) = "not used: {problem}", "未采用：{problem}";
    rules_header(gap) = "RULE{gap}  VERDICT  RISK      DANGER", "规则{gap}  判定     风险      危害";
    at_line(source, line, cause) = "{source}, line {line}: {cause}", "{source}，第 {line} 行：{cause}";

    // The gateway.
    already_running(url) = "a gateway is already running on {url}; `clawsentry stop` ends it",
        "{url} 上已有网关在运行；运行 `clawsentry stop` 可停止它";
    other_token(url) = "the gateway on {url} has another token than CS_AUTH_TOKEN; `clawsentry stop` ends it",
        "{url} 上的网关使用的令牌与 CS_AUTH_TOKEN 不同；运行 `clawsentry stop` 可停止它";
    cannot_write(path) = "cannot write {path}", "无法写入 {path}";
    cannot_start_gateway() = "cannot start the gateway", "无法启动网关";
    gateway_did_not_start(cause) = "the gateway did not start: {cause}", "网关未能启动：{cause}";
    gateway_stopped() = "The gateway has stopped. The hooks go on guarding.",
        "网关已停止。钩子仍会继续防护。";
    no_gateway() = "No gateway is running.", "没有正在运行的网关。";
    cannot_stop_gateway(process) = "cannot stop the gateway, process {process}",
        "无法停止网关（进程号 {process}）";
    gateway_stays(process) = "the gateway, process {process}, does not end",
        "网关（进程号 {process}）一直没有退出";
    no_browser(program) = "cannot open a browser with {program}", "无法用 {program} 打开浏览器";
    reachable(address) = "other machines can reach {address}, and the token travels unencrypted",
        "其他机器可以访问 {address}，而令牌是明文传输的";
    listening(url) = "The gateway is listening on {url}.", "网关正在监听 {url}。";
    gateway_failed() = "the gateway failed", "网关出错";
    service_installed(path) = "Installed {path}. `clawsentry start` prints the login link.",
        "已安装 {path}。运行 `clawsentry start` 可显示登录链接。";
    no_service() = "The service is not installed.", "服务未安装。";
    service_removed(path) = "Removed {path}. The hooks go on guarding.", "已移除 {path}。钩子仍会继续防护。";
    service_state(path, state) = "The service is installed in {path}, and is {state}.",
        "服务已安装在 {path}，目前{state}。";
    gateway_running(url) = "The gateway is running on {url}.", "网关运行于 {url}。";
    gateway_exists(url) =
        "a gateway is already running on {url}; `clawsentry start` shows it and `clawsentry stop` ends it",
        "{url} 上已有网关在运行；`clawsentry start` 可显示它，`clawsentry stop` 可停止它";
    port_in_use(port) =
        "port {port} is in use by another program; choose another with --port or CS_HTTP_PORT",
        "端口 {port} 已被其他程序占用；请用 --port 或 CS_HTTP_PORT 另选一个";
    cannot_use(path) = "cannot use {path}", "无法使用 {path}";
    not_own_gateway(url) = "your own gateway is not running at {url}; for another, give --token",
        "你自己的网关没有运行在 {url}；要连接其他网关，请给出 --token";
    start_gateway() = "no gateway is running; `clawsentry start` starts one",
        "没有正在运行的网关；运行 `clawsentry start` 可启动一个";
    cannot_reach(url) = "cannot reach {url}", "无法连接 {url}";
    cannot_read_approvals() = "cannot read the approvals", "无法读取待批准的请求";
    not_http(url) = "{url} is not an http:// address", "{url} 不是 http:// 地址";
    answered(url, status) = "{url} answered {status}", "{url} 返回了 {status}";
    cannot_write_to(folder) = "cannot write to {folder}", "无法写入 {folder}";
}
