//! The hook starts once per tool call, and relocating a position-independent program of this size
//! is a tenth of its whole run.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |key, value: &str| std::env::var(key).is_ok_and(|actual| actual == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        println!("cargo::rustc-link-arg-bin=clawsentry=-no-pie");
    }
}
