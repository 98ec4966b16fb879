//! Marks the contacts of bodies that ride round on something: a kinematic turntable or drum, or one on a fixed axle.
//!
//! Other rows are constant through a step. They would send a rider along the tangent, and ask friction for all the change of its velocity
//! at once. It would slide off a turntable, and sink into the wall of a drum.

use carom_core::manifold::{ConstraintEdge, Manifold, RowFlags};
use carom_core::{BodyKind, DenseSet, NONE, Placement, Velocity};
use carom_math::{Real, Vec3, max, min};
use carom_tasks::{Executor, reserve_total};

use super::edges::JointEdge;
use super::islands::Islands;
use super::sieve::Sieve;
use crate::mass::Mass;
use crate::tuning::{FAR_OUT, MIN_TURNING_SPIN, ROLLER_COSINE, SMALL_ISLAND, TURNING_MISMATCH};

/// The side of a contact whose body carries the other: a kinematic one, or the heavier.
#[inline]
pub(crate) fn carrier_of(edge: &ConstraintEdge, masses: &[Mass]) -> usize {
    let inverse_mass = |side: usize| masses[edge.bodies[side] as usize].motion.inverse_mass;
    usize::from(edge.partner != BodyKind::Dynamic || inverse_mass(1) <= inverse_mass(0))
}

/// Whether a spin is fast enough to matter.
#[inline]
fn is_turning(spin: Vec3) -> bool {
    spin.norm_squared() > MIN_TURNING_SPIN * MIN_TURNING_SPIN
}

#[inline]
fn spin_alike(own: Vec3, carrier: Vec3) -> bool {
    (own - carrier).norm_squared() < TURNING_MISMATCH * TURNING_MISMATCH * carrier.norm_squared()
}

/// Whether the normal of a contact turns with the body on the side `carrier`. It does if the other goes round with that, however it rolls
/// or slides outward, unless it is only passing over a roller. It does too if they spin alike and meet face to face, as rollers do not.
#[inline]
fn turn_together(
    (edge, manifold): (&ConstraintEdge, &Manifold),
    side: usize,
    (placements, velocities): (&[Placement], &[Velocity]),
) -> bool {
    let [rider, carrier] = [1 - side, side].map(|side| edge.bodies[side] as usize);
    let spin = velocities[carrier].angular;
    let is_roller = || {
        let [first, second] = edge.bodies.map(|body| &placements[body as usize]);
        let normal = manifold.world_normal(second);
        let arm = manifold.arm_along(normal, 0, first, second).0;
        let outward =
            if side == 1 { spin.cross(&(arm + first.offset_from(second))) } else { -spin.cross(&arm) }.cross(&spin);
        outward.dot(&normal) > ROLLER_COSINE * outward.norm()
    };
    is_turning(spin) && {
        let round = spin.cross(&placements[rider].offset_from(&placements[carrier]));
        let slip = velocities[rider].linear - velocities[carrier].linear - round;
        let goes_round = slip.dot(&round).abs() < TURNING_MISMATCH * round.norm_squared();
        if spin_alike(velocities[rider].angular, spin) {
            goes_round || edge.points > 2
        } else {
            goes_round && !is_roller()
        }
    }
}

/// Whether one body of a contact is far out on the other. Between neighbours in a heap, turning is not worth the dearer rows.
#[inline]
fn is_far_out(edge: &ConstraintEdge, masses: &[Mass], placements: &[Placement]) -> bool {
    let [first, second] = edge.bodies.map(|body| body as usize);
    let extent = |body: usize| max(masses[body].motion.reach, masses[body].motion.size);
    let limit = FAR_OUT * min(extent(first), extent(second));
    placements[first].offset_from(&placements[second]).norm_squared() > limit * limit
}

#[derive(Clone, Copy, Debug)]
struct Carousel {
    /// The island's first body.
    root: u32,
    /// That of its fastest carrier.
    spin: Vec3,
    riders: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Carousels {
    all: Vec<Carousel>,
    /// The positions of the marked contacts.
    marked: Vec<u32>,
}

impl Carousels {
    /// Marks the contacts that turn with a kinematic body, and those that turn in an island where most bodies turn with a carrier.
    pub(crate) fn mark(
        &mut self,
        (executor, sieve): (&dyn Executor, &mut Sieve),
        (awake, islands): (&DenseSet, &Islands),
        (contacts, manifolds, joints): (&mut [ConstraintEdge], &[Manifold], &[JointEdge]),
        masses: &[Mass],
        states @ (placements, velocities): (&[Placement], &[Velocity]),
    ) {
        let (Self { all, marked }, spin_of) = (&mut *self, |body: u32| velocities[body as usize].angular);
        let root_of = |&[first, _]: &[u32; 2]| islands.roots.get(first as usize).copied();
        all.clear();
        reserve_total(all, contacts.len() + joints.len());
        reserve_total(marked, contacts.len());
        let (edges, ends) = (&*contacts, &islands.contact_ends);
        marked.extend(sieve.pick(executor, ends.len(), |position| {
            edges[position].partner == BodyKind::Kinematic
                && turn_together((&edges[position], &manifolds[position]), 1, states)
        }));
        for &position in &*marked {
            let spin = spin_of(edges[position as usize].bodies[1]);
            all.extend(root_of(&ends[position as usize]).map(|root| Carousel { root, spin, riders: 0 }));
        }
        for (ends, joint) in islands.joint_ends.iter().zip(joints).filter(|(ends, _)| ends[1] == NONE) {
            let spin = spin_of(joint.edge.bodies[0]);
            all.extend(root_of(ends).filter(|_| is_turning(spin)).map(|root| Carousel { root, spin, riders: 0 }));
        }
        self.keep_ridden((awake, islands), velocities);
        if !self.all.is_empty() {
            let is_aboard = |root: u32| self.all.binary_search_by_key(&root, |own| own.root).is_ok();
            self.marked.extend(sieve.pick(executor, ends.len(), |position| {
                let edge = &edges[position];
                let matters =
                    |root: u32| islands.sizes[root as usize] <= SMALL_ISLAND || is_far_out(edge, masses, placements);
                ends[position][1] != NONE
                    && root_of(&ends[position]).is_some_and(|root| is_aboard(root) && matters(root))
                    && turn_together((edge, &manifolds[position]), carrier_of(edge, masses), states)
            }));
        }
        self.marked.iter().for_each(|&index| contacts[index as usize].extras.insert(RowFlags::TURNING));
    }

    /// Ends the solve.
    pub(crate) fn unmark(&mut self, contacts: &mut [ConstraintEdge]) {
        self.marked.drain(..).for_each(|index| contacts[index as usize].extras.remove(RowFlags::TURNING));
    }

    /// Keeps one for each island of several bodies in which most turn with the carrier.
    fn keep_ridden(&mut self, (awake, islands): (&DenseSet, &Islands), velocities: &[Velocity]) {
        let all = &mut self.all;
        all.retain(|own| islands.sizes[own.root as usize] > 1);
        if all.is_empty() {
            return;
        }
        let bits = |spin: Vec3| <[Real; 3]>::from(spin).map(Real::to_bits);
        all.sort_unstable_by_key(|own| (own.root, !own.spin.norm_squared().to_bits(), bits(own.spin)));
        all.dedup_by_key(|own| own.root);
        for (&body, root) in awake.members().iter().zip(&islands.roots) {
            if let Ok(place) = all.binary_search_by_key(root, |own| own.root) {
                all[place].riders += u32::from(spin_alike(velocities[body as usize].angular, all[place].spin));
            }
        }
        all.retain(|own| 2 * own.riders > islands.sizes[own.root as usize]);
    }
}
