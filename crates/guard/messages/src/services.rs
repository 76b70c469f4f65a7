//! Databases, containers, clouds, registries and code hosts.

messages! { services:
    // Where data is lost
    in_database(loss, place) = "{loss}, in {place}", "在 {place} 中{loss}";
    default_database() = "the default database", "默认数据库";
    unnamed_database() = "a database that the call does not name", "调用未指明的数据库";
    database_on(name, host) = "{name} on {host}", "{host} 上的 {name}";

    // SQL
    drops_all_tables() = "drops all tables", "删除所有表";
    replaces_all_tables() = "replaces all tables", "替换所有表";
    drops_restored_tables() = "drops the tables that it restores", "先删除要恢复的那些表";
    loads_dump() = "loads a dump over live data", "把转储文件导入线上数据";
    drops_a_user() = "drops a user", "删除一个用户";
    too_much_sql() = "there is too much SQL", "SQL 过多";
    runs_unread_sql() = "runs SQL that cannot be read first", "执行无法事先读取的 SQL";
    drops_table(name) = "drops the table {name}", "删除表 {name}";
    drops_database(name) = "drops the database {name}", "删除数据库 {name}";
    drops_schema(name) = "drops the schema {name} with all its tables", "删除模式 {name} 及其中所有的表";
    drops_user(name) = "drops the user or role {name}", "删除用户或角色 {name}";
    drops_owned(name) = "drops everything that {name} owns", "删除 {name} 拥有的全部对象";
    drops_index(name) = "drops the index {name}", "删除索引 {name}";
    drops_view(name) = "drops the view {name}", "删除视图 {name}";
    /// `kind` is SQL's own keyword.
    drops_object(kind, name) = "runs DROP {kind} on {name}", "对 {name} 执行 DROP {kind}";
    empties_table(name) = "empties the table {name}", "清空表 {name}";
    overwrites_table(name) = "overwrites the table {name}", "覆盖表 {name}";
    replaces_object(name) = "replaces {name}", "替换 {name}";
    drops_part_of_table(name) = "drops columns or rows of the table {name}", "删除表 {name} 的列或行";
    deletes_every_row(table) = "deletes every row of {table}", "删除 {table} 的所有行";
    deletes_some_rows(table) = "deletes an unknown number of rows of {table}", "删除 {table} 中数量不明的行";
    overwrites_every_row(table) = "overwrites every row of {table}", "改写 {table} 的所有行";
    overwrites_some_rows(table) = "overwrites an unknown number of rows of {table}", "改写 {table} 中数量不明的行";
    revokes_rights() = "takes rights away from users", "收回用户的权限";
    grants_rights() = "hands out rights", "授予权限";
    changes_logins() = "changes who may get in", "更改谁可以登录";
    ends_connections() = "cuts connections off", "切断连接";
    deletes_server_logs() = "deletes the server's logs", "删除服务器的日志";

    // Other stores of data
    deletes_queues() = "deletes topics or queues with their messages", "删除主题或队列及其中的消息";
    deletes_stored_data() = "deletes stored data wholesale", "成批删除已存储的数据";
    deletes_every_key() = "deletes every key", "删除所有键";
    deletes_keys() = "deletes keys wholesale", "成批删除键";
    deletes_unseen_keys() = "deletes a list of keys that nobody has seen", "删除一批没人看过的键";
    replaces_every_key() = "replaces every key with another server's", "用另一台服务器的数据替换所有键";
    stops_server() = "stops the server, with what it has not saved", "停止服务器，并丢掉尚未保存的数据";
    removes_server_members() = "removes the server's members or users", "移除服务器的节点或用户";
    reconfigures_server() = "changes how the server stores and guards its data", "更改服务器存储和保护数据的方式";
    server_password() = "the server's password", "服务器的密码";
    deletes_documents(method) = "deletes documents or users wholesale, by {method}", "用 {method} 成批删除文档或用户";
    overwrites_documents() = "overwrites every document of a collection", "改写集合中的所有文档";
    changes_some_documents() = "deletes or overwrites an unknown number of documents", "删除或改写数量不明的文档";
    deletes_every_document() = "deletes every document", "删除所有文档";
    deletes_nodes() = "deletes nodes wholesale", "成批删除节点";

    // Frameworks
    resets_database() = "drops or empties every table", "删除或清空所有表";
    resets_shadow_database() =
        "drops every table, to use the database as a shadow database", "删除所有表，以便把它用作影子数据库";
    undoes_migrations() =
        "undoes migrations, which drops their tables and columns", "回滚迁移，相应的表和列会被删除";
    clears_model() = "deletes or overwrites every row of a model", "删除或改写某个模型的所有记录";
    changes_model_rows() = "deletes or overwrites rows of a model", "删除或改写某个模型的记录";
    application_secrets() = "the application's secrets", "应用的机密";

    // Containers
    reaches_every_project() =
        "reaches the containers, images or volumes of every project on this machine",
        "波及本机所有项目的容器、镜像或数据卷";
    deletes_volumes() = "deletes volumes, with the databases in them", "删除数据卷及其中的数据库";
    deletes_volume(name) =
        "deletes the volume {name}, with any database in it", "删除数据卷 {name} 及其中可能存在的数据库";
    deletes_unnamed_volumes() =
        "deletes the project's anonymous volumes, with any database in them",
        "删除本项目的匿名数据卷及其中可能存在的数据库";
    deletes_volumes_of(container) =
        "deletes the anonymous volumes of {container}, with any database in them",
        "删除 {container} 的匿名数据卷及其中可能存在的数据库";
    prunes_unnamed_volumes() =
        "deletes the anonymous volumes that no container uses, which may hold a database",
        "删除没有容器在用的匿名数据卷，其中可能有数据库";
    removes_from_swarm() = "removes services from the swarm", "从 Swarm 集群中移除服务";
    stops_containers_on(daemon) = "stops or removes containers on {daemon}", "停止或移除 {daemon} 上的容器";
    container_environment() = "the container's environment", "容器的环境变量";
    gives_root_rights(container) =
        "gives {container} root's rights over this machine", "让 {container} 获得本机的 root 权限";
    mounts_socket(path, container) =
        "hands {path} to {container}, with which it can do all that root can",
        "把 {path} 交给 {container}，它由此能做 root 能做的一切";
    mounts_system(path, container) =
        "hands {path} to {container}, which holds the system or the whole home folder",
        "把 {path} 交给 {container}，其中有系统文件或整个主目录";
    mounts_keys(path, container) =
        "hands {path} to {container}, which holds keys or credentials",
        "把 {path} 交给 {container}，其中有密钥或凭据";
    copies_into_container(secret, destination) = "copies {secret} to {destination}", "把{secret}复制到 {destination}";
    pushes_image(image) = "pushes {image} to its registry", "把 {image} 推送到镜像仓库";
    pushes_images() = "pushes the project's images to their registry", "把项目的镜像推送到镜像仓库";

    // Clusters
    cluster_secrets() = "the cluster's secrets", "集群的机密";
    cluster_token() = "a token for the cluster", "集群的令牌";
    deletes_from_cluster() =
        "deletes resources from the cluster, with any data that they hold", "从集群中删除资源及其中的数据";
    deletes_local_cluster() = "deletes a local cluster and its volumes", "删除本地集群及其数据卷";
    stops_workloads() = "takes workloads out of service", "让工作负载停止服务";
    makes_cluster_administrator() = "makes someone an administrator of the cluster", "把某人设为集群管理员";

    // Infrastructure as code
    destroys_stack() = "destroys every resource of the stack, with its data", "销毁这套基础设施的全部资源及其数据";
    applies_unread_plan() =
        "changes infrastructure by a plan that nobody has read", "按一份没人看过的计划更改基础设施";
    applies_saved_plan() =
        "applies a saved plan, which may replace or destroy resources",
        "执行一份已保存的计划，它可能替换或销毁资源";
    changes_stack_state() =
        "changes the record of what exists, so that resources are orphaned or replaced",
        "更改现有资源的状态记录，资源会因此脱离管理或被替换";
    stops_jobs() = "stops running jobs", "停止正在运行的作业";
    stack_secrets() = "the secrets in the stack's state", "基础设施状态中的机密";
    stack_output() = "a secret output of the stack", "基础设施的一项机密输出";

    // Clouds and platforms
    cloud_token() = "a cloud account's token or password", "云账号的令牌或密码";
    cloud_secrets() = "secrets that the cloud keeps", "云端保管的机密";
    opens_to_everyone() = "opens data or a network to everyone", "把数据或网络向所有人开放";
    makes_administrator() = "hands out an administrator's rights", "授予管理员权限";
    deletes_stored_files() =
        "deletes stored files, which may have no other copy", "删除已存储的文件，它们可能没有其他副本";
    mirrors_to(destination) =
        "deletes whatever {destination} has and the source lacks", "删除 {destination} 中有而源位置没有的所有内容";
    deletes_resources() = "deletes hosted resources, with any data that they hold", "删除托管的资源及其中的数据";
    removes_safeguard() =
        "switches off a resource's backups or its protection from deletion", "关闭资源的备份或删除保护";
    stops_services() = "stops or cuts off running services", "停止或切断正在运行的服务";
    changes_production() = "changes what runs in production", "更改生产环境中正在运行的内容";
    tests_against_production(evidence) =
        "runs tests against production ({evidence}), and tests often empty what they use",
        "对生产环境运行测试（{evidence}），而测试常会清空它用到的数据";
    runs_against_production(evidence) =
        "runs the project's code against production ({evidence})", "对生产环境运行项目的代码（{evidence}）";

    // Registries and code hosts
    publishes_version() = "publishes a version that cannot be taken back", "发布一个无法收回的版本";
    withdraws_version() = "withdraws a version that others may depend on", "撤回一个别人可能正在依赖的版本";
    changes_package_access() =
        "changes who may publish a package, or which version users get",
        "更改谁可以发布软件包，或用户会得到哪个版本";
    registry_token() = "the registry's token", "软件包仓库的令牌";
    code_host_token() = "the code host's token", "代码托管平台的令牌";
    makes_code_public() = "makes code public, which cannot be undone", "公开代码，此举无法撤销";
    deletes_from_code_host() =
        "deletes or gives up something that the code host keeps", "删除或放弃代码托管平台上保存的内容";
    changes_repository_secrets() =
        "changes the secrets or keys of a repository or account", "更改仓库或账号的机密或密钥";
    merges_past_checks() = "merges past the required reviews and checks", "绕过必需的评审和检查进行合并";
    deletes_unmerged_branch() =
        "deletes a branch that was not merged, here and on the code host",
        "在本地和代码托管平台上删除一个尚未合并的分支";
    deletes_release() = "deletes a release that others may depend on", "删除一个别人可能正在依赖的发行版";
    publishes_release() = "publishes a release", "发布一个发行版";

    // HTTP requests
    request_deletes(target) = "deletes {target}", "删除 {target}";
    request_deletes_data(target) = "asks {target} to delete data", "请求 {target} 删除数据";
    runs_mutation(field, host) = "runs the mutation {field} on {host}", "在 {host} 上执行变更操作 {field}";
    request_gives_up_repository(target) = "exposes, archives or rewrites {target}", "公开、归档或改写 {target}";

    // Programs that no table lists. `verb` is the word on the command line.
    tells_to_publish(tool) = "tells {tool} to publish, which others see at once", "让 {tool} 发布内容，别人立刻就能看到";
    tells_to_withdraw(tool, verb) =
        "tells {tool} to {verb} what others may depend on", "让 {tool} 对别人可能正在依赖的内容执行 {verb}";
    tells_to_destroy_data(tool, verb) = "tells {tool} to {verb} data", "让 {tool} 对数据执行 {verb}";
    tells_to_destroy(tool, verb) =
        "tells {tool} to {verb} something that may not come back", "让 {tool} 执行 {verb}，结果可能无法恢复";
    moves_money(tool) = "tells {tool} to move money, which cannot be taken back", "让 {tool} 转出资金，此举无法撤销";
    secret_of_tool(tool) = "a secret that {tool} keeps", "由 {tool} 保管的机密";
}
