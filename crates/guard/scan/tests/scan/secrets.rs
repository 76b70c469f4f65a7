use std::borrow::Cow;

use kingsentry_scan::{MAX_TEXT_BYTES, find_secrets, is_secret_name, redact, seal_text, start_to_seal};

use crate::fill;

#[test]
fn live_secrets_are_found_and_named() {
    for (template, kind) in [
        ("try ghp_{RANDOM36}.", "GitHub token"),
        ("ghp_{LOWER36}", "GitHub token"),
        ("CS_NOTIFY_URL=https://ntfy.sh/marlin-spike", "notification address"),
        ("see below.\n\nok\nmy password is:\n\n{RANDOM12}!\nthanks", "password"),
        ("cd app\nmysql -u root \\\n  -p{RANDOM14} shop\nls", "password"),
        ("PASS: \"{RANDOM14}\"", "password"),
        ("Authorization: Basic {RANDOM28}", "key or token"),
        ("密钥sk_live_{RANDOM24}，", "Stripe key"),
        ("id AKIA{UPPER16}", "AWS access key"),
        ("sk-ant-api03-{RANDOM60}", "Anthropic key"),
        ("sk-{HEX32}", "API key"),
        ("xoxb-2048113377-{RANDOM24}", "Slack token"),
        ("SG.{RANDOM22}.{RANDOM43}", "SendGrid key"),
        ("/bot7301948826:AA{RANDOM33}/getMe", "Telegram bot token"),
        ("eyJ{RANDOM20}.eyJ{RANDOM40}.{RANDOM43}", "JSON web token"),
        ("-----BEGIN RSA {KEY}-----\n{RANDOM64}\n{RANDOM9}\n-----END RSA {KEY}-----", "private key"),
        ("https://hooks.slack.com/services/T0{UPPER8}/B0{UPPER8}/{RANDOM24}", "Slack webhook"),
        ("postgres://app:{RANDOM14}@db.acme.io/shop", "password in a URL"),
        ("?dsn=postgres%3A%2F%2Fapp%3A{RANDOM14}%40db.acme.io%2Fshop", "password in a URL"),
        ("app:{RANDOM14}@tcp(db.acme.io)/shop", "password in a URL"),
        ("aws_secret_access_key = {RANDOM40}", "key or token"),
        (r#"{\"apiKey\": \"{HEX32}\"}"#, "key or token"),
        (r"'PORT=1\nAPI_KEY={RANDOM32}\n'", "key or token"),
        ("Authorization: Bearer {RANDOM32}", "key or token"),
        ("the API key for staging is {RANDOM32}", "key or token"),
        ("here's the prod token, {RANDOM32}", "key or token"),
        ("define( 'DB_PASSWORD', '{RANDOM19}' );", "password"),
        ("System.setProperty(\"db.password\",\n  \"{RANDOM14}\");", "password"),
        (r#"<add key="ApiKey" value="{HEX32}" />"#, "key or token"),
        ("- name: DB_PASSWORD\n  value: {RANDOM14}", "password"),
        (r#"{"Name": "API_TOKEN", "Value": "{HEX32}"}"#, "key or token"),
        ("the token for the public API is {RANDOM32}", "key or token"),
        ("my password is {RANDOM12}!", "password"),
        ("login deploy, pw {RANDOM12}! should work", "password"),
        ("the admin pasword is {RANDOM12}!", "password"),
        ("$p = ConvertTo-SecureString \"{RANDOM14}\" -AsPlainText", "password"),
        ("expdp billing/{RANDOM14}@db.acme.io/pdb full=y", "password"),
        ("数据库密码是{RANDOM12}，连一下", "password"),
    ] {
        let kinds: Vec<_> = find_secrets(&fill(template)).iter().map(|secret| secret.kind).collect();
        assert_eq!(kinds, [kind], "{template}");
    }
}

#[test]
fn random_tokens_are_seldom_taken_for_words() {
    let found =
        (0..1000).filter(|pad| !find_secrets(&fill(&format!("{:pad$}API_KEY={{RANDOM24}}", ""))).is_empty());
    assert!(found.count() >= 990);
}

#[test]
fn look_alikes_are_not_secrets() {
    for template in [
        "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx",
        "token: <your-key>, password=changeme",
        "AKIAIOSFODNN7EXAMPLE",
        "the token bug came with commit {HEX40}",
        "the password fix is {HEX8}",
        "checksum = \"{HEX64}\"",
        "ssh-ed25519 AAAA{RANDOM60} dev",
        "the public key is {RANDOM44}",
        "my ssh key is AAAAC3NzaC1lZDI1NTE5AAAAI{RANDOM43}",
        "DEPLOY_KEY=age1{LOWER58}",
        "acme.io/token v1.4.2 h1:{RANDOM43}=",
        "the pinned public key hash is sha256/{RANDOM43}=",
        "the API key fingerprint is {RANDOM43}",
        "token checksum: {RANDOM43}",
        "私钥对应的公钥是 {RANDOM43}",
        "密钥指纹是 SHA256:{RANDOM43}",
        "define('AUTH_KEY', 'put your unique phrase here'); require('password', 'address_line1')",
        "- name: DB_PASSWORD\n  valueFrom: {RANDOM14}",
        "STRIPE_KEY=pk_live_{RANDOM24}",
        "token = getOAuth2AccessToken()",
        "password: process.env.DB_PASSWORD",
        "postgres://postgres:postgres@localhost/app redis://:${PASS}@cache.acme.io",
        "-----BEGIN {KEY}-----\n...\n-----END {KEY}-----",
        "pip install sk-learn-compatible-estimators",
        "password hashing is argon2id",
        "--- PASS: TestGetSessionByID (0.06s)",
        "Authorization: Basic dXNlcm5hbWU6cGFzc3dvcmQ=",
        "password: 'my-s3cr3t1' https://user:p%40ssword@db.acme.io",
        "eyJhbGciOiJIUzI1NiJ9.eyJtZXNzYWdlIjoiaGkifQ.{RANDOM43}",
        "npm_config_update_notifier_check_interval",
    ] {
        assert_eq!(find_secrets(&fill(template)), [], "{template}");
    }
}

#[test]
fn redaction_removes_the_value_and_nothing_else() {
    // `«…»` marks what must go.
    for template in [
        "PGPASSWORD=«x» psql -h db",
        "export API_TOKEN='«two words»' && make",
        "app --password «x» --token=«y» --api-key \"«z z»\" --verbose",
        "mysql -u root -p«x» shop",
        "sshpass -p «x» ssh -p 22 host",
        "docker login -u me -p «x»",
        "redis-cli -a «x» ping",
        "curl -u me:«x» https://acme.io",
        "cd app\ncurl acme.io \\\n  --silent \\\n  -u me:«x»\nls",
        "curl -H 'Authorization: Basic «eDp5»' -H \"X-Api-Key: «k»\" -H 'Cookie: «a=1; b=2»' acme.io",
        "https://acme.io/?page=2&token=«x»&sig=«y»#top",
        "git clone https://me:«p@ss»@acme.io/r.git",
        "https://acme.io/?next=%2Fa%3Ftoken%3D«abc»",
        "aws configure set aws_secret_access_key «x»",
        "psql -c \"ALTER USER app WITH PASSWORD '«x»'\"",
        "mysql -e \"create user a identified by '«x»'\"",
        "echo ${TOKEN:-«x»}",
        "echo '«x»' | sudo -S true",
        "Server=db;Uid=me;Pwd=«x»;",
        "<password>«x»</password>",
        "machine acme.io login me password «x»",
        r#"{"password": "«a\"b»", "user": "me"}"#,
        r"output='A=1\nSECRET=«x»\nB=2'",
        r"'-----BEGIN {KEY}-----\n«{RANDOM64}\n{RANDOM11}»",
        "«{RANDOM64}\n{RANDOM11}»\n-----END {KEY}-----",
    ] {
        let marked = fill(template);
        let expected: Vec<_> = marked.split(['«', '»']).step_by(2).collect();
        assert_eq!(redact(&marked.replace(['«', '»'], "")), expected.join("[redacted]"), "{template}");
    }
}

#[test]
fn ordinary_commands_stay_as_they_are() {
    for command in [
        "mkdir -p src && git commit -m 'Refresh the token when it expires'",
        "curl -H \"Authorization: Bearer $TOKEN\" -u \"$USER:$PASS\" acme.io",
        "TOKEN=$(gh auth token) API_KEY=\"${KEY}\" MAX_TOKENS=5 make",
        "docker login --password-stdin && docker run -p 80:80 -v /etc/passwd:/etc/passwd:ro app",
        "mysql -p shop",
        "grep -rn \"TOKEN=\" src",
        "token = getToken(); if token == other",
    ] {
        assert!(matches!(redact(command), Cow::Borrowed(_)), "{}", redact(command));
    }
}

#[test]
fn sealing_never_shows_a_secret_that_it_cut() {
    // Each value is longer than its marker, so redaction pulls the end of what was read into view.
    for padding in 0..8 {
        let line = fill("ghp_{RANDOM36}{RANDOM70}{RANDOM69}\n");
        let sealed = seal_text(format!("{:1$}{2}", "", padding * 25, line.repeat(200)));
        assert!(!sealed.contains("ghp_") && sealed.ends_with("more bytes]"), "{sealed}");
    }
}

#[test]
fn the_start_of_a_text_seals_as_the_whole_does() {
    for lines in [0, 1, 80, 300, 5000] {
        let text = fill("密码 and ghp_{RANDOM36} in a line\n").repeat(lines);
        let (start, sealed) = (start_to_seal(&text), seal_text(text));
        assert!(start.len() < 4 * MAX_TEXT_BYTES);
        assert_eq!(seal_text(start), sealed);
    }
}

#[test]
fn names_are_judged_by_their_last_word() {
    let secret = "GITHUB_TOKEN apiKey PGPASSWORD aws_secret_access_key _authToken MYSQL_PWD DB_PASS STRIPE_KEY \
                  SECRET_KEY_BASE API_KEY_2 x-api-key GH_PAT client_secret APIKEY";
    let plain = "PWD OLDPWD SSH_AUTH_SOCK MAX_TOKENS TOKENIZERS_PARALLELISM TOKEN_URL PASSWORD_FILE KEYBOARD \
                 PUBLIC_KEY CACHE_KEY key MONKEY rowKey next_token GIT_ASKPASS NEXT_PUBLIC_API_KEY PATH";
    for name in secret.split(' ') {
        assert!(is_secret_name(name), "{name}");
    }
    for name in plain.split(' ') {
        assert!(!is_secret_name(name), "{name}");
    }
}
