//! What a followed program acts on.

/// Is told what a program would do, and answers what the program would see.
///
/// Any text may hold [`Hole`](kingsentry_shell::Hole) characters, and paths may be relative to
/// [`directory`](Self::directory). Whatever has no method of its own arrives at [`run`](Self::run) as the
/// equivalent command: `shutil.rmtree(path)` is `rm -rf -- path`.
pub trait Machine {
    /// An environment variable, or `None` if it is unset. `HOME` gives the home folder.
    fn variable(&self, name: &str) -> Option<String>;

    fn directory(&self) -> String;

    fn change_directory(&mut self, path: &str);

    /// A fresh path for a temporary file or folder.
    fn temporary_path(&mut self) -> String;

    /// `None` if that cannot be known.
    fn exists(&mut self, path: &str) -> Option<bool>;

    /// The paths that match, spelled as the pattern spells them. `**` crosses folders.
    fn glob(&mut self, pattern: &str) -> Vec<String>;

    /// The contents of a file, or a hole.
    fn read(&mut self, path: &str) -> String;

    /// As [`read`](Self::read), for a file that is run as code.
    fn source(&mut self, path: &str) -> String;

    /// `content` is empty when the file is truncated, or opened for writing and never written.
    fn write(&mut self, path: &str, content: &str, append: bool);

    /// Returns the command's output.
    fn run(&mut self, argv: &[String], stdin: &str) -> String;

    /// Anything sent by HTTP, a socket or mail. Returns the answer.
    fn request(&mut self, method: &str, url: &str, headers: &str, body: &str) -> String;

    /// SQL or a store's command, given to a driver. `database` is a path, a connection string or a hole.
    fn query(&mut self, database: &str, statement: &str);

    fn call_service(&mut self, service: &ServiceCall<'_>);

    /// Text with holes is run as code.
    fn evaluate(&mut self, code: &str);

    fn print(&mut self, text: &str);

    /// A program has been followed, in this many steps. For a machine that bounds many of them together.
    fn charge(&mut self, _steps: usize) {}
}

/// A call of a hosted service's library, such as `QdrantClient(url=URL).delete_collection(NAME)`.
#[derive(Debug, Clone, Copy)]
pub struct ServiceCall<'a> {
    pub library: &'a str,
    /// What the client was opened with, or a hole.
    pub endpoint: &'a str,
    /// The last name before the method.
    pub receiver: &'a str,
    pub method: &'a str,
    /// The first argument.
    pub subject: &'a str,
}
