//! What the planning of a step reads of a manifold or of a joint.

use carom_core::BodyKind;
use carom_core::manifold::{ConstraintEdge, MAX_POINTS, RowFlags};

/// How many [classes](Needs::class) there are.
pub(crate) const CLASSES: usize = MAX_POINTS + 1;

/// The rows that a lane needs, or a whole batch: a bit for its last point, and its extras above those.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Needs(pub(crate) u8);

impl Needs {
    pub(crate) const ALL: Self = Self(u8::MAX);

    #[inline(always)]
    pub(crate) fn new(points: u8, extras: RowFlags) -> Self {
        Self(1 << (points.wrapping_sub(1) % MAX_POINTS as u8) | extras.bits() << MAX_POINTS)
    }

    #[inline(always)]
    pub(crate) const fn points(self) -> usize {
        ((self.0 % (1 << MAX_POINTS)) | 1).ilog2() as usize + 1
    }

    #[inline(always)]
    pub(crate) const fn extras(self) -> RowFlags {
        RowFlags::from_bits_truncate(self.0 >> MAX_POINTS)
    }

    /// A stage is sorted by this, so that a batch holds its like: by the number of points, with the special ones last.
    #[inline(always)]
    pub(crate) fn class(self) -> usize {
        if self.extras().contains(RowFlags::EXTENDED_ROWS) { MAX_POINTS } else { self.points() - 1 }
    }
}

/// The link of a manifold or of a joint.
pub(crate) trait Scheduled: Send + Sync {
    /// Whether each class has a loop of its own. Otherwise one loop takes a whole stage.
    const LOOPS_BY_CLASS: bool = false;

    fn link(&self) -> &ConstraintEdge;

    fn link_mut(&mut self) -> &mut ConstraintEdge;

    fn needs(&self) -> Needs;

    /// Whether its kernels take the link's bodies in the other order.
    #[inline(always)]
    fn is_reversed(&self) -> bool {
        false
    }
}

impl Scheduled for ConstraintEdge {
    #[inline(always)]
    fn link(&self) -> &ConstraintEdge {
        self
    }

    #[inline(always)]
    fn link_mut(&mut self) -> &mut ConstraintEdge {
        self
    }

    #[inline(always)]
    fn needs(&self) -> Needs {
        let driven = if self.partner == BodyKind::Kinematic { RowFlags::EXTENDED_ROWS } else { RowFlags::empty() };
        Needs::new(self.points, self.extras | driven)
    }
}
