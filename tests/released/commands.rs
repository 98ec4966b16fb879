//! The `carom` command lines of the released manual.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use libtest_mimic::{Failed, Trial};

use crate::succeeds;

/// The lines of one session run in order, in one folder. `view` is given `--no-open`, so that no browser starts.
const SESSIONS: &[(&str, &[&str])] = &[
    (
        "run",
        &[
            "run docs/scenes/tumble.json",
            "run docs/scenes/valley.json",
            "run docs/scenes/parcel.json --trace - --states 10",
            "run docs/scenes/parcel.json --trace parcel.jsonl --no-events --threads 2",
            "run docs/scenes/parcel.json --record -",
            "run docs/scenes/dice.scn",
            "run docs/scenes/dice.scn --search docs --search docs/scenes --steps 1",
            #[cfg(target_arch = "x86_64")]
            "run docs/scenes/parcel.json --simd sse2",
        ],
    ),
    ("check", &["check docs/scenes/valley.json", "schema"]),
    ("save", &["run docs/scenes/parcel.json --steps 30 --save parcel.world", "run parcel.world --steps 60"]),
    (
        "events",
        &[
            "run docs/scenes/parcel.json --record parcel.carom",
            "events parcel.carom --body parcel --kind found,lost,force",
            "events parcel.carom --steps 100..160 --json",
        ],
    ),
    (
        "view",
        &[
            "view docs/scenes/ricochet.json --no-open",
            "run docs/scenes/valley.json --report-all --record valley.carom",
            "view valley.carom --output valley.html --no-open",
        ],
    ),
    (
        "explain",
        &[
            r#"explain docs/scenes/ricochet.json pellet "left wall""#,
            r#"explain docs/scenes/ricochet.json pellet "left wall" --steps 1"#,
        ],
    ),
];

pub(crate) fn trials() -> impl Iterator<Item = Trial> {
    SESSIONS.iter().map(|&(name, lines)| Trial::test(format!("commands/{name}"), move || run_session(lines)))
}

fn run_session(lines: &[&str]) -> Result<(), Failed> {
    let (carom, folder) = (carom()?, tempfile::tempdir()?);
    copy_scenes(&folder.path().join("docs/scenes"))?;
    lines.iter().try_for_each(|line| succeeds(Command::new(&carom).args(words(line)).current_dir(&folder)))
}

/// Cargo tells a test the paths of its own package's programs only, but puts all programs in the folder above it.
fn carom() -> Result<PathBuf, Failed> {
    let test = env::current_exe()?;
    let folder = test.ancestors().nth(2).ok_or("the test is not in a target folder")?;
    let carom = folder.join("carom").with_extension(env::consts::EXE_EXTENSION);
    carom
        .exists()
        .then_some(carom)
        .ok_or_else(|| "the carom command is not built: run `cargo build -p carom-cli`".into())
}

/// Copies the scenes as they were released. The repository must still have a scene at each released path.
fn copy_scenes(destination: &Path) -> Result<(), Failed> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    fs::create_dir_all(destination)?;
    for scene in fs::read_dir(here.join("scenes"))? {
        let name = scene?.file_name();
        if !here.join("../../docs/scenes").join(&name).exists() {
            return Err(format!("docs/scenes/{} has gone", name.display()).into());
        }
        fs::copy(here.join("scenes").join(&name), destination.join(&name))?;
    }
    Ok(())
}

/// Splits a line at the spaces that are outside double quotes.
fn words(line: &str) -> Vec<&str> {
    let parts = line.split('"').zip([false, true].into_iter().cycle());
    parts.flat_map(|(part, quoted)| if quoted { vec![part] } else { part.split_whitespace().collect() }).collect()
}
