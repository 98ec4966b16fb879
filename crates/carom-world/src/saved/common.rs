//! Saving and loading the values that every part uses: enums, poses, boxes, handles and tags.

use carom_core::{Handle, InvalidValue, Placement, SavedSlots, Slots, Tag, check};
use carom_math::nalgebra::Quaternion;
use carom_math::{Aabb, Pose, Real, Rotation, pose};
use carom_save::{SaveError, format2 as file};

use crate::error::Error;

pub(super) const MAX_HANDLES: u64 = 1 << 23;

/// How far one frame may lie from another, along each axis. Two bodies and a shape on each may all be at the limit of a
/// position, along a diagonal.
const MAX_RELATIVE_POSITION: Real = 8.0 * check::MAX_LENGTH;

/// What saving gives for a variant that another crate has gained, and that the format has not. It is never dropped
/// silently.
pub(super) const NO_SAVED_FORM: InvalidValue = InvalidValue::Inconsistent("the world has a value with no saved form");

/// An enum of the engine that has a counterpart in a file.
pub(super) trait SavedEnum: Sized {
    type Saved;

    /// It fails only with [`NO_SAVED_FORM`].
    fn save(self) -> Result<Self::Saved, InvalidValue>;

    fn load(saved: Self::Saved) -> Self;
}

/// Implements [`SavedEnum`] for an enum without data, from pairs of variants. A `non_exhaustive` enum's list ends in
/// `..`. The lifetime in the pattern is never given: it only lets the macro repeat over those dots.
macro_rules! saved_enum {
    ($live:ty => $saved:ty { $($variant:ident => $saved_variant:ident,)* $(.. $($no_data:lifetime)?)? }) => {
        impl $crate::saved::common::SavedEnum for $live {
            type Saved = $saved;

            fn save(self) -> Result<$saved, carom_core::InvalidValue> {
                match self {
                    $(Self::$variant => Ok(<$saved>::$saved_variant),)*
                    $($($no_data)? _ => Err($crate::saved::common::NO_SAVED_FORM),)?
                }
            }

            fn load(saved: $saved) -> Self {
                match saved {
                    $(<$saved>::$saved_variant => Self::$variant,)*
                }
            }
        }
    };
}

pub(super) use saved_enum;

pub(super) fn save_pose(pose: Pose) -> file::Pose {
    save_placement(&pose.into())
}

pub(super) fn save_placement(Placement { position, rotation, residual, .. }: &Placement) -> file::Pose {
    file::Pose { position: (*position).into(), rotation: rotation.coords.into(), residual: (*residual).into() }
}

pub(super) fn load_placement(saved: file::Pose) -> Result<Placement, InvalidValue> {
    let mut placement = Placement::from(load_pose(saved)?);
    placement.residual = saved.residual.into();
    let is_small =
        placement.residual.zip_map(&placement.position, |rest, whole| rest.abs() <= whole.abs() * Real::EPSILON);
    check::that(is_small.iter().all(|&own| own), "a position's residual is more than rounding leaves")
        .map(|()| placement)
}

/// The pose bit for bit, without normalizing its rotation again.
pub(super) fn load_pose(file::Pose { position, rotation, .. }: file::Pose) -> Result<Pose, InvalidValue> {
    for part in position {
        check::within("a position", part, -MAX_RELATIVE_POSITION, MAX_RELATIVE_POSITION)?;
    }
    Ok(pose(position.into(), load_rotation(rotation)?))
}

pub(super) fn load_rotation(saved: [Real; 4]) -> Result<Rotation, InvalidValue> {
    Ok(Rotation::new_unchecked(Quaternion::from(check::already_unit("a quaternion's squared length", saved)?)))
}

pub(super) fn save_box(bounds: &Aabb) -> [file::Vector; 2] {
    [bounds.low.into(), bounds.high.into()]
}

/// The caller must check it.
pub(super) fn load_box([low, high]: [file::Vector; 2]) -> Aabb {
    Aabb { low: low.into(), high: high.into() }
}

pub(super) fn save_handle(handle: impl Handle) -> file::Handle {
    file::Handle { index: handle.index(), generation: handle.generation() }
}

/// It need not be live.
pub(super) fn load_handle<H: Handle>(saved: file::Handle) -> H {
    H::from_parts(saved.index, saved.generation)
}

pub(super) fn save_tag<H: Handle>(tag: Tag<H>) -> file::Tag {
    file::Tag { handle: save_handle(tag.id()), user_data: tag.user_data() }
}

pub(super) fn load_tag<H: Handle>(saved: file::Tag) -> Tag<H> {
    Tag::new(load_handle(saved.handle), saved.user_data)
}

/// Checks that there are few enough slots for a file. A vacant one takes a byte of a file, and far more of memory.
pub(super) fn check_span<H: Handle>(slots: &Slots<H>) -> Result<(), SaveError> {
    let too_large = SaveError::TooLarge { what: "bodies, shapes or joints", limit: MAX_HANDLES };
    if slots.span() as u64 > MAX_HANDLES { Err(too_large) } else { Ok(()) }
}

pub(super) fn save_handles<H: Handle>(slots: &Slots<H>) -> file::Handles {
    let SavedSlots { stamps, free } = slots.save();
    file::Handles { stamps, free }
}

/// Handles, of which `count` must be live.
pub(super) fn load_handles<H: Handle>(saved: &file::Handles, count: usize) -> Result<Slots<H>, Error> {
    let slots = Slots::load(&SavedSlots { stamps: saved.stamps.clone(), free: saved.free.clone() })?;
    check_span(&slots)?;
    check::that(slots.count() == count, "the handles do not match what they name")?;
    Ok(slots)
}
