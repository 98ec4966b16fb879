//! The files of saved worlds: their header and checksums, every format that a release has written, and safe writing to
//! disk.
//!
//! Programs save and load through `World::save` and `SavedWorld`, which are built on this crate. It depends on no type
//! of the engine, so no change to the engine can change a format by accident.
//!
#![doc = concat!("```\n", include_str!("../examples/upgrade.rs"), "```")]
#![forbid(unsafe_code)]

mod disk;
mod draft;
mod error;
mod format1;
#[doc(hidden)]
pub mod format2;
mod frame;
mod migrate;

pub use disk::{read_file, write_file};
pub use draft::Draft;
pub use error::SaveError;
#[doc(hidden)]
pub use format2::Contents;
pub use frame::{format_of, has_signature};

/// The format that this release writes. It reads this one and every earlier one.
pub const FORMAT: u32 = 2;

/// The length of the longest file, in bytes.
pub const MAX_BYTES: u64 = 1 << 30;

/// The same saved world in the newest format, with its attachment. Loading never needs this.
///
/// # Errors
/// If the bytes are of something else, cut off, damaged, too many, or from a later release.
pub fn upgrade(bytes: &[u8]) -> Result<Vec<u8>, SaveError> {
    let Contents { world, solver_state, attachment } = decode(bytes)?;
    encode(&world, solver_state.as_ref(), &attachment)
}

/// What a file of any format holds, in the types of the newest.
///
/// This checks the file's structure. **The caller must check the values**: ranges, finiteness, and every index.
///
/// # Errors
/// If the bytes are of something else, cut off, damaged, too many, or from a later release.
#[doc(hidden)]
pub fn decode(bytes: &[u8]) -> Result<Contents, SaveError> {
    let contents = match frame::open(bytes)? {
        (1, body) => migrate::from_format1(format1::decode(body)?)?,
        (_, body) => format2::decode(body)?,
    };
    if contents.solver_state.as_ref().is_some_and(|state| !state.fits(&contents.world)) {
        return Err(SaveError::damaged("its solver state is of another world"));
    }
    Ok(contents)
}

/// The bytes of a file in the newest format.
///
/// # Errors
/// If there would be more than [`MAX_BYTES`].
#[doc(hidden)]
pub fn encode(
    world: &format2::World,
    solver_state: Option<&format2::SolverState>,
    attachment: &[u8],
) -> Result<Vec<u8>, SaveError> {
    frame::seal(|bytes| format2::encode(bytes, world, solver_state, attachment))
}
