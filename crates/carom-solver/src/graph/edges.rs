//! What the schedule reads of a manifold or of a joint.

use carom_core::BodyKind;
use carom_core::manifold::{ConstraintEdge, MAX_POINTS, RowFlags};

/// How many [classes](RowLayout::class) there are.
pub(crate) const CLASSES: usize = MAX_POINTS + 1;

/// Which rows a lane or a whole batch has: a bit for its last point, and its [`RowFlags`] in the bits above.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RowLayout(pub(crate) u8);

impl RowLayout {
    pub(crate) const ALL: Self = Self(u8::MAX);

    #[inline(always)]
    pub(crate) fn new(points: u8, row_flags: RowFlags) -> Self {
        Self(1 << (points.wrapping_sub(1) % MAX_POINTS as u8) | row_flags.bits() << MAX_POINTS)
    }

    #[inline(always)]
    pub(crate) const fn points(self) -> usize {
        ((self.0 % (1 << MAX_POINTS)) | 1).ilog2() as usize + 1
    }

    #[inline(always)]
    pub(crate) const fn row_flags(self) -> RowFlags {
        RowFlags::from_bits_truncate(self.0 >> MAX_POINTS)
    }

    /// A run is sorted by this, so that the lanes of a batch are alike: by the number of points, with extended rows
    /// last.
    #[inline(always)]
    pub(crate) fn class(self) -> usize {
        if self.row_flags().contains(RowFlags::EXTENDED_ROWS) { MAX_POINTS } else { self.points() - 1 }
    }
}

/// The edge of a manifold or of a joint.
pub(crate) trait GraphEdge: Send + Sync {
    /// Whether each class has a loop of its own. Otherwise one loop takes a whole run.
    const LOOPS_BY_CLASS: bool = false;

    fn edge(&self) -> &ConstraintEdge;

    fn edge_mut(&mut self) -> &mut ConstraintEdge;

    fn row_layout(&self) -> RowLayout;

    /// Whether its kernels take the edge's bodies in the other order.
    #[inline(always)]
    fn is_reversed(&self) -> bool {
        false
    }
}

impl GraphEdge for ConstraintEdge {
    #[inline(always)]
    fn edge(&self) -> &ConstraintEdge {
        self
    }

    #[inline(always)]
    fn edge_mut(&mut self) -> &mut ConstraintEdge {
        self
    }

    #[inline(always)]
    fn row_layout(&self) -> RowLayout {
        let is_driven = self.partner == BodyKind::Kinematic || self.extras.contains(RowFlags::TURNING);
        let driven = if is_driven { RowFlags::EXTENDED_ROWS } else { RowFlags::empty() };
        RowLayout::new(self.points, self.extras.difference(RowFlags::TURNING) | driven)
    }
}

/// The edge of a joint.
#[derive(Clone, Copy, Debug)]
pub(crate) struct JointEdge {
    pub(crate) edge: ConstraintEdge,
    pub(crate) index: u32,
    /// Whether the edge has the joint's second body first, since only that one is dynamic.
    pub(crate) reversed: bool,
    pub(crate) is_ball: bool,
    /// Whether it has a spring or a motor.
    pub(crate) is_driven: bool,
    /// Whether it may break, or may have to keep its bodies awake.
    pub(crate) needs_review: bool,
}

impl GraphEdge for JointEdge {
    const LOOPS_BY_CLASS: bool = true;

    #[inline(always)]
    fn edge(&self) -> &ConstraintEdge {
        &self.edge
    }

    #[inline(always)]
    fn edge_mut(&mut self) -> &mut ConstraintEdge {
        &mut self.edge
    }

    #[inline(always)]
    fn row_layout(&self) -> RowLayout {
        RowLayout::new(1, if self.is_ball { RowFlags::empty() } else { RowFlags::EXTENDED_ROWS })
    }

    #[inline(always)]
    fn is_reversed(&self) -> bool {
        self.reversed
    }
}
