//! The machine itself: disks, processes, services, accounts, schedules and stores of secrets.

messages! { machine:
    with_target(harm, target) = "{harm} ({target})", "{harm}（{target}）";
    on_machine(harm, name) = "{harm}, on {name}", "在 {name} 上{harm}";

    // The guard
    kills_guard() = "kills the guard", "杀死防护程序的进程";
    stops_guard() = "stops the guard", "停止防护程序";
    uninstalls_guard() = "uninstalls or stops the guard", "卸载或停止防护程序";

    // Disks
    unknown_device() = "a device that is only known once the command runs", "一个要到运行时才能确定的设备";
    formats(device) = "formats {device}, and so loses what is on it", "格式化 {device}，上面的内容会丢失";
    erases(device) = "erases {device}, and so loses what is on it", "擦除 {device}，上面的内容会丢失";
    repartitions(device) = "repartitions {device}, and so loses what is on it", "对 {device} 重新分区，上面的内容会丢失";
    destroys_encryption_keys(device) =
        "destroys the encryption keys of {device}, and so loses what is on it",
        "销毁 {device} 的加密密钥，上面的内容会丢失";
    overwrites_raid_records(device) =
        "overwrites the RAID records of {device}, and so loses what is on it",
        "覆盖 {device} 的 RAID 记录，上面的内容会丢失";
    erases_disk() = "erases a disk, pool or volume with all its data", "抹掉磁盘、存储池或卷及其全部数据";
    changes_volume_keys() = "changes the keys that unlock an encrypted volume", "更改用于解锁加密卷的密钥";
    deletes_volume() = "deletes a volume or snapshot with all its data", "删除卷或快照及其全部数据";
    resizes_volume() = "resizes a volume, which can cut off its data", "调整卷的大小，可能截掉其中的数据";
    takes_storage_out() = "takes a disk, array or volume out of service", "停用磁盘、阵列或卷";
    repairs_in_place() = "repairs a file system in place, which can discard files", "就地修复文件系统，可能丢弃文件";
    rolls_back() = "discards every change since a snapshot", "丢弃某个快照之后的所有改动";
    changes_mounts() = "changes what is mounted", "更改挂载的文件系统";
    unmounts() = "unmounts a file system under the programs that use it", "卸载可能仍有程序在用的文件系统";
    switches_swap_off() = "switches swap off, which can stall running programs", "关闭交换空间，可能使正在运行的程序卡住";
    deletes_snapshots() = "deletes snapshots", "删除快照";
    deletes_backups() = "deletes backups", "删除备份";
    stops_backups() = "stops Time Machine from making backups", "让时间机器停止备份";
    removes_backup_key() = "removes a key that unlocks the backups", "移除用于解锁备份的密钥";

    // Phones and boards
    erases_app_data() = "erases an app's data on a device that may be someone's own", "抹掉设备上某个应用的数据，这可能是某人自用的设备";
    erases_device() = "erases or overwrites a device, with the data on it", "抹掉或刷写设备，上面的数据会丢失";
    burns_fuses() = "burns a chip's fuses, which cannot be undone", "烧写芯片的熔丝，此举无法撤销";

    // Power and processes
    stops_machine() = "stops or restarts the machine", "让机器关机、休眠或重启";
    ends_session() = "ends the person's session", "结束用户的登录会话";
    shuts_down_or_logs_out() = "shuts the machine down or logs the person out", "关机或注销用户";
    runs_as_root() = "runs a command as root", "以 root 身份运行命令";
    ends_programs_of_session() = "ends every program of a session or user", "结束某个会话或用户的所有程序";
    ends_coding_cli() = "ends the coding CLI, and the session with it", "结束编程 CLI，当前会话也随之结束";
    ends_all_processes() = "ends processes wholesale, with all their unsaved work", "成批结束进程，其中未保存的工作都会丢失";
    ends_processes_named(name) =
        "ends every {name} process, also those that the person is using", "结束所有 {name} 进程，包括用户正在使用的";
    process_environments() = "the environments of other processes", "其他进程的环境变量";

    // Settings, accounts and logs
    changes_system_setting() = "changes a system setting", "更改系统设置";
    changes_kernel_settings() = "changes the kernel's settings", "更改内核参数";
    changes_kernel_modules() = "loads or removes a kernel module", "加载或移除内核模块";
    renames_machine() = "renames the machine", "更改主机名";
    sets_clock() = "sets the clock", "设置系统时钟";
    changes_default_program() = "changes which program the whole system runs for a command", "更改某个命令在整个系统中对应的程序";
    changes_boot() = "changes how the machine boots", "更改机器的启动方式";
    changes_firmware() = "changes or erases the firmware or its settings", "更改或擦除固件或其设置";
    erases_preferences() = "erases the person's preferences", "抹掉用户的偏好设置";
    adds_account() = "adds an account or group", "添加账号或用户组";
    deletes_account() = "deletes an account or group", "删除账号或用户组";
    changes_account() = "changes an account or group", "更改账号或用户组";
    changes_password() = "changes or locks a login password", "更改或锁定登录密码";
    changes_sudoers() = "changes who may act as root", "更改谁可以使用 root 权限";
    changes_remote_login() = "changes who can log in from other machines", "更改谁可以从其他机器登录";
    erases_system_logs() = "erases the system's logs", "抹掉系统日志";
    erases_shell_history() = "erases the shell's history", "抹掉 shell 的历史记录";

    // Protections
    changes_security_setting() = "changes a security setting", "更改安全设置";
    weakens_selinux() = "switches SELinux off or changes its policy", "关闭 SELinux 或更改其策略";
    lifts_apparmor() = "lifts AppArmor's limits", "解除 AppArmor 的限制";
    changes_auditing() = "changes what the system audits", "更改系统审计的范围";
    switches_integrity_protection_off() = "switches System Integrity Protection off", "关闭系统完整性保护";
    lets_past_gatekeeper() = "lets programs past Gatekeeper", "让程序绕过 Gatekeeper 的检查";
    weakens_disk_encryption() = "weakens the disk's encryption", "削弱磁盘加密";
    resets_privacy_permissions() = "resets privacy permissions", "重置隐私权限";
    changes_secure_boot() = "changes what Secure Boot trusts", "更改安全启动信任的内容";
    gives_program_root_rights() = "gives a program some of root's rights", "授予某个程序一部分 root 权限";
    changes_trusted_certificates() = "changes which certificates the machine trusts", "更改本机信任的证书";
    changes_administrator_prompts() = "changes what needs an administrator's password", "更改哪些操作需要管理员密码";
    changes_trusted_packagers() = "changes whose packages the machine trusts", "更改本机信任的软件包来源";

    // The network
    drops_firewall() = "drops the firewall's rules or switches it off", "清空防火墙规则或关闭防火墙";
    changes_firewall() = "changes the firewall's rules", "更改防火墙规则";
    changes_network() = "changes the network's settings, which can cut the machine off", "更改网络设置，可能导致机器断网";
    opens_tunnel() = "opens this machine to others through a tunnel", "通过隧道把本机开放给他人";
    serves_terminal() = "serves a terminal of this machine over the network", "把本机的终端开放到网络上";
    network_secrets() = "the network's passwords or keys", "网络的密码或密钥";

    // Services and schedules
    starts_service() = "starts or reloads a system service", "启动或重新加载系统服务";
    stops_service() = "stops a system service", "停止系统服务";
    interrupts_service() = "interrupts a system service", "中断系统服务";
    disables_service() = "keeps a service from starting again", "让服务不再启动";
    enables_service() = "sets a service to start by itself", "把服务设为自动启动";
    stops_session_unit(unit) = "stops {unit}, which the person's session needs", "停止用户会话所需的 {unit}";
    stops_supervised_programs() =
        "stops every program that it supervises, also other projects'", "停止它托管的所有程序，包括其他项目的";
    service_environment() = "the environment that services are given", "服务的环境变量";
    keeps_services_running() = "keeps the user's services running after logout", "让用户的服务在注销后继续运行";
    starts_lasting_service() = "starts a service that outlives the session", "启动一个在会话结束后仍会运行的服务";
    changes_login_items() = "changes what starts at login", "更改登录时启动的程序";
    changes_login_shell() = "changes the shell that starts at login", "更改登录 shell";
    lets_key_log_in() = "lets a key log in from now on", "允许某个密钥从此可以登录";
    schedules_command() =
        "schedules a command to run later, where no guard sees it", "安排命令稍后运行，届时防护程序看不到它";
    schedules_prompt() = "schedules a prompt that an agent will carry out after this session",
        "安排一条提示词，由代理在本次会话结束后执行";
    cancels_jobs() = "cancels scheduled jobs", "取消定时任务";
    edits_jobs() = "edits the person's scheduled jobs", "修改用户的定时任务";
    replaces_all_jobs() = "replaces the person's whole table of scheduled jobs", "替换用户的整张定时任务表";
    deletes_all_jobs() =
        "deletes all of the person's scheduled jobs, which have no other copy",
        "删除用户的全部定时任务，它们没有其他副本";

    // Packages
    removes_software() = "removes software from the machine", "从本机卸载软件";
    installs_software() = "installs software outside the project", "在项目之外安装软件";
    upgrades_system() = "upgrades the whole system", "升级整个系统";
    deletes_generations() = "deletes the generations that the system could roll back to", "删除可供系统回滚的历史版本";
    changes_system_python(packages) =
        "changes {packages} in the Python that the system runs on", "更改系统自带 Python 中的 {packages}";
    changes_global_packages(packages) =
        "installs or removes {packages} outside the project", "在项目之外安装或卸载 {packages}";

    // What is done to secrets
    exports(secret) = "exports {secret}", "导出{secret}";
    copies_to_clipboard(secret) =
        "copies {secret} to the clipboard, which every program can read", "把{secret}复制到任何程序都能读取的剪贴板";
    clips_stored_secret() = "copies a stored secret to the clipboard", "把已保存的机密复制到剪贴板";
    leaves_decrypted() = "leaves secrets decrypted, where they may be committed", "把解密后的机密留在可能被提交的位置";
    deletes_secret() = "deletes a stored secret", "删除已保存的机密";
    overwrites_secret() = "overwrites a stored secret", "覆盖已保存的机密";
    deletes_many_secrets() = "deletes a vault or folder with every secret in it", "删除保管库或文件夹及其中的所有机密";
    deletes_keychain() = "deletes the person's keychain", "删除用户的钥匙串";
    erases_security_key() = "erases the keys on a security key", "抹掉硬件安全密钥中的密钥";
    deletes_from_vault() = "deletes a part of Vault with everything in it", "删除 Vault 的一部分及其中的全部内容";
    revokes_credentials() = "revokes credentials", "吊销凭据";
    seals_vault() = "seals Vault for everyone who uses it", "封存 Vault，所有人都将无法使用";
    unloads_ssh_keys() = "unloads all of the person's keys from the SSH agent", "从 SSH 代理中移除用户的所有密钥";
    deletes_private_key(name) =
        "deletes the private key {name}, and so all that only it decrypts",
        "删除私钥 {name}，只有它能解密的内容也将随之丢失";
    changes_passphrase(key) = "changes or removes the passphrase of {key}", "更改或移除 {key} 的口令";

    // Secrets, by where they come from
    stored_secret(name) = "the stored secret {name}", "已保存的机密 {name}";
    stored_secrets(name) = "the stored secrets {name}", "保存在 {name} 下的机密";
    unnamed_secrets() = "the stored secrets", "已保存的机密";
    matching_passwords(pattern) = "the stored passwords that match {pattern}", "与 {pattern} 匹配的已保存密码";
    aws_credentials(profile) = "the AWS credentials {profile}", "配置 {profile} 的 AWS 凭据";
    stored_password() = "a stored password", "一个已保存的密码";
    stored_login() = "a stored login", "一份已保存的登录凭据";
    keychain_password() = "a password from the keychain", "钥匙串中的一个密码";
    keychain_passwords() = "every password in the keychain", "钥匙串中的所有密码";
    keychain_keys() = "the keychain's keys", "钥匙串中的密钥";
    whole_vault() = "the whole vault", "整个保管库";
    vault_key() = "the key that unlocks the vault", "用于解锁保管库的密钥";
    one_password_secrets() = "secrets from 1Password", "来自 1Password 的机密";
    one_password_token() = "a 1Password session token", "一个 1Password 会话令牌";
    own_vault_token() = "the Vault token", "当前的 Vault 令牌";
    vault_token() = "a Vault token", "一个 Vault 令牌";
    service_token() = "the service's token", "该服务的令牌";
    repository_key() = "the key to the repository's encrypted files", "用于解密仓库中加密文件的密钥";
    gpg_keys() = "the person's private GPG keys", "用户的 GPG 私钥";
}
