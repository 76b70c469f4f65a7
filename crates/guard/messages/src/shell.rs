//! What was passed over in shell text.

messages! { shell:
    long_loop(most) = "a loop was followed for at most {most} rounds, and the other items are unknown",
        "循环最多只跟踪了 {most} 轮，其余各项未知";
    open_loop(most) = "a loop of unknown length was followed for {most} rounds",
        "次数未知的循环只跟踪了 {most} 轮";
    deep_recursion(most) = "a function that calls itself was followed {most} calls deep",
        "递归函数只跟踪了 {most} 层";
    long_sequence(most) = "a sequence in braces was cut after {most} members",
        "花括号序列只展开了前 {most} 项";
    wide_wildcard(most) = "a wildcard has too many names to look through (the limit is {most})",
        "通配符要查看的名称过多（上限为 {most} 个）";
    many_ways(most) = "the script can go more than {most} ways, so what differs between some of them is unknown",
        "脚本的走向超过 {most} 种，其中一些走向之间的差异未知";
    long_value() = "a value or pattern is too long to work out", "某个值或模式过长，未能算出";
    expansion() = "an expansion or wildcard was not worked out exactly", "某个展开或通配符未能精确算出";
    code(construct) = "the code that {construct} runs was not followed", "未跟踪 {construct} 所运行的代码";
}
