//! Where the command's output goes, and how users' text is shown.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, ensure};

/// Whether a path stands for standard output.
pub(crate) fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// Opens a file to write, or standard output for `-`. It refuses to write over any of `keep`.
pub(crate) fn create(path: &Path, keep: &[&Path]) -> anyhow::Result<BufWriter<Box<dyn Write>>> {
    if is_standard(path) {
        return Ok(BufWriter::with_capacity(1 << 16, Box::new(io::stdout().lock())));
    }
    for other in keep {
        ensure!(!same_file(path, other), "cannot write {path:?}: it is the same file as {other:?}");
    }
    let file = File::create(path).with_context(|| format!("cannot write {path:?}"))?;
    Ok(BufWriter::with_capacity(1 << 16, Box::new(file)))
}

#[cfg(unix)]
fn same_file(a: &Path, b: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    let identity = |path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| (file.dev(), file.ino()));
    identity(a).is_some() && identity(a) == identity(b)
}

#[cfg(not(unix))]
fn same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
}

/// Text with its control characters spelled out, so that it cannot steer a terminal or break a table.
pub(crate) fn printable(text: &str) -> String {
    let reorders = |letter| matches!(letter, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let shown = |letter: char| {
        if letter.is_control() || reorders(letter) { letter.escape_default().to_string() } else { letter.to_string() }
    };
    text.chars().map(shown).collect()
}
