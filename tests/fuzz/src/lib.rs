//! Runs the targets under libFuzzer. `docs/internals/fuzzing.md` is the manual.

pub mod targets;

use std::fs;
use std::path::Path;

use targets::Target;

/// Makes a program of one of the [`targets`].
#[macro_export]
macro_rules! fuzz {
    ($target:ident) => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::write_seeds(&$crate::targets::$target),
            |bytes: &[u8]| drop(($crate::targets::$target.run)(bytes))
        );
    };
}

/// Puts a target's seeds in the folder that `cargo fuzz` uses as its corpus, before libFuzzer reads that.
pub fn write_seeds(target: &Target) {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let corpus = here.join("corpus").join(target.name);
    fs::create_dir_all(&corpus).unwrap();
    for (index, seed) in (target.seeds)(&here.join("../..")).iter().enumerate() {
        fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
    }
}
