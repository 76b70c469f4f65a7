//! A project's settings in the team, and reviewing and landing a job's branch.

messages! { review:
    no_branch() = "your checkout is not on a branch; check one out, then merge again",
        "你的工作目录不在任何分支上；请先切换到一个分支再合并";
    other_branch(now, then) =
        "your checkout is on {now}, but this conversation began on {then}; switch back, then merge again",
        "你的工作目录当前在 {now}，而此对话始于 {then}；请先切换回去再合并";
    edited(files) = "you have uncommitted edits in {files}, which the branch changes too; commit them, then merge again",
        "{files} 中有你尚未提交的修改，而该分支也改动了它们；请先提交再合并";
    conflict(into, files) = "the branch conflicts with {into} in {files}; ask an agent to merge {into} into its branch",
        "该分支与 {into} 在 {files} 中有冲突；请让智能体把 {into} 合并到它的分支";
    rewritten(files, into, base) =
        "the work in {files} builds on changes that {into} does not have; ask an agent to run `git rebase --onto {into} {base}`",
        "{files} 中的工作依赖 {into} 没有的改动；请让智能体运行 `git rebase --onto {into} {base}`";
    replayed(commit) = "the branch has {commit}, a copy of a commit that you dropped; ask an agent to take it out",
        "该分支含有 {commit}，它是你已丢弃的提交的副本；请让智能体将其移除";
    unfinished() = "the worktree is in the middle of a merge or a rebase; ask an agent to finish or abort it",
        "工作树中有未完成的合并或变基；请让智能体完成或中止它";
    markers(files) = "there are conflict markers in {files}; ask an agent to resolve them",
        "{files} 中有冲突标记；请让智能体解决冲突";
    off_branch(branch) = "the worktree has left its branch {branch}; ask an agent to bring its work back there",
        "工作树已离开其分支 {branch}；请让智能体把工作带回该分支";
    filtered(files, branch) = "{files} needs a filter that this repository's settings name; merge {branch} with git yourself",
        "{files} 需要仓库自身配置的过滤器；请自行用 git 合并 {branch}";
    private(files) = "the branch's commits hold your private {files}; ask an agent to take that out of its history",
        "该分支的提交中含有你的私有文件 {files}；请让智能体将其从历史中移除";

    agent_is_working() = "an agent is working on the branch or in the folder; wait for it, or stop it",
        "智能体正在该分支或文件夹中工作；请等待，或先停止它";
    works_in_place() = "this conversation works in the folder itself, so it has no branch",
        "此对话直接在文件夹中工作，没有分支";
    is_discarded() = "this work was discarded; undo the discard first", "这项工作已被丢弃；请先撤销丢弃";
    is_merged() = "this work is merged already", "这项工作已经合并";
    no_worktree() = "there is no worktree: it is made at the first turn, and removed by a merge or a discard",
        "没有工作树：它在第一轮时创建，合并或丢弃后即被移除";
    branch_in_use(branch, folder) = "{branch} is checked out in {folder}", "{branch} 已在 {folder} 中检出";
    earlier_job_first(branch) = "this work builds on {branch}; merge or discard that job first",
        "这项工作基于 {branch}；请先合并或丢弃那项作业";
    unsafe_setting(key) =
        "the repository's setting {key} could send your login elsewhere, and an agent may have written it; if it is yours, move it to your global git settings (under `includeIf` for one repository)",
        "仓库配置项 {key} 可能把你的登录凭据发往别处，而它可能由智能体写入；如果是你自己设置的，请把它移到全局 git 配置中（只用于单个仓库时可放在 `includeIf` 下）";
    nothing_to_publish() = "the branch has no work to publish", "该分支没有可发布的工作";
    would_publish(base, into) =
        "a push would publish {base}, which {into} does not have; ask an agent to run `git rebase --onto {into} {base}`",
        "推送会发布 {into} 中没有的 {base}；请让智能体运行 `git rebase --onto {into} {base}`";
    no_remote() = "the repository has no remote; add one with `git remote add origin URL`",
        "仓库没有远程；请用 `git remote add origin URL` 添加";
    which_remote() = "the repository has several remotes; choose one with `git config remote.pushDefault NAME`",
        "仓库有多个远程；请用 `git config remote.pushDefault NAME` 选择一个";
    no_forge(programs) = "nothing was pushed, because {programs} is not on the PATH of king-ai; install it and log in",
        "未推送任何内容，因为 king-ai 的 PATH 中没有 {programs}；请安装并登录";
    pushed_only(branch, cause) = "{branch} was pushed, but no pull request was opened. {cause}",
        "{branch} 已推送，但未能创建拉取请求。{cause}";

    nothing_to_copy(pattern) = "Your checkout has no untracked file {pattern} to copy.",
        "你的工作目录中没有可复制的未跟踪文件 {pattern}。";
    too_many_copies(count, most) =
        "the project's files to copy are {count}, and {most} is the most; install dependencies with the set-up command",
        "项目要复制的文件有 {count} 个，上限为 {most} 个；依赖请用准备命令安装";
    bad_pattern(pattern) = "{pattern} is not a path inside the project, from its top",
        "{pattern} 不是从项目顶层算起的项目内路径";
    correct_set_up() = "Correct it with `king-ai project set --set-up`, or in the conversation's settings, and try again.",
        "请用 `king-ai project set --set-up` 或在对话设置中更正，然后重试。";
    not_confined() = "This command is not confined, because the sandbox is off or this system has none.",
        "此命令未受沙箱限制，因为沙箱已关闭或此系统不支持沙箱。";
    foreign_gets_less() =
        "This is a pull request's code, so it gets no copied files, MCP servers, hooks or variables, and cannot read your checkout. Once you have read it, give a branch of yours that has it as the base.",
        "这是拉取请求的代码，因此不会获得复制的文件、MCP 服务器、钩子和环境变量，也无法读取你的工作目录。审阅之后，可改用你自己含有这些代码的分支作为起点。";
    foreign_needs_sandbox() =
        "A pull request's code is not run without the sandbox. Once you have read it, give a branch of yours that has it as the base.",
        "没有沙箱时不会运行拉取请求的代码。审阅之后，可改用你自己含有这些代码的分支作为起点。";
    not_trusted() = "The project's MCP servers, hooks and variables are off until you run `king-ai project trust` in it.",
        "在项目中运行 `king-ai project trust` 之前，它的 MCP 服务器、钩子和环境变量不会启用。";
    trust_is_outdated() =
        "The project's MCP servers, hooks or variables have changed since you trusted them, and are off until you run `king-ai project trust` again.",
        "项目的 MCP 服务器、钩子或环境变量在你信任之后有了变化；再次运行 `king-ai project trust` 之前不会启用。";
    unreadable_settings(cause) = "The project's MCP servers, hooks and variables cannot be read. {cause}",
        "无法读取项目的 MCP 服务器、钩子和环境变量。{cause}";
    inside_home(folder) = "{folder} is a folder of the team's; run this in your own checkout",
        "{folder} 是团队的文件夹；请在你自己的工作目录中运行此命令";
    project(folder, set_up, copy, check) = "Project: {folder}\nSet-up:  {set_up}\nCopy:    {copy}\nCheck:   {check}",
        "项目：　{folder}\n初始化：{set_up}\n复制：　{copy}\n检查：　{check}";
    trusted_for(engine) = "Trusted for {engine}:", "已信任（{engine}）：";
    untrusted_for(engine) = "Off for {engine}, until you run `king-ai project trust`:",
        "未启用（{engine}），运行 `king-ai project trust` 后生效：";
    mcp_server(name, command) = "MCP server {name}: {command}", "MCP 服务器 {name}：{command}";
    hook(event, command) = "{event} hook: {command}", "{event} 钩子：{command}";
    variables(names) = "Variables: {names}", "环境变量：{names}";

    needs_approval() = "needs approval", "待批准";
    failed() = "failed", "失败";
    check_failed() = "check failed", "检查未通过";
    blocked() = "cannot merge", "无法合并";
    ready() = "ready", "待评审";
    no_changes() = "no changes", "没有变更";
    stopped() = "stopped", "已停止";
    running() = "running", "运行中";
    checking() = "checking", "检查中";
    paused() = "paused", "已暂停";
    queued() = "queued", "排队中";
    published() = "pull request", "拉取请求";
    merged() = "merged", "已合并";
    discarded() = "discarded", "已丢弃";
    passed() = "passed", "通过";
    timed_out() = "timed out", "超时";
    not_run() = "not run", "未运行";
    on_earlier_state(result) = "{result} on an earlier state", "{result}（此后又有改动）";

    headline(ready, needing, working, finished) =
        "To review: {ready} · Need you: {needing} · In progress: {working} · Finished: {finished}",
        "待评审：{ready} · 需要你处理：{needing} · 进行中：{working} · 已结束：{finished}";
    spent(time, tokens) = "{time}, {tokens} tokens", "{time}，{tokens} 个 token";
    size(files, additions, deletions) = "{files} files +{additions} -{deletions}", "{files} 个文件 +{additions} -{deletions}";
    size_of_one(additions, deletions) = "1 file +{additions} -{deletions}", "1 个文件 +{additions} -{deletions}";
    check_was(status) = "check {status}", "检查：{status}";
    and(first, second) = "{first}, {second}", "{first}，{second}";
    about(job, what) = "{job}: {what}", "{job}：{what}";
    more_jobs(count) = "and {count} more", "另有 {count} 个";
    columns() = "ID\tSTATE\tCHANGES\tCHECK\tTIME\tTOKENS\tCOST\tTITLE", "ID\t状态\t变更\t检查\t用时\tTOKEN\t费用\t标题";
    no_jobs() = "There are no jobs. Queue one with `king-ai run TEXT`.", "没有作业。用 `king-ai run TEXT` 添加一个。";
    answer_in_page() = "a call waits for your approval in the page, or with `clawsentry approve` on the job's computer",
        "有一个调用等待你批准；请在页面中答复，或在作业所在的电脑上运行 `clawsentry approve`";
    resumes_at(time) = "resumes at {time}", "将于 {time} 继续";
    check_did_not_pass(command) = "the check `{command}` did not pass", "检查 `{command}` 未通过";
    see_check(id) = "To see its output: king-ai diff {id} --stat", "查看它的输出：king-ai diff {id} --stat";
    not_finished() = "the agent has not finished", "智能体尚未完成";
    not_running() = "nothing runs or waits there", "没有正在运行或等待的工作";
    merge_anyway(cause) = "{cause}; add --force to merge anyway", "{cause}；如仍要合并，请加上 --force";
    ask_to_resolve(id) = "To ask it: king-ai comment {id} --resolve", "让它处理：king-ai comment {id} --resolve";
    nothing_to_resolve() = "nothing that an agent could resolve is in the way of a merge", "没有需要智能体解决的合并障碍";

    unknown_id(id) = "no job or conversation has an id that starts with `{id}`; see `king-ai list --all`",
        "没有 ID 以 `{id}` 开头的作业或对话；请查看 `king-ai list --all`";
    ambiguous_id(id, candidates) = "`{id}` could be any of these; give more of the id:\n{candidates}",
        "`{id}` 可能是以下任意一个，请给出更完整的 ID：\n{candidates}";
    bad_line(place) = "`{place}` is not FILE:LINE", "`{place}` 不是 文件:行号 的形式";
    no_such_file(path) = "the job has no file `{path}`; name it as `king-ai diff` does",
        "该作业中没有文件 `{path}`；请按 `king-ai diff` 显示的路径填写";
    merged_as(target, commit) = "merged into {target} as {commit}", "已合并到 {target}，提交为 {commit}";
    nothing_to_merge() = "there is nothing to merge", "没有可合并的内容";
    opened(url) = "opened {url}", "已创建 {url}";
    updated(url) = "pushed to the open pull request {url}", "已推送到现有的拉取请求 {url}";
    with_unpushed(count) = "Commits of your own that the remote lacked, and that went with it: {count}",
        "远程原先没有、随之一并推送的你自己的提交：{count} 个";
    undo_discard(id) = "discarded; `king-ai discard --undo {id}` brings it back", "已丢弃；`king-ai discard --undo {id}` 可以恢复";
    restored() = "restored", "已恢复";
    leftovers(folder) = "Its files that were in no commit are now in {folder}", "其中未提交的文件已移至 {folder}";
    worktree_stays(reason) = "Its worktree and branch stay: {reason}", "其工作树和分支予以保留：{reason}";
    comments_sent() = "sent to the agent", "已发送给智能体";
    reopened() = "The job was merged or discarded, and is now open again.", "该作业此前已合并或丢弃，现已重新打开。";
    secret_file() = "(a file for secrets, which is not shown)", "（存放密钥的文件，不予显示）";
    no_patch() = "(binary, empty or too large to show)", "（二进制文件、空文件或文件过大，无法显示）";
    left_out(files) = "Not committed or merged: {files}", "不会提交或合并：{files}";
    on_other_computer(folder) = "{folder} is on the conversation's computer, not on this one",
        "{folder} 位于该对话的电脑上，不在本机";
}
