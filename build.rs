//! The hook starts once per tool call, so the dynamic loader's work is a large part of its time.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |key, value: &str| std::env::var(key).is_ok_and(|actual| actual == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        // No relocations to apply, and no libgcc_s to load.
        println!("cargo::rustc-link-arg-bin=clawsentry=-no-pie");
        println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
    }
}
