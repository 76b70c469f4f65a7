//! Taking the guard off a machine, and which `kimi` it is on.

messages! { uninstall:
    nothing_set_up() = "The guard has no hooks in any coding CLI.", "守卫没有在任何编程 CLI 中安装钩子。";
    removed_service(path) = "Removed the gateway's service, {path}.", "已移除网关的服务 {path}。";
    would_remove_service(path) = "The gateway's service, {path}, would be removed.", "网关的服务 {path} 将被移除。";
    stopped_gateway() = "Stopped the gateway.", "已停止网关。";
    state_stays(folder) = "Your journal, policy and checkpoints stay in {folder}. Delete that folder to remove them.",
        "日志、策略和检查点仍保留在 {folder} 中。删除该文件夹即可清除它们。";
    restart() = "Restart any coding CLI that is running, and open a new terminal.", "请重启正在运行的编程 CLI，并打开新的终端。";

    includes_kimi_code() = "The `kimi` on your PATH is Kimi Code, which has settings of its own, so this covers it too.",
        "PATH 上的 `kimi` 是 Kimi Code，它有自己的设置，因此本操作也包括它。";
    leaves_kimi_code() = "The `kimi` on your PATH is Kimi Code, which does not read that folder. To guard it, run `clawsentry init kimi-code --setup`.",
        "PATH 上的 `kimi` 是 Kimi Code，它不读取该文件夹。要保护它，请运行 `clawsentry init kimi-code --setup`。";
    set_up_again(host) = "{host} lacks hooks that this version needs; run `clawsentry init {host} --setup` again",
        "{host} 缺少此版本所需的钩子；请再次运行 `clawsentry init {host} --setup`";
}
