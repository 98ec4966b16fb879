//! Part of the sweep phase: finds the joints and resting contacts that hold the bodies of a swept impact, so that the blow is
//! solved with them.

use carom_ccd::{HeldImpact, Impulse};
use carom_core::manifold::{Manifold, SAME_PATCH};
use carom_core::{MaterialFlags, Placement, Velocity};
use carom_math::{Real, Vec3};
use carom_narrowphase::graze_depth;
use carom_pipeline::{CcdContext, CcdPair};
use carom_solver::{Blow, BlowBody, BlowContact, Mass, Settings, Solver};

/// A blow is passed on until it has reached this many bodies. Those further off take it as a blow of their own.
const MAX_HELD_BODIES: usize = 32;
/// In a large island, where there are many blows and little to be seen of each, it is this many.
const MAX_CROWDED_BODIES: usize = 6;
/// The most joints, and the most contacts, that one blow feels.
const MAX_HOLDS: usize = 96;

/// The part of a blow that went through a joint, or through the manifold at a position.
#[derive(Clone, Copy, Debug)]
enum Load {
    Joint(u32, [Vec3; 2]),
    Contact(u32, Real, Vec3),
}

/// One worker's blows on held bodies in one step.
#[derive(Debug, Default)]
pub(crate) struct HeldBlows {
    blow: Blow,
    /// For each resting contact of that blow, the position of its manifold, and the normal that its report will show.
    positions: Vec<(u32, Vec3)>,
    loads: Vec<Load>,
    /// For each blow, where its loads end.
    ends: Vec<usize>,
}

/// What a blow is solved in.
pub(super) struct Surroundings<'a, 'b> {
    pub(super) collision: &'a CcdContext<'b>,
    pub(super) solver: &'a Solver,
    pub(super) settings: &'a Settings,
    pub(super) masses: &'a [Mass],
}

/// Whether a manifold passes a blow on at once. One that is bouncy and bears no load takes it as the next in a row, and a
/// spring has no time to.
pub(super) fn may_hold(pair: &CcdPair<'_>, manifold: &Manifold) -> bool {
    let response = manifold.response();
    let is_loaded = manifold.bears_load();
    response.stiffness == 0.0 && (is_loaded || response.restitution == 0.0 && !pair.is_listed())
}

impl HeldBlows {
    pub(super) fn clear(&mut self) {
        self.loads.clear();
        self.ends.clear();
    }

    /// See [`Course::transmit`](carom_ccd::Course::transmit). All the placements are measured from the same point as the impact's.
    /// It returns the blow's number in place of a ticket.
    pub(super) fn transmit(
        &mut self,
        around: &Surroundings<'_, '_>,
        impact: &HeldImpact<'_>,
        state: impl Fn(u32) -> (Placement, Velocity, bool),
        moved: &mut Vec<(u32, Velocity)>,
    ) -> Option<(Impulse, u32)> {
        let body = |index: u32| {
            let (placement, velocity, yields) = state(index);
            BlowBody { index, placement, velocity, mass: yields.then(|| around.masses[index as usize]) }
        };
        self.gather(around, impact, body);
        let Self { blow, positions, loads, ends } = self;
        let is_held = blow.contacts.len() + blow.joints.len() > 1;
        if !is_held || !around.solver.solve_blow(around.settings, impact.left, blow) {
            return None;
        }
        let is_moved = |body: &&BlowBody| {
            let (_, before, _) = state(body.index);
            body.mass.is_some() && (before.linear, before.angular) != (body.velocity.linear, body.velocity.angular)
        };
        moved.extend(blow.bodies.iter().filter(is_moved).map(|body| (body.index, body.velocity)));
        loads.extend(blow.joints.iter().map(|&(index, impulses)| Load::Joint(index, impulses)));
        let resting = positions
            .iter()
            .zip(&blow.contacts[1..])
            .filter(|(_, contact)| contact.normal_impulse > 0.0 || contact.friction_impulse != Vec3::zeros());
        loads.extend(resting.map(|(&(position, shown), own)| {
            // The bodies have turned since the step began, and the report must still add up to the true impulse.
            Load::Contact(
                position,
                own.normal_impulse,
                own.friction_impulse + (own.normal - shown) * own.normal_impulse,
            )
        }));
        ends.push(loads.len());
        let BlowContact { centre, normal_impulse, friction_impulse, .. } = blow.contacts[0];
        Some((Impulse { position: centre, normal: normal_impulse, friction: friction_impulse }, ends.len() as u32 - 1))
    }

