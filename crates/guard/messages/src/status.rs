//! The lines of `clawsentry status`, `doctor` and `integrations status`.

messages! { status:
    // `status`. Each Chinese label has two characters, so that the lines stay in columns.
    line(label, text) = "{label:9} {text}", "{label:　<3} {text}";
    verdicts() = "Verdicts:", "判定：";
    gateway() = "Gateway:", "网关：";
    waiting() = "Waiting:", "待批：";
    notify() = "Notify:", "通知：";
    preset() = "Preset:", "预设：";
    policy() = "Policy:", "策略：";
    not_used() = "Not used:", "未用：";
    sandbox() = "Sandbox:", "沙箱：";
    set_up() = "Set-up:", "安装：";
    journal() = "Journal:", "日志：";
    undo() = "Undo:", "撤销：";
    caution() = "Caution:", "警戒：";
    paused(until) = "paused until {until}; `clawsentry resume` ends the pause",
        "已暂停，直到 {until}；运行 `clawsentry resume` 可结束暂停";
    observed() = "only observed, as your policy says", "按你的策略，仅作观察";
    enforced() = "enforced", "正在执行";
    running(url, process, who) = "running on {url}, process {process}; {who} is watching",
        "运行于 {url}，进程号 {process}；{who}在查看";
    someone() = "someone", "有人";
    nobody() = "nobody", "无人";
    not_running() = "not running; the hooks guard without it", "未运行；没有它，钩子也照常防护";
    no_hooks() = "no coding CLI has the guard's hooks; `clawsentry start --setup` adds them",
        "没有任何编程 CLI 装有守卫的钩子；运行 `clawsentry start --setup` 可添加";
    approvals(count) = "{count}; `clawsentry approve` lists them",
        "{count} 项；运行 `clawsentry approve` 可列出";
    built_in() = "built-in rules", "内置规则";
    of_cli(cli, state) = "{cli}: {state}", "{cli}：{state}";
    under_caution(session, until, cause) = "session {session} until {until}: {cause}",
        "会话 {session}，直到 {until}：{cause}";
    release() = "`clawsentry release SESSION` ends a caution early",
        "运行 `clawsentry release SESSION` 可提前解除警戒";

    // `doctor`.
    guarded() = "guarded", "已防护";
    needs_attention() = "needs attention", "需要处理";
    checked(cli, state, path) = "{cli}: {state}\n  Config:    {path}", "{cli}：{state}\n  配置：     {path}";
    tried(samples) = "  Samples:   {samples}", "  样例：     {samples}";
    sandbox_state(state) = "  Sandbox:   {state}", "  沙箱：     {state}";
    none_since(time) = "none since {time}", "{time} 以来没有";
    never() = "none in the journal", "日志中没有";
    last_call(last_call) = "  Last call: {last_call}", "  最近调用： {last_call}";
    guard_needs_attention() = "The guard itself: needs attention", "守卫自身：需要处理";
    healthy() = "No problems found.", "未发现问题。";
    unhealthy() = "Protection is not complete.", "防护不完整。";
    problem(cause, fix) = "  Problem:   {cause}\n  Fix:       {fix}",
        "  问题：     {cause}\n  解决办法： {fix}";
    allowed() = "allowed", "已放行";
    wrongly_refused() = "REFUSED", "竟被拒绝";
    refused() = "refused", "已拒绝";
    wrongly_allowed() = "ALLOWED", "竟被放行";
    outcomes(harmless, first, harmful, second) = "`{harmless}` {first}, `{harmful}` {second}",
        "`{harmless}` {first}，`{harmful}` {second}";

    // `integrations status`.
    readiness(cli, summary, path) = "{cli}: {summary}\n  Config: {path}", "{cli}：{summary}\n  配置：{path}";
    warning(warning) = "  Warning: {warning}", "  警告：{warning}";
    next(step) = "  Next: {step}", "  下一步：{step}";
    guard_paused(until) = "The guard is paused until {until}. `clawsentry resume` ends the pause.",
        "守卫已暂停，直到 {until}。运行 `clawsentry resume` 可结束暂停。";
}
