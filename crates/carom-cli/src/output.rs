//! Where the command's output goes, and how users' text is shown.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, bail, ensure};

/// Whether a path stands for standard output.
pub(crate) fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether whoever was reading has had all that they wanted.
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
    ensure!(paths.iter().flatten().filter(|path| is_standard(path)).count() <= 1, "only one output can be \"-\"");
    let (mut files, mut taken) = ([(); N].map(|()| None), inputs.to_vec());
    for (file, path) in files.iter_mut().zip(paths) {
        let Some(path) = path.filter(|path| !is_standard(path)) else { continue };
        if let Some(other) = taken.iter().find(|other| same_file(path, other)) {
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
    ensure!(!is_standard(path), "a world is saved to a file, and not to \"-\"");
    let folder =
        |path: &Path| fs::canonicalize(Path::new(".").join(path).parent()?).ok().filter(|folder| folder.is_dir());
    ensure!(
        folder(path).is_some() && !path.is_dir(),
        "cannot write {path:?}: it is a folder, or its folder is missing"
    );
    for other in others {
        let is_same = same_file(path, other) || (folder(path), path.file_name()) == (folder(other), other.file_name());
        ensure!(!is_same, "cannot write {path:?}: it is the same file as {other:?}");
    }
    let trial = match fs::metadata(path) {
        // Opening a pipe would wait for its reader.
        Ok(old) if !old.is_file() => Ok(()),
        Ok(_) => File::options().append(true).open(path).map(drop),
        Err(_) if path.is_symlink() => Ok(()),
        Err(_) => File::create_new(path).and_then(|_| fs::remove_file(path)),
    };
    trial.with_context(|| format!("cannot write {path:?}"))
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

pub(crate) fn printable(text: &str) -> String {
    carom::scene::Printable(text).to_string()
}

/// Says something on standard error.
pub(crate) fn tell(label: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{label}: {}", printable(message));
}
