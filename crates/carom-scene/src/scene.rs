//! Reading a scene file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use carom_world::WorldBuilder;
use serde::Deserialize;

use crate::format::SceneFile;
use crate::{Run, SceneError, build};

/// A description of one simulation.
#[derive(Clone, Debug)]
pub struct Scene(SceneFile);

impl Scene {
    /// The version of the format that this release reads.
    pub const FORMAT: u32 = 1;
    /// The largest file that is read, in bytes.
    pub const MOST_BYTES: u64 = 1 << 30;

    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read, is too large, or is not a scene.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let too_large = || SceneError::invalid("the file", format_args!("it is over {} bytes long", Self::MOST_BYTES));
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        if length > Self::MOST_BYTES {
            return Err(too_large());
        }
        // A pipe or a device has no length to check beforehand.
        let mut bytes = Vec::with_capacity(length as usize);
        if file.take(Self::MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 > Self::MOST_BYTES {
            return Err(too_large());
        }
        Self::from_json(&decode(bytes)?)
    }

    /// Parses the text of a scene.
    ///
    /// # Errors
    /// If it is not a scene, or is of another version of the format.
    pub fn from_json(text: &str) -> Result<Self, SceneError> {
        #[derive(Deserialize)]
        struct Version {
            format: Option<u32>,
        }

        let text = text.trim_start_matches('\u{FEFF}');
        if text.trim_start().starts_with('[') {
            return Err(SceneError::invalid("the file", "a scene is a JSON object, not a list"));
        }
        let parsed = serde_json::from_str::<SceneFile>(text);
        // A newer file fails on its new keys, and its version is the better explanation.
        let version = match &parsed {
            Ok(file) => file.format,
            Err(_) => serde_json::from_str::<Version>(text).ok().and_then(|version| version.format),
        };
        match version {
            Some(other) if other != Self::FORMAT => {
                Err(SceneError::unsupported("format", format_args!("format {other}")))
            }
            _ => Ok(Self(parsed?)),
        }
    }

    /// What the file says of itself.
    pub fn about(&self) -> &str {
        &self.0.about
    }

    /// Builds the scene's world. `builder` gives what a file does not, such as the threads.
    ///
    /// # Errors
    /// If a name is unknown or repeated, the world refuses a value, or the scene needs a feature that is missing.
    pub fn start(self, builder: WorldBuilder) -> Result<Run, SceneError> {
        build::start(self.0, builder)
    }
}

/// UTF-8, or UTF-16 with a byte-order mark.
fn decode(bytes: Vec<u8>) -> Result<String, SceneError> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = rest.as_chunks();
        char::decode_utf16(pairs.iter().map(|&pair| unit(pair)))
            .collect::<Result<String, _>>()
            .ok()
            .filter(|_| odd.is_empty())
    };
    let text = match &bytes[..] {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => String::from_utf8(bytes).ok(),
    };
    text.ok_or_else(|| SceneError::invalid("the file", "it is not UTF-8 or UTF-16 text; save it as UTF-8"))
}
