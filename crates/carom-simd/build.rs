//! Tells the crate whether it is optimised.
//!
//! Its arithmetic must be inlined to be fast. But an unoptimised build gives each inlined temporary a stack slot of its own, and the
//! solver's kernels then need more than the 2 MB that a thread has.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimised)");
    if std::env::var_os("OPT_LEVEL").is_some_and(|level| level != "0") {
        println!("cargo::rustc-cfg=optimised");
    }
}
