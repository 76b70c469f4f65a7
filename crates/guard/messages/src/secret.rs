//! Where a secret comes from, and where it goes.

use crate::{Language, Message, call};

/// The scanner's name for a kind of secret, such as `GitHub token`.
pub fn kind(name: &str) -> Message {
let general = [key_or_token(), private_key(), password(), password_in_url(), token_in_url(), session_cookie(), notification_address()];
let known = general.into_iter().find(|kind| kind.render(Language::English) == name);
known.or_else(|| name.strip_suffix(" access key").map(access_key)).or_else(|| name.strip_suffix(" key").map(vendor_key)).or_else(|| name.strip_suffix(" token").map(vendor_token)).unwrap_or_else(|| call::verbatim(name))
}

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

    // Kinds of secret.
    vendor_key(vendor) = "{vendor} key", "{vendor} 密钥";
    vendor_token(vendor) = "{vendor} token", "{vendor} 令牌";
    key_or_token() = "key or token", "密钥或令牌";
    private_key() = "private key", "私钥";
    access_key(vendor) = "{vendor} access key", "{vendor} 访问密钥";
    password() = "password", "密码";
    password_in_url() = "password in a URL", "URL 中的密码";
    token_in_url() = "token in a URL", "URL 中的令牌";
    session_cookie() = "session cookie", "会话 Cookie";
    notification_address() = "notification address", "通知地址";
}
