//! Queueing the team's jobs.

messages! { jobs:
    queued_one(workplace) = "The job is queued, and will run in {workplace}. `king-ai status` shows how it stands.",
        "作业已排队，将在 {workplace}中运行。用 `king-ai status` 可查看进展。";
    queued(count, workplace) = "{count} jobs are queued, and each will run in {workplace}. `king-ai status` shows how they stand.",
        "{count} 个作业已排队，将各自在 {workplace}中运行。用 `king-ai status` 可查看进展。";
    waiting(cause) = "Nothing starts yet: {cause}.", "暂时不会开始：{cause}。";
    masked(job, kinds) = "a secret ({kinds}) was taken out of job {job}; put it in an ignored file, and name that instead",
        "作业 {job} 中的机密（{kinds}）已被移除；请把它放进被忽略的文件，再写明该文件";
    no_text() = "say what the job is, or give a list with --file", "请写明作业内容，或用 --file 给出列表";
    without_edits(files) = "Jobs start from your last commit, without your uncommitted edits in {files}.",
        "作业从你的最新提交开始，不包含你在 {files} 中尚未提交的修改。";

    // A list of jobs.
    only_a_file(file) = "{file} is a file; say what to do with it, or queue its lines with `--file {file}`",
        "{file} 是一个文件；请写明要对它做什么，或用 `--file {file}` 把其中各行排入队列";
    unreadable_list(file, cause) = "cannot read {file}: {cause}", "无法读取 {file}：{cause}";
    list_too_large(file, most) = "{file} is larger than {most} MiB", "{file} 超过了 {most} MiB";
    empty_list(file) = "{file} lists no job", "{file} 中没有作业";

    // Where a job starts.
    unknown_base(base) = "the base `{base}` is no commit, branch or pull request of this repository",
        "起点 `{base}` 不是此仓库的提交、分支或拉取请求";
    no_remote(base) = "none of this repository's remotes has the pull request {base}",
        "此仓库的远程仓库中都没有拉取请求 {base}";
    fetch_failed(base, cause) = "cannot fetch {base}: {cause}", "无法获取 {base}：{cause}";
    as_last_fetched(base, cause) = "the work starts from {base} as it was last fetched, since fetching failed: {cause}",
        "获取失败，因此工作将从上次获取到的 {base} 开始：{cause}";
}
