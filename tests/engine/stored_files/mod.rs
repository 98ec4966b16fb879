//! What users have stored opens whole. `tests/stored/README.md` describes the files.
//!
//! The physics may change, so what happens after loading is only checked for being sound.

mod events;
mod inputs;
mod readings;
mod scripts;
mod worlds;

use std::path::{Path, PathBuf};

use carom::SavedWorld;

/// The formats in which every stored world exists, as `NAME-FORMAT.world`. Each test of a world runs on all of them.
const WORLD_FORMATS: &[u32] = &[1, 2];

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("stored").join(name)
}

fn bytes_of(name: &str) -> Vec<u8> {
    std::fs::read(stored(name)).unwrap()
}

fn text_of(name: &str) -> String {
    std::fs::read_to_string(stored(name)).unwrap()
}

fn stored_world(name: &str, format: u32) -> SavedWorld {
    let file = format!("{name}-{format}.world");
    let path = [stored("worlds").join(&file), stored(&file)].into_iter().find(|path| path.exists());
    SavedWorld::read(path.expect(&file)).unwrap()
}

fn through_bytes(saved: &SavedWorld) -> SavedWorld {
    SavedWorld::from_bytes(&saved.to_bytes().unwrap()).unwrap()
}

/// Opens a stored world in each format: as it is, after its file is written again, and after it is opened and saved.
fn each_form<T>(name: &str, open: impl Fn(SavedWorld) -> T, save: impl Fn(&T) -> SavedWorld) -> Vec<(String, T)> {
    let forms = WORLD_FORMATS.iter().flat_map(|&format| {
        let file = format!("{name}-{format}.world");
        let saved = stored_world(name, format);
        let resaved = through_bytes(&save(&open(saved.clone())));
        [
            (format!("{file}, rewritten"), through_bytes(&saved)),
            (format!("{file}, saved again"), resaved),
            (file, saved),
        ]
    });
    forms.map(|(label, saved)| (label, open(saved))).collect()
}

/// Compares lines with those in `readings/NAME.txt`. Real numbers may differ by rounding, since some are computed.
#[track_caller]
fn assert_reads_as(name: &str, label: &str, lines: &[String]) {
    fn words(line: &str) -> Vec<&str> {
        line.split([' ', ',', '=', '[', ']', '(', ')']).collect()
    }
    let same_word = |(found, expected): (&&str, &&str)| match (found.parse::<f64>(), expected.parse::<f64>()) {
        (Ok(a), Ok(b)) if expected.contains(['.', 'e']) => (a - b).abs() <= 1e-5 * (1.0 + b.abs()),
        _ => found == expected,
    };
    let expected = text_of(&format!("readings/{name}.txt"));
    for (number, (found, expected)) in (1..).zip(lines.iter().zip(expected.lines())) {
        let (a, b) = (words(found), words(expected));
        let same = a.len() == b.len() && a.iter().zip(&b).all(same_word);
        assert!(same, "{label}, line {number} of {name}.txt\n   found: {found}\nexpected: {expected}");
    }
    assert_eq!(lines.len(), expected.lines().count(), "{label}: the number of lines in {name}.txt");
}
