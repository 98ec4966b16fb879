//! What a system is made of, and where its results go.

use carom_core::manifold::Manifold;
use carom_math::Real;

use super::joint::JointResult;
use super::tree::TreeResult;
use crate::body::SolvedBody;

/// What one system is made of, by index. The order is the same on every run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Members<'a> {
    /// In rising order. None is a link.
    pub(crate) bodies: &'a [u32],
    pub(crate) contacts: &'a [u32],
    pub(crate) joints: &'a [u32],
    /// In rising order.
    pub(crate) articulations: &'a [u32],
}

/// One system's own stretches of the lists of results.
pub(crate) struct Results<'a> {
    pub(crate) bodies: &'a mut [BodyResult],
    pub(crate) manifolds: &'a mut [Manifold],
    pub(crate) joints: &'a mut [JointResult],
    pub(crate) trees: &'a mut [TreeResult],
}

impl Results<'_> {
    pub(crate) fn reborrow(&mut self) -> Results<'_> {
        Results { bodies: self.bodies, manifolds: self.manifolds, joints: self.joints, trees: self.trees }
    }
}

/// What a step leaves for one body.
#[derive(Clone, Copy, Debug, bytemuck::Zeroable)]
pub(crate) struct BodyResult {
    pub(crate) solved: SolvedBody,
    /// The worst error that the iterative solver would make at this body, as a fraction of the size of the bodies there.
    pub(crate) error: Real,
    /// The factor on the tolerances of its next solve.
    pub(crate) looseness: Real,
}
