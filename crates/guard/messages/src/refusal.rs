//! Why the team's server refuses a request.

messages! { refusal:
    // Any request.
    there_is_no(what) = "there is no {what}", "不存在{what}";
    cannot_listen(address) = "cannot listen on {address}", "无法监听 {address}";
    cannot_open(database) = "cannot open {database}", "无法打开 {database}";
    congested() = "the database does not keep up with the writes", "数据库跟不上写入的速度";
    unreadable_record(cause) = "a stored record is unreadable: {cause}", "一条已存储的记录无法读取：{cause}";
    database_failed(cause) = "the database failed: {cause}", "数据库出错：{cause}";
    too_long(what, bytes, most) = "{what} has {bytes} bytes, and the limit is {most}",
        "{what}有 {bytes} 字节，而上限是 {most}";
    empty(what) = "{what} is empty", "{what}不能为空";
    request_too_large(most) = "the request is larger than {most} KiB, or was cut off",
        "请求超过了 {most} KiB，或者被截断了";
    invalid_request(cause) = "the request is not valid: {cause}", "请求无效：{cause}";
    route(path) = "route `{path}`", "路由 `{path}`";
    other_tenant() = "the token belongs to another tenant", "此令牌属于另一个租户";
    not_logged_in() =
        "only a person who is logged in can do this; open your login link, such as the one that `king-ai up` prints",
        "只有已登录的人才能这样做；请打开你的登录链接，例如 `king-ai up` 输出的那个";
    not_paired() = "this computer is not paired, or was revoked; pair it with a code from the page",
        "这台电脑尚未配对，或已被撤销；请用页面上的配对码配对";
    not_in_turn() = "this works only inside an agent's turn, while it runs",
        "只有智能体在一轮工作进行中才能这样做";
    database_silent() = "the database does not answer", "数据库没有响应";
    shutting_down() = "the server is shutting down", "服务器正在关闭";
    needs_metrics_token() = "this needs KING_AI_METRICS_TOKEN or a login token",
        "需要 KING_AI_METRICS_TOKEN 或登录令牌";
    database_busy() = "the server's database is away or busy; try again",
        "服务器的数据库无法连接或正忙；请重试";
    server_failed() = "the server or its database failed; its log has the cause",
        "服务器或其数据库出错；原因见它的日志";
    wrong_host() =
        "the Host header does not name this server; start it with --public-url, and have any proxy pass Host on",
        "Host 请求头指向的不是此服务器；请用 --public-url 启动它，并让代理原样转发 Host";
    other_origin() = "requests from other origins are refused", "来自其他源的请求一律拒绝";
    this_computer() = "this computer", "这台电脑";
    the_server() = "the server", "服务器";
    other_protocol(release, ours, theirs, older) =
        "the server (king-ai {release}) speaks protocol {ours} and this computer {theirs}; upgrade king-ai on {older}",
        "服务器（king-ai {release}）使用协议 {ours}，而这台电脑使用协议 {theirs}；请升级{older}上的 king-ai";
    bad_public_url() = "the public address must look like https://team.example.com, without a path",
        "公开地址必须形如 https://team.example.com，且不带路径";

    // Conversations and messages.
    title() = "the title", "标题";
    turn_blocks_change() = "a turn is running; stop it, or wait, to change the team or the folder",
        "有一轮工作正在进行；要更改团队或文件夹，请先停止它或等它结束";
    settings_changed() = "the settings have changed since you opened them", "设置在你打开之后已被更改";
    turn_blocks_deletion() = "a turn is running; stop it, or wait, to delete the conversation",
        "有一轮工作正在进行；要删除对话，请先停止它或等它结束";
    team_size(most) = "a conversation has 1 to {most} agents", "一个对话需要 1 到 {most} 个智能体";
    twice_in_team(agent) = "`{agent}` is in the team twice", "`{agent}` 在团队中出现了两次";
    conversation(id) = "conversation `{id}`", "对话 `{id}`";
    too_many_attachments(most) = "a message has {most} attachments at most", "一条消息最多带 {most} 个附件";
    attachments_too_large(name, most) = "`{name}` takes the message's attachments past {most} MiB",
        "加上 `{name}` 后，这条消息的附件超过了 {most} MiB";
    message_id_taken(id) = "another message has the id `{id}`", "另一条消息已使用 ID `{id}`";
    the_message() = "the message", "消息";
    no_agent_left() = "this conversation has no agent left; add one in its settings",
        "此对话已没有智能体；请在它的设置中添加一个";
    message(id) = "message `{id}`", "消息 `{id}`";
    agent_among(name, known) = "agent `{name}`; there are {known}", "智能体 `{name}`；现有的是 {known}";
    either(first, second) = "{first} or {second}", "{first} 或 {second}";
    several_conversations(name, ids) = "several conversations are called `{name}`; choose {ids}",
        "有多个对话名为 `{name}`；请从 {ids} 中选择";
    attachment_id_taken(id) = "another attachment has the id `{id}`", "另一个附件已使用 ID `{id}`";
    attachment(id) = "attachment `{id}`", "附件 `{id}`";
    nameless_attachment() = "the attachment has no name", "附件没有名称";
    name_too_long(name, most) = "the name of `{name}` is longer than {most} bytes",
        "`{name}` 的名称超过了 {most} 字节";
    attachment_too_large(name, most) = "`{name}` is larger than {most} MiB", "`{name}` 超过了 {most} MiB";
    an_image() = "a JPEG, PNG, WebP or GIF image", "有效的 JPEG、PNG、WebP 或 GIF 图片";
    a_pdf() = "a PDF file", "有效的 PDF 文件";
    a_zip() = "a ZIP archive", "有效的 ZIP 压缩包";
    text() = "text; only images, PDF, ZIP and text files can be attached",
        "文本；只能附加图片、PDF、ZIP 和文本文件";
    wrong_type(name, expected) = "`{name}` is not {expected}", "`{name}` 不是{expected}";
    query() = "the query", "搜索内容";
    blank_query() = "the query has no letters or digits to search for", "搜索内容中没有可搜索的文字或数字";
    bad_cursor() = "the cursor is not the `next` of a page", "此游标不是某一页的 `next`";
    rule_id() = "the rule's id", "规则 ID";
    filter_text() = "the text to look for", "要查找的文本";

    // Turns and their cards.
    turn_stopped() = "this turn has been stopped", "本轮已被停止";
    other_conversation() = "this turn belongs to another conversation", "本轮属于另一个对话";
    left_conversation() = "you are no longer in this conversation", "你已不在此对话中";
    too_many_messages(most) = "a turn can post {most} messages at most", "一轮最多发送 {most} 条消息";
    own_conversation(id) = "conversation `{id}` that you are in", "你参与的对话 `{id}`";
    turn_over() = "the turn is over", "本轮已结束";
    turn_given_up() = "the turn was given up, and another has taken its messages",
        "本轮已被放弃，它的消息已由另一轮接手";
    run_here(run) = "run `{run}` on this computer", "这台电脑上的运行 `{run}`";
    run(run) = "run `{run}`", "运行 `{run}`";
    card(id) = "card `{id}`", "卡片 `{id}`";
    reason() = "the reason", "理由";
    card_answered(by) = "{by} has already answered this card", "{by} 已经答复了这张卡片";
    card_expired() = "this card has expired; ask the agent to try again", "这张卡片已过期；请让智能体重试";
    only_once() = "this call can only be approved once", "此调用只能批准一次";
    computer_silent() = "the computer did not answer in time", "电脑没有及时答复";
    other_answer() = "the computer answered another question", "电脑答复的是另一个问题";
    agent_working() = "an agent is working here; wait for it, or stop it",
        "有智能体正在这里工作；请等待，或先停止它";

    // Jobs.
    no_computer() = "no computer is paired; run `king-ai up`, or pair one in the page",
        "还没有配对的电脑；请运行 `king-ai up`，或在页面上配对一台";
    job_count(most) = "1 to {most} jobs can be queued at once", "一次可以排队 1 到 {most} 个作业";
    base_and_after() = "a job that comes after another starts from that one's work",
        "排在另一个作业之后的作业，只能从那个作业的成果开始";
    job_text() = "the job's text", "作业内容";
    base() = "the base", "起点";
    check() = "the check", "检查命令";
    holds_secret(what) = "{what} holds a secret; keep that in an ignored file",
        "{what}中含有机密；请把它放进被忽略的文件";
    job(id) = "job `{id}`", "作业 `{id}`";
    job_in_place(id) = "`{id}` works in your own folder, so it has no branch to build on",
        "`{id}` 直接在你的文件夹中工作，没有可供继续的分支";
    job_discarded(id) = "the job `{id}` has been discarded", "作业 `{id}` 已被丢弃";

    // Agents.
    agent_changed(agent) = "the settings of `{agent}` have changed since you opened them",
        "`{agent}` 的设置在你打开之后已被更改";
    agent_gone(agent) = "`{agent}` has been removed or renamed since you opened it",
        "`{agent}` 在你打开之后已被移除或改名";
    too_many_agents(most) = "there can be {most} agents at most", "最多只能有 {most} 个智能体";
    memory() = "the memory", "记忆";
    memory_changed() = "the memory has changed since you opened it; open it again",
        "记忆在你打开之后已被更改；请重新打开";
    agent_name() = "the agent's name", "智能体的名称";
    instructions() = "the instructions", "指令";
    parallel_conversations(most) = "an agent works in 1 to {most} conversations at once",
        "一个智能体可以同时在 1 到 {most} 个对话中工作";
    model() = "the model", "模型";
    small_model() = "the small model", "小模型";
    reasoning_effort() = "the reasoning effort", "推理强度";
    bad_setting(what) = "{what} cannot start with `-` or hold a control character",
        "{what}不能以 `-` 开头，也不能含有控制字符";
    schema() = "the reply's schema", "回复的结构定义";
    no_property(field) = "the reply's schema has no property `{field}`", "回复的结构定义中没有属性 `{field}`";
    body_type(field, found) = "`{field}` is the reply's text, so its type is `string`, not `{found}`",
        "`{field}` 是回复的正文，其类型应为 `string`，而不是 `{found}`";
    invalid_schema(cause) = "the reply's schema is not valid: {cause}", "回复的结构定义无效：{cause}";
    agent(agent) = "agent `{agent}`", "智能体 `{agent}`";
    any_agent() = "agent", "任何智能体";
    coach_id(id) = "the lessons know their coach by the id `{id}`", "课程靠 ID `{id}` 来识别教练";
    last_agent() = "this is the last agent; add another first", "这是最后一个智能体；请先添加另一个";
    agent_exists(agent) = "there is already an agent `{agent}`", "已经有一个名为 `{agent}` 的智能体";
    former_name(agent, id) = "`{agent}` was called `{id}`, and may still have folders of that name",
        "`{agent}` 以前叫 `{id}`，可能还留有同名的文件夹";
    agent_busy(agent, title) = "`{agent}` is working in \"{title}\"; stop it, or wait",
        "`{agent}` 正在“{title}”中工作；请先停止它，或等它结束";

    // Tasks.
    too_many_tasks(most) = "a conversation holds {most} tasks at most", "一个对话最多有 {most} 个任务";
    note() = "the note", "备注";
    waits_for_later(id) = "task #{id} can wait only for tasks with a lower number",
        "任务 #{id} 只能等待编号更小的任务";
    owner_reviews() = "a task's owner cannot also be its reviewer", "任务的负责人不能同时是它的评审者";
    task(id) = "task #{id}", "任务 #{id}";
    task_title() = "the task's title", "任务标题";
    task_description() = "the task's description", "任务描述";
    too_many_criteria(most) = "a task has {most} acceptance criteria at most",
        "一个任务最多有 {most} 条验收标准";
    criterion() = "an acceptance criterion", "验收标准";
    not_a_member(agent, members) = "`{agent}` is not in this conversation, which has {members}",
        "`{agent}` 不在此对话中；对话中有 {members}";
    cannot_claim() = "an agent can claim only a ready task that is free or its own",
        "智能体只能认领已就绪、且无人负责或由自己负责的任务";
    cannot_release() = "only its owner can release a task, before review", "只有负责人能在评审之前放弃任务";
    cannot_assign() = "a task cannot be reassigned in review or once done",
        "评审中或已完成的任务不能重新分配";
    cannot_finish() = "only its owner can finish a task, once it is claimed or assigned",
        "任务被认领或分配之后，只有负责人能完成它";
    cannot_approve() = "a task can be approved only in review, and not by its owner",
        "任务只能在评审中通过，且不能由负责人自己通过";
    cannot_reject() = "only its reviewer can reject a task, in review", "只有评审者能在评审中退回任务";
    closed() = "it is closed already", "它已经关闭";
    task_is(task, state, facts) = "Task #{task} is {state} ({facts})",
        "任务 #{task} 的状态是“{state}”（{facts}）";
    clauses(first, second) = "{first}; {second}", "{first}；{second}";
    owner(agent) = "owner: {agent}", "负责人：{agent}";
    no_owner() = "owner: none", "负责人：无";
    reviewer(agent) = "reviewer: {agent}", "评审者：{agent}";
    after(tasks) = "after: {tasks}", "前置任务：{tasks}";
    pending() = "pending", "待办";
    blocked() = "blocked", "等待前置任务";
    assigned() = "assigned", "已分配";
    in_progress() = "in_progress", "进行中";
    in_review() = "review", "待评审";
    done() = "done", "已完成";
    failed() = "failed", "失败";
    cannot_reassign() = "it cannot be reassigned in review or once done", "它在评审中或已完成，不能重新分配";
    scope_fixed() = "its scope can no longer change", "它的范围已不能更改";
    needs_assignee() = "name an `assignee` to start it", "要开始它，请指定 `assignee`";
    cannot_close() = "it cannot be closed from there", "它在当前状态下不能关闭";
    task_changed(id) = "task #{id} has changed since you opened it", "任务 #{id} 在你打开之后已被更改";

    // Schedules.
    prompt() = "the prompt", "提示词";
    agent_there() = "agent in that conversation", "属于该对话的智能体";
    schedule_removed() = "this schedule has been removed since you opened it", "此日程在你打开之后已被移除";
    too_many_schedules(most) = "there can be {most} schedules at most; remove one",
        "最多只能有 {most} 个日程；请先移除一个";
    schedule_changed() = "this schedule has changed since you opened it", "此日程在你打开之后已被更改";
    time_passed() = "that time has passed", "那个时间已经过去";
    never_comes(expression) = "`{expression}` names a date that never comes",
        "`{expression}` 指定的日期永远不会到来";
    cron() = "the cron expression", "cron 表达式";
    bad_cron(expression, cause) = "`{expression}` is not a cron expression: {cause}",
        "`{expression}` 不是 cron 表达式：{cause}";
    five_fields() = "it needs five fields: minute, hour, day, month and weekday",
        "它需要五个字段：分、时、日、月和星期";
    time_zone() = "the time zone", "时区";
    unknown_zone(name) = "`{name}` is not a known time zone; use a name such as `Asia/Shanghai` or `UTC`",
        "`{name}` 不是已知的时区；请使用 `Asia/Shanghai` 或 `UTC` 这样的名称";

    // Computers and their folders.
    computer_name() = "the computer's name", "电脑的名称";
    computer_name_taken(name) = "another computer is called {name}", "另一台电脑已经叫 {name}";
    local_computer() =
        "this computer is part of `king-ai up`; for a server without it, run `king-ai server`, where the owner can revoke it",
        "这台电脑是 `king-ai up` 的一部分；如需不带它的服务器，请运行 `king-ai server`，所有者可以在那里撤销它";
    still_paired(computer) = "{computer} is still paired; revoke it first",
        "{computer} 仍处于配对状态；请先撤销它";
    token_revoked() = "this computer's token was revoked; pair it again",
        "这台电脑的令牌已被撤销；请重新配对";
    computer(id) = "computer `{id}`", "电脑 `{id}`";
    too_many_codes() = "too many pairing codes are unused; use one, or wait ten minutes",
        "未使用的配对码太多；请使用其中一个，或等待十分钟";
    wrong_code() = "the pairing code is wrong, used or expired; make a new one in the page",
        "配对码有误、已被使用或已过期；请在页面上重新生成";
    host_name() = "the host name", "主机名";
    too_many_attempts() = "too many wrong pairing codes; wait a minute", "配对码输错的次数太多；请等待一分钟";
    computer_revoked(computer) = "the computer {computer} was revoked; choose another",
        "电脑 {computer} 已被撤销；请选择另一台";
    several_computers(folder, computers) =
        "several computers of this name offer {folder}; choose one with --computer: {computers}",
        "有多台同名电脑提供 {folder}；请用 --computer 选择一台：{computers}";
    needs_repository() = "a worktree needs a folder that is a Git repository", "工作树要求文件夹是 Git 仓库";
    set_up_command() = "the set-up command", "准备命令";
    computer_among(name, known) = "computer `{name}`; there are {known}", "电脑 `{name}`；现有的是 {known}";
    foreign_machine(computers) =
        "this machine is not one of the team's computers; pair it in the page, name a conversation, or choose a computer with --computer: {computers}",
        "本机不是团队的电脑；请在页面上配对它、指定一个对话，或用 --computer 选择一台电脑：{computers}";
    not_offered(computer, folder, offered) =
        "the computer {computer} does not offer {folder}, only {offered}; add it to KING_AI_WORKSPACES and restart king-ai there",
        "电脑 {computer} 没有提供 {folder}，只提供了 {offered}；请把它加入 KING_AI_WORKSPACES，并在那台电脑上重启 king-ai";

    // People.
    token_taken() = "the login token for the owner is someone else's", "所有者的登录令牌已属于别人";
    has_login(name) = "{name} has a login already; renew it for a new link",
        "{name} 已经可以登录；如需新链接，请为其续发";
    too_many_people(most) = "a tenant has at most {most} people", "一个租户最多有 {most} 人";
    owner_stays() = "the owner's login cannot be revoked, only renewed", "所有者的登录不能撤销，只能续发";
    person(name, tenant) = "person `{name}` in the tenant `{tenant}`", "租户 `{tenant}` 中名为 `{name}` 的人";
    weak_token(what, least) = "{what} is at least {least} letters, digits, `-`, `_` or `.`",
        "{what}至少要有 {least} 个字符，且只能含字母、数字、`-`、`_` 或 `.`";
    person_name() = "the person's name", "姓名";
    invisible_character() = "the person's name has a character that cannot be seen", "姓名中含有不可见的字符";
    reserved_name() = "`system` is the name of the server's own notices",
        "`system` 是服务器自身通知所用的名称";
    metrics_token() = "the metrics token", "指标令牌";
    login_token() = "a login token", "登录令牌";
    login_revoked() = "this login was revoked; ask the owner for a new link",
        "此登录已被撤销；请向所有者索取新链接";
    renew_owner() = "the owner's login is renewed with `king-ai people renew`",
        "所有者的登录要用 `king-ai people renew` 续发";
    owner_only() = "only the owner manages people", "只有所有者能管理成员";

    // `king-ai host`, and the decisions that it asks for.
    role_denied(role, permission) =
        "the role {role} does not have the permission {permission}; ask a teammate who has it, or the user. To give up a task of your own, use `king-ai task release N --note WHY`",
        "角色 {role} 没有权限 {permission}；请找有此权限的队友或用户。要放弃自己的任务，请用 `king-ai task release N --note WHY`";
    needs_person(card) =
        "a person must agree to this first, on the card {card}; their answer wakes you, and the same command then passes once",
        "这需要有人先在卡片 {card} 上同意；答复会唤醒你，之后同一条命令可以通过一次";
    person_refused(card) = "a person has refused this, on the card {card}",
        "有人已在卡片 {card} 上拒绝了此事";
    input() = "the input", "输入";
    too_many_notes(most) = "a decision takes {most} notes at most", "一项决策最多有 {most} 条备注";
    card_here(card) = "card `{card}` in this conversation", "此对话中的卡片 `{card}`";
    decision_expired() = "this card has expired; the command must be run again",
        "这张卡片已过期；需要重新运行该命令";
    detail() = "the detail", "详情";
    too_many_decisions(most) = "{most} decisions already wait for a person", "已有 {most} 项决策在等人答复";
    goal() = "the goal", "目标";
    none_online() = "no computer is online here; run `king-ai up`, or `king-ai agent computer`",
        "这里没有在线的电脑；请运行 `king-ai up` 或 `king-ai agent computer`";
    run_started(id) = "the run request {id} has already been started", "运行请求 {id} 已经开始";
    too_many_watched(most) = "{most} runs at most can be watched at once", "最多只能同时关注 {most} 个运行";
    run_team(most) = "a run has {most} agents at most", "一个运行最多有 {most} 个智能体";
    disabled(agent) = "{agent} is disabled; change that in the page's list of agents",
        "{agent} 已停用；请在页面的智能体列表中更改";
    disabled_or_elsewhere(agent, engine) =
        "{agent} is disabled or does not run on {engine}; change that in the page's list of agents",
        "{agent} 已停用，或不在 {engine} 上运行；请在页面的智能体列表中更改";
    handoff_needs_assignee() = "a handoff needs an `assignee`", "交接需要指定 `assignee`";
    decision_takes_note() = "a decision takes only a `note`", "决策只接受 `note`";
    decision_fields() = "a decision has only a `title` and a `detail`", "决策只有 `title` 和 `detail`";
    depends_on_tasks() = "a task can depend only on tasks", "任务只能依赖任务";
    member(name, members) = "`{name}` in this conversation, which has {members}",
        "此对话中的 `{name}`；对话中有 {members}";

    // Names and links.
    bad_id(most) = "an id is 1 to {most} letters, digits, `-` or `_`, and starts with a letter or digit",
        "ID 由 1 到 {most} 个字母、数字、`-` 或 `_` 组成，且以字母或数字开头";
    link_without_code() = "the pairing link has no code", "配对链接中没有配对码";
    wrong_tenant(cause) = "the pairing link's tenant is wrong: {cause}", "配对链接中的租户有误：{cause}";
    name() = "the name", "名称";
}
