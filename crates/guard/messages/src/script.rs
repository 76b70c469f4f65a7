//! Why part of a program or a task file was not read, and what starting one does.

messages! { script:
    syntax(line) = "line {line} cannot be parsed", "第 {line} 行无法解析";
    construct(name, line) = "line {line} uses `{name}`, which the guard does not follow",
        "第 {line} 行使用了守卫无法跟踪的 `{name}`";
    too_deep(line) = "the code at line {line} is nested too deeply", "第 {line} 行的代码嵌套过深";
    too_many_steps(line) = "the code from line {line} on takes too many steps to follow",
        "从第 {line} 行起的代码需要跟踪的步骤过多";
    too_many_packages(limit) = "it runs in more than {limit} packages", "它在超过 {limit} 个包中运行";
    computed_commands() = "a shell is given commands that are only known once it runs",
        "交给 shell 的命令要到运行时才能确定";

    runs_as(user) = "runs with the rights of {user}", "以 {user} 的权限运行";
    serves(secret) = "serves {secret} over HTTP", "通过 HTTP 提供{secret}";
    changes_registry() = "changes where packages are installed from, from now on", "更改今后安装软件包的来源";
}
