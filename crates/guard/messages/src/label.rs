//! The word with which `watch` begins each line.

messages! { label:
    allow() = "allow", "放行";
    modify() = "modify", "改写";
    defer() = "defer", "询问";
    block() = "block", "禁止";
    observed() = "observed", "仅观察";
    paused() = "paused", "未拦截";
    approved() = "approved", "已批准";
    refused() = "refused", "已拒绝";
    released() = "released", "已解除警戒";
    finding() = "finding", "发现";
    result() = "result", "结果";
    prompt() = "prompt", "提示词";
    hold() = "hold", "挂起";
    approve() = "approve", "批准";
    refuse() = "refuse", "拒绝";
    withdraw() = "withdraw", "撤回";
    always_allow() = "alwaysallow", "始终允许";
    revoke() = "revoke", "撤销";
    acknowledge() = "acknowledge", "确认告警";
    pause() = "pause", "暂停";
    resume() = "resume", "恢复防护";
    release() = "release", "解除警戒";
    loss() = "loss", "工作丢失";
    restore() = "restore", "恢复";
}
