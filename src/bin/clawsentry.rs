//! The guard that coding CLIs call before each tool call and prompt.

fn main() -> std::process::ExitCode {
    kingsentry_guard_cli::main()
}
