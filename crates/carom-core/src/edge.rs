//! An edge of the constraint graph: what ties a manifold or a joint to its bodies.

use crate::BodyKind;
use crate::manifold::Manifold;

/// All that the solver needs to schedule a manifold or a joint. It is kept apart so that scheduling reads dense memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConstraintEdge {
    /// The bodies' indices. If the manifold is solved, the first is dynamic.
    pub bodies: [u32; 2],
    /// Set by the solver, counting up as edges are added. It orders the edges for which there is no colour.
    #[doc(hidden)]
    pub serial: u32,
    /// Set by the solver. Edges are solved in the order of their colours.
    #[doc(hidden)]
    pub colour: u8,
    /// How many points the manifold has.
    #[doc(hidden)]
    pub points: u8,
    /// What moves the second body.
    pub partner: BodyKind,
    /// The rarer rows that the manifold needs.
    #[doc(hidden)]
    pub extras: RowFlags,
}

bitflags::bitflags! {
    /// What a manifold has beyond rigid pushing and friction.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[doc(hidden)]
    pub struct RowFlags: u8 {
        /// It [has a spring, a target velocity, rolling resistance or limits](Manifold::needs_extended_rows).
        const EXTENDED_ROWS = 1;
        /// It has restitution.
        const BOUNCY = 2;
        /// It was made by looking ahead, and no modifier has seen it. So it may be hidden, or its bounce left to a sweep.
        const FORESEEN = 4;
        /// It lies behind another contact's plane, and is not solved in this step.
        const HIDDEN = 8;
        /// Its bodies turn as one, so its rows must too. It is set only during a solve.
        const TURNING = 16;
    }
}

impl ConstraintEdge {
    /// The colour of an edge that the solver does not have.
    #[doc(hidden)]
    pub const UNSOLVED: u8 = u8::MAX;

    /// One with no points, which the solver does not have.
    #[inline]
    pub fn new(bodies: [u32; 2], partner: BodyKind) -> Self {
        Self { bodies, serial: 0, colour: Self::UNSOLVED, points: 0, partner, extras: RowFlags::empty() }
    }

    /// Whether the solver has it.
    #[inline(always)]
    pub fn is_solved(&self) -> bool {
        self.colour != Self::UNSOLVED
    }

    /// Copies the point count and the row flags from its manifold, after that has been rewritten.
    #[inline]
    pub fn describe(&mut self, manifold: &Manifold) {
        self.points = manifold.point_count() as u8;
        self.extras.set(RowFlags::EXTENDED_ROWS, manifold.needs_extended_rows());
        self.extras.set(RowFlags::BOUNCY, manifold.surface.restitution > 0.0);
    }
}
