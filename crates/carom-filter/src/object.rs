//! What a shader knows of a shape.

use carom_core::BodyKind;
use serde::{Deserialize, Serialize};

/// Four 32-bit words on each shape, like PhysX's `PxFilterData`. Only the shader gives them a meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FilterData([u32; 4]);

impl FilterData {
    /// From its words.
    pub const fn new(words: [u32; 4]) -> Self {
        Self(words)
    }

    /// The words.
    #[inline]
    pub const fn words(self) -> [u32; 4] {
        self.0
    }
}

impl From<[u32; 4]> for FilterData {
    fn from(words: [u32; 4]) -> Self {
        Self(words)
    }
}

/// The kind of a shape's body, and whether the shape is a trigger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    kind: BodyKind,
    trigger: bool,
}

impl Attributes {
    /// From its parts.
    #[inline]
    pub const fn new(kind: BodyKind, trigger: bool) -> Self {
        Self { kind, trigger }
    }

    /// What moves the shape's body.
    #[inline]
    pub const fn kind(self) -> BodyKind {
        self.kind
    }

    /// Whether the shape is a trigger.
    #[inline]
    pub const fn is_trigger(self) -> bool {
        self.trigger
    }

    /// As PhysX's `PxFilterObjectAttributes`: 1 unless static, plus 16 if kinematic, plus 32 for a trigger.
    pub const fn bits(self) -> u32 {
        let kind = match self.kind {
            BodyKind::Static => 0,
            BodyKind::Dynamic => 1,
            BodyKind::Kinematic => 17,
        };
        kind | if self.trigger { 32 } else { 0 }
    }
}

/// One shape, as a shader sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FilterObject {
    attributes: Attributes,
    data: FilterData,
    ccd: bool,
}

impl FilterObject {
    /// From its parts.
    #[inline]
    pub const fn new(attributes: Attributes, data: FilterData) -> Self {
        Self { attributes, data, ccd: false }
    }

    /// Sets whether the shape's body has continuous collision detection on.
    #[inline]
    #[must_use]
    pub fn with_ccd(self, ccd: bool) -> Self {
        Self { ccd, ..self }
    }

    /// Whether its body has continuous collision detection on.
    #[inline]
    pub fn has_ccd(&self) -> bool {
        self.ccd
    }

    /// The shape's attributes.
    #[inline]
    pub const fn attributes(&self) -> Attributes {
        self.attributes
    }

    /// The shape's filter data.
    #[inline]
    pub const fn data(&self) -> FilterData {
        self.data
    }

    /// Whether the shape is a trigger.
    #[inline]
    pub const fn is_trigger(&self) -> bool {
        self.attributes.trigger
    }
}
