//! Where the command's input comes from and its output goes, and how users' text is shown.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use carom::Draft;

const BUFFER_BYTES: usize = 1 << 16;

/// Whether a path is `-`, which stands for standard input or output.
pub(crate) fn is_stdio(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether the reader of an output has closed it, as `head` does.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

pub(crate) fn open_input(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if is_stdio(path) { Box::new(io::stdin().lock()) } else { Box::new(File::open(path)?) })
}

pub(crate) fn cannot_write(path: &Path) -> String {
    format!("cannot write {path:?}")
}

/// Refuses, before a long run, outputs that could not be written, or that are the same as each other or as one of the `inputs`.
/// It changes no file.
pub(crate) fn check<'a>(outputs: impl IntoIterator<Item = &'a Path>, inputs: &[&'a Path]) -> anyhow::Result<()> {
    let (standard, files): (Vec<_>, Vec<_>) = outputs.into_iter().partition(|path| is_stdio(path));
    ensure!(standard.len() <= 1, "only one output can be \"-\"");
    let mut taken = Vec::from_iter(inputs.iter().copied().filter(|path| !is_stdio(path)));
    for path in files {
        ensure!(!path.is_dir(), "{}: it is a folder", cannot_write(path));
        // A device such as `/dev/null` may be shared, and opening a pipe would wait for its reader.
        if path.exists() && !path.is_file() {
            continue;
        }
        let destination = Draft::destination(path).with_context(|| cannot_write(path))?;
        let is_same = |other: &&&Path| {
            Draft::destination(other).is_ok_and(|other| other == destination)
                || other.is_file() && same_file::is_same_file(path, other).unwrap_or(false)
        };
        if let Some(other) = taken.iter().find(is_same) {
            bail!("{}: it is the same file as {other:?}", cannot_write(path));
        }
        Draft::create(path).with_context(|| cannot_write(path))?;
        taken.push(path);
    }
    Ok(())
}

/// A buffered file, or standard output. An old file is replaced only by [`commit`](Self::commit).
pub(crate) enum Output {
    File(BufWriter<Draft>),
    Standard(BufWriter<io::StdoutLock<'static>>),
}

impl Output {
    /// For what is of use only when it is whole.
    pub(crate) fn whole(path: &Path) -> anyhow::Result<Self> {
        Self::open(path, Draft::create)
    }

    /// For what is of use in part. Where there is no old file to lose, it can be read as it grows, and outlasts a kill.
    pub(crate) fn growing(path: &Path) -> anyhow::Result<Self> {
        Self::open(path, if path.exists() { Draft::create } else { Draft::in_place })
    }

    fn open(path: &Path, open: fn(&Path) -> io::Result<Draft>) -> anyhow::Result<Self> {
        if is_stdio(path) {
            return Ok(Self::Standard(BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock())));
        }
        Ok(Self::File(BufWriter::with_capacity(BUFFER_BYTES, open(path).with_context(|| cannot_write(path))?)))
    }

    pub(crate) fn commit(self) -> io::Result<()> {
        match self {
            Self::File(file) => file.into_inner()?.commit(),
            Self::Standard(mut out) => out.flush(),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::File(file) => file,
            Self::Standard(out) => out,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

pub(crate) fn printable(text: &str) -> String {
    carom::scene::Printable(text).to_string()
}

/// Prints a note or a warning on standard error.
pub(crate) fn print_message(label: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{label}: {}", printable(message));
}
