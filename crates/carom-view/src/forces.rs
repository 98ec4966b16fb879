//! Follows the force between each two bodies from step to step.

use std::collections::{BTreeMap, BTreeSet};

use carom_core::BodyId;
use carom_math::Vec3;

use crate::step_events::PairForce;

#[derive(Debug, Default)]
pub(crate) struct ForceTracker {
    pressing: BTreeMap<[BodyId; 2], PairForce>,
}

impl ForceTracker {
    /// Takes a step's reported forces, and returns those of all the pairs that press on each other, or did in the step before.
    /// Bodies that sleep report nothing, so a pair of which neither has `moved` presses as it last did.
    pub(crate) fn update(
        &mut self,
        mut reported: BTreeMap<[BodyId; 2], PairForce>,
        moved: &BTreeSet<BodyId>,
    ) -> impl Iterator<Item = ([BodyId; 2], PairForce)> {
        let mut ended = Vec::new();
        for (bodies, force) in std::mem::take(&mut self.pressing) {
            if !bodies.iter().any(|id| moved.contains(id)) {
                reported.entry(bodies).or_insert(force);
            } else if !reported.contains_key(&bodies) {
                ended.push((bodies, PairForce::default()));
            }
        }
        self.pressing = reported;
        self.pressing.iter().map(|(&bodies, &force)| (bodies, force)).chain(ended)
    }
}

/// Adds a pair's force to the net forces on its bodies.
pub(crate) fn add_to_net(net: &mut BTreeMap<BodyId, Vec3>, [first, second]: [BodyId; 2], force: &PairForce) {
    *net.entry(first).or_default() += force.net;
    *net.entry(second).or_default() -= force.net;
}
