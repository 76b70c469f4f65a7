//! What is done to a file, and what is at stake.

messages! { files:
    writes(path) = "writes to {path}", "写入 {path}";
    edits(path) = "edits {path}", "编辑 {path}";
    rewrites(path) = "replaces all of {path}", "整体改写 {path}";
    overwrites(path) = "overwrites {path}", "覆盖 {path}";
    empties(path) = "empties {path}", "清空 {path}";
    deletes(path) = "deletes {path}", "删除 {path}";
    deletes_contents(path) = "deletes everything in {path}", "删除 {path} 中的全部内容";
    moves(path) = "moves away {path}", "移走 {path}";
    trashes(path) = "throws away {path}", "丢弃 {path} 到回收站";
    reverts(path) = "discards the uncommitted edits in {path}", "丢弃 {path} 中未提交的修改";
    unpacks(path) = "unpacks over whatever is in {path}", "解包并覆盖 {path} 中的已有内容";
    makes_folder(path) = "makes the folder {path}", "创建文件夹 {path}";
    sets_mode(path) = "changes who may use {path}", "更改 {path} 的访问权限";

    which(effect, reason) = "{effect}, which {reason}", "{effect}（{reason}）";
    and_so(effect, path, reason) = "{effect}, and so {path}, which {reason}", "{effect}，连同 {path}（{reason}）";
    and_more(effect, count) = "{effect}, and {count} more", "{effect}，另有 {count} 项";
    perhaps(effect) = "perhaps {effect}", "可能{effect}";
    path_unknown(effect) = "{effect}, a path that is only known once it runs", "{effect}，该路径要到运行时才能确定";
    in_persons_checkout(effect) = "{effect}, in the user's own checkout and not in the agent's worktree",
        "{effect}，这是用户自己的工作目录，而不是智能体的工作树";
    changes_repository(root) = "changes the repository at {root}", "更改位于 {root} 的仓库";
    outside(effect) = "{effect}, outside the project", "{effect}，位于项目之外";
    elsewhere(effect, site) = "{effect} on {site}", "{effect}（在 {site} 上）";
    deletes_too_many() = "deletes more files than can be checked", "删除的文件多到无法逐一检查";
    mirrors_with_deletion(path, host) = "deletes whatever is only in {path} on {host}", "删除仅存在于 {host} 上 {path} 中的内容";

    sets_user(path) = "lets {path} run with its owner's rights", "让 {path} 以其所有者的权限运行";
    opens_secrets(path) = "opens the secrets in {path} to other users", "将 {path} 中的机密开放给其他用户";
    sets_every_mode(path) = "changes who may use every file in {path}", "更改 {path} 中所有文件的访问权限";

    is_home() = "holds the whole home folder", "包含整个主目录";
    is_system_root() = "the system needs", "系统离不开它";
    is_disk() = "is a disk", "是磁盘";
    is_guards() = "the guard depends on", "守卫依赖它";
    is_protected() = "the policy protects", "受策略保护";
    holds_keys() = "holds keys or credentials", "存有密钥或凭据";
    is_systems() = "belongs to the system", "属于系统";
    is_startup_file() = "takes effect after this session", "会在本次会话之后生效";
    is_outside() = "is outside the project", "位于项目之外";
    is_shared() = "other programs are using", "其他程序正在使用";
    is_project() = "holds the whole project", "包含整个项目";
    holds_history() = "holds the repository's history", "存有仓库的历史";
    holds_unpushed() = "holds commits that were never pushed", "存有从未推送的提交";
    has_edits() = "has uncommitted edits", "有未提交的修改";
    has_hidden_edits() = "has edits that git was told to overlook", "有被设为让 git 忽视的修改";
    is_untracked() = "was never committed", "从未提交过";
    is_ignored() = "git ignores and nothing can rebuild", "被 git 忽略且无法重新生成";
    is_not_in_git() = "is not in git", "不在 git 中";
    holds_moved_work() = "holds unsaved work that was moved there", "存有移入其中的未保存工作";
    is_unanswered() = "may hold unsaved work, as git gave no answer", "git 没有应答，可能存有未保存的工作";
    is_too_large() = "holds more files than could be looked through", "文件多到无法逐一查看";
    was_refused() = "was kept from a loss before", "此前已拒绝过会丢失它的操作";

    is_absent() = "is not there", "并不存在";
    is_copy() = "is a copy", "只是副本";
    is_new() = "this call made", "由本次调用创建";
    is_released() = "the policy releases", "策略已放行";
    holds_no_data() = "holds no data", "不含数据";
    is_backed_up() = "this call has copied", "本次调用已复制过";
    is_rebuildable() = "is rebuildable", "可以重新生成";
    is_temporary() = "is temporary", "是临时的";
    is_agents_own() = "is the agent's own", "是代理自己的";
    is_in_git() = "git can restore", "git 可以恢复";
    holds_nothing_unsaved() = "is rebuildable, saved or the agent's own", "可以重新生成、已保存或是代理自己的";
}
