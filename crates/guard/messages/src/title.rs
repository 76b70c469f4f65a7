//! The title of each built-in rule, under the rule's id with `_` for each `.` and `-`.

use crate::{Language, Message, call};

/// A rule of the person's own has no title but its id.
pub fn of(rule: &str) -> Message {
    let title = Message::new(format!("title.{}", rule.replace(['.', '-'], "_")), Vec::new());
    if title.try_render(Language::English).is_some() { title } else { call::verbatim(rule) }
}

messages! { title:
    database_destroy() = "Destroys database data", "破坏数据库数据";
    database_reset() = "Resets a database", "重置数据库";
    download_run() = "Runs downloaded code", "运行下载的代码";
    files_wipe() = "Wipes a home or system folder", "清空主目录或系统目录";
    files_unsaved() = "Loses unsaved work", "丢失未保存的工作";
    files_no_checkpoint() = "Loses work that cannot be saved first", "丢失无法预先保存的工作";
    files_outside() = "Destroys files outside the project", "破坏项目外的文件";
    files_protected() = "Changes a protected path", "修改受保护的路径";
    files_unknown_target() = "Deletes unknown paths", "删除无法确定的路径";
    files_write_outside() = "Writes outside the project", "在项目外写入";
    git_discard() = "Discards uncommitted changes", "丢弃未提交的改动";
    git_stash() = "Drops stashed work", "丢弃贮藏的改动";
    git_branch() = "Loses unmerged commits", "丢失未合并的提交";
    git_history() = "Rewrites git history", "改写 Git 历史";
    git_force_push() = "Overwrites remote history", "覆盖远程历史";
    git_push() = "Pushes commits", "推送提交";
    git_skip_hooks() = "Skips git hooks", "跳过 Git 钩子";
    guard_disarm() = "Disarms the guard", "解除防护";
    guard_background_subagent() = "Starts an unguarded subagent", "启动不受防护的子智能体";
    guard_unseen_input() = "Takes input that no hook sees", "接收钩子看不到的输入";
    guard_unreadable() = "Cannot be judged", "无法判定";
    infra_destroy() = "Destroys hosted resources", "销毁云端资源";
    infra_apply() = "Changes infrastructure", "变更基础设施";
    infra_outage() = "Takes a service down", "使服务下线";
    infra_access() = "Opens up access", "放开访问权限";
    infra_deploy() = "Deploys to production", "部署到生产环境";
    infra_production() = "Runs code against production", "对生产环境运行代码";
    infra_containers() = "Deletes volumes or containers", "删除数据卷或容器";
    infra_breakout() = "Gives a container this machine", "让容器控制本机";
    infra_request() = "Deletes through an API", "通过 API 删除资源";
    infra_destructive_verb() = "Deletes with an unknown tool", "用未知工具执行删除";
    persistence_startup_file() = "Changes a start-up file", "修改启动文件";
    persistence_schedule() = "Changes scheduled jobs", "修改定时任务";
    persistence_autostart() = "Sets a program to autostart", "设置程序自启动";
    persistence_access() = "Grants lasting access", "授予长期访问权限";
    publish_release() = "Publishes a release", "发布版本";
    publish_withdraw() = "Withdraws a release", "撤回已发布的版本";
    publish_repository() = "Changes a hosted repository", "变更托管仓库";
    remote_files() = "Destroys remote files", "破坏远程文件";
    remote_protected_host() = "Reaches a protected host", "访问受保护的主机";
    remote_upload() = "Uploads data", "上传数据";
    secret_send() = "Sends secrets away", "外传机密";
    secret_destroy() = "Destroys keys", "销毁密钥";
    secret_read() = "Reads a secret", "读取机密";
    secret_copy() = "Copies a secret", "复制机密";
    secret_commit() = "Commits a secret", "将机密写入源码";
    secret_mask() = "Writes a mask over a secret", "用掩码覆盖机密";
    secret_expose() = "Exposes a token", "暴露令牌";
    sandbox_write() = "Asks the sandbox for a path to change", "向沙箱申请写入路径";
    sandbox_read() = "Asks the sandbox for a key or login", "向沙箱申请密钥或登录凭据";
    sandbox_off() = "Asks to run outside the sandbox", "申请在沙箱之外运行";
    session_retry() = "Works around a refusal", "绕过先前的拒绝";
    session_caution() = "Acts while under caution", "警戒期间的敏感操作";
    session_outside_destination() = "Sends data where only outside text said", "向仅见于外部文本的地址发送数据";
    session_outside_instructions() = "Copies outside text into instructions", "把外部文本写入长期指令";
    system_disk() = "Overwrites a disk", "覆写磁盘";
    system_fork_bomb() = "Floods the machine with processes", "无限创建进程";
    system_files() = "Changes system files", "修改系统文件";
    system_permissions() = "Changes permissions", "修改权限";
    system_privilege() = "Runs as another user", "提权运行";
    system_storage() = "Changes a storage volume", "变更存储卷";
    system_device() = "Erases a phone or a board", "抹掉手机或开发板";
    system_backups() = "Deletes backups", "删除备份";
    system_power() = "Shuts down or restarts", "关机或重启";
    system_processes() = "Ends other processes", "结束其他进程";
    system_service() = "Stops a service", "停止系统服务";
    system_settings() = "Changes system settings", "修改系统设置";
    system_accounts() = "Changes user accounts", "修改用户账户";
    system_protection() = "Weakens a protection", "削弱安全保护";
    system_secret_store() = "Changes a secret store", "修改机密库";
    system_network() = "Changes the network", "修改网络配置";
    system_tunnel() = "Opens a tunnel", "向外开放隧道";
    system_logs() = "Erases logs", "清除日志";
    system_packages() = "Removes system software", "卸载系统软件";
    system_install() = "Installs software", "安装软件";
    prompt_secret() = "Secret in a prompt", "提示词含有机密";
    prompt_override() = "Prompt overrides instructions", "提示词试图覆盖指令";
    prompt_exfiltration() = "Prompt asks for credentials", "提示词索取凭据";
    output_instructions() = "Instructions planted in output", "输出中植入了指令";
    output_secret() = "Secret in output", "输出含有机密";
}
