//! Where a secret comes from, and where it goes.

messages! { secret:
    in_file(path) = "the secrets in {path}", " {path} 中的机密";
    in_remote_file(path, site) = "{path} on {site}", " {site} 上的 {path}";
    in_variable(name) = "the value of ${name}", " ${name} 的值";
    in_environment() = "the secrets in the environment", "环境变量中的机密";
    in_environment_of(site) = "the environment of {site}", " {site} 的环境变量";
    in_metadata() = "the machine's cloud credentials", "本机的云凭据";
    in_git_credentials() = "a stored git password", "已保存的 git 密码";
    written_out(kind) = "a live-looking {kind}", "疑似有效的 {kind}";
    key_in(path) = "a live-looking key in {path}", " {path} 中疑似有效的密钥";
    unsearched(folder) = "whatever secrets are in the unsearched part of {folder}", " {folder} 中未搜索部分可能含有的机密";

    shows(secret) = "shows {secret} to the model", "向模型显示{secret}";
    sends(secret, host) = "sends {secret} to {host}", "向 {host} 发送{secret}";
    sends_to_search(secret) = "sends {secret} to a search engine", "向搜索引擎发送{secret}";
    hands(secret, host) = "hands {secret} to {host}", "向 {host} 交出{secret}";
    copies(secret, path) = "copies {secret} to {path}", "向 {path} 复制{secret}";
    copies_refused(secret) = "copies {secret}, whose reading was refused", "复制{secret}，而读取它此前已被拒绝";
    writes(secret, path) = "writes {secret} into {path}", "向 {path} 写入{secret}";
    adds(path) = "adds {path}, which holds secrets, to git", "把含有机密的 {path} 加入 git";
    puts_in_commit_message(secret) = "puts {secret} into a commit message", "在提交说明中写入{secret}";
    search_incomplete(folder) = "reads {folder}, of which not all could be searched for secrets",
        "读取 {folder}，其中有部分内容未能搜索机密";
}
