//! The libraries of Node, Deno and Bun.

use super::Action::{self, Command, File, Method, Network, Path, Process};
use super::{
    CHANGE_MODE, COPY, COPY_TREE, Constant, FileAction, LINK, MAKE_FOLDER, NetworkAction, Output, PathAction,
    REMOVE_ONE, REMOVE_TREE, RENAME, Shell, http_verb,
};

pub(super) const MODULES: &str = "assert assert/strict buffer child_process crypto events fs os path perf_hooks process querystring readline url util";

/// The name that the tables know an imported module by.
pub(crate) fn module_name(specifier: &str) -> String {
    match specifier.trim_start_matches("node:").trim_start_matches("npm:").trim_start_matches("jsr:") {
        "fs/promises" | "fs-extra" | "graceful-fs" | "@std/fs" => "fs".to_owned(),
        "path/posix" | "@std/path" | "pathe" => "path".to_owned(),
        "bun" => "Bun".to_owned(),
        "dax" | "dax-sh" | "@david/dax" => "$".to_owned(),
        "node-fetch" | "cross-fetch" => "fetch".to_owned(),
        "fast-glob" | "globby" => "glob".to_owned(),
        other => other.replace(['.', '('], "_"),
    }
}

pub(super) fn constant(name: &str) -> Option<Constant> {
    Some(match name {
        "process.env" | "Deno.env" | "Bun.env" | "import.meta.env" => Constant::Environment,
        "process.argv" | "Bun.argv" => Constant::Arguments(2),
        "Deno.args" => Constant::Arguments(0),
        "process.stdin" => Constant::Input,
        "process.stdout" | "process.stderr" => Constant::Console,
        "process.execPath" => Constant::Text("node"),
        "path.sep" => Constant::Text("/"),
        "__filename" | "import.meta.url" | "import.meta.filename" | "import.meta.path" => {
            Constant::ProgramFile
        }
        "__dirname" | "import.meta.dirname" | "import.meta.dir" => Constant::ProgramDirectory,
        _ => return None,
    })
}

pub(super) fn action(module: &str, function: &str) -> Option<Action> {
    let function = function.strip_suffix("Sync").unwrap_or(function);
    Some(match (module, function) {
        ("child_process" | "execa", "exec" | "execaCommand") | ("" | "$" | "zx" | "Bun" | "execa", "$") => {
            Process(Shell::Always, Output::Captured)
        }
        ("child_process" | "Bun", "spawn" | "execFile") | ("" | "execa", "execa") | ("Deno", "Command") => {
            Process(Shell::OnRequest, Output::Captured)
        }
        ("fs" | "Deno", _) => return files(function),
        ("shelljs", "exec") => Process(Shell::Always, Output::Shown),
        ("shelljs", "rm") => Command("rm $*"),
        ("" | "rimraf", "rimraf") | ("rimraf", "sync") => REMOVE_TREE,
        ("" | "glob", "glob") | ("glob", "sync") => File(FileAction::Glob),
        ("Bun", "write") => File(FileAction::Write),
        ("Bun", "file") => File(FileAction::Read),
        ("path", "join") => Path(PathAction::Join),
        ("path", "resolve") => Path(PathAction::Absolute),
        ("path", "dirname") => Path(PathAction::Parent),
        ("path", "basename") => Path(PathAction::Name),
        ("path", "extname") => Path(PathAction::Extension),
        ("", "URL") => Path(PathAction::Url),
        ("os", "homedir") => Action::Constant(Constant::Home),
        ("os", "tmpdir") => Action::Constant(Constant::TemporaryDirectory),
        ("process", "cwd") => Action::Constant(Constant::Directory),
        ("process", "chdir") => File(FileAction::ChangeDirectory),
        ("process", "kill") => Action::Kill(0, 1),
        ("process", "exit") => Action::Exit,
        ("console", "log" | "error" | "warn" | "info" | "debug" | "dir" | "table") => Action::Print,
        ("" | "globalThis" | "undici", "fetch") | ("", "axios" | "got") | ("axios", "request") => {
            Network(NetworkAction::Http(""))
        }
        ("axios" | "got", verb) => return http_verb(verb),
        ("http" | "https", "get" | "request") => Network(NetworkAction::Start),
        ("", "eval" | "Function") | ("vm", "runInThisContext" | "runInNewContext" | "Script") => {
            Action::Evaluate
        }
        ("", "require" | "import") => Action::Require,
        ("module", "createRequire") => Action::Constant(Constant::Require),
        ("dotenv", "config") | ("process", "loadEnvFile") => Action::LoadDotenv,
        ("dotenv", "parse")
        | ("util", "promisify")
        | ("path", "normalize" | "fromFileUrl")
        | ("Bun" | "url", "fileURLToPath")
        | ("Promise", "resolve" | "all")
        | ("Object", "freeze") => Action::Identity,
        ("", "String") | ("JSON", "stringify") => Action::Stringify,
        ("", "atob") => Action::DecodeBase64,
        ("Buffer", "from") => Action::Bytes,
        ("", "Set") | ("Array", "from") => Action::Listed,
        ("", "RegExp") => Action::Regex,
        ("", "Promise") => Action::Promise,
        ("Object", "keys") => Method("keys"),
        ("Object", "values") => Method("values"),
        ("Object", "entries") => Method("entries"),
        ("", "Boolean") | ("Array", "isArray") | ("Buffer", "byteLength") | ("crypto", "hash") => {
            Action::Opaque
        }
        _ => return None,
    })
}

fn files(function: &str) -> Option<Action> {
    Some(match function {
        "rm" => File(FileAction::Remove("rm -- $1")),
        "rmdir" => File(FileAction::Remove("rmdir -- $1")),
        "unlink" => REMOVE_ONE,
        "remove" => REMOVE_TREE,
        "emptyDir" => Command("find $1 -mindepth 1 -delete"),
        "mkdir" | "ensureDir" | "mkdirp" => MAKE_FOLDER,
        "rename" | "move" => RENAME,
        "copyFile" => COPY,
        "cp" | "copy" => COPY_TREE,
        "symlink" | "link" => LINK,
        "chmod" => CHANGE_MODE,
        "truncate" => File(FileAction::Truncate),
        "open" => File(FileAction::Open("r")),
        "createWriteStream" => File(FileAction::Open("w")),
        "createReadStream" | "readFile" | "readTextFile" | "readJson" => File(FileAction::Read),
        "writeFile" | "writeTextFile" | "outputFile" | "writeJson" => File(FileAction::Write),
        "appendFile" => File(FileAction::Append),
        "write" => Method("write"),
        "close" => Method("close"),
        "exists" | "pathExists" => File(FileAction::Exists),
        "readdir" => File(FileAction::Names),
        "glob" => File(FileAction::Glob),
        "mkdtemp" | "makeTempDir" => File(FileAction::TemporaryPath),
        "realpath" => Path(PathAction::Absolute),
        _ => return None,
    })
}
