//! What goes wrong with a conversation's folder or worktree.

messages! { workspace:
    gone(path) = "the workspace {path} no longer exists", "工作区 {path} 已不存在";
    no_repository(path) = "{path} is not in a git repository", "{path} 不在 git 仓库中";
    old_git(version) =
        "worktrees need git 2.38 or later, and this is {version}; upgrade git, or work in place",
        "工作树需要 git 2.38 或更高版本，而当前是 {version}；请升级 git，或直接在文件夹中工作";
    no_snapshot(cause) = "the changes cannot be shown: {cause}", "无法显示改动：{cause}";
    in_place() = "this conversation works in your own folder, so there is no branch to merge",
        "此对话直接在你的文件夹中工作，没有可合并的分支";
    too_many_changes(count) =
        "{count} files have changed, which is too many to show; is a build folder missing from .gitignore?",
        "有 {count} 个文件发生了改动，多得无法显示；是不是 .gitignore 漏了构建文件夹？";
    not_offered(folder) =
        "this computer does not offer {folder}; start king-ai there, or add it to KING_AI_WORKSPACES",
        "这台电脑没有提供 {folder}；请在那里启动 king-ai，或把它加入 KING_AI_WORKSPACES";
    moved() = "the conversation has moved to another folder", "对话已移到另一个文件夹";
    undo_later() = "an agent is working there; undo when its turn has ended",
        "有智能体正在那里工作；请等它本轮结束后再撤销";
    nothing_to_undo() = "this turn changed no file, or its checkpoints are gone",
        "本轮没有改动任何文件，或它的检查点已不存在";

    // Warnings when a worktree is opened.
    branch_gone(branch) = "The branch {branch} is gone, so the conversation starts a new one.",
        "分支 {branch} 已不存在，因此对话将新建一个分支。";
    without_edits(files) =
        "The worktree starts from your last commit, without your uncommitted edits in {files}. To have the agents build on them, commit them and ask an agent to merge your branch.",
        "工作树从你的最新提交开始，不包含你在 {files} 中尚未提交的修改。要让智能体在这些修改的基础上工作，请先提交，再让智能体合并你的分支。";
    replaced(old, path, branch) =
        "The worktree of {old} could not be used, so the work goes on in {path}, on the branch {branch}.",
        "{old} 的工作树无法使用，因此工作将在 {path} 中的分支 {branch} 上继续。";
    edits_dropped(branch, tip) =
        "The branch {branch} began with a copy of your uncommitted edits. It now holds only the agents' work. Its earlier state is the commit {tip}.",
        "分支 {branch} 起初带有你未提交修改的副本，现在只包含智能体的工作。它之前的状态是提交 {tip}。";
    edits_stay(branch) =
        "The branch {branch} begins with a copy of your uncommitted edits, which cannot be taken out yet. Merge leaves them out, but a push would publish them.",
        "分支 {branch} 起初带有你未提交修改的副本，目前还无法去除。合并时不会带上它们，但推送会把它们发布出去。";
    submodule_empty(path, cause) = "The submodule {path} was left empty: {cause}",
        "子模块 {path} 保持为空：{cause}";

    // Why a worktree must stay.
    off_branch() = "it has left its branch", "它已离开自己的分支";
    uncommitted(files) = "it has uncommitted changes in {files}", "它在 {files} 中有未提交的改动";
    unmerged() = "its branch has work that is not merged", "它的分支上有尚未合并的工作";
    submodule_commits(path) = "its submodule {path} has commits that are neither merged nor pushed",
        "它的子模块 {path} 中有既未合并也未推送的提交";
    ignored_files(files) =
        "it has ignored files that no tool makes and your checkout does not have the same: {files}",
        "它含有被忽略的文件，这些文件不是工具生成的，你的工作目录中也没有相同的副本：{files}";
}
