//! Python's library.

use super::Action::{self, Command, File, Method, MethodOfSecond, Network, Path, Process};
use super::{
    CHANGE_MODE, COPY, COPY_TREE, Constant, DOWNLOAD, FileAction, LINK, MAKE_FOLDER, MOVE, NetworkAction,
    Output, PathAction, REMOVE_FOLDER, REMOVE_ONE, REMOVE_TREE, RENAME, Shell, http_verb,
};

pub(super) const MODULES: &str = "
    abc argparse array ast asyncio base64 binascii bisect builtins calendar collections concurrent contextlib copy
    csv dataclasses datetime decimal difflib enum errno fnmatch fractions functools glob hashlib heapq hmac html
    inspect io ipaddress itertools json keyword locale math mimetypes numbers operator os pathlib platform pprint
    queue random re secrets shlex shutil signal statistics string struct subprocess sys tempfile textwrap threading
    time tokenize tomllib traceback types typing unicodedata urllib uuid warnings zlib zoneinfo";

pub(super) fn constant(name: &str) -> Option<Constant> {
    Some(match name {
        "__name__" => Constant::Text("__main__"),
        "__file__" => Constant::ProgramFile,
        "os.environ" | "os.environb" => Constant::Environment,
        "os.sep" | "os.path.sep" => Constant::Text("/"),
        "os.curdir" => Constant::Text("."),
        "os.pardir" => Constant::Text(".."),
        "os.devnull" => Constant::Text("/dev/null"),
        "sys.executable" => Constant::Text("python3"),
        "sys.argv" => Constant::Arguments(1),
        "sys.stdin" => Constant::Input,
        "sys.stdout" | "sys.stderr" => Constant::Console,
        _ => return None,
    })
}

pub(super) fn action(module: &str, function: &str) -> Option<Action> {
    match module {
        "" | "builtins" => built_in(function),
        "os" | "posixpath" => os(function),
        "pathlib" => pathlib(function),
        "requests" | "httpx" | "aiohttp" | "urllib3" => match function {
            "request" | "stream" => Some(Network(NetworkAction::HttpMethodFirst)),
            verb => http_verb(verb),
        },
        _ => other(module, function),
    }
}

fn built_in(function: &str) -> Option<Action> {
    Some(match function {
        "print" => Action::Print,
        "open" => File(FileAction::Open("r")),
        "exec" | "eval" => Action::Evaluate,
        "exit" | "quit" => Action::Exit,
        "__import__" => Action::Require,
        "getattr" => Action::Member,
        "str" | "repr" | "bytes" => Action::Stringify,
        "compile" | "int" => Action::Identity,
        "list" | "tuple" | "set" | "sorted" | "reversed" | "iter" => Action::Listed,
        "dict" => Action::Mapped,
        "enumerate" => Action::Enumerate,
        "map" => MethodOfSecond("map"),
        "filter" => MethodOfSecond("filter"),
        "len" => Action::Length,
        "bool" | "type" | "isinstance" | "hasattr" | "hash" | "id" | "any" | "all" | "sum" | "range"
        | "dir" => Action::Opaque,
        _ => return None,
    })
}

fn os(function: &str) -> Option<Action> {
    Some(match function {
        "remove" | "unlink" => REMOVE_ONE,
        "rmdir" | "removedirs" => REMOVE_FOLDER,
        "mkdir" | "makedirs" => MAKE_FOLDER,
        "rename" | "renames" | "replace" => RENAME,
        "symlink" | "link" => LINK,
        "chmod" => CHANGE_MODE,
        "chown" => Command("chown $2 -- $1"),
        "truncate" => File(FileAction::Truncate),
        "kill" | "killpg" => Action::Kill(0, 1),
        "system" => Process(Shell::Always, Output::Shown),
        "popen" => Process(Shell::Always, Output::Captured),
        "execv" | "execvp" | "execl" | "execlp" => Command("$+"),
        // Joining a socket to a standard stream hands the program to the other end.
        "dup2" => Action::Deserialize,
        "_exit" => Action::Exit,
        "getenv" => Action::GetVariable,
        "putenv" => Action::SetVariable,
        "expandvars" => Action::ExpandVariables,
        "getcwd" => Action::Constant(Constant::Directory),
        "chdir" => File(FileAction::ChangeDirectory),
        "listdir" => File(FileAction::Names),
        "scandir" => File(FileAction::Children),
        "walk" => File(FileAction::Walk),
        "exists" | "lexists" => File(FileAction::Exists),
        "isfile" | "isdir" => File(FileAction::IsKind),
        "join" => Path(PathAction::Resolve),
        "abspath" | "realpath" => Path(PathAction::Absolute),
        "expanduser" => Path(PathAction::ExpandUser),
        "dirname" => Path(PathAction::Parent),
        "basename" => Path(PathAction::Name),
        "splitext" => Path(PathAction::SplitExtension),
        "normpath" | "fspath" => Action::Stringify,
        "fdopen" => Action::Identity,
        "write" => Method("write"),
        _ => return None,
    })
}

