//! The lines of `clawsentry explain`.

messages! { explain:
    not_a_directory(path) = "{path} is not a directory", "{path} 不是目录";
    verdict(verdict) = "Verdict:   {verdict}", "判定：      {verdict}";
    verdict_with_risk(verdict, risk) = "Verdict:   {verdict} ({risk})", "判定：      {verdict}（{risk}）";
    rule(rule) = "Rule:      {rule}", "规则：      {rule}";
    safer_way(advice) = "Safer way: {advice}", "稳妥做法：  {advice}";
    rewritten(command, rule, reason) = "Rewritten: `{command}` [{rule}] {reason}", "改写为：    `{command}` [{rule}] {reason}";
    effects() = "Effects:", "影响：";
    no_effects() = "Effects:   none that the guard tracks", "影响：      没有守卫所跟踪的影响";
    loss(path, reason) = "           {path}, which {reason}", "           {path}（{reason}）";
    not_used(problem) = "Not used:  {problem}", "未采用：    {problem}";
    cannot_use(path) = "cannot use {path}", "无法使用 {path}";
    unreadable_input() = "cannot read standard input", "无法读取标准输入";
    not_enforced() = "verdicts are not being enforced; see `clawsentry status`",
        "判定目前不会被执行；详见 `clawsentry status`";
}
