//! Format 2: plain data, stored as CBOR with a number for each field. It joins Carom's crates, and is not for users.
//!
//! A file has a [`World`], which holds all that a getter or a report can show, and a [`SolverState`], which only fixes
//! the last bits of later steps. Every later release reads the first. It drops the second if that has another version.
//!
//! In the declarations, `3 gravity_scale: f32 = 1.0` is a public field that is stored under the number 3, is left out
//! of a file when it is 1.0, and is 1.0 when a file lacks it. **Outside the solver state, a field's number, type,
//! default and meaning never change.** `docs/internals/adding-a-saved-field.md` says how to add one.
//!
//! Units are SI. A body, shape or material that is given as one `u32` is the index of its handle.

mod articulations;
mod bodies;
mod common;
mod geometry;
mod joints;
mod macros;
mod materials;
mod pairs;
mod settings;
mod solver_state;
#[cfg(test)]
mod tests;
mod value;
mod vehicles;
mod world;

pub use self::articulations::*;
pub use self::bodies::*;
pub use self::common::*;
pub use self::geometry::*;
pub use self::joints::*;
pub use self::materials::*;
pub use self::pairs::*;
pub use self::settings::*;
pub use self::solver_state::*;
use self::value::{DecodeError, Decoder, Encoded, Encoder, Value};
pub use self::vehicles::*;
pub use self::world::*;
use crate::error::SaveError;

/// All that a file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    /// The world.
    pub world: World,
    /// `None` if the file has none that this release can use. Otherwise its lists match the world's in length.
    pub solver_state: Option<SolverState>,
    /// The user's own bytes.
    pub attachment: Vec<u8>,
}

/// The version of a solver state that is not there.
const NO_SOLVER_STATE: u32 = 0;

/// Appends a file's body, which is four CBOR items: the world, the solver state's version, the solver state, and the
/// attachment. The solver state is wrapped in a byte string, so that another release can skip it unread.
pub(crate) fn encode(
    bytes: &mut Vec<u8>,
    world: &World,
    solver_state: Option<&SolverState>,
    attachment: &[u8],
) -> Result<(), SaveError> {
    let mut append = || -> Encoded {
        let mut state_bytes = Vec::new();
        solver_state.map_or(Ok(()), |state| state.encode(&mut Encoder::new(&mut state_bytes)))?;
        let encoder = &mut Encoder::new(bytes);
        world.encode(encoder)?;
        encoder.u32(solver_state.map_or(NO_SOLVER_STATE, |_| SolverState::VERSION))?;
        encoder.bytes(&state_bytes)?.bytes(attachment).map(drop)
    };
    append().map_err(SaveError::damaged)
}

pub(crate) fn decode(body: &[u8]) -> Result<Contents, DecodeError> {
    let mut decoder = Decoder::new(body);
    let world = World::decode(&mut decoder)?;
    let (version, state_bytes, attachment) = (decoder.u32()?, decoder.bytes()?, decoder.bytes()?);
    value::finish(&decoder)?;
    let solver_state = match (version == SolverState::VERSION).then(|| value::from_bytes(state_bytes)) {
        None | Some(Err(DecodeError::Unknown)) => None,
        Some(state) => Some(state?),
    };
    Ok(Contents { world, solver_state, attachment: attachment.to_vec() })
}
