//! Requests for approval: their cards, and the commands that answer them.

messages! { approval:
    databases() = "Databases", "数据库";
    secret_files() = "Files with secrets", "含有机密的文件";
    edits() = "Uncommitted edits", "未提交的修改";
    ignored() = "Ignored files that nothing can rebuild", "被忽略且无法重新生成的文件";
    untracked() = "Files that were never committed", "从未提交过的文件";
    not_in_git() = "Files that are not in git", "不在 git 中的文件";
    outside() = "Files outside the project", "项目之外的文件";

    covers_command(command, effect) = "only the command `{command}`, when it {effect}", "仅限命令 `{command}`，且其作用是{effect}";
    covers_command_alone(command) = "only the command `{command}`", "仅限命令 `{command}`";
    covers_effect(effect) = "any call that {effect}", "任何{effect}的调用";
    covers_path(title, path) = "{title}: `{path}`, by any command and whatever it holds by then",
        "{title}：`{path}`，不论用什么命令，也不论届时其中有什么内容";
    covers_target(title, target) = "{title}: `{target}`, by any command", "{title}：`{target}`，不论用什么命令";

    code(code, cli, risk, state) = "Code:      {code} ({cli}, {risk}, {state})", "审批码：   {code}（{cli}，{risk}，{state}）";
    low_risk() = "low risk", "低风险";
    medium_risk() = "medium risk", "中风险";
    high_risk() = "high risk", "高风险";
    critical_risk() = "critical risk", "严重风险";
    held_until(time) = "held until {time}", "挂起至 {time}";
    refused_at(time) = "refused at {time}", "于 {time} 暂时拒绝";
    prompt(text) = "Prompt:    {text}", "提示词：   {text}";
    call(text) = "Call:      {text}", "调用：     {text}";
    command(text) = "Command:   {text}", "命令：     {text}";
    long_command(lines) = "Command:   {lines} lines, of which these are asked about", "命令：     共 {lines} 行，需要批准的是以下几行";
    runs(command) = "Runs:      {command}", "运行：     {command}";
    directory(path) = "Directory: {path}", "目录：     {path}";
    why(reason) = "Why:       {reason}", "原因：     {reason}";
    effect(effect, rule) = "Effect:    {effect} [{rule}]", "后果：     {effect} [{rule}]";
    group(title, total, rule) = "{title}: {total} [{rule}]", "{title}：{total} [{rule}]";
    count_and_size(count, size) = "{count}, {size}", "{count} 个，{size}";
    undo_brings_back() = "`clawsentry undo` can take this back.", "可以用 `clawsentry undo` 恢复。";
    beyond_undo() = "This cannot be undone.", "无法恢复。";
    partly_beyond_undo(count) = "`clawsentry undo` can take back all but {count} of these.",
        "除其中 {count} 项外，都可以用 `clawsentry undo` 恢复。";
    item_beyond_undo(item) = "{item}, cannot be undone", "{item}，无法恢复";
    more_items(count) = "and {count} more", "另有 {count} 项";
    more_lines(count) = "and {count} more lines", "另有 {count} 行";
    see_all(code) = "`clawsentry approve --show {code}` shows all of it.", "运行 `clawsentry approve --show {code}` 查看全部内容。";
    always_would_cover(what) = "If always: {what}", "若始终允许：{what}";
    always_covers(what) = "Always:    {what}", "始终允许： {what}";

    goes_ahead() = "Approved. The call goes ahead.", "已批准，调用将继续执行。";
    retry_passes(time) = "Approved. One retry that loses no more than this goes through, until {time}.",
        "已批准。{time} 之前可以重试一次，损失不得超出以上内容。";
    agent_is_woken() = "Approved. The agent is woken to try again.", "已批准，将唤醒智能体重试。";
    send_again(time) = "Approved. Send the same text again before {time}.", "已批准。请在 {time} 之前原样重新发送。";
    always_allowed() = "Always allowed in this project and its worktrees. `clawsentry revoke` takes that back.",
        "已在此项目及其工作树中始终允许。可以用 `clawsentry revoke` 撤销。";
    refused() = "Refused.", "已拒绝。";
    refused_all(count) = "Requests refused: {count}.", "已拒绝 {count} 个请求。";
    withdrawn(code) = "The approval {code} is withdrawn.", "已撤回批准 {code}。";
    nothing_waits() = "Nothing waits for you.", "没有等待你答复的请求。";
    how_to_answer() = "Answer with `clawsentry approve CODE` or `clawsentry refuse CODE`. `clawsentry refuse --all` refuses every one.",
        "用 `clawsentry approve 审批码` 或 `clawsentry refuse 审批码` 答复。`clawsentry refuse --all` 会全部拒绝。";
    unused() = "Approved and not yet used. `clawsentry withdraw CODE` takes one back:", "已批准但尚未使用。可以用 `clawsentry withdraw 审批码` 撤回：";
    unused_entry(code, time, command) = "  {code}  until {time}  {command}", "  {code}  有效至 {time}  {command}";

    entry(rule, target, project) = "{rule} on {target} in {project}", "{project} 中针对 {target} 的 {rule}";
    no_entries() = "Nothing is always allowed.", "没有始终允许的条目。";
    no_such_entry(number) = "there is no entry {number}; `clawsentry revoke` lists them", "没有第 {number} 条；`clawsentry revoke` 会列出全部条目";
    not_in_policy() = "the policy has no such entry", "策略中没有这一条";
    revoked(entry) = "No longer always allowed: {entry}", "不再始终允许：{entry}";
    how_to_revoke() = "`clawsentry revoke NUMBER` takes one back.", "可以用 `clawsentry revoke 编号` 撤销其中一条。";

    unknown_code(code) = "nothing waits under the code \"{code}\": it is mistyped, answered already or expired",
        "审批码“{code}”下没有等待中的请求：可能输错了，或者请求已答复、已过期";
    approved_already(code) =
        "nothing waits under the code \"{code}\": it is approved already. Tell the agent to try again, or take the approval back with `clawsentry withdraw {code}`",
        "审批码“{code}”已经批准过了。请让智能体重试，或用 `clawsentry withdraw {code}` 收回批准";
    no_unused_approval(code) = "no unused approval has the code \"{code}\": it is mistyped, used or expired",
        "审批码“{code}”下没有未使用的批准：可能输错了，或者批准已使用、已过期";
    only_once() = "this request can be approved once, but not always", "此请求只能批准一次，不能始终允许";
    policy_unchanged(file, cause) = "cannot change {file}: {cause}", "无法修改 {file}：{cause}";
    not_stored(cause) = "cannot store the answer: {cause}", "无法保存答复：{cause}";

    watching(url) = "Watching {url}. Ctrl-C ends this view, and the gateway goes on.", "正在查看 {url}。按 Ctrl-C 退出查看，网关会继续运行。";
    gateway_gone() = "the gateway has gone; waiting for it to come back", "网关已断开，正在等待它恢复";
    question(code) = "{code}: [a]llow once, [d]eny, [s]kip, [l]ist all? ", "{code}：[a] 批准一次，[d] 拒绝，[s] 跳过，[l] 列出全部？";
    question_with_always(code) = "{code}: [a]llow once, al[w]ays in this project, [d]eny, [s]kip, [l]ist all? ",
        "{code}：[a] 批准一次，[w] 在此项目中始终允许，[d] 拒绝，[s] 跳过，[l] 列出全部？";
    question_changed() = "The question had just changed, so that answer was not used.", "问题刚刚变了，因此没有采用这个答复。";
    keys() = "Type a, w, d, s or l. After d you can give the agent a reason.", "请输入 a、w、d、s 或 l。d 后面可以写上给智能体的理由。";
    not_answered(cause) = "Not answered: {cause}", "未能答复：{cause}";
    risk_change(from, to) = "from {from} to {to}", "从{from}升至{to}";
}
