//! Checkpoints, and taking calls back.

messages! { undo:
    // Why something was not saved.
    too_large() = "it is over the size limit for one file", "它超过了单个文件的大小上限";
    over_limit() = "it does not fit in one checkpoint", "一个检查点容纳不下它";
    disk_full() = "the disk is nearly full", "磁盘快满了";
    out_of_time() = "the checkpoint ran out of time", "保存检查点超时";
    unreadable() = "it cannot be read", "无法读取它";
    special() = "it is a pipe, a socket or a device", "它是管道、套接字或设备";
    not_saved(path, reason) = "{path} is not saved, because {reason}", "{path} 未保存，因为{reason}";

    // Why a checkpoint or a restore failed.
    system_error(error) = "{error}", "系统错误：{error}";
    too_broad(folder) = "{folder} holds the whole home folder, so only files that a call names are saved",
        "{folder} 包含整个主目录，因此只保存调用中指明的文件";
    busy() = "another checkpoint of this project is taking too long", "此项目的另一个检查点耗时过长";
    damaged() = "the checkpoint is damaged or has been pruned", "检查点已损坏或已被清理";

    checkpoint_failed(cause) = "a checkpoint failed: {cause}", "检查点失败：{cause}";

    // What a call does, or has done.
    loses_for_good(path, cause) = "loses {path} for good: it cannot be saved first, because {cause}",
        "将永久丢失 {path}：无法先保存它，因为{cause}";
    destroyed(count, paths) = "deleted or emptied unsaved work ({count}): {paths}",
        "删除或清空了未保存的工作（{count} 项）：{paths}";
    way_back(id) = "`clawsentry undo {id}` brings it back.", "运行 `clawsentry undo {id}` 可以恢复。";
    partial_way_back(id, unsaved) = "`clawsentry undo {id}` brings back all but {unsaved}, which could not be saved.",
        "运行 `clawsentry undo {id}` 可以恢复，但其中 {unsaved} 项未能保存。";

    // What a restore acts on.
    folder(path) = "{path}/", "{path}/（文件夹）";
    staged(path) = "the staged version of {path}", "{path} 的暂存版本";
    stash() = "the stash", "贮藏（stash）";
    branch(name) = "the branch {name}", "分支 {name}";
    tag(name) = "the tag {name}", "标签 {name}";
    pointing_at(name, target) = "{name}, at {target}", "{name}，指向 {target}";
    in_repository(subject, top) = "{subject}, in {top}", "{subject}（位于 {top}）";

    // Why a restore leaves something alone.
    changed_since() = "it has changed again since", "它此后又被改动过";
    newer_commit() = "another commit has been made or checked out since", "此后有了新的提交，或检出了另一个提交";
    moved_in() = "it is older than the call, which may have moved its only copy here",
        "它早于此调用就已存在，可能是被移到这里的唯一副本";
    maybe_yours() = "no result of the call came, so this change may be your own", "未收到此调用的结果，因此这可能是你自己的改动";
    database_changed() = "another file of this database cannot be restored", "此数据库的另一个文件无法恢复";
    was_not_saved(reason) = "it was not saved, because {reason}", "它未被保存，因为{reason}";
    irreplaceable(reason) = "what is there now cannot be saved first, because {reason}",
        "无法先保存它现在的内容，因为{reason}";
    blocked() = "a file or a link stands where its folder was", "它原来的文件夹现在是文件或链接";
    failed(cause) = "writing it failed: {cause}", "写入失败：{cause}";

    // The command: listing.
    created(path) = "created {path}", "新建 {path}";
    modified(path) = "changed {path}", "修改 {path}";
    emptied(path) = "emptied {path}", "清空 {path}";
    deleted(path) = "deleted {path}", "删除 {path}";
    without_copy(change) = "{change}, which was not saved", "{change}（未保存）";
    changed_git() = "changed git's refs, index or settings", "改动了 git 的引用、索引或设置";
    and_more(count) = "and {count} more", "另有 {count} 项";
    mark_lost() = "lost work", "丢失了工作";
    mark_undone() = "undone", "已撤销";
    mark_open() = "no result yet", "尚无结果";
    usage(used, most, days) = "checkpoints take {used} of at most {most}, and are kept for {days} days",
        "检查点占用 {used}，上限 {most}，保留 {days} 天";
    turned_off(used) = "turned off by your policy; earlier checkpoints take {used}",
        "已被你的策略关闭；之前的检查点占用 {used}";
    failed_at(time, cause) = "a checkpoint failed at {time}: {cause}", "{time} 的检查点失败：{cause}";

    // The command: restoring.
    taking_back(project) = "Taking back, in {project}:", "撤销 {project} 中的：";
    open_warning() = "No result of this call has come, so the list may include later changes, and your own.",
        "尚未收到此调用的结果，因此列表可能包含之后的改动，包括你自己的改动。";
    to_restore() = "Restore:", "恢复：";
    to_remove() = "Remove:", "移除：";
    forced() = "Of these, only because of --force:", "其中仅因 --force 才会处理的：";
    left_alone() = "Leave alone:", "保持不动：";
    not_restored() = "Not restored after all:", "最终未能恢复：";
    because(subject, obstacle) = "{subject}: {obstacle}", "{subject}：{obstacle}";
    binary() = "Binary files differ.", "二进制文件不同。";
    omitted() = "This file is too large to show, or was not saved.", "此文件过大无法显示，或未被保存。";
    already_back() = "There is nothing to restore: all is as it was before.", "无需恢复：一切都和之前一样。";
    ask_restore() = "Go ahead?", "继续吗？";
    no_answer() = "Nobody answered. Add --yes to go ahead without the question.", "没有收到回答。加上 --yes 可跳过询问。";
    nothing_restored() = "nothing was restored", "没有恢复任何内容";
    restored(count, total, id) = "Done: {count} of {total}. `clawsentry undo {id}` takes this restore back.",
        "完成：{total} 项中的 {count} 项。运行 `clawsentry undo {id}` 可撤销这次恢复。";
    force_hint(command) = "`{command}` also takes back what was left alone, and saves what is there first.",
        "`{command}` 还会撤销未处理的部分，并先保存现有的内容。";
    no_changes() = "No call with a checkpoint has changed anything in this project.", "此项目中没有带检查点的调用改动过任何内容。";
    no_steps_here(folder) =
        "no call has lost anything in {folder}; run this in the agent's project, or see every project with `clawsentry undo --list --all`",
        "{folder} 中没有调用丢失过任何内容；请在智能体的项目中运行，或用 `clawsentry undo --list --all` 查看所有项目";
    no_loss() =
        "no call has lost anything in this project that is still to be brought back; `clawsentry undo --list` shows what calls have changed",
        "此项目中没有尚待恢复的丢失内容；`clawsentry undo --list` 可列出各调用的改动";
    no_version() = "no checkpoint of this project has another version of those paths", "此项目的检查点中没有这些路径的其他版本";
    unknown_id(id) = "no checkpoint has the id {id}; `clawsentry undo --list` shows those that are kept",
        "没有 id 为 {id} 的检查点；`clawsentry undo --list` 可列出现存的检查点";
    ambiguous_id(id) = "several checkpoints have an id that ends in {id}; give more of it",
        "有多个检查点的 id 以 {id} 结尾；请输入更完整的 id";
    path_for_id(path) = "{path} is not an id; to restore a file, run `clawsentry undo -- {path}`",
        "{path} 不是 id；要恢复文件，请运行 `clawsentry undo -- {path}`";

    // The command: freeing space.
    ask_clear(size) = "Delete all checkpoints of all projects ({size})? Nothing before now can then be undone.",
        "删除所有项目的全部检查点（{size}）吗？此前的调用将都无法撤销。";
    nothing_deleted() = "nothing was deleted", "没有删除任何内容";
    freed(freed, left) = "Freed {freed}. Checkpoints now take {left}.", "已释放 {freed}。检查点现在占用 {left}。";
}
