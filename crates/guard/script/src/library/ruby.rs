//! Ruby's library.

use super::Action::{self, Command, File, Network, Path, Process};
use super::{
    COPY, Constant, FileAction, LINK, MAKE_FOLDER, MOVE, NetworkAction, Output, PathAction, REMOVE,
    REMOVE_FOLDER, RENAME, Shell, http_verb,
};

pub(super) const MODULES: &str = "base64 csv date digest fileutils find json open3 pathname pp set shellwords tempfile time tmpdir uri yaml";

pub(super) fn constant(name: &str) -> Option<Constant> {
    Some(match name {
        "ENV" => Constant::Environment,
        "ARGV" => Constant::Arguments(0),
        "STDIN" | "$stdin" | "ARGF" | "gets" => Constant::Input,
        "STDOUT" | "STDERR" | "$stdout" | "$stderr" => Constant::Console,
        "__FILE__" => Constant::ProgramFile,
        "__dir__" => Constant::ProgramDirectory,
        _ => return None,
    })
}

pub(super) fn action(module: &str, function: &str) -> Option<Action> {
    Some(match (module, function) {
        ("" | "Kernel", "puts" | "print" | "p" | "pp" | "warn" | "printf") => Action::Print,
        ("" | "Kernel", "system" | "exec" | "sh") | ("" | "Process", "spawn") => {
            Process(Shell::IfSingle, Output::Shown)
        }
        ("", "`") | ("IO", "popen") | ("Open3", _) => Process(Shell::IfSingle, Output::Captured),
        ("" | "Kernel", "eval" | "instance_eval") => Action::Evaluate,
        ("", "require" | "require_relative" | "load") => Action::Require,
        ("", "exit" | "abort" | "raise") => Action::Exit,
        ("", "format" | "sprintf") => Action::Format,
        ("", "lambda" | "proc") => Action::Identity,
        ("", "Pathname") | ("Pathname", "new" | "join") => Path(PathAction::Object),
        ("Process", "kill") => Action::Kill(1, 0),
        ("Dir", "home") => Action::Constant(Constant::Home),
        ("Dir", "pwd" | "getwd") => Action::Constant(Constant::Directory),
        ("Rails", "root") => Action::Constant(Constant::DirectoryObject),
        ("Dir", "tmpdir") => Action::Constant(Constant::TemporaryDirectory),
        ("Dir", "mktmpdir") => File(FileAction::TemporaryPath),
        ("Tempfile", "new" | "create" | "open") => File(FileAction::TemporaryFile),
        ("Dir", "glob") => File(FileAction::Glob),
        ("Dir", "children" | "entries" | "each_child") => File(FileAction::Names),
        ("Pathname", "children") => File(FileAction::Children),
        ("Find", "find") => File(FileAction::Descendants),
        ("Dir" | "FileUtils", "chdir" | "cd") => File(FileAction::ChangeDirectory),
        ("Dir" | "FileUtils" | "Pathname", "rmdir") | ("Dir", "delete" | "unlink") => REMOVE_FOLDER,
        ("File" | "IO" | "Pathname", _) | ("", "open") | ("Dir", "exist?") => {
            return file(function).or_else(|| file_utility(function));
        }
        ("" | "FileUtils" | "Dir", _) => return file_utility(function),
        ("URI", "open") | ("Net", "get_response") => Network(NetworkAction::Http("GET")),
        ("Net", "post_form") => Network(NetworkAction::Http("POST")),
        ("Net" | "HTTParty" | "Faraday" | "RestClient", verb) => return http_verb(verb),
        ("URI", "parse") => Action::Stringify,
        ("Marshal", "load") => Action::Deserialize,
        ("Base64", "decode64" | "strict_decode64") => Action::DecodeBase64,
        ("Shellwords", "escape") => Action::ShellQuote,
        ("Dotenv", "load" | "parse") => Action::LoadDotenv,
        ("Digest", _) => Action::Opaque,
        _ => return None,
    })
}

fn file(function: &str) -> Option<Action> {
    Some(match function {
        "delete" | "unlink" => REMOVE,
        "rename" => RENAME,
        "open" | "new" => File(FileAction::Open("r")),
        "read" | "binread" => File(FileAction::Read),
        "readlines" | "foreach" => File(FileAction::ReadLines),
        "write" | "binwrite" => File(FileAction::Write),
        "truncate" => File(FileAction::Truncate),
        "exist?" => File(FileAction::Exists),
        "file?" | "directory?" => File(FileAction::IsKind),
        "join" => Path(PathAction::Join),
        "expand_path" | "absolute_path" | "realpath" => Path(PathAction::Expand),
        "dirname" | "parent" => Path(PathAction::Parent),
        "basename" => Path(PathAction::Name),
        "extname" => Path(PathAction::Extension),
        _ => return None,
    })
}

fn file_utility(function: &str) -> Option<Action> {
    Some(match function {
        "rm_rf" | "rm_r" | "rmtree" | "remove_dir" | "remove_entry" | "remove_entry_secure" => {
            Command("rm -rf -- $*")
        }
        "rm" | "rm_f" | "remove" | "remove_file" => REMOVE,
        "mv" | "move" => MOVE,
        "cp" | "copy" | "copy_file" => COPY,
        "cp_r" => Command("cp -r -- $1 $2"),
        "ln_s" | "ln_sf" | "symlink" => LINK,
        "mkdir" | "mkdir_p" | "mkpath" => MAKE_FOLDER,
        "chmod" => Command("chmod $o1 -- $2"),
        "chmod_R" => Command("chmod -R $o1 -- $2"),
        "URI" => Action::Stringify,
        _ => return None,
    })
}
