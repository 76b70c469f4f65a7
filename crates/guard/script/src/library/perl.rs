//! Perl's library. Modules export their functions, so most are known by their last name alone.

use super::Action::{self, Command, File, Method, MethodOfSecond, Network, Path, Process};
use super::{
    COPY, Constant, DOWNLOAD, FileAction, LINK, MAKE_FOLDER, MOVE, NetworkAction, Output, PathAction, REMOVE,
    REMOVE_FOLDER, RENAME, Shell, http_verb,
};

pub(super) const MODULES: &str = "
    strict warnings utf8 feature constant vars open Cwd Data::Dumper File::Basename File::Copy File::Path File::Spec
    File::Temp JSON::PP List::Util MIME::Base64 POSIX Time::HiRes";

pub(super) fn constant(name: &str) -> Option<Constant> {
    Some(match name {
        "$ENV" => Constant::Environment,
        "$ARGV" => Constant::Arguments(0),
        "STDIN" => Constant::Input,
        "STDOUT" | "STDERR" => Constant::Console,
        "$0" | "__FILE__" => Constant::ProgramFile,
        _ => return None,
    })
}

pub(super) fn action(module: &str, function: &str) -> Option<Action> {
    match (module, function) {
        ("LWP" | "HTTP", verb) => return http_verb(verb),
        ("" | "CORE" | "File" | "Cwd" | "MIME" | "Digest", _) => {}
        _ => return None,
    }
    Some(match function {
        "print" | "say" | "printf" | "warn" => Action::Print,
        "die" | "exit" => Action::Exit,
        "system" | "exec" => Process(Shell::IfSingle, Output::Shown),
        "`" | "readpipe" => Process(Shell::Always, Output::Captured),
        "eval" => Action::Evaluate,
        "require" | "do" => Action::Require,
        "kill" => Action::Kill(1, 0),
        "unlink" => REMOVE,
        "rmtree" | "remove_tree" => Command("rm -rf -- $*"),
        "rmdir" => REMOVE_FOLDER,
        "mkdir" | "mkpath" | "make_path" => MAKE_FOLDER,
        "rename" => RENAME,
        "move" | "mv" => MOVE,
        "copy" | "cp" => COPY,
        "symlink" | "link" => LINK,
        "chmod" => Command("chmod $o1 -- $2"),
        "truncate" => File(FileAction::Truncate),
        "open" => File(FileAction::OpenPerl),
        "opendir" => File(FileAction::Names),
        "read_file" => File(FileAction::Read),
        "write_file" => File(FileAction::Write),
        "-e" => File(FileAction::IsKind),
        "glob" => File(FileAction::Glob),
        "chdir" => File(FileAction::ChangeDirectory),
        "tempdir" => File(FileAction::TemporaryPath),
        "tempfile" => File(FileAction::TemporaryPair),
        "catfile" | "catdir" => Path(PathAction::Join),
        "dirname" => Path(PathAction::Parent),
        "basename" => Path(PathAction::Name),
        "abs_path" => Path(PathAction::Absolute),
        "cwd" | "getcwd" => Action::Constant(Constant::Directory),
        "get" => Network(NetworkAction::Http("GET")),
        "getstore" => DOWNLOAD,
        "readline" => Method("read"),
        "close" => Method("close"),
        "keys" => Method("keys"),
        "values" => Method("values"),
        "push" => Method("push"),
        "join" => MethodOfSecond("join"),
        "split" => MethodOfSecond("split"),
        "map" => MethodOfSecond("map"),
        "grep" => MethodOfSecond("filter"),
        "shift" => Action::Shift,
        "sprintf" => Action::Format,
        "readdir" | "sort" | "reverse" => Action::Identity,
        "decode_base64" => Action::DecodeBase64,
        "length" | "defined" | "exists" | "scalar" | "chomp" | "md5_hex" | "sha256_hex" => Action::Opaque,
        _ => return None,
    })
}
