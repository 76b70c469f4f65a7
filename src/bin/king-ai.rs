//! The team: coding agents behind a chat page, every one under the guard.

fn main() -> std::process::ExitCode {
    kingsentry_team_cli::main()
}
