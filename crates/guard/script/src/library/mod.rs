//! What each language's library calls do, as tables.
//!
//! A call is looked up by its module and its last name, so `os.path.join` is `("os", "join")` and
//! `fs.promises.rm` is `("fs", "rm")`. A built-in function has the module `""`.

mod javascript;
mod perl;
mod php;
mod python;
mod ruby;

pub(crate) use javascript::module_name;

use crate::Language;

#[derive(Clone, Copy)]
pub(crate) enum Action {
    /// The equivalent command. `$1` and `$2` are arguments; `$*` is all of them; `$o1` and `$o2` are in octal.
    Command(&'static str),
    Process(Shell, Output),
    File(FileAction),
    Path(PathAction),
    Network(NetworkAction),
    /// The first argument's method of this name.
    Method(&'static str),
    /// The second argument's method of this name, as in `join(separator, list)`.
    MethodOfSecond(&'static str),
    /// Gives its first argument.
    Identity,
    /// Gives the text of its first argument.
    Stringify,
    /// Gives an answer that reveals nothing of its arguments.
    Opaque,
    /// Gives a password from a store.
    Credential,
    Constant(Constant),
    Length,
    Listed,
    Mapped,
    Enumerate,
    Member,
    Regex,
    MatchesRegex,
    MatchesWildcard,
    Format,
    ShellQuote,
    DecodeBase64,
    /// `Buffer.from`, which decodes when it is told to.
    Bytes,
    Print,
    /// Prints, then ends the program.
    Exit,
    /// Sends the signal at the second position to the process at the first.
    Kill(usize, usize),
    Evaluate,
    /// Loads data in a format that can run code.
    Deserialize,
    Require,
    GetVariable,
    SetVariable,
    ExpandVariables,
    LoadDotenv,
    /// Calls its first argument or its `target`, later.
    Schedule,
    Promise,
    /// Perl's `shift`.
    Shift,
}

/// When a process's command line goes through a shell.
#[derive(Clone, Copy)]
pub(crate) enum Shell {
    Always,
    /// With a `shell` option.
    OnRequest,
    /// When it is one string.
    IfSingle,
}

/// Where a process's output goes, unless an option says otherwise.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Output {
    Shown,
    Captured,
}

#[derive(Clone, Copy)]
pub(crate) enum FileAction {
    /// With this mode, unless the call gives one.
    Open(&'static str),
    /// Perl's `open`, whose mode may be part of the name.
    OpenPerl,
    Read,
    ReadLines,
    Write,
    Append,
    Truncate,
    /// Node's `rm` or `rmdir`: this command, unless the options say `recursive`.
    Remove(&'static str),
    Exists,
    /// Like `Exists`, but something that exists may be of the wrong kind.
    IsKind,
    Glob,
    /// The names in a folder.
    Names,
    /// The paths in a folder.
    Children,
    Descendants,
    Walk,
    ChangeDirectory,
    TemporaryPath,
    TemporaryFile,
    /// Python's `mkstemp`, which gives a descriptor and a path.
    TemporaryPair,
}

#[derive(Clone, Copy)]
pub(crate) enum PathAction {
    Join,
    /// A join where an absolute part starts over.
    Resolve,
    Absolute,
    /// Ruby's `expand_path`: absolute, with `~` expanded, from an optional base.
    Expand,
    ExpandUser,
    /// A URL from an optional base, which may be a file.
    Url,
    Object,
    Parent,
    Name,
    Extension,
    SplitExtension,
}

#[derive(Clone, Copy)]
pub(crate) enum NetworkAction {
    /// With this method, unless the options give one. Without a body, `""` is GET and otherwise POST.
    Http(&'static str),
    /// The method comes before the URL.
    HttpMethodFirst,
    /// Builds a request that is sent later.
    Prepare,
    /// Starts a request whose body is written afterwards.
    Start,
}

#[derive(Clone, Copy)]
pub(crate) enum Constant {
    Text(&'static str),
    Environment,
    /// The command line, after this many words for the interpreter and the program.
    Arguments(usize),
    Input,
    Console,
    Home,
    HomeObject,
    Directory,
    DirectoryObject,
    TemporaryDirectory,
    ProgramFile,
    ProgramDirectory,
    /// The function that loads modules.
    Require,
}

/// The module and the last name in a dotted name.
pub(crate) fn split(name: &str) -> (&str, &str) {
    match name.rsplit_once('.') {
        Some((owner, last)) => (owner.split(['.', '(']).next().unwrap_or(owner), last),
        None => ("", name),
    }
}

pub(crate) fn action(language: Language, name: &str) -> Option<Action> {
    let (module, function) = split(name);
    // An HTTP client has its module's functions. Other results are objects of their own.
    let is_client = matches!(module, "requests" | "httpx" | "aiohttp" | "urllib3" | "axios" | "LWP" | "HTTP");
    if name.contains('(') && !(is_client && name.matches(").").count() == 1 && is_method_of_result(name)) {
        return None;
    }
    match language {
        Language::Python => python::action(module, function),
        Language::JavaScript => javascript::action(module, function),
        Language::Ruby => ruby::action(module, function),
        Language::Perl => perl::action(module, function),
        Language::Php => php::action(module, function),
    }
}

fn is_method_of_result(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(owner, _)| owner.ends_with(')'))
}

pub(crate) fn constant(language: Language, name: &str) -> Option<Constant> {
    match language {
        Language::Python => python::constant(name),
        Language::JavaScript => javascript::constant(name),
        Language::Ruby => ruby::constant(name),
        Language::Perl => perl::constant(name),
        Language::Php => php::constant(name),
    }
}

pub(crate) fn knows(language: Language, name: &str) -> bool {
    action(language, name).is_some() || constant(language, name).is_some()
}

/// Whether a module only computes, or has its effects in the tables. Any other is code that was not read.
pub(crate) fn is_modelled(language: Language, module: &str) -> bool {
    let (modules, name) = match language {
        Language::Python => (python::MODULES, module.split('.').next().unwrap_or(module).to_owned()),
        Language::JavaScript if crate::paths::split_extension(module).1 == ".json" => return true,
        Language::JavaScript => (javascript::MODULES, module_name(module)),
        Language::Ruby => (ruby::MODULES, module.to_owned()),
        Language::Perl => (perl::MODULES, module.to_owned()),
        Language::Php => return false,
    };
    modules.split_ascii_whitespace().any(|known| known == name)
}

/// The request made by a function that is named for its HTTP method.
fn http_verb(function: &str) -> Option<Action> {
    let methods = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];
    let method = methods.into_iter().find(|method| method.eq_ignore_ascii_case(function))?;
    Some(Action::Network(NetworkAction::Http(method)))
}

const REMOVE: Action = Action::Command("rm -- $*");
const REMOVE_ONE: Action = Action::Command("rm -- $1");
const REMOVE_TREE: Action = Action::Command("rm -rf -- $1");
const REMOVE_FOLDER: Action = Action::Command("rmdir -- $1");
const MAKE_FOLDER: Action = Action::Command("mkdir -p -- $1");
const RENAME: Action = Action::Command("mv -T -- $1 $2");
const MOVE: Action = Action::Command("mv -- $1 $2");
const COPY: Action = Action::Command("cp -- $1 $2");
const COPY_TREE: Action = Action::Command("cp -rT -- $1 $2");
const LINK: Action = Action::Command("ln -s -- $1 $2");
const CHANGE_MODE: Action = Action::Command("chmod $o2 -- $1");
const DOWNLOAD: Action = Action::Command("curl -o $2 $1");
