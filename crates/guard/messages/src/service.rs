//! A program's service under systemd or launchd.

messages! { service:
    cannot_read(path) = "cannot read {path}", "无法读取 {path}";
    foreign(path) = "{path} was not written by this program, and is left alone",
        "{path} 不是本程序写入的，因此未作改动";
    unwritable(text) = "a service file cannot hold {text}", "服务文件中不能含有 {text}";
    no_manager(manager) = "cannot run {manager}; the program also runs without a service",
        "无法运行 {manager}；本程序不用服务也能运行";
    refused(order, complaint) = "`{order}` failed: {complaint}", "`{order}` 失败：{complaint}";
    cannot_write(path) = "cannot write {path}", "无法写入 {path}";
    active() = "active", "正在运行";
    inactive_with_journal(unit) = "not active (see `journalctl --user -u {unit}`)",
        "未运行（详见 `journalctl --user -u {unit}`）";
    inactive_with_log(path) = "not active (see {path})", "未运行（详见 {path}）";
    inactive() = "not active", "未运行";
}