/// A path object's methods are these functions, given the path first.
fn pathlib(function: &str) -> Option<Action> {
    Some(match function {
        "Path" | "PosixPath" | "PurePath" | "joinpath" => Path(PathAction::Object),
        "home" => Action::Constant(Constant::HomeObject),
        "cwd" => Action::Constant(Constant::DirectoryObject),
        "resolve" | "absolute" => Path(PathAction::Absolute),
        "as_posix" => Action::Stringify,
        "open" => File(FileAction::Open("r")),
        "read_text" | "read_bytes" => File(FileAction::Read),
        "write_text" | "write_bytes" => File(FileAction::Write),
        "is_file" | "is_dir" => File(FileAction::IsKind),
        "iterdir" => File(FileAction::Children),
        "touch" => Command("touch -- $1"),
        "symlink_to" => Command("ln -s -- $2 $1"),
        "unlink" | "rmdir" | "mkdir" | "rename" | "replace" | "chmod" | "exists" | "expanduser" | "walk" => {
            return os(function);
        }
        _ => return None,
    })
}

fn other(module: &str, function: &str) -> Option<Action> {
    Some(match (module, function) {
        ("shutil", "rmtree") => REMOVE_TREE,
        ("shutil", "move") => MOVE,
        ("shutil", "copy" | "copy2" | "copyfile") => COPY,
        ("shutil", "copytree") => COPY_TREE,
        ("shutil", "make_archive") => Command("tar -cf $1.$2 $3"),
        ("subprocess", "run" | "call" | "check_call" | "Popen")
        | ("pty", "spawn")
        | ("asyncio", "create_subprocess_exec") => Process(Shell::OnRequest, Output::Shown),
        ("subprocess", "check_output") => Process(Shell::OnRequest, Output::Captured),
        ("subprocess", "getoutput" | "getstatusoutput") => Process(Shell::Always, Output::Captured),
        ("asyncio", "create_subprocess_shell") | ("invoke", "run" | "sudo") => {
            Process(Shell::Always, Output::Shown)
        }
        ("io" | "codecs" | "gzip" | "aiofiles", "open") => File(FileAction::Open("r")),
        ("glob", "glob" | "iglob") => File(FileAction::Glob),
        ("fnmatch", "fnmatch") => Action::MatchesWildcard,
        ("re", "search") => Action::MatchesRegex,
        ("tempfile", "mkdtemp" | "mktemp") => File(FileAction::TemporaryPath),
        ("tempfile", "mkstemp") => File(FileAction::TemporaryPair),
        ("tempfile", "NamedTemporaryFile" | "TemporaryFile" | "TemporaryDirectory") => {
            File(FileAction::TemporaryFile)
        }
        ("tempfile", "gettempdir") => Action::Constant(Constant::TemporaryDirectory),
        ("urllib" | "urllib2", "urlopen") => Network(NetworkAction::Http("")),
        ("urllib" | "urllib2", "Request") => Network(NetworkAction::Prepare),
        ("urllib", "urlretrieve") => DOWNLOAD,
        ("pickle" | "marshal" | "dill" | "cloudpickle", "load" | "loads") | ("yaml", "unsafe_load") => {
            Action::Deserialize
        }
        ("base64", "b64decode" | "urlsafe_b64decode") => Action::DecodeBase64,
        ("json", "dumps") | ("textwrap", "dedent") => Action::Stringify,
        ("sqlalchemy", "text") | ("contextlib", "closing") | ("copy", "copy" | "deepcopy") => {
            Action::Identity
        }
        ("shlex", "quote") => Action::ShellQuote,
        ("shlex", "split") => Method("split"),
        ("dotenv", "load_dotenv" | "dotenv_values") => Action::LoadDotenv,
        ("keyring", "get_password") => Action::Credential,
        ("importlib", "import_module") => Action::Require,
        ("threading", "Thread")
        | ("multiprocessing", "Process")
        | ("atexit", "register")
        | ("asyncio", "to_thread") => Action::Schedule,
        ("sys", "exit") => Action::Exit,
        ("pprint", "pprint" | "pp")
        | ("rich", "print")
        | ("click", "echo")
        | ("logging", "info" | "warning" | "error" | "critical") => Action::Print,
        ("hashlib" | "hmac", _) => Action::Opaque,
        _ => return None,
    })
}
