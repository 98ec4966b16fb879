//! Finds the islands that have come to rest, and puts them to sleep.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use carom_articulation::LinkJointKind;
use carom_core::BodyKind;
use carom_core::manifold::{ConstraintEdge, RowFlags};
use carom_math::{Real, Vec3};
use carom_tasks::{Executor, for_each, reserve_total, scatter};

use super::{Bodies, Contacts, Scratch, Solver};
use crate::articulation::Articulations;
use crate::graph::accuracy::tolerance_at_rest;
use crate::graph::sieve::Sieve;
use crate::graph::sleep::Sleep;
use crate::graph::stillness::Watched;
use crate::joint::Joints;
use crate::settings::Settings;
use crate::tuning::{AFLOAT_TOLERANCE, COARSE_TOLERANCE, HEAP_CREEP, MAX_HEAP_CREEP};

/// The fewest bodies that are worth a thread, to watch.
const GRAIN: usize = 256;
/// The same for contacts or joints, to find what is grounded.
const EDGE_GRAIN: usize = 1024;

impl Solver {
    /// After the commit, puts the islands that have been at rest for long enough to sleep, and returns their bodies.
    ///
    /// `disturbed` are dynamic bodies that something other than the solver has just moved.
    #[doc(hidden)]
    pub fn put_to_sleep(
        &mut self,
        executor: &dyn Executor,
        (settings, duration): (&Settings, Real),
        (bodies, contacts): (Bodies<'_>, Contacts<'_>),
        disturbed: impl Iterator<Item = u32>,
    ) -> &[u32] {
        self.scratch.falling_asleep.clear();
        self.watch_bodies(executor, (settings, duration), &bodies, &contacts);
        let Scratch { islands, must_stay_awake, sieve, .. } = &mut *self.scratch;
        let driven = self.articulations.awake(&self.sleep.awake).filter(|(_, own, _)| own.is_driving());
        let driven = driven.map(|(.., first)| self.sleep.awake.members()[first as usize]);
        for body in disturbed.chain(driven).chain(driven_bodies((executor, sieve), &bodies, &contacts, &self.joints)) {
            self.sleep.stillness[body as usize].time = 0.0;
            if let Some(&root) = islands.roots.get(self.sleep.awake.position(body) as usize) {
                must_stay_awake[root as usize].store(true, Relaxed);
            }
        }

        let Scratch { islands, must_stay_awake, falling_asleep, leaders, .. } = &mut *self.scratch;
        let members = self.sleep.awake.members();
        reserve_total(falling_asleep, members.len());
        reserve_total(leaders, members.len());
        for (&body, &root) in
            members.iter().zip(&islands.roots).filter(|&(_, &root)| !must_stay_awake[root as usize].load(Relaxed))
        {
            falling_asleep.push(body);
            leaders.push(members[root as usize]);
        }
        for (&body, leader) in falling_asleep.iter().zip(leaders.drain(..)) {
            fall_asleep((&mut self.sleep, &mut self.joints, &mut self.articulations), body, leader);
        }
        falling_asleep
    }

    /// Outside the solve, puts awake bodies to sleep as one island. They must be joined to no other dynamic body.
    #[doc(hidden)]
    pub fn put_island_to_sleep(&mut self, island: &[u32]) {
        island.iter().for_each(|&body| {
            fall_asleep((&mut self.sleep, &mut self.joints, &mut self.articulations), body, island[0])
        });
    }

