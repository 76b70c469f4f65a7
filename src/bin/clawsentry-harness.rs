//! `clawsentry harness` under the name that a3s-code's users start it by.

fn main() -> std::process::ExitCode {
    kingsentry_guard_cli::harness_main()
}
