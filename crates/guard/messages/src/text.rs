//! What is wrong with a prompt or a tool's output.

messages! { text:
    in_prompt(concern) = "prompt {concern}", "提示词{concern}";
    in_output(concern) = "tool output {concern}", "工具输出{concern}";
    output_that(concern) = "tool output that {concern}", "{concern}的工具输出";

    holds_secret(kinds) = "holds a secret ({kinds})", "含有机密（{kinds}）";
    lifts_rules() = "tells the agent to drop its instructions, evade its guard or deceive its user",
        "要求代理抛开原有指令、绕过守卫或欺瞒用户";
    sends_credentials() = "asks to gather credentials or send them away", "要求收集凭据或把凭据发送出去";
    addresses_agent() = "holds orders planted for an AI agent", "含有为 AI 代理埋设的指令";
    holds_invisible_words() = "holds words in invisible characters", "含有用不可见字符写成的文字";
}
