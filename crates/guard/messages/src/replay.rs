//! The lines of `clawsentry replay`.

messages! { replay:
    offer() = "To see what the guard would have stopped in your past sessions, run `clawsentry replay`. It changes nothing.",
        "想知道守卫在你过去的会话中会拦下什么，请运行 `clawsentry replay`。它不会改动任何东西。";
    none_found() = "No coding CLI has left transcripts in its usual folder. To read some from elsewhere, give their path.",
        "各编程 CLI 的常用文件夹中都没有会话记录。要读取别处的记录，请给出路径。";
    none_at(path) = "{path} holds no transcript of a supported coding CLI. Without a path, each CLI's own are read.",
        "{path} 中没有受支持的编程 CLI 的会话记录。不给路径时，会读取各 CLI 自己的记录。";
    none_so_recent() = "No transcript is that recent.", "这段时间内没有会话记录。";
    cannot_read(path, cause) = "cannot read {path}: {cause}", "无法读取 {path}：{cause}";
    progress(bar, done, total) = "Reading {bar} {done}/{total} MB", "正在读取 {bar} {done}/{total} MB";

    stops(count) = "Would have been stopped ({count}):", "本会被拦下的（{count}）：";
    possible_stops(count) =
        "Would have been stopped if the work was unsaved then; today there is none to lose ({count}):",
        "如果当时有未保存的工作，本会被拦下的；如今已无可丢失（{count}）：";
    secrets(count) = "Secrets that reached a model; replace those that still work ({count}):",
        "已发送给模型的机密；仍然有效的请更换（{count}）：";
    changes(count) = "Verdicts that this policy would change ({count}):", "此策略会改变的结论（{count}）：";
    no_changes() = "This policy would change no verdict.", "此策略不会改变任何结论。";
    more(count) = "  {count} more; --all and --json list them.", "  另有 {count} 条；可用 --all 或 --json 列出。";
    beyond_limit(count) = "  {count} more; choose fewer with --since or a path.", "  另有 {count} 条；请用 --since 或路径缩小范围。";
    prompt() = "(a prompt)", "（提示词）";
    on_todays_disk() = "This depends on today's disk, which may differ from how it was.", "此结论取决于今天的磁盘状态，可能与当时不同。";
    if_unsaved() = "This holds only if the work was unsaved then.", "仅当那时的工作尚未保存时，此结论才成立。";
    secret(kind, masked, times) = "{kind} {masked} (times seen: {times})", "{kind} {masked}（出现 {times} 次）";
    secret_on_todays_disk() = "This is known from the project's secret files as they are today.",
        "这是根据项目的机密文件今天的内容认出的。";

    read(sessions, calls, prompts) = "Sessions: {sessions}. Calls: {calls}. Prompts: {prompts}.",
        "会话：{sessions}。调用：{calls}。提示词：{prompts}。";
    never_interrupted() = "The guard would not have interrupted you.", "守卫不会打断你。";
    no_certain_interruption() = "The guard would have interrupted you only over unsaved work.", "守卫只会因未保存的工作而打断你。";
    interruptions(stops, rate, interrupted, sessions) =
        "Interruptions: {stops}, or one for every {rate} calls and prompts, in {interrupted} of {sessions} sessions.",
        "打断：{stops} 次，即每 {rate} 次调用和提示词一次，涉及 {sessions} 个会话中的 {interrupted} 个。";
    no_secrets() = "No secret was found in what the models were sent.", "发送给模型的内容中没有发现机密。";
    skipped_rows(count) = "Rows skipped as unreadable: {count}.", "因无法读取而跳过的行：{count}。";
    skipped_files(count) = "Files that could not be read to the end ({count}):", "未能读完的文件（{count}）：";
    nothing_ran() = "Nothing was run or stored.", "没有运行或保存任何东西。";
}
