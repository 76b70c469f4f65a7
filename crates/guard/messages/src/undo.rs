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
    database_changed() = "another file of this database cannot be restored", "此数据库的另一个文件无法恢复";
    was_not_saved(reason) = "it was not saved, because {reason}", "它未被保存，因为{reason}";
    irreplaceable(reason) = "what is there now cannot be saved first, because {reason}",
        "无法先保存它现在的内容，因为{reason}";
    blocked() = "a file or a link stands where its folder was", "它原来的文件夹现在是文件或链接";
    failed(cause) = "writing it failed: {cause}", "写入失败：{cause}";
}
