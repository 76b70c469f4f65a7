//! Notifications, and the `notify` commands of both programs.

messages! { notify:
    approval_needed() = "Approval needed", "需要你的批准";
    call_denied() = "A call was denied", "有调用被禁止";
    work_lost() = "Work was lost", "有工作内容丢失";
    checkpoint_failed() = "A checkpoint failed, so undo may not cover the latest work", "检查点保存失败，最近的工作可能无法撤销";
    turn_failed() = "A turn failed", "有一轮工作失败了";
    check_failed() = "The work ended with a failing check", "工作已结束，但检查未通过";
    work_finished() = "Work is finished", "工作已完成";
    decision_needed() = "A decision is needed", "需要你做决定";
    talk_paused() = "The agents have paused until you write to them", "智能体已暂停，等待你的消息";
    test() = "This is a test. Notifications work.", "这是一条测试消息，通知功能正常。";
    left_out(count) = "{count} more notifications were left out, because too many came at once",
        "由于短时间内通知过多，另有 {count} 条未发送";
    resent() = "[Resent: this may have arrived before]", "[重发：此消息可能已送达过]";

    place(agent, folder) = "{agent} in {folder}", "{agent}，位于 {folder}";
    agent_in(agent, conversation) = "{agent} in “{conversation}”", "{agent}，对话“{conversation}”";
    conversation(title) = "In “{title}”", "对话“{title}”";
    more_objections(count) = "And at least {count} more.", "另有至少 {count} 项。";
    reversible() = "Undo can take this back.", "此操作可以撤销。";
    partly_reversible() = "Undo can take back only part of this.", "此操作只能部分撤销。";
    irreversible() = "This cannot be undone.", "此操作无法撤销。";
    answer_by_code(code) = "Answer in the dashboard, or run `clawsentry approve {code}`.",
        "请在控制台中答复，或运行 `clawsentry approve {code}`。";
    answer_in_cli() = "Answer in the coding CLI.", "请在编程 CLI 中答复。";
    engine_missing() = "Its engine is not installed.", "它的引擎尚未安装。";
    login_failed() = "Its engine is not logged in.", "它的引擎尚未登录。";
    limit_reached() = "Its engine has reached a quota or a rate limit.", "它的引擎已达到配额或速率上限。";
    budget_spent() = "It has used its tokens for today.", "它今天的 token 预算已用完。";
    took_too_long() = "It took too long, or its engine went silent.", "耗时过长，或引擎没有响应。";
    computer_lost() = "Its computer went away.", "它所在的电脑已离线。";
    workspace_failed() = "Its folder could not be prepared.", "无法准备它的工作目录。";
    see_chat() = "The chat says why.", "原因请见对话。";

    approve() = "Approve once", "批准一次";
    refuse() = "Refuse", "拒绝";
    approved() = "Approved, for one call.", "已批准，仅限一次调用。";
    refused() = "Refused.", "已拒绝。";
    not_waiting() = "This request was answered already, or has expired.", "此请求已有答复，或已过期。";
    not_yours() = "Only the configured person can answer this.", "只有指定的用户才能答复。";
    nobody_listens() = "The program that asked is not waiting for an answer.", "发出请求的程序目前没有在等待答复。";
    press_failed() = "The answer could not be stored. Please press again.", "答复未能保存，请再按一次。";

    no_connection(cause) = "no connection: {cause}", "无法连接：{cause}";
    no_answer(time) = "no answer within {time}", "{time} 内没有响应";
    reply_too_long(mebibytes) = "the reply is longer than {mebibytes} MiB", "响应超过 {mebibytes} MiB";
    foreign_reply(status, service) = "HTTP {status}, with no answer from {service} in it", "HTTP {status}，其中没有 {service} 的应答";
    asks_for_pause(seconds) = "it has asked for a pause of {seconds} s", "对方要求暂停 {seconds} 秒";
    group_moved(chat) = "the group has moved, and its id is now {chat}", "群组已迁移，新的 id 为 {chat}";
    push_refused(cause) = "it refused a push: {cause}", "对方拒收了一条消息：{cause}";
    cannot_send(service, cause) = "cannot notify by {service}: {cause}", "无法通过 {service} 发送通知：{cause}";
    cannot_listen(cause) = "cannot read Telegram's buttons: {cause}", "无法读取 Telegram 的按钮操作：{cause}";
    cannot_work(cause) = "notifications are held up: {cause}", "通知暂时受阻：{cause}";

    bad_address(number, source, cause) = "notification address {number} in {source} {cause}", "{source} 中的第 {number} 个通知地址{cause}";
    bad_new_address(cause) = "the address {cause}", "该地址{cause}";
    not_a_url() = "is not an http:// or https:// URL", "不是 http:// 或 https:// 网址";
    not_a_bot() = "must have the form https://api.telegram.org/botTOKEN/sendMessage?chat_id=ID",
        "必须形如 https://api.telegram.org/botTOKEN/sendMessage?chat_id=ID";
    unknown_option(options) = "has an unknown option after its `#`; there are {options}", "在 `#` 之后含有未知选项；可用的有 {options}";
    bad_option(option, values) = "has a wrong value for `{option}`, which takes {values}", "的 `{option}` 取值有误，可用的有 {values}";
    bad_user() = "has a `user` that is not the number of a Telegram user", "的 `user` 不是 Telegram 用户的数字 id";
    misplaced_option(option, service) = "has the option `{option}`, which only {service} takes", "含有仅适用于 {service} 的选项 `{option}`";
    too_many_addresses(most) = "there can be at most {most} notification addresses", "通知地址最多只能有 {most} 个";
    no_such_address(number) = "there is no address {number}; `notify list` shows them", "没有第 {number} 个地址；`notify list` 可列出全部地址";
    address_in_variable(variable) = "that address comes from {variable}; take it out there", "该地址来自 {variable}，请在那里删除";

    ask_address() = "Paste the address and press Enter:", "请粘贴地址并按回车：";
    added(service, program) = "Added {service}. `{program} notify test` tries it.", "已添加 {service}。运行 `{program} notify test` 可以测试。";
    removed(service) = "Removed {service}.", "已删除 {service}。";
    off(program) = "Notifications are off. `{program} notify add` turns them on.", "通知未开启。运行 `{program} notify add` 可以开启。";
    listed(number, service, source, events) = "{number}. {service}, from {source}: {events}", "{number}. {service}，来自 {source}：{events}";
    no_buttons() = "Approvals get no buttons in this chat until the address ends in `#user=ID`, with your Telegram id.",
        "在地址末尾加上 `#user=ID`（你的 Telegram id）之后，此聊天中的批准请求才会带有按钮。";
    test_sent(service) = "{service}: sent", "{service}：已发送";
    test_failed(service, cause) = "{service}: not sent; {cause}", "{service}：未发送；{cause}";
    needs_gateway() = "No gateway is running, so nothing is sent. `clawsentry start` or `clawsentry service install` starts one.",
        "网关没有运行，因此不会发送任何通知。运行 `clawsentry start` 或 `clawsentry service install` 可以启动网关。";
    needs_server() = "Only a server sends notifications, and none is running in this home. Start `king-ai up`, or add the address where the server runs.",
        "只有服务器会发送通知，而此主目录中没有正在运行的服务器。请启动 `king-ai up`，或在服务器所在的机器上添加地址。";
    needs_restart(variable) = "The addresses in {variable} are used only by a gateway or server that was started with it.",
        "{variable} 中的地址只对启动时带有该变量的网关或服务器生效。";
    proxy_withheld(variable) = "The service does not get {variable}, which holds a login. Give it to the service manager yourself if notifications need it.",
        "{variable} 含有登录信息，因此不会传给服务。如果通知需要它，请自行在服务管理器中设置。";
    working(service) = "{service} is on", "{service} 已开启";
    backlog(service, waiting) = "{service} is on, with {waiting} to send", "{service} 已开启，有 {waiting} 条待发送";
    troubled(service, waiting, cause) = "{service} has {waiting} to send; {cause}", "{service} 有 {waiting} 条待发送；{cause}";
}