    /// Fills the blow, going outward from its two bodies.
    fn gather(&mut self, around: &Surroundings<'_, '_>, impact: &HeldImpact<'_>, body: impl Fn(u32) -> BlowBody) {
        let (Blow { bodies, contacts, joints, is_crowded, .. }, positions) = (&mut self.blow, &mut self.positions);
        bodies.clear();
        contacts.clear();
        joints.clear();
        positions.clear();
        bodies.extend(impact.pair.bodies.map(&body));
        contacts.push(BlowContact {
            bodies: impact.pair.bodies,
            normal: impact.normal,
            points: impact.points.iter().copied().collect(),
            friction: impact.friction,
            restitution: Some(impact.restitution),
            ..BlowContact::default()
        });
        let known = |bodies: &[BlowBody], index: u32| bodies.iter().find(|own| own.index == index).copied();
        *is_crowded = impact.pair.bodies.into_iter().any(|body| around.solver.is_crowded(body));
        let most = if *is_crowded { MAX_CROWDED_BODIES } else { MAX_HELD_BODIES };
        for next in 0.. {
            let Some(&BlowBody { index, mass, .. }) = bodies.get(next).filter(|_| next < 2 || bodies.len() < most)
            else {
                break;
            };
            if mass.is_none() {
                continue;
            }
            let first = joints.len();
            // A link takes what reaches it as a blow of its own.
            let has_no_link =
                |ends: [u32; 2]| !ends.into_iter().any(|end| around.solver.articulations.is_moving_link(end));
            for joint in
                around.solver.acting_joints_of(index).filter(|&joint| has_no_link(around.solver.joint(joint).bodies()))
            {
                joints.extend(
                    joints[..first].iter().all(|&(own, _)| own != joint).then_some((joint, Default::default())),
                );
            }
            // A saved world does not keep the order of a body's joints.
            joints[first..].sort_unstable_by_key(|&(joint, _)| joint);
            joints.truncate(MAX_HOLDS);
            for end in joints[first..].iter().flat_map(|&(joint, _)| around.solver.joint(joint).bodies()) {
                bodies.extend(known(bodies, end).is_none().then(|| body(end)));
            }
            let resting = around
                .collision
                .manifolds_of(index)
                .filter(|(pair, _, manifold)| may_hold(pair, manifold) && has_no_link(pair.bodies()));
            for (pair, position, manifold) in resting.take(MAX_HOLDS) {
                if contacts.len() > MAX_HOLDS || positions.iter().any(|&(own, _)| own == position) {
                    continue;
                }
                let ends = pair.bodies().map(|end| known(bodies, end).unwrap_or_else(|| body(end)));
                let contact = resting_contact(&pair, manifold, ends.each_ref().map(|end| &end.placement));
                let is_struck_plane =
                    pair.index() == impact.pair.id && contact.normal.dot(&impact.normal) >= SAME_PATCH;
                if !contact.points.is_empty() && !is_struck_plane {
                    contacts.push(contact);
                    positions.push((position, pair.normal_of(manifold)));
                    for end in ends {
                        bodies.extend(known(bodies, end.index).is_none().then_some(end));
                    }
                }
            }
        }
    }

    /// Adds what a blow passed on to the loads that its joints and contacts report.
    pub(super) fn add_loads(&self, number: u32, collision: &mut CcdContext<'_>, solver: &mut Solver, duration: Real) {
        let start = number.checked_sub(1).map_or(0, |earlier| self.ends[earlier as usize]);
        for &load in &self.loads[start..self.ends[number as usize]] {
            match load {
                Load::Joint(index, impulses) => solver.add_blow_to_joint(index, impulses, duration),
                Load::Contact(position, normal, friction) => {
                    collision.manifold_mut(position).add_blow(normal, friction, duration)
                }
            }
        }
    }
}

/// The points of a manifold that touch when its bodies have these placements.
fn resting_contact(pair: &CcdPair<'_>, manifold: &Manifold, [first, second]: [&Placement; 2]) -> BlowContact {
    let (response, normal, graze) =
        (manifold.response(), manifold.world_normal(second), graze_depth(pair.inner_radius()));
    let points = (0..manifold.point_count()).map(|index| manifold.world_point_along(normal, index, first, second));
    BlowContact {
        bodies: pair.bodies(),
        normal,
        points: points.filter(|&(_, gap)| gap < graze).map(|(position, _)| position).collect(),
        friction: if response.flags.contains(MaterialFlags::DISABLE_FRICTION) {
            0.0
        } else {
            response.dynamic_friction
        },
        ..BlowContact::default()
    }
}
