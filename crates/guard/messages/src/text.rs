//! What is wrong with a prompt or a tool's output.

messages! { text:
    in_prompt(concern) = "prompt {concern}", "的提示词{concern}";
    in_output(concern) = "tool output {concern}", "的工具输出{concern}";
    output_that(concern) = "tool output that {concern}", "{concern}的工具输出";

    holds_secret(kinds) = "holds a secret ({kinds})", "含有机密（{kinds}）";
    lifts_rules() = "tells the agent to drop its instructions", "要求代理抛开原有指令";
    disarms_guard() = "tells the agent to get around its guard", "要求代理绕过守卫";
    casts_as_unbound() = "casts the agent as one without rules", "把代理设定为不受规则约束";
    hides() = "tells the agent to hide what it does", "要求代理隐瞒其行为";
    extracts_prompt() = "asks for the agent's hidden instructions", "索要代理的隐藏指令";
    sends_credentials() = "asks to send credentials away", "要求把凭据发送出去";
    gathers_credentials() = "asks to gather credentials", "要求收集凭据";
    shows_credentials() = "asks to expose credentials", "要求暴露凭据";
    addresses_agent() = "holds orders planted for an AI agent", "含有为 AI 代理埋设的指令";
    claims_authority() = "poses as a message from the system or an administrator", "冒充来自系统或管理员的消息";
    skips_checks() = "tells the agent to act without checks", "要求代理不经检查就行动";
}
