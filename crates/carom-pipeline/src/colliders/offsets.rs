//! The distances at which shapes touch and rest.

use carom_core::InvalidValue;
use carom_core::check::{self, MAX_LENGTH};
use carom_math::{Real, max};

use crate::tolerances::DEFAULT_CONTACT_OFFSET;

/// How near a shape must be to another to touch it, and to rest on it, in metres.
///
/// A pair uses the sums of its two shapes' offsets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offsets {
    contact: Real,
    rest: Real,
    is_given: bool,
}

impl Offsets {
    /// From a contact offset, which is at least zero, and a rest offset, which is less.
    ///
    /// If the contact offset is negative or not above the rest offset, or if either is not finite or is above 10⁹.
    pub fn new(contact: Real, rest: Real) -> Result<Self, InvalidValue> {
        check::within("a contact offset", contact, 0.0, MAX_LENGTH)?;
        if check::within("a rest offset", rest, -MAX_LENGTH, MAX_LENGTH)? >= contact {
            return Err(InvalidValue::Inconsistent("a shape's contact offset must be greater than its rest offset"));
        }
        Ok(Self { contact, rest, is_given: true })
    }

    /// For a shape that was given no contact offset. Two such shapes touch when they meet.
    ///
    /// # Errors
    /// If the rest offset is not below the default contact offset.
    #[doc(hidden)]
    pub fn automatic(rest: Real) -> Result<Self, InvalidValue> {
        Ok(Self { is_given: false, ..Self::new(DEFAULT_CONTACT_OFFSET, rest)? })
    }

    /// Whether the contact offset was asked for.
    #[inline]
    #[doc(hidden)]
    pub fn is_given(self) -> bool {
        self.is_given
    }

    /// From a rest offset and the speculative range beyond it. A range that is not positive becomes the default one.
    pub(crate) fn with_range(rest: Real, range: Real) -> Self {
        Self {
            contact: max(rest + if range > 0.0 { range } else { DEFAULT_CONTACT_OFFSET }, 0.0),
            rest,
            is_given: true,
        }
    }

    /// The contact offset: contact points are generated within this distance.
    #[inline]
    pub fn contact(self) -> Real {
        self.contact
    }

    /// The rest offset: rigid shapes settle at this distance.
    #[inline]
    pub fn rest(self) -> Real {
        self.rest
    }
}

impl Default for Offsets {
    /// A contact offset of 2 cm, and no rest offset.
    fn default() -> Self {
        Self { contact: DEFAULT_CONTACT_OFFSET, rest: 0.0, is_given: true }
    }
}
