//! What git does to stashes, branches, history and remotes.

messages! { git:
    discards_nothing() = "discards nothing that is unsaved", "不会丢弃任何未保存的内容";
    discards_everything() = "discards whatever is uncommitted", "丢弃所有未提交的内容";
    discards_everything_in(place) = "discards whatever is uncommitted in {place}", "丢弃 {place} 中所有未提交的内容";
    discards_unanswered() = "may discard unsaved work, as git gave no answer", "可能丢弃未保存的工作，因为 git 没有应答";
    discards_popped() = "discards the edits that were just taken out of the stash", "丢弃刚从储藏中取出的修改";

    removes_unknown_worktree() = "removes a work tree that is only known once it runs, with all that is in it",
        "删除一个要到运行时才能确定的工作树及其全部内容";

    drops_stash(name) = "drops {name}, and the work that is kept in it", "丢弃 {name} 及其中保存的工作";
    drops_latest_stash() = "drops the latest stash, and the work that is kept in it", "丢弃最新的储藏及其中保存的工作";
    drops_every_stash() = "drops every stash, and the work that is kept in it", "丢弃所有储藏及其中保存的工作";
    drops_unseen_stash() = "drops stashed work", "丢弃已储藏的工作";

    takes_from_branch(branch, commits) = "takes from the branch {branch} {commits}", "从分支 {branch} 上去掉{commits}";
    leaves_behind(commits) = "leaves behind {commits}", "抛下{commits}";
    one_commit() = "1 commit that is nowhere else", " 1 个别处没有的提交";
    commits(count) = "{count} commits that are nowhere else", " {count} 个别处没有的提交";
    uncounted_commits() = "commits that may be nowhere else", "别处可能没有的提交";
    forces_unknown_branch() = "forces out a branch whose commits cannot be checked", "强制去掉一个无法检查其提交的分支";

    rewrites_history() = "rewrites every commit", "改写所有提交";
    obliterates() = "erases files and all their history from the server", "从服务器上抹除文件及其全部历史";
    deletes_reflog() = "deletes the records from which lost commits are brought back", "删除用于找回丢失提交的记录";
    prunes() = "deletes lost commits and dropped stashes for good", "永久删除丢失的提交和已丢弃的储藏";

    pushes(remote) = "pushes to {remote}", "推送到 {remote}";
    skips_hooks() = "skips the repository's hooks", "跳过仓库的钩子";
    mirrors(remote) = "overwrites or deletes any branch or tag on {remote}", "覆盖或删除 {remote} 上的任意分支或标签";
    deletes_remote_branch(branch, remote) = "deletes {branch} on {remote}", "删除 {remote} 上的 {branch}";
    overwrites_remote_branch(branch, remote) = "overwrites the history of {branch} on {remote}",
        "覆盖 {remote} 上 {branch} 的历史";
    sets(key) = "sets {key}, which git obeys from now on", "设置 {key}，git 今后都会遵从它";
}
