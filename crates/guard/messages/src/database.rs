//! Why the team's database cannot be opened, exported or imported.

messages! { database:
    never_released() = "no release has written that", "没有哪个版本写入过这种格式";
    upgrade() = "upgrade king-ai", "请升级 king-ai";
    other_schema(version, first, latest, advice) =
        "its schema is version {version}, and this king-ai knows only {first} to {latest}; {advice}",
        "它的格式版本是 {version}，而此 king-ai 只支持 {first} 到 {latest}；{advice}";
    empty_file() =
        "the file is empty, as after a full disk or a failed copy; put back a copy, restore an export with `king-ai import`, or remove the file to start with nothing",
        "文件是空的，可能是磁盘已满或复制失败所致；请放回副本、用 `king-ai import` 恢复导出的数据，或删除该文件从头开始";
    malformed_address(cause) = "its address must look like postgres://USER:PASSWORD@HOST/DATABASE; {cause}",
        "它的地址必须形如 postgres://USER:PASSWORD@HOST/DATABASE；{cause}";
    sqlite_needs_none() = "for SQLite, give none", "使用 SQLite 时不要给出地址";
    encode_password(cause) = "signs in a password are percent-encoded ({cause})",
        "密码中的符号需要百分号编码（{cause}）";
    encoding(encoding) =
        "its encoding is {encoding}, which cannot hold every language; make one with `createdb --encoding=UTF8 --template=template0 NAME`",
        "它的编码是 {encoding}，无法容纳所有语言；请用 `createdb --encoding=UTF8 --template=template0 NAME` 新建一个";
    no_certificate(file) = "its sslrootcert is {file}, which is not a file",
        "它的 sslrootcert 是 {file}，而这不是一个文件";
    nothing_stored() = "no server has stored anything there", "还没有服务器在那里存储过任何内容";
    file_in_use() =
        "it already holds a server's data; move that file away, with any -wal and -shm file beside it, or choose a new home with KING_AI_CONFIG_DIR",
        "它已存有某个服务器的数据；请把该文件连同旁边的 -wal 和 -shm 文件移走，或用 KING_AI_CONFIG_DIR 另选一个主目录";
    database_in_use() =
        "it already holds a server's data; make a new database with `createdb`, and import before any server starts on it",
        "它已存有某个服务器的数据；请用 `createdb` 新建数据库，并在任何服务器使用它之前导入";
    unknown_table(table) = "its schema has no table like {table}", "它的格式中没有 {table} 这样的表";
    misfit(table) = "a row does not fit the table `{table}`", "有一行不符合表 `{table}` 的结构";
    not_an_export() = "it is not a file that `king-ai export` wrote; if it is compressed, unpack it",
        "它不是 `king-ai export` 写出的文件；如果它是压缩文件，请先解压";
    other_format(version, known) =
        "its format is version {version}, and this king-ai knows only {known}; upgrade king-ai",
        "它的格式版本是 {version}，而此 king-ai 只支持 {known}；请升级 king-ai";
    cut_short() = "it is cut short", "它不完整";
    wrong_checksum() = "its checksum does not match", "它的校验和不符";
    trailing_data() = "there is more after its end", "它的结尾之后还有内容";
    damaged(how) = "the export is damaged: {how}", "导出文件已损坏：{how}";
    sqlite(path) = "the database {path}", "数据库 {path}";
    postgres() = "the PostgreSQL database", "PostgreSQL 数据库";
    contents(conversations, messages, attachments) =
        "conversations: {conversations}, messages: {messages}, attachments: {attachments}",
        "对话：{conversations}，消息：{messages}，附件：{attachments}";
    unreadable_line(line) = "line {line} is unreadable or cut short", "第 {line} 行无法读取或不完整";
}