    fn watch_bodies(
        &mut self,
        executor: &dyn Executor,
        (settings, duration): (&Settings, Real),
        bodies: &Bodies<'_>,
        contacts: &Contacts<'_>,
    ) {
        let Scratch { islands, heaps, capped, must_stay_awake, is_grounded, .. } = &mut *self.scratch;
        must_stay_awake.clear();
        must_stay_awake.resize_with(islands.roots.len(), Default::default);
        is_grounded.clear();
        is_grounded.resize_with(islands.roots.len(), Default::default);
        let ground = |edge: &ConstraintEdge| {
            if edge.partner != BodyKind::Dynamic
                && edge.is_solved()
                && let Some(&root) = islands.roots.get(self.sleep.awake.position(edge.bodies[0]) as usize)
            {
                raise(&is_grounded[root as usize]);
            }
        };
        for_each(executor, &*contacts.links, EDGE_GRAIN, |_, edges| edges.iter().for_each(ground));
        for_each(executor, self.joints.active().0, EDGE_GRAIN, |_, joints| {
            joints.iter().for_each(|own| ground(&own.edge))
        });
        // A tree that does not float hangs from the world.
        for (_, own, first) in self.articulations.awake(&self.sleep.awake) {
            *is_grounded[islands.roots[first as usize] as usize].get_mut() |=
                own.tree.joints()[0].kind() != LinkJointKind::Free;
        }
        let members = self.sleep.awake.members();
        scatter(executor, members, self.sleep.stillness.slice_to_write(members), GRAIN, |place, part, position| {
            let (body, root, stillness) = (members[place] as usize, islands.roots[place] as usize, &mut part[position]);
            let is_at_rest = if settings.sleep_speed.is_some() {
                stillness.time > 0.0 && stillness.time >= settings.sleep_delay
            } else {
                // Rubble is back in the direct solver before it is still.
                let is_refined = self.troubles[body].halvings > 0.0 && !islands.may_be_rubble(root as u32);
                let tolerance =
                    if heaps.is_heap(root as u32) || is_refined || capped.binary_search(&(root as u32)).is_ok() {
                        (HEAP_CREEP / bodies.masses[body].motion.size).clamp(COARSE_TOLERANCE, MAX_HEAP_CREEP)
                    } else {
                        tolerance_at_rest(islands.free_bodies(root as u32).max(1))
                    };
                let place = self.articulations.place_of(body as u32);
                let of_link = place.map(|(own, link)| self.articulations[own].judged_mass(link, bodies.masses));
                let watched = Watched {
                    placement: &bodies.placements[body],
                    velocity: &bodies.velocities[body],
                    mass: of_link.as_ref().unwrap_or(&bodies.masses[body]),
                    tolerance: tolerance * if is_grounded[root].load(Relaxed) { 1.0 } else { AFLOAT_TOLERANCE },
                };
                stillness.watch(&watched, duration, settings.sleep_delay)
            };
            if !is_at_rest {
                raise(&must_stay_awake[root]);
            }
        });
    }
}

/// Threads that all wrote one island's flag would take it from each other's caches.
#[inline]
fn raise(flag: &AtomicBool) {
    if !flag.load(Relaxed) {
        flag.store(true, Relaxed);
    }
}

fn fall_asleep((sleep, joints, articulations): (&mut Sleep, &mut Joints, &mut Articulations), body: u32, leader: u32) {
    sleep.join(body, leader);
    joints.set_body_awake(body, false);
    if let Some((own, link)) = articulations.place_of(body) {
        articulations[own].stop_link(link);
    }
}

/// A body on a moving platform or a belt, or with a motor that is on its way, must not sleep however slow it is.
fn driven_bodies(
    (executor, sieve): (&dyn Executor, &mut Sieve),
    bodies: &Bodies<'_>,
    contacts: &Contacts<'_>,
    joints: &Joints,
) -> impl Iterator<Item = u32> {
    let is_carried = move |edge: &ConstraintEdge| {
        edge.partner == BodyKind::Kinematic && !bodies.velocities[edge.bodies[1] as usize].is_zero()
    };
    let by_contacts = sieve.pick(executor, contacts.links.len(), |position| {
        let edge = &contacts.links[position];
        let is_belt = edge.extras.contains(RowFlags::EXTENDED_ROWS)
            && contacts.manifolds[position].drive.target_velocity != Vec3::zeros();
        edge.is_solved() && (is_carried(edge) || is_belt)
    });
    let by_joints = joints.needs_review().filter(move |(_, edge, joint)| is_carried(edge) || joint.is_driving());
    by_contacts
        .iter()
        .map(|&position| contacts.links[position as usize].bodies[0])
        .chain(by_joints.map(|(_, edge, _)| edge.bodies[0]))
}
