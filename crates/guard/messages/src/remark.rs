//! Why a call was stopped or changed, where that is not for something that it would do.

messages! { remark:
    rewritten(rule, reason) = "Your rule [{rule}] replaces this command. {reason}", "你的规则 [{rule}] 替换了这条命令。{reason}";
    unjudged(fault) = "This call could not be judged: {fault}.", "无法判断此调用：{fault}。";
    session_holds_secret() = "An earlier message in this session held a secret, which this CLI would send along with this one.",
        "此会话中较早的一条消息含有机密，这个 CLI 会把它随本条消息一起发送。";
    reminded(first, count) = "The agent was told to report what the guard found ({count} in all, the first: {first}).",
        "已提醒智能体向你说明守卫的发现（共 {count} 项，第一项：{first}）。";
}
