//! The guard that coding CLIs call before each tool call and prompt.

fn main() -> std::process::ExitCode {
    kingsentry_hook::main(&std::env::args_os().collect::<Vec<_>>())
}
