//! All of `clawsentry`'s commands, the gateway among them. `clawsentry` hands over to this program.

fn main() -> std::process::ExitCode {
    kingsentry_guard_cli::main()
}
