//! `clawsentry harness` under the name that a3s-code's users start it by.

fn main() -> std::process::ExitCode {
    let command = ["clawsentry", "harness"].map(Into::into);
    kingsentry_hook::main(&command.into_iter().chain(std::env::args_os().skip(1)).collect::<Vec<_>>())
}
