//! Where the command's output goes, and how users' text is shown.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, bail, ensure};

/// Whether a path is `-`, which stands for standard input or output.
pub(crate) fn is_stdio(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether the reader of an output has closed it, as `head` does.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// A buffered file, or standard output.
pub(crate) type Output = BufWriter<Box<dyn Write>>;

/// Opens the outputs that were asked for. No file loses its contents unless all can be opened, are different from
/// each other, and are none of the `inputs`.
pub(crate) fn create<const N: usize>(
    paths: [Option<&Path>; N],
    inputs: &[&Path],
) -> anyhow::Result<[Option<Output>; N]> {
    ensure!(paths.iter().flatten().filter(|path| is_stdio(path)).count() <= 1, "only one output can be \"-\"");
    let (mut files, mut taken) = ([(); N].map(|()| None), inputs.to_vec());
    for (file, path) in files.iter_mut().zip(paths) {
        let Some(path) = path.filter(|path| !is_stdio(path)) else { continue };
        if let Some(other) = taken.iter().find(|other| is_same_file(path, other)) {
            bail!("cannot write {path:?}: it is the same file as {other:?}");
        }
        let opened = File::options().write(true).create(true).truncate(false).open(path);
        *file = Some(opened.with_context(|| format!("cannot write {path:?}"))?);
        taken.push(path);
    }
    for file in files.iter().flatten() {
        // A pipe or a device has nothing to empty.
        if file.metadata()?.is_file() {
            file.set_len(0)?;
        }
    }
    let mut files = files.into_iter();
    Ok(paths.map(|path| {
        let sink: Box<dyn Write> = match files.next().flatten() {
            Some(file) => Box::new(file),
            None => Box::new(path.map(|_| io::stdout().lock())?),
        };
        Some(BufWriter::with_capacity(1 << 16, sink))
    }))
}

/// Refuses, before a long run, a file that could not be replaced after it, or that is one of the `others`.
pub(crate) fn check_replaceable<'a>(path: &Path, others: impl Iterator<Item = &'a Path>) -> anyhow::Result<()> {
    ensure!(!is_stdio(path), "a world is saved to a file, and not to \"-\"");
    let folder =
        |path: &Path| fs::canonicalize(Path::new(".").join(path).parent()?).ok().filter(|folder| folder.is_dir());
    let Some(own_folder) = folder(path).filter(|_| !path.is_dir()) else {
        bail!("cannot write {path:?}: it is a folder, or its folder is missing");
    };
    for other in others {
        let is_same =
            is_same_file(path, other) || (folder(path), path.file_name()) == (folder(other), other.file_name());
        ensure!(!is_same, "cannot write {path:?}: it is the same file as {other:?}");
    }
    let trial = match fs::metadata(path) {
        // Opening a pipe would wait for its reader.
        Ok(old) if !old.is_file() => Ok(()),
        Ok(_) => File::options().append(true).open(path).map(drop),
        Err(_) if path.is_symlink() => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => tempfile::tempfile_in(own_folder).map(drop),
        Err(error) => Err(error),
    };
    trial.with_context(|| format!("cannot write {path:?}"))
}

/// Only regular files are compared: a device such as `/dev/null` may be shared, and opening a pipe would wait.
fn is_same_file(a: &Path, b: &Path) -> bool {
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

pub(crate) fn printable(text: &str) -> String {
    carom::scene::Printable(text).to_string()
}

/// Prints a note or a warning on standard error.
pub(crate) fn print_message(label: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{label}: {}", printable(message));
}
