//! Why an agent's turn waits or has failed, what to do about that, and what a turn warns of.

messages! { turn:
    // What a turn waits for.
    no_computer() =
        "no computer is paired for this conversation; run `king-ai up`, or pair and choose one in the page",
        "此对话还没有配对的电脑；请运行 `king-ai up`，或在页面上配对并选择一台";
    computer_revoked(name) =
        "the computer {name} was revoked; pair it again, or move the conversation in the page",
        "电脑 {name} 已被撤销；请重新配对，或在页面上把对话移到别处";
    computer_offline(name) = "the computer {name} is offline; run `king-ai agent computer` on it",
        "电脑 {name} 已离线；请在它上面运行 `king-ai agent computer`";
    computer_busy(name) = "the computer {name} runs as many turns as it can",
        "电脑 {name} 同时进行的工作已达上限";
    no_engine(name) = "the agent's coding CLI is not installed on {name}",
        "{name} 上没有安装该智能体的编程 CLI";
    folder_not_offered(folder) = "the computer no longer offers {folder}", "电脑已不再提供 {folder}";
    folder_busy() = "another conversation is working in the same folder", "另一个对话正在同一文件夹中工作";
    agent_left(agent) = "{agent} has left the conversation", "{agent} 已离开对话";
    agent_paused(agent) = "{agent} is disabled", "{agent} 已停用";
    out_of_tokens(agent) = "{agent} has no tokens left today", "{agent} 今天的 token 已用完";
    backing_off(agent, until) = "the engine of {agent} is not available, and the work resumes at {until}",
        "{agent} 的引擎暂不可用，工作将在 {until} 继续";
    agent_busy(agent) = "{agent} is working in as many conversations as it may",
        "{agent} 同时参与的对话已达上限";
    earlier_job(conversation) = "the job {conversation} is not done", "作业 {conversation} 尚未完成";
    suspended() = "the login of the person who saved it was revoked; save it again in the page",
        "保存它的人的登录已被撤销；请在页面上重新保存";

    // Failures that the server finds.
    raise_budget() =
        "Raise its budget or KING_AI_TOKEN_BUDGET, or wait until midnight UTC. Its work then goes on by itself.",
        "请提高它的预算或 KING_AI_TOKEN_BUDGET，或等到 UTC 零点。之后它的工作会自动继续。";
    budget_spent(budget) = "It has used its {budget} tokens for today.",
        "它今天的 {budget} 个 token 已用完。";
    earlier_job_gone(id) = "The job {id}, on which this one was to build, has been discarded or deleted.",
        "此作业所依赖的作业 {id} 已被丢弃或删除。";
    retry_without_job() = "Try again to run it from your last commit, or restore that job first.",
        "重试即可从你的最新提交开始运行，或者先恢复那个作业。";
    mute() = "It ended its turn without a reply.", "它没有回复就结束了本轮。";
    retry_or_doctor() = "Try again. If it stays so, run `king-ai agent computer --doctor`.",
        "请重试。如果仍然如此，请运行 `king-ai agent computer --doctor`。";
    computer_lost() = "The computer went away in the middle of the turn.", "电脑在本轮进行到一半时失联了。";
    check_computer() = "Check that it is running, with `king-ai agent computer --doctor`.",
        "请用 `king-ai agent computer --doctor` 检查它是否在运行。";

    // Failures of an engine.
    run_doctor() = "Run `king-ai agent computer --doctor`.", "请运行 `king-ai agent computer --doctor`。";
    run_by_hand(engine) = "Run `{engine}` in a terminal and see what it says.",
        "请在终端中运行 `{engine}`，看看它输出什么。";
    log_in(command) = "Log in with `{command}`.", "请用 `{command}` 登录。";
    install(command) = "Install it: `{command}`.", "安装命令：`{command}`。";
    not_found() = "was not found on PATH", "不在 PATH 上";
    not_logged_in() = "is not logged in, or its login was refused", "尚未登录，或登录被拒绝";
    check_environment() = "Check that the daemon has the same PATH and HOME as your terminal.",
        "请确认守护进程的 PATH 和 HOME 与你的终端相同。";
    no_quota() = "has no quota or credit left", "的配额或余额已用完";
    check_plan() = "Check your plan and billing.", "请检查你的套餐和账单。";
    rate_limited() = "is rate-limited or overloaded", "被限流或负载过高";
    wait() = "Wait a minute, then try again.", "请等一分钟再试。";
    outage() = "got no answer from its provider", "没有收到服务商的响应";
    check_network() = "Check your network and the provider's status page.", "请检查网络和服务商的状态页。";
    context_full() = "was given more than its model can hold", "收到的内容超出了模型的容量";
    retry_shorter() = "The session was reset. Try again, with a shorter message if it was long.",
        "会话已重置。请重试；如果消息很长，请缩短一些。";
    session_broken() = "could not carry on its session", "无法继续它的会话";
    retry() = "The session was reset. Try again.", "会话已重置。请重试。";
    silent() = "stopped answering", "不再响应";
    check_login() = "Check its login, quota and network.", "请检查它的登录、配额和网络。";
    timed_out() = "passed its deadline", "超过了时限";
    ask_for_less() = "Ask for less at a time, or raise the limit.", "请每次少交代一些，或提高时限。";
    kept_from_running() = "was kept from running, to keep it under the guard", "未被运行，以免脱离守卫";
    invalid_reply() = "gave a reply that does not fit the schema, twice",
        "连续两次给出了不符合结构定义的回复";
    simplify_schema() = "Simplify the schema, or change the model.", "请简化结构定义，或更换模型。";
    failed() = "failed", "运行失败";
    read_logs() = "Read `king-ai agent computer --logs`.", "请查看 `king-ai agent computer --logs`。";
    engine_failure(engine, what) = "{engine} {what}.", "{engine} {what}。";
    prompt_refused(reason) = "The message was refused before it reached the model. {reason}",
        "消息在到达模型之前被拒绝。{reason}";
    guard_is_off() = "The engine did not load the guard's hooks. Its settings may forbid them.",
        "引擎没有加载守卫的钩子，可能是它的设置禁止了钩子。";
    needs_installed_guard(engine) = "{engine} runs only when the guard is installed for it.",
        "只有为 {engine} 安装了守卫，它才能运行。";
    not_a_folder(path) = "{path} is not a folder.", "{path} 不是文件夹。";
    was_retrying(detail, cause) = "{detail} It was retrying: {cause}", "{detail}它当时正在重试：{cause}";
    no_answer(time) = "It gave no answer in {time}.", "它在 {time} 内没有响应。";
    turn_too_long(time, variable) = "The turn took more than {time} ({variable}).",
        "本轮耗时超过了 {time}（{variable}）。";
    tool_too_long(time, variable) = "A tool ran for more than {time} ({variable}).",
        "有工具运行超过了 {time}（{variable}）。";
    no_progress(time, variable) = "There was no progress for {time} ({variable}).",
        "已有 {time} 没有任何进展（{variable}）。";
    unclosed_quote(variable) = "{variable} has an unclosed quote.", "{variable} 中有未闭合的引号。";
    remove_flag(flag, variable) = "Remove {flag} from {variable}.", "请从 {variable} 中去掉 {flag}。";
    no_session(id) = "It has no session {id}.", "它没有会话 {id}。";
    cancelled() = "It cancelled the turn.", "它取消了本轮。";

    // Failures on the computer.
    no_cli() = "No coding CLI is installed on this computer. One of these is enough.",
        "这台电脑上没有安装编程 CLI。安装以下任意一个即可。";
    for_engine(engine, step) = "{engine}: {step}", "{engine}：{step}";
    daemon_failed() = "The daemon failed.", "守护进程出错。";
    invalid_schema() = "The agent's schema is not valid.", "智能体的回复结构定义无效。";
    no_body() = "The reply has no body.", "回复没有正文。";
    no_text(body_field) = "It has no text under {body_field}.", "它的 {body_field} 下没有文本。";
    unready() = "The agent's folders could not be made ready.", "无法准备好智能体的文件夹。";
    check_not_started() = "The check could not be started.", "无法启动检查。";
    ended_after(limit) = "It was ended after {limit}.", "它在 {limit} 后被终止。";
    set_up_failed() = "The worktree's set-up command failed.", "工作树的准备命令失败了。";

    // Warnings.
    memory_not_updated(cause) = "The agent's memory could not be brought up to date: {cause}",
        "无法更新智能体的记忆：{cause}";
    not_committed(cause) = "This turn's changes are in the worktree, but not committed: {cause}",
        "本轮的改动在工作树中，但尚未提交：{cause}";
    left_out(what, files) = "The turn's commit leaves out {what}: {files}", "本轮的提交不包含{what}：{files}";
    secret_files() = "files with secrets", "含有机密的文件";
    ignored_files() = "files that your checkout ignores", "你的工作目录所忽略的文件";
    large_files() = "new files above 100 MiB", "超过 100 MiB 的新文件";
    repositories() = "repositories of their own", "独立的仓库";
    filtered_files() = "files that need one of the repository's own filters", "需要仓库自身过滤器的文件";
    submodule_changes() = "changes in submodules", "子模块中的改动";
    other_content() = "what arrived is not what was attached", "收到的内容与附件不符";
    attachment_missing(name, cause) = "The agent did not get {name}: {cause}",
        "智能体没有收到 {name}：{cause}";
    work_lost(files) = "This turn deleted or emptied unsaved work: {files}. Undo the turn to get it back.",
        "本轮删除或清空了未保存的工作：{files}。撤销本轮即可找回。";
    effort_ignored(effort, engine) =
        "Reasoning effort \"{effort}\" is ignored: only grok uses it, and this is {engine}.",
        "推理强度“{effort}”被忽略：只有 grok 使用它，而这是 {engine}。";
    repair_asked() = "The reply did not fit the schema, so a repair was asked for.",
        "回复不符合结构定义，已要求修正。";
    deny_rules_unread(file, cause) = "The deny rules in {file} do not apply: {cause}",
        "{file} 中的禁止规则未生效：{cause}";

    // Where a turn works.
    own_folder() = "the agent's own folder", "智能体自己的文件夹";
    worktree_of(folder) = "a worktree of {folder}", "{folder} 的工作树";
    on_computer(place, computer) = "{place} on {computer}", "{computer} 上的 {place}";

    // Notices.
    turn_failed(agent, summary) = "The turn of {agent} failed. {summary}",
        "{agent} 的这一轮失败了。{summary}";
    paused(count) = "Paused after {count} agent messages without a person. Send a message to go on.",
        "智能体在没有人参与的情况下连发了 {count} 条消息，已暂停。发送一条消息即可继续。";
    budget_low(agent, spent, budget) = "{agent} has used {spent} of its {budget} tokens for today.",
        "{agent} 今天已用了 {spent} 个 token，预算是 {budget} 个。";
    login_revoked(person) = "The work was stopped, because the login of {person} was revoked.",
        "{person} 的登录已被撤销，因此工作已停止。";
    unanswered(reason) = "No agent was woken: {reason}\n\nMention one with `@` to wake it.",
        "没有唤醒任何智能体：{reason}\n\n用 `@` 提及某个智能体即可唤醒它。";
    message_waits(cause) = "The message is stored, and waits: {cause}.", "消息已保存，正在等待：{cause}。";

    // Our own details of an engine's failure.
    guard_is_missing() = "The guard's program is missing.", "守卫的程序不见了。";
    keeps_limiting() = "Its provider keeps answering 429.", "它的服务商一直返回 429。";
    no_reply() = "It gave no reply. The message may have been refused.", "它没有回复。消息可能被拒绝了。";
    runs_project_code(path) = "It would run {path} outside the guard. Choose another engine.",
        "它会在守卫之外运行 {path}。请另选一个引擎。";
    needs_tools() = "It cannot run without tools. Choose another engine.",
        "它不能在没有工具的情况下运行。请另选一个引擎。";
}
