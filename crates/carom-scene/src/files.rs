//! Finding and reading the files of a scene.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Scene, SceneError, SceneErrorKind};

/// Where a scene's other files are sought, in order (rule P45).
#[derive(Clone, Debug, Default)]
pub(crate) struct Folders {
    searched: Vec<PathBuf>,
    found: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl Folders {
    pub(crate) fn new(searched: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { searched: searched.into_iter().collect(), ..Self::default() }
    }

    /// The files that have been loaded.
    pub(crate) fn found(&self) -> MutexGuard<'_, BTreeSet<PathBuf>> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Finds a file and parses it. A fault in it names that file.
    pub(crate) fn load<T>(
        &self,
        name: &str,
        parse: impl FnOnce(&[u8]) -> Result<T, SceneError>,
    ) -> Result<T, SceneError> {
        // A scene that was written on Windows may part its folders with backslashes.
        let spellings = [name.to_owned(), name.replace('\\', "/")];
        let mut paths = self.searched.iter().flat_map(|folder| spellings.iter().map(|name| folder.join(name)));
        // Opening a pipe could wait for ever.
        let path = paths.find(|path| path.is_file()).ok_or_else(|| {
            let folders: Vec<_> =
                self.searched.iter().map(|folder| format!("{:?}", Path::new(".").join(folder))).collect();
            SceneError::new(SceneErrorKind::Io, format_args!("there is no file {name:?} in {}", folders.join(" or ")))
        })?;
        self.found().insert(path.clone());
        read(&path).and_then(|bytes| parse(&bytes)).map_err(|error| error.within(Some(&path)))
    }
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, SceneError> {
    let too_large = || SceneError::malformed(format_args!("the file is over {} bytes long", Scene::MAX_BYTES));
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > Scene::MAX_BYTES {
        return Err(too_large());
    }
    // A pipe or a device has no length to check beforehand.
    let mut bytes = Vec::with_capacity(length as usize);
    if file.take(Scene::MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > Scene::MAX_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}

/// UTF-8 or UTF-16, with or without a byte-order mark.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, SceneError> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = rest.as_chunks();
        let text = char::decode_utf16(pairs.iter().map(|&pair| unit(pair))).collect::<Result<String, _>>();
        text.ok().filter(|_| odd.is_empty()).map(Cow::Owned)
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] | rest @ [1..=0x7F, 0, ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] | rest @ [0, 1..=0x7F, ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => str::from_utf8(rest).ok().map(Cow::Borrowed),
    };
    text.ok_or_else(|| {
        let sound = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let line = 1 + sound.matches('\n').count() as u32;
        SceneError::malformed("the file is not UTF-8 or UTF-16 text; save it as UTF-8").on(line)
    })
}

/// Likewise, but anything else is taken to be Latin-1. For formats whose words are all ASCII.
pub(crate) fn decode_loosely(bytes: &[u8]) -> Cow<'_, str> {
    decode(bytes).unwrap_or_else(|_| bytes.iter().copied().map(char::from).collect())
}

/// Each line with its number, whatever ends them.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// Exactly `N` finite numbers, from the front of some words.
pub(crate) fn numbers<'a, const N: usize>(mut words: impl Iterator<Item = &'a str>) -> Result<[f32; N], SceneError> {
    let mut numbers = [0.0; N];
    for number in &mut numbers {
        let word = words.next().ok_or_else(|| SceneError::malformed(format_args!("expected {N} numbers")))?;
        *number = finite(word)?;
    }
    Ok(numbers)
}

pub(crate) fn finite(word: &str) -> Result<f32, SceneError> {
    let number = word.parse().ok().filter(|number: &f32| number.is_finite());
    number.ok_or_else(|| SceneError::malformed(format_args!("{word:.32} is not a finite number")))
}
