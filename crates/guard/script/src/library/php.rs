//! PHP's library.

use super::Action::{self, File, Method, MethodOfSecond, Path, Process};
use super::{
    CHANGE_MODE, COPY, Constant, FileAction, LINK, MAKE_FOLDER, Output, PathAction, REMOVE_FOLDER,
    REMOVE_ONE, RENAME, Shell,
};

pub(super) fn constant(name: &str) -> Option<Constant> {
    Some(match name {
        "$_ENV" | "$_SERVER" => Constant::Environment,
        "$argv" => Constant::Arguments(1),
        "STDIN" => Constant::Input,
        "STDOUT" | "STDERR" => Constant::Console,
        "PHP_EOL" => Constant::Text("\n"),
        "DIRECTORY_SEPARATOR" => Constant::Text("/"),
        "__FILE__" => Constant::ProgramFile,
        "__DIR__" => Constant::ProgramDirectory,
        _ => return None,
    })
}

pub(super) fn action(module: &str, function: &str) -> Option<Action> {
    if !module.is_empty() {
        return None;
    }
    Some(match function {
        "echo" | "print" | "printf" | "print_r" | "var_dump" | "var_export" => Action::Print,
        "die" | "exit" => Action::Exit,
        "system" | "passthru" => Process(Shell::Always, Output::Shown),
        "`" | "exec" | "shell_exec" | "popen" | "proc_open" => Process(Shell::Always, Output::Captured),
        "eval" => Action::Evaluate,
        "include" | "include_once" | "require" | "require_once" => Action::Require,
        "unserialize" => Action::Deserialize,
        "posix_kill" => Action::Kill(0, 1),
        "unlink" => REMOVE_ONE,
        "rmdir" => REMOVE_FOLDER,
        "mkdir" => MAKE_FOLDER,
        "rename" => RENAME,
        "copy" => COPY,
        "symlink" | "link" => LINK,
        "chmod" => CHANGE_MODE,
        "fopen" => File(FileAction::Open("r")),
        "file_get_contents" => File(FileAction::Read),
        "file" => File(FileAction::ReadLines),
        "file_put_contents" => File(FileAction::Write),
        "file_exists" => File(FileAction::Exists),
        "is_file" | "is_dir" => File(FileAction::IsKind),
        "glob" => File(FileAction::Glob),
        "scandir" => File(FileAction::Names),
        "chdir" => File(FileAction::ChangeDirectory),
        "tempnam" => File(FileAction::TemporaryPath),
        "sys_get_temp_dir" => Action::Constant(Constant::TemporaryDirectory),
        "getcwd" => Action::Constant(Constant::Directory),
        "dirname" => Path(PathAction::Parent),
        "basename" => Path(PathAction::Name),
        "realpath" => Path(PathAction::Absolute),
        "fwrite" | "fputs" => Method("write"),
        "fclose" => Method("close"),
        "trim" => Method("trim"),
        "implode" => MethodOfSecond("join"),
        "explode" => MethodOfSecond("split"),
        "array_map" => MethodOfSecond("map"),
        "getenv" => Action::GetVariable,
        "sprintf" => Action::Format,
        "escapeshellarg" => Action::ShellQuote,
        "base64_decode" => Action::DecodeBase64,
        "strlen" | "count" | "isset" | "empty" | "md5" | "sha1" | "hash" | "array_keys" => Action::Opaque,
        _ => return None,
    })
}
